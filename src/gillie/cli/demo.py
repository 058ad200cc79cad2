"""The `demo` command: an invented week in a scratch home."""

import asyncio
import contextlib
import os
import signal
import tempfile
from pathlib import Path

from gillie.app import App
from gillie.attention import sample
from gillie.cli import serve, today
from gillie.cli.terminal import JsonFlag, print_json, tell
from gillie.desk import memory
from gillie.desk import today as desk
from gillie.sources.contract import Kind


async def demo(*, port: int = 0, json: JsonFlag = False) -> None:
    """Open an invented week, with no account and no model. Your own home is not touched.

    Parameters
    ----------
    port
        Where to listen. By default, any free port.
    """
    with tempfile.TemporaryDirectory(prefix="gillie-demo-", ignore_cleanup_errors=True) as scratch:
        async with App(_environment(Path(scratch))) as app:
            await _furnish(app, Path(scratch))
            made = await app.attention.brief()
            tell("This is a demo. All of its mail, chats, events and people are invented.\n")
            if json:
                print_json(desk.page(app, made))
                return
            # Without hints, whose commands would open the owner's own home.
            print(f"{today.text_of(app, made, hinting=False)}\n", flush=True)
            # The server passes a signal on once it has stopped, which would leave the scratch home behind.
            with contextlib.suppress(ValueError):
                signal.signal(signal.SIGTERM, signal.default_int_handler)
            await serve.run_and_open(app, port)


def _environment(scratch: Path) -> dict[str, str]:
    """Nothing of the owner's settings, keys or keyring."""
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "GILLIE_TIMEZONE" or not (name.startswith("GILLIE_") or name.endswith("_API_KEY"))
    }
    return kept | {
        "GILLIE_DEMO": "1",
        "GILLIE_HOME": str(scratch / "home"),
        "GILLIE_WORKSPACE": str(scratch / "workspace"),
        "GILLIE_ADDRESSES": sample.ADDRESS,
        "GILLIE_NOTIFIER": "none",
    }


async def _furnish(app: App, scratch: Path) -> None:
    async def connect(kind: Kind, name: str, text: str) -> None:
        (path := scratch / name).write_text(text, encoding="utf-8")
        await app.sources.syncing.start(await app.sources.add(app.sources.plan(kind, str(path)).source))

    for fact in sample.FACTS:
        memory.add(app, fact, "terminal", "USER.md")
    await asyncio.gather(*(connect(*each) for each in sample.files(app.journal.now(), app.zone())))
