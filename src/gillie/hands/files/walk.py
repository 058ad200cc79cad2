"""Going through folders: never into an off-limits place, and never along a link."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path, PurePath
from typing import NamedTuple

from gillie.core.errors import ToolError
from gillie.core.handles import Folders
from gillie.hands.files.places import explained, show
from gillie.home.status import is_folder

MOST = 5_000  # entries that one deletion, move or pattern may go through


def generated(path: Path) -> bool:
    """Whether it is one of the big folders that programs keep for themselves."""
    return path.name in (".git", ".venv", "node_modules", "__pycache__")


class Entry(NamedTuple):
    path: Path
    status: os.stat_result


class Walk:
    """The entries under a folder, level by level and by name. A folder comes before what it holds."""

    def __init__(
        self,
        folders: Folders,
        root: Path,
        depth: int = 0,
        skip: Callable[[Path], bool] = lambda _: False,
        whole: bool = False,
    ) -> None:
        """Without `whole`, it leaves out what needs a verdict of its own, unless the root had one."""
        self._folders, self._root, self._depth, self._skip = folders, root, depth, skip
        self._whole = whole or folders.guarded(root)
        self.met_off_limits = False
        self.unreadable: list[Path] = []

    def __iter__(self) -> Iterator[Entry]:
        waiting = deque([(self._root, 1)])
        while waiting:
            folder, level = waiting.popleft()
            for entry in self._entries(folder):
                yield entry
                if is_folder(entry.status) and level != self._depth:
                    waiting.append((entry.path, level + 1))

    def _entries(self, folder: Path) -> Iterator[Entry]:
        with explained(self._folders, folder):
            try:
                names = os.listdir(folder)  # noqa: PTH208 (paths are made only for the names that are reached)
            except OSError:
                if folder == self._root:
                    raise
                self.unreadable.append(folder)
                return
        for name in sorted(names, key=lambda name: (name.casefold(), name)):
            if self._folders.off_limits(path := folder / name):
                self.met_off_limits = True
                continue
            if self._skip(path) or (not self._whole and self._folders.guarded(path)):
                continue
            try:
                yield Entry(path, path.lstat())
            except FileNotFoundError:
                continue
            except OSError:
                self.unreadable.append(path)


def contents(folders: Folders, entry: Entry, verb: str) -> list[Entry]:
    """The entry and all under it, for a tool that takes them away. Refuses what has to stay."""
    name = show(folders, entry.path)
    if not is_folder(entry.status):
        return [entry]
    if any(entry.path.samefile(kept) for kept in (folders.workspace, *folders.workspace.parents)):
        raise ToolError(f"Cannot {verb} the workspace itself, or a folder that holds it. Name what is in it.")
    walk = Walk(folders, entry.path, whole=True)
    inside = list(islice(walk, MOST + 1))
    if len(inside) > MOST:
        raise ToolError(f"{name} holds more than {MOST:,} items. Take a part at a time, or use shell.")
    if walk.met_off_limits or walk.unreadable:
        raise ToolError(f"Cannot {verb} {name} as a whole. Name the files in it.")
    return [entry, *inside]


class Pattern(NamedTuple):
    """A path with `*`, `?` or `**` in it, such as `logs/*.txt`."""

    folder: Path
    parts: tuple[str, ...]

    @classmethod
    def parse(cls, folders: Folders, path: str) -> "Pattern | None":
        """None for a plain path, and for a file that really has such a name."""
        parts = PurePath(path).parts
        first = next((index for index, part in enumerate(parts) if "*" in part or "?" in part), None)
        if first is None:
            return None
        literal = folders.resolve(path, follow=False)
        if folders.off_limits(literal) or os.path.lexists(literal):
            return None
        return cls(folders.resolve(str(PurePath(*parts[:first]))), parts[first:])

    def matches(self, folders: Folders) -> list[Entry]:
        if folders.off_limits(self.folder) or not self.folder.is_dir():
            return []
        depth = 0 if "**" in self.parts else len(self.parts)
        # As in a shell, a wildcard does not take a hidden name.
        dotted = any(part.startswith(".") for part in self.parts)
        walk = Walk(folders, self.folder, depth, lambda path: path.name.startswith(".") and not dotted)
        entries = list(islice(walk, MOST + 1))
        if len(entries) > MOST:
            raise ToolError(f"That pattern goes through more than {MOST:,} items. Give a smaller folder.")
        start = len(self.folder.parts)
        return [entry for entry in entries if _fits(entry.path.parts[start:], self.parts)]


def _fits(names: Sequence[str], parts: Sequence[str]) -> bool:
    """Follows all the ways in which `**` can match at once, so that many of them cost no more."""
    places = {0}
    for name in names:
        reached = set()
        for place, part in enumerate(parts):
            deep = part == "**" and place + 1 < len(parts)
            if place in places and deep:
                places.add(place + 1)
            visible = not name.startswith(".") or part.startswith(".")
            if place in places and visible and fnmatch(name, part.replace("[", "[[]")):
                reached.add(place if deep else place + 1)
        places = reached
    return len(parts) in places


def missing(folders: Folders, path: Path) -> str:
    """Say that a path does not exist, and name what was probably meant."""
    from difflib import SequenceMatcher

    def likeness(other: Path) -> float:
        if other.stem.casefold() == path.stem.casefold():
            return 1 + (other.suffix.casefold() == path.suffix.casefold())
        return SequenceMatcher(None, other.stem.casefold(), path.stem.casefold()).ratio()

    # Outside the workspace, leave to use one path is not leave to see its neighbours.
    nearby: list[Path] = []
    if path.is_relative_to(folders.workspace):
        roots = [folders.workspace, *([path.parent] if path.parent.is_dir() else [])]
        nearby = [e.path for root in roots for e in islice(Walk(folders, root, skip=generated), 500)]
    scores = {other: likeness(other) for other in nearby}
    close = sorted((other for other in scores if scores[other] >= 0.65), key=lambda other: -scores[other])
    names = " or ".join(show(folders, other) for other in close[:3])
    advice = f"Did you mean {names}?" if names else "Use list_files to see what is there."
    return f"{show(folders, path)} does not exist. {advice}"
