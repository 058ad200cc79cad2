"""What the gate, the sandbox and the surfaces use of undo. The parts are imported when first needed."""

import contextlib
import json
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from gillie.core.actions import Action, Kind, Place
from gillie.core.changes import pack
from gillie.core.charters import whole
from gillie.core.errors import GillieError, NotFound
from gillie.core.events import Event
from gillie.core.gate import Scene
from gillie.core.handles import Context
from gillie.core.labels import Labels
from gillie.core.records import new_id
from gillie.core.settings import Settings
from gillie.core.tools import Tool
from gillie.journal.store import Journal
from gillie.sentinel.folders import RealFolders
from gillie.sentinel.undo import labels
from gillie.sentinel.undo.store import Store, Ticket

if TYPE_CHECKING:
    from gillie.sentinel.undo.restoring import Step
    from gillie.sentinel.undo.snapshot import Snapshot
    from gillie.sentinel.undo.staging import Staging

WAIT_SECONDS = 10  # of an undo, for a command that is changing files
MEASURED_SECONDS = 60  # for which a folder that fitted a mirror is taken to fit

_FILES_LEFT = "EXISTS (SELECT 1 FROM unreversed_files WHERE snapshot = snapshots.id AND reversible)"


class Undo:
    def __init__(self, journal: Journal, folders: RealFolders, settings: Callable[[], Settings]) -> None:
        self.journal, self.store = journal, Store(journal.home)
        self._folders, self._settings = folders, settings
        self._joined: Callable[[], Iterable[Tool]] = tuple
        self._context: Callable[[str, str], Context] | None = None
        self._fitted: dict[tuple[Path, int], float] = {}
        self.lent: Callable[[Path], Labels] = lambda path: frozenset()  # labels that no change gave a path
        self.asked: Callable[[str], None] = lambda run: None  # hears of a run before any of it is reversed
        # Others that keep old versions. Each drops those that hold some texts, and gives the files left.
        self.keepers: list[Callable[[Sequence[str]], list[str]]] = []

    def join(
        self,
        tools: Sequence[Tool],
        context: Callable[[str, str], Context],
        supply: Callable[[], Iterable[Tool]] = tuple,
    ) -> None:
        """The tools whose own `undo` takes part. `context` is given a conversation and a call."""
        self._joined, self._context = lambda: (*tools, *supply()), context

    @property
    def _tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self._joined() if tool.undo}

    def labels_of(self, path: Path) -> Labels:
        """Of a file, or of all under a folder. The path is a resolved one."""
        # In this order, a change that is recorded meanwhile is seen by one or the other.
        return self.store.labels_in_flight(path) | labels.under(self.journal.db, path) | self.lent(path)

    def covers(self, action: Action) -> bool:
        if not _changes_paths(action):
            return True
        from gillie.sentinel.undo import watching

        return watching.covers(action, self._folders, self.store, self._limit())

    @contextlib.asynccontextmanager
    async def around(self, action: Action, call_ref: str, scene: Scene) -> AsyncIterator[None]:
        if not _changes_paths(action):
            yield
            return
        from gillie.sentinel.undo import watching

        self.recover()
        async with watching.around(self._snapshot(), action, call_ref, scene):
            yield

    def can_stage(self, root: Path, *, overlay: bool) -> bool:
        if not root.is_dir() or root.is_symlink() or self._folders.off_limits(root):
            return False
        if not overlay:
            return self._fits_mirror(root)
        from gillie.sentinel.undo.overlay import possible

        holds_home = self._folders.place(root, changed=True) == Place.OFF_LIMITS
        return not holds_home and possible(root, self.journal.home.root)

    def stage(
        self, roots: Sequence[Path], *, overlay: bool, call_ref: str = "", scene: Scene | None = None
    ) -> "Staging | None":
        """With the call and its scene, a command that a crash cuts off in place can still be undone."""
        outermost = [root for root in dict.fromkeys(roots) if not set(roots).intersection(root.parents)]
        if not all(self.can_stage(root, overlay=overlay) for root in outermost):
            return None
        self.recover()
        if overlay:
            from gillie.sentinel.undo.overlay import Layered

            return Layered(self._snapshot(), outermost)
        from gillie.sentinel.undo.mirror import Mirrored
        from gillie.sentinel.undo.snapshot import ticket_for

        nameless = Ticket(roots=tuple(map(pack, outermost)))
        ticket = ticket_for(call_ref, scene, scene.labels, outermost) if scene else nameless
        return Mirrored(self._snapshot(), outermost, ticket, self.recover)

    async def reverse(self, run_id: str, overwrite: bool = False) -> "list[Step]":
        from gillie.sentinel.undo.restoring import Restorer
        from gillie.sentinel.undo.reversal import Reversal

        if run_id != whole(run_id):
            raise GillieError(f"That run is a sub-agent's: undo {whole(run_id)[:40]}, which called on it.")
        rows = self.journal.db.run(
            "SELECT conversation, position, ended FROM undo_runs WHERE id = ?", (run_id,)
        )
        if not rows:
            raise NotFound(f"There is no run {run_id}: gillie log shows the recent ones.")
        [(conversation, position, ended)] = rows
        if not ended:
            raise GillieError(f"The run {run_id} is still open: let it end or use gillie stop, then undo it.")
        self.asked(run_id)
        async with self.store.turn("mirror", WAIT_SECONDS), self.store.turn("files", WAIT_SECONDS):
            self.recover()
            aside = self.store.rescued / f"{run_id}-{new_id(4)}"
            restorer = Restorer(self._folders, aside, overwrite=overwrite)
            return await Reversal(
                self.journal, self.store, restorer, self._tools, self._context, conversation, run_id
            ).go(position)

    def state(self, run_id: str) -> Literal["available", "done", "none"]:
        db = self.journal.db
        if not db.value("SELECT ended FROM undo_runs WHERE id = ?", (run_id,)):
            return "none"
        snapshots = db.run(f"SELECT id FROM snapshots WHERE run = ? AND {_FILES_LEFT}", (run_id,))
        tools = db.run("SELECT DISTINCT tool FROM unreversed_calls WHERE run = ?", (run_id,))
        if any((self.store.kept / name).exists() for (name,) in snapshots):
            return "available"
        if any(name in self._tools for (name,) in tools):
            return "available"
        return "done" if db.value("SELECT 1 FROM undoings WHERE run = ?", (run_id,)) else "none"

    def latest(self) -> str | None:
        """The newest run that has something left to undo, even if it is still open."""
        self.recover()
        found: str | None = self.journal.db.value(
            "SELECT id FROM undo_runs WHERE id IN ("
            f"SELECT run FROM snapshots WHERE id IN (SELECT value FROM json_each(?)) AND {_FILES_LEFT} "
            "UNION SELECT run FROM unreversed_calls WHERE tool IN (SELECT value FROM json_each(?))"
            ") ORDER BY position DESC LIMIT 1",
            (json.dumps(self.store.names(self.store.kept)), json.dumps(list(self._tools))),
        )
        return found

    def events(self, run_id: str) -> list[Event]:
        """A run's `run.undone` events, which come after its end."""
        return self.journal.select("position IN (SELECT position FROM undoings WHERE run = ?)", (run_id,))

    def recover(self) -> None:
        """Record what calls had changed when their process was killed."""
        for name in self.store.names(self.store.open):
            from gillie.sentinel.undo.recovery import recover

            recover(self._snapshot(name))

    def tidy(self) -> None:
        self.recover()
        if self.store.root.exists():
            from gillie.sentinel.undo import room

            room.tidy(self.journal, self.store, self._settings().undo)

    def discard(self, snapshots: Sequence[str], texts: Sequence[str]) -> list[str]:
        """Drop these snapshots, and any that holds one of the texts. Gives the rescued files that do."""
        from gillie.sentinel.undo import room

        rescued = map(str, room.discard(self.store, snapshots, texts))
        return [*rescued, *(file for discard in self.keepers for file in discard(texts))]

    def _limit(self) -> int:
        return self._settings().undo.megabytes * 10**6

    def _snapshot(self, name: str = "") -> "Snapshot":
        from gillie.sentinel.undo.snapshot import Snapshot

        return Snapshot(self.journal, self._folders, self.store, name)

    def _fits_mirror(self, root: Path) -> bool:
        """Measuring takes a walk of the folder, so a yes holds for a while."""
        from gillie.sentinel.undo import mirror, room

        if time.monotonic() < self._fitted.get((root, self._limit()), 0):
            return True
        size = mirror.fits(root, self._folders, self._limit())
        if size is None or (
            size > room.free_bytes(self.store) and not mirror.folder_for(self.store, root).exists()
        ):
            return False
        self._fitted[root, self._limit()] = time.monotonic() + MEASURED_SECONDS
        return True


def _changes_paths(action: Action) -> bool:
    return any(effect.kind in (Kind.WRITE, Kind.DELETE) for effect in action.effects)
