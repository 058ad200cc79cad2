"""Taking what waits to the desktop, to ntfy, to browsers and to chat apps, and recording how that went."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from gillie.core.errors import GillieError
from gillie.core.events import Event
from gillie.core.settings import OutboxSettings
from gillie.home.locks import try_lock
from gillie.journal.store import PAGE, Journal
from gillie.outbox.events import Channel, Postponed, Queued, Quieted, Settled
from gillie.outbox.pushes import Chats, NotUp, Refused, Unavailable, compose
from gillie.outbox.subscriptions import Secrets, Subscriptions

PUSH_CHANNELS: tuple[Channel, ...] = ("desktop", "ntfy", "push", "chats")
MOST_APART = 3  # more than these go as one digest
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 5, 900
# Both must have passed, so that neither a long sleep nor a burst of messages uses up the tries.
GIVE_UP_SECONDS, GIVE_UP_TRIES = 86_400, 20
LATELY_SECONDS = 7 * 86_400
LOOK_SECONDS = 0.2

# A time further off than any pause was set by a clock that has since been put back.
_DUE = (
    "(EXISTS (SELECT 1 FROM outbox_deliveries WHERE state = 'waiting' AND channel = '{0}' AND due <= ?1) "
    "OR EXISTS (SELECT 1 FROM outbox_deliveries WHERE state = 'waiting' AND channel = '{0}' AND due > ?2))"
)
_LOOK = "SELECT EXISTS (SELECT 1 FROM outbox_deliveries WHERE held = 'quiet-hours'), " + ", ".join(
    map(_DUE.format, PUSH_CHANNELS)
)

log = logging.getLogger(__name__)


class Courier:
    def __init__(
        self,
        journal: Journal,
        settings: Callable[[], OutboxSettings],
        is_quiet: Callable[[], bool],
        secrets: Secrets,
        subscriptions: Subscriptions,
        environment: Mapping[str, str],
        chats: Chats | None,
    ) -> None:
        self._chats = chats
        self._journal, self._db, self._settings, self._is_quiet = journal, journal.db, settings, is_quiet
        self._secrets, self._subscriptions, self._environment = secrets, subscriptions, environment
        self._unrecorded: dict[Channel, tuple[Sequence[tuple[int, str]], str]] = {}

    def switched_on(self) -> list[Channel]:
        settings = self._settings()
        on = (
            settings.desktop,
            settings.ntfy_url,
            self._subscriptions.any(),
            self._chats and self._chats.are_on(),
        )
        return [channel for channel, is_on in zip(PUSH_CHANNELS, on, strict=True) if is_on]

    async def round(self) -> None:
        """While one channel is slow, the others go on taking what comes."""
        running: dict[Channel, asyncio.Task[None]] = {}
        try:
            while True:
                for channel in self._due():
                    if channel not in running:
                        running[channel] = asyncio.create_task(self._serve(channel))
                if running:
                    await asyncio.wait(running.values(), timeout=LOOK_SECONDS)
                for channel in [each for each, task in running.items() if task.done()]:
                    running.pop(channel).result()
                if not running:
                    return
        finally:
            for task in running.values():
                task.cancel()
            await asyncio.gather(*running.values(), return_exceptions=True)

    def _due(self) -> list[Channel]:
        now = self._journal.now()
        [(quieted, *due)] = self._db.run(_LOOK, (now, now + 2 * LONGEST_PAUSE_SECONDS))
        if quieted and not self._is_quiet():
            self._journal.append(Quieted(quiet=False), durable=False)
            return self._due()
        return [channel for channel, is_due in zip(PUSH_CHANNELS, due, strict=True) if is_due]

    async def _serve(self, channel: Channel) -> None:
        """Sending comes before recording, so a crash between them repeats a push and never loses one."""
        with try_lock(self._journal.home.lock(f"outbox-{channel}")) as alone:
            if not alone:
                return
            self._record_sent(channel)
            if channel not in self._due():
                return
            waiting = self._waiting(channel)
            if channel not in self.switched_on():
                self._settle(channel, waiting, "off", "It was switched off before the message went out.")
                return
            for batch in [waiting] if len(waiting) > MOST_APART else [[each] for each in waiting]:
                if not await self._try(channel, batch):
                    return

    def _waiting(self, channel: Channel) -> list[tuple[int, str]]:
        """All of them, due or not: if the channel works for one, it works for the others."""
        query = (
            "SELECT position, id, urgent FROM outbox_deliveries JOIN outbox_messages USING (position) "
            "WHERE state = 'waiting' AND channel = ?"
        )
        rows = self._db.run(query, (channel,))
        if not all(urgent for _, _, urgent in rows) and self._is_quiet():
            self._journal.append(Quieted(quiet=True), durable=False)
            rows = self._db.run(query, (channel,))
        return sorted((position, message) for position, message, _ in rows)

    async def _try(self, channel: Channel, batch: Sequence[tuple[int, str]]) -> bool:
        """Whether the channel is worth trying for the next."""
        found = (self._journal.select("position = ?", (position,)) for position, _ in batch)
        events = [each for [each] in found if isinstance(each.payload, Queued)]
        try:
            note = await self._send(channel, events)
        except Refused as error:
            self._settle(channel, batch, "failed", str(error))
        except GillieError as error:
            if isinstance(error, Unavailable) and not (isinstance(error, NotUp) and self._worked(channel)):
                self._settle(channel, batch, "unavailable", str(error))
                return True
            self._postpone(channel, str(error))
            return False
        except Exception as error:  # unrecorded, it would be tried again every second
            log.exception("Delivery to %s broke", channel)
            self._postpone(channel, f"Sending broke ({type(error).__name__}): please report this.")
            return False
        else:
            detail = f"In a digest of {len(batch)}. {note}".strip() if len(batch) > 1 else note
            self._unrecorded[channel] = batch, detail
            self._record_sent(channel)
        return True

    async def _send(self, channel: Channel, events: Sequence[Event]) -> str:
        if not events:
            raise Refused("The message's words are gone, so there is nothing to send.")
        if channel == "chats" and self._chats:
            return await self._chats.carry(events)
        if channel == "desktop":
            from gillie.outbox import desktop

            return await desktop.show(compose(events, leaves=False), self._environment)
        if channel == "push":
            from gillie.outbox import webpush

            return await webpush.publish(compose(events, leaves=True), self._subscriptions)
        from gillie.outbox import ntfy

        settings = self._settings()
        push = compose(events, leaves=True, words=settings.ntfy_text)
        await ntfy.publish(push, settings.ntfy_url, self._secrets.all())
        return ""

    def _record_sent(self, channel: Channel) -> None:
        """While the disk is full, this fails before each further try, so no push is sent again and again."""
        if channel in self._unrecorded:
            batch, detail = self._unrecorded[channel]
            self._settle(channel, batch, "delivered", detail)
            del self._unrecorded[channel]

    def _worked(self, channel: Channel) -> bool:
        query = "SELECT worked > ? FROM outbox_channels WHERE channel = ?"
        return bool(self._db.value(query, (self._journal.now() - LATELY_SECONDS, channel)))

    def _settle(
        self,
        channel: Channel,
        batch: Sequence[tuple[int, str]],
        state: Literal["delivered", "failed", "unavailable", "off"],
        detail: str,
    ) -> None:
        with self._db.transaction():
            for start in range(0, len(batch), PAGE):
                messages = tuple(message for _, message in batch[start : start + PAGE])
                self._journal.append(Settled(channel=channel, messages=messages, state=state, detail=detail))

    def _postpone(self, channel: Channel, detail: str) -> None:
        now = self._journal.now()
        failures = self._db.value("SELECT failures FROM outbox_channels WHERE channel = ?", (channel,))
        pause = min(FIRST_PAUSE_SECONDS << min(failures, 20), LONGEST_PAUSE_SECONDS)
        with self._db.transaction(durable=False):
            self._journal.append(Postponed(channel=channel, detail=detail, time=now, until=now + pause))
            hopeless = self._db.run(
                "SELECT position, id FROM outbox_deliveries JOIN outbox_messages USING (position) "
                "WHERE state = 'waiting' AND channel = ? AND tries >= ? AND failing_since <= ?",
                (channel, GIVE_UP_TRIES, now - GIVE_UP_SECONDS),
            )
            self._settle(channel, hopeless, "failed", detail)
