"""The `delete_file` tool."""

import hashlib
import os
from pathlib import Path

from gillie.core.actions import Action, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context, Folders
from gillie.core.tools import Result, tool
from gillie.core.words import counted
from gillie.hands.files.places import GROUP, effect, explain, look, printable, show, stamp, unseen
from gillie.hands.files.walk import MOST, Entry, Pattern, contents, missing
from gillie.home.files import sync_folder
from gillie.home.status import is_folder, is_link


def describe_deletion(context: Context, path: str) -> Action:
    folders = context.folders
    pattern = Pattern.parse(folders, path)
    if folders.off_limits(place := pattern.folder if pattern else folders.resolve(path, follow=False)):
        return unseen(f"Delete {show(folders, place)}", Kind.DELETE, place)
    named, doomed = _plan(folders, path)
    guarded = [entry.path for entry in doomed if folders.guarded(entry.path)]
    lines = sorted(show(folders, entry.path) + "/" * is_folder(entry.status) for entry in doomed)
    state = b"\0".join(os.fsencode(f"{entry.path}\0{stamp(entry.status)}") for entry in doomed)
    return Action(
        summary=f"Delete {_what(folders, path, doomed)}",
        risk=Risk.WRITE,
        effects=tuple(effect(Kind.DELETE, each) for each in dict.fromkeys(named + guarded)),
        preview="\n".join(lines) if pattern or len(doomed) > 1 else "",
        facts={"count": str(len(doomed)), "list": hashlib.sha256(state).hexdigest()},
    )


def verify_deleted(context: Context, action: Action) -> bool:
    return not any(os.path.lexists(each.target) for each in action.effects)


@tool(describe_deletion, verify=verify_deleted, group=GROUP)
def delete_file(context: Context, path: str) -> Result:
    """Delete a file, a folder with all in it, or what matches a pattern such as logs/*.tmp."""
    folders = context.folders
    named, doomed = _plan(folders, path)
    what = _what(folders, path, doomed)
    # One by one from the list, so that a file which turns up meanwhile is not taken along.
    for done, entry in enumerate(reversed(doomed)):
        if context.stopping.is_set():
            return Result(f"Stopped after {done} of {counted(len(doomed), 'item')}.", failed=True)
        try:
            if is_folder(entry.status):
                entry.path.rmdir()
            else:
                entry.path.unlink(missing_ok=True)
        except OSError as error:
            reason = explain(show(folders, entry.path), error)
            return Result(f"Deleted {done} of {counted(len(doomed), 'item')}. {reason}", failed=True)
    for folder in {each.parent for each in named}:
        sync_folder(folder)
    return Result(f"Deleted {what}.")


def _plan(folders: Folders, path: str) -> tuple[list[Path], list[Entry]]:
    """What the path names, and everything that would go with it."""
    if pattern := Pattern.parse(folders, path):
        if not (matches := pattern.matches(folders)):
            raise ToolError(f"Nothing matches {path}. Use list_files to see what is there.")
    else:
        place = folders.resolve(path, follow=False)
        if (status := look(folders, place)) is None:
            raise ToolError(missing(folders, place))
        matches = [Entry(place, status)]
    named: list[Path] = []
    doomed: dict[Path, Entry] = {}
    for match in matches:
        if match.path not in doomed:
            named.append(match.path)
            doomed |= {entry.path: entry for entry in contents(folders, match, "delete")}
        if len(doomed) > MOST + 1:
            raise ToolError(f"That is more than {MOST:,} items. Take a part at a time, or use shell.")
    return named, list(doomed.values())


def _what(folders: Folders, path: str, doomed: list[Entry]) -> str:
    if Pattern.parse(folders, path):
        return f"{_tally(doomed)} ({printable(path)})"
    first, *inside = doomed
    name = show(folders, first.path)
    if is_folder(first.status):
        return f"the folder {name} with {_tally(inside)}" if inside else f"the empty folder {name}"
    return f"the link {name}" if is_link(first.status) else name


def _tally(entries: list[Entry]) -> str:
    inner = sum(is_folder(entry.status) for entry in entries)
    kinds = ((len(entries) - inner, "file"), (inner, "folder"))
    return " and ".join(counted(number, kind) for number, kind in kinds if number)
