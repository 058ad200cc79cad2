"""Parsing with tree-sitter, round the places where its grammar parts from Bash."""

from functools import cache
from itertools import count
from typing import TYPE_CHECKING

from gillie.core.values import lazy_pattern
from gillie.sentinel.bash.model import TooMuch

if TYPE_CHECKING:
    from tree_sitter import Language, Node

# After each error the parser scans to the end again. Counting what it reads bounds that, without a clock.
PIECE = 256
MOST_READS = 4000
MOST_HEREDOCS = 24
LONGEST_DELIMITER = 32  # with the above, this keeps the scanner's state within its fixed buffer

# The grammar takes some control characters and "\ " for blanks, stumbles over a lone "$", and is not
# safe with all of Unicode. It gets a copy of the same length in which these are plain letters.
_PLAIN = bytes(code if code in b"\t\n" or 32 <= code < 127 else ord("_") for code in range(256))
_MASKED = lazy_pattern(
    rb"""(<<-?[ \t]*\\\w|\$\$|\\'|\[\[\s)|\\[^\n]|\$(?![\w{(\['"@*#?!-]|\\\n)|\{\}"""
    rb"|(?<![^\s;&|(`])\[+"  # to Bash, a single [ is a command like any other
)
_DELIMITER = lazy_pattern(rb"""(?<!<)<<(?!<)-?\s*(?=('[^'\n]{0,40}|"[^"\n]{0,40}|\S{0,40}))""")


@cache
def _language() -> "Language":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


def parse(source: bytes) -> "Node":
    """The tree, whose offsets hold for `source`."""
    from tree_sitter import Parser

    masked = _MASKED.sub(lambda match: match[1] or b"_" * len(match[0]), source.translate(_PLAIN)) + b"\n"
    masked = _few_heredocs(masked)
    if b"$\\\n" in masked:  # the grammar would miss a substitution that is split here
        raise TooMuch
    reads = count()

    def piece(offset: int, _: object) -> bytes:
        return masked[offset : offset + PIECE] if next(reads) < MOST_READS else b""

    root = Parser(_language()).parse(masked if len(masked) <= PIECE else piece).root_node
    if next(reads) >= MOST_READS:
        raise TooMuch
    return root


def _few_heredocs(masked: bytes) -> bytes:
    """Where `<<` abounds, as in C++ source, those that no line could end become an error outside of text."""
    found = _DELIMITER.findall(masked)
    if len(found) <= MOST_HEREDOCS and all(len(each) <= LONGEST_DELIMITER for each in found):
        return masked
    ends = {line.strip() for line in masked.split(b"\n") if 0 < len(line.strip()) < LONGEST_DELIMITER}
    masked = _DELIMITER.sub(lambda m: m[0] if m[1].lstrip(b"'\"") in ends else b"<>" + m[0][2:], masked)
    if len(_DELIMITER.findall(masked)) > MOST_HEREDOCS:
        raise TooMuch
    return masked
