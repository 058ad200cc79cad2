"""The letters by which one device calls on another."""

from typing import Literal

from pydantic import Field

from gillie.core.actions import Outcome
from gillie.core.authority import Authority
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.messages import Image
from gillie.core.records import Json, Record

LONGEST_TEXT = 500_000  # characters of a result
IMAGE_BYTES = 2_000_000  # of all its pictures

CALL_ID = Field(pattern="^[0-9a-z]{1,32}$")


class Call(Record):
    type: Literal["call"] = "call"
    call: str = CALL_ID
    tool: str = Field(max_length=200)
    arguments: Json
    labels: Labels
    time: float
    conversation: str = Field(max_length=200)  # the caller's, so that an approval shows in the right chat
    run: str = Field(max_length=200)


class Ask(Record):
    """How does it stand? `ended`: the caller waits no longer. `stop`: its owner said so."""

    type: Literal["ask"] = "ask"
    call: str = CALL_ID
    ended: bool = False
    stop: bool = False


class Word(Record):
    type: Literal["word"] = "word"
    call: str = CALL_ID
    state: Literal["started", "waiting", "over"] = "over"
    seconds: float = Field(default=0, ge=0, le=1e10)  # that it may yet take
    approval: str = Field(default="", max_length=40)  # the one that it waits for
    outcome: Outcome = Outcome.FAILED
    summary: str = ""
    text: str = ""
    changed: bool = False
    labels: Labels = NO_LABELS
    images: tuple[Image, ...] = ()
    sight: str = ""
    card: Json | None = None
    caveat: str = ""
    authority: Authority | None = None
