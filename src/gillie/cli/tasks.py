"""Commands for tasks."""

from dataclasses import asdict
from typing import Annotated

import cyclopts

from gillie.app import App
from gillie.cli import talk
from gillie.cli.terminal import (
    FAILED,
    WAITING,
    JsonFlag,
    More,
    Words,
    one_line,
    opened,
    print_list,
    tell,
    warn_of_no_daemon,
)
from gillie.cli.unattended import local, money, show
from gillie.core.records import Json
from gillie.desk import work as desk

task = cyclopts.App(name="task", help="Hand over long work, then follow, steer or roll it back.")

Detach = Annotated[bool, cyclopts.Parameter(help="Leave it to the daemon, and do not wait.")]

_MARKS = {
    "verified": "✓",
    "done": "✓",
    "unverified": "?",
    "failed": "✗",
    "dropped": "–",
    "doing": "›",
    "todo": " ",
}
_EXITS = {"verified": 0, "unverified": 0, "failed": FAILED, "cancelled": FAILED}


@task.default
@task.command(name="list")
async def list_tasks(*, json: JsonFlag = False) -> None:
    """List the open tasks, and those that ended last."""
    async with opened() as app:
        rows = desk.tasks(app)
    shown = [row | {"steps": _progress(row), "goal": one_line(row["goal"], 80)} for row in rows]
    empty = 'There are no tasks. Try: gillie task add "Sort the files in inbox by year"'
    print_list(rows if json else shown, ("id", "state", "steps", "goal"), json, empty)


@task.command
async def add(
    goal: Words,
    /,
    *more: More,
    step: tuple[str, ...] = (),
    dollars: float | None = None,
    towards: str = "",
    milestone: int = 0,
    detach: Detach = False,
    json: JsonFlag = False,
) -> int:
    """Start a task, and follow it until it ends or waits. The exit status is as for ask.

    Parameters
    ----------
    goal
        What is to be done. A task sees no chat, so say all that it needs.
    step
        A step of your own plan. Without any, the model makes one.
    dollars
        Its budget.
    towards
        The id of a goal that it serves.
    milestone
        The number of that goal's milestone which it reaches, if it ends as verified.
    """
    async with opened() as app:
        tasks = app.work.tasks
        draft = tasks.draft(
            " ".join((goal, *more)), step, dollars=dollars, towards=towards, milestone=milestone
        )
        return await _go_on(app, tasks.start(draft).id, detach, json)


@task.command(name="show")
async def show_task(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Show its plan, and how each step came out."""
    async with opened() as app:
        _show(app, id, json)


@task.command
async def steer(id: str, text: Words, /, *more: More, detach: Detach = False, json: JsonFlag = False) -> int:  # noqa: A002
    """Tell it something, or answer its question. It then plans anew."""
    async with opened() as app:
        item = await app.work.tasks.steer(id, " ".join((text, *more)))
        return await _go_on(app, item.id, detach, json)


@task.command
async def edit(id: str, goal: Words, /, *more: More, detach: Detach = False, json: JsonFlag = False) -> int:  # noqa: A002
    """Give it another goal. That voids its permissions."""
    async with opened() as app:
        item = await app.work.tasks.change_goal(id, " ".join((goal, *more)))
        return await _go_on(app, item.id, detach, json)


@task.command
async def pause(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Have it rest after the call that is under way."""
    async with opened() as app:
        _show(app, app.work.tasks.set_paused(id, True).id, json)


@task.command
async def resume(id: str, /, *, detach: Detach = False, json: JsonFlag = False) -> int:  # noqa: A002
    """Carry on after a pause or a crash."""
    async with opened() as app:
        item = app.work.tasks.shelf.get(id)
        if item.now.state == "open":
            app.sentinel.approvals.expire()
            app.work.tasks.set_paused(item.id, False)
        return await _go_on(app, item.id, detach, json)


@task.command
async def cancel(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """End it at once. What it did stays, unless you roll it back."""
    async with opened() as app:
        _show(app, (await app.work.tasks.cancel(id)).id, json)


@task.command
async def rollback(id: str, /, *, to: int, json: JsonFlag = False) -> int:  # noqa: A002
    """Undo all that came after a step. The task is then paused.

    Parameters
    ----------
    to
        The number of the last step to keep, or 0 for none.
    """
    async with opened() as app:
        undone = list(map(asdict, await app.work.tasks.roll_back(id, to)))
        if not json:
            print_list(undone, ("outcome", "target", "detail"), False, "There was nothing to undo.")
        _show(app, id, json, undone=undone)
    return FAILED if any(each["outcome"] == "failed" for each in undone) else 0


async def _go_on(app: App, name: str, detach: bool, as_json: bool) -> int:
    if home := desk.task(app, app.work.tasks.shelf.get(name))["home"]:
        tell(f"It runs on {home}, which is told.")
        _show(app, name, as_json)
        return 0
    if not detach and (run := app.conversations.open_run(name)):
        await talk.follow(app, run.id, app.journal.head(), as_json, words=False)
        app.work.after_work(name)
    state = _show(app, name, as_json)["state"]
    if state in ("running", "sleeping"):
        warn_of_no_daemon(app)
    return 0 if detach else _EXITS.get(state, WAITING)


def _show(app: App, name: str, as_json: bool, **more: object) -> Json:
    view = desk.task(app, app.work.tasks.shelf.get(name))
    until = view["until"] and f" until {local(app, view['until'])}"
    cost = f", {money(view['cost'])}" * bool(view["cost"])
    where = view["home"] and f" on {view['home']}"
    lines = [f"{one_line(view['goal'])} ({view['id']}): {view['state']}{where}{until or ''}{cost}"]
    for number, step in enumerate(view["steps"], 1):
        detail = step["detail"] and f": {one_line(step['detail'])}"
        lines.append(f"{_MARKS[step['state']]} {number}. {step['text']} ({step['state']}{detail})")
    lines += [view["report"], view["question"] and view["question"]["text"]]
    lines += [f"Needs your yes: {one_line(each['summary'])} ({each['id']})" for each in view["approvals"]]
    show(view | more, "\n".join(filter(None, lines)), as_json)
    if not as_json and view["state"] == "paused":
        tell(f"Carry on with: gillie task resume {view['id']}")
    elif not as_json and view["question"]:
        tell(f'Answer with: gillie task steer {view["id"]} "…"')
    return view


def _progress(view: Json) -> str:
    states = [each["state"] for each in view["steps"] if each["state"] != "dropped"]
    return f"{sum(state not in ('todo', 'doing') for state in states)}/{len(states)}" if states else ""
