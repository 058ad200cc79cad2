"""One channel at work: polling and sending side by side, each with its own back-off."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Sequence

from gillie.channels import health
from gillie.channels.contract import Adapter, Batch, Incoming, NotSent, Unauthorized, Unknown, Wait
from gillie.channels.desk import Desk
from gillie.channels.events import Link, Moved
from gillie.channels.hearing import Hearing
from gillie.channels.sending import Sender
from gillie.channels.service import Channels
from gillie.core.errors import StorageError
from gillie.journal.store import pause

POLL_SECONDS = 30.0
HANG_SECONDS = 30.0  # beyond that, after which a poll is given up
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 60.0
SIGNED_OUT_PAUSE = 900.0  # services lock an account that keeps sending a wrong secret
LOOK_SECONDS = 1.0
HURRY_SECONDS = 2.0  # between two looks past a message that takes long
MOST_TRIES = 5  # for one incoming message, which must not hold up the others for ever
# Both must have passed, so that a long sleep does not use up the tries.
GIVE_UP_SECONDS, GIVE_UP_TRIES = 86_400, 20


class Line:
    def __init__(self, channels: Channels, desk: Desk, link: Link, adapter: Adapter) -> None:
        self._channels, self._link, self._adapter = channels, link, adapter
        self._journal, self._db = channels.journal, channels.journal.db
        self._hearing, self._sender = Hearing(channels, desk, link, adapter), Sender(channels, link, adapter)
        self._tries: Counter[tuple[str, str]] = Counter()
        self._back = asyncio.Event()  # a poll has worked after one had failed

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for work in (self._listen(), self._speak(), self._welcome()):
                tasks.create_task(work)

    async def _listen(self) -> None:
        loop, failures, seconds = asyncio.get_running_loop(), 0, 0.0  # the first poll proves it at once
        while True:
            began = loop.time()
            try:
                moved = await self._poll(seconds)
            except Exception as error:
                with contextlib.suppress(StorageError):
                    health.note_fault(self._channels, self._link, error)
                await asyncio.sleep(_pause(error, failures))
                failures, seconds = failures + 1, 0
                continue
            if failures:
                self._back.set()
            if seconds and not moved:  # an adapter that does not wait must not spin
                await asyncio.sleep(began + FIRST_PAUSE - loop.time())
            failures, seconds = 0, POLL_SECONDS

    def _cursor(self) -> str:
        return str(self._db.value("SELECT cursor FROM channels WHERE id = ?", (self._link.id,)) or "")

    async def _ask(self, cursor: str, seconds: float) -> Batch:
        try:
            async with asyncio.timeout(seconds + HANG_SECONDS):
                return await self._adapter.poll(cursor, seconds)
        except TimeoutError:
            raise NotSent(f"{self._adapter.title} does not answer: check the network.") from None

    async def _poll(self, seconds: float) -> bool:
        cursor = self._cursor()
        batch = await self._ask(cursor, seconds)
        head = self._journal.head()
        await self._take(batch.messages)
        self._hearing.groups.feed()
        self._move(batch, journalled=bool(batch.messages) and self._journal.head() != head)
        return batch.cursor != cursor

    async def _take(self, messages: Sequence[Incoming]) -> None:
        for message in messages:
            key = message.chat, message.id
            patient = self._tries[key] < MOST_TRIES
            try:
                async with self._looking_past(message):
                    await self._hearing.take(message, patient)
            except (StorageError, Unauthorized, Wait):
                raise
            except Exception as error:
                if patient and isinstance(error, NotSent | Unknown):
                    self._tries[key] += 1
                    raise
                self._channels.explain(self._link, error)  # which logs it, if it is a bug

    @contextlib.asynccontextmanager
    async def _looking_past(self, message: Incoming) -> AsyncIterator[None]:
        """A download or a transcription can take minutes. Only in a chat does anyone wait for an answer."""
        slow = message.attachments and self._adapter.traits.approves
        looking = [asyncio.create_task(self._hurry())] if slow else []
        try:
            yield
        finally:
            for task in looking:
                task.cancel()
            await asyncio.gather(*looking, return_exceptions=True)

    async def _hurry(self) -> None:
        """From the old cursor, since a newer one lets the service drop what is not dealt with yet."""
        while True:
            await asyncio.sleep(HURRY_SECONDS)
            try:
                self._hearing.hurry((await self._ask(self._cursor(), 0)).messages)
                health.note_poll(self._channels, self._link)
            except Exception as error:
                self._channels.explain(self._link, error)
                await asyncio.sleep(_pause(error, 1))

    def _move(self, batch: Batch, journalled: bool) -> None:
        self._tries.clear()
        with self._db.transaction(durable=journalled):
            if journalled:
                self._journal.append(Moved(channel=self._link.id, cursor=batch.cursor))
            self._db.run("UPDATE channels SET cursor = ? WHERE id = ?", (batch.cursor, self._link.id))
            health.note_poll(self._channels, self._link)

    async def _speak(self) -> None:
        failures = 0
        with self._journal.watch() as flag:
            while True:
                if self._sender.rest() or not (entry := self._channels.queue.next(self._link)):
                    await pause(flag, LOOK_SECONDS)
                    continue
                if failures >= GIVE_UP_TRIES and self._journal.now() - entry.time > GIVE_UP_SECONDS:
                    self._sender.give_up(entry)
                    continue
                self._back.clear()
                try:
                    await self._sender.deliver(entry.id)
                    failures = 0
                except Wait:
                    pass
                except NotSent as error:
                    await pause(self._back, _pause(error, failures))
                    failures += 1

    async def _welcome(self) -> None:
        """The owner may have sent an invitation before asking for a code."""
        seen = ""
        while True:
            if (code := self._channels.people.open_code(self._link)) not in ("", seen):
                try:
                    async with asyncio.timeout(POLL_SECONDS + HANG_SECONDS):
                        await self._take(await self._adapter.invitations())
                    seen = code
                except Exception as error:
                    self._channels.explain(self._link, error)
                    await asyncio.sleep(_pause(error, 3))
            await asyncio.sleep(LOOK_SECONDS)


def _pause(error: Exception, failures: int) -> float:
    if isinstance(error, Wait):
        return error.seconds
    if isinstance(error, Unauthorized) and failures:
        return SIGNED_OUT_PAUSE
    return min(FIRST_PAUSE * (1 << min(failures, 20)), LONGEST_PAUSE)
