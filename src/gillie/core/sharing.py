"""What the other packages know of the owner's other devices. An event that came by sync is `afar`."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from gillie.core.actions import Outcome
from gillie.core.authority import Authority
from gillie.core.events import Event, Payload
from gillie.core.records import Json
from gillie.core.tools import Result, Tool, Wait

ROUTE = "device"  # in the setting `models.routes`, as if it were their provider
STAYED = "[This result stays on the device that made the call.]"


def next_rank(last: int, now: float) -> int:
    """Of two changes that did not know of each other, every device keeps the one of higher rank.

    That is the later one by the clocks, but a change always outranks the one that it was made to.
    """
    return max(last + 1, int(now * 1000))


class Sharer:
    """A part that has something to do when events come from other devices."""

    def admits(self, conversation: str, payload: Payload) -> bool:
        """If not, the event is stored without its content."""
        return True

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Around each transaction in which events arrive."""
        return contextlib.nullcontext()

    def arrived(self, events: Sequence[Event]) -> None:
        """At the end of that transaction."""

    def inherit(self, device: str) -> None:
        """Stand in for one that was revoked here: then, and whenever more events have come."""

    def settle(self) -> None:
        """After it, unless more is on its way."""


class Away(Exception):
    """Raised by a tool whose call has gone to another device. Its receipt comes from `Abroad.collect`."""


class Returned(NamedTuple):
    outcome: Outcome
    result: Result
    summary: str = ""
    changed: bool = True
    authority: Authority | None = None  # as the acting device's receipt has it


class Abroad(Protocol):
    """Calls on other devices, as the gate sees them."""

    def redirect(self, tool: Tool, device: str) -> Tool:
        """The same tool on that device, unless it is one that works alike on all."""

    def collect(self, call: str, *, last: bool = False) -> Returned | Wait | None:
        """None if it was never sent. With `last`, nobody will wait any longer."""


class Others(Protocol):
    """The other devices, as the homes of to-dos, routines and tasks. Each goes by its journal's id."""

    def name_of(self, home: str) -> str: ...

    def pass_on(self, home: str, errand: Json) -> None:
        """What the owner wants of work that is at home there. Raises `GillieError` if it is gone."""
