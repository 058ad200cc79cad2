"""The `list_files` and `search_files` tools."""

import time
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from gillie.core.actions import Action, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context, Folders
from gillie.core.labels import PRIVATE
from gillie.core.tools import Result, tool
from gillie.core.words import counted
from gillie.hands.files.places import GROUP, effect, look, show
from gillie.hands.files.walk import Entry, Pattern, Walk, generated, missing
from gillie.home.status import is_file, is_folder, is_link
from gillie.text.decoding import decode, is_text
from gillie.text.documents import HEAD, recognise, size

MOST_LISTED = 10_000
MOST_HITS = 300
MOST_HITS_IN_A_FILE = 20
LARGEST_SEARCHED = 20_000_000
SEARCH_SECONDS = 20


def reading(folders: Folders, verb: str, path: Path) -> Action:
    """Whether the path exists is for the tool to say, once it is allowed and its answer labelled."""
    if not folders.off_limits(path):
        look(folders, path)
    name = "the workspace" if path == folders.workspace else show(folders, path)
    return Action(summary=f"{verb} {name}", risk=Risk.READ, effects=(effect(Kind.READ, path),))


def describe_listing(context: Context, path: str = ".") -> Action:
    pattern = Pattern.parse(context.folders, path)
    folder = pattern.folder if pattern else context.folders.resolve(path.strip() or ".")
    return reading(context.folders, "List", folder)


@tool(describe_listing)
def list_files(context: Context, path: str = ".") -> Result:
    """List a folder, by default the workspace."""
    folders = context.folders
    if pattern := Pattern.parse(folders, path):
        return Result(_lines(folders, pattern.matches(folders)) or f"Nothing matches {path}.", PRIVATE)
    place = folders.resolve(path.strip() or ".")
    if (status := look(folders, place)) is None:
        return Result(missing(folders, place), PRIVATE, failed=True)
    if not is_folder(status):
        return Result(f"{_line(folders, Entry(place, status))} is a file. Use read_file to read it.", PRIVATE)
    return Result(listing(folders, place), PRIVATE)


def listing(folders: Folders, folder: Path) -> str:
    return _lines(folders, Walk(folders, folder, depth=1)) or "The folder is empty."


def _lines(folders: Folders, entries: Iterable[Entry]) -> str:
    lines = [_line(folders, entry) for entry in islice(entries, MOST_LISTED + 1)]
    if len(lines) > MOST_LISTED:
        lines[-1] = f"[Cut after {MOST_LISTED:,} items. Use search_files to find others by name.]"
    return "\n".join(lines)


def _line(folders: Folders, entry: Entry) -> str:
    name = show(folders, entry.path)
    if is_folder(entry.status):
        return f"{name}/"
    if not is_file(entry.status):
        return f"{name} ({'link' if is_link(entry.status) else 'device, pipe or socket'})"
    day = time.strftime("%Y-%m-%d", time.localtime(max(entry.status.st_mtime, 0)))
    return f"{name} ({size(entry.status.st_size)}, {day})"


def describe_search(context: Context, query: str, path: str = ".") -> Action:
    if not query.strip():
        raise ToolError("The query is empty. Give the text to look for.")
    words = " ".join(query.split())[:80]
    return reading(context.folders, f"Search for “{words}” in", context.folders.resolve(path.strip() or "."))


@tool(describe_search, group=GROUP)
def search_files(context: Context, query: str, path: str = ".") -> Result:
    """Find files whose name or text holds the query, in a folder and all under it."""
    folders = context.folders
    place = folders.resolve(path.strip() or ".")
    if (status := look(folders, place)) is None:
        return Result(missing(folders, place), PRIVATE, failed=True)
    skip = generated if place.is_relative_to(folders.workspace) else _generated_or_hidden
    entries = Walk(folders, place, skip=skip) if is_folder(status) else [Entry(place, status)]
    wanted, deadline = _fold(query.strip()), time.monotonic() + SEARCH_SECONDS
    hits: list[str] = []
    unsearched: list[str] = []
    for entry in entries:
        if len(hits) >= MOST_HITS or time.monotonic() > deadline or context.stopping.is_set():
            hits.append("[The search stopped early. Give a longer query or a smaller folder.]")
            break
        name = show(folders, entry.path)
        if _in_name(wanted, entry.path):
            hits.append(f"{name}/" if is_folder(entry.status) else name)
        if (text := _text(entry)) is None:
            unsearched.append(name)
        else:
            hits.extend(_hits(name, text, wanted))
    lines = hits or [f"No file name or text holds “{query}”. Try one shorter word."]
    if unsearched:
        names = ", ".join(unsearched[:5]) + (", …" if len(unsearched) > 5 else "")
        lines.append(f"[Not searched inside {counted(len(unsearched), 'file')}; use read_file: {names}]")
    return Result("\n".join(lines), PRIVATE)


def _generated_or_hidden(path: Path) -> bool:
    # Programs keep their keys in hidden files, and the gate judges only the folder that was named.
    return generated(path) or path.name.startswith(".")


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _in_name(wanted: str, path: Path) -> bool:
    # Models look for "*.pdf" however they are told not to.
    name = _fold(path.name)
    return wanted in name or (wanted.startswith("*.") and name.endswith(wanted[1:]))


def _text(entry: Entry) -> str | None:
    """Empty for what holds no text, and None for what may hold some but is not searched."""
    if not is_file(entry.status):
        return ""
    try:
        with entry.path.open("rb") as file:
            head = file.read(HEAD)
            if kind := recognise(head, entry.path.name):
                return None if kind in ("pdf", "office") else ""
            if not is_text(head):
                return ""
            if entry.status.st_size > LARGEST_SEARCHED:
                return None
            return decode(head + file.read(LARGEST_SEARCHED))
    except OSError:
        return None


def _hits(name: str, text: str, wanted: str) -> Iterator[str]:
    if wanted not in _fold(text):
        return
    found = [(number, line) for number, line in enumerate(text.splitlines(), 1) if wanted in _fold(line)]
    for number, line in found[:MOST_HITS_IN_A_FILE]:
        start = max(0, _fold(line).find(wanted) - 100) if len(line) > 240 else 0
        cut = f"{'…' if start else ''}{line[start : start + 240].strip()}"
        yield f"{name}:{number}: {cut}{'…' if len(line) > start + 240 else ''}"
    if len(found) > MOST_HITS_IN_A_FILE:
        yield f"{name}: and {counted(len(found) - MOST_HITS_IN_A_FILE, 'more line')}"
    if not found:
        yield name  # the query spans lines
