"""What an adapter is given, what it gives, and the ways in which it can fail."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import ClassVar, Literal

from gillie.core.errors import GillieError
from gillie.core.events import Payload
from gillie.core.values import frozen

LARGEST_FILE = 20_000_000  # bytes, either way
MOST_FILES = 10  # with one message


class ChannelError(GillieError):
    """Its text is stored and shown: the cause and the next step, with no secret and none of a message."""


class NotSent(ChannelError):
    """It is certain that the service did not take it, so it is tried again."""


class Wait(NotSent):
    """The service says when."""

    def __init__(self, seconds: float) -> None:
        self.seconds = min(seconds, 86_400) if seconds > 1 else 1
        super().__init__(f"The service asks for a pause of {self.seconds:.0f} seconds.")


class Unauthorized(NotSent):
    """It needs the owner to sign in again."""


class Conflict(NotSent):
    """Another program takes this account's messages."""


class Unknown(ChannelError):
    """The service may have taken it. It is repeated only where the trait `idempotent` makes that safe."""


class Refused(ChannelError):
    """The service works, and will never take this."""


class MarkupRefused(Refused):
    """The same words go again as plain text."""


@frozen
class Field:
    """One line of the set-up form."""

    name: str
    label: str
    help: str = ""
    secret: bool = False  # it goes to the vault, and is never shown again
    required: bool = True
    default: str = ""


@frozen
class Traits:
    longest: int  # of one part, by `Adapter.measure`
    markup: bool = False  # it shows Markdown. If not, a reply and its receipts go as one text
    buttons: bool = False
    groups: bool = False
    files: bool = False
    approves: bool = False  # the service vouches for who wrote. Mail and SMS never do
    idempotent: bool = False  # the service takes a part with the same key only once
    notifies: bool = True  # the outbox goes there unless the owner says otherwise


@frozen
class Account:
    """What a try of the connection found."""

    identity: str  # under which Gillie appears there
    cursor: str = ""  # now, so that nothing from before the set-up is taken for a request
    secrets: Mapping[str, str] | None = field(default=None, repr=False)  # to keep in place of those typed


@frozen
class Attachment:
    """It is fetched only once it is known to be the owner's."""

    kind: Literal["picture", "file", "voice"]
    name: str
    ref: str  # for `Adapter.fetch`
    media_type: str = ""
    size: int = 0  # as claimed


@frozen
class Incoming:
    id: str  # the same whenever the service gives it again, and unique in its chat
    chat: str
    sender: str  # the service's lasting id, in one spelling, and never a name that anyone can take
    kind: Literal["message", "press", "invitation", "left", "unreadable", "call"] = "message"
    private: bool = True  # nobody but the sender and Gillie is in the chat
    text: str = ""  # the sender's own words; a press's `Button.value`; why it is unreadable, in our words
    quoted: str = ""  # what the sender quotes or forwards
    forwarded: bool = False  # its attachments are others' too
    attachments: tuple[Attachment, ...] = ()
    reply_to: str = ""  # as `Adapter.send` gave it, if that message was Gillie's
    addressed: bool = False  # in a group, it names Gillie
    mentions: tuple[str, ...] = ()  # as senders
    proven: bool = True  # if not, as with a mail that may be forged, it is a stranger's whatever it claims
    doubt: str = ""  # why not, in our words, for an owner who wonders at the silence
    automatic: bool = False  # a machine wrote it, so nothing may answer it
    subject: str = ""
    thread: tuple[str, ...] = ()  # what marks it as an answer to something that Gillie wrote as itself
    sender_name: str = ""
    chat_name: str = ""
    time: float = 0


@frozen
class Batch:
    messages: Sequence[Incoming]  # the oldest first
    cursor: str  # it comes back to `poll` only once all of them are dealt with


@frozen
class Address:
    chat: str
    person: str = ""  # who alone may read it. Empty for a group
    reply_to: str = ""  # the `Incoming.id` that it answers


@frozen
class Button:
    label: str
    symbol: str  # an emoji, for where reactions serve as buttons
    value: str  # at most 32 ASCII characters


@frozen
class File:
    name: str
    media_type: str
    data: bytes = field(repr=False)


@frozen
class Part:
    """One message at the service: a text that fits, or a file."""

    key: str  # ASCII, and the same in every try
    text: str = ""
    markup: bool = False  # the text is Markdown. If not, it is shown letter for letter
    buttons: tuple[Button, ...] = ()
    file: File | None = None
    title: str = ""  # for a subject line. The text is whole without it


class Adapter(ABC):
    """Making one reaches nothing. Any method may be cancelled, and the next call connects anew.

    One process polls, while any may send with an instance that has never polled. Each method raises a
    `ChannelError` for what the service or the network does.
    """

    title: ClassVar[str]
    form: ClassVar[tuple[Field, ...]]
    traits: ClassVar[Traits]

    def __init__(self, values: Mapping[str, str], identity: str = "") -> None:
        """`values` are the form's, with the secrets. There is no `identity` before `check`."""
        self.values, self.identity = values, identity

    @abstractmethod
    async def check(self) -> Account:
        """Try the connection. Nothing is saved unless this returns."""

    @abstractmethod
    async def poll(self, cursor: str, seconds: float) -> Batch:
        """What came after the cursor, without Gillie's own, waiting up to so long for anything.

        Returning is the proof of health, so return only after word from the service. Where the trait
        `approves` is set, it is also called during a `fetch`, with the cursor that gave that message.
        """

    @abstractmethod
    async def send(self, to: Address, part: Part) -> str:
        """Give the service's id for it. Where a private chat can gain members, refuse once it has."""

    def measure(self, text: str, markup: bool) -> int:
        """The size after formatting, in the service's own unit."""
        return len(text)

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        """Raises `Refused` once it is past the limit."""
        raise Refused(f"{self.title} carries no files.")

    async def invitations(self) -> Sequence[Incoming]:
        """Those still open. They are asked for when a pairing begins, since the owner's may be among them."""
        return ()

    async def join(self, invitation: Incoming) -> bool:
        """Accept it, and say whether the chat is private."""
        return invitation.private

    async def leave(self, chat: str) -> None:  # noqa: B027
        """Leave a group, or decline its invitation."""

    def news(self, message: Incoming) -> Payload | None:
        """An event for what a stranger sent in private, such as a missed call. It is journalled once."""
        return None

    async def close(self) -> None:  # noqa: B027
        """End its connections."""
