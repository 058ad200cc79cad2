"""Text and JSON from files in any encoding, a piece at a time, since one file may be huge."""

import codecs
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import Json
from gillie.core.values import lazy_pattern
from gillie.memory.importers.bundle import Bundle
from gillie.memory.importers.found import PassedOver, Place
from gillie.text.decoding import WIDE, decode, detect_encoding, is_text

LONGEST_RECORD = 100_000_000  # characters: one line, or one conversation
DEEPEST_LIST = 3

_DECODER = json.JSONDecoder(strict=False)  # some writers leave tabs and line breaks bare
_SIGN = lazy_pattern(r"[^\s,\ufeff\x00\x1a\x1e]")
_LINE_END = lazy_pattern("\n")
# No code page has these within a character, so text can be cut before one.
_BOUNDARIES = (b"\n", b"\r", b'"', b" ")


class NotText(GillieError):
    pass


class _Invalid(Exception):
    """Its text is the reason for passing a record over."""


def pieces(bundle: Bundle, name: str) -> Iterator[str]:
    """With one kind of line end."""
    held = ""
    for piece in _decoded(bundle, name):
        piece = held + piece
        piece, held = (piece[:-1], "\r") if piece.endswith("\r") else (piece, "")
        yield piece.replace("\r\n", "\n").replace("\r", "\n")


def _decoded(bundle: Bundle, name: str) -> Iterator[str]:
    blocks = bundle.blocks(name)
    rest = next(blocks, b"")
    if rest and not is_text(rest):
        raise NotText(f"{name} is not text: give the export as it came, as a ZIP, a folder or its JSON file.")
    if (encoding := detect_encoding(rest)) in WIDE:
        wide = codecs.iterdecode(itertools.chain([rest], blocks), encoding, "replace")
        yield next(wide, "").removeprefix("\ufeff")
        yield from wide
        return
    for block in blocks:
        cut = next((at for sign in _BOUNDARIES if (at := rest.rfind(sign)) > 0), 0)
        yield decode(rest[:cut])
        rest = rest[cut:] + block
        if len(rest) > LONGEST_RECORD:
            raise _too_long(name)
    yield decode(rest)


def records(bundle: Bundle, name: str, wrapper: str = "") -> Iterator[tuple[Place, Json] | PassedOver]:
    """The objects of JSON Lines or of a JSON list, which may stand under the key `wrapper`."""
    cursor, lists = _Cursor(pieces(bundle, name), name), 0
    while sign := cursor.next_sign():
        place = Place(name, cursor.line)
        if sign == "]" or (sign == "[" and lists < DEEPEST_LIST):
            lists = max(lists + (1 if sign == "[" else -1), 0)
            cursor.advance(cursor.at + 1)
            continue
        try:
            value = cursor.value() if sign == "{" or lists else cursor.skip_to(_LINE_END)
        except _Invalid as error:
            lists *= cursor.skip_record()
            yield PassedOver(place, str(error))
            continue
        inner = value.get(wrapper) if wrapper and isinstance(value, dict) else None
        for each in inner if isinstance(inner, list) else [value]:
            yield (place, each) if isinstance(each, dict) else PassedOver(place, "it is not a JSON object")
    if lists:
        yield PassedOver(Place(name, cursor.line), "the file ends early, so more may be missing")


def scalar(value: object) -> str:
    """A string or a number as text, and nothing for anything else."""
    if isinstance(value, float) and value.is_integer():  # as a data frame writes whole numbers
        value = int(value)
    return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def words(content: object) -> str:
    """Of a message's content, which is text or a list of parts. Only some parts are text."""
    spoken = (None, "text", "input_text", "output_text")
    parts = (
        scalar(part.get("text")) * (part.get("type") in spoken) if isinstance(part, dict) else scalar(part)
        for part in (content if isinstance(content, list) else [content])
    )
    return "\n\n".join(part for part in parts if part.strip())


class _Cursor:
    def __init__(self, source: Iterator[str], name: str) -> None:
        self._source, self._name = source, name
        self.text, self.at, self.line = "", 0, 1

    def next_sign(self) -> str:
        return self.text[self.at] if self.skip_to(_SIGN) else ""

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                in_string = error.msg.startswith("Unterminated")
                if (in_string or len(self.text) - error.pos < 16) and self._fill():
                    continue
                if in_string or error.pos >= len(self.text):
                    raise _Invalid("the file ends in the middle of it, so more may be missing") from None
                raise _Invalid("it is not valid JSON, so the rest of its line was not read") from None
            except (ValueError, RecursionError):
                raise _Invalid("it is not valid JSON, so the rest of its line was not read") from None
            self.advance(end)
            return value

    def skip_record(self) -> bool:
        """To the next line that starts an object, and is indented no more than this one."""
        before = self.text[max(0, self.at - 40) : self.at].rpartition("\n")[2]
        return self.skip_to(re.compile(rf"\n[ \t]{{0,{len(before) * before.isspace()}}}\{{"))

    def skip_to(self, pattern: re.Pattern[str]) -> bool:
        """Or else to the end."""
        while not (found := pattern.search(self.text, self.at)):
            self.advance(max(self.at, len(self.text) - 50))
            if not self._fill():
                self.advance(len(self.text))
                return False
        self.advance(found.start())
        return True

    def _fill(self) -> bool:
        """Doubles what is held, so that a long record is parsed only a few times over."""
        held = len(self.text) - self.at
        if held > LONGEST_RECORD:
            raise _too_long(self._name)
        more, size = [], 0
        for piece in self._source:
            more.append(piece)
            if (size := size + len(piece)) > min(held, LONGEST_RECORD - held):
                break
        if size:
            kept = max(0, self.at - 40)
            self.text, self.at = "".join([self.text[kept:], *more]), self.at - kept
        return size > 0


def _too_long(name: str) -> TooLarge:
    return TooLarge(
        f"One record may have {LONGEST_RECORD // 10**6} million characters, and {name} has a longer one: "
        "take it out, then import again."
    )
