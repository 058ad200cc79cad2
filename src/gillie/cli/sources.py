"""Commands for connecting and syncing sources."""

import asyncio
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Annotated

import cyclopts

from gillie.app import App
from gillie.cli import source_flags as flags
from gillie.cli.terminal import (
    FAILED,
    JsonFlag,
    Progress,
    opened,
    plain,
    print_json,
    print_list,
    tell,
)
from gillie.core.errors import GillieError
from gillie.desk import devices
from gillie.desk import sources as desk
from gillie.desk.work import time as shown_time
from gillie.sources.contract import REPORTING, Kind, Source
from gillie.sources.vendors import VENDORS

source = cyclopts.App(name="source", help="Connect mail, calendars and other sources, and see their state.")


@source.default
@source.command(name="list")
async def list_sources(*, json: JsonFlag = False) -> None:
    """List them, each with its state."""
    async with opened() as app:
        _list(app, app.sources.all(), json)


@source.command
async def add(
    kind: Kind,
    location: str,
    /,
    *arguments: str,
    name: flags.Name = None,
    user: flags.User = "",
    smtp: flags.Smtp = "",
    write: flags.Write = False,
    oauth: flags.OAuth = None,
    client_id: flags.ClientId = "",
    tenant: flags.Tenant = "",
    every: flags.Every = "",
    budget: flags.Budget = "",
    option: flags.Options = None,
    json: JsonFlag = False,
) -> int:
    """Try a source, save it, and sync it once. A password is asked for, or read from standard input.

    Parameters
    ----------
    location
        A mail address, a URL, a file, a folder, a program, or the name of a plugin.
    arguments
        The program's, after --.
    """
    from gillie.cli import signing

    if arguments and kind != "command":
        raise GillieError("A source has one location: put a name with spaces in quotes, or add a folder.")
    vendor = flags.vendor(oauth or ([] if client_id else oauth), location)
    new = desk.New(
        kind=kind,
        location=shlex.join([location, *arguments]) if arguments else location,
        name=name,
        writable=write,
        every_minutes=flags.minutes(every),
        budget_minutes=flags.minutes(budget),
        options=flags.options(option, user=user, smtp=smtp, oauth=vendor),
    )
    async with opened() as app:
        plan = desk.plan(app, new)
        if plan.source.signs_in in VENDORS:
            added = await signing.with_oauth(app, plan.source, client_id, tenant, again=False)
        else:
            asks = plan.source.signs_in == "password" and not plan.secret
            added = await desk.add(app, plan, signing.password(plan.source, plan.advice) if asks else "")
        return await _sync_one(app, added, json)


@source.command
async def show(name: str, /, *, json: JsonFlag = False) -> None:
    """Show its settings and state, and every item that could not be read."""
    async with opened() as app:
        shown = desk.view(app, app.sources.get(name), most_problems=10_000)
    if json:
        print_json(shown)
        return
    problems, options = shown.pop("problems"), shown.pop("options")
    lines = [f"{key}: {value}" for key, value in (shown | options).items() if value not in (None, "")]
    print(plain("\n".join([*lines, *(f"  {each['origin']}: {each['cause']}" for each in problems)])))


@source.command
async def login(
    name: str,
    /,
    *,
    write: flags.Write = False,
    client_id: flags.ClientId = "",
    tenant: flags.Tenant = "",
    json: JsonFlag = False,
) -> int:
    """Sign in again. The old password stays unless the new one works."""
    from gillie.cli import signing

    async with opened() as app:
        found = app.sources.get(name)
        found = desk.as_writable(app, found, write or found.writable)
        if found.signs_in in VENDORS:
            found = await signing.with_oauth(app, found, client_id, tenant, again=True)
        else:
            provider = desk.provider_of(found.location)
            advice = provider.advice if provider and found.signs_in != "link" else ""
            typed = signing.password(found, advice) if found.signs_in or found.user else ""
            found = await desk.log_in(app, found, typed)
        return await _sync_one(app, found, json)


@source.command
async def allow_writing(name: str, /, *, json: JsonFlag = False) -> None:
    """Let Gillie send and change things there. Each action still goes by your permissions."""
    await _change(name, desk.Change(writable=True), json)


@source.command
async def read_only(name: str, /, *, json: JsonFlag = False) -> None:
    """Take that back."""
    await _change(name, desk.Change(writable=False), json)


