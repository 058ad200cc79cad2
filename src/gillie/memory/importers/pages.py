"""Markdown that another agent wrote, as facts that each make sense alone.

Recall shows one line at a time, and "peanuts" means nothing without the heading "Allergies".
"""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from gillie.core.values import lazy_pattern
from gillie.memory import wording
from gillie.memory.importers.found import Fact, PassedOver, Place

LONGEST_HEADING, LONGEST_CONTEXT = 120, 300
LONGEST_PIECE = wording.LONGEST_FACT - LONGEST_CONTEXT - 20
# The levels below those of headings. A bullet adds its indent.
BOLD, PLAIN, INTRODUCED, BULLETS = 7, 8, 9, 10

_FRONT_MATTER = lazy_pattern(r"---[ \t]*\n(?:(?:[\w-]+:|[ \t]).*\n)+---[ \t]*(?=\n|$)")
_FENCE = lazy_pattern(r"\s*(`{3,}|~{3,})[^`]*$")
_HEADING = lazy_pattern(r" {0,3}(#{1,6})(?:\s+|$)(.*)")
_UNDERLINE = lazy_pattern(r"={3,}|-{3,}")
_BOLD = lazy_pattern(r"(\*\*|__)([^*_]+)\1[:：]?")
_BULLET = lazy_pattern(r"(?:[-*+–—]|\d{1,3}[.)])(?:\s+|$)|[•◦▪‣●·・]\s*")
_BOX = lazy_pattern(r"\[([ xX])\]\s+(.*)")
_TABLE_RULE = lazy_pattern(r"(?=.*\|)(?=.*-)[|:\s-]+")
_WORDS = lazy_pattern(r"[^\W_]")
# What a template asks for, and nobody filled in: "**Pronouns:** _(optional)_".
_UNFILLED = lazy_pattern(
    r"(?:[^:：]{1,40}[:：][*_\s]*)?[*_]\([^()]*\)[*_]|[^:：]{1,40}[:：][*_\s]*(?:\(your [^()]*\))?"
)
# A first heading that only says what the file is.
_TITLE = lazy_pattern(
    r"\W*(?:\w+\.md\b.*|(?:(?:long.term|my|about|the|your|daily|agent|memory|memories|notes?|log|soul|user"
    r"|identity|profile|instructions|persona|human|me|(?:长期)?记忆|\d{4}-\d\d-\d\d)\b\W*)+)",
    re.IGNORECASE,
)


class _Block(NamedTuple):
    line: int
    level: int
    text: str
    heading: bool = False  # a heading with no text ends the ones before it


def facts(place: Place, note: str, text: str, noted: float = 0) -> Iterator[Fact | PassedOver]:
    """`place` has a line already where the text is a value within JSON."""

    def at(line: int) -> Place:
        return place if place.line else place._replace(line=line)

    rows, left_out = _prose(text)
    yield from (PassedOver(at(line), reason) for line, reason in left_out)
    blocks, above = _blocks(rows), list[_Block]()
    for index, block in enumerate(blocks):
        above = [each for each in above if each.level < block.level]
        following = blocks[index + 1] if index + 1 < len(blocks) else None
        leads = bool(following and following.level > block.level)
        introduces = _introduces(block)
        under = _context(above)
        if block.heading and index == 0 and _TITLE.fullmatch(block.text[:LONGEST_HEADING]):
            continue
        if block.heading or block.level >= BULLETS or introduces:
            above.append(block)
        if (block.heading and (leads or block.level != BOLD)) or (introduces and leads):
            continue
        if _UNFILLED.fullmatch(block.text):
            yield PassedOver(at(block.line), "it is a label with nothing filled in")
        else:
            yield from (Fact(at(block.line), note, piece, under, noted) for piece in _pieces(block.text))


def _prose(text: str) -> tuple[list[str], list[tuple[int, str]]]:
    """The rows, with those emptied that are no prose, and where and why that was."""
    rows, left_out = text.replace("\r\n", "\n").expandtabs(4).split("\n"), []
    end = 0
    if front := _FRONT_MATTER.match(text):
        end = front[0].count("\n") + 1
        left_out.append((1, "it is front matter"))
    unclosed: set[str] = set()  # such a block must not swallow the facts after it
    for index, row in enumerate(rows):
        fence = _FENCE.match(row)
        closing = fence[1] if fence else "-->" if row.lstrip().startswith("<!--") else ""
        if index >= end and closing and closing not in unclosed:
            later = range(index + bool(fence), len(rows))
            end = next((at + 1 for at in later if closing in rows[at]), 0)
            if end:
                left_out.append((index + 1, "it is a block of code" if fence else "it is a comment"))
            else:
                unclosed.add(closing)
        if index < end or fence:
            rows[index] = row.partition("-->")[2] if index == end - 1 else ""
    return rows, left_out


