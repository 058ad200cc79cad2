"""Triggers on a file or a folder."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gillie.core.actions import Decision
from gillie.core.errors import GillieError, ToolError
from gillie.core.labels import PRIVATE
from gillie.core.messages import ToolCall
from gillie.core.words import counted
from gillie.routines.office import Office
from gillie.routines.triggers import filters, scanning
from gillie.routines.triggers.scanning import ITSELF, Scan, Stamps
from gillie.routines.triggers.watches import Cause, Watch, Watches, scene_of
from gillie.routines.triggers.writers import Writers

PERIOD_SECONDS = 10
ENTRIES_A_SECOND = 20  # so a big folder is looked at less often
LONGEST_WAIT = 60  # for a whole folder to be still, before the files that are count without the others
STUCK_SECONDS = 5
MOST_NAMED = 50


@dataclass(slots=True)
class _Notes:
    """What need not outlast the process."""

    policy: object = None  # under which the gate last allowed it
    known: int | None = None  # the fingerprint of what is stored
    last: Scan | None = None  # while a change has not settled
    waiting: float = 0  # since when
    stuck: "asyncio.Future[None] | None" = None


class Files:
    def __init__(self, office: Office, watches: Watches) -> None:
        self._office, self._journal, self._watches = office, office.journal, watches
        self._handles = office.sentinel.handles
        self._notes: dict[Watch, _Notes] = {}

    def retain(self, watches: Sequence[Watch]) -> None:
        self._notes = {watch: self._notes.get(watch) or _Notes() for watch in watches}

    async def look(self, due: Sequence[Watch]) -> None:
        """All in one thread, since a thread for each would cost more than the looks."""
        head, policy = self._journal.head(), self._handles.policy()
        batch = [(watch, self._notes[watch]) for watch in due if self._may_scan(watch, policy)]
        scans: dict[Watch, Scan | GillieError] = {}

        def scan_all() -> None:
            for watch, notes in batch:
                try:
                    scans[watch] = scanning.scan(watch.trigger, self._handles.folders.off_limits, notes.known)
                except GillieError as error:
                    scans[watch] = error

        thread = asyncio.get_running_loop().run_in_executor(None, scan_all)
        await asyncio.wait([thread], timeout=STUCK_SECONDS)
        if thread.done():
            thread.result()
        for watch, notes in batch:
            if (scan := scans.get(watch)) is None:
                notes.stuck = thread
                return  # those after it are still due
            self._plan(watch, scan.entries if isinstance(scan, Scan) else scanning.MOST_ENTRIES // 5)
            if isinstance(scan, GillieError):
                self._watches.fail(watch, str(scan))
            elif scanning.fingerprint(scan.stamps) == notes.known and not watch.fault:
                watch.looked, watch.cursor, notes.last = self._journal.now(), head, None
            elif self._allowed(watch):
                self._compare(watch, notes, scan, head)
                if notes.last:
                    self._plan(watch, scan.entries, soon=True)

    def _may_scan(self, watch: Watch, policy: object) -> bool:
        notes = self._notes[watch]
        if notes.stuck and not notes.stuck.done():
            self._watches.fail(watch, f"{watch.trigger.target} does not answer: check its disk or server.")
        elif notes.policy is policy or self._allowed(watch):
            notes.policy = policy
            return True
        self._plan(watch, 0)
        return False

    def _plan(self, watch: Watch, entries: int, *, soon: bool = False) -> None:
        seconds = PERIOD_SECONDS * (1 + entries // (ENTRIES_A_SECOND * 10))
        if watch.trigger.minutes and not soon:
            seconds = max(seconds, watch.trigger.minutes * 60)
        # All fall due together, which is cheaper. Never less than half a period is left for settling.
        watch.due = math.floor((self._journal.now() + seconds) / PERIOD_SECONDS + 0.5) * PERIOD_SECONDS

    def _allowed(self, watch: Watch) -> bool:
        path = watch.trigger.target
        try:
            tool = "list_files" if Path(path).is_dir() else "read_file"
            call = ToolCall(id="", name=tool, arguments={"path": path})
            verdict = self._office.sentinel.judge.case(call, scene_of(watch, [path])).verdict
            why = "" if verdict.decision == Decision.ALLOW else verdict.reason
        except (ToolError, OSError) as error:
            why = str(error)
        if why:
            self._notes[watch].policy = None
            self._watches.fail(watch, f"{path} may not be read without you. {why}")
        return not why

    def _compare(self, watch: Watch, notes: _Notes, scan: Scan, head: int) -> None:
        memory, now = self._watches.memory(watch), self._journal.now()
        if memory is None:
            self._keep(watch, notes, scan, head)
            return
        if memory["folder"] and not (scan.folder or scan.stamps):
            self._watches.fail(watch, f"{watch.trigger.target} is gone: put it back, or watch another.")
            return
        old: Stamps = {name: (size, time) for name, (size, time) in memory["stamps"].items()}
        changed = {name for name in old.keys() | scan.stamps if old.get(name) != scan.stamps.get(name)}
        if not (changed or watch.fault):
            notes.known, watch.looked = scanning.fingerprint(old), now
            return
        last, notes.last, watch.looked = notes.last, scan, now
        notes.waiting = notes.waiting if last else now
        moving = {name for name in changed if not last or last.stamps.get(name) != scan.stamps.get(name)}
        # A run's changes are recorded when its call ends.
        run = self._office.runner.conversations.open_run(watch.routine)
        patient = moving == changed or now - notes.waiting < LONGEST_WAIT
        if (moving and patient) or (run and run.status == "running"):
            return
        stamps = {name: stamp for name, stamp in scan.stamps.items() if name not in moving}
        stamps |= {name: old[name] for name in moving & old.keys()}
        settled = Scan(stamps, scan.folder, lines=scan.lines or memory["lines"] * bool(stamps))
        cause = self._cause(watch, sorted(changed - moving), old, settled, memory["lines"])
        if self._keep(watch, notes, settled, watch.cursor if moving else head, cause) and moving:
            notes.last, notes.waiting = scan, now

    def _keep(self, watch: Watch, notes: _Notes, scan: Scan, head: int, cause: Cause | None = None) -> bool:
        count, cursor = len(scan.stamps), watch.cursor
        seen = counted(count, "file") if scan.folder else "Not there"
        if ITSELF in scan.stamps:
            seen = f"{scan.stamps[ITSELF][0]:,} bytes"
        watch.cursor = head
        memory = {"stamps": scan.stamps, "folder": scan.folder, "lines": scan.lines}
        if kept := self._watches.keep(watch, memory, seen, cause):
            notes.known, notes.last = scanning.fingerprint(scan.stamps), None
        else:
            watch.cursor = cursor
        return kept

    def _cause(self, watch: Watch, names: list[str], old: Stamps, new: Scan, lines: str) -> Cause | None:
        writers, root = Writers(self._office, watch.cursor), Path(watch.trigger.target)
        named, labels, chain = [], PRIVATE, set[str]()
        for name in names:
            stamp, path = new.stamps.get(name), root / name
            if not self._counts(watch, name, path, new.lines, lines):
                continue
            if (via := writers.of(path, stamp, watch.routine)) is not None:
                what = "Removed" if not stamp else "Changed" if name in old else "New"
                named.append(f"{what}: {self._handles.folders.show(path)}")
                labels, chain = labels | self._office.undo.labels_of(path), chain | via
        more = [f"And {len(named) - MOST_NAMED:,} more."] * (len(named) > MOST_NAMED)
        text = "\n".join([*named[:MOST_NAMED], *more])
        return Cause(self._watches.key(watch, chain), text, labels) if named else None

    def _counts(self, watch: Watch, name: str, path: Path, lines: str, before: str) -> bool:
        """The filters are about the names in a folder, and about the lines of a single file."""
        trigger = watch.trigger
        if name == ITSELF:
            nothing = scanning.digest("")
            return not (trigger.containing or trigger.without) or (lines or nothing) != (before or nothing)
        guarded = any(
            self._handles.policy().guards(tool, str(path), changed=False)
            for tool in ("list_files", "read_file")
        )
        return not guarded and filters.passes(name, trigger.containing, trigger.without)
