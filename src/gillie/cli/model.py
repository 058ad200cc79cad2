"""Commands for the models that run on this computer."""

import os

import cyclopts

from gillie.cli.setup import _progress
from gillie.cli.terminal import JsonFlag, opened, print_json, print_list, tell
from gillie.models import local
from gillie.models.local.catalogue import CATALOGUE, ENCODERS, Entry, find, gigabytes
from gillie.models.local.store import Store

model = cyclopts.App(name="model", help="Download, list and stop the models that run on this computer.")


@model.default
@model.command(name="list")
async def list_models(*, json: JsonFlag = False) -> None:
    """List the models that Gillie can download."""
    async with opened() as app:
        configured = app.config().model, app.config().models.embeddings
    entries, store = (*CATALOGUE, *ENCODERS), Store(os.environ)
    chosen = [find(name, entries) for name in configured if name.startswith("local:")]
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
    """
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
