"""Commands for Python plugins."""

import shlex
import sys

import cyclopts

from gillie.cli.terminal import JsonFlag, agrees, interactive, one_line, opened, plain, print_json, tell
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.desk import plugins

plugin = cyclopts.App(name="plugin", help="List the installed plugins, and enable them.")


@plugin.default
@plugin.command(name="list")
async def list_plugins(*, json: JsonFlag = False) -> None:
    """List them, with what each declares. Nothing is run of one that is not enabled."""
    async with opened() as app:
        rows = await plugins.listed(app)
    if json:
        print_json(rows)
    elif rows:
        print("\n\n".join(_described(row, f": {row['state']}") for row in rows))
    else:
        tell(f"No plugin is installed. Install one for the Python at {shlex.quote(sys.executable)}.")


@plugin.command
async def enable(name: str, /, *, yes: bool = False, json: JsonFlag = False) -> None:
    """Let a plugin add its tools, its source or its channel. It is trusted code.

    Parameters
    ----------
    yes
        Do not ask first in a terminal.
    """
    declared = plugins.declared(name)
    tell(f"{_described(declared)}\n{plugins.TRUSTED}")
    if interactive() and not (yes or json or agrees(f"Enable {name}?")):
        raise GillieError("It stays as it was.")
    async with opened() as app:
        row = await plugins.enable(app, name, declared["token"])
    if json:
        print_json(row)
    else:
        added = [*row["tools"], *[f"the kind of channel {name}-plugin"] * bool(row["channel"])]
        added += [f"a source for gillie source add plugin {name}"] * bool(row["source"])
        print(f"Enabled {name}, with {', '.join(added)}.")


@plugin.command
async def disable(name: str, /, *, json: JsonFlag = False) -> None:
    """Take away what it adds."""
    async with opened() as app:
        row = plugins.disable(app, name)
        running = app.home.has_daemon()
    if json:
        print_json(row)
    else:
        print(
            plain(
                f"Disabled {name}."
                + " If the daemon had loaded its code, that stays until a restart." * running
            )
        )


def _described(row: Json, state: str = "") -> str:
    package = row["package"] and f" ({row['package']} {row['version']})"
    declared = [
        f"Hosts: {', '.join(row['hosts']) or 'none'}",
        f"Folders: {', '.join(row['folders']) or 'none'}",
        f"Its results are labelled: {', '.join(row['labels']) or 'not at all'}",
        row["channel"] and f"Channel: {row['channel']}. Once you pair it, it can write to Gillie as you",
        row["source"] and f"Source: {row['source']}. Once you connect it, it is read in the background",
    ]
    lines = [row["about"], *declared] if row["token"] else []
    lines += [row.get("detail"), row.get("tools") and f"Tools: {', '.join(row['tools'])}"]
    return "\n    ".join(
        one_line(line, 10_000) for line in (f"{row['name']}{package}{state}", *lines) if line
    )
