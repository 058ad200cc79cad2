"""The operator's commands for shared agents."""

from typing import TYPE_CHECKING

import cyclopts

from gillie.cli.hosting_people import Address, connected, report
from gillie.cli.terminal import JsonFlag, interactive, print_json, print_list, read_input, tell
from gillie.core.errors import GillieError
from gillie.core.values import Late
from gillie.hosted.gateway.options import ADDRESS, origin

if TYPE_CHECKING:
    from gillie.hosted.gateway import mailboxes, roles
    from gillie.routines.triggers import signatures
else:
    mailboxes, roles = (Late(f"gillie.hosted.gateway.{name}") for name in ("mailboxes", "roles"))
    signatures = Late("gillie.routines.triggers.signatures")

role = cyclopts.App(name="role", help="Run shared agents, such as a support inbox.")


@role.default
@role.command(name="list")
def listed(*, json: JsonFlag = False) -> None:
    """List the roles."""
    with connected() as homes:
        rows = roles.Roles(homes).listed()
    for each in () if json else rows:
        each["approvers"] = ", ".join(each["approvers"])
        each["start"] = ", ".join(filter(None, ("webhook" * each["webhook"], each["mailbox"])))
        each["waiting"] = f"{each['waiting']:,} waiting"
    columns = ("name", "approvers", "start", "waiting", "trouble")
    print_list(rows, columns, json, "There is no role yet: run gillie host role add.")


@role.command
async def add(
    name: str,
    instructions: str,
    /,
    *,
    approver: list[str],
    budget: float = 5,
    webhook: bool = False,
    mail: str = "",
    imap: str = "",
    user: str = "",
    address: Address = ADDRESS,
    json: JsonFlag = False,
) -> None:
    """Make a role, which is started by a webhook, by mail, or by both.

    Parameters
    ----------
    name
        One word.
    instructions
        What it is to do with each mail or webhook.
    approver
        Someone who may answer for it, as gillie host invite named them. Give it once for each.
    budget
        Dollars a day.
    webhook
        Signed webhooks start it. Their address and key are printed.
    mail
        Mail to this address starts it. The password comes on standard input.
    imap
        That mailbox's server, such as imaps://imap.example.org.
    user
        Its user name, if that is not the address.
    """
    if not (webhook or mail) or ((imap or user) and not mail):
        raise GillieError("Nothing would start that role: give --webhook, or --mail with its mailbox.")
    with connected() as homes:
        address, box = origin(address), await _tried(mail, imap, user) if mail else None
        found = roles.Roles(homes)
        home = found.add(name, instructions, approver, budget)
        found.set_webhook(home, signatures.new_key() if webhook else None)
        if box:
            found.set_mailbox(home, *box)
        _show(found, home, address, json)


@role.command
def approvers(name: str, /, *people: str, json: JsonFlag = False) -> None:
    """Say who may answer for a role from now on. Anyone else loses it at once."""
    with connected() as homes:
        found = roles.Roles(homes)
        found.set_approvers(home := found.home_of(name), people)
        [now] = found.listed(home)
    report(now, f"{', '.join(now['approvers'])} may answer for {now['name']}.", json)


@role.command
def instruct(name: str, instructions: str, /, *, json: JsonFlag = False) -> None:
    """Give a role new instructions. That stops a run under way, and withdraws what it asked."""
    with connected() as homes:
        found = roles.Roles(homes)
        found.instruct(home := found.home_of(name), instructions)
        report(found.listed(home)[0], "It has them from its next waking.", json)


@role.command
def webhook(
    name: str,
    /,
    *,
    new_key: bool = False,
    off: bool = False,
    address: Address = ADDRESS,
    json: JsonFlag = False,
) -> None:
    """Print the address and the key of a role's webhook, which is made if there is none.

    Parameters
    ----------
    new_key
        Replace the key. The old one stops working at once.
    off
        Take no more webhooks.
    """
    with connected() as homes:
        found, address = roles.Roles(homes), origin(address)
        home = found.home_of(name)
        if off or new_key or not found.webhook_key(home):
            found.set_webhook(home, None if off else signatures.new_key())
        _show(found, home, address, json)


@role.command
async def mailbox(
    name: str, mail: str = "", /, *, imap: str = "", user: str = "", off: bool = False, json: JsonFlag = False
) -> None:
    """Give a role a mailbox, or its new password, which comes on standard input.

    Parameters
    ----------
    mail
        Its address.
    imap
        Its server, such as imaps://imap.example.org.
    user
        Its user name, if that is not the address.
    off
        Read no more mail, and forget the password.
    """
    if bool(mail) == off:
        raise GillieError("Give the mailbox's address, or --off.")
    with connected() as homes:
        found = roles.Roles(homes)
        home = found.home_of(name)
        found.set_mailbox(home, *(await _tried(mail, imap, user) if mail else (None, "")))
        report(
            found.listed(home)[0], f"Mail to {mail} starts it." if mail else "It reads no more mail.", json
        )


@role.command
async def hands(name: str, /, *, json: JsonFlag = False) -> None:
    """Print a one-time code for a machine that lends a role its tools, such as a mail account."""
    with connected() as homes:
        made = await homes.read(roles.Roles(homes).home_of(name), "invite", kind="hands")
    print_json(made) if json else print(made["code"])
    tell(
        "On that machine, run gillie device join with the code. So that the role's approvers can answer, set "
        f"GILLIE_DEVICES_APPROVERS='[\"{made['brain']}\"]' there, and run gillie hands."
    )


@role.command
async def revoke(name: str, device: str, /, *, json: JsonFlag = False) -> None:
    """Shut one of a role's machines out for good."""
    with connected() as homes:
        gone = await homes.ask(roles.Roles(homes).home_of(name), "revoke", name=device)
    report(gone, f"{gone['name']} is shut out.", json)


async def _tried(mail: str, imap: str, user: str) -> tuple[dict[str, str], str]:
    from getpass import getpass

    password = getpass("The mailbox's password: ") if interactive() else read_input(10_000).rstrip("\r\n")
    if not password:
        raise GillieError("A role that mail starts needs its mailbox: give the password on standard input.")
    values = {"address": mail, "imap": imap, "user": user, "password": password}
    return values, await mailboxes.tried(values)


def _show(found: "roles.Roles", home: str, address: str, as_json: bool) -> None:
    [now], key = found.listed(home), found.webhook_key(home)
    now |= {"url": key and f"{address}/hooks/{home}", "key": key}
    if key and not as_json:
        print(f"{now['url']}\n{key}")
    report(now, f"Its approvers find {now['name']} at {address}/homes/{home}.", as_json)
