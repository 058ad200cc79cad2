"""Keeping and finding the to-dos, routines, tasks or goals. Each change is a whole new version."""

import json
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from gillie.core.errors import GillieError, NotFound
from gillie.core.events import Event
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.records import new_id, well_formed
from gillie.core.sharing import next_rank
from gillie.core.values import frozen
from gillie.journal.store import Journal
from gillie.routines.events import Version
from gillie.routines.office import OWNER, Source
from gillie.routines.tables import HERE

MOST_OPEN = 10_000  # of each kind

V = TypeVar("V", bound=Version)


@frozen
class Item(Generic[V]):
    id: str  # also that of its conversation
    now: V  # with the state and the next time as they have become since
    event: Event
    here: bool = True  # this device is its home

    @property
    def home(self) -> str:
        return self.now.home or self.event.device

    @property
    def labels(self) -> Labels:
        return self.event.labels


class Shelf(Generic[V]):
    def __init__(self, journal: Journal, kind: type[V]) -> None:
        self._journal, self._kind = journal, kind

    def find(self, name: str) -> Item[V] | None:
        return next(iter(self._select("id = ?", (well_formed(name).strip().lower(),))), None)

    def get(self, name: str) -> Item[V]:
        if found := self.find(name):
            return found
        kind = self._kind.kind
        raise NotFound(f"There is no {kind.replace('todo', 'to-do')} {name[:40]}: gillie {kind} lists them.")

    def among(self, *states: str, limit: int = MOST_OPEN) -> list[Item[V]]:
        """Those that were changed last, in the order in which they were made."""
        query = "SELECT position, id FROM work WHERE kind = ? AND state = ? ORDER BY position DESC LIMIT ?"
        rows = [
            row for state in states for row in self._journal.db.run(query, (self._kind.kind, state, limit))
        ]
        latest = json.dumps([name for _, name in sorted(rows, reverse=True)[:limit]])
        return self._select("id IN (SELECT value FROM json_each(?)) ORDER BY first", (latest,))

    def add(self, version: V, source: Source = OWNER) -> Item[V]:
        """Once for each tool call."""
        if source.call and (made := self.made_by(source.call)):
            return made
        query = "SELECT count(*) FROM work WHERE kind = ? AND state IN ('open', 'on', 'off')"
        if self._journal.db.value(query, (self._kind.kind,)) >= MOST_OPEN:
            raise GillieError(f"There are {MOST_OPEN:,} of these already: finish or remove some first.")
        version = version.model_copy(update={"tells": source.conversation or version.tells})
        return self._put(f"{self._kind.kind}-{new_id(6)}", version, source, NO_LABELS, [])

    def change(self, item: Item[V], source: Source = OWNER, *, anew: bool = False, **changes: Any) -> Item[V]:
        """With `anew`, its words are all new, so it does not keep the labels of the old ones."""
        version = item.now.model_copy(update=changes)
        return self._put(item.id, version, source, NO_LABELS if anew else item.labels, [item.event.id])

    def move(self, item: Item[V], home: str, **changes: Any) -> Item[V]:
        version = item.now.model_copy(update=changes)
        return self._put(item.id, version, OWNER, item.labels, [item.event.id], home)

    def keep_own(self, item: Item[V]) -> None:
        """An edit here that a move did not know of is made again, at the new home."""
        where = "conversation = ? AND type = ? AND NOT afar ORDER BY position DESC LIMIT 1"
        for own in self._journal.select(where, (item.id, self._kind.type)):
            if isinstance(own.payload, self._kind) and own.payload.rank > item.now.rank:
                self._put(item.id, own.payload, OWNER, own.labels, [own.id], again=True)

    def made_by(self, call: str) -> Item[V] | None:
        name = self._journal.db.value("SELECT id FROM work_calls WHERE call = ?", (call,))
        return self.find(name) if name else None

    def before(self, call: str) -> V | None:
        """What a tool call changed, as it was. Raises `GillieError` if that has been changed again."""
        [(position, before, state, due)] = self._journal.db.run(
            "SELECT position, before, state, next FROM work_calls WHERE call = ?", (call,)
        )
        item = self.made_by(call)
        if before and item and item.event.position != position:
            raise GillieError("It has been changed again since, so it stays as it is.")
        version = self._journal.payload(before, self._kind) if before else None
        # With the time that it had come to, or what has rung since that version would ring again.
        return version and version.model_copy(update={"state": state, "next": due})

    def _put(
        self,
        name: str,
        version: V,
        source: Source,
        labels: Labels,
        sources: list[str],
        to: str = "",
        again: bool = False,
    ) -> Item[V]:
        db = self._journal.db
        rows = db.run("SELECT home, term, rank FROM work WHERE id = ?", (name,))
        home, term, rank = rows[0] if rows else ("", 0, 0)
        # A move is no edit, so it keeps the rank. So does an edit that is put back after one.
        rank = version.rank if version.rank and (to or again) else next_rank(rank, self._journal.now())
        standing = {"home": to or home, "term": term + bool(to), "rank": rank}
        version = version.model_copy(update={"call": source.call, **standing})
        sources = [*filter(None, [source.reply]), *sources]
        event = self._journal.append(version, labels | source.labels, sources, conversation=name)
        return Item(name, version, event, not db.value("SELECT 1 FROM others WHERE id = ?", (version.home,)))

    def _select(self, where: str, values: Sequence[Any]) -> list[Item[V]]:
        # The plus keeps SQLite from going through all that there ever were of this kind.
        query = f"SELECT id, state, next, position, {HERE} FROM work WHERE +kind = ? AND {where}"
        rows = self._journal.db.run(query, (self._kind.kind, *values))
        wanted = json.dumps([position for *_, position, _ in rows])
        found = self._journal.select("position IN (SELECT value FROM json_each(?))", (wanted,))
        events = {event.position: event for event in found}
        return [
            Item(name, event.payload.model_copy(update={"state": state, "next": due}), event, bool(here))
            for name, state, due, position, here in rows
            if (event := events[position]) and isinstance(event.payload, self._kind)
        ]
