"""Following what happens as it happens: the journal's events, with the pieces of replies between them."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from gillie.core.events import Event
from gillie.core.messages import Delta
from gillie.core.values import frozen
from gillie.journal.store import Journal, pause

LOOK_SECONDS = 0.25  # between looks for events of other processes
MOST_BACKLOG = 100_000


@frozen
class Piece:
    conversation: str
    run: str
    delta: Delta
    after: int  # the journal's position when the reply began


@frozen
class Fault:
    """A run cannot go on, and the journal cannot say so."""

    conversation: str
    text: str


@dataclass(eq=False, slots=True)
class _Follower:
    flag: asyncio.Event
    backlog: deque[Piece | Fault] = field(default_factory=lambda: deque(maxlen=MOST_BACKLOG))


class Feed:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._followers: set[_Follower] = set()
        self._so_far: dict[str, list[Piece]] = {}
        self.faults: dict[str, Fault] = {}
        self._closed = False

    def say(self, piece: Piece) -> None:
        self._so_far.setdefault(piece.conversation, []).append(piece)
        self._pass_on(piece)

    def settle(self, conversation: str) -> None:
        """The reply is in the journal now, or never will be."""
        self._so_far.pop(conversation, None)

    def fail(self, fault: Fault) -> None:
        self.faults[fault.conversation] = fault
        self._pass_on(fault)

    def close(self) -> None:
        self._closed = True
        self.wake()

    def wake(self) -> None:
        for follower in self._followers:
            follower.flag.set()

    async def follow(self, after: int) -> AsyncGenerator[Event | Piece | Fault | None]:
        """All that happens after a position, in order. None comes each time that nothing more is there."""
        with self._journal.watch() as flag:
            follower = _Follower(flag)
            follower.backlog += [piece for pieces in self._so_far.values() for piece in pieces]
            follower.backlog += self.faults.values()
            self._followers.add(follower)
            try:
                while not self._closed:
                    item = follower.backlog.popleft() if follower.backlog else None
                    until = item.after if isinstance(item, Piece) else self._journal.head()
                    for event in self._journal.after(after, until=until) if until > after else ():
                        yield event
                    after = max(after, until)
                    if item:
                        yield item
                    elif not follower.backlog and self._journal.head() <= after:
                        yield None
                        await pause(flag, LOOK_SECONDS)
            finally:
                self._followers.remove(follower)

    def _pass_on(self, item: Piece | Fault) -> None:
        for follower in self._followers:
            follower.backlog.append(item)
            follower.flag.set()
