"""The events of channels. Only those that are `worded` hold a message, so the others outlast forgetting."""

from typing import Literal

from pydantic import Field

from gillie.core.events import Payload
from gillie.core.records import Record

Delivery = Literal["delivered", "unknown", "failed", "dropped"]
Stage = Literal["begun", "refused", "confirmed"]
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


class Wrote(Payload):
    """How far a message of Gillie's own to someone else has come. Its words are in the call's intent."""

    type = "channel.wrote"
    call: str
    stage: Stage
    channel: str = ""
    thread: str = ""  # a hash of what an answer is known by
    first: str = ""  # the call that began the exchange


class FollowedUp(Payload):
    type = "channel.followup"
    run: str
    first: str
    news: str  # the event of the answer


class MailReceived(Payload):
    """This and those below are for routines to start on. None is the owner's word."""

    type = "mailbox.received"
    worded = True
    id: str
    to: str
    sender: str
    name: str
    subject: str
    text: str  # its start
    automatic: bool
    proven: bool


class TextReceived(Payload):
    type = "sms.received"
    worded = True
    to: str
    sender: str
    text: str


class CallMissed(Payload):
    type = "phone.missed"
    worded = True
    to: str
    sender: str


class VoicemailLeft(Payload):
    type = "phone.voicemail"
    worded = True
    to: str
    sender: str
    text: str
    recording: str  # its id at the service, where it stays
    fault: str = ""  # why it has no text