@source.command(name="set")
async def set_source(
    source: str,
    /,
    *,
    name: flags.Name = None,
    location: Annotated[str, cyclopts.Parameter(help="Where its file or folder is now.")] = "",
    user: flags.User = "",
    smtp: flags.Smtp = "",
    every: flags.Every = "",
    budget: flags.Budget = "",
    option: flags.Options = None,
    json: JsonFlag = False,
) -> None:
    """Change its settings. An option with no value is removed."""
    times = {"every_minutes": flags.minutes(every), "budget_minutes": flags.minutes(budget)}
    options = flags.options(option, user=user, smtp=smtp)
    await _change(
        source,
        desk.Change.model_validate(times | {"name": name, "location": location, "options": options}),
        json,
    )


@source.command
async def remove(name: str, /, *, json: JsonFlag = False) -> None:
    """Disconnect it, and erase its password and all that was read. Nothing changes at the source."""
    async with opened() as app:
        app.sources.remove(name)
        tell(f"Removed {name}.")
        _list(app, app.sources.all(), json)


@source.command
async def read(query: str = "", /, *, name: str = "", limit: int = 20, json: JsonFlag = False) -> None:
    """Search what command and plugin sources have given, the newest first. --name chooses one."""
    from gillie.sources.command.reading import search

    if not 0 < limit <= 1_000_000:
        raise GillieError("A limit is from 1 to 1,000,000: give one in that range.")
    async with opened() as app:
        if name and (kind := app.sources.get(name).kind) not in REPORTING:
            raise GillieError(
                f"{name} is a {kind} source, which has a command of its own: see gillie --help."
            )
        among = [
            each for each in await looked_at(app, *REPORTING) if not name or each == app.sources.get(name)
        ]
        rows = [
            asdict(each) | {"made": shown_time(app, each.made), "seen": shown_time(app, each.seen)}
            for each in search(app.sources, among, query, limit)
        ]
    print_list(rows, ("source", "made", "title", "text"), json, "Nothing was found.")


async def sync(*names: str, json: JsonFlag = False) -> int:
    """Sync all sources and paired devices, or these sources. The exit status is 1 if one failed."""
    async with opened() as app:
        chosen = list(map(app.sources.get, names)) or app.sources.all()
        paired = not names and app.peers() is not None
        status = max(await _sync(app, chosen), await _sync_devices(app) if paired else 0)
        if chosen or json or not paired:
            _list(app, chosen, json)
        return status


async def _sync_devices(app: App) -> int:
    try:
        with Progress() as progress:
            await devices.sync(app, partial(progress.show, "devices"))
    except GillieError as error:
        tell(str(error))
        return FAILED
    tell(devices.progress(app) or "This device has exchanged all that waited with the relay.")
    return 0


async def looked_at(app: App, *kinds: Kind) -> list[Source]:
    """For a command that reads: the sources after a look at each, with a line for any that is not fresh."""
    if not app.sources.all(*kinds):
        tell(f"No {kinds[0]} source is connected: add one with gillie source add {kinds[0]} LOCATION.")
        return []
    found = await app.sources.freshen(*kinds)
    for sentence in app.sources.caveats(found):
        tell(sentence)
    return found


async def _change(name: str, change: desk.Change, as_json: bool) -> None:
    async with opened() as app:
        changed = await desk.change(app, name, change)
        if change.options or change.location:
            await _sync(app, [changed])
        _print_one(app, changed, as_json)


async def _sync_one(app: App, one: Source, as_json: bool) -> int:
    status = await _sync(app, [one])
    _print_one(app, one, as_json)
    return status


async def _sync(app: App, chosen: Sequence[Source]) -> int:
    with Progress() as progress:
        await asyncio.gather(
            *(app.sources.syncing.start(each, partial(progress.show, each.name)) for each in chosen)
        )
    return FAILED * any(
        app.sources.status(each).state not in ("fresh", "stale", "partial") for each in chosen
    )


def _print_one(app: App, one: Source, as_json: bool) -> None:
    if as_json:
        print_json(desk.view(app, one))
    else:
        _list(app, [one], False)


def _list(app: App, sources: list[Source], as_json: bool) -> None:
    rows = [desk.view(app, each) for each in sources]
    if not as_json:
        rows = [
            row
            | {
                "items": f"{row['items']:,} item{'s' * (row['items'] != 1)}",
                "writable": "writable" if row["writable"] else "read-only",
            }
            for row in rows
        ]
    empty = "Nothing is connected. Try: gillie source add mail you@example.com"
    print_list(rows, ("name", "kind", "state", "items", "writable", "detail"), as_json, empty)
