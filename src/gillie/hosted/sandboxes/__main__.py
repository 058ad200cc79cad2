"""One home's hands, inside their own namespaces. They end once they have been idle for a while."""

import asyncio
import json
import sys
from pathlib import Path

from gillie.app import App
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.devices.post import SHUT_OUT
from gillie.hosted import logs
from gillie.server.hands import lend


async def until_idle(app: App, wanted: Path, seconds: float) -> None:
    """A call that waits for a yes keeps them awake, since nothing would wake them for the answer."""
    busy = app.journal.now()
    while app.journal.now() - max(busy, wanted.stat().st_mtime) < seconds:
        await asyncio.sleep(min(seconds / 4, 5))
        if app.devices.roster.paired().trouble == SHUT_OUT:  # no answer can come, and no letter go
            continue
        if app.conversations.open_runs() or app.journal.db.value("SELECT 1 FROM letters"):
            busy = app.journal.now()


async def main(given: Json) -> None:
    async with App() as app:
        if given["leave"]:
            if app.peers() is not None:
                await app.devices.pairing.leave(force=True)
            return
        if app.peers() is None:
            await app.devices.pairing.join(given["code"], "sandbox")
        lending = asyncio.create_task(lend(app, lambda name: print("ready", flush=True)))
        idle = asyncio.create_task(until_idle(app, Path(given["wanted"]), given["idle"]))
        done, _ = await asyncio.wait([lending, idle], return_when=asyncio.FIRST_COMPLETED)
        for task in (lending, idle):
            task.cancel()
        await asyncio.gather(lending, idle, return_exceptions=True)
        done.pop().result()


if __name__ == "__main__":
    logs.start()
    try:
        asyncio.run(main(json.load(sys.stdin)))
    except GillieError as error:
        sys.exit(str(error))
