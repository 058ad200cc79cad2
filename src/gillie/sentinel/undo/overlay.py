"""On Linux a command writes to an upper layer, which is then applied to the real folder or dropped."""

import asyncio
import contextlib
import os
import re
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from gillie.core.changes import FileChange, FileState
from gillie.home.status import is_folder
from gillie.sentinel.undo import disk
from gillie.sentinel.undo.snapshot import Snapshot
from gillie.sentinel.undo.staging import Change, Overlay, Staging
from gillie.sentinel.undo.store import Ticket

_UPPER = frozenset({"btrfs", "ext2", "ext3", "ext4", "f2fs", "tmpfs", "xfs"})
_NO_LOWER = frozenset({"exfat", "msdos", "vfat"})  # they ignore case
_MARK = "user.overlay."


def possible(root: Path, home: Path) -> bool:
    """Whether the home can hold an upper layer for this folder. A layer would hide mounts inside it."""
    if sys.platform != "linux":
        return False
    try:
        mounts = _mounts()
        os.setxattr(home, "user.gillie", b"")  # the layer's marks are attributes of this kind
    except OSError:
        return False

    def system(path: Path) -> str:
        return next((mounts[str(each)] for each in (path, *path.parents) if str(each) in mounts), "")

    inside = any(point.startswith(f"{root}/") for point in mounts)
    return not inside and system(home) in _UPPER and system(root) not in _NO_LOWER


def _mounts() -> dict[str, str]:
    rows = (line.split() for line in Path("/proc/self/mounts").read_bytes().splitlines())
    return {
        os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda found: bytes([int(found[1], 8)]), row[1])): row[
            2
        ].decode()
        for row in rows
    }


