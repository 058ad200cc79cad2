"""Commands for reaching Gillie through chat apps."""

import getpass
import sys
from collections.abc import Collection, Sequence
from typing import Literal

import cyclopts

from gillie.cli import terminal
from gillie.cli.terminal import FAILED, JsonFlag, opened, plain, print_json, print_list, tell
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.desk import channels as desk

LONGEST_INPUT = 100_000

channel = cyclopts.App(name="channel", help="Reach Gillie through a chat app.")
groups = cyclopts.App(name="groups", help="See the groups that Gillie is in or invited to, and decide.")
channel.command(groups)


@channel.default
@channel.command(name="list")
async def list_channels(*, json: JsonFlag = False) -> None:
    """List them, each with its health and who is paired."""
    async with opened() as app:
        found = desk.listed(app)
    if not json:
        found = [each | {"paired": ", ".join(who["sender"] for who in each["paired"])} for each in found]
    columns = ("name", "kind", "paired", "state", "detail")
    print_list(found, columns, json, "No channel is set up: gillie channel kinds says which there are.")


@channel.command
async def kinds(*, json: JsonFlag = False) -> None:
    """List the kinds of channel, with the fields that each needs."""
    async with opened() as app:
        forms = desk.forms(app)
    if json:
        print_json(forms)
        return
    for form in forms:
        print(form["kind"])
        for each in form["fields"]:
            marks = ", ".join(["secret"] * each["secret"] + ["optional"] * (not each["required"]))
            print(f"  {each['name']}{marks and f' ({marks})'}: {each['help'] or each['label']}")


@channel.command
async def add(kind: str, /, *fields: str, name: str = "", json: JsonFlag = False) -> None:
    """Try a channel, save it, and give a code to pair with. Secrets are asked for, or read a line each.

    Parameters
    ----------
    fields
        NAME=VALUE, as gillie channel kinds lists them.
    name
        What to call it, if not as its kind.
    """
    async with opened() as app:
        values = _values(desk.form(app, kind), fields)
        _show_code(await desk.add(app, kind, values, name), json)
        terminal.warn_of_no_daemon(app)


@channel.command
async def login(name: str, /, *fields: str, json: JsonFlag = False) -> None:
    """Sign in again. Pairings stay, and so does the old secret unless the new one works."""
    async with opened() as app:
        link = app.channels.get(name)
        values = _values(desk.form(app, link.kind), fields, link.options)
        _show(await desk.log_in(app, name, values), json, "Signed in.")


@channel.command
async def pair(name: str, /, *, json: JsonFlag = False) -> None:
    """Give a new one-time code. Whoever sends it counts as you."""
    async with opened() as app:
        _show_code(desk.pair(app, name), json)
        terminal.warn_of_no_daemon(app)


@channel.command
async def unpair(name: str, sender: str = "", /, *, json: JsonFlag = False) -> None:
    """End one account's pairing, or all."""
    async with opened() as app:
        _show(desk.unpair(app, name, sender), json, "Unpaired.")


@channel.command
async def notify(name: str, state: Literal["on", "off"], /, *, json: JsonFlag = False) -> None:
    """Choose whether reminders, reports and other messages of the outbox go there."""
    async with opened() as app:
        _show(desk.set_notify(app, name, state == "on"), json, f"Notifications there are {state}.")


@channel.command
async def approvals(name: str, state: Literal["on", "off"], /, *, json: JsonFlag = False) -> None:
    """Choose whether you may answer requests for a yes there."""
    async with opened() as app:
        _show(desk.set_approves(app, name, state == "on"), json, f"Approvals there are {state}.")


@channel.command
async def remove(name: str, /, *, json: JsonFlag = False) -> None:
    """Remove it, with its secrets, its pairings and the sources that its groups fed."""
    async with opened() as app:
        desk.remove(app, name)
    _show({}, json, "Removed.")


@channel.command(name="test")
async def send_test(name: str, /, *, json: JsonFlag = False) -> int:
    """Send a test message to each paired account."""
    async with opened() as app:
        results = await desk.test(app, name)
    print_list(results, ("to", "state", "detail"), json, "")
    return FAILED if any(each["state"] != "delivered" for each in results) else 0


@groups.default
@groups.command(name="list")
async def list_groups(*, json: JsonFlag = False) -> None:
    """List them."""
    async with opened() as app:
        columns = ("id", "channel", "state", "source", "name")
        print_list(
            desk.groups(app), columns, json, "Gillie is in no group: invite it to one in the chat app."
        )


@groups.command
async def join(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Let Gillie into a group to which someone else invited it."""
    async with opened() as app:
        _show(await desk.join_group(app, id), json, "Joined.")


@groups.command
async def leave(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Leave a group or decline it, and remove its source."""
    async with opened() as app:
        await desk.leave_group(app, id)
    _show({}, json, "Left.")


@groups.command
async def feed(id: str, /, *, off: bool = False, json: JsonFlag = False) -> None:  # noqa: A002
    """Keep what is said there from now on as a source of messages, which the brief reads.

    Parameters
    ----------
    off
        Remove that source, with all that it holds.
    """
    async with opened() as app:
        group = await desk.feed_from(app, id, not off)
    _show(group, json, "It is a source no more." if off else f"It feeds the source {group['source']}.")


def _values(form: Json, pairs: Sequence[str], known: Collection[str] = ()) -> dict[str, str]:
    fields, split = form["fields"], [each.partition("=") for each in pairs]
    if not all(sign for _, sign, _ in split):
        raise GillieError("A field is written NAME=VALUE: gillie channel kinds lists them.")
    values, secrets = {name: value for name, _, value in split}, [e["name"] for e in fields if e["secret"]]
    if given := [name for name in secrets if name in values]:
        raise GillieError(f"Other programs can see a command's words: give {given[0]} on standard input.")
    if not terminal.interactive():
        lines = terminal.read_input(LONGEST_INPUT).splitlines() if secrets and sys.stdin else []
        return values | dict(zip(secrets, lines, strict=False))
    return values | {e["name"]: _ask(e) for e in fields if e["name"] not in (*values, *known)}


def _ask(field: Json) -> str:
    if field["help"]:
        tell(field["help"])
    try:
        return (getpass.getpass if field["secret"] else input)(f"{field['label']}: ")
    except EOFError:
        return ""


def _show_code(shown: Json, as_json: bool) -> None:
    way = "as a mail's first line" if shown["kind"] == "mailbox" else "in a private chat"
    if shown["kind"] == "sms":
        way = "as a text" + " that begins with your word" * (shown["options"]["trust"] == "word")
    how = f"Send this code to {shown['identity']} {way}, before {shown['expires'][11:16]}:"
    _show(shown, as_json, f"{how}\n{shown['code']}")


def _show(shown: Json, as_json: bool, words: str) -> None:
    if as_json:
        print_json(shown)
    else:
        print(plain(words))
