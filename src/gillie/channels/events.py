"""The events of channels. Only `Worded` holds a message's words, so the others outlast forgetting."""

from typing import Literal

from pydantic import Field

from gillie.core.events import Payload
from gillie.core.records import Record

Delivery = Literal["delivered", "unknown", "failed", "dropped"]
Membership = Literal["invited", "joined", "left"]


class Link(Record):
    """A channel that is set up."""

    id: str
    name: str
    kind: str
    identity: str
    options: dict[str, str] = Field(default_factory=dict)  # never a secret
    notify: bool = True


class ChannelSet(Payload):
    type = "channel.set"
    link: Link
    cursor: str = ""  # where it begins, if it is new


class ChannelRemoved(Payload):
    type = "channel.removed"
    channel: str


class Paired(Payload):
    type = "channel.paired"
    channel: str
    sender: str
    name: str = ""
    chat: str = ""  # empty where the pairing ends


class GroupSet(Payload):
    type = "channel.group"
    channel: str
    chat: str
    name: str
    state: Membership


class Moved(Payload):
    """The cursor after messages that left a trace, so that rebuilding the tables loses no place."""

    type = "channel.moved"
    channel: str
    cursor: str


class Heard(Payload):
    """Where a message came from. An `owner.message` with the mark as its key, or `run`, is answered there."""

    type = "channel.heard"
    mark: str
    channel: str
    chat: str
    person: str  # empty in a group
    message: str
    run: str = ""
    done: bool = False  # nothing else will show that it was dealt with


class Reported(Payload):
    """How far a run has been told to the channel that it came from."""

    type = "channel.reported"
    run: str
    through: int  # a clock
    over: bool


class Worded(Payload):
    type = "channel.worded"
    worded = True
    text: str = ""  # Markdown, as a model writes it
    plain: str = ""  # the kernel's words, and whatever must be shown letter for letter
    title: str = ""
    approval: str = ""  # that it asks for
    choices: tuple[str, ...] = ()  # of a question, or the words for yes and no


class Addressed(Payload):
    """It puts the `channel.worded` that is its source in the queue, once for these keys."""

    type = "channel.addressed"
    id: str
    words: str  # that event
    keys: tuple[str, ...]
    channel: str
    chat: str
    person: str
    reply_to: str
    attended: bool  # whoever queued it also sends it, and not the hub


class PartSent(Payload):
    type = "channel.sent"
    message: str
    part: int
    state: Delivery
    last: bool
    remote: str = ""
    detail: str = ""
