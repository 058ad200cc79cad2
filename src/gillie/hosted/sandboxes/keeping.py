"""Starting each home's hands when they are wanted, and again after a crash."""

import asyncio
import contextlib
import json
import logging
import os
import shutil
import subprocess
import time
from pathlib import Path

from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.home.files import storing, write_atomically
from gillie.hosted.sandboxes import walls

START_SECONDS = 50
RESTART_SECONDS = 5

log = logging.getLogger(__name__)


class Keeper:
    """A home's folder has `own`, which its hands see, and the file `wish` for as long as they should run."""

    def __init__(self, data: Path, idle_seconds: float) -> None:
        self._data, self._idle = data, idle_seconds
        self._running: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}

    def resume(self) -> None:
        """Those that ran when this service ended may have a call under way."""
        for wish in self._data.glob("*/wish"):
            self._keep(wish.parent.name)

    async def start(self, home: str, wish: Json) -> None:
        folder = self._data / home
        with storing(folder):
            (folder / "own" / "home").mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(folder / "wish", json.dumps(wish).encode())
            (folder / "own" / "home" / "wanted").touch()
        try:
            async with asyncio.timeout(START_SECONDS):
                await self._keep(home).wait()
        except TimeoutError:
            raise GillieError(f"The hands of {home} did not start: see this service's log.") from None

    async def erase(self, home: str) -> None:
        await self._stop(home)
        if (self._data / home / "own").exists():
            nobody = {"mode": "cautious", "zone": "UTC", "brain": "none"}
            await self._run(home, nobody, asyncio.Event(), leave=True)
        with storing(self._data / home), contextlib.suppress(FileNotFoundError):
            await asyncio.to_thread(_remove, self._data / home)

    async def close(self) -> None:
        for home in list(self._running):
            await self._stop(home)

    def _keep(self, home: str) -> asyncio.Event:
        if home not in self._running:
            ready = asyncio.Event()
            self._running[home] = asyncio.create_task(self._attend(home, ready)), ready
        return self._running[home][1]

    async def _stop(self, home: str) -> None:
        if running := self._running.pop(home, None):
            running[0].cancel()
            await asyncio.gather(running[0], return_exceptions=True)

    async def _attend(self, home: str, ready: asyncio.Event) -> None:
        """They may be wanted again in the very moment in which they end."""
        wish = self._data / home / "wish"
        try:
            while True:
                code = await self._run(home, json.loads(wish.read_bytes()), ready)
                crashed = code != 0 and ready.is_set()
                ready.clear()
                if not crashed and time.time() - wish.stat().st_mtime >= self._idle:
                    wish.unlink()
                    return
                await asyncio.sleep(RESTART_SECONDS * bool(code))
        finally:
            self._running.pop(home, None)

    async def _run(self, home: str, wish: Json, ready: asyncio.Event, *, leave: bool = False) -> int:
        wanted = str(walls.INSIDE / "home" / "wanted")
        given = {"code": wish.get("code", ""), "leave": leave, "idle": self._idle, "wanted": wanted}
        process = await asyncio.create_subprocess_exec(
            *walls.command(self._data / home / "own"),
            env=walls.environment(wish),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(json.dumps(given).encode())
            process.stdin.close()
            if await process.stdout.readline():
                ready.set()
            if code := await process.wait():
                log.warning("The hands of %s ended with status %s.", home, code)
            return code
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()


def _remove(folder: Path) -> None:
    """Also the folders that a command has made read-only, as Go does with its modules."""
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                path.chmod(0o700)
    shutil.rmtree(folder)
