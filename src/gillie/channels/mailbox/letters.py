"""A mail of Gillie's own."""

import hashlib
import re
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, formatdate

from gillie.channels.contract import File
from gillie.core.records import well_formed
from gillie.core.values import frozen
from gillie.text.mail.writing import encoded, inert

LONGEST_SUBJECT = 300


def message_id(key: str, sender: str) -> str:
    """The same in every try, and known only to those who get the mail."""
    return f"<{hashlib.sha256(f'{key} {sender}'.encode()).hexdigest()[:32]}.a@{sender.rpartition('@')[2]}>"


def ours_in(raw: bytes) -> list[str]:
    return [each.decode() for each in re.findall(rb"<[0-9a-f]{32}\.a@[\w.-]{1,250}>", raw)[:5]]


def is_id(text: str) -> bool:
    return re.fullmatch(r"<[!-;=?-~]{1,250}>", text) is not None


def line(text: str) -> str:
    return inert(" ".join(re.sub("[\x00-\x1f\x7f-\x9f]", " ", well_formed(text)).split())[:LONGEST_SUBJECT])


@frozen
class Letter:
    id: str
    to: tuple[str, ...]
    subject: str
    text: str
    references: tuple[str, ...] = ()
    file: File | None = None

    def as_bytes(self, name: str, sender: str) -> bytes:
        message, name = EmailMessage(SMTP.clone(cte_type="7bit")), line(name)
        signed = formataddr((name, sender)) if name.isascii() else f"{encoded(name, 'From')} <{sender}>"
        message.set_raw("From", signed)
        message.set_raw("To", ",\r\n ".join(self.to))
        message.set_raw("Subject", encoded(line(self.subject), "Subject"))
        message.set_raw("Date", formatdate(usegmt=True))
        message.set_raw("Message-ID", self.id)
        # So that no other machine answers it.
        message.set_raw("Auto-Submitted", "auto-replied" if self.references else "auto-generated")
        if self.references:
            message.set_raw("In-Reply-To", self.references[-1])
            message.set_raw("References", "\r\n ".join(self.references))
        message.set_content(well_formed(self.text).replace("\0", ""))
        if file := self.file:
            plain = re.fullmatch(r"(?!message/|multipart/)[\w.+-]+/[\w.+-]+", file.media_type)
            kind = file.media_type if plain else "application/octet-stream"
            message.add_attachment(file.data, *kind.split("/"), filename=line(file.name))
        return message.as_bytes(policy=message.policy.clone(refold_source="none"))  # type: ignore[call-arg]
