"""What is kept of a message besides its text."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from gillie.core.records import Record


class Person(NamedTuple):
    name: str
    address: str

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if self.name and self.address else self.address or self.name


class Attachment(NamedTuple):
    name: str  # no other in the message has it
    type: str
    size: int
    embedded: bool  # a picture in the text, such as a logo


class Head(Record):
    subject: str = ""
    sender: Person = Person("", "")
    to: tuple[Person, ...] = ()
    cc: tuple[Person, ...] = ()
    reply_to: tuple[Person, ...] = ()
    date: float | None = None
    message_id: str = ""
    first_id: str = ""  # the Message-ID that it was sent with, where Outlook has put its own in that place
    references: tuple[str, ...] = ()  # the oldest first
    bulk: bool = False
    attachments: tuple[Attachment, ...] = ()
    flaw: str = ""  # why some of it is missing

    def time(self, zone: ZoneInfo) -> datetime | None:
        """Counted on from 1970, since Windows takes no timestamp before that."""
        if self.date is None:
            return None
        return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=self.date)).astimezone(zone)

    @property
    def sent_as(self) -> str:
        return self.first_id or self.message_id

    @property
    def files(self) -> list[str]:
        return [each.name for each in self.attachments if not each.embedded]
