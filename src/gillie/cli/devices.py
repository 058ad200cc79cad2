"""Commands that pair devices, and move work between them."""

import os
import sys
from typing import Literal

import cyclopts

from gillie.app import App
from gillie.cli.terminal import (
    JsonFlag,
    Progress,
    agrees,
    interactive,
    opened,
    print_json,
    print_list,
    tell,
    warn_of_no_daemon,
)
from gillie.core.errors import GillieError
from gillie.desk import actions, views
from gillie.desk import devices as desk
from gillie.devices.roster import UNPAIRED

device = cyclopts.App(name="device", help="Pair your devices, and move work between them.")


@device.default
@device.command(name="list")
async def listed(*, json: JsonFlag = False) -> None:
    """List the paired devices."""
    async with opened() as app:
        await _list(app, json)


@device.command
async def invite(
    *,
    relay: str = "",
    token: str = "",
    name: str = "",
    phone: bool = False,
    hands: bool = False,
    brain: bool = False,
    yes: bool = False,
    minutes: float = 15,
    json: JsonFlag = False,
) -> None:
    """Make a one-time code for another device.

    Parameters
    ----------
    relay
        The relay's address. Only the first invitation needs it.
    token
        The operator's token, unless the relay's sign-up is open. GILLIE_RELAY_TOKEN also gives it.
    name
        What this device is called, in place of its host name.
    phone
        For the app on a phone.
    hands
        For a device that only lends its tools, and gets no conversation or memory.
    brain
        For a hosted brain, which works while your devices are off. Its operator can read what it gets.
    yes
        Agree to that without being asked.
    minutes
        How long the code lasts.
    """
    if phone + hands + brain > 1:
        raise GillieError("A code is for one kind of device: give --phone, --hands or --brain.")
    if brain:
        tell(desk.BRAIN_WARNING)
        if not (yes or (interactive() and agrees("Invite it?"))):
            raise GillieError("No brain was invited: if you agree to that, add --yes.")
    async with opened() as app:
        token = token or os.environ.get("GILLIE_RELAY_TOKEN", "")
        made = await app.devices.pairing.invite(
            relay,
            "phone" if phone else "hands" if hands else "computer",
            token=token,
            name=name,
            minutes=minutes,
            hosted=brain,
        )
        if json:
            print_json({"code": made.code, "id": made.seat, "expires": views.iso(app, made.expires)})
        else:
            _show(made.code, "brain" if brain else "phone" if phone else "", minutes)
        await _sync(app)
        if phone:
            warn_of_no_daemon(app)


@device.command
async def join(code: str, /, *, name: str = "", json: JsonFlag = False) -> None:
    """Pair this device with the one that made the code, and catch up.

    Parameters
    ----------
    code
        As gillie device invite printed it.
    name
        What this device is called, in place of its host name.
    """
    async with opened() as app:
        me = await app.devices.pairing.join(code, name)
        tell(
            f"This device is paired as {me.name}."
            + " Run gillie hands to lend its tools." * (me.kind == "hands")
        )
        await _sync(app)
        await _list(app, json)


@device.command
async def rename(name: str, /, *, json: JsonFlag = False) -> None:
    """Give this device another name."""
    async with opened() as app:
        app.devices.pairing.rename(name)
        await _sync(app)
        await _list(app, json)


@device.command
async def revoke(name: str, /, *, json: JsonFlag = False) -> None:
    """Shut a device out for good, or withdraw an invitation. Its to-dos, routines and tasks come here."""
    async with opened() as app:
        member = await app.devices.pairing.revoke(name)
        tell(
            f"{member.name} reads nothing new. What it has stays on it."
            if member.name
            else "That code is void."
        )
        if invited := [each.name for each in app.devices.roster.others() if each.by == member.seat]:
            tell(f"It had invited {', '.join(invited)}: revoke any of those that is not yours.")
        await _list(app, json)


