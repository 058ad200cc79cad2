"""Commands for the models that run on this computer."""

import os

import cyclopts

from gillie.cli.setup import _progress
from gillie.cli.terminal import JsonFlag, opened, print_json, print_list, tell
from gillie.desk import voice
from gillie.models import local
from gillie.models.local.catalogue import (
    CATALOGUE,
    ENCODERS,
    VOICE_DEFAULTS,
    VOICES,
    Entry,
    find,
    find_voice,
    gigabytes,
)
from gillie.models.local.store import Store

model = cyclopts.App(name="model", help="Download, list and stop the models that run on this computer.")

_VOICES = {"voice": VOICE_DEFAULTS, "transcription": VOICE_DEFAULTS[:1], "speech": VOICE_DEFAULTS[1:]}


@model.default
@model.command(name="list")
async def list_models(*, json: JsonFlag = False) -> None:
    """List the models that Gillie can download."""
    async with opened() as app:
        roles = app.config().models
        configured = app.config().model, roles.embeddings, roles.transcription, roles.speech
    entries, store = (*CATALOGUE, *ENCODERS, *VOICES), Store(os.environ)
    chosen = [find_voice(name) or find(name, entries) for name in configured if name.startswith("local:")]
    offer, running = local.offer(os.environ), local.running(os.environ)
    rows = []
    for entry in entries:
        states = {
            "recommended": entry.name == offer["name"],
            "installed": store.has(entry),
            "configured": entry in chosen,
            "running": entry.name in running,
            "weak": entry.weak,
            "embeddings": entry.encodes,
            "transcription": entry.job == "transcription",
            "speech": entry.job == "speech",
        }
        if json:
            rows.append({"name": entry.name, "download_bytes": entry.download_bytes, **states})
        else:
            notes = ", ".join(state for state, holds in states.items() if holds)
            rows.append({"name": entry.name, "size": f"{gigabytes(entry.download_bytes):>7}", "notes": notes})
    print_list(rows, ("name", "size", "notes"), json, "")
    if offer["detail"]:
        tell(offer["detail"])


@model.command
async def pull(name: str = "", /, *, json: JsonFlag = False) -> None:
    """Download a model. It becomes the configured one if none is set.

    Parameters
    ----------
    name
        As gillie model list shows it. Without one, the best that fits this computer's memory.
        With embeddings, the model by which memory is searched by meaning.
        With voice, one that hears and one that speaks; with transcription or speech, one of them.
    """
    if voices := _VOICES.get(name.strip().lower()) or ((name,) if find_voice(name) else ()):
        await _pull_voices(voices, json)
        return
    if encoder := ENCODERS[0] if name.strip().lower() == "embeddings" else find(name, ENCODERS):
        await _pull_encoder(encoder, json)
        return
    async with opened() as app:
        with _progress() as on_progress:
            pulled = await local.pull(name, app.environment, on_progress)
        if not app.config().model:
            app.config.update({"model": pulled.model})
        in_use = app.config().model
    configured = in_use.startswith("local:") and find(in_use) == find(pulled.name)
    if json:
        print_json(
            {"name": pulled.name, "model": pulled.model, "configured": configured, "notices": pulled.notices}
        )
        return
    for notice in pulled.notices:
        tell(notice)
    if configured:
        print(f"{pulled.name} is ready. Try: gillie ask hello")
    else:
        print(f"{pulled.name} is ready. To use it in place of {in_use}: gillie setup {pulled.model}")


async def _pull_voices(names: tuple[str, ...], json: bool) -> None:
    async with opened() as app:
        with _progress() as on_progress:
            pulled = dict([await voice.install(app, name, on_progress) for name in names])
        in_use = app.config().models.transcription, app.config().models.speech
    notices, name = [notice for each in pulled.values() for notice in each], next(iter(pulled))
    if json:
        configured = all(f"local:{each}" in in_use for each in pulled)
        print_json({"name": name, "model": f"local:{name}", "configured": configured, "notices": notices})
        return
    for notice in notices:
        tell(notice)
    print(f"Ready: {', '.join(pulled)}. See gillie voice --help.")


async def _pull_encoder(entry: Entry, json: bool) -> None:
    async with opened() as app:
        with _progress() as on_progress:
            pulled = await local.pull_encoder(entry, app.environment, on_progress)
        if "models.embeddings" not in app.config.fixed:
            app.config.update({"models.embeddings": pulled.model})
        in_use = app.config().models.embeddings
    configured = in_use.startswith("local:") and find(in_use, ENCODERS) == entry
    if json:
        print_json({"name": pulled.name, "model": pulled.model, "configured": configured, "notices": []})
    elif configured:
        print(f"{pulled.name} is ready. Memory is now searched by meaning too.")
    else:
        print(f"{pulled.name} is ready. To use it, set GILLIE_MODELS_EMBEDDINGS to {pulled.model}.")


@model.command
async def stop(name: str = "", /, *, json: JsonFlag = False) -> None:
    """Take a model, or all of them, out of memory. The next request loads it again."""
    stopped = await local.stop(os.environ, name)
    if json:
        print_json(stopped)
    else:
        print(f"Stopped {', '.join(stopped)}." if stopped else "There was nothing to stop.")
