"""Queueing messages for the owner."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from gillie.core.errors import NotFound
from gillie.core.events import MAIN, Event, MessageKind, Told
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.records import Json, new_id, well_formed
from gillie.core.settings import OutboxSettings, Settings
from gillie.journal.store import Journal
from gillie.outbox import holding
from gillie.outbox.courier import LOOK_SECONDS, Courier
from gillie.outbox.events import Channel, Queued, Released, Routed
from gillie.outbox.pushes import Chats
from gillie.outbox.subscriptions import Secrets, Subscriptions

PATIENCE_SECONDS = 40


class Outbox:
    def __init__(
        self,
        journal: Journal,
        settings: Callable[[], Settings],
        zone: Callable[[], ZoneInfo],
        secrets: Secrets,
        environment: Mapping[str, str],
        is_welcome: Callable[[str], bool] = lambda holder: True,
        chats: Chats | None = None,
    ) -> None:
        self.journal, self._db, self._zone = journal, journal.db, zone
        self.settings: Callable[[], OutboxSettings] = lambda: settings().outbox
        self.subscriptions = Subscriptions(secrets, environment, is_welcome)
        self._courier = Courier(
            journal, self.settings, self.is_quiet, secrets, self.subscriptions, environment, chats
        )
        self.switched_on = self._courier.switched_on

    def post(
        self,
        kind: MessageKind,
        title: str,
        text: str = "",
        *,
        key: str,
        about: str = "",
        conversation: str = MAIN,
        labels: Labels = NO_LABELS,
        sources: Sequence[str] = (),
        only: Channel | None = None,
    ) -> str:
        """Queue a message, once for each key, and give its id. It joins the caller's transaction."""
        with self._db.transaction():
            if known := self._db.value("SELECT message FROM outbox_keys WHERE key = ?", (key,)):
                return str(known)
            words = Queued(
                id=new_id(), kind=kind, title=well_formed(title), text=well_formed(text), about=about
            )
            queued = self.journal.append(words, labels, sources, conversation=conversation)
            routed = self._route(words, key, (only,) if only else self._channels())
            self.journal.append(routed)
            if routed.held != "speak" and "app" in routed.channels:
                self._tell(queued, words)
        return words.id

    def echo(self, event: Event, told: Told) -> None:
        """On the desktop alone: the chat has it already, and the device that told it sends the pushes."""
        if self.settings().desktop:
            words = Queued(id=new_id(), **told.model_dump(exclude={"message"}))
            self.journal.append(words, event.labels, [event.id], conversation=event.conversation)
            self.journal.append(self._route(words, f"told {event.id}", ("app", "desktop")))

    def has(self, key: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM outbox_keys WHERE key = ?", (key,)))

    def delivery(self, message: str) -> list[Json]:
        """By channel: {channel, state, detail}."""
        return [
            {"channel": channel, "state": state, "detail": holding.REASONS.get(held, detail)}
            for channel, state, detail, held in self._deliveries(message)
        ]

    def held(self, message: str) -> str:
        """Why it, or only its pushes, is held back."""
        return next((held for *_, held in self._deliveries(message) if held), "")

    def find(self, message: str) -> tuple[Event, Queued]:
        message = well_formed(message.strip())
        for found in self._read("SELECT position FROM outbox_messages WHERE id = ?", (message,)):
            return found
        raise NotFound(f"There is no message {message[:40]}: gillie outbox lists them.")

    def listed(self, before: int, limit: int, held: bool = False) -> list[tuple[Event, Queued]]:
        """The newest first."""
        among = "outbox_deliveries WHERE state = 'held' AND" if held else "outbox_messages WHERE"
        query = f"SELECT DISTINCT position FROM {among} position < ? ORDER BY position DESC LIMIT ?"
        return self._read(query, (before, limit))

    async def deliver(self) -> None:
        """One round: try all that is due. With nothing due, it is one look-up."""
        await self._courier.round()

    async def send(self, message: str) -> None:
        """Release it, or try it again, on each channel that it has not reached."""
        with self._db.transaction():
            queued, words = self.find(message)
            states = dict.fromkeys(self._channels(), "")
            states |= {channel: state for channel, state, *_ in self._deliveries(words.id)}
            if channels := tuple(each for each, state in states.items() if state != "delivered"):
                self.journal.append(Released(message=words.id, channels=channels))
            if "app" in channels:
                self._tell(queued, words)
        await self._see_tried(queued.position)

    async def test(self) -> str:
        message = self.post(
            "reminder", "A test from Gillie", "This is how Gillie reaches you.", key=f"test:{new_id()}"
        )
        await self.send(message)  # even on a channel that rests after a failure
        return message

    async def _see_tried(self, position: int) -> None:
        """Another process may hold a channel, and then the result is that one's to record."""
        untried = "SELECT 1 FROM outbox_deliveries WHERE position = ? AND state = 'waiting' AND tries = 0"
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self.deliver()
                while self._db.value(untried, (position,)):
                    await asyncio.sleep(LOOK_SECONDS)
                    await self.deliver()

    def _route(self, words: Queued, key: str, channels: tuple[Channel, ...]) -> Routed:
        now = self._now()
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0, fold=0).timestamp()
        pushed = self._db.value(
            "SELECT count(*) FROM outbox_messages WHERE counted BETWEEN ? AND ?",
            (midnight, now.timestamp() + 1),
        )
        held = holding.hold(words.kind, self.settings(), now, pushed)
        counts = words.kind in holding.UNASKED and held in ("", "quiet-hours") and len(channels) > 1
        return Routed(
            message=words.id,
            key=key,
            channels=channels,
            held=held,
            counted=now.timestamp() if counts else None,
        )

    def _tell(self, queued: Event, words: Queued) -> None:
        told = Told(message=words.id, kind=words.kind, title=words.title, text=words.text, about=words.about)
        self.journal.append(told, queued.labels, [queued.id], conversation=queued.conversation)

    def _channels(self) -> tuple[Channel, ...]:
        return ("app", *self.switched_on())

    def _deliveries(self, message: str) -> list[tuple[Channel, str, str, str]]:
        return self._db.run(
            "SELECT channel, state, detail, held FROM outbox_deliveries "
            "JOIN outbox_messages USING (position) WHERE id = ? ORDER BY channel",
            (message,),
        )

    def _read(self, positions: str, values: Sequence[object]) -> list[tuple[Event, Queued]]:
        events = self.journal.select(f"position IN ({positions}) ORDER BY position DESC", values)
        return [(each, each.payload) for each in events if isinstance(each.payload, Queued)]

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self.journal.now(), self._zone())

    def is_quiet(self) -> bool:
        return holding.is_quiet(self.settings().quiet_hours, self._now())