@device.command
async def move(
    work: str, to: str = "", /, *, now: bool = False, force: bool = False, json: JsonFlag = False
) -> None:
    """Move a task, routine, to-do or goal to another device. A task goes when its step has ended.

    Parameters
    ----------
    work
        Its id.
    to
        The device's name. Without one, it comes here.
    now
        Stop the task's step, which begins again there.
    force
        Take it from a device that does not answer. What that was doing is then unknown.
    """
    async with opened() as app:
        member = app.devices.handing.move(work, to, now=now, force=force)
        name = work.strip().lower()
        if app.conversations.open_run(name) and not force:
            tell("It goes when the step under way has ended.")
            await app.runner.advance(name)
        if app.peers() is not None:
            await _sync(app)
        moved = app.devices.parts.homes.home_of(name) in (member.journal, app.journal.device * force)
        if json:
            print_json({"work": name, "device": member.name, "moved": moved})
        else:
            tell(
                f"{name} is at home on {member.name} now."
                if moved
                else f"{name} is on its way to {member.name}."
            )
        if force and app.conversations.held(name):
            tell(f"It is paused, so that you can check its last step. Then run gillie task resume {name}.")


@device.command(name="sync")
async def switch(state: Literal["on", "off"], /, *, json: JsonFlag = False) -> None:
    """Share conversations, memory and tasks, or stop. Off erases this device's letters from the relay."""
    async with opened() as app:
        app.devices.roster.paired()
        actions.configure(app.config, {"devices.sync": state == "on"})
        await _sync(app)
        await _list(app, json)


@device.command
async def borrow(model: str = "", /, *, json: JsonFlag = False) -> None:
    """Use a model that the relay's operator lends. The relay can then read every prompt and reply."""
    async with opened() as app:
        loan = await desk.borrow(app, model)
    tell(f"Gillie now uses {loan['model']} through the relay, which can read every prompt and reply.")
    tell(
        "\n".join(
            [f"{loan['spent']:,g} of {loan['allowance']:,g} {loan['unit']} are used.", *loan["notices"]]
        )
    )
    if json:
        print_json(loan)


@device.command
async def leave(*, force: bool = False, delete_account: bool = False, json: JsonFlag = False) -> None:
    """Unpair this device. All that it has stays on it.

    Parameters
    ----------
    force
        Also if the relay cannot be reached.
    delete_account
        Erase the whole account from the relay, which unpairs every device.
    """
    async with opened() as app:
        pairing = app.devices.pairing
        await (pairing.close_account() if delete_account else pairing.leave(force=force))
        await _list(app, json)


async def hands() -> None:
    """Lend this device's tools to the paired ones until interrupted. It needs no model, and opens no port."""
    from gillie.server.hands import lend

    async with opened() as app:
        await lend(app, lambda name: print(f"{name} lends its tools (Ctrl-C stops it).", flush=True))


async def _sync(app: App) -> None:
    with Progress() as progress:
        await desk.sync(app, lambda text: progress.show("devices", text))


async def _list(app: App, as_json: bool) -> None:
    standing = await desk.listed(app)
    rows = standing["devices"]
    for each in () if as_json else rows:
        notes = [each["trouble"], f"{each['to_come']:,} events to come" * bool(each["to_come"])]
        notes += ["hosted, and sleeps until it is needed"] * each["hosted"]
        notes += ["sync is off"] * (each["kind"] == "computer" and not each["sync"])
        each["notes"] = "; ".join(filter(None, notes))
    print_list(rows, ("name", "kind", "state", "id", "notes"), as_json, UNPAIRED)
    if standing["trouble"]:
        tell(standing["trouble"])


def _show(code: str, kind: str, minutes: float) -> None:
    if sys.stderr.isatty():
        print(_drawn(desk.qr_code(code)), file=sys.stderr)
    print(code, flush=True)
    ways = {"phone": "Scan or open that on the phone", "brain": "Paste that on your operator's page"}
    how = ways.get(kind, "On the other device, run gillie device join with that code")
    tell(f"{how}, within {minutes:g} minutes. It works once. Whoever has it becomes one of your devices.")


def _drawn(rows: list[str]) -> str:
    """Black on white whatever the terminal's colours, and two rows to a line."""
    margin = ["0" * len(rows)] * 4
    rows = [f"0000{row}0000" for row in (*margin, *rows, *margin, margin[0])]
    lines = (
        "".join(" ▄▀█"[int(upper + lower, 2)] for upper, lower in zip(*pair, strict=True))
        for pair in zip(rows[::2], rows[1::2], strict=False)
    )
    return "\n".join(f"\x1b[30;107m{line}\x1b[0m" for line in lines)