class Layered(Staging):
    def __init__(self, snapshot: Snapshot, roots: Sequence[Path]) -> None:
        super().__init__(snapshot, roots)
        self._started = 0
        self._modes: dict[Path, int] = {}  # of the upper folders, before they were opened to be read
        self._times: dict[Path, int] = {}

    async def _prepare(self, stack: contextlib.AsyncExitStack) -> None:
        for number, root in enumerate(self.roots):
            upper, work = (self._snapshot.work / f"{name}{number}" for name in ("upper", "work"))
            upper.mkdir(parents=True)
            work.mkdir()
            upper.chmod(stat.S_IMODE(root.stat().st_mode))  # the command sees this as the folder's own
            self.overlays.append(Overlay(root, upper, work))
        self._started = time.time_ns()

    async def _changes(self) -> list[Change]:
        return await asyncio.to_thread(self._read_layers)

    async def _keep(self, ticket: Ticket) -> tuple[list[FileChange], list[str]]:
        return await asyncio.to_thread(self._apply, ticket)

    async def _discard(self) -> list[str]:
        await asyncio.to_thread(self._snapshot.close, [])
        return []

    def _read_layers(self) -> list[Change]:
        changes: list[Change] = []
        for overlay in self.overlays:
            left = [(overlay.lower, overlay.upper, False)]
            while left:
                path, upper, hidden = left.pop()
                if self._snapshot.folders.off_limits(path):
                    continue
                before, after = disk.look(path), self._upper_state(upper)
                if after and after.kind == "folder":
                    hidden = hidden or _marks(upper).get(f"{_MARK}opaque") == b"y"
                    names = {each.name for each in upper.iterdir()}
                    left += [(path / name, upper / name, hidden) for name in names]
                    if hidden:
                        changes += self._gone_from(path, before, names)
                else:
                    changes += self._gone_from(path, before, set())
                after = _without_set_id(before, after)
                if _differs(path, before, upper, after):
                    changes.append(Change(path, before, after, upper))
        return sorted(changes, key=lambda change: str(change.path))

    def _upper_state(self, upper: Path) -> FileState | None:
        """None for a whiteout, and for a device, pipe or socket, which are not carried over."""
        status = upper.lstat()
        if is_folder(status):
            self._times.setdefault(upper, status.st_mtime_ns)
            mode = self._modes.setdefault(upper, stat.S_IMODE(status.st_mode))
            upper.chmod(0o700)
            return FileState(kind="folder", mode=mode)
        state = disk.state_of(upper, status)
        return None if state.kind == "other" else state

    def _gone_from(self, folder: Path, state: FileState | None, staying: set[str]) -> Iterator[Change]:
        def skip(path: Path) -> bool:
            return self._snapshot.folders.off_limits(path) or (path.name in staying and path.parent == folder)

        if state and state.kind == "folder":
            for path, _ in disk.walk(folder, skip):
                yield Change(path, disk.look(path), None, path)

    def _apply(self, ticket: Ticket) -> tuple[list[FileChange], list[str]]:
        snapshot, changes = self._snapshot, self._read_layers()
        if not changes:
            self._settled = True
            return [], []
        notes = self._rescue([change for change in changes if self._changed_meanwhile(change)])
        for change in changes:
            snapshot.note(change.path, change.before)
            if change.before and change.before.kind == "file":
                snapshot.keep(change.path, link=True)
        snapshot.begin(ticket)
        self._settled = True
        removals = [change for change in reversed(changes) if change.after is None]
        failures = {}
        for change in (*removals, *(change for change in changes if change.after)):
            try:
                _put(change)
            except OSError as error:
                failures[change.path] = disk.explain(error)
        for change in changes:
            if change.path not in failures and change.content in self._times:
                with contextlib.suppress(OSError), disk.way_to(change.path):
                    os.utime(change.path, ns=(self._times[change.content],) * 2, follow_symlinks=False)
        if failures:
            cause = next(iter(failures.values()))
            notes.append(f"The command's changes to {self._named(list(failures))} were not kept: {cause}.")
        return snapshot.compare(), notes

    def _changed_meanwhile(self, change: Change) -> bool:
        if not (change.before and change.before.kind == "file"):
            return False
        with disk.way_to(change.path):
            return self._started < change.path.lstat().st_ctime_ns

    def _rescue(self, changes: Sequence[Change]) -> list[str]:
        """Copy what somebody else wrote while the command ran, before the command's version replaces it."""
        if not changes:
            return []
        folder = self._store.rescued / self._snapshot.id
        for change in changes:
            target = folder / self._snapshot.folders.show(change.path).lstrip("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            with disk.way_to(change.path):
                disk.copy(change.path, target)
        names = self._named([change.path for change in changes])
        return [
            f"{names} changed while the command ran, and it replaced that version. A copy is in {folder}."
        ]


def _without_set_id(before: FileState | None, after: FileState | None) -> FileState | None:
    """A shared folder keeps the bit that it had."""
    if after is None or not after.mode & disk.SET_ID:
        return after
    had = before.mode if before and before.kind == after.kind == "folder" else 0
    return after.model_copy(update={"mode": after.mode & (~disk.SET_ID | had)})


def _differs(path: Path, before: FileState | None, upper: Path, after: FileState | None) -> bool:
    """Opening a file for writing copies it up, even if nothing is written."""
    if before != after or not (after and after.kind == "file"):
        return before != after
    with disk.way_to(path):
        old = disk.digest(path)
    return upper.lstat().st_nlink > 1 or not old or old != disk.digest(upper)


def _put(change: Change) -> None:
    if sys.platform == "linux" and change.after and change.after.kind == "file":
        with disk.opened(change.content, os.R_OK | os.W_OK):
            for name in _marks(change.content):
                os.removexattr(change.content, name)
    disk.put(change.path, change.after, change.content, take=True)


def _marks(path: Path) -> dict[str, bytes]:
    if sys.platform != "linux":
        return {}
    return {name: os.getxattr(path, name) for name in os.listxattr(path) if name.startswith(_MARK)}
