"""Starting, moving on, stopping and pausing runs, from any process that has the journal open."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Sequence

from gillie.agent.conversations import Conversations, Run
from gillie.agent.direct import Direct
from gillie.agent.feed import Fault, Feed, Piece
from gillie.agent.loop import Loop, Parts
from gillie.agent.waking import Waking
from gillie.core import sharing
from gillie.core.charters import CHAT, Charter, is_group, whole
from gillie.core.clients import is_client
from gillie.core.errors import GillieError, StorageError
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
RETRY_SECONDS = 300  # after a fault, for a run that nobody is there to resume
OVERDUE = "Unfinished, since it took more than {:g} minutes: give it less to do, or more time."
CLEARED = "The model starts afresh here. Everything before stays in the journal."
NOT_A_CHAT = "That is another agent's call: approve or deny it, or write in a conversation of your own."
UNCLEAR = "Not done: the agent was asked which time it means."

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, journal: Journal, parts: Parts, after_work: Callable[[str], None]) -> None:
        """`after_work` is told of a conversation whose run has ended or waits, and may begin its next."""
        self._journal, self._parts, self._after_work = journal, parts, after_work
        self.conversations = Conversations(journal)
        self.feed = Feed(journal)
        self.direct = Direct(journal, self.conversations, self.begin, parts.zone)
        self._waking = Waking(journal, self.conversations, parts.zone)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._retries: dict[str, float] = {}

    async def receive(
        self,
        conversation: str,
        message: OwnerMessage,
        labels: Labels = NO_LABELS,
        notices: Sequence[Payload] = (),
    ) -> str:
        """Put a message on disk and give its run: the open one, which it steers, or a new one."""
        if is_client(conversation):
            raise GillieError(NOT_A_CHAT)
        if is_group(conversation):
            raise GillieError("That conversation is a group's: write there in the chat app.")
        while True:
            with self._journal.db.transaction():
                if message.key and (known := self.conversations.run_of_message(conversation, message.key)):
                    return known
                run = self.conversations.open_run(conversation)
                if not (run and run.stopping):
                    run_id = run.id if run else self.begin(conversation)
                    self._journal.append(message, labels, conversation=conversation, run=run_id)
                    for payload in notices:
                        self._journal.append(payload, conversation=conversation, run=run_id)
                    return run_id
            await self.advance(conversation)  # a message must not be stopped along with the old run

    def retry(self, conversation: str) -> None:
        """Start anew where the last run found no model to answer."""
        with self._journal.db.transaction():
            if (
                (run := self.conversations.last_run(conversation))
                and run.retry
                and run.here
                and self.conversations.charter(run) is CHAT
            ):
                self.begin(conversation)

    def begin(self, conversation: str, charter: Charter | None = None) -> str:
        """Without a charter, the run keeps that of the one before."""
        if conversation != whole(conversation):
            raise GillieError("That sub-agent has ended: write in the conversation that called on it.")
        if charter is None and (last := self.conversations.last_run(conversation)):
            charter = self.conversations.charter(last)
        started = RunStarted(charter=None if charter is CHAT else charter)
        return self._journal.append(started, conversation=conversation, run=new_id()).run

    def stop(self, conversation: str, failure: str = "") -> Run | None:
        """With its sub-agents."""
        with self._journal.db.transaction():
            run = self.conversations.open_run(conversation)
            for each in (run, *self.conversations.parts(run.id)) if run else ():
                if each.ended is None and not each.stopping:
                    self._journal.append(
                        StopRequested(failure=failure), conversation=each.conversation, run=each.id
                    )
        return run

    def clear(self, conversation: str) -> str:
        """A run of its own that empties the prompt. The journal keeps everything."""
        if self.conversations.open_run(conversation):
            raise GillieError("A run is still open in this conversation: send /stop first.")
        self._journal.append(ContextCleared(everything=True), conversation=conversation)
        run = self.begin(conversation)
        for payload in (Notice(text=CLEARED), RunEnded(status="done")):
            self._journal.append(payload, conversation=conversation, run=run)
        return run

    def set_paused(self, paused: bool, conversation: str = "") -> None:
        """Pausing everything cuts into a step. Pausing one conversation lets its step end."""
        if paused != self.conversations.held(conversation):
            rank = sharing.next_rank(self.conversations.rank_of_pause(conversation), self._journal.now())
            self._journal.append(PauseSet(paused=paused, rank=rank), conversation=conversation)

    def start(self, conversation: str) -> asyncio.Task[None]:
        """`advance` in the background, once for each conversation. A failure goes to the feed."""
        if conversation not in self._tasks:
            self.feed.faults.pop(conversation, None)
            self._tasks[conversation] = asyncio.create_task(self._attend(conversation))
        return self._tasks[conversation]

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def has_alarm(self) -> bool:
        """Whether `start_all` has something to do only because time has passed."""
        now = self._journal.now()
        return self.conversations.has_alarm(now) or any(time <= now for time in self._retries.values())

    def start_all(self) -> list[asyncio.Task[None]]:
        """Take up each run that can go on: after a crash, a pause, a wait, or another process's death."""
        for conversation in [name for name, time in self._retries.items() if time <= self._journal.now()]:
            del self._retries[conversation]
            self.feed.faults.pop(conversation, None)
        return [
            self.start(run.conversation)
            for run in self.conversations.open_runs()
            if (self._can_move(run) or self._waking.wake(run)) and run.conversation not in self.feed.faults
        ]

    async def advance(self, conversation: str) -> None:
        """Return once the run has ended or waits. While another process holds it, look on."""
        while run := self.conversations.open_run(conversation):
            if self._can_move(run):
                if await self._take_turn(run):
                    continue
            elif self._waking.wake(run):
                continue
            elif not self._start_parts(run):
                return
            await asyncio.sleep(LOOK_SECONDS)

    async def linger(self, seconds: float) -> None:
        """Let the work that this process has begun come to rest, if it does so in time."""
        if self._tasks:
            await asyncio.wait(list(self._tasks.values()), timeout=seconds)

    async def close(self) -> None:
        """Leave open runs as they are, for the next start to carry on."""
        await _cancel(*self._tasks.values())
        self.feed.close()

    async def _take_turn(self, run: Run) -> bool:
        """False while another process holds the run."""
        with try_lease(self._journal, run.conversation, run.id) as lease:
            if not (lease and self.conversations.open_run(run.conversation) == run):
                return False
            await self._work(lease)
            if self.conversations.run(run.id).ended:
                await self._end_parts(run)
            self._after_work(run.conversation)
        return True

    async def _end_parts(self, run: Run) -> None:
        for part in self.conversations.parts(run.id):
            if part.ended is None:
                self.stop(part.conversation)
                await self.advance(part.conversation)

    def _start_parts(self, run: Run) -> bool:
        moving = [part for part in self.conversations.parts(run.id) if self._can_move(part)]
        for part in moving:
            if fault := self.feed.faults.pop(part.conversation, None):
                raise GillieError(fault.text)
            self.start(part.conversation)
        return bool(moving)

    def _can_move(self, run: Run) -> bool:
        return run.status == "running" and (run.stopping or not self.conversations.paused(run.conversation))

    async def _attend(self, conversation: str) -> None:
        try:
            await self.advance(conversation)
            if conversation != whole(conversation):
                self.start(whole(conversation))
        except GillieError as error:
            self.feed.fail(Fault(conversation, str(error)))
            if self._is_unwatched(conversation):
                self._retries[conversation] = self._journal.now() + RETRY_SECONDS
        finally:
            del self._tasks[conversation]
            self.feed.wake()

    def _is_unwatched(self, conversation: str) -> bool:
        with contextlib.suppress(StorageError):  # the fault may be that the journal cannot be read
            run = self.conversations.open_run(conversation)
            return bool(run and self.conversations.charter(run) is not CHAT)
        return True

    async def _work(self, lease: Lease) -> None:
        """Take steps until the run rests. A stop or a pause cuts into the step under way."""
        run = self.conversations.run(lease.run)
        seconds, started = self.conversations.charter(run).seconds, self._journal.now()
        if run.id != whole(run.id) and self.conversations.run(whole(run.id)).ended:
            self.stop(run.conversation)  # a crash came between its caller's end and its own
        steps = asyncio.create_task(self._steps(lease))
        try:
            with self._journal.watch() as flag:
                steps.add_done_callback(lambda _: flag.set())
                while not steps.done() and (run.stopping or not self._interrupted(lease)):
                    await pause(flag, LOOK_SECONDS)
                    if seconds and self._journal.now() - started > seconds:
                        self.stop(run.conversation, OVERDUE.format(seconds / 60))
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
                while (
                    loop.thread.stopping or not self.conversations.paused(lease.conversation)
                ) and await _step(loop, lease):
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


async def _step(loop: Loop, lease: Lease) -> bool:
    if is_client(lease.conversation) and loop.thread.asked_owner:  # the question goes back to the client
        lease.record(RunEnded(status="failed", reason=UNCLEAR))
        return False
    return await loop.step()


async def _cancel(*tasks: asyncio.Task[None]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
