"""Commands for to-dos and reminders."""

import cyclopts

from gillie import times
from gillie.app import App
from gillie.cli.terminal import JsonFlag, More, Words, one_line, opened, print_list, warn_of_no_daemon
from gillie.cli.unattended import asking_back, local, show
from gillie.core.errors import GillieError
from gillie.desk import work as desk
from gillie.routines.beats import told
from gillie.routines.events import Priority, Todo
from gillie.routines.shelf import Item

todo = cyclopts.App(name="todo", help="Keep to-dos and reminders: list, finish and snooze them.")


async def remind(when: str, text: Words, /, *more: More, json: JsonFlag = False) -> None:
    """Set a reminder. It rings with no model call.

    Parameters
    ----------
    when
        Such as "tomorrow at 9", "in 20 minutes", "every weekday at 8:30" or cron.
    text
        What to remind you of.
    """
    when, text = _time_and_text(when, " ".join((text, *more)))
    async with opened() as app:
        todos = app.work.todos
        try:
            draft = asking_back(when, lambda time: todos.draft(text, time, reminder=True))
        except GillieError as error:
            raise GillieError(_wrong_order(when, text) or str(error)) from None
        assert draft.schedule
        _confirm(app, todos.shelf.add(draft), f"I will remind you {told(draft.schedule, draft.next)}", json)


def _time_and_text(first: str, rest: str) -> tuple[str, str]:
    """Without quotes, "tomorrow at 9" arrives as "tomorrow" and the start of the text."""
    sentence = f"{first} {rest}"
    found = None if " " in first else times.find(sentence)
    if found and found[0].startswith(f"{first} ") and sentence.startswith(f"{found[0]} "):
        return found[0], sentence.removeprefix(found[0]).strip()
    return first, rest


def _wrong_order(when: str, text: str) -> str:
    if times.find(when) or not (found := times.find(text)):
        return ""
    return f'The time comes first, as in: gillie remind "{found[0]}" TEXT'


@todo.default
@todo.command(name="list")
async def list_todos(*, done: bool = False, json: JsonFlag = False) -> None:
    """List what is open.

    Parameters
    ----------
    done
        Also what was finished last.
    """
    async with opened() as app:
        rows = desk.todos(app, closed=done)
        shown = [row | {"due": local(app, row["due"]), "notes": _notes(row)} for row in rows]
    empty = 'There is nothing to do. Try: gillie todo add "Buy milk"'
    print_list(rows if json else shown, ("id", "text", "due", "notes"), json, empty)


@todo.command
async def add(
    text: Words, /, *more: More, due: str = "", priority: Priority = "normal", json: JsonFlag = False
) -> None:
    """Add a to-do.

    Parameters
    ----------
    due
        Such as Friday. You are told when it has come.
    """
    async with opened() as app:
        todos = app.work.todos
        item = todos.shelf.add(
            asking_back(due, lambda time: todos.draft(" ".join((text, *more)), time, priority))
        )
        _confirm(app, item, f"Added{_due(app, item)}", json)


@todo.command
async def done(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Mark it as done. One that repeats comes again."""
    async with opened() as app:
        item = app.work.todos.finish(id)
        _confirm(app, item, f"Done{_due(app, item, 'next')}", json)


@todo.command
async def snooze(id: str, until: str = "", /, *more: More, json: JsonFlag = False) -> None:  # noqa: A002
    """Have it ring again later.

    Parameters
    ----------
    until
        Such as "in 2 hours". Without it, in ten minutes.
    """
    async with opened() as app:
        item = asking_back(" ".join((until, *more)), lambda time: app.work.todos.snooze(id, time))
        _confirm(app, item, f"Snoozed{_due(app, item)}", json)


@todo.command
async def edit(
    id: str,  # noqa: A002
    /,
    *,
    text: Words | None = None,
    due: str | None = None,
    priority: Priority | None = None,
    json: JsonFlag = False,
) -> None:
    """Change its words, its time or its priority.

    Parameters
    ----------
    due
        An empty one takes a to-do's date away.
    """
    async with opened() as app:
        todos = app.work.todos
        item = asking_back(due or "", lambda time: todos.edit(id, text, due and time, priority))
        _confirm(app, item, f"Changed{_due(app, item)}", json)


@todo.command
async def drop(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Remove it, also if it repeats."""
    async with opened() as app:
        _confirm(app, app.work.todos.drop(id), "Dropped", json)


def _due(app: App, item: Item[Todo], word: str = "due") -> str:
    return f", {word} on {app.work.office.shown(item.now.next)}" if item.now.next else ""


def _confirm(app: App, item: Item[Todo], what: str, as_json: bool) -> None:
    show(desk.todo(app, item), f"{what}: {one_line(item.now.text)} ({item.id})", as_json)
    if item.now.next:
        warn_of_no_daemon(app)


def _notes(row: dict[str, object]) -> str:
    notes = (
        "done" * (row["state"] == "done"),
        "overdue" * bool(row["overdue"]),
        "reminder" * bool(row["reminder"]),
        f"{row['priority']} priority" * (row["priority"] != "normal"),
        f"{row['when']}" * bool(row["repeats"]),
    )
    return ", ".join(filter(None, notes))
