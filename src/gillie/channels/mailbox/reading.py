"""From a mail to the contract's message: whose it is, and which of its words are the sender's own."""

import hashlib
import re
from collections.abc import Iterator
from typing import Literal

from gillie.channels import quoting
from gillie.channels.contract import Attachment, Incoming
from gillie.channels.mailbox import letters, proof
from gillie.channels.mailbox.bodies import Body
from gillie.text.mail import parsing, parts
from gillie.text.mail.headers import Headers

_FORWARD = re.compile(r"(?i)\s*\[?(?:fwd?|wg|tr|rv|enc|i|doorst|vb|vl|pd|转发|轉寄|転送|전달)\s*[:：]")
_REPLY = re.compile(r"(?i)\s*(?:re|aw|sv|回复|答复)\s*[:：]")
_SIGNATURE = re.compile(r"(?m)^(?:-- ?|Sent from my [\w ]{1,30}|发自我的\w{1,20})$")
_CONTROL = re.compile(r"(?i:/?stop|/clear|停止)|[0-9A-Z]{4}-[0-9A-Z]{4}")  # or a pairing code
_KINDS: dict[str, Literal["picture", "voice"]] = {"image": "picture", "audio": "voice"}


class Envelope:
    """What the headers alone tell."""

    def __init__(self, raw: bytes, own: str, verifier: str) -> None:
        message = parts.parse_headers(raw)
        headers, self.head = Headers(message), parsing.head_of(message)
        self.sender = self.head.sender.address.lower()
        named = letters.is_id(self.head.message_id)
        self.id = self.head.message_id if named else hashlib.sha256(raw[:20_000]).hexdigest()[:32]
        report = message.get_content_type() == "multipart/report"
        self.automatic = report or parsing.is_automatic(headers, self.head.sender)
        self.doubt = proof.doubt(headers, self.head, own, verifier)
        # A bounce may name the mail that it is about only in its body.
        self.thread = (*self.head.references, *(letters.ours_in(raw) if self.automatic else ()))


def incoming(envelope: Envelope, body: Body, place: str, time: float) -> Incoming:
    head = envelope.head
    text, quoted = _words(head.subject, body.text, answers=bool(head.references))
    files = tuple(_files(body, place))
    return Incoming(
        id=envelope.id,
        chat=envelope.sender,
        sender=envelope.sender,
        text=text,
        quoted="\n".join(filter(None, (quoted, body.flaw and f"[{body.flaw}]"))),
        # A recording by itself is a voice note. Any other file may be anybody's.
        forwarded=bool(files and (quoted or text or any(each.kind != "voice" for each in files))),
        attachments=files,
        reply_to="".join(head.references[-1:]),
        proven=not (envelope.doubt or envelope.automatic),
        doubt=envelope.doubt,
        automatic=envelope.automatic,
        subject=head.subject,
        thread=envelope.thread,
        sender_name=head.sender.name,
        time=time,
    )


def _words(subject: str, body: str, answers: bool) -> tuple[str, str]:
    own, quoted = quoting.split(body)
    if _FORWARD.match(subject):  # where nothing shows where the forwarded text begins, all of it is that
        own, quoted = (own, quoted) if quoted else ("", own)
        return own, f"Subject: {subject}\n{quoted}"
    first, _, rest = own.partition("\n")
    if _CONTROL.fullmatch(first.strip()):
        return first.strip(), "\n".join(filter(None, (rest.strip(), quoted)))
    if (signed := _SIGNATURE.search(own)) and len(own) - signed.start() < 300:
        own = own[: signed.start()].strip()
    theirs = subject and not (answers or _REPLY.match(subject) or own.startswith(subject))
    return (f"{subject}\n\n{own}".strip() if theirs else own), quoted


def _files(body: Body, place: str) -> Iterator[Attachment]:
    for number, each in enumerate(body.files):
        if not (each.embedded and each.size < 20_000):  # a logo
            kind = _KINDS.get(each.type.partition("/")[0])
            yield Attachment(kind or "file", each.name, f"{place} {number}", each.type, each.size)
