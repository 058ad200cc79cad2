"""Putting files back as they were, and never over a later edit without a word."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from gillie.core.changes import FileChange, FileState, unpack
from gillie.core.records import new_id, well_formed
from gillie.core.values import frozen
from gillie.sentinel.folders import RealFolders
from gillie.sentinel.undo import disk, repositories

Result = Literal["reversed", "conflict", "irreversible", "failed"]

EXPIRED = "Its snapshot has expired."
MOST_SPARED = 1_000  # changes of one call; more are as a rule an installed package or a build
_MODE = "Its permissions are as before."


@frozen
class Step:
    target: str
    outcome: Result
    detail: str


class Conflict(Exception):
    """Its text says what has happened since."""


class Restorer:
    """One pass over a run's snapshots, newest first."""

    def __init__(self, folders: RealFolders, aside: Path, *, overwrite: bool) -> None:
        self.aside, self._folders, self._overwrite = aside, folders, overwrite
        self.steps: dict[Path, Step] = {}
        self._saved: dict[Path, list[Path]] = {}
        # Older changes wait for one that is left, or a later pass would reverse them out of order.
        self._left: set[Path] = set()
        self._above_left: set[Path] = set()
        self._used: set[Path] = set()  # git repositories that were used after the run's change

    def reverse(
        self, changes: Sequence[FileChange], kept: Path, *, unsure: bool, made_at: float | None = None
    ) -> list[FileChange]:
        """Gives those that are now as before. With `unsure`, whatever is replaced is set aside."""
        if made_at is not None:
            self._mind_repositories(changes, made_at)
        ordered = sorted(changes, key=lambda change: change.path)
        moves = [change for change in ordered if change.source]
        made = [change for change in reversed(ordered) if not (change.source or change.before)]
        others = [change for change in ordered if change.before and not change.source]
        return [change for change in (*moves, *made, *others) if self._try(change, kept, unsure)]

    def listed(self) -> list[Step]:
        """A folder stands for all in it that went well, so that an installed package is one line."""
        plain = {path for path, step in self.steps.items() if step.outcome == "reversed"}
        whole = {path for path in plain if self.steps[path].detail != _MODE}
        expired = {path for path, step in self.steps.items() if step.detail == EXPIRED}
        return [
            step
            for path, step in self.steps.items()
            if not (path in plain and path not in self._saved and whole.intersection(path.parents))
            and not (path in expired and expired.intersection(path.parents))
        ]

    def spare(self, changes: Sequence[FileChange], folder: Path) -> None:
        """Keep the run's own files before they are reversed, since an undo can be a mistake too."""
        for change in changes if len(changes) <= MOST_SPARED else ():
            path = Path(unpack(change.path))
            shown = Path(self._folders.show(path))
            target = folder / shown.relative_to(shown.anchor)
            # An undo has to work on a full disk too.
            with contextlib.suppress(OSError):
                now = None if change.source or self._folders.off_limits(path) else disk.look(path)
                if now and now.kind == "file" and now.size <= disk.LARGEST_HASHED and not target.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    disk.put(target, now, path)

    def _mind_repositories(self, changes: Sequence[FileChange], made_at: float) -> None:
        """Later commits rest on the run's, so a repository that was used since is left or rescued whole."""
        paths = {Path(unpack(change.path)): change for change in changes if not change.source}
        for repository in sorted({found for path in paths if (found := repositories.holding(path))}):
            try:
                if repository not in self._used and not repositories.used_since(repository, made_at):
                    continue
                self._used.add(repository)
                if not self._overwrite:
                    self._say(repository, "conflict", "It was changed since, so it was left alone.")
                    self._leave([repository])
                elif repository in paths and not paths[repository].before and disk.look(repository):
                    self._set_aside(repository)
            except OSError as error:
                self._say(repository, "failed", f"It could not be put back: {disk.explain(error)}.")
                self._leave([repository])

    def _may_be_needed(self, path: Path, change: FileChange) -> bool:
        repository = repositories.holding(path)
        if change.before or repository is None or repository not in self._used:
            return False
        return repositories.is_object(repository, path)

    def _leave(self, places: Sequence[Path]) -> None:
        self._left.update(places)
        self._above_left.update(parent for place in places for parent in place.parents)

    def _try(self, change: FileChange, kept: Path, unsure: bool) -> bool:
        path = Path(unpack(change.path))
        places = [path, Path(unpack(change.source))] if change.source else [path]
        if why := self._lost(change, kept):
            self._say(path, "irreversible", why)
            return False
        if not any(self._waits(place, change) for place in places):
            if self._may_be_needed(path, change):
                return True
            try:
                if any(map(self._folders.off_limits, places)):
                    raise PermissionError(None, "it is off limits now")
                self._say(path, "reversed", self._restore(path, change, kept, unsure))
                return True
            except Conflict as conflict:
                self._say(path, "conflict", f"{conflict}, so it was left alone.")
            except OSError as error:
                self._say(path, "failed", f"It could not be put back: {disk.explain(error)}.")
        if not _only_mode(change):
            self._leave(places)
        return False

    def _lost(self, change: FileChange, kept: Path) -> str:
        if not change.reversible:
            return "No copy of what was there could be kept."
        needed = kept / change.kept
        if not needed.exists():
            return EXPIRED
        cut = change.kept and change.before and needed.stat().st_size < change.before.size
        return "The copy that was kept is damaged." if cut else ""

    def _waits(self, path: Path, change: FileChange) -> bool:
        if not self._left:
            return False
        takes_folder = path in self._above_left and _is_folder(change.after) and not _only_mode(change)
        return takes_folder or path in self._left or bool(self._left.intersection(path.parents))

    def _restore(self, path: Path, change: FileChange, kept: Path, unsure: bool) -> str:
        content = kept / change.kept if change.kept else None
        expected, detail = change.after, _detail(change)
        if change.source:
            source = Path(unpack(change.source))
            self._move_back(path, source, change)
            expected, detail = None, f"Moved back to {self._folders.show(source)}."
            if change.before is None:
                return detail
        now = disk.look(path, hashed=True)
        if disk.bare(now) == change.before and _same_content(now, content):
            return detail  # an interrupted undo came this far
        if now and not (_is_folder(now) and _is_folder(change.before)):
            self._clear(path, now, expected, unsure)
        elif not (disk.matches(now, expected) or self._overwrite or (not now and _retyped(change))):
            raise Conflict("It was changed since" if now else "It was deleted since")
        disk.put(path, change.before, content)
        return detail

    def _clear(self, path: Path, now: FileState, expected: FileState | None, unsure: bool) -> None:
        """See to it that replacing what is at a path loses nothing."""
        filled = _is_folder(now) and any(disk.walk(path, lambda _: False))
        if filled or not disk.matches(now, expected):
            if not self._overwrite:
                raise Conflict("Something was put in it since" if filled else "It was changed since")
            self._set_aside(path)
        elif unsure and now.kind == "file":
            self._set_aside(path)

    def _move_back(self, path: Path, source: Path, change: FileChange) -> None:
        now, there = disk.look(path), disk.look(source)
        if there and now and os.path.samestat(path.lstat(), source.lstat()):
            there = None  # only its spelling changed
        if disk.matches(there, change.after) and (now is None or now == change.before):
            return
        if now is None:
            if self._overwrite:
                raise FileNotFoundError(None, "it is not where it was moved to")
            raise Conflict("It was moved or deleted since")
        if not self._overwrite and there:
            raise Conflict(f"Something else is at {self._folders.show(source)} now")
        if not self._overwrite and not disk.matches(now, change.after):
            raise Conflict("It was changed since")
        if there:
            self._set_aside(source, path)
        disk.move(path, source)

    def _set_aside(self, path: Path, told_with: Path | None = None) -> None:
        shown = Path(self._folders.show(path))
        target = self.aside / shown.relative_to(shown.anchor)
        if os.path.lexists(target) or any(each.is_file() or each.is_symlink() for each in target.parents):
            target = self.aside / new_id(4) / path.name
        disk.move(path, target)
        self._saved.setdefault(told_with or path, []).append(target)

    def _say(self, path: Path, outcome: Result, detail: str) -> None:
        if saved := self._saved.get(path):
            detail += f" The later version is kept as {' and '.join(map(str, saved))}."
        if path not in self.steps or self.steps[path].outcome == "reversed":
            self.steps[path] = Step(well_formed(self._folders.show(path)), outcome, well_formed(detail))


def _detail(change: FileChange) -> str:
    if change.before is None:
        return "Removed, since the run made it."
    return _MODE if _only_mode(change) else "Put back as it was."


def _same_content(state: FileState | None, content: Path | None) -> bool:
    return not (state and state.digest and content) or state.digest == disk.digest(content)


def _is_folder(state: FileState | None) -> bool:
    return state is not None and state.kind == "folder"


def _only_mode(change: FileChange) -> bool:
    return _is_folder(change.before) and _is_folder(change.after)


def _retyped(change: FileChange) -> bool:
    """Swapping a folder for a file takes two steps, and an undo may have been cut off between them."""
    return bool(change.before and change.after) and _is_folder(change.before) != _is_folder(change.after)
