"""Archiving, deleting and marking mail. Nothing is erased: what is deleted goes to the trash."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.errors import GillieError, NotFound, ToolError
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.tools import Result
from gillie.core.words import brief, counted
from gillie.sources.contract import Source
from gillie.sources.mail import account, reading
from gillie.sources.mail.reading import Copy, Mail
from gillie.wire import imap_folders
from gillie.wire.imap import Imap
from gillie.wire.mail import MailFault

if TYPE_CHECKING:
    from gillie.sources.service import Sources

MOST = 200

_SUMMARIES = {
    "archive": "Archive {}",
    "delete": "Move {} to the trash",
    "inbox": "Move {} to the inbox",
    "flag": "Flag {}",
    "unflag": "Take the flag off {}",
    "read": "Mark {} as read",
    "unread": "Mark {} as unread",
}
_STORES = {
    "flag": r"+FLAGS (\Flagged)",
    "unflag": r"-FLAGS (\Flagged)",
    "read": r"+FLAGS (\Seen)",
    "unread": r"-FLAGS (\Seen)",
}
_OPPOSITES = {"flag": "unflag", "unflag": "flag", "read": "unread", "unread": "read"}
_TARGETS = {"archive": "archive", "delete": "trash", "inbox": "inbox"}


def describe(sources: "Sources", ids: Sequence[str], change: str) -> Action:
    mails = _chosen(sources, ids, change)
    what = f"“{brief(mails[0].head.subject, 60)}”" if len(mails) == 1 else f"{len(mails)} mails"
    kind = Kind.DELETE if change == "delete" else Kind.WRITE
    return Action(
        summary=_SUMMARIES[change].format(what),
        risk=Risk.WRITE,
        effects=tuple(Effect(kind=kind, target=f"mail:/{each.source.name}/{each.id}") for each in mails),
        preview="\n".join(f"{each.head.sender}: {each.head.subject}" for each in mails),
        # Where each one was, for undo.
        facts={each.id: json.dumps(sorted({copy.title for copy in _moved(each, change)})) for each in mails},
        idempotent=True,
    )


async def make(sources: "Sources", ids: Sequence[str], change: str) -> Result:
    mails = _chosen(sources, ids, change)
    fault, begun = "", False
    for source, group in _by_source(mails):
        try:
            async with account.connected(source, await sources.secret(source)) as client:
                begun = True
                await _change(client, group, change)
        except MailFault as error:
            fault = str(error)
        await sources.syncing.anew(source)
    done = sum(_holds(sources, each.id, change) for each in mails)
    if done == len(mails):
        return Result(f"Done, for {counted(done, 'mail')}.", PRIVATE | UNTRUSTED)  # the summary has a subject
    doubt = " ".join(sources.caveats([source for source, _ in _by_source(mails)]))
    why = fault or doubt or "The others have moved: search again."
    text = f"It shows on {done} of {len(mails)} mails. {why}"
    return Result(text, PRIVATE | UNTRUSTED, failed=True, unknown=bool(done or (doubt and begun)))


def is_done(sources: "Sources", action: Action) -> bool:
    return all(_holds(sources, name, action.arguments["change"]) for name in action.facts)


async def look_again(sources: "Sources", action: Action) -> None:
    for source, _ in _by_source(_existing(sources, action)):
        await sources.syncing.anew(source)


async def undo(sources: "Sources", action: Action) -> str:
    await look_again(sources, action)
    change, mails = action.arguments["change"], _existing(sources, action)
    changed = [each for each in mails if _is(each, change)]
    for source, group in _by_source(changed):
        async with account.connected(sources.for_writing(source), await sources.secret(source)) as client:
            if change in _OPPOSITES:
                await _change(client, group, _OPPOSITES[change])
            else:
                await _move_back(client, group, action)
        await sources.syncing.anew(source)
    if any(_holds(sources, each.id, change) for each in changed):
        raise ToolError("Reading back does not show that all is as it was. Look at the mailbox.")
    gone = len(action.facts) - len(mails)
    return f"{len(changed)} put back." + f" {gone} had been erased meanwhile." * bool(gone)


def _chosen(sources: "Sources", ids: Sequence[str], change: str) -> list[Mail]:
    """Those that it would change."""
    if not 0 < len(ids) <= MOST:
        raise ToolError(f"Give the ids of 1 to {MOST} mails.")
    try:
        mails = [reading.get(sources, name) for name in dict.fromkeys(ids)]
    except GillieError as error:
        raise ToolError(str(error)) from None
    for source, _ in _by_source(mails):
        if not account.is_account(source):
            raise ToolError(f"The source {source.name} is a copy in files, and is only ever read.")
        sources.for_writing(source)
    if not (left := [each for each in mails if not _is(each, change)]):
        why = "None of them is in the inbox" if change == "archive" else "That is so already"
        raise ToolError(f"{why}, so nothing was changed.")
    return left


def _existing(sources: "Sources", action: Action) -> list[Mail]:
    found = []
    for name in action.facts:
        with contextlib.suppress(NotFound):
            found.append(reading.get(sources, name))
    return found


def _by_source(mails: Sequence[Mail]) -> Iterator[tuple[Source, list[Mail]]]:
    for name, source in {each.source.name: each.source for each in mails}.items():
        yield source, [each for each in mails if each.source.name == name]


def _holds(sources: "Sources", name: str, change: str) -> bool:
    try:
        return _is(reading.get(sources, name), change)
    except NotFound:  # some servers keep no trash
        return change == "delete"


def _is(mail: Mail, change: str) -> bool:
    if change in _TARGETS:
        return not _moved(mail, change)
    return {"flag": mail.flagged, "unflag": not mail.flagged, "read": not mail.unread, "unread": mail.unread}[
        change
    ]


def _moved(mail: Mail, change: str) -> list[Copy]:
    """The copies that a move would take."""
    if change == "archive":
        return [each for each in mail.copies if each.role == "inbox"]
    if change == "inbox":
        return [] if "inbox" in mail.roles else list(mail.copies[:1])
    return [each for each in mail.copies if each.role != "trash"] if change == "delete" else []


async def _change(client: Imap, mails: Sequence[Mail], change: str) -> None:
    if change in _STORES:
        for copy in (copy for each in mails for copy in each.copies):
            await _select(client, copy)
            await client.run("UID STORE", str(copy.uid), _STORES[change])
        return
    target = await imap_folders.folder_for(client, _TARGETS[change])
    for copy in (copy for each in mails for copy in _moved(each, change)):
        await _move(client, copy, target.name, stays=copy.role == "all" and change == "inbox")


async def _move_back(client: Imap, mails: Sequence[Mail], action: Action) -> None:
    names = {each.title: each.name for each in await imap_folders.folders(client)}
    role = _TARGETS[action.arguments["change"]]
    for mail in mails:
        copy = next((each for each in mail.copies if each.role == role), mail.copies[0])
        *others, last = (names.get(title, b"INBOX") for title in json.loads(action.facts[mail.id]))
        for name in others:
            await _move(client, copy, name, stays=True)
        await _move(client, copy, last, stays=copy.role == "all")


async def _select(client: Imap, copy: Copy) -> None:
    """Under another UIDVALIDITY, the same UID is another message."""
    if (await client.open(copy.folder, writable=True)).get("UIDVALIDITY", 0) != copy.validity:
        raise MailFault("unavailable", f"The server has renumbered {copy.title}: try again.")


async def _move(client: Imap, copy: Copy, target: bytes, *, stays: bool) -> None:
    await _select(client, copy)
    uid, can = str(copy.uid), client.capabilities
    if copy.role == "trash":  # it may be there only by its mark
        await client.run("UID STORE", uid, r"-FLAGS (\Deleted)")
    if copy.folder == target:
        return
    await client.run("UID MOVE" if b"MOVE" in can and not stays else "UID COPY", uid, target)
    if not stays and b"MOVE" not in can:
        await client.run("UID STORE", uid, r"+FLAGS (\Deleted)")
        if b"UIDPLUS" in can:  # a plain EXPUNGE would also erase what another program has marked
            await client.run("UID EXPUNGE", uid)
