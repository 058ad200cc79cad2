"""Ranking facts and messages for a query."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from gillie.core.events import Event, OwnerMessage
from gillie.core.settings import Settings
from gillie.journal.store import Journal
from gillie.memory.events import LineWritten, MessageImported
from gillie.memory.lines import Line
from gillie.memory.search.tables import FACTS, MESSAGES, text_of
from gillie.memory.terms import terms
from gillie.models.router import Models


@dataclass(frozen=True, slots=True)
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
        self._journal, self._zone = journal, zone

    async def find(self, query: str, limit: int, *, without_run: str = "") -> list[Hit]:
        """Facts in force and past messages, best first."""
        hits = self._hits(query, (FACTS, MESSAGES))
        return [hit for hit in hits if not without_run or hit.event.run != without_run][:limit]

    async def relevant(self, said: str, place: str, limit: int) -> list[Line]:
        """The facts that surface by themselves for a message in the conversation called `place`."""
        lines = [hit.line for hit in self._hits(said[:2000], (FACTS,)) if hit.line]
        return [line for line in lines if line.said.confidence >= 0.7][:limit]

    def catch_up(self) -> None:
        """For the daemon's rounds. It never blocks."""

    async def close(self) -> None:
        pass

    def _hits(self, query: str, tables: tuple[str, ...]) -> list[Hit]:
        scores = Counter(
            position
            for table in tables
            for term in set(terms(query))
            for (position,) in self._journal.db.run(f"SELECT rowid FROM {table}_index(?)", (f'"{term}"',))
        )
        today = datetime.fromtimestamp(self._journal.now(), self._zone()).date()
        hits = [
            _hit(self._journal.select("position = ?", (each,))[0]) for each, _ in scores.most_common(1000)
        ]
        return [hit for hit in hits if not (hit.line and hit.line.expired(today))]


def _hit(event: Event) -> Hit:
    match event.payload:
        case LineWritten() as said:
            return Hit(said.line, said.text, event, said.noted, "", Line(event, said))
        case MessageImported() as said:
            return Hit(said.id, said.text, event, said.time, said.speaker)
        case said:
            speaker = "owner" if isinstance(said, OwnerMessage) else "agent"
            return Hit(event.id, text_of(event), event, event.time, speaker)
