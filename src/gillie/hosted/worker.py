"""`gillie worker`: it opens whichever home Temporal hands it, and holds nothing that lasts."""

import asyncio
import contextlib
import gc
import logging
import signal
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.worker import UnsandboxedWorkflowRunner
from temporalio.worker import Worker as TemporalWorker

from gillie.core.errors import GillieError
from gillie.hosted import flows, metrics
from gillie.hosted.bell import Bell
from gillie.hosted.brain import Brain
from gillie.hosted.cache import Cache
from gillie.hosted.claims import CALLED, Claim, Superseded
from gillie.hosted.options import Options
from gillie.hosted.postgres import Postgres
from gillie.hosted.pricing import check_model
from gillie.hosted.sandbox import Sandbox, Sandboxes
from gillie.hosted.shift import STUCK_SECONDS, TROUBLE_SECONDS, Shift
from gillie.hosted.standing import standing

# A snapshot replaces a tail that has more than these bytes, and than this share of the last snapshot.
SHORTEST_TAIL, TAIL_SHARE = 500_000, 0.25
TIDY_SECONDS = 600

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, database: Postgres, options: Options) -> None:
        self._database, self._options, self._cache = database, options, Cache(options.cache)
        self._sandboxes = Sandboxes(options.sandboxes) if options.sandboxes else None
        self._shifts: dict[Shift, str] = {}

    async def advance(self, home: str) -> float | None:
        """Do all that the home can do now. Gives the seconds until it has more, unless that is never."""
        if not (claim := Claim.take(self._database, home)):
            self._database.run("UPDATE hosted.homes SET quiet_until = now() WHERE id = %s", (home,))
        elif claim.is_ending():
            await self._erase(claim)
        else:
            with metrics.OPEN.track_inprogress(), metrics.SECONDS.time():
                await self._work(claim)
        query = f"SELECT due, quiet_until <= now() AND {CALLED} FROM hosted.homes h WHERE id = %s"
        due, called = next(iter(self._database.run(query, (home,))), (None, False))
        return 0 if called else due and max(due - time.time(), 0)

    def hear(self, home: str) -> None:
        for shift, name in self._shifts.items():
            if name == home:
                shift.ring()

    async def run(self, on_ready: Callable[[], None]) -> None:
        options = self._options
        try:
            client = await Client.connect(options.temporal, namespace=options.namespace)
        except RuntimeError:
            raise GillieError(
                f"Temporal does not answer at {options.temporal}: start it, or correct --temporal."
            ) from None
        worker = TemporalWorker(
            client,
            task_queue=options.queue,
            workflows=[flows.HomeFlow],
            activities=[self._activity],
            workflow_runner=UnsandboxedWorkflowRunner(),
            max_cached_workflows=0,  # so that a home which only has a timer costs no memory
            max_concurrent_activities=options.at_once,
            # A worker that hangs is still handed a task for each of its polls.
            max_concurrent_workflow_task_polls=2,
            max_concurrent_activity_task_polls=2,
            max_heartbeat_throttle_interval=timedelta(seconds=options.patience / 4),
        )
        async with worker, asyncio.TaskGroup() as group:
            group.create_task(Bell(self._database, partial(flows.ring, client, options), self.hear).run())
            on_ready()
            while True:
                self._cache.tidy()
                await asyncio.sleep(TIDY_SECONDS)

    @activity.defn(name="advance")
    async def _activity(self, home: str) -> float | None:
        async def beat() -> None:
            while True:
                await asyncio.sleep(self._options.patience / 4)
                activity.heartbeat()

        beating = asyncio.create_task(beat())
        try:
            seconds = await self.advance(home)
        except asyncio.CancelledError:
            metrics.SHIFTS.labels("cancelled").inc()
            raise
        except Exception as error:
            metrics.SHIFTS.labels("superseded" if isinstance(error, Superseded) else "failed").inc()
            # An unforeseen one's text could quote the home, and any would stay in Temporal's history.
            known = isinstance(error, GillieError)
            log.warning("Home %s: %s", home, error if known else "Its shift broke.", exc_info=not known)
            raise ApplicationError(type(error).__name__) from None
        finally:
            beating.cancel()
        metrics.SHIFTS.labels("rested").inc()
        return seconds

    async def _work(self, claim: Claim) -> None:
        snapshot, size, tail = claim.sizes()
        with self._cache.opened(claim, snapshot) as home:
            async with Brain(home, claim) as brain:
                brain.mirror.start()
                stands = await standing(brain)
                idle = time.time() + STUCK_SECONDS, STUCK_SECONDS
                due, rest = await self._shift(brain) if stands == "seated" else idle
                brain.mirror.flush(whole=tail > max(SHORTEST_TAIL, size * TAIL_SHARE))
        if stands == "revoked":
            await self._erase(claim)
        else:
            claim.release(due, rest)

    async def _shift(self, brain: Brain) -> tuple[float | None, float]:
        """Gives when it is next due, and the seconds for which nothing is to wake it."""
        sandbox = Sandbox(self._sandboxes, brain) if self._sandboxes else None
        shift = Shift(brain, self._options.relay, sandbox)
        self._shifts[shift] = brain.claim.home
        try:
            await shift.work()
        finally:
            del self._shifts[shift]
        return shift.due(), TROUBLE_SECONDS if shift.trouble else 0

    async def _erase(self, claim: Claim) -> None:
        """Its owner has revoked it, or has asked for this. The sandbox leaves while its account stands."""
        if self._sandboxes:
            await self._sandboxes.erase(claim.home)
        if claim.is_seated():
            await self._leave(claim)
        claim.erase()
        self._cache.forget(claim.home)

    async def _leave(self, claim: Claim) -> None:
        with self._cache.opened(claim, claim.sizes()[0]) as home:
            async with Brain(home, claim) as brain:
                brain.mirror.start()
                await brain.leave()


async def serve(options: Options, on_ready: Callable[[], None]) -> None:
    check_model()
    gc.freeze()  # what is imported stays, while each closed home leaves cycles to collect
    gc.set_threshold(10_000)
    with contextlib.closing(Postgres.from_environment()) as database:
        if options.metrics:
            metrics.serve(options.metrics)
        running = asyncio.create_task(Worker(database, options).run(on_ready))
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, running.cancel)
        with contextlib.suppress(asyncio.CancelledError):
            await running
