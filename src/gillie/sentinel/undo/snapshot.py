"""One snapshot: keep what is there, let it change, and record the difference."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from pydantic import Field

from gillie.core.changes import FileChange, FileState, pack, unpack
from gillie.core.events import CallChanged, FilesChanged
from gillie.core.gate import Recorder, Scene
from gillie.core.labels import Labels
from gillie.core.records import Record, new_id, well_formed
from gillie.home.files import sync_folder, write_atomically
from gillie.journal.store import Journal
from gillie.sentinel.folders import RealFolders
from gillie.sentinel.undo import disk, labels
from gillie.sentinel.undo.store import Store, Ticket

PART = 500  # changes in one event
SHOWN = 10


class Plan(Record):
    """All that is needed to find what changed, also for another process after a crash."""

    before: dict[str, FileState | None] = Field(default_factory=dict)
    kept: dict[str, str] = Field(default_factory=dict)
    trees: list[str] = Field(default_factory=list)  # where paths may appear that `before` lacks
    moves: dict[str, str] = Field(default_factory=dict)  # where to, and from where


def ticket_for(call: str, scene: Scene, marks: Labels, roots: Sequence[Path]) -> Ticket:
    return Ticket(
        call=call,
        conversation=scene.conversation,
        run=scene.run,
        reply=scene.reply,
        labels=marks,
        roots=tuple(map(pack, roots)),
    )


def parts(changes: Sequence[FileChange]) -> Iterator[tuple[FileChange, ...]]:
    return (tuple(changes[start : start + PART]) for start in range(0, len(changes), PART))


class Snapshot:
    """Only `record` and `recorded` use the journal. The rest may run in a thread."""

    def __init__(self, journal: Journal, folders: RealFolders, store: Store, name: str = "") -> None:
        self.journal, self.folders, self.store, self.id = journal, folders, store, name or new_id()
        self.work, self.kept = store.open / self.id, store.kept / self.id
        self.plan = Plan()

    def note(self, path: Path, state: FileState | None) -> None:
        self.plan.before[pack(path)] = state

    def keep(self, path: Path, *, link: bool, source: Path | None = None) -> Path:
        """A link is safe where the file will lose its name unchanged, and has no other name."""
        self.kept.mkdir(parents=True, exist_ok=True)
        target, content = self.kept / new_id(), source or path
        with disk.way_to(content):
            if not (link and (source or path.lstat().st_nlink == 1) and _linked(content, target)):
                disk.copy(content, target)
                _flush(target)
        self.plan.kept[pack(path)] = target.name
        return target

    def begin(self, ticket: Ticket) -> None:
        """From here on, a crash loses nothing."""
        self.work.mkdir(parents=True, exist_ok=True)
        self.kept.mkdir(parents=True, exist_ok=True)
        sync_folder(self.kept)
        write_atomically(self.work / "plan", self.plan.model_dump_json().encode())
        self.sign(ticket)

    def sign(self, ticket: Ticket) -> None:
        draft = self.work / "ticket.tmp"
        draft.write_text(ticket.model_dump_json(), encoding="utf-8")
        draft.replace(self.work / "ticket")

    def compare(self) -> list[FileChange]:
        paths = dict(self.plan.before)
        for tree in map(Path, map(unpack, self.plan.trees)):
            if (state := disk.look(tree)) and state.kind == "folder":
                with contextlib.suppress(PermissionError, FileNotFoundError):
                    for path, _ in disk.walk(tree, self.folders.off_limits):
                        paths.setdefault(pack(path), None)
        changes = (self._change(path, paths[path]) for path in sorted(paths))
        return [change for change in changes if change]

    def _change(self, packed: str, before: FileState | None) -> FileChange | None:
        path, kept = Path(unpack(packed)), self.plan.kept.get(packed, "")
        source = self.plan.moves.get(packed, "")
        try:
            after = disk.look(path, hashed=not source)  # a move reads nothing
        except OSError:
            return None  # no call of this user can have changed what this user cannot reach
        same = disk.bare(after) == before
        if same and kept and after and after.digest:
            same = after.digest == disk.digest(self.kept / kept)
        stays = bool(source) and os.path.lexists(unpack(source))
        if source and after and not (stays and same):
            return FileChange(
                path=packed, before=before, after=after, kept=kept, source=source, source_stays=stays
            )
        return None if same else FileChange(path=packed, before=before, after=after, kept=kept)

    def record(self, ticket: Ticket, changes: Sequence[FileChange], record: Recorder | None) -> None:
        """Without a recorder, the call's process is gone and this one records for it."""
        if not changes:
            return
        journal, sources = self.journal, [ticket.reply] if ticket.reply else []
        changed = CallChanged(
            call=ticket.call,
            snapshot=self.id,
            count=len(changes),
            paths=tuple(well_formed(self.folders.show(Path(unpack(each.path)))) for each in changes[:SHOWN]),
            undoable=all(change.reversible for change in changes),
            kept_bytes=sum(change.before.size for change in changes if change.kept and change.before),
        )
        late = partial(journal.append, conversation=ticket.conversation, run=ticket.run)
        with journal.db.transaction():
            event = (record or late)(changed, ticket.labels, sources)
            for part in parts([labels.marked(journal.db, change, ticket.labels) for change in changes]):
                listed = FilesChanged(snapshot=self.id, changes=part, recovered=record is None)
                journal.append(listed, ticket.labels, [event.id], run=ticket.run)

    def recorded(self) -> bool:
        return bool(self.journal.db.value("SELECT 1 FROM snapshots WHERE id = ?", (self.id,)))

    def close(self, changes: Sequence[FileChange] | None) -> None:
        """Drop what these changes do not need; with None, keep it all. `tidy` comes back for what fails."""
        with contextlib.suppress(OSError):
            (self.work / "ticket").unlink(missing_ok=True)
            if changes:
                for name in set(self.plan.kept.values()) - {change.kept for change in changes}:
                    disk.erase(self.kept / name)
            elif changes is not None:
                disk.erase(self.kept)
            disk.erase(self.work)


def _linked(path: Path, target: Path) -> bool:
    try:
        target.hardlink_to(path)
    except OSError:
        return False
    return True


def _flush(path: Path) -> None:
    with contextlib.suppress(OSError), path.open("rb") as file:
        os.fsync(file.fileno())
