"""What a channel is given to send, and the ways in which that can fail."""

from collections.abc import Awaitable, Callable, Sequence

from gillie.core.errors import GillieError
from gillie.core.events import Event, MessageKind
from gillie.core.labels import Label
from gillie.core.values import frozen, lazy_pattern
from gillie.outbox.events import Queued

NAME = "Gillie"
TITLE_BYTES, TEXT_BYTES = 240, 3_000
DIGEST_LINES = 10

_BY_WEIGHT: tuple[MessageKind, ...] = ("reminder", "question", "failure", "report", "check-in")
# Direction marks could reorder what the owner reads, and XML and D-Bus refuse some of the others.
_UNFIT = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Undelivered(GillieError):
    """It may work later. The text is recorded, so it holds no words of a message."""


class Refused(Undelivered):
    """The channel works, and will never take this push."""


class Unavailable(Undelivered):
    """This computer has no such channel."""


class NotUp(Unavailable):
    """Nothing shows notifications now. Where something lately did, it may be about to start."""


@frozen
class Chats:
    """The way to chat apps, which a package above this one provides."""

    are_on: Callable[[], bool]
    carry: Callable[[Sequence[Event]], Awaitable[str]]  # gives a note, or raises `Undelivered`


@frozen
class Push:
    id: str  # the same when it is sent again
    kind: MessageKind
    title: str
    text: str
    place: str = ""  # in the app, after `#/`


def compose(events: Sequence[Event], *, leaves: bool, words: bool = True) -> Push:
    """One push for one message or for many. Nothing about health `leaves` the computer."""
    return Push(*_worded(events, leaves, words), _place(events))


def _place(events: Sequence[Event]) -> str:
    if len(events) > 1:
        return "tasks/messages"
    words = events[0].payload
    if isinstance(words, Queued) and words.kind == "question" and words.about:
        return f"tasks/{words.about}"
    return f"chat/{events[0].conversation}"


def _worded(events: Sequence[Event], leaves: bool, words: bool) -> tuple[str, MessageKind, str, str]:
    queued = [(each.payload, each.labels) for each in events if isinstance(each.payload, Queued)]
    first, count = queued[0][0], len(queued)
    kind = min((each.kind for each, _ in queued), key=_BY_WEIGHT.index)
    shown = [each for each, labels in queued if words and not (leaves and Label.HEALTH in labels)]
    if not shown:
        waiting = "There is a message" if count == 1 else f"There are {count} messages"
        return first.id, kind, NAME, f"{waiting} for you in the app."
    if count == 1:
        title, text = _line(first.title), _cut(first.text, TEXT_BYTES)
        if title and text:
            return first.id, kind, title, text
        return first.id, kind, NAME, text or _cut(first.title, TEXT_BYTES) or "…"
    shown.reverse()  # within a kind, the newest come first
    shown = sorted(shown, key=lambda each: _BY_WEIGHT.index(each.kind))[:DIGEST_LINES]
    lines = [f"• {_line(': '.join(filter(None, (each.title, each.text))))}" for each in shown]
    lines += [f"… and {count - len(shown)} more in the app"] * (count > len(shown))
    return first.id, kind, f"{count} messages from {NAME}", "\n".join(lines)


def _line(text: str) -> str:
    return _cut(" ".join(text.split()), TITLE_BYTES)


def _cut(text: str, size: int) -> str:
    data = _UNFIT.sub("", text).strip().encode()
    return data.decode() if len(data) <= size else data[: size - 3].decode(errors="ignore") + "…"
