"""Without overlays a command writes in place, and is compared with a copy of each file from before.

A copy is named for the state of its file, so the mirror needs no index that could go stale.
"""

import asyncio
import contextlib
import hashlib
import marshal
import os
import stat
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from gillie.core.changes import FileChange, FileState, pack, unpack
from gillie.core.events import FilesChanged
from gillie.home.status import is_link
from gillie.sentinel.folders import RealFolders
from gillie.sentinel.undo import disk
from gillie.sentinel.undo.restoring import Restorer
from gillie.sentinel.undo.snapshot import Snapshot
from gillie.sentinel.undo.staging import Change, Staging
from gillie.sentinel.undo.store import Store, Ticket, uninterrupted

MOST_FILES = 100_000
TICK = 0.01  # within one tick of the system's clock, two writes can get the same time

Stamp = tuple[int, int, int, int, int | str]  # mode, size, written, changed, and the inode or a link's text
Scan = dict[str, Stamp]


def scan(root: Path, folders: RealFolders, most: float = float("inf")) -> Scan:
    """Twice a command for every file, so it works on plain strings. It stops once it has more than `most`."""
    found: Scan = {str(root): (root.lstat().st_mode, 0, 0, 0, 0)}
    left = [str(root)]
    while left and len(found) <= most:
        folder = left.pop()
        try:
            left += _scan_folder(folder, found, folders)
        except PermissionError:
            with disk.way_to(Path(folder)), disk.opened(folder, os.R_OK | os.X_OK):
                left += _scan_folder(folder, found, folders)
    return found


def _scan_folder(folder: str, found: Scan, folders: RealFolders) -> list[str]:
    inner = []
    with contextlib.suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            try:
                status = entry.stat(follow_symlinks=False)
                mode = status.st_mode
                if stat.S_ISREG(mode):
                    found[entry.path] = (
                        mode,
                        status.st_size,
                        status.st_mtime_ns,
                        status.st_ctime_ns,
                        entry.inode(),
                    )
                elif is_link(status):
                    found[entry.path] = stat.S_IFLNK, 0, 0, 0, os.readlink(entry.path)  # noqa: PTH115
                elif not folders.off_limits(Path(entry.path)):
                    found[entry.path] = mode, 0, 0, 0, 0
                    inner += [entry.path] * stat.S_ISDIR(mode)
            except FileNotFoundError:
                continue
    return inner


def fits(root: Path, folders: RealFolders, limit: int) -> int | None:
    """The bytes in a folder, unless it is past the limits or has a file that cannot be copied."""
    try:
        found = scan(root, folders, MOST_FILES)
        for path, stamp in found.items():
            if stat.S_ISREG(stamp[0]) and not stamp[0] & stat.S_IROTH:
                with disk.way_to(Path(path)), disk.opened(path, os.R_OK):
                    pass
    except OSError:
        return None
    size = sum(stamp[1] for stamp in found.values())
    return size if len(found) <= MOST_FILES and size <= limit else None


def folder_for(store: Store, root: Path) -> Path:
    return store.mirrors / hashlib.sha256(bytes(root)).hexdigest()[:16]


def _name(stamp: Stamp) -> str:
    return f"{stamp[4]}-{stamp[3]}-{stamp[2]}-{stamp[1]}"


def _refresh(mirror: Path, found: Scan) -> None:
    mirror.mkdir(parents=True, exist_ok=True)
    os.utime(mirror)  # for `tidy`, which drops a mirror that is not used
    wanted = {_name(stamp): path for path, stamp in found.items() if stat.S_ISREG(stamp[0])}
    there = set(os.listdir(mirror))  # noqa: PTH208
    for name in there - wanted.keys():
        disk.erase(mirror / name)
    if missing := wanted.keys() - there:
        latest = max(found[wanted[name]][3] for name in missing)
        time.sleep(min(TICK, max(0, latest / 1e9 + TICK - time.time())))
    for name in missing:
        with contextlib.suppress(FileNotFoundError), disk.way_to(path := Path(wanted[name])):
            disk.copy(path, mirror / "draft")
            (mirror / "draft").replace(mirror / name)


def _state(stamp: Stamp | None) -> FileState | None:
    if stamp and stat.S_ISLNK(stamp[0]):
        return FileState(kind="link", link=pack(stamp[4]))
    return disk.plain_state(*stamp[:3]) if stamp else None


