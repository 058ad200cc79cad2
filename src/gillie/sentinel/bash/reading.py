"""Every simple command in a line, through its wrappers."""

from functools import lru_cache

from gillie.core.values import lazy_pattern
from gillie.sentinel.bash.model import Command, Line, TooMuch, basename
from gillie.sentinel.bash.syntax import parse
from gillie.sentinel.bash.walking import MissedBreak, Walk
from gillie.sentinel.bash.wrappers import BULK, SHELLS, script, wrapped

MOST_BYTES = 32 * 1024
MOST_COMMANDS = 1000
MOST_WRAPPERS = 16

_EXPANDS = lazy_pattern(r"[$`*?{}]|\[.*\]|\)")
_KEYWORDS = ("{", "!", "if", "then", "do", "while", "until", "for", "case")


@lru_cache(maxsize=64)
def read(text: str) -> Line:
    """Never fails: what cannot be read is marked so. The result is shared, and must not be changed."""
    reading = _Reading()
    try:
        for command in reading.parse(text, 0):
            reading.add(command, 0)
    except (TooMuch, RecursionError):
        reading.unreadable = True
    return Line(tuple(reading.commands), reading.unreadable or "\0" in text, reading.hidden)


class _Reading:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.unreadable = self.hidden = False
        self._bytes_left = 4 * MOST_BYTES  # for all parsing, since scripts inside are parsed again

    def parse(self, text: str, depth: int) -> list[Command]:
        source = text.encode(errors="replace")
        while True:
            self._bytes_left -= len(source)
            if len(source) > MOST_BYTES or self._bytes_left < 0 or depth > MOST_WRAPPERS:
                raise TooMuch
            root = parse(source)
            walk = Walk(source, lambda inner: self.parse(inner, depth + 1))
            try:
                walk.visit(root)
            except MissedBreak as missed:
                source = source[: missed.args[0]] + b";" + source[missed.args[0] :]
            else:
                self.unreadable |= root.has_error or walk.unreadable
                return walk.commands

    def add(self, command: Command, depth: int) -> None:
        if depth > MOST_WRAPPERS or len(self.commands) >= MOST_COMMANDS:
            raise TooMuch
        self.commands.append(command)
        if not command.words:
            return
        self.hidden |= command.program not in SHELLS and _expands(command.words[0].text)
        self.unreadable |= command.program in _KEYWORDS  # as after `time`, where the grammar misses them
        for inner in wrapped(command):
            self.add(inner, depth + 1)
        if text := script(command):
            for inner in self.parse(text.text, depth + 1):
                inner.wrapper = command
                inner.bulk = command.bulk or command.program in BULK
                if text is not command.stdin:
                    inner.upstream = inner.upstream or command.upstream
                self.add(inner, depth + 1)


def _expands(program: str) -> bool:
    """The folder may be a variable, as in $HOME/bin/tool, as long as the name is plain."""
    return bool(_EXPANDS.search(basename(program)))
