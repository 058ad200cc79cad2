"""Adding events, reading them back, and keeping the tables that are derived from them."""

import asyncio
import contextlib
import json
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from gillie.core.errors import StorageError
from gillie.core.events import PAYLOADS, ContentErased, ContentTrimmed, Event, Payload, Receipt
from gillie.core.labels import NO_LABELS, Label, Labels
from gillie.core.records import new_id, well_formed
from gillie.core.values import frozen
from gillie.home import occupancy
from gillie.home.folder import Home
from gillie.home.locks import lock
from gillie.journal import trimming
from gillie.journal.chain import Envelope, content_hash
from gillie.journal.database import Database, open_journal
from gillie.journal.migrations import migrate

PAGE = 200
READABLE = f"coalesce(body, {trimming.STAND_IN}, outline)"  # of a row of `events` with its `contents`

P = TypeVar("P", bound=Payload)


@frozen
class Projection:
    """Tables that follow from events. Raise `version` after any change, and they are built anew."""

    name: str
    version: int
    schema: str
    follows: tuple[type[Payload], ...]
    apply: Callable[[Database, Event], None]
    erase: Callable[[Database, Event], None] | None = None  # takes an event's personal text out again
    shared: tuple[type[Payload], ...] = ()  # those of `follows` that it also takes from afar

    def takes(self, event: Event) -> bool:
        return isinstance(event.payload, self.shared if event.afar else self.follows)


_TRIMMING = Projection("trimming", 1, trimming.SCHEMA, trimming.FOLLOWS, trimming.apply, shared=(Receipt,))


