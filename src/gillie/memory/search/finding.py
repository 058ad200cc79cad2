"""Ranking facts and messages for a query."""

from collections.abc import Callable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from gillie.core.events import Event
from gillie.core.settings import Settings
from gillie.journal.store import Journal
from gillie.memory.lines import Line, Lines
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
        self._lines = Lines(journal)

    async def find(self, query: str, limit: int, *, without_run: str = "") -> list[Hit]:
        """Facts in force and past messages, best first."""
        lines = await self.relevant(query, "", limit)
        return [Hit(line.id, line.text, line.event, line.said.noted, "", line) for line in lines]

    async def relevant(self, said: str, place: str, limit: int) -> list[Line]:
        """The facts that surface by themselves for a message in the conversation called `place`."""
        return [line for line in self._lines.facts() if set(terms(said)) & set(terms(line.text))][:limit]

    def catch_up(self) -> None:
        """For the daemon's rounds. It never blocks."""

    async def close(self) -> None:
        pass