def _blocks(rows: list[str]) -> list[_Block]:
    blocks: list[_Block] = []
    entries = any(row.strip() == "§" for row in rows)  # Hermes parts whole entries by this sign
    columns: list[str] = []
    runs_on = False
    for index, row in enumerate(rows):
        row = re.sub(r"^ {0,3}(?:> ?)+", "", row.rstrip())
        following = rows[index + 1].strip() if index + 1 < len(rows) else ""
        if "|" in row and _TABLE_RULE.fullmatch(following):
            columns = _cells(row)
        elif columns and "|" in row:
            if _WORDS.search(row):
                blocks.append(_Block(index + 1, BULLETS, _table_row(columns, row)))
        elif block := _block(index + 1, row, following):
            columns = []
            if runs_on and block.level == PLAIN and (entries or _wraps(blocks[-1], row)):
                blocks[-1] = blocks[-1]._replace(text=f"{blocks[-1].text} {block.text}")
            elif blocks and _belongs(block, blocks[-1], runs_on):
                blocks.append(block._replace(level=INTRODUCED))
            else:
                blocks.append(block)
            runs_on = not block.heading and len(blocks[-1].text) < 10 * LONGEST_PIECE
            continue
        else:
            columns = []
        runs_on = False
    return blocks


def _block(line: int, row: str, following: str) -> _Block | None:
    text = row.strip()
    if text == "§":
        return _Block(line, 0, "", heading=True)
    if not _WORDS.search(text):
        return None
    if heading := _HEADING.match(row):
        return _Block(line, len(heading[1]), heading[2], heading=True)
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
        if box := _BOX.match(text):
            text = f"{box[2]} ({'not ticked' if box[1] == ' ' else 'ticked'})"
        return _Block(line, BULLETS + len(row) - len(row.lstrip()), text)
    if _UNDERLINE.fullmatch(following) and len(text) < LONGEST_HEADING and text[-1] not in ".。!":
        return _Block(line, 1 if following[0] == "=" else 2, text, heading=True)
    if (bold := _BOLD.fullmatch(text)) and len(text) < LONGEST_HEADING and bold[2][-1] not in ".。!:：":
        return _Block(line, BOLD, text, heading=True)
    return _Block(line, PLAIN, text)


def _introduces(block: _Block) -> bool:
    return block.text.rstrip("*_ ").endswith((":", "："))


def _belongs(block: _Block, before: _Block, adjacent: bool) -> bool:
    """Whether it is a plain row under "Allergies:". One with a label of its own is not."""
    under = (before.level == PLAIN and _introduces(before)) or (before.level == INTRODUCED and adjacent)
    return under and block.level == PLAIN and not re.match(r"[^:：]{1,40}(:(?!\d|//)|：)", block.text)


def _wraps(before: _Block, row: str) -> bool:
    """Whether a row is the rest of a sentence. Many files have one fact a line, and no bullets."""
    if before.level >= BULLETS and row.startswith(" "):
        return True
    return len(before.text) > 50 and before.text[-1] not in ".!?。！？" and row.lstrip()[0].islower()


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]


def _table_row(columns: list[str], row: str) -> str:
    cells = _cells(row)
    names = columns + [""] * len(cells)
    pairs = zip(names, cells, strict=False)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def _context(above: list[_Block]) -> str:
    names = (each.text.replace("**", "").strip("#*_:： ") for each in above)
    path = " › ".join(_short(name) for name in names if name)
    return path if len(path) <= LONGEST_CONTEXT else f"…{path[-LONGEST_CONTEXT:]}"


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_HEADING else f"{name[:LONGEST_HEADING]}…"


def _pieces(text: str) -> Iterator[str]:
    """A paragraph that is too long for one fact is cut between sentences."""
    piece = ""
    for sentence in re.split(r"(?<=[.!?] )|(?<=[。！？])", text) if len(text) > LONGEST_PIECE else [text]:
        for part in textwrap.wrap(sentence, LONGEST_PIECE) if len(sentence) > LONGEST_PIECE else [sentence]:
            if piece and len(piece) + len(part) > LONGEST_PIECE:
                yield piece.strip()
                piece = ""
            piece += part if part is sentence else f"{part} "
    if _WORDS.search(piece):
        yield piece.strip()
