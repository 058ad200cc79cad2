"""Getting a model onto this computer. The work itself is done by `pull_process`."""

import asyncio
import contextlib
import json
from collections.abc import Callable, Mapping
from typing import Literal

from gillie.core.errors import ModelError, NotFound
from gillie.core.records import Json
from gillie.core.values import frozen
from gillie.home.locks import try_lock
from gillie.models.local.catalogue import CATALOGUE, ENCODERS, VOICES, Entry, find, memory_bytes, suited
from gillie.models.local.children import (
    child_environment,
    command,
    missing_extra,
    missing_voice,
    require_embeddings,
    require_extra,
)
from gillie.models.local.store import Store


@frozen
class Progress:
    state: Literal["downloading", "preparing"]
    name: str
    done_bytes: int
    total_bytes: int


@frozen
class Pulled:
    name: str
    notices: tuple[str, ...] = ()

    @property
    def model(self) -> str:
        """What a setting must say to select it."""
        return f"local:{self.name}"


OnProgress = Callable[[Progress], None]


class Refused(ModelError):
    """The hub answered, and does not hand this model out."""


def offer(environment: Mapping[str, str]) -> Json:
    """What set-up shows: the model that a pull without a name would try first."""
    store, best, reason = Store(environment), suited(memory_bytes())[0], missing_extra()
    return {
        "available": not reason,
        "detail": reason,
        "name": best.name,
        "download_bytes": 0 if store.has(best) else best.download_bytes,
        "installed": [entry.name for entry in store.installed()],
    }


async def pull(name: str, environment: Mapping[str, str], on_progress: OnProgress) -> Pulled:
    """Install a model, or with no name the best that fits and can be had.

    What a cancelled or failed pull has downloaded is kept for the next one.
    """
    require_extra()
    *better, last = [_named(name)] if name else suited(memory_bytes())
    refused: list[Entry] = []
    for entry in better:
        try:
            await _install(entry, environment, on_progress)
            return _pulled(entry, refused)
        except Refused:
            refused.append(entry)
    await _install(last, environment, on_progress)
    return _pulled(last, refused)


async def pull_encoder(entry: Entry, environment: Mapping[str, str], on_progress: OnProgress) -> Pulled:
    """Install a model for embeddings."""
    require_embeddings()
    await _install(entry, environment, on_progress)
    return Pulled(entry.name)


async def pull_voice(entry: Entry, environment: Mapping[str, str], on_progress: OnProgress) -> Pulled:
    """Install a model that hears or speaks."""
    if reason := missing_voice():
        raise ModelError(reason)
    await _install(entry, environment, on_progress)
    return Pulled(entry.name)


def _named(name: str) -> Entry:
    if entry := find(name):
        return entry
    if entry := find(name, ENCODERS):
        raise NotFound(
            f"{entry.name} gives embeddings and cannot talk: run `gillie model pull {entry.name}`."
        )
    known = ", ".join(entry.name for entry in (*CATALOGUE, *ENCODERS, *VOICES))
    raise NotFound(f"Gillie cannot download {name}: choose from {known}, or use local:PATH for a GGUF file.")


def _pulled(entry: Entry, refused: list[Entry]) -> Pulled:
    notices = []
    if refused:
        names = ", ".join(each.name for each in refused)
        notices.append(f"The model hub refused {names}, so Gillie took {entry.name} instead.")
    if entry.weak:
        notices.append(
            f"Small models like {entry.name} are weak: expect mistakes in anything but short, plain "
            "requests, and choose a larger or a hosted model when you can."
        )
    return Pulled(entry.name, tuple(notices))


async def _install(entry: Entry, environment: Mapping[str, str], on_progress: OnProgress) -> None:
    store = Store(environment)
    store.create()
    with try_lock(store.servers / f"{entry.name}.pull") as taken:
        if not taken:
            raise ModelError(f"{entry.name} is already being downloaded: wait for that to finish.")
        if store.has(entry):
            return
        child = await asyncio.create_subprocess_exec(
            *command("pull_process", entry.name, str(store.folder(entry))),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env=child_environment(environment, keep="HF_"),
        )
        try:
            await _follow(child, entry, on_progress)
        finally:
            if child.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    child.kill()
            await child.wait()
    if not store.has(entry):
        raise ModelError(f"Getting {entry.name} was cut off, perhaps for lack of memory: pull it again.")


async def _follow(child: asyncio.subprocess.Process, entry: Entry, on_progress: OnProgress) -> None:
    assert child.stdout
    async for line in child.stdout:
        report = json.loads(line)
        if "error" in report:
            raise (Refused if report["refused"] else ModelError)(report["error"])
        on_progress(Progress(name=entry.name, **report))
    await child.wait()
