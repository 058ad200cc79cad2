"""Taking the quoting off words, and telling options from operands."""

import re
from collections.abc import Sequence

from gillie.core.values import lazy_pattern
from gillie.sentinel.bash.model import Word

_ESCAPE = lazy_pattern(r"\\(?:\n|(.))")
_ESCAPE_IN_QUOTES = lazy_pattern(r'\\(?:\n|([$`"\\]))')
_ESCAPE_IN_BACKTICKS = lazy_pattern(r"\\([$`\\])")
_C_ESCAPE = lazy_pattern(r"\\(?:x([\da-fA-F]{1,2})|u([\da-fA-F]{1,4})|U([\da-fA-F]{1,8})|([0-7]{1,3})|(.))")
_C_LETTERS = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))


def unescape(text: str, *, quoted: bool = False) -> str:
    return (_ESCAPE_IN_QUOTES if quoted else _ESCAPE).sub(r"\1", text) if "\\" in text else text


def unescape_backticks(text: str) -> str:
    return _ESCAPE_IN_BACKTICKS.sub(r"\1", text)


def unescape_c(text: str) -> str:
    """The inside of $'…', which ends at a NUL."""

    def character(match: re.Match[str]) -> str:
        if match[5]:
            return _C_LETTERS.get(match[5], match[0])
        code = int(match[4], 8) % 256 if match[4] else int(match[1] or match[2] or match[3], 16)
        return chr(min(code, 0x10FFFF))

    return _C_ESCAPE.sub(character, text).partition("\0")[0]


def after_options(words: Sequence[Word], valued: str = "") -> Sequence[Word]:
    """The words from the first operand on. `valued` lists the options that take a value, as "-u --user"."""
    takes, at = valued.split(), 0
    while at < len(words) and (text := words[at].text).startswith("-"):
        at += 1
        if text == "--":
            break
        # In a cluster such as -Eu, the first letter that takes a value ends the options.
        first = next((n for n, letter in enumerate(text) if f"-{letter}" in takes), 0)
        at += text in takes if text.startswith("--") else first == len(text) - 1 > 0
    return words[at:]


def has_option(arguments: Sequence[str], letters: str, *names: str) -> bool:
    """Whether one of these short options is given, also in a cluster, or one of these long ones."""
    for text in arguments:
        if text == "--":
            break
        if text.partition("=")[0] in names or (text[:1] == "-" != text[1:2] and set(text) & set(letters)):
            return True
    return False


def operands(arguments: Sequence[str]) -> list[str]:
    return [text for text in arguments if not text.startswith("-")]
