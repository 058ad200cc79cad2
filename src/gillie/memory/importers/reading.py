"""Text, lines and JSON from files in any encoding, a piece at a time, since one file may be huge."""

import codecs
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import Json
from gillie.memory.importers.bundle import Bundle
from gillie.memory.importers.found import PassedOver, Place
from gillie.text.decoding import WIDE, decode, detect_encoding, is_text

LONGEST_RECORD = 100_000_000  # characters: one line, or one conversation

_DECODER = json.JSONDecoder(strict=False)  # some writers leave tabs and line breaks bare
_BETWEEN = re.compile(r"[\s,\ufeff\x00\x1a\x1e]*")
# No encoding has these within a character, so text can be cut after one.
_BOUNDARIES = (b"\n", b"\r", b'"', b" ")


def pieces(bundle: Bundle, name: str) -> Iterator[str]:
    """With "\\n" for every line end."""
    held = ""
    for piece in _decoded(bundle, name):
        piece = held + piece
        piece, held = (piece[:-1], "\r") if piece.endswith("\r") else (piece, "")
        yield piece.replace("\r\n", "\n").replace("\r", "\n")


def _decoded(bundle: Bundle, name: str) -> Iterator[str]:
    blocks = bundle.blocks(name)
    first = next(blocks, b"")
    if first and not is_text(first):
        raise GillieError(f"{name} is not text: give the export as it came, as a ZIP, a folder or JSON.")
    if (encoding := detect_encoding(first)) in WIDE:
        wide = codecs.iterdecode(itertools.chain([first], blocks), encoding, "replace")
        yield next(wide, "").removeprefix("\ufeff")
        yield from wide
        return
    rest = first
    for block in blocks:
        cut = next((at + 1 for sign in _BOUNDARIES if (at := rest.rfind(sign)) >= 0), 0)
        yield decode(rest[:cut])
        rest = rest[cut:] + block
        if len(rest) > LONGEST_RECORD:
            raise _too_long(name)
    yield decode(rest)


def records(bundle: Bundle, name: str) -> Iterator[tuple[Place, Json] | PassedOver]:
    """The objects of JSON Lines or of one JSON list, however they are spread over lines."""
    cursor = _Cursor(pieces(bundle, name), name)
    while sign := cursor.next_sign():
        place = Place(name, cursor.line)
        if sign in "[]":
            cursor.advance(cursor.at + 1)
        elif sign != "{":
            cursor.skip_record()
            yield PassedOver(place, "it is not a JSON object")
        elif isinstance(value := cursor.value(), dict):
            yield place, value
        else:
            cursor.skip_record()
            yield PassedOver(place, value)


class _Cursor:
    def __init__(self, source: Iterator[str], name: str) -> None:
        self._source, self._name = source, name
        self.text, self.at, self.line = "", 0, 1

    def next_sign(self) -> str:
        while True:
            self.advance(_BETWEEN.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._fill():
                return self.text[self.at : self.at + 1]

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def value(self) -> Any:
        """The object that starts here, or why it cannot be read."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or len(self.text) - error.pos < 16
                if not (cut_off and self._fill()):
                    ends = error.msg.startswith("Unterminated") or error.pos >= len(self.text.rstrip())
                    return "the file ends in the middle of it" if ends else "it is not valid JSON"
            except (ValueError, RecursionError):
                return "it is not valid JSON"
            else:
                self.advance(end)
                return value

    def skip_record(self) -> None:
        """To the next line that starts an object, and is indented no more than this one."""
        before = self.text[max(0, self.at - 40) : self.at].rpartition("\n")[2]
        start = re.compile(rf"\n[ \t]{{0,{len(before) if before.isspace() else 0}}}(?=\{{)")
        while not (found := start.search(self.text, self.at)):
            self.advance(max(self.at, len(self.text) - 50))
            if not self._fill():
                return self.advance(len(self.text))
        return self.advance(found.end())

    def _fill(self) -> bool:
        """Doubles what is held, so that a long record is parsed only a few times over."""
        held = len(self.text) - self.at
        if held > LONGEST_RECORD:
            raise _too_long(self._name)
        more, size = [], 0
        for piece in self._source:
            more.append(piece)
            if (size := size + len(piece)) > held:
                break
        kept = max(0, self.at - 40)
        self.text, self.at = "".join([self.text[kept:], *more]), self.at - kept
        return size > 0


def _too_long(name: str) -> TooLarge:
    return TooLarge(
        f"One record may have {LONGEST_RECORD // 10**6} million characters, and {name} has a longer one: "
        "take it out, then import again."
    )


def scalar(value: object) -> str:
    """A string or a number as text, and nothing for anything else."""
    if isinstance(value, float) and value.is_integer():  # as a data frame writes whole numbers
        value = int(value)
    return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else ""
