"""Looking at one path with care, and wording what is wrong with it."""

import contextlib
import errno
import os
from collections.abc import Iterator
from pathlib import Path

from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Folders
from gillie.home.status import is_file, is_folder, is_link

GROUP = "files"


def show(folders: Folders, path: Path) -> str:
    return printable(folders.show(path))


def printable(name: str) -> str:
    """A name on one line and in valid Unicode, whatever bytes it is made of."""
    if name.isprintable():
        return name
    return "".join("\ufffd" if c < " " or "\ud800" <= c <= "\udfff" else c for c in name)


def effect(kind: Kind, path: Path) -> Effect:
    target = str(path)
    if target != target.encode(errors="replace").decode():
        raise ToolError(f"The name {printable(path.name)} is not valid text. Rename it with shell first.")
    return Effect(kind=kind, target=target)


def unseen(summary: str, kind: Kind, *paths: Path) -> Action:
    """The action for an off-limits path, made without a look at it. The gate denies it."""
    risk = Risk.READ if kind is Kind.READ else Risk.WRITE
    return Action(summary=summary, risk=risk, effects=tuple(effect(kind, path) for path in paths))


def look(folders: Folders, path: Path) -> os.stat_result | None:
    """What is at a resolved path, if anything. Every tool looks before it touches."""
    if folders.off_limits(path):
        raise ToolError(f"{show(folders, path)} is off limits.")
    with explained(folders, path):
        try:
            status = path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None
    if not (is_file(status) or is_folder(status) or is_link(status)):
        raise ToolError(f"{show(folders, path)} is a device, pipe or socket. Give a file or a folder.")
    return status


def stamp(status: os.stat_result) -> str:
    """Changes when a file does, at no cost of reading it."""
    return "folder" if is_folder(status) else f"{status.st_size} bytes at {status.st_mtime_ns}"


def check_parents(folders: Folders, path: Path) -> None:
    """Refuse a place whose folders cannot be made."""
    nearest = next((parent for parent in path.parents if os.path.lexists(parent)), None)
    if nearest and not nearest.is_dir():
        raise ToolError(f"{show(folders, nearest)} is a file, not a folder. Choose another path.")


@contextlib.contextmanager
def explained(folders: Folders, path: Path) -> Iterator[None]:
    """Turn the system's errors into a sentence for the model."""
    try:
        yield
    except OSError as error:
        raise ToolError(explain(show(folders, path), error)) from error


def explain(name: str, error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"The disk has no room for {name}. Ask the owner to free some space."
    if isinstance(error, PermissionError):
        return f"The system refuses access to {name}. Ask the owner to close it or check its permissions."
    return f"Cannot use {name}: {error.strerror or error}. Check the path."
