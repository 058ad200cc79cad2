"""Commands for settings and secrets."""

import getpass
import json as json_format
import os
from typing import Any

import cyclopts

from gillie.cli.terminal import JsonFlag, interactive, opened, print_json, print_list, read_input, tell
from gillie.core.errors import GillieError
from gillie.desk import actions, views
from gillie.desk.secrets import delete, store
from gillie.home.config import Config, flatten, from_text
from gillie.home.folder import Home
from gillie.sentinel.vault import LONGEST_SECRET

config = cyclopts.App(name="config", help="Show and change settings.")
secret = cyclopts.App(name="secret", help="Store keys in the vault.")


@config.default
@config.command(name="list")
async def show(*, json: JsonFlag = False) -> None:
    """List every setting, with its value."""
    async with opened() as app:
        settings = views.settings(app.config())
    if json:
        print_json(settings)
    else:
        print("\n".join(_line(name, value) for name, value in flatten(settings)))


def _line(name: str, value: Any) -> str:
    return f"{name} = {json_format.dumps(value, ensure_ascii=False)}"


@config.command(name="set")
async def set_setting(name: str, value: str, /, *, json: JsonFlag = False) -> None:
    """Change a setting. A list is separated by commas, or written as JSON.

    Parameters
    ----------
    name
        As gillie config lists it.
    """
    await _change(name, from_text(name, value), json)


@config.command(name="unset")
async def unset_setting(name: str, /, *, json: JsonFlag = False) -> None:
    """Give a setting its default again."""
    await _change(name, None, json)


async def _change(name: str, value: Any, as_json: bool) -> None:
    """Without opening the rest of the home, since the setting may be what keeps that from opening."""
    settings = actions.configure(Config(Home.open(os.environ), os.environ), {name: value})
    if as_json:
        print_json(views.settings(settings))
    else:
        shown = dict(flatten(views.settings(settings)))  # which leaves out what is secret
        tell(_line(name, shown[name]) if name in shown else f"{name} is changed.")


@secret.command(name="set")
async def set_secret(name: str, /, *, host: str, no_lend: bool = False, json: JsonFlag = False) -> None:
    """Store a secret, read from standard input.

    Parameters
    ----------
    host
        The only host that it may be sent to. With a port, only that port.
    no_lend
        Keep it for Gillie's own use. Otherwise the model and its commands get a stand-in for it, as $NAME.
    """
    value = getpass.getpass(f"Value of {name}: ") if interactive() else read_input(4 * LONGEST_SECRET + 4)
    async with opened() as app:
        store(app, name, value.removeprefix("\ufeff").rstrip("\r\n"), host, not no_lend)
        _print_secrets(views.secrets(app), json)


@secret.default
@secret.command(name="list")
async def list_secrets(*, json: JsonFlag = False) -> None:
    """List the names and hosts of the secrets."""
    async with opened() as app:
        _print_secrets(views.secrets(app), json)


@secret.command(name="delete")
async def delete_secret(name: str, /, *, json: JsonFlag = False) -> None:
    """Remove a secret."""
    async with opened() as app:
        if name not in app.vault.all():
            raise GillieError(f"There is no secret called {name}: gillie secret list shows them.")
        delete(app, name)
        _print_secrets(views.secrets(app), json)


def _print_secrets(rows: list[dict[str, Any]], as_json: bool) -> None:
    if not as_json:
        rows = [row | {"lent": "lent, as a stand-in" if row["lent"] else "not lent"} for row in rows]
    print_list(rows, ("name", "host", "lent"), as_json, "The vault is empty.")
