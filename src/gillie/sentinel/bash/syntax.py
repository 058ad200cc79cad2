"""Parsing with tree-sitter, round the places where its grammar parts from Bash."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MOST_HEREDOCS = 24
LONGEST_DELIMITER = 32  # with the above, this keeps the scanner's state within its fixed buffer

# The grammar takes some control characters and "\ " for blanks, stumbles over a lone "$", and is not
# safe with all of Unicode. It gets a copy of the same length in which these are plain letters.
_PLAIN = bytes(code if code in b"\t\n" or 32 <= code < 127 else ord("_") for code in range(256))
_MASKED = re.compile(rb"""(<<-?[ \t]*\\\w|\$\$|\\')|\\[^\n]|\$(?![\w{(\['"@*#?!-]|\\\n)|\{\}""")
_DELIMITER = re.compile(rb"""(?<!<)<<(?!<)-?\s*(?=('[^'\n]*|"[^"\n]*|\S*))""")


@cache
def _language() -> "Language":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


def parse(source: bytes) -> "Node | None":
    """The tree, whose offsets hold for `source`, or None for what the parser must not be given."""
    from tree_sitter import Parser

    masked = _MASKED.sub(lambda match: match[1] or b"_" * len(match[0]), source.translate(_PLAIN))
    delimiters = _DELIMITER.findall(masked)
    if len(delimiters) > MOST_HEREDOCS or any(len(each) > LONGEST_DELIMITER for each in delimiters):
        return None
    return Parser(_language()).parse(masked + b"\n").root_node