class Journal:
    """Any number of processes may have one journal open. Each uses it from a single thread."""

    def __init__(
        self,
        home: Home,
        projections: Sequence[Projection] = (),
        now: Callable[[], float] = time.time,
        on_open: Callable[[Database], None] = lambda db: None,
    ) -> None:
        self.home, self.now = home, now
        self._projections = (_TRIMMING, *projections)  # first, since reading an event needs it
        self._takers: dict[tuple[type, bool], list[Projection]] = {}
        self._watchers: set[asyncio.Event] = set()
        with contextlib.ExitStack() as stack, lock(home.lock("journal"), seconds=120):
            if home.incoming.exists() or home.staging.exists():
                from gillie.home import swapping

                swapping.finish(home)
            self._seat = stack.enter_context(occupancy.seat(home))
            self.db = stack.enter_context(contextlib.closing(open_journal(home)))
            on_open(self.db)
            migrate(self.db, before=self._back_up)
            self.device = self._this_device()
            self._rebuild_outdated()
            self._held = stack.pop_all()

    def append(
        self,
        payload: Payload,
        labels: Labels = NO_LABELS,
        sources: Sequence[str] = (),
        durable: bool = True,
        *,
        conversation: str = "",
        run: str = "",
    ) -> Event:
        """`sources` are the events that the content derives from, for forgetting to follow."""
        body, salt, lineage, marks = (
            _encode(payload),
            os.urandom(16),
            " ".join(sources),
            " ".join(sorted(labels)),
        )
        content = content_hash(salt, lineage, body.encode())
        with self.db.transaction(durable):
            [(seq, clock, previous)] = self.db.run("SELECT seq + 1, clock, head FROM devices WHERE here")
            clock = max(clock + 1, int(self.now() * 1000) << 16)
            envelope = Envelope(
                self.device,
                seq,
                clock,
                payload.type,
                payload.version,
                conversation,
                run,
                marks,
                content,
                previous,
            )
            position = self.db.value(
                "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) RETURNING position",
                envelope,
            )
            self.db.run(
                "INSERT INTO contents VALUES (?, 'present', ?, ?, ?, ?, NULL)",
                (position, marks, lineage, salt, body),
            )
            self.db.run(
                "UPDATE devices SET seq = ?, clock = ?, head = ? WHERE here", (seq, clock, envelope.hash())
            )
            event = Event(
                position, f"{self.device}:{seq}", clock, payload.type, conversation, run, labels, payload
            )
            self.project(event)
        return event

    def project(self, event: Event) -> None:
        """Bring the tables and the watchers up to an event that has just been stored."""
        original = self.find(event.payload.event) if isinstance(event.payload, ContentTrimmed) else None
        if (kind := (type(event.payload), event.afar)) not in self._takers:
            self._takers[kind] = [each for each in self._projections if each.takes(event)]
        for projection in self._takers[kind]:
            projection.apply(self.db, event)
        if original and original.payload is None:
            self._project_late(original.position)
        for watcher in self._watchers:
            watcher.set()

    def erase(self, events: Sequence[Event]) -> None:
        """Remove their contents, also from the tables. The bytes leave the disk with `purge`."""
        with self.db.transaction():
            slim = json.dumps(trimming.stand_ins(self.db, [event.position for event in events]))
            events = [*events, *self.select("position IN (SELECT value FROM json_each(?))", (slim,))]
            for event in events:
                for projection in self._projections:
                    if projection.erase and projection.takes(event):
                        projection.erase(self.db, event)
                trimming.blank(self.db, event.position)
            for start in range(0, len(events), PAGE):
                self.append(ContentErased(events=tuple(event.id for event in events[start : start + PAGE])))

    def trim(self, event: Event, slim: Receipt) -> None:
        """Erase a receipt's content, and have `slim` read in its place from now on."""
        self.append(ContentTrimmed(event=event.id, body=_encode(slim)), event.labels, [event.id])

    def purge(self) -> None:
        """Rewrite the file and empty its log. Even with `secure_delete`, pages keep copies of moved rows."""
        self.db.run("VACUUM")
        if any(busy for busy, _, _ in self.db.run("PRAGMA wal_checkpoint(TRUNCATE)")):
            raise StorageError(f"Another program keeps reading {self.db.path}: close it, then try again.")

    def head(self) -> int:
        """The position of the newest event."""
        return int(self.db.value("SELECT max(position) FROM events") or 0)

    def heads(self) -> dict[str, int]:
        """How far each device's chain has come here."""
        return dict(self.db.run("SELECT id, seq FROM devices WHERE seq"))

    def after(
        self,
        position: int,
        conversation: str | None = None,
        until: int | None = None,
        blank: str = "0",
        *,
        afar: bool = True,
    ) -> Iterator[Event]:
        """Events in order, read a page at a time."""
        where = "position > ?1 AND position <= ?2" + (" AND conversation = ?3" if conversation else "")
        where += "" if afar else " AND NOT afar"
        values = [1 << 62 if until is None else until, *([conversation] if conversation else [])]
        while True:
            page = self.select(f"{where} ORDER BY position LIMIT {PAGE}", (position, *values), blank)
            yield from page
            if len(page) < PAGE:
                return
            position = page[-1].position

    def select(self, where: str, values: Sequence[Any] = (), blank: str = "0") -> list[Event]:
        """Events for which the condition `blank` holds come without their content, which saves reading it."""
        rows = self.db.run(
            "SELECT position, device || ':' || seq, clock, type, conversation, run, events.labels, version, "
            f"iif({blank}, NULL, {READABLE}), afar "
            f"FROM events LEFT JOIN contents USING (position) WHERE {where}",
            values,
        )
        return [decode(*row) for row in rows]

    def find(self, event_id: str) -> Event | None:
        device, _, seq = event_id.partition(":")
        return next(iter(self.select("device = ? AND seq = ?", (device, seq))), None)

    def payload(self, position: int, kind: type[P]) -> P | None:
        """The content of the event that a projection points to, unless it is gone."""
        events = self.select("position = ?", (position,))
        return events[0].payload if events and isinstance(events[0].payload, kind) else None

    @contextlib.contextmanager
    def watch(self) -> Iterator[asyncio.Event]:
        """A flag that is set by each event of this process. Those of others are found by looking."""
        flag = asyncio.Event()
        self._watchers.add(flag)
        try:
            yield flag
        finally:
            self._watchers.remove(flag)

    def rebuild(self, projection: Projection) -> None:
        types = json.dumps([kind.type for kind in projection.follows])
        shared = {kind.type for kind in projection.shared}
        with self.db.transaction():
            for table in re.findall(r"CREATE (?:VIRTUAL )?TABLE (\w+)", projection.schema):
                self.db.run(f"DROP TABLE IF EXISTS {table}")
            self.db.run(projection.schema)
            position = 0
            while page := self.select(
                f"position > ? AND type IN (SELECT value FROM json_each(?)) ORDER BY position LIMIT {PAGE}",
                (position, types),
            ):
                for event in page:
                    if not event.afar or event.type in shared:
                        projection.apply(self.db, event)
                position = page[-1].position
            self.db.run("REPLACE INTO projections VALUES (?, ?)", (projection.name, projection.version))

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """Refuse if another process has the home open, and keep all others out for the block."""
        with lock(self.home.lock("journal"), seconds=120):
            occupancy.insist_on_being_alone(self.home, self._seat)
            yield

    def close(self) -> None:
        self._held.close()

    def _back_up(self) -> None:
        from gillie.journal.backups.shelving import shelve

        shelve(self.home, self.db, "upgrade", self.now())

    def _project_late(self, position: int) -> None:
        """An event came from elsewhere without its content, and its stand-in has only now followed."""
        [event] = self.select("position = ?", (position,))
        for projection in self._projections:
            if projection is not _TRIMMING and projection.takes(event):
                projection.apply(self.db, event)
                # That was out of order, which the next start puts right.
                self.db.run("DELETE FROM projections WHERE name = ?", (projection.name,))

    def _rebuild_outdated(self) -> None:
        built = dict(self.db.run("SELECT name, version FROM projections"))
        if outdated := [each for each in self._projections if built.get(each.name) != each.version]:
            with self.db.transaction():  # one flush, since a new home has all of them to build
                for projection in outdated:
                    self.rebuild(projection)

    def _this_device(self) -> str:
        device = self.db.value("SELECT id FROM devices WHERE here")
        if device is None:
            device, tomorrow = new_id(), int(time.time() + 86_400) * 1000 << 16
            # After a restore, its clock goes on from the others', unless one of them is plainly wrong.
            self.db.run(
                "INSERT INTO devices SELECT ?, 1, 0, coalesce(max(clock), 0), x'' "
                "FROM devices WHERE clock < ?",
                (device, tomorrow),
            )
        return str(device)


async def pause(flag: asyncio.Event, seconds: float) -> None:
    """Wait until a flag of `Journal.watch` is set, or it is time to look for others' events."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await flag.wait()
    flag.clear()


def _encode(payload: Payload) -> str:
    try:
        return payload.model_dump_json()
    except PydanticSerializationError:
        return well_formed(json.dumps(payload.model_dump(), ensure_ascii=False, default=sorted))


def decode(
    position: int,
    event_id: str,
    clock: int,
    kind: str,
    conversation: str,
    run: str,
    labels: str,
    version: int,
    body: str | None,
    afar: int,
) -> Event:
    payload = None
    if body is not None and (known := PAYLOADS.get((kind, version))):
        with contextlib.suppress(ValidationError):  # `log --verify` reports damage; the rest stays usable
            payload = known.model_validate_json(body)
    return Event(position, event_id, clock, kind, conversation, run, _labels(labels), payload, bool(afar))


@lru_cache(maxsize=64)
def _labels(names: str) -> Labels:
    return frozenset(label for label in Label if label in names.split())
