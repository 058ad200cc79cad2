"""A note as text. Reading takes any bullet and any comment, and keeps whatever it does not understand."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from gillie.core.values import lazy_pattern
from gillie.memory import wording
from gillie.memory.lines import ID_LENGTH, Line

_OPEN, _CLOSE = r"<!\s*[-–—]+\s*", r"[-–—]+>"
_REVISION = lazy_pattern(
    rf"(?:<?!?[-–—]{{1,4}} ?)?(?:gillie:\s*revision\b|(?:gil\w*\W*)?revision(?= \d+ ?{_CLOSE}))"
    rf"\s*(\d{{0,18}})\w*(?:\s*[-–—]*>)?",
    re.IGNORECASE,
)
# Gillie's own comment, with either end damaged or missing.
_OURS = lazy_pattern(rf"(?:<?!?[-–—]{{1,4}} ?|<!? ?)?gillie: ?([0-9a-z]{{{ID_LENGTH}}})\b(?:[^>]*>|.*)")
_COMMENT = lazy_pattern(rf"{_OPEN}(?:(?!{_CLOSE}).)*(?:{_CLOSE})?$")
_LEAD = lazy_pattern(r"[\s>]*(?:(?:[-*+–—]|\d{1,3}[.)])\s+|[•◦▪‣●·・]\s*|-(?=[^\W\d]))?(?:\[[ xX]\]\s+)?")
_HEADING = lazy_pattern(r" {0,3}#{1,6}(\s|$)")
_FENCE = lazy_pattern(r"\s*(`{3,}|~{3,})[^`]*$")
_FRONT_MATTER = lazy_pattern(r"---[ \t]*\n(?:(?:[\w-]+:|[ \t]).*\n)+---[ \t]*(?=\n|$)")
_WORDS = lazy_pattern(r"[^\W_]")
LONGEST_LINE = 4 * wording.LONGEST_FACT  # a longer one is only kept


class Entry(NamedTuple):
    text: str
    fact: bool = False
    lead: str = ""
    tail: str = ""
    claims: str = ""  # the id in its comment: a hint at which line it was, and no proof of anything


class Page(NamedTuple):
    entries: list[Entry]
    revision: int | None  # the journal's position when Gillie wrote this copy


def parse(text: str) -> Page:
    text = plain(text)
    revisions = [int(number) for number in _REVISION.findall(text) if number]
    rows = text.removesuffix("\n").split("\n") if text else []
    rows = [_REVISION.sub("", row) for row in rows if not _REVISION.fullmatch(row.strip())]
    front = found[0].count("\n") + 1 if (found := _FRONT_MATTER.match(text)) else 0
    entries = [*map(Entry, rows[:front]), *_entries(rows[front:])]
    return Page(entries, min(revisions, default=None))


def plain(text: str) -> str:
    """Without what only differs between editors."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _entries(rows: Sequence[str]) -> Iterator[Entry]:
    block_end = 0
    for index, row in enumerate(rows):
        if index >= block_end:
            block_end = _end_of_block(rows, index)
        yield Entry(row) if index < block_end else _entry(row)


def _end_of_block(rows: Sequence[str], start: int) -> int:
    """Of code or a comment that opens here. One that is never closed must not swallow the facts after it."""
    row = rows[start]
    if fence := _FENCE.match(row):
        closing = fence[1]
    elif row.lstrip().startswith("<!--") and "-->" not in row:
        closing = "-->"
    else:
        return start
    for index in range(start + 1, len(rows)):
        if "gillie:" in rows[index]:
            break
        if closing in rows[index]:
            return index + 1
    return start + 1


def _entry(row: str) -> Entry:
    if len(row) > LONGEST_LINE:
        return Entry(row)
    claims = ""
    if ours := _OURS.search(row):
        claims, row = ours[1], row[: ours.start()].rstrip() + row[ours.end() :]
    lead = found[0] if (found := _LEAD.match(row)) else ""
    end = comment.start() if (comment := _COMMENT.search(row.rstrip(), len(lead))) else len(row)
    text = row[len(lead) : end].rstrip()
    if _HEADING.match(row) or not _WORDS.search(text):
        return Entry(row)
    return Entry(text, True, lead, row[len(lead) + len(text) :], claims)


def render(note: str, lines: Sequence[Line], zone: ZoneInfo) -> str:
    return joined(note, [row_of(line, zone) for line in lines])


def joined(note: str, rows: Sequence[str]) -> str:
    return "\n".join(rows or [f"# {wording.title(note)}", ""]) + "\n"


def signed(text: str, revision: int) -> str:
    """The last line lets Gillie tell a line that the owner removed from one that their editor never saw."""
    return f"{text}<!-- gillie: revision {revision} -->\n"


def unsigned(text: str) -> str:
    rows = plain(text).removesuffix("\n").split("\n")
    return "".join(f"{row}\n" for row in rows if not _REVISION.fullmatch(row.strip()))


def row_of(line: Line, zone: ZoneInfo) -> str:
    said = line.said
    row = f"{said.lead}{said.text}{said.tail}"
    if said.author == "owner" or not said.fact:
        return row
    by = re.sub(r"[^\w.:/@+-]", "_", said.by)
    about = [
        f"imported from {by}" if said.author == "import" else by,
        f"{datetime.fromtimestamp(said.noted, zone):%Y-%m-%d}",
        f"confidence {said.confidence:g}" * (said.author == "model"),
        said.source and f"from message {said.source}",
        "confirmed" if said.confirmed else "unconfirmed" * line.unconfirmed,
    ]
    return f"{row} <!-- gillie:{line.id} {', '.join(filter(None, about))} -->"
