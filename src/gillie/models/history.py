"""A history that every provider takes: turns that alternate, and each call with its one result."""

import hashlib
import re
import zlib
from dataclasses import dataclass, field

from gillie.core.messages import Image, Message, ToolCall
from gillie.core.records import Json
from gillie.core.values import lazy_pattern
from gillie.models.quirks import Quirks

INTERRUPTED = "This call was interrupted, and its outcome is not known."
_ID = lazy_pattern(r"[\w-]{1,40}", re.ASCII)
_SHORT_ID = lazy_pattern(r"[A-Za-z0-9]{9}")
_NOT_IN_A_NAME = lazy_pattern(r"[^\w-]", re.ASCII)


@dataclass(slots=True)
class Exchange:
    """A call and its result. They share one id, so they can only be renamed together."""

    id: str
    name: str
    call: ToolCall
    result: str = INTERRUPTED
    images: tuple[Image, ...] = ()
    failed: bool = True


@dataclass(slots=True)
class Turn:
    role: str  # user or assistant
    text: str
    images: tuple[Image, ...] = ()
    exchanges: list[Exchange] = field(default_factory=list)
    reasoning: str = ""
    own: bool = False  # written by the model that is now asked
    extra: Json = field(default_factory=dict)  # only of its own turns: no other model can read it


def image_mark(image: Image) -> str:
    return f"image:{len(image.data)}:{zlib.crc32(image.data[-4096:].encode()):x}"


def is_sent(image: Image, quirks: Quirks) -> bool:
    return quirks.vision and not (quirks.refused and image_mark(image) in quirks.refused)


def thinking_mark(extra: Json) -> str:
    return f"thinking:{zlib.crc32(ascii(extra).encode()):x}"


def arrange(messages: tuple[Message, ...], model: str, quirks: Quirks) -> list[Turn]:
    turns: list[Turn] = []
    waiting: list[Exchange] = []
    taken: set[str] = set()
    for message in messages:
        text, images = _visible(message, quirks)
        if message.role == "tool":
            _answer(waiting, message, text, images)
        elif message.role == "user":
            _add(turns, Turn("user", text, images))
        else:
            turn = _assistant_turn(message, text, message.model == model, quirks, taken)
            waiting = list(turn.exchanges) or waiting
            _add(turns, turn)
    # Providers want the user to open, and many read a last word of their own as a reply to finish.
    if not turns or turns[0].role != "user":
        turns.insert(0, Turn("user", "(The conversation so far follows.)"))
    if turns[-1].role != "user" and not turns[-1].exchanges:
        turns.append(Turn("user", "Go on."))
    return turns


def _visible(message: Message, quirks: Quirks) -> tuple[str, tuple[Image, ...]]:
    text = message.content
    text = "" if text.isspace() else text
    if not message.images:
        return text, ()
    kept = tuple(each for each in message.images if is_sent(each, quirks))
    why = "the provider refused it" if quirks.vision else "this model cannot see images"
    notes = [f"[An image is left out here: {why}.]"] * (len(message.images) - len(kept))
    return "\n".join(filter(None, [text, *notes])), kept


def _answer(waiting: list[Exchange], message: Message, text: str, images: tuple[Image, ...]) -> None:
    """A result that no call is waiting for is dropped."""
    for place, exchange in enumerate(waiting):
        if exchange.call.id == message.call_id:
            exchange.result, exchange.images, exchange.failed = text or "(no text)", images, message.failed
            del waiting[place]
            return


def _assistant_turn(message: Message, text: str, own: bool, quirks: Quirks, taken: set[str]) -> Turn:
    exchanges = [
        Exchange(_new_id(call.id, own, quirks, taken), _NOT_IN_A_NAME.sub("_", call.name[:64]) or "_", call)
        for call in message.calls
    ]
    kept = own and not (quirks.refused and thinking_mark(message.extra) in quirks.refused)
    return Turn("assistant", text, (), exchanges, message.reasoning, own, message.extra if kept else {})


def _new_id(given: str, own: bool, quirks: Quirks, taken: set[str]) -> str:
    """It depends on earlier calls alone, so a longer history still starts with the same bytes."""
    # An endpoint takes back its own ids, and Kimi reads the tool's name from them.
    valid = _SHORT_ID.fullmatch(given) if quirks.short_ids else (own and given) or _ID.fullmatch(given)
    chosen = given if valid else ""
    while not chosen or chosen in taken:
        chosen = hashlib.sha256(f"{len(taken)} {chosen} {given!a}".encode()).hexdigest()[:9]
    taken.add(chosen)
    return chosen


def _add(turns: list[Turn], turn: Turn) -> None:
    if not (turn.text or turn.images or turn.exchanges):
        return
    if turns and turns[-1].role == turn.role and not turns[-1].exchanges:
        earlier = turns.pop()
        turn.text = "\n\n".join(filter(None, [earlier.text, turn.text]))
        turn.images = earlier.images + turn.images
    turns.append(turn)
