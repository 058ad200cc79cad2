"""Commands for the house, through Home Assistant."""

import base64
import getpass
import json as json_format
from pathlib import Path
from typing import Any

import cyclopts

from gillie.app import App
from gillie.cli.talk import command
from gillie.cli.terminal import (
    FAILED,
    JsonFlag,
    interactive,
    one_line,
    opened,
    plain,
    print_json,
    print_list,
    read_input,
)
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.desk import home as desk

home = cyclopts.App(name="home", help="Connect Home Assistant, and see and work what is in the house.")


@home.default
@home.command
async def status(*, json: JsonFlag = False) -> int:
    """Try the connection."""
    async with opened() as app:
        return _show(await desk.standing(app), json)


@home.command
async def connect(address: str, /, *, json: JsonFlag = False) -> int:
    """Connect with a long-lived token, read from standard input. It is tried before it is saved.

    Parameters
    ----------
    address
        Where you open Home Assistant, such as http://192.168.1.5:8123.
    """
    token = getpass.getpass("Long-lived token: ") if interactive() else read_input(2 * desk.LONGEST_TOKEN)
    async with opened() as app:
        return _show(await desk.connect(app, address, token), json)


@home.command
async def disconnect(*, json: JsonFlag = False) -> int:
    """Forget the address and the token."""
    async with opened() as app:
        desk.disconnect(app)
        return _show(await desk.standing(app), json)


@home.command(name="list")
async def list_entities(*words: str, json: JsonFlag = False) -> None:
    """List the entities, or search them by name, area, kind or state."""
    async with opened() as app:
        rows = await desk.entities(app, " ".join(words))
    if not json:
        rows = [row | {"state": _state(row), "asks": "always asks" * bool(row["asks"])} for row in rows]
    print_list(rows, ("id", "name", "area", "state", "asks"), json, "Nothing fits.")


@home.command
async def show(entity: str, /, *, json: JsonFlag = False) -> None:
    """Show an entity's state, its attributes and its actions."""
    async with opened() as app:
        _describe(await desk.entity(app, entity), json)


@home.command
async def do(action: str, /, *entities: str, data: tuple[str, ...] = (), json: JsonFlag = False) -> int:
    """Act on entities, under the same approvals and receipts as the model.

    Parameters
    ----------
    action
        As gillie home show lists them, such as turn_on.
    data
        A value for it, as in brightness_pct=40.
    """
    values = dict(map(_pair, data))

    async def act(app: App) -> str:
        return desk.act(app, entities, action, values)

    return await command(act, json)


@home.command
async def camera(entity: str, file: Path, /, *, json: JsonFlag = False) -> None:
    """Save what a camera sees now, as a new file."""
    async with opened() as app:
        image = await desk.picture(app, entity)
    try:
        with file.open("xb") as made:
            made.write(base64.b64decode(image.data))
    except OSError as error:
        raise GillieError(f"{file} cannot be made ({error.strerror}): give another path.") from None
    if json:
        print_json({"path": str(file.absolute()), "media_type": image.media_type})
    else:
        print(plain(f"Saved {file}, as {image.media_type}."))


@home.command
async def guard(entity: str, /, *, off: bool = False, json: JsonFlag = False) -> None:
    """Have an entity always ask, as a lock does.

    Parameters
    ----------
    off
        Take that back.
    """
    async with opened() as app:
        _describe(await desk.mark(app, entity, not off), json)


def _pair(text: str) -> tuple[str, Any]:
    name, sign, value = text.partition("=")
    if not (name and sign):
        raise GillieError(f"“{one_line(text, 40)}” is no data: write it as in brightness_pct=40.")
    try:
        return name, json_format.loads(value)
    except (ValueError, RecursionError):
        return name, value


def _state(row: Json) -> str:
    return f"{row['state']} {row['unit']}".strip()


def _describe(row: Json, as_json: bool) -> None:
    if as_json:
        print_json(row)
        return
    lines = [f"{name}: {value}" for name, value in row.get("attributes", {}).items()]
    lines += [
        f"Action: {name} {' '.join(f'{e}=' for e in data)}" for name, data in row.get("actions", {}).items()
    ]
    lines += [f"It always asks. {why}" for why in row["asks"]]
    print(
        "\n    ".join(one_line(line, 400) for line in (f"{row['name']} ({row['id']}): {_state(row)}", *lines))
    )


def _show(standing: Json, as_json: bool) -> int:
    if as_json:
        print_json(standing)
    elif standing["state"] == "ok":
        print(plain("Home Assistant {version} at {url} has {entities:,} entities.".format(**standing)))
    else:
        print(
            plain(standing["detail"] or "Home Assistant is not connected: run gillie home connect ADDRESS.")
        )
    return FAILED if standing["state"] == "failed" else 0
