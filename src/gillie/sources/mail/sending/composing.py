"""From a tool's arguments to a letter. Nothing here has an effect, or touches the network."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gillie.core.errors import GillieError, ToolError
from gillie.core.handles import Context
from gillie.core.records import well_formed
from gillie.sources.contacts.reading import Recipient, resolve
from gillie.sources.contract import Source
from gillie.sources.mail import account, reading
from gillie.sources.mail.reading import Mail
from gillie.sources.mail.sending.letter import File, Letter
from gillie.text.mail.head import Person
from gillie.text.mail.recipients import mailbox
from gillie.text.mail.writing import inert

if TYPE_CHECKING:
    from gillie.sources.service import Sources

MOST_RECIPIENTS = 50
MOST_FILES = 20
LARGEST_FILES = 25_000_000  # bytes, together
LONGEST_BODY = 100_000
LONGEST_SUBJECT = 500


class Composer:
    def __init__(self, sources: "Sources", context: Context) -> None:
        self._sources, self._folders = sources, context.folders

    def new(
        self,
        to: str,
        subject: str,
        body: str,
        cc: str,
        bcc: str,
        attachments: Sequence[str] | None,
        account: str,
    ) -> Letter:
        source = self._account(account)
        named, copied, blind = (tuple(resolve(self._sources, each)) for each in (to, cc, bcc))
        sender, files = self._sender(source), self._files(attachments)
        return _checked(Letter(source, sender, named, copied, blind, _line(subject), _text(body), "", files))

    def reply(self, id: str, body: str, everyone: bool, attachments: Sequence[str] | None) -> Letter:  # noqa: A002
        mail = self._mail(id)
        head, source = mail.head, self._account_for(mail)
        first = head.to if mail.relation == "from_me" else head.reply_to or (head.sender,)
        to, mine = _valid(first), self._sources.addresses()
        taken = {*mine, *(each.address.casefold() for each in to)}
        cc = [
            each for each in _valid((*head.to, *head.cc)) if everyone and each.address.casefold() not in taken
        ]
        quoted = re.sub(r"(?m)^", "> ", mail.text).replace("> \n", ">\n")
        references = [each for each in (*head.references, head.message_id) if re.fullmatch(r"<[!-~]+>", each)]
        letter = Letter(
            source,
            self._sender(source),
            to,
            tuple(cc),
            (),
            _prefixed("Re", head.subject),
            _text(body),
            _text(f"On {self._day(mail)}, {head.sender} wrote:\n{quoted}", cut=True),
            self._files(attachments),
            tuple(references),
        )
        return _checked(letter)

    def forward(self, id: str, to: str, body: str) -> Letter:  # noqa: A002
        mail = self._mail(id)
        head, source = mail.head, self._account_for(mail)
        if sum(each.size for each in head.attachments) > LARGEST_FILES:
            raise ToolError(f"Its attachments have over {LARGEST_FILES // 10**6} MB, too much to forward.")
        if head.flaw:
            raise ToolError(f"That mail cannot be forwarded whole. {head.flaw} Tell the owner.")
        quoted = (
            f"---------- Forwarded message ----------\nFrom: {head.sender}\nDate: {self._day(mail)}\n"
            f"Subject: {head.subject}\nTo: {', '.join(map(str, head.to))}\n\n{mail.text}"
        )
        people, subject = tuple(resolve(self._sources, to)), _prefixed("Fwd", head.subject)
        return _checked(
            Letter(source, self._sender(source), people, (), (), subject, _text(body), quoted, forwards=mail)
        )

    def _mail(self, name: str) -> Mail:
        try:
            return reading.get(self._sources, name)
        except GillieError as error:
            raise ToolError(str(error)) from None

    def _account(self, name: str) -> Source:
        accounts = [each for each in self._sources.all("mail") if account.is_account(each)]
        if not accounts:
            raise ToolError(
                "No mail account is connected. The owner can connect one under Settings, Connections."
            )
        if wanted := name.strip().casefold():
            found = [
                e for e in accounts if wanted in (e.name.casefold(), e.options.get("address", "").casefold())
            ]
        else:
            found = [each for each in accounts if each.writable] or accounts[:1]
            first = "".join(self._sources.settings().addresses[:1]).casefold()
            found = [
                each for each in found if first and each.options.get("address", "").casefold() == first
            ] or found
        if len(found) != 1:
            listed = ", ".join(f"{each.name} ({each.options.get('address', each.user)})" for each in accounts)
            raise ToolError(f"Ask the owner which account to send from, and give it as account: {listed}.")
        return self._sources.for_writing(found[0])

    def _account_for(self, mail: Mail) -> Source:
        return (
            self._sources.for_writing(mail.source) if account.is_account(mail.source) else self._account("")
        )

    def _sender(self, source: Source) -> Recipient:
        address = mailbox(source.options.get("address") or "".join(self._sources.settings().addresses[:1]))
        if not address:
            step = f"{source.command('set')} --option address=ADDRESS"
            raise ToolError(f"That account has no address to send from. The owner can set one with {step}.")
        return Recipient(address, source.options.get("sender_name", ""))

    def _files(self, paths: Sequence[str] | None) -> tuple[File, ...]:
        if len(paths := paths or ()) > MOST_FILES:
            raise ToolError(f"A mail may have {MOST_FILES} attachments.")
        files, room = [], LARGEST_FILES
        for place in map(self._folders.resolve, paths):
            name = well_formed(self._folders.show(place))
            if self._folders.off_limits(place):
                raise ToolError(f"{name} is off limits.")
            try:
                if not place.is_file():
                    raise ToolError(f"There is no file {name}. To attach one from a mail, save it first.")
                if (room := room - place.stat().st_size) < 0:
                    raise ToolError(f"Attachments may have {LARGEST_FILES // 10**6} MB together.")
                files.append(File(_line(place.name), place.read_bytes(), str(place)))
            except OSError as error:
                raise ToolError(f"{name} cannot be read ({error.strerror}).") from None
        return tuple(files)

    def _day(self, mail: Mail) -> str:
        time = mail.head.time(self._sources.zone())
        return f"{time:%a, %d %b %Y at %H:%M}" if time else "an unknown day"


def _checked(letter: Letter) -> Letter:
    if not 0 < len(letter.recipients) <= MOST_RECIPIENTS:
        raise ToolError(f"A mail needs 1 to {MOST_RECIPIENTS} recipients with valid addresses.")
    return letter


def _valid(people: Sequence[Person]) -> tuple[Recipient, ...]:
    """A stranger chose these names, so one that looks like an address is left out."""
    return tuple(
        Recipient(address, "" if re.search("[@<>＠]", each.name) else each.name[:80])
        for each in people
        if (address := mailbox(each.address))
    )


def _prefixed(prefix: str, subject: str) -> str:
    has_it = subject.lower().startswith(f"{prefix.lower()}:")
    return _line((subject if has_it else f"{prefix}: {subject}")[:LONGEST_SUBJECT])


def _line(text: str) -> str:
    if len(text) > LONGEST_SUBJECT:
        raise ToolError(f"A subject may have {LONGEST_SUBJECT} characters.")
    return inert(" ".join(re.sub("[\x00-\x1f\x7f-\x9f]", " ", well_formed(text)).split()))


def _text(text: str, *, cut: bool = False) -> str:
    if len(text) > LONGEST_BODY and not cut:
        raise ToolError(f"A mail's text may have {LONGEST_BODY:,} characters. Attach it as a file.")
    return re.sub(r"\r\n?", "\n", well_formed(text[:LONGEST_BODY])).replace("\0", "").strip()
