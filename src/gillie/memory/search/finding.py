"""Searching facts and past messages. The ranking is imported late, since most starts never need it."""

import itertools
import json
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from gillie.core.events import Event, ModelReplied, OwnerMessage
from gillie.core.labels import PRIVATE, Labels
from gillie.core.settings import Settings
from gillie.core.values import frozen
from gillie.journal.store import Journal
from gillie.memory.events import LineWritten, MessageImported
from gillie.memory.lines import Line
from gillie.memory.search.tables import text_of
from gillie.models.router import Models

if TYPE_CHECKING:
    from gillie.memory.search.embedding import Embedding

LONGEST_QUERY = 2_000
SURFACING_SECONDS = 0.025  # that a turn waits for the local model
SURFACING_COSINE = 0.4


@frozen
class Hit:
    id: str  # a fact's line, the id that an imported message came with, or else the event's
    text: str
    event: Event
    time: float  # when it was said or noted
    speaker: str  # "owner", "agent", or as imported; empty for a fact
    line: Line | None = None  # if it is a fact


class Search:
    def __init__(
        self, journal: Journal, settings: Callable[[], Settings], zone: Callable[[], ZoneInfo], models: Models
    ) -> None:
        self._journal, self._settings, self._zone, self.models = journal, settings, zone, models

    @cached_property
    def embedding(self) -> "Embedding":
        from gillie.memory.search.embedding import Embedding

        return Embedding(self._journal, self._settings, self._now, self.models)

    async def find(self, query: str, limit: int, *, without_run: str = "") -> list[Hit]:
        """Facts in force and past messages, best first."""
        from gillie.memory.search import facts, messages, scores
        from gillie.memory.search.query import read

        db, now, likeness = self._journal.db, self._now(), None
        asked = read(db, query[:LONGEST_QUERY], now)
        if self._by_meaning():
            likeness = await self.embedding.likeness(asked.gist, self._labels(without_run))
        found = facts.candidates(db, asked, likeness, limit, now)
        found += messages.candidates(db, asked, likeness, limit, without_run)
        best = scores.best_first(found)[:limit]
        events = self._journal.select("position IN (SELECT value FROM json_each(?))", (json.dumps(best),))
        return [
            _hit(event)
            for event in sorted(events, key=lambda each: best.index(each.position))
            if event.payload
        ]

    async def relevant(self, said: str, place: str, limit: int) -> list[Line]:
        """The facts that surface by themselves for a message in the conversation called `place`."""
        if not self._journal.db.value("SELECT 1 FROM search_facts LIMIT 1"):
            return []
        from gillie.memory.search import relevance

        message = relevance.Said(relevance.ends(said))
        alike = await self._alike(message.text) if message.has_a_subject() and self._by_meaning() else {}
        found = relevance.relevant(self._journal, message, place, alike, self._now())
        return list(itertools.islice(found, limit))

    def catch_up(self) -> None:
        """For the daemon's rounds. It never blocks."""
        if self._by_meaning():
            self.embedding.catch_up()

    async def close(self) -> None:
        if "embedding" in vars(self):
            await self.embedding.close()

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._journal.now(), self._zone())

    def _by_meaning(self) -> bool:
        return bool(self._settings().models.embeddings)

    async def _alike(self, text: str) -> dict[int, float]:
        likeness = await self.embedding.likeness_within(text, SURFACING_SECONDS)
        cosines = likeness.cosines(likeness.nearest(facts=True)) if likeness else {}
        return {position: cosine for position, cosine in cosines.items() if cosine >= SURFACING_COSINE}

    def _labels(self, run: str) -> Labels:
        """A query that a model wrote has the labels of all that the model has read."""
        replies = "position >= (SELECT position FROM runs WHERE id = ?1) AND run = ?1 AND type = ?2"
        events = self._journal.select(replies, (run, ModelReplied.type), blank="1") if run else []
        return PRIVATE.union(*(event.labels for event in events))


def _hit(event: Event) -> Hit:
    match event.payload:
        case LineWritten() as said:
            return Hit(said.line, said.text, event, said.noted, "", Line(event, said))
        case MessageImported() as said:
            return Hit(said.id, said.text, event, said.time, said.speaker)
        case said:
            speaker = "owner" if isinstance(said, OwnerMessage) else "agent"
            return Hit(event.id, text_of(event), event, event.time, speaker)
