"""Cuts text into known phrases, always taking the longest."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from gillie.core.values import frozen
from gillie.times import chinese, english, written
from gillie.times.said import Reason, Refused, Rule, Said, Sign

_HAN = r"\u3001\u4e00-\u9fff"
_SPARE = rf"(?<=[{_HAN}]) | (?=[{_HAN}]|$)|(?<=\d:) (?=\d\d)|(?<=\d) (?=:)|(?<=\d :) "
_PLAIN = str.maketrans("–—−〜’‘。", "---~''.")
BEGINS = r"(?! )(?:(?![a-z\d])|(?<![a-z\d$€£#/_])(?<!\d[.:-]))"
_ENDS = r"(?:(?<![a-z\d])|(?![a-z\d%_]|'s|(?<=\d)[.:/-]\d))"


@frozen
class Piece:
    start: int
    end: int
    readings: tuple[Said, ...]
    sign: Sign
    fault: Reason | None = None
    """It has the form of a time and is none, like "25:00"."""


def folded(text: str) -> tuple[str, list[int]]:
    """Lower case, with ASCII figures and no needless space. Also where each character came from."""
    chars: list[str] = []
    places = []
    for place, char in enumerate(text):
        for each in char.lower() if char.isascii() else _folded(char):
            if not (each.isspace() and (not chars or chars[-1] == " ")):
                chars.append(" " if each.isspace() else each)
                places.append(place)
    spare = {found.start() for found in re.finditer(_SPARE, "".join(chars))}
    kept = [index for index in range(len(chars)) if index not in spare]
    return "".join(chars[index] for index in kept), [places[index] for index in kept]


def has_chinese(text: str) -> bool:
    return bool(re.search(r"[\u4e00-\u9fff]", text))


def pieces(text: str, at: int, chinese_too: bool) -> Iterator[Piece]:
    """The phrases that follow one another from `at`, up to the first thing that is none."""
    while piece := _piece(text, at + text.startswith(" ", at), chinese_too):
        yield piece
        at = piece.end


@cache
def signs(chinese_too: bool) -> re.Pattern[str]:
    """Matches any phrase that can make a time of the words around it, in one pass."""
    rules = [rule for rule, _ in _rules(chinese_too) if rule.sign in ("sure", "alone", "open")]
    patterns = "|".join(rule.pattern for rule in rules if not getattr(rule.meaning, "role", ""))
    # Most Chinese characters are in no rule, and are passed over without trying any.
    known = "".join(sorted({char for char in patterns if not char.isascii()}))
    return re.compile(f"(?=[!-~{known}]){BEGINS}(?:{patterns}){_ENDS}", re.ASCII)


def _folded(char: str) -> str:
    if unicodedata.category(char) == "Cf":  # Invisible marks come along with pasted text.
        return ""
    if unicodedata.category(char) == "No":  # "1½" must not become "11/2".
        return char
    if char.isdecimal():  # of any script, since a pattern's \d takes them all
        return str(int(char))
    return unicodedata.normalize("NFKC", char).lower().translate(_PLAIN)


@cache
def _rules(chinese_too: bool) -> list[tuple[Rule, re.Pattern[str]]]:
    if chinese_too:
        return _rules(False) + [(rule, _compiled(rule)) for rule in chinese.RULES]
    return [(rule, _compiled(rule)) for rule in (*written.RULES, *english.RULES)]


def _compiled(rule: Rule) -> re.Pattern[str]:
    return re.compile(f"(?:{rule.pattern}){_ENDS}", re.ASCII)


def _piece(text: str, at: int, chinese_too: bool) -> Piece | None:
    matches = [(found, rule) for rule, pattern in _rules(chinese_too) if (found := pattern.match(text, at))]
    # The sort is stable: of two that are as long, the earlier rule wins.
    for found, rule in sorted(matches, key=lambda match: -match[0].end()):
        try:
            meaning = rule.meaning if isinstance(rule.meaning, Said) else rule.meaning(*found.groups(""))
        except Refused as refused:
            return Piece(at, found.end(), (Said(),), rule.sign, refused.reason)
        if meaning:
            return Piece(
                at, found.end(), (meaning,) if isinstance(meaning, Said) else tuple(meaning), rule.sign
            )
    return None