def compare(snapshot: Snapshot, scans: dict[str, Scan]) -> list[FileChange]:
    """What differs from the scans, with its earlier content in the snapshot."""
    for root, before in scans.items():
        mirror = folder_for(snapshot.store, Path(root))
        now = scan(Path(root), snapshot.folders) if os.path.lexists(root) else {}
        if now == before:
            continue
        snapshot.kept.mkdir(parents=True, exist_ok=True)
        for name in (*(now.keys() - before.keys()), *(n for n, was in before.items() if now.get(n) != was)):
            stamp = before.get(name)
            snapshot.note(Path(name), _state(stamp))
            if stamp and (copy := mirror / _name(stamp)).exists():
                snapshot.keep(Path(name), link=True, source=copy)
    return snapshot.compare()


def left_by_crash(snapshot: Snapshot) -> list[FileChange]:
    return compare(snapshot, marshal.loads((snapshot.work / "scans").read_bytes()))


class Mirrored(Staging):
    def __init__(
        self, snapshot: Snapshot, roots: Sequence[Path], ticket: Ticket, recover: Callable[[], None]
    ) -> None:
        super().__init__(snapshot, roots)
        self._ticket, self._recover = ticket, recover
        self._scans: dict[str, Scan] = {}
        self._position = 0
        self._found: list[FileChange] | None = None

    async def _prepare(self, stack: contextlib.AsyncExitStack) -> None:
        await stack.enter_async_context(self._store.turn("mirror"))
        self._recover()  # a command that was cut off needs the mirror as it is
        self._position = self._snapshot.journal.head()
        await uninterrupted(asyncio.to_thread(self._take))

    def _take(self) -> None:
        self._snapshot.work.mkdir(parents=True)
        for root in self.roots:
            self._scans[str(root)] = scan(root, self._snapshot.folders)
            _refresh(folder_for(self._store, root), self._scans[str(root)])
        (self._snapshot.work / "scans").write_bytes(marshal.dumps(self._scans))
        self._snapshot.sign(self._ticket)

    async def _compared(self) -> list[FileChange]:
        if self._found is None:
            found = await asyncio.to_thread(compare, self._snapshot, self._scans)
            self._found = self._not_of_other_calls(found)
        return self._found

    def _not_of_other_calls(self, changes: list[FileChange]) -> list[FileChange]:
        """A file tool may have worked in the same folder meanwhile."""
        theirs: dict[str, FileState | None] = {}
        where = "position > ? AND type = ? ORDER BY position"
        for event in self._snapshot.journal.select(where, (self._position, FilesChanged.type)):
            for change in event.payload.changes if isinstance(event.payload, FilesChanged) else ():
                theirs |= {change.path: change.after} | ({change.source: None} if change.source else {})
        return [c for c in changes if not (c.path in theirs and disk.matches(c.after, theirs[c.path]))]

    async def _changes(self) -> list[Change]:
        paths = ((Path(unpack(each.path)), each) for each in await self._compared())
        return [Change(path, each.before, each.after, path) for path, each in paths]

    async def _keep(self, ticket: Ticket) -> tuple[list[FileChange], list[str]]:
        self._snapshot.sign(ticket)
        changes = list(map(_without_set_id, await self._compared()))
        self._settled = True
        return changes, []

    async def _discard(self) -> list[str]:
        """The owner's edits of the same minutes look like the command's, so all is set aside, not erased."""
        aside = self._store.discarded / self._snapshot.id
        restorer = Restorer(self._snapshot.folders, aside, overwrite=False)
        await asyncio.to_thread(restorer.reverse, await self._compared(), self._snapshot.kept, unsure=True)
        await asyncio.to_thread(self._snapshot.close, [])
        notes = [f"The files were rolled back. What they held is in {aside}."] * aside.exists()
        if left := [path for path, step in restorer.steps.items() if step.outcome != "reversed"]:
            notes.append(f"{self._named(left)} could not be rolled back.")
        return notes


def _without_set_id(change: FileChange) -> FileChange:
    after = change.after
    if not (after and after.kind == "file" and after.mode & disk.SET_ID):
        return change
    with disk.way_to(path := Path(unpack(change.path))):
        path.chmod(after.mode & ~disk.SET_ID)
    return change.model_copy(update={"after": after.model_copy(update={"mode": after.mode & ~disk.SET_ID})})
