"""Writing to others from Gillie's own address, and reading what comes there."""

import contextlib
from dataclasses import replace

from gillie.channels.contract import ChannelError, NotSent, Unknown
from gillie.channels.errands import Errands
from gillie.channels.events import Link
from gillie.channels.mailbox import bodies, folders, letters
from gillie.channels.mailbox.adapter import FIRST_BYTES, HEADER_BYTES, Mailbox
from gillie.channels.mailbox.letters import Letter
from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.records import well_formed
from gillie.core.tools import Result, Tool, tool
from gillie.core.words import brief
from gillie.text.mail import recipients
from gillie.wire import imap_folders
from gillie.wire.imap import Imap

MOST_RECIPIENTS = 10
LONGEST_BODY = 20_000
MOST_LISTED = 10  # of each folder


def tools(errands: Errands, first: Link) -> list[Tool]:
    return [_sending(errands, first), _reading(errands, first)]


def _sending(errands: Errands, first: Link) -> Tool:
    channels = errands.channels

    def describe(
        context: Context, to: str, subject: str, body: str, purpose: str, reply_to: str = ""
    ) -> Action:
        link = errands.link(context, first)
        letter = _composed(context, link, to, subject, body, reply_to)
        listed, written = ", ".join(letter.to), f"{letter.subject}\n{body}"
        return Action(
            summary=f"Send “{brief(letter.subject, 60)}” to {brief(listed, 200)} as {link.identity}",
            risk=Risk.WRITE,
            effects=tuple(Effect(kind=Kind.SEND, target=each.lower(), text=written) for each in letter.to),
            preview=f"From: Gillie <{link.identity}>\nTo: {listed}\n"
            f"Subject: {letter.subject}\n\n{letter.text}",
            facts={"channel": link.id, "owner": link.options["owner"]},
            grace=channels.settings().mail.cancel_seconds,
            identity=f"agent:{link.identity}",
        )

    async def look_again(context: Context, action: Action) -> None:
        if (link := channels.find(action.facts["channel"])) and not errands.is_untouched(context, action):
            async with errands.opened(link, Mailbox) as mailbox, mailbox.connected() as client:
                await folders.open_sent(client)
                if await folders.with_id(client, letters.message_id(context.key, link.identity)):
                    errands.confirm(context)

    @tool(
        describe,
        verify=errands.is_confirmed,
        untouched=errands.is_untouched,
        recheck=look_again,
        timeout=420,
        description=f"Send a mail from your own address, {first.identity}, as yourself on the owner's "
        "behalf. purpose says what the owner wants of it: you are given that again when they answer. "
        "reply_to is the id of a mail that you answer.",
        cues=r"\b(?:your own (?:address|e-?mail|mail)|as yourself|on my behalf)\b"
        r"|你自己的邮箱|替我.{0,10}邮件",
    )
    async def send_own_mail(
        context: Context, to: str, subject: str, body: str, purpose: str, reply_to: str = ""
    ) -> Result:
        link = errands.link(context, first)
        letter = _composed(context, link, to, subject, body, reply_to)
        async with errands.opened(link, Mailbox) as mailbox:
            if reply_to:
                letter = replace(letter, references=(reply_to,))
                with contextlib.suppress(NotSent):
                    async with mailbox.connected() as client:
                        letter = replace(letter, references=(await mailbox.thread(client, reply_to))[1])
            try:
                filed = await errands.send(context, link, letter.id, lambda: mailbox.post(letter))
            except Unknown:
                return errands.unknown(", ".join(letter.to))
        said = f"Sent to {', '.join(letter.to)}. An answer is followed up when it comes: do not wait for it."
        if not filed:
            return Result(f"{said} Its copy is not in Sent. Do not send it again.", unchecked=True)
        errands.confirm(context)
        return Result(said)

    return send_own_mail


def _reading(errands: Errands, first: Link) -> Tool:
    def describe(context: Context, query: str = "", id: str = "") -> Action:  # noqa: A002
        if len(query) + len(id) > 300 or not (query + id).isprintable():
            raise ToolError("Give a few words on one line.")
        return Action(
            summary=f"Read the inbox of {first.identity}", risk=Risk.READ, identity=f"agent:{first.identity}"
        )

    @tool(
        describe,
        description=f"List the latest mail to your own address, {first.identity}, or read one by its id. "
        "Give that address when you register for a service, and find its confirmation here.",
        cues=r"\byour (?:own )?(?:inbox|mailbox)\b|\bconfirmation\b|你的(?:收件箱|邮箱)",
    )
    async def read_own_mail(context: Context, query: str = "", id: str = "") -> Result:  # noqa: A002
        found = []
        try:
            async with errands.opened(first, Mailbox) as mailbox, mailbox.connected() as client:
                for folder in await imap_folders.folders(client):
                    if folder.role in ("inbox", "junk"):
                        await client.open(folder.name)
                        found += await _shown(mailbox, client, folder.role, query, id)
        except ChannelError as error:
            why = errands.channels.explain(first, error)
            raise ToolError(f"The inbox could not be read. {why}") from None
        nothing = "No such mail has come. A new one may take a minute."
        return Result(well_formed("\n\n".join(found)) or nothing, PRIVATE | UNTRUSTED)

    return read_own_mail


def _composed(context: Context, link: Link, to: str, subject: str, body: str, reply_to: str) -> Letter:
    if not (body.strip() and len(body) <= LONGEST_BODY):
        raise ToolError(f"The mail needs a body of up to {LONGEST_BODY:,} characters.")
    if len(subject) > letters.LONGEST_SUBJECT:
        raise ToolError(f"A subject may have {letters.LONGEST_SUBJECT} characters.")
    if reply_to and not letters.is_id(reply_to):
        raise ToolError("reply_to is the id of a mail in your inbox, with its < and >. Else leave it out.")
    text = f"{body.strip()}\n\n-- \nWritten by Gillie, an AI agent, on behalf of {link.options['owner']}."
    name = letters.message_id(context.key, link.identity)
    return Letter(name, _addresses(to, link), letters.line(subject), well_formed(text))


def _addresses(to: str, link: Link) -> tuple[str, ...]:
    found = tuple(dict.fromkeys(each.address for each in recipients.split(to)))
    if not (all(found) and 0 < len(found) <= MOST_RECIPIENTS):
        raise ToolError(f"Give 1 to {MOST_RECIPIENTS} mail addresses. Look a name up in the contacts first.")
    if link.identity in map(str.lower, found):
        raise ToolError("That is your own address. Give the recipient's.")
    return found


async def _shown(mailbox: Mailbox, client: Imap, role: str, query: str, name: str) -> list[str]:
    """The newest first. A mail that is the only match comes with its text."""
    if name:
        uids = (await folders.with_id(client, name))[:1]
    else:
        words = [each for word in query.split()[:10] for each in ("TEXT", word.encode())]
        uids = (await folders.search(client, "ALL", *words))[-MOST_LISTED:]
    shown = []
    for uid in reversed(uids):
        if found := await folders.stored(client, uid, FIRST_BYTES if len(uids) == 1 else HEADER_BYTES):
            envelope = mailbox.envelope(found.raw)
            lines = [
                f"id: {envelope.id}{' (in junk)' * (role == 'junk')}",
                f"From: {envelope.head.sender}{' (not proven)' * bool(envelope.doubt)}",
                f"Subject: {envelope.head.subject}",
            ]
            if len(uids) == 1:
                body = await bodies.read(found.raw)
                lines += [body.text, *(f"[Attached: {each.name}]" for each in body.files), body.flaw]
            shown.append("\n".join(filter(None, lines)))
    return shown
