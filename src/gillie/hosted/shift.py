"""One waking of a home: take in what has come, let the kernel advance, and stop once everything waits."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from gillie.core.errors import GillieError, StorageError
from gillie.hosted import orders
from gillie.hosted.brain import Brain
from gillie.hosted.duty import Duty
from gillie.hosted.sandbox import Sandbox
from gillie.journal import retention
from gillie.journal.store import pause
from gillie.memory.tending import QUIET_SECONDS, Tending
from gillie.routines.tables import HERE

LOOK_SECONDS = 5  # for orders and letters whose announcement was missed
GATHER_SECONDS = 0.02  # so that the events of one step share a letter
TROUBLE_SECONDS = 10
SANDBOX_SECONDS = 60
STUCK_SECONDS = 300

log = logging.getLogger(__name__)


class Shift:
    def __init__(self, brain: Brain, relay: str, sandbox: Sandbox | None) -> None:
        self._brain, self._journal, self._relay, self._sandbox = brain, brain.journal, relay, sandbox
        self._learning = Tending(brain.memory, brain.models, brain.spent_today)
        self._flag, self._rung = asyncio.Event(), True
        self._tended, self._duty = 0.0, Duty(brain)
        self._pushing: asyncio.Task[None] | None = None
        self.trouble = ""  # with the relay, in the last round
        self._sandbox_trouble = ""  # at any time in this shift
        brain.devices.exchange.attending = True
        if sandbox:
            brain.devices.calling.wake = sandbox.wake

    def ring(self) -> None:
        """An order or a letter has come."""
        self._rung = True
        self._flag.set()

    async def work(self) -> None:
        try:
            with self._journal.watch() as self._flag:
                await self._go_round()
        finally:
            if self._pushing:
                self._pushing.cancel()
                await asyncio.gather(self._pushing, return_exceptions=True)

    def due(self) -> float | None:
        """When there is next something to do, if nothing comes before."""
        brain, db, now = self._brain, self._journal.db, self._journal.now()
        times = [db.value("SELECT min(expires) FROM approvals WHERE answer IS NULL")]
        times += [db.value("SELECT min(due) FROM outbox_deliveries WHERE state = 'waiting'")]
        for after in (0, self._tended):  # one that is stuck must not hide the next
            times.append(db.value(f"SELECT min(next) FROM work WHERE next > ? AND {HERE}", (after,)))
        if brain.config().memory.learn and (clock := db.value("SELECT max(clock) FROM memory_unread")):
            times.append((clock >> 16) / 1000 + QUIET_SECONDS)
        for run in brain.conversations.open_runs():
            if not brain.conversations.paused(run.conversation):  # one that still runs has met a fault
                times.append(now + STUCK_SECONDS if run.status == "running" else run.alarm)
        if db.value(
            "SELECT 1 FROM letters UNION ALL SELECT 1 FROM outbox_deliveries WHERE held = 'quiet-hours'"
        ):
            times.append(now + STUCK_SECONDS)
        times.append(self._duty.due())
        times += [now + TROUBLE_SECONDS] * bool(self.trouble)
        times += [now + SANDBOX_SECONDS] * bool(self._sandbox_trouble)
        # What was due before this round and is still there cannot be done now, so it must not spin.
        return min(
            (t if t > self._tended else now + STUCK_SECONDS for t in times if t is not None), default=None
        )

    async def _go_round(self) -> None:
        brain, loop = self._brain, asyncio.get_running_loop()
        looked = loop.time()
        while True:
            if loop.time() - looked > LOOK_SECONDS:
                self._rung, looked = True, loop.time()
                brain.claim.renew()
                if brain.claim.is_revoked():  # a task of hours must not outlast its brain's revocation
                    self.trouble = ""
                    return
            if self._rung:
                self._rung = False
                await self._take_in()
            head = self._journal.head()
            quiet = await self._tend()
            if brain.runner.busy:
                await pause(self._flag, 1)
                await brain.runner.linger(GATHER_SECONDS)
            elif quiet and not self._rung and head == self._journal.head():
                return

    async def _take_in(self) -> None:
        brain, self.trouble = self._brain, ""
        if brain.peers() is not None:
            self.trouble = await self._try(self._take_letters)  # first, so that an order sees them
        for name, sealed in brain.claim.orders():
            answer = await orders.obey(orders.Order(brain, name, self._relay), sealed)
            brain.mirror.flush()
            self._note_seat()
            brain.claim.answer(name, answer)
        self._note_seat()
        if self._sandbox and brain.peers() is not None and not (self.trouble or self._sandbox_trouble):
            self._sandbox_trouble = await self._try(self._sandbox.tend)

    def _note_seat(self) -> None:
        pairing = self._brain.devices.roster.pairing()
        self._brain.claim.note_seat(pairing.seat if pairing else None)

    async def _take_letters(self) -> None:
        """Without a greeting, whose answer would wake this home again, and so on for ever."""
        while await self._brain.devices.exchange.receive():
            self._brain.mirror.flush()  # the next request tells the relay to erase them

    async def _tend(self) -> bool:
        """Whether no run was under way, so that all has been seen to."""
        brain, self._tended = self._brain, self._journal.now()
        brain.sentinel.approvals.expire()
        self._duty.take_next()
        brain.work.tend()
        if quiet := not brain.runner.busy:
            self._tell_of_watches()
            brain.memory.finish_forgetting()
            await self._learning.learn_if_quiet()
            open_runs = [run.id for run in brain.conversations.open_runs()]
            retention.trim_some(self._journal, brain.config().retention, open_runs)
        await self._push(wait=quiet)
        if not self.trouble:
            self.trouble = await self._try(brain.devices.exchange.send)
        return quiet

    async def _push(self, *, wait: bool) -> None:
        """Beside the runs, so that no reminder waits for a long task, and no task for a slow push service."""
        if self._pushing and (wait or self._pushing.done()):
            await self._pushing
            self._pushing = None
        if wait:
            await self._brain.outbox.deliver()
        elif not self._pushing:
            self._pushing = asyncio.create_task(self._brain.outbox.deliver())

    def _tell_of_watches(self) -> None:
        """A brain sleeps between its times, and has no files and no browser."""
        for item in self._brain.work.routines.shelf.among("on"):
            trigger = item.now.trigger
            if item.here and trigger and trigger.kind != "webhook":
                self._brain.outbox.post(
                    "failure",
                    f"“{item.now.name}” is not being watched",
                    f"A hosted brain cannot watch for that: run gillie device move {item.id} on a computer.",
                    key=f"unwatched {item.event.id}",
                    about=item.id,
                    labels=item.labels,
                    sources=[item.event.id],
                )

    async def _try(self, step: Callable[[], Awaitable[None]]) -> str:
        """Gives what went wrong. While a service is down, the model and the owner's orders go on."""
        try:
            await step()
        except StorageError:
            raise
        except GillieError as error:
            log.warning("Home %s: %s", self._brain.claim.home, error)
            return str(error)
        return ""
