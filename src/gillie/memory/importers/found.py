"""What a reader finds in an export."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from zoneinfo import ZoneInfo

from gillie.memory.importers.bundle import Bundle


class Place(NamedTuple):
    file: str
    line: int = 0  # 0 for the whole file


class Message(NamedTuple):
    id: str
    conversation: str  # what the export knows it by
    title: str
    speaker: str
    time: float
    text: str


class Fact(NamedTuple):
    place: Place
    note: str
    text: str
    noted: float = 0


class PassedOver(NamedTuple):
    place: Place
    reason: str


Found = Message | Fact | PassedOver
# The zone is for times that name none.
Reader = Callable[[Bundle, ZoneInfo], Iterator[Found]]
