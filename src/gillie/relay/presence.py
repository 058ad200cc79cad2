"""Who waits for letters now, and who was here when."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator

from gillie.relay.asking import Refusal

LINGER_SECONDS = 10
MOST_POLLS = 32  # of one seat at a time


class Presence:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._bells: dict[str, set[asyncio.Event]] = {}
        self._lingering: dict[str, float] = {}
        self.seen: dict[str, int] = {}  # what the store does not have yet
        self.closing = False

    def online(self, seat: str) -> bool:
        return seat in self._bells or self._lingering.get(seat, 0) > self._now()

    def connected(self) -> int:
        return len(self._bells)

    def note(self, seat: str) -> None:
        self.seen[seat] = int(self._now())
        self._changed(seat)

    @contextlib.contextmanager
    def waiting(self, seat: str) -> Iterator[asyncio.Event]:
        bells, bell = self._bells.setdefault(seat, set()), asyncio.Event()
        if len(bells) >= MOST_POLLS:
            raise Refusal("rate", "This device waits for letters too many times at once: close some of them.")
        bells.add(bell)
        self._lingering.pop(seat, None)
        self._changed(seat)
        try:
            yield bell
        finally:
            bells.remove(bell)
            if not bells:
                del self._bells[seat]
                self._changed(seat)

    def linger(self, seat: str) -> None:
        """It was answered, and will ask again in a moment."""
        self._lingering[seat] = self._now() + LINGER_SECONDS
        self.note(seat)

    def wake(self, seat: str) -> None:
        for bell in self._bells.get(seat, ()):
            bell.set()

    def forget(self, seat: str) -> None:
        self._lingering.pop(seat, None)
        self.seen.pop(seat, None)
        self.wake(seat)

    def noted(self, stored: dict[str, int]) -> None:
        """The store has these times now."""
        self.seen = {seat: time for seat, time in self.seen.items() if stored.get(seat) != time}

    def tidy(self) -> None:
        self._lingering = {seat: until for seat, until in self._lingering.items() if until > self._now()}

    def close(self) -> None:
        self.closing = True
        self._wake_all()

    def _wake_all(self) -> None:
        for seat in self._bells:
            self.wake(seat)

    def _changed(self, seat: str) -> None:
        """A relay that is one process has nobody to tell."""
