"""Telling Temporal that a home has an order or a letter. Every worker listens, and one rings."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from temporalio.service import RPCError

from gillie.hosted.claims import CALLED
from gillie.hosted.postgres import Outage, Postgres

SWEEP_SECONDS = 5
OVERDUE_SECONDS = 30  # Temporal's own timer should have come by then

# Whoever moves `quiet_until` rings. If it dies first, another does once that time has passed.
_WIN = "UPDATE hosted.homes h SET quiet_until = now() + '10 s' WHERE quiet_until <= now() AND {} RETURNING id"

log = logging.getLogger(__name__)


class Bell:
    def __init__(
        self, database: Postgres, ring: Callable[[str], Awaitable[None]], heard: Callable[[str], None]
    ) -> None:
        """`heard` is told of every home that something came for, also while it is open."""
        self._database, self._ring, self._heard = database, ring, heard

    async def run(self) -> None:
        async with asyncio.TaskGroup() as self._group:
            channels = {"hosted_home": self._for_home, "relay_seat": self._for_seat}
            self._group.create_task(self._database.listen(channels))
            while True:
                self._sweep()
                await asyncio.sleep(SWEEP_SECONDS)

    def _for_seat(self, seat: str) -> None:
        if home := self._database.value("SELECT id FROM hosted.homes WHERE seat = %s", (seat,)):
            self._for_home(home)

    def _for_home(self, home: str) -> None:
        self._heard(home)
        self._wake(f"id = %s AND {CALLED}", home)

    def _sweep(self) -> None:
        """For what was announced while nobody listened, and for all that Temporal may have lost."""
        try:
            self._wake(f"(busy OR due < %s OR {CALLED})", time.time() - OVERDUE_SECONDS)
            self._database.run(
                "DELETE FROM hosted.orders WHERE answer IS NOT NULL AND made < now() - interval '1 h'"
            )
        except Outage as error:
            log.warning("%s", error)

    def _wake(self, condition: str, value: object) -> None:
        for (home,) in self._database.run(_WIN.format(condition), (value,)):
            self._group.create_task(self._try_to_ring(home))

    async def _try_to_ring(self, home: str) -> None:
        try:
            await self._ring(home)
        except RPCError as error:
            log.warning("Temporal could not wake home %s, which is tried again: %s", home, error)
