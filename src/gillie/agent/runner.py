"""Starting, moving on, stopping and pausing runs, from any process that has the journal open."""

import asyncio
import logging
from collections.abc import Callable, Sequence

from gillie.agent.conversations import Conversations, Run
from gillie.agent.feed import Fault, Feed, Piece
from gillie.agent.loop import Loop, Parts
from gillie.core.errors import GillieError
from gillie.core.events import (
    ContextCleared,
    Notice,
    OwnerMessage,
    PauseSet,
    Payload,
    RunEnded,
    RunStarted,
    StopRequested,
)
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.messages import Delta
from gillie.core.records import new_id
from gillie.journal.leases import Lease, try_lease
from gillie.journal.store import Journal, pause

LOOK_SECONDS = 0.05  # between looks for another process's stop, or for its lease to come free
CLEARED = "The model starts afresh here. Everything before stays in the journal."

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, journal: Journal, parts: Parts, after_work: Callable[[], None]) -> None:
        """`after_work` is for what has to wait until a run has ended."""
        self._journal, self._parts, self._after_work = journal, parts, after_work
        self.conversations = Conversations(journal)
        self.feed = Feed(journal)
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def receive(
        self,
        conversation: str,
        message: OwnerMessage,
        labels: Labels = NO_LABELS,
        notices: Sequence[Payload] = (),
    ) -> str:
        """Put a message on disk and give its run: the open one, which it steers, or a new one."""
        while True:
            with self._journal.db.transaction():
                if message.key and (known := self.conversations.run_of_message(conversation, message.key)):
                    return known
                run = self.conversations.open_run(conversation)
                if not (run and run.stopping):
                    run_id = run.id if run else self._begin(conversation)
                    self._journal.append(message, labels, conversation=conversation, run=run_id)
                    for payload in notices:
                        self._journal.append(payload, conversation=conversation, run=run_id)
                    return run_id
            await self.advance(conversation)  # a message must not be stopped along with the old run

    def retry(self, conversation: str) -> None:
        """Start anew where the last run found no model to answer."""
        with self._journal.db.transaction():
            if (run := self.conversations.last_run(conversation)) and run.retry:
                self._begin(conversation)

    def stop(self, conversation: str) -> Run | None:
        with self._journal.db.transaction():
            run = self.conversations.open_run(conversation)
            if run and not run.stopping:
                self._journal.append(StopRequested(), conversation=conversation, run=run.id)
        return run

    def clear(self, conversation: str) -> str:
        """A run of its own that empties the prompt. The journal keeps everything."""
        if self.conversations.open_run(conversation):
            raise GillieError("A run is still open in this conversation: send /stop first.")
        self._journal.append(ContextCleared(everything=True), conversation=conversation)
        run = self._begin(conversation)
        for payload in (Notice(text=CLEARED), RunEnded(status="done")):
            self._journal.append(payload, conversation=conversation, run=run)
        return run

    def set_paused(self, paused: bool) -> None:
        if paused != self.conversations.paused():
            self._journal.append(PauseSet(paused=paused))

    def start(self, conversation: str) -> asyncio.Task[None]:
        """`advance` in the background, once for each conversation. A failure goes to the feed."""
        if conversation not in self._tasks:
            self.feed.faults.pop(conversation, None)
            self._tasks[conversation] = asyncio.create_task(self._attend(conversation))
        return self._tasks[conversation]

    def start_all(self) -> None:
        """Take up each run that can go on: after a crash, a pause, or another process's death."""
        for run in self.conversations.open_runs():
            if self._can_move(run) and run.conversation not in self.feed.faults:
                self.start(run.conversation)

    async def advance(self, conversation: str) -> None:
        """Return once the run has ended or waits. While another process holds it, look on."""
        while (run := self.conversations.open_run(conversation)) and self._can_move(run):
            with try_lease(self._journal, conversation, run.id) as lease:
                if lease and self.conversations.open_run(conversation) == run:
                    await self._work(lease)
                    self._after_work()
                    continue
            await asyncio.sleep(LOOK_SECONDS)

    async def close(self) -> None:
        """Leave open runs as they are, for the next start to carry on."""
        await _cancel(*self._tasks.values())
        self.feed.close()

    def _begin(self, conversation: str) -> str:
        return self._journal.append(RunStarted(), conversation=conversation, run=new_id()).run

    def _can_move(self, run: Run) -> bool:
        return run.status == "running" and (run.stopping or not self.conversations.paused())

    async def _attend(self, conversation: str) -> None:
        try:
            await self.advance(conversation)
        except GillieError as error:
            self.feed.fail(Fault(conversation, str(error)))
        finally:
            del self._tasks[conversation]
            self.feed.wake()

    async def _work(self, lease: Lease) -> None:
        """Take steps until the run rests. A stop or a pause cuts into the step under way."""
        stopping = self.conversations.run(lease.run).stopping
        steps = asyncio.create_task(self._steps(lease))
        try:
            with self._journal.watch() as flag:
                steps.add_done_callback(lambda _: flag.set())
                while not steps.done() and (stopping or not self._interrupted(lease)):
                    await pause(flag, LOOK_SECONDS)
        finally:
            await _cancel(steps)
        if not steps.cancelled():
            steps.result()

    def _interrupted(self, lease: Lease) -> bool:
        return self.conversations.paused() or self.conversations.run(lease.run).stopping

    async def _steps(self, lease: Lease) -> None:
        def on_delta(delta: Delta) -> None:
            self.feed.say(Piece(lease.conversation, lease.run, delta, loop.thread.position))

        try:
            loop = Loop(self._parts, lease, on_delta)
            try:
                while (loop.thread.stopping or not self.conversations.paused()) and await loop.step():
                    self.feed.settle(lease.conversation)
            finally:
                await loop.jobs.cancel()
        except asyncio.CancelledError:
            on_delta(Delta("reset"))
            raise
        except GillieError:
            raise
        except Exception as error:
            log.exception("A run broke")
            reason = f"Gillie broke on a fault of its own ({type(error).__name__}): please report it."
            lease.record(RunEnded(status="failed", reason=reason))
        finally:
            self.feed.settle(lease.conversation)


async def _cancel(*tasks: asyncio.Task[None]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
