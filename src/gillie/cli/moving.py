"""Commands for moving in and out."""

import contextlib
import shlex
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import cyclopts

from gillie.cli.terminal import JsonFlag, agrees, interactive, one_line, opened, plain, print_json, tell
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.core.words import counted
from gillie.desk import moving as desk

MOST_PLACES, MOST_NOTES = 5, 8  # that are named for one reason, and for one import


async def bring_in(
    kind: desk.Kind,
    path: Path | None = None,
    /,
    *,
    preview: bool = False,
    yes: bool = False,
    json: JsonFlag = False,
) -> None:
    """Bring in memory, conversations and scheduled jobs from elsewhere. A second run adds only what is new.

    Parameters
    ----------
    kind
        Where it comes from. A transcript is JSON Lines of {id, conversation, speaker, time, text}.
    path
        The ZIP, folder or file. For an agent, its home or workspace, if that is not in the usual place.
    preview
        Only say what would come in.
    yes
        Do not ask first in a terminal.
    """
    if not (path := path or desk.usual_place(kind)):
        raise GillieError(f"Name the ZIP, folder or file to import: gillie import {kind} PATH.")
    async with opened() as app:

        def run(*, preview: bool) -> Json:
            words = ("Reading", "") if preview else ("Importing", "Stopped. Run it again to import the rest.")
            with _progress(*words) as on_progress:
                return desk.bring_in(app, kind, path, on_progress, preview=preview)

        asked = interactive() and not (preview or yes or json) and _ask(run(preview=True))
        report = run(preview=preview)
    if json:
        print_json(report)
    else:
        print(plain(_imported(report, brief=asked)))


def _ask(preview: Json) -> bool:
    """Whether there was anything to ask about."""
    if _amounts(preview):
        print(plain(_imported(preview)))
        with _interruptible():
            if not agrees("Import this?"):
                raise GillieError("Nothing was imported.")
    return bool(_amounts(preview))


async def export(
    folder: Annotated[Path, cyclopts.Parameter(name="DIR")], /, *, json: JsonFlag = False
) -> None:
    """Write everything out as Markdown and JSON Lines, without secrets.

    Parameters
    ----------
    folder
        If it has files already, the export gets a new folder within it.
    """
    async with opened() as app:
        with _progress("Exporting", "Stopped, and what was written is removed.") as on_progress:
            report = desk.export(app, folder, on_progress)
    if json:
        print_json(report)
    else:
        print(plain(_exported(report)))


@contextlib.contextmanager
def _progress(doing: str, if_stopped: str = "") -> Iterator[desk.OnProgress]:
    """Short work shows nothing. A terminal gets one line that changes, and a log one every five seconds."""
    live = sys.stderr.isatty()
    pause = 0.2 if live else 5
    due = time.monotonic() + pause

    def show(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + pause
            print(f"{doing}: {share:.0%}", end="\r" if live else "\n", file=sys.stderr, flush=True)

    try:
        with _interruptible():
            yield show
    except KeyboardInterrupt:
        tell(f"\n{if_stopped}")
        raise
    finally:
        if live:
            print(" " * (len(doing) + 6), end="\r", file=sys.stderr, flush=True)


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """asyncio puts Ctrl-C off until the next `await`, and this work has none."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _amounts(report: Json) -> str:
    messages = (
        f"{counted(report['messages'], 'message')} in {counted(report['conversations'], 'conversation')}"
    )
    parts = [counted(report["facts"], "fact") * bool(report["facts"]), messages * bool(report["messages"])]
    return _listed([*parts, *_work(report)]) or counted(report["events"], "event") * bool(report["events"])


def _work(report: Json) -> list[str]:
    names = {"routines": "routine", "todos": "to-do", "goals": "goal", "tasks": "task", "skills": "skill"}
    return [counted(report[key], name) for key, name in names.items() if report[key]]


def _listed(parts: list[str]) -> str:
    parts = list(filter(None, parts))
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _imported(report: Json, *, brief: bool = False) -> str:
    preview, amounts = report["status"] == "preview", _amounts(report)
    start = "This would import" if preview else "Imported"
    rows = [f"{start} {amounts}." if amounts else "There is nothing new to import."]
    if not brief:
        rows += _notes(report["notes"])
        rows += [f"Here already: {report['known']:,}."] * bool(report["known"])
        rows += [f"Left out because you had Gillie forget it: {report['forgotten']:,}."] * bool(
            report["forgotten"]
        )
        rows += _passed_over(report)
        rows += [report["warning"]] * bool(report["warning"] and amounts)
    if report["notice"]:
        rows += [report["notice"], *["    gillie routine show ID, then gillie routine on ID"] * (not preview)]
    if report["change"]:
        note = shlex.quote(max(report["notes"], key=lambda name: name == "USER.md"))
        rows += [
            "The facts are unconfirmed: Gillie can recall them, but never takes them as instructions.",
            f"    Read a note's facts:  gillie memory show {note}",
            f"    Confirm them:         gillie memory confirm --note {note}, or in the app's Library",
            f"    Take them all back:   gillie memory undo {report['change']}",
        ]
    return "\n".join(rows)


def _notes(notes: dict[str, int]) -> list[str]:
    names = sorted(notes, key=lambda name: "/" in name)
    rows = [f"    {name}: {counted(notes[name], 'fact')}" for name in names[:MOST_NOTES]]
    return rows + [f"    and {counted(len(names) - MOST_NOTES, 'more note')}"] * (len(names) > MOST_NOTES)


def _passed_over(report: Json) -> Iterator[str]:
    for reason, count in report["reasons"].items():
        yield f"Passed over {count:,}, because {reason}:"
        places = list(
            dict.fromkeys(_place(each) for each in report["passed_over"] if each["reason"] == reason)
        )
        yield from (f"    {place}" for place in places[:MOST_PLACES])
        if len(places) > MOST_PLACES:
            yield "    and more, which --json lists"


def _place(each: Json) -> str:
    line, name = each["line"] and f"line {each['line']}", each["name"] and f"“{one_line(each['name'], 60)}”"
    return ", ".join(filter(None, (one_line(each["file"]), line, name)))


def _exported(report: Json) -> str:
    counts = [counted(report["facts"], "fact"), counted(report["conversations"], "conversation")]
    amounts = ", ".join([*counts, *_work(report)])
    rows = [f"Exported {amounts} and {counted(report['events'], 'event')} to {report['path']}."]
    if report["secrets"]:
        rows.append(f"Left out for holding a secret: the content of {counted(report['secrets'], 'event')}.")
    if report["damaged"]:
        rows.append(f"Left out as damaged: the content of {counted(report['damaged'], 'event')}.")
    rows.append("It is not encrypted, so keep it somewhere private.")
    rows.append(f"To take it into another home: gillie import gillie {shlex.quote(report['path'])}")
    return "\n".join(rows)
