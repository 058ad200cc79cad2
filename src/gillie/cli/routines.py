"""Commands for routines."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated, Any

import cyclopts

from gillie.app import App
from gillie.cli import hooks, talk
from gillie.cli.terminal import (
    FAILED,
    WAITING,
    JsonFlag,
    More,
    Words,
    one_line,
    opened,
    plain,
    print_json,
    print_list,
    tell,
    warn_of_no_daemon,
)
from gillie.cli.unattended import asking_back, local, money, show
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.desk import work as desk
from gillie.routines import settling
from gillie.routines.beats import told
from gillie.routines.events import Routine
from gillie.routines.firing import HALTED
from gillie.routines.shelf import Item

routine = cyclopts.App(name="routine", help="Have something done on a schedule, or when something happens.")
routine.command(hooks.webhook)


@cyclopts.Parameter(name="*")
@dataclass
class Options:
    name: str | None = None
    "What to call it."
    tools: Annotated[str | None, cyclopts.Parameter(name="--tools")] = None
    'The only tools that it gets, such as "fetch,*_file".'
    model: str | None = None
    "In place of the usual one."
    dollars: float | None = None
    "The budget of one run."
    minutes: float | None = None
    "How long one run may take."
    day_runs: int | None = None
    "How often it may run in a day."

    def given(self) -> dict[str, Any]:
        stated = {name: value for name, value in asdict(self).items() if value is not None}
        if self.tools is not None:
            stated["tools"] = self.tools.replace(",", " ").split() or None
        return stated


@routine.default
@routine.command(name="list")
async def list_routines(*, json: JsonFlag = False) -> None:
    """List the routines, with their next run and what they cost in 30 days."""
    async with opened() as app:
        app.work.heartbeat.sync()
        rows = desk.routines(app)
        shown = [
            row
            | {
                "next": local(app, row["next"]),
                "last": row["last"] and row["last"]["outcome"],
                "cost": money(row["cost"]),
            }
            for row in rows
        ]
        for fault in (*app.work.heartbeat.faults, *[HALTED] * app.work.firing.occurrences.halted()):
            tell(fault)
    empty = 'There are no routines. Try: gillie routine add --when "every weekday at 8:30" "Sum up notes.md"'
    print_list(rows if json else shown, ("id", "state", "name", "when", "next", "last", "cost"), json, empty)


@routine.command
async def add(
    text: Words,
    /,
    *more: More,
    when: str,
    rehearse: bool = False,
    options: Options | None = None,
    json: JsonFlag = False,
) -> None:
    """Add a routine.

    Parameters
    ----------
    text
        Its instructions. It sees no chat, so say all that it needs.
    when
        A schedule such as "every weekday at 8:30", or "new mail from ADDRESS", "webhook",
        "file PATH changes", "page URL changes", "price at URL below 100" or "event TYPE".
    rehearse
        Show what it would do, ask and cost, and leave it switched off.
    """
    async with opened() as app:
        work, given = app.work, (options or Options()).given()
        work.heartbeat.sync()
        draft = asking_back(when, lambda start: work.routines.draft(start, " ".join((text, *more)), **given))
        item = work.add_routine(draft, rehearse=rehearse)
        if rehearse:
            await _see_through(app, item.id, quiet=json)
        _confirm(app, item, "Added", json)
        if not (app.config().model or item.now.model):
            tell("It cannot run until there is a model: gillie setup chooses one.")
        if rehearse:
            tell(f"Switch it on with: gillie routine on {item.id}")


@routine.command
async def preview(when: str, /, *, after: str = "", count: int = 5, json: JsonFlag = False) -> None:
    """Show the times that a schedule means.

    Parameters
    ----------
    after
        An ISO 8601 time to start from, in place of now.
    """
    async with opened() as app:
        start = _instant(app, after) if after else app.journal.now()
        schedule = asking_back(when, lambda text: app.work.office.when(text, start))
        times = desk.times(app, schedule, start, count)
    if json:
        print_json(times)
    else:
        tell(f"{schedule.words} ({schedule.zone})")
        print("\n".join(map(str, times)))


@routine.command(name="show")
async def show_routine(id: str, /, *, limit: int = 20, json: JsonFlag = False) -> None:  # noqa: A002
    """Show one, with its permissions, its history and its cost."""
    async with opened() as app:
        app.work.heartbeat.sync()
        view = desk.routine(app, app.work.routines.get(id), limit=min(max(limit, 0), 1_000))
        watch = view["watch"] or {}
        lines = [
            f"{view['name']} ({view['id']}, {view['state']}): {view['when']}",
            *(f"  │ {line}" for line in view["instructions"].splitlines()),
            view["next"] and f"Next: {local(app, view['next'])}",
            watch.get("fault"),
            f"Limits: {money(view['dollars'])} and {view['minutes']:g} minutes a run, "
            f"{view['day_runs']} runs a day",
            "" if view["tools"] is None else f"Tools: {', '.join(view['tools']) or 'none'}",
            *(f"May: {each['summary']} ({each['id']})" for each in view["grants"]),
            f"Runs in {desk.COST_DAYS} days: {view['runs']} {money(view['cost'])}".strip(),
            *(_line(app, each) for each in view["history"]),
        ]
        show(view, "\n".join(filter(None, lines)), json)


@routine.command
async def edit(
    id: str,  # noqa: A002
    /,
    *,
    text: Words | None = None,
    when: str | None = None,
    options: Options | None = None,
    json: JsonFlag = False,
) -> None:
    """Change a routine. New instructions void its permissions.

    Parameters
    ----------
    text
        Its new instructions.
    """
    await _change(id, "Changed", json, when, instructions=text, **(options or Options()).given())


@routine.command
async def on(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Switch it on. It starts from now, and catches up on nothing."""
    await _change(id, "Switched on", json, state="on")


