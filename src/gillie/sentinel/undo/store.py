"""Where snapshots are in the home, and which are being taken just now."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Coroutine, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from gillie.core.changes import pack
from gillie.core.errors import GillieError
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.records import Record
from gillie.home.folder import Home
from gillie.home.locks import try_lock
from gillie.sentinel.undo.labels import key

T = TypeVar("T")


class Ticket(Record):
    """On disk from before a call changes anything until its changes are in the journal."""

    call: str = ""
    conversation: str = ""
    run: str = ""
    reply: str = ""
    labels: Labels = NO_LABELS
    roots: tuple[str, ...] = ()


class Store:
    def __init__(self, home: Home) -> None:
        self.home, self.root = home, home.root / "undo"
        self.kept = self.root / "kept"  # a folder a snapshot, with the earlier content of its files
        self.open = self.root / "open"  # a folder a snapshot that is being taken
        self.mirrors = self.root / "mirrors"
        self.discarded = self.root / "discarded"  # what an undo, or rolling back a command, took away
        self.rescued = home.root / "rescued"  # the owner's own versions, which never expire

    def names(self, folder: Path) -> list[str]:
        try:
            return os.listdir(folder)  # noqa: PTH208 (every read comes here)
        except (FileNotFoundError, NotADirectoryError):
            return []

    def ticket(self, snapshot: str) -> Ticket | None:
        try:
            return Ticket.model_validate_json((self.open / snapshot / "ticket").read_bytes())
        except (OSError, ValidationError):
            return None

    def labels_in_flight(self, path: Path) -> Labels:
        """What has been written and not yet recorded, also across a crash, has its labels already."""
        found = NO_LABELS
        for ticket in filter(None, map(self.ticket, self.names(self.open))):
            here = key(pack(path))
            if any(here.startswith(root) or root.startswith(here) for root in map(key, ticket.roots)):
                found |= ticket.labels
        return found

    @contextlib.contextmanager
    def hold(self, snapshot: str) -> Iterator[bool]:
        """Whoever takes a snapshot holds this, so an open one that can be held was left by a crash."""
        path = self.home.lock(f"snapshot-{snapshot}")
        taken = False
        try:
            with try_lock(path) as taken:
                yield taken
        finally:
            if taken and not (self.open / snapshot).exists():
                with contextlib.suppress(OSError):
                    path.unlink()

    @contextlib.asynccontextmanager
    async def turn(self, name: str, seconds: float = float("inf")) -> AsyncIterator[None]:
        """Wait for a lock of the whole home, while the process does other things."""
        now = asyncio.get_running_loop().time
        deadline = now() + seconds
        while now() < deadline:
            with try_lock(self.home.lock(f"undo-{name}")) as taken:
                if taken:
                    yield
                    return
            await asyncio.sleep(0.01)
        raise GillieError("A command or another undo is still changing files: try again when it has ended.")


async def uninterrupted(work: Coroutine[Any, Any, T]) -> T:
    """Files and their record must not part, so a cancellation takes effect once the work is done."""
    task = asyncio.ensure_future(work)
    cancelled = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        raise cancelled from (None if task.cancelled() else task.exception())
    return task.result()
