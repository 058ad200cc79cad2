"""A reply's Markdown as words to say, in parts, so that the first is heard while the next is made."""

import re
import unicodedata

from gillie.core.errors import GillieError, TooLarge

LONGEST = 20_000  # characters
_FIRST_PART, _PART = 160, 600

_REWRITES = (
    (r"(?ms)^ {0,8}(```|~~~).*?(^ {0,8}\1[^\n]*|\Z)", ""),  # code is for reading
    (r"!?\[([^\[\]\n]*)\]\([^()\s]*\)", r"\1"),
    (r"<?https?://(?:www\.)?([\w.-]*\w)(?:[!-~]*[\w/>])?", r"\1"),
    (r"(?m)^[ \t]*(?:(?:#{1,6}|>+|[-*+]|\[[ xX]\])[ \t]+)+", ""),
    (r"(?m)^[ \t]*\||\|[ \t]*$", ""),
    (r" ?\| ?", ", "),
    (r"\*{2,}|(?<![ \d])\*|\*(?![ \d])|`|~~", ""),
    (r"_", " "),
)
_ENDS = (r"[.!?]\s|[。！？\n]", r"[,;:]\s|[，；：、]", r"\s")


def parts(text: str) -> list[str]:
    if len(text) > LONGEST:
        raise TooLarge(f"Up to {LONGEST:,} characters are read aloud, and that has {len(text):,}: read it.")
    rest, found = _plain(text), list[str]()
    if not rest:
        raise GillieError("There are no words in that to read aloud.")
    while rest:
        cut = _cut(rest, _PART if found else _FIRST_PART)
        found.append(rest[:cut].strip())
        rest = rest[cut:].lstrip()
    return found


def _plain(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = "".join(filter(_is_said, text))
    return "\n".join(" ".join(line.split()) for line in text.split("\n") if any(map(str.isalnum, line)))


def _is_said(character: str) -> bool:
    """Not emoji, and not what steers a program."""
    kind = unicodedata.category(character)
    return character in "\n\t°" or not (kind == "So" or kind[0] == "C" or character == "\ufe0f")


def _cut(text: str, most: int) -> int:
    if len(text) <= most:
        return len(text)
    ends = (max((found.end() for found in re.finditer(end, text[:most])), default=0) for end in _ENDS)
    return next((end for end in ends if end > most // 4), most)
