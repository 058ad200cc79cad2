"""Commands for the named sub-agents."""

import cyclopts

from gillie.app import App
from gillie.cli.terminal import JsonFlag, More, Words, opened, print_list
from gillie.desk import specialists

specialist = cyclopts.App(name="specialist", help="Define the sub-agents that Gillie can call on.")


@specialist.default
@specialist.command(name="list")
async def list_specialists(*, json: JsonFlag = False) -> None:
    """List them."""
    async with opened() as app:
        _list(app, json)


@specialist.command
async def add(
    name: str, role: Words, /, *more: More, tools: str = "", model: str = "", json: JsonFlag = False
) -> None:
    """Define one, or define it anew.

    Parameters
    ----------
    role
        What it is good at, and how it should work.
    tools
        The only tools that it gets, such as "fetch,web_search".
    model
        In place of the usual one.
    """
    async with opened() as app:
        specialists.define(app, name, " ".join((role, *more)), tools.replace(",", " ").split(), model)
        _list(app, json)


@specialist.command
async def remove(name: str, /, *, json: JsonFlag = False) -> None:
    """Remove one."""
    async with opened() as app:
        specialists.remove(app, name)
        _list(app, json)


def _list(app: App, as_json: bool) -> None:
    rows = specialists.listed(app)
    shown = [row | {"tools": ",".join(row["tools"]) or "all tools"} for row in rows]
    empty = (
        'There are no specialists. Try: gillie specialist add editor "You tighten prose." --tools read_file'
    )
    print_list(rows if as_json else shown, ("name", "tools", "model", "role"), as_json, empty)
