"""What the commands for reminders, routines, tasks and goals share."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from gillie.app import App
from gillie.cli.terminal import interactive, plain, print_json, tell
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.times import Ambiguous

T = TypeVar("T")


def asking_back(when: str, use: Callable[[str], T]) -> T:
    """In a terminal, an ambiguous time is put to the owner. Elsewhere it is an error that has the choices."""
    try:
        return use(when)
    except Ambiguous as doubt:
        choices = {str(number): choice for number, choice in enumerate(doubt.choices, 1)}
        if not interactive():
            raise GillieError(f"{doubt} Say {' or '.join(f'“{each}”' for each in doubt.choices)}.") from None
        tell("\n".join([str(doubt), *(f"  {number}. {choice}" for number, choice in choices.items())]))
    try:
        typed = input("A number, or the time in other words: ").strip()
    except EOFError:
        typed = ""
    if not typed:
        raise GillieError("Nothing was set: run the command again with a plainer time.")
    return asking_back(choices.get(typed, typed), use)


def show(view: Json, sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(view)
    else:
        print(plain(sentence))


def local(app: App, time: str | None) -> str:
    return app.work.office.shown(datetime.fromisoformat(time).timestamp()).partition(" (")[0] if time else ""


def money(dollars: float | None) -> str:
    return (
        "" if dollars is None else f"${dollars:.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"
    )
