"""What all commands share: opening the home, printing safely, and ending with the right status."""

import contextlib
import io
import json
import os
import sys
import time
from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

import cyclopts

from gillie.core.errors import GillieError
from gillie.core.values import lazy_pattern

if TYPE_CHECKING:
    from gillie.app import App

JsonFlag = Annotated[bool, cyclopts.Parameter(help="Print one JSON value and nothing else.")]
# A text, and the rest of it where it was typed without quotes.
Words = Annotated[str, cyclopts.Parameter(allow_leading_hyphen=True)]
More = Annotated[str, cyclopts.Parameter(show=False)]

FAILED, BAD_USAGE, WAITING, INTERRUPTED = 1, 2, 3, 130
PROGRESS_SECONDS = 2  # between its lines, where they cannot overwrite each other

# Escape sequences and direction marks could redraw or reorder what the owner is asked to approve.
_UNSAFE = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def run(root: cyclopts.App, arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow code page loses a character, not the output
    if arguments and arguments[0] == "help":
        arguments = [*arguments[1:], "--help"]
    try:
        return int(root(arguments, exit_on_error=False, print_error=False) or 0)
    except cyclopts.CycloptsError as error:
        from gillie.cli.usage import mistake

        return _fail(mistake(root, error), arguments, BAD_USAGE)
    except GillieError as error:
        return _fail(str(error), arguments, FAILED)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _fail(sentence: str, arguments: Sequence[str], status: int) -> int:
    if "--json" in arguments:
        from gillie.desk.views import nothing

        print_json(nothing(sentence))
    tell(sentence)
    return status


@contextlib.asynccontextmanager
async def opened() -> AsyncIterator["App"]:
    from gillie.app import App

    async with App() as app:
        for warning in app.config.warnings:
            tell(warning)
        yield app
        if "devices" in vars(app):
            await _send_off(app)


async def _send_off(app: "App") -> None:
    from gillie.desk import devices

    try:
        await devices.send_off(app)
    except GillieError as error:
        tell(f"Your other devices are told later. {error}")


class Progress:
    """Lines that overwrite each other in a terminal, and come now and then elsewhere."""

    def __init__(self) -> None:
        self._overwrites, self._last = sys.stderr.isatty(), dict[str, float]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        print("\r\x1b[K" * self._overwrites, end="", file=sys.stderr, flush=True)

    def show(self, name: str, text: str) -> None:
        if self._overwrites:
            print(f"\r\x1b[K{one_line(f'{name}: {text}', 78)}", end="", file=sys.stderr, flush=True)
        elif name not in self._last or time.monotonic() - self._last[name] >= PROGRESS_SECONDS:
            self._last[name] = time.monotonic()
            tell(f"{name}: {text}")


def warn_of_no_daemon(app: "App") -> None:
    if not app.home.has_daemon():
        tell(
            "The daemon is not running, so nothing happens by itself: run gillie, or gillie service install."
        )


def interactive() -> bool:
    """Without a terminal, nothing prompts."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def plain(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 200) -> str:
    line = plain(" ".join(text[: width * 4].split()))
    return line if len(line) <= width else f"{line[: width - 1]}…"


def tell(text: str) -> None:
    """For the person, not for a pipe."""
    print(plain(text), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def print_list(rows: Sequence[dict[str, Any]], columns: Sequence[str], as_json: bool, empty: str) -> None:
    if as_json:
        print_json(rows)
    elif not rows:
        tell(empty)
    else:
        from rich.cells import cell_len, set_cell_size

        cells = [[one_line(str(row[column] or ""), 400) for column in columns] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        for line in cells:
            print("  ".join(map(set_cell_size, line, widths)).rstrip())


def read_input(limit: int) -> str:
    """Standard input, in whatever encoding it comes. Past `limit` bytes, the rest is not read."""
    from gillie.text.decoding import decode

    return decode(sys.stdin.buffer.read(limit))
