"""The `move_file` tool."""

import errno
import os
from pathlib import Path

from gillie.core.actions import Action, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context, Folders
from gillie.core.tools import Result, tool
from gillie.hands.files.places import (
    GROUP,
    check_parents,
    effect,
    explain,
    explained,
    look,
    show,
    stamp,
    unseen,
)
from gillie.hands.files.walk import Entry, Pattern, contents, missing
from gillie.home.files import draft_in, sync_folder
from gillie.home.status import is_folder


def describe_move(context: Context, source: str, destination: str, replace: bool = False) -> Action:
    folders = context.folders
    old, new = _places(folders, source, destination)
    summary = f"Move {show(folders, old)} to {show(folders, new)}"
    if folders.off_limits(old) or folders.off_limits(new):
        return unseen(summary, Kind.WRITE, old, new)
    moved, replaced = _check(folders, source, old, new, replace)
    inside = [entry.path for entry in contents(folders, Entry(old, moved), "move")[1:]]
    places = [place for path in inside for place in (path, new / path.relative_to(old))]
    guarded = [place for place in places if folders.guarded(place, changed=True)]
    effects = [effect(Kind.WRITE, place) for place in (old, new, *guarded)]
    return Action(
        summary=f"{summary}, replacing the file that is there" if replaced else summary,
        risk=Risk.WRITE,
        effects=(*effects, effect(Kind.DELETE, new)) if replaced else tuple(effects),
        facts={"source": stamp(moved), "replaced": stamp(replaced) if replaced else ""},
    )


def verify_moved(context: Context, action: Action) -> bool:
    old, new = (Path(each.target) for each in action.effects[:2])
    if _respelled(old, new):
        return any(each.name == new.name for each in new.parent.iterdir())
    return os.path.lexists(new) and not os.path.lexists(old)


@tool(describe_move, verify=verify_moved, group=GROUP, timeout=600)
def move_file(context: Context, source: str, destination: str, replace: bool = False) -> Result:
    """Move or rename a file or folder. A destination that ends in / is a folder to put it in."""
    folders = context.folders
    old, new = _places(folders, source, destination)
    _check(folders, source, old, new, replace)
    with explained(folders, new):
        new.parent.mkdir(parents=True, exist_ok=True)
        copied = _rename_or_copy(old, new)
    sync_folder(new.parent)
    try:
        if copied:
            _remove(old)
    except OSError as error:
        return Result(f"Copied, but the original stays. {explain(show(folders, old), error)}", failed=True)
    sync_folder(old.parent)
    return Result(f"Moved {show(folders, old)} to {show(folders, new)}.")


def _places(folders: Folders, source: str, destination: str) -> tuple[Path, Path]:
    old, new = folders.resolve(source, follow=False), folders.resolve(destination, follow=False)
    if folders.off_limits(folder := folders.resolve(destination)):
        return old, folder
    if folders.off_limits(old) or _respelled(old, new):
        return old, new
    into = destination.endswith(("/", os.sep)) or os.path.isdir(folder)  # noqa: PTH112 (this never raises)
    return old, folder / old.name if into and old != new else new


def _check(
    folders: Folders, source: str, old: Path, new: Path, replace: bool
) -> tuple[os.stat_result, os.stat_result | None]:
    """What would be moved and what it would replace, if the move can work."""
    if (moved := look(folders, old)) is None:
        if Pattern.parse(folders, source):
            raise ToolError("move_file takes no pattern. Use list_files, then move each file by name.")
        raise ToolError(missing(folders, old))
    if old.name == new.name and old == new:
        raise ToolError(f"{show(folders, old)} is there already.")
    if old in new.parents:
        raise ToolError(f"Cannot move {show(folders, old)} into itself. Choose another destination.")
    check_parents(folders, new)
    if (replaced := look(folders, new)) is None or _respelled(old, new):
        return moved, None
    if is_folder(moved) or is_folder(replaced) or os.path.samestat(moved, replaced):
        raise ToolError(f"{show(folders, new)} exists already. Choose another name.")
    if not replace:
        raise ToolError(f"{show(folders, new)} exists already. Choose another name, or set replace=true.")
    return moved, replaced


def _respelled(old: Path, new: Path) -> bool:
    """Whether two spellings name one file, as `a.txt` and `A.txt` do on Windows and macOS."""
    if old.parent != new.parent or old.name == new.name or old.name.casefold() != new.name.casefold():
        return False
    try:
        return os.path.samestat(old.lstat(), new.lstat())
    except OSError:
        return False


def _rename_or_copy(old: Path, new: Path) -> bool:
    """Say whether it took a copy. On another disk, that gets its name only once it is whole."""
    import shutil

    try:
        old.replace(new)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    else:
        return False
    draft = draft_in(new.parent)
    try:
        if is_folder(old.lstat()):
            shutil.copytree(old, draft, symlinks=True)
        else:
            shutil.copy2(old, draft, follow_symlinks=False)
        draft.replace(new)
    finally:
        if os.path.lexists(draft):
            _remove(draft)
    return True


def _remove(path: Path) -> None:
    import shutil

    if is_folder(path.lstat()):
        shutil.rmtree(path)
    else:
        path.unlink()
