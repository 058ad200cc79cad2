"""What a command line comes down to."""

from dataclasses import dataclass, field
from typing import NamedTuple

_STREAMS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")


class TooMuch(Exception):
    """The line is past a limit."""


class Word(NamedTuple):
    text: str  # without its quoting; an expansion stays as it was written
    sources: tuple["Command", ...] = ()  # the commands whose output becomes part of it


@dataclass(eq=False, slots=True)
class Command:
    """A simple command. It has no words if it only assigns or redirects."""

    words: tuple[Word, ...] = ()
    assignments: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()  # the files that its output is redirected to
    overwrites: bool = False  # rather than appends
    stdin: Word | None = None  # a here-document, a here-string, or the file after `<`
    stdin_is_file: bool = False
    upstream: "Command | None" = field(default=None, repr=False)  # what is piped into it
    wrapper: "Command | None" = field(default=None, repr=False)  # what runs it
    bulk: bool = False  # find, xargs or parallel runs it on many things

    @property
    def program(self) -> str:
        return basename(self.words[0].text).lower().removesuffix(".exe") if self.words else ""

    @property
    def lineage(self) -> list["Command"]:
        """Itself and its wrappers, which all print what it prints."""
        return [self, *(self.wrapper.lineage if self.wrapper else ())]

    @property
    def arguments(self) -> list[str]:
        return [word.text for word in self.words[1:]]


class Line(NamedTuple):
    commands: tuple[Command, ...] = ()  # a wrapper and what it wraps are both here
    unreadable: bool = False  # the commands may not be all that it holds
    hidden: bool = False  # it runs something that its text does not name


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def is_stream(path: str) -> bool:
    return path in _STREAMS
