"""The snapshot around one sandboxed command, which may write anywhere in its folders."""

import asyncio
import contextlib
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Self

from gillie.core.changes import FileChange, FileState
from gillie.core.errors import ToolError
from gillie.core.events import Notice
from gillie.core.gate import Scene
from gillie.core.labels import Labels
from gillie.core.records import well_formed
from gillie.core.values import frozen
from gillie.sentinel.undo import disk
from gillie.sentinel.undo.snapshot import Snapshot, ticket_for
from gillie.sentinel.undo.store import Ticket, uninterrupted

HEAD = 65_536


class Overlay(NamedTuple):
    lower: Path
    upper: Path
    work: Path


@frozen
class Change:
    path: Path
    before: FileState | None
    after: FileState | None
    content: Path  # where the new content is for now

    @property
    def how(self) -> Literal["created", "changed", "removed"]:
        return "removed" if self.after is None else "changed" if self.before else "created"

    @property
    def kind(self) -> Literal["file", "folder", "link", "other"]:
        """Of what is there now, or else of what was."""
        state = self.after or self.before
        return state.kind if state else "other"

    def read(self, limit: int = HEAD) -> bytes:
        """The start of the new content. Anything but a file has none."""
        if not (self.after and self.after.kind == "file"):
            return b""
        with contextlib.suppress(OSError), disk.way_to(self.content):
            if stat.S_ISREG(self.content.lstat().st_mode):
                with disk.opened(self.content, os.R_OK), self.content.open("rb") as file:
                    return file.read(limit)
        return b""


class Staging(ABC):
    """Enter it, run the command to its end, then `keep` or `discard`. Leaving it discards."""

    def __init__(self, snapshot: Snapshot, roots: Sequence[Path]) -> None:
        self.roots = roots
        self.overlays: list[Overlay] = []
        self._snapshot, self._store = snapshot, snapshot.store
        self._held = contextlib.AsyncExitStack()
        self._settled = False

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            stack.enter_context(self._store.hold(self._snapshot.id))
            try:
                with _explained("Not run: no snapshot for undo could be taken"):
                    await self._prepare(stack)
            except BaseException:
                self._snapshot.close([])
                raise
            self._held = stack.pop_all()
        return self

    async def __aexit__(self, *error: object) -> None:
        async with self._held:
            await self.discard()

    async def changes(self) -> list[Change]:
        """By path. Call it once the command has ended."""
        with _explained("What the command changed could not be read"):
            return await uninterrupted(self._changes())

    async def keep(self, call_ref: str, scene: Scene, labels: Labels) -> list[str]:
        """Make the changes real and record them. Gives sentences on what the model should know."""
        if self._settled:
            return []
        ticket = ticket_for(call_ref, scene, labels, self.roots)
        with _explained("What the command changed could not be kept"):
            return await uninterrupted(self._keep_and_record(ticket, scene))

    async def discard(self) -> list[str]:
        if self._settled:
            return []
        self._settled = True
        with _explained("What the command changed could not be rolled back"):
            return await uninterrupted(self._discard())

    async def _keep_and_record(self, ticket: Ticket, scene: Scene) -> list[str]:
        async with self._store.turn("files"):
            changes, notes = await self._keep(ticket)
            self._snapshot.record(ticket, changes, scene.record)
        await asyncio.to_thread(self._snapshot.close, changes)
        notes = list(map(well_formed, notes))
        for note in notes:
            scene.record(Notice(text=note), ticket.labels, [scene.reply])
        return notes

    def _named(self, paths: Sequence[Path]) -> str:
        more = f" and {len(paths) - 3:,} more" if len(paths) > 3 else ""
        return ", ".join(map(self._snapshot.folders.show, paths[:3])) + more

    @abstractmethod
    async def _prepare(self, stack: contextlib.AsyncExitStack) -> None: ...

    @abstractmethod
    async def _changes(self) -> list[Change]: ...

    @abstractmethod
    async def _keep(self, ticket: Ticket) -> tuple[list[FileChange], list[str]]:
        """Sets `_settled` once there is no way back but through the journal."""

    @abstractmethod
    async def _discard(self) -> list[str]: ...


@contextlib.contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(well_formed(f"{what} ({disk.explain(error)}). Tell the owner.")) from error
