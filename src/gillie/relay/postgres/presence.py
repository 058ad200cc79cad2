"""Presence among instances: each writes down who waits at it, and hears of letters that the others take."""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import psycopg

from gillie.relay.postgres.schema import CHANNEL
from gillie.relay.presence import Presence
from gillie.relay.store import Outage

if TYPE_CHECKING:
    from gillie.relay.postgres.store import PostgresStore

_GATHER_SECONDS = 0.1  # between two writes, so that a busy instance writes many seats in each
_RETRY_SECONDS = 0.5


class State(NamedTuple):
    seat: str
    waiting: bool
    until: float  # online till then, though it does not wait


class SharedPresence(Presence):
    def __init__(self, now: Callable[[], float], store: "PostgresStore") -> None:
        super().__init__(now)
        self._store, self._untold = store, set[str]()
        self._telling: asyncio.Task[None] | None = None
        self._listening, self._closed = False, threading.Event()

    def close(self) -> None:
        super().close()
        self._closed.set()

    def _changed(self, seat: str) -> None:
        if self.closing:
            return
        self._untold.add(seat)
        if not self._telling or self._telling.done():
            self._telling = asyncio.create_task(self._tell())
        if not self._listening:
            self._listening = True
            threading.Thread(target=self._listen, args=(asyncio.get_running_loop(),), daemon=True).start()

    async def _tell(self) -> None:
        while self._untold and not self.closing:
            seats, self._untold = self._untold, set()
            states = [State(each, each in self._bells, float(self._lingering.get(each, 0))) for each in seats]
            seen = {each: self.seen[each] for each in seats if each in self.seen}
            try:
                await self._store.do(self._store.announce, states, seen)
                await asyncio.sleep(_GATHER_SECONDS)
            except Outage:
                self._untold |= seats
                await asyncio.sleep(_RETRY_SECONDS)

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended
            while not self._closed.is_set():
                with contextlib.suppress(Outage, psycopg.Error):
                    self._listen_once(loop)
                self._closed.wait(_RETRY_SECONDS)

    def _listen_once(self, loop: asyncio.AbstractEventLoop) -> None:
        with contextlib.closing(self._store.connect()) as connection:
            # If this instance dies or hangs, the lock goes with the session, and its seats are offline.
            connection.execute("SET idle_session_timeout = '30s'")
            connection.execute("SELECT pg_advisory_lock(%s)", [self._store.instance])
            connection.execute(f"LISTEN {CHANNEL}")
            loop.call_soon_threadsafe(self._resume)
            while not self._closed.is_set():
                for notice in connection.notifies(timeout=1):
                    loop.call_soon_threadsafe(self.wake, notice.payload)
                connection.execute("SELECT 1")

    def _resume(self) -> None:
        """Letters may have come unheard, and a database that crashed has forgotten who is here."""
        self._wake_all()
        for seat in (*self._bells, *self._lingering):
            self._changed(seat)
