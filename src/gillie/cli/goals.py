"""Commands for goals."""

import cyclopts

from gillie.app import App
from gillie.cli.terminal import JsonFlag, More, Words, opened, plain, print_list
from gillie.cli.unattended import asking_back, show
from gillie.desk import work as desk
from gillie.routines.beats import told
from gillie.routines.events import Goal
from gillie.routines.shelf import Item

goal = cyclopts.App(name="goal", help="Keep goals, with milestones and check-ins.")


@goal.default
@goal.command(name="list")
async def list_goals(*, json: JsonFlag = False) -> None:
    """List the goals, with their milestones."""
    async with opened() as app:
        rows = desk.goals(app)
        if json or not rows:
            print_list(
                rows, (), json, 'There are no goals. Try: gillie goal add "Run 10 km" --milestone "Run 5 km"'
            )
        else:
            print(plain("\n\n".join(_text(app, app.work.goals.shelf.get(row["id"])) for row in rows)))


@goal.command
async def add(
    text: Words, /, *more: More, milestone: tuple[str, ...] = (), check_in: str = "", json: JsonFlag = False
) -> None:
    """Add a goal.

    Parameters
    ----------
    milestone
        Such as "Run 5 km, due 1 March".
    check_in
        When to ask how it is going, or "never". Without it, every Monday at 9:00.
    """
    async with opened() as app:
        goals = app.work.goals
        draft = asking_back(check_in, lambda when: goals.draft(" ".join((text, *more)), milestone, when))
        _show(app, goals.shelf.add(draft), json)


@goal.command
async def reach(id: str, number: int, /, *, undo: bool = False, json: JsonFlag = False) -> None:  # noqa: A002
    """Mark a milestone as reached.

    Parameters
    ----------
    undo
        Mark it as open again.
    """
    async with opened() as app:
        _show(app, app.work.goals.reach(id, number, not undo), json)


@goal.command
async def edit(
    id: str,  # noqa: A002
    /,
    *,
    text: Words = "",
    milestone: tuple[str, ...] = (),
    check_in: str = "",
    json: JsonFlag = False,
) -> None:
    """Change its words or its check-ins, or add milestones."""
    async with opened() as app:
        _show(app, asking_back(check_in, lambda when: app.work.goals.edit(id, text, milestone, when)), json)


@goal.command
async def done(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Mark it as achieved."""
    async with opened() as app:
        _show(app, app.work.goals.set_state(id, "done"), json)


@goal.command
async def drop(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Give it up."""
    async with opened() as app:
        _show(app, app.work.goals.set_state(id, "dropped"), json)


def _show(app: App, item: Item[Goal], as_json: bool) -> None:
    show(desk.goal(app, item), _text(app, item), as_json)


def _text(app: App, item: Item[Goal]) -> str:
    now = item.now
    asks = [f"Check-in: {told(now.schedule, now.next)}"] if now.schedule and now.next else []
    return "\n  ".join([f"{now.text} ({item.id}, {now.state})", *app.work.goals.progress(now), *asks])
