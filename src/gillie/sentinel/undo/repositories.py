"""A git repository is one thing in many files. Reversing only some of them would break it."""

from pathlib import Path

from gillie.home.status import is_folder
from gillie.sentinel.undo import disk


def holding(path: Path) -> Path | None:
    """The `.git` that a path is, or is in."""
    return Path(*path.parts[: path.parts.index(".git") + 1]) if ".git" in path.parts else None


def used_since(repository: Path, time: float) -> bool:
    """By the times of files, which an undo puts back, so undoing a later run does not count as use."""
    state = disk.look(repository)
    if not (state and state.kind == "folder"):
        return False
    found = disk.walk(repository, lambda path: is_object(repository, path))
    return any(status.st_mtime > time and not is_folder(status) for _, status in found)


def is_object(repository: Path, path: Path) -> bool:
    """Any commit may need an object, and one that none needs does no harm."""
    parts = path.relative_to(repository).parts
    return "objects" in parts and "refs" not in parts
