"""A message that is about to go: what the owner is shown, and the bytes that are made from the same."""

import hashlib
import mimetypes
from collections.abc import Sequence
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, formataddr

from gillie.core.labels import PRIVATE, UNTRUSTED, Labels
from gillie.core.values import frozen
from gillie.sources.contacts.reading import Recipient
from gillie.sources.contract import Source
from gillie.sources.mail.reading import Mail
from gillie.text.documents import size
from gillie.text.mail.writing import encoded, inert

LONGEST_NAME = 200


@frozen
class File:
    name: str
    data: bytes
    path: str = ""


@frozen
class Letter:
    source: Source
    sender: Recipient
    to: tuple[Recipient, ...]
    cc: tuple[Recipient, ...]
    bcc: tuple[Recipient, ...]
    subject: str
    body: str  # what the model wrote
    quoted: str = ""  # what follows it
    files: tuple[File, ...] = ()
    references: tuple[str, ...] = ()
    forwards: Mail | None = None  # whose attachments go along

    @property
    def recipients(self) -> list[Recipient]:
        return list({each.address.casefold(): each for each in (*self.to, *self.cc, *self.bcc)}.values())

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.body, self.quoted)))

    @property
    def labels(self) -> Labels:
        """The contacts may have given its recipients, and a stranger those of a reply, and its subject."""
        return PRIVATE | UNTRUSTED if self.quoted else PRIVATE

    def shown(self) -> str:
        carried = self.forwards.head.attachments if self.forwards else ()
        files = [*((each.name, len(each.data)) for each in self.files), *((e.name, e.size) for e in carried)]
        fields = {
            "From": _listed([self.sender]),
            "To": _listed(self.to),
            "Cc": _listed(self.cc),
            "Bcc": _listed(self.bcc),
            "Subject": self.subject,
            "Attached": ", ".join(f"{name} ({size(length)})" for name, length in files),
        }
        return "".join(f"{name}: {value}\n" for name, value in fields.items() if value) + f"\n{self.text}"

    def digest(self) -> str:
        """An approval is bound to this."""
        pieces = [self.shown().encode(), *(each.data for each in self.files)]
        return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in pieces)).hexdigest()

    def as_bytes(self, message_id: str, now: datetime, carried: Sequence[File], *, with_bcc: bool) -> bytes:
        message = EmailMessage(SMTP.clone(cte_type="7bit"))
        people = {"From": [self.sender], "To": self.to, "Cc": self.cc, "Bcc": self.bcc if with_bcc else ()}
        # The email package's own folding encodes the comma between two addresses, and a long Message-ID.
        for name, listed in people.items():
            if listed:
                message.set_raw(name, ",\r\n ".join(map(_address, listed)))
        message.set_raw("Subject", encoded(self.subject, "Subject"))
        message["Date"] = format_datetime(now)
        message.set_raw("Message-ID", message_id)
        if self.references:
            message.set_raw("In-Reply-To", self.references[-1])
            message.set_raw("References", "\r\n ".join(self.references))
        message.set_content(self.text)
        for file in (*self.files, *carried):
            kind = mimetypes.guess_type(file.name)[0] or ""
            # These two kinds may not be in base64, and only that keeps the bytes as they are.
            kind = "application/octet-stream" if kind.startswith(("message/", "multipart/")) else kind
            message.add_attachment(
                file.data, *(kind or "application/octet-stream").split("/"), filename=inert(file.name)
            )
        return message.as_bytes(policy=message.policy.clone(refold_source="none"))  # type: ignore[call-arg]


def _listed(people: Sequence[Recipient]) -> str:
    return ", ".join(f"{_name(each)} <{each.address}>" if each.name else each.address for each in people)


def _name(person: Recipient) -> str:
    return inert(" ".join(person.name[:LONGEST_NAME].split()))


def _address(person: Recipient) -> str:
    name = _name(person)
    return (
        formataddr((name, person.address))
        if name.isascii()
        else f"{encoded(name, 'From')} <{person.address}>"
    )
