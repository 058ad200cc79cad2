"""Who waits for a type of event. What watches something outside asks this, and records no more."""

from collections.abc import Callable, Sequence
from typing import Protocol

from gillie.core.events import Payload


class Listener(Protocol):
    """Equal to another as long as it waits for the same."""

    @property
    def since(self) -> int:
        """The position in the journal at which it began to wait."""

    def may_hear(self, field: str, value: str) -> bool:
        """Whether an event with this value could be one that it waits for."""

    def hears(self, payload: Payload) -> bool: ...

    def report(self, fault: str) -> None:
        """Why such events cannot be had just now. Nothing, once they can."""


Listeners = Callable[[str], Sequence[Listener]]  # by the type of event
