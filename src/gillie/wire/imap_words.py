"""How IMAP spells commands, responses and names."""

import re
from collections.abc import Iterable
from typing import Any

Response = list[Any]  # of bytes, None and such lists

# A string that is never closed takes the rest of the line, or each quote in it would be searched to the end.
_TOKEN = re.compile(rb'[()]|"(?:[^"\\]++|\\.)*+"?|(?:[^\s()"\[]++|\[[^\]]{0,200}\]|\[)++')


class Content(bytes):
    """An argument that is sent as a literal."""


class Answer(bytes):
    """A line that is sent once the server asks for it."""


def uid_set(uids: Iterable[int]) -> str:
    return ",".join(map(str, uids))


def readable(name: bytes) -> str:
    """A folder's name, from IMAP's own form of UTF-7."""

    def shifted(found: re.Match[str]) -> str:
        return f"+{found[1].replace(',', '/')}-".encode().decode("utf-7", "replace") if found[1] else "&"

    return re.sub(r"&([A-Za-z0-9+,]*)-", shifted, name.decode(errors="replace"))


def pieces_of(words: Iterable[str | bytes]) -> list[bytes]:
    """The command, cut wherever the server must ask for more. One is under way at a time, so one tag does."""
    pieces = [b"a"]
    for word in words:
        if isinstance(word, str):
            pieces[-1] += b" " + word.encode()
        elif isinstance(word, Answer):
            pieces[-1:] = [pieces[-1] + b"\r\n", word]
        elif isinstance(word, Content) or re.search(rb"[^ -~]", word):
            pieces[-1:] = [pieces[-1] + b" {%d}\r\n" % len(word), word]
        else:
            pieces[-1] += b' "%s"' % re.sub(rb'(["\\])', rb"\\\1", word)
    pieces[-1] += b"\r\n"
    return pieces


def take(text: bytes, stack: list[Response]) -> None:
    """Add a line's words to the lists that are open."""
    for token in _TOKEN.findall(text):
        if token == b"(":
            stack[-1].append([])
            stack.append(stack[-1][-1])
        elif token == b")":
            del stack[max(len(stack) - 1, 1) :]
        elif token[:1] == b'"':
            stack[-1].append(re.sub(rb"\\(.)", rb"\1", token[1:].removesuffix(b'"')))
        else:
            stack[-1].append(None if token == b"NIL" else token)
