"""The outbox's events. Only the first holds words, so the others outlast forgetting."""

from typing import Literal

from gillie.core.events import MessageKind, Payload

Channel = Literal["app", "desktop", "ntfy", "push", "chats"]  # the last: all chat apps together
Hold = Literal["", "speak", "quiet-hours", "enough-today"]


class Queued(Payload):
    """It is in the message's conversation, so that forgetting that takes it along."""

    type = "outbox.queued"
    worded = True
    id: str
    kind: MessageKind
    title: str
    text: str = ""
    about: str = ""


class Routed(Payload):
    """Where a new message is to go, and what holds it back."""

    type = "outbox.routed"
    message: str
    key: str
    channels: tuple[Channel, ...]
    held: Hold = ""
    counted: float | None = None  # when it took one of the day's pushes


class Released(Payload):
    """The owner wants it on these channels now, whatever held it back or went wrong."""

    type = "outbox.released"
    message: str
    channels: tuple[Channel, ...]


class Quieted(Payload):
    """Quiet hours began while pushes were still waiting, or they ended."""

    type = "outbox.quieted"
    quiet: bool


class Settled(Payload):
    """How some messages' way through one channel ended."""

    type = "outbox.settled"
    channel: Channel
    messages: tuple[str, ...]
    state: Literal["delivered", "failed", "unavailable", "off"]
    detail: str = ""


class Postponed(Payload):
    """A channel failed, and all that waits for it waits longer: one event, however many that is."""

    type = "outbox.postponed"
    channel: Channel
    detail: str
    time: float
    until: float