@routine.command
async def off(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Switch it off."""
    await _change(id, "Switched off", json, state="off")


@routine.command
async def remove(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Remove it, with its permissions."""
    await _change(id, "Removed", json, state="removed")


@routine.command
async def run(id: str, /, *, rehearse: bool = False, json: JsonFlag = False) -> int:  # noqa: A002
    """Run it now, also if it is switched off.

    Parameters
    ----------
    rehearse
        Only show what it would do, ask and cost.
    """
    async with opened() as app:
        app.work.heartbeat.sync()
        name = app.work.firing.run_now(id, rehearsal=rehearse).routine
        view = await _see_through(app, name, quiet=json)
    if json:
        print_json(view)
    return {"failed": FAILED, "stopped": FAILED, "waiting": WAITING, "running": WAITING}.get(
        view["outcome"], 0
    )


@routine.command
async def resume(*, json: JsonFlag = False) -> None:
    """End the halt that follows repeated errors of key or credit."""
    async with opened() as app:
        app.work.firing.resume()
    show({"halted": False}, "Routines run again.", json)


async def _change(name: str, what: str, as_json: bool, when: str | None = None, **changes: Any) -> None:
    async with opened() as app:
        app.work.heartbeat.sync()
        item = asking_back(
            when or "", lambda start: app.work.routines.edit(name, when=when and start, **changes)
        )
        _confirm(app, item, what, as_json)


async def _see_through(app: App, name: str, *, quiet: bool) -> Json:
    occurrences = app.work.firing.occurrences
    [started] = occurrences.history(name, limit=1)
    assert started.run
    await talk.follow(app, started.run, started.event.position, quiet, words=False)
    app.work.after_work(name)
    view = desk.occurrence(app, occurrences.find(name, started.key) or started)
    if not quiet and view["outcome"] == "rehearsed":
        print(plain(settling.rehearsal(app.work.tasks.driver.digest(started.run))))
    elif not quiet and view["outcome"] in ("reported", "quiet"):
        print(plain(view["report"]) or "It had nothing to report.")
    return view


def _confirm(app: App, item: Item[Routine], what: str, as_json: bool) -> None:
    now = item.now
    app.work.heartbeat.sync()
    start = told(now.schedule, now.next) if now.schedule and now.next else now.when
    show(
        desk.routine(app, item),
        f"{what} “{now.name}” ({item.id})" + f": {start}" * (now.state == "on"),
        as_json,
    )
    if now.state == "on":
        if now.trigger and now.trigger.kind == "webhook":
            tell(f"Its address and key: gillie routine webhook {item.id}")
        warn_of_no_daemon(app)


def _line(app: App, each: Json) -> str:
    notes = [
        "late" * each["late"],
        f"{each['missed']:,} missed before it" * bool(each["missed"]),
        money(each["cost"]),
        *(f"{one['channel']} {one['state']}" for one in each["deliveries"]),
    ]
    aside, said = ", ".join(filter(None, notes)), one_line(each["why"] or each["report"], 100)
    return f"  {local(app, each['time'])}  {each['outcome']}{aside and f' ({aside})'}  {said}".rstrip()


def _instant(app: App, text: str) -> float:
    try:
        time = datetime.fromisoformat(text.strip())
        if 1971 < time.year < 2900:
            return (time if time.tzinfo else time.replace(tzinfo=app.zone())).timestamp()
    except ValueError:
        pass
    raise GillieError(f"“{text[:40]}” is no time to start from: give one such as 2026-10-23T09:00+02:00.")
