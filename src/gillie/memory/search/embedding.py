"""Keeping a vector for each text. Search never depends on it: a failure only means a pause."""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime

from gillie.agent.conversations import Conversations
from gillie.core.errors import GillieError, ModelError
from gillie.core.events import Event
from gillie.core.labels import PRIVATE, Labels
from gillie.core.settings import Settings
from gillie.home.locks import try_lock
from gillie.journal.store import Journal
from gillie.memory import wording
from gillie.memory.events import LineWritten, MessageImported
from gillie.memory.search import vectors
from gillie.memory.search.tables import text_of
from gillie.models import routes, spend
from gillie.models.router import Models

BATCH = 64
LONGEST_TEXT = 2_000
FILL_SECONDS = 20  # that a search waits for missing vectors
QUERY_SECONDS = 10
SMALL_BACKLOG = 2_000  # with more, a search does not wait for the daemon
FIRST_PAUSE, LONGEST_PAUSE = 30, 3600

log = logging.getLogger(__name__)

_MISSING = """
SELECT position FROM search_facts WHERE position NOT IN (SELECT position FROM search_vectors)
UNION ALL SELECT position FROM search_messages
WHERE position > (SELECT through FROM search_state) AND position NOT IN (SELECT position FROM search_vectors)
"""
_MOVE_ON = """
UPDATE search_state SET through = coalesce((
    SELECT position - 1 FROM search_messages
    WHERE position > through AND position NOT IN (SELECT position FROM search_vectors) LIMIT 1
), (SELECT max(position) FROM search_messages), 0)
"""
_IS_FACT = """
SELECT 1 FROM search_facts WHERE position = ?1 UNION SELECT 0 FROM search_messages WHERE position = ?1
EXCEPT SELECT fact FROM search_vectors WHERE position = ?1
"""


class Embedding:
    def __init__(
        self, journal: Journal, settings: Callable[[], Settings], now: Callable[[], datetime], models: Models
    ) -> None:
        self._journal, self._db, self._models = journal, journal.db, models
        self._settings, self._now = settings, now
        self._task: asyncio.Task[None] | None = None
        self._late: asyncio.Task[vectors.Likeness | None] | None = None
        self._done: tuple[int, str, str] | None = None  # how things stood when nothing was missing
        self._failures, self._not_before, self._failed_with = 0, 0.0, ""
        self._tended = False  # this is the daemon, which fills in the background
        self.failure = ""

    def name(self) -> str:
        return self._settings().models.embeddings

    def catch_up(self) -> None:
        self._tended = True
        self._start()

    def missing(self, most: int = -1) -> int:
        self._follow_settings()
        return int(self._db.value(f"SELECT count(*) FROM ({_MISSING} LIMIT ?)", (most,)))

    def hindrance(self) -> str:
        """Why the provider is not asked just now, or nothing."""
        if self.name().startswith("local:"):
            return ""
        if Conversations(self._journal).paused():
            return "Gillie is paused: run `gillie pause --off`."
        midnight = self._now().replace(hour=0, minute=0, second=0).timestamp()
        if spend.dollars_since(self._journal, midnight) >= self._settings().limits.day_dollars:
            return "Today's spending limit is reached: wait, or raise `limits.day_dollars`."
        return ""

    async def likeness(self, text: str, labels: Labels) -> vectors.Likeness | None:
        """For a search, which waits a while for the vectors that are missing."""
        if not (text and self._usable() and routes.allows(self._settings(), labels, self.name())):
            return None
        self._start()
        if self._task and not (self._tended and self.missing(SMALL_BACKLOG) == SMALL_BACKLOG):
            await asyncio.wait([self._task], timeout=FILL_SECONDS)
        if not self._usable():
            return None
        try:
            async with asyncio.timeout(QUERY_SECONDS):
                return await self._compare(text, labels)
        except TimeoutError:
            self._fail(ModelError(f"{self.name()} did not answer in time: see `gillie doctor`."))
        except GillieError as error:
            self._fail(error)
        return None

    async def likeness_within(self, text: str, seconds: float) -> vectors.Likeness | None:
        """Only from a local model that is loaded and has nothing else to do."""
        if not (self.name().startswith("local:") and self._models.encoder.is_ready() and self._usable()):
            return None
        # It is left to finish, since breaking it off would end the child.
        task = self._late = asyncio.create_task(self._compare(text, PRIVATE))
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait([task], timeout=seconds)
        return task.result() if task.done() and not task.exception() else None

    async def close(self) -> None:
        for task in filter(None, (self._task, self._late)):
            task.cancel()
            await asyncio.wait([task])

    async def _compare(self, text: str, labels: Labels) -> vectors.Likeness | None:
        self._follow_settings()
        [vector] = await self._embed([text], labels)
        return vectors.Likeness(self._db, vector) if any(vector) else None

    async def _embed(self, texts: list[str], labels: Labels) -> list[list[float]]:
        found = await self._models.embed([text[:LONGEST_TEXT] for text in texts], labels)
        self._failures, self.failure = 0, ""
        return found

    def _usable(self) -> bool:
        name = self.name()
        resting = name == self._failed_with and self._journal.now() < self._not_before
        return bool(name) and not resting and not self.hindrance()

    def _state(self) -> tuple[int, str, str]:
        return self._journal.head(), self.name(), json.dumps(self._settings().models.routes, sort_keys=True)

    def _start(self) -> None:
        if self.name() and not self._task and self._done != self._state() and self._usable():
            self._task = asyncio.create_task(self._fill())

    async def _fill(self) -> None:
        try:
            while self._usable():
                state = self._state()
                with try_lock(self._journal.home.lock("embedding")) as taken:  # or a text is paid for twice
                    if taken and not await self._fill_batch():
                        self._done = state
                        return
                await asyncio.sleep(0 if taken else 0.1)
                if not (taken or self.missing(1)):
                    return
        except GillieError as error:
            self._fail(error)
        finally:
            self._task = None

    async def _fill_batch(self) -> bool:
        name = self._follow_settings()
        events = self._journal.select(f"position IN ({_MISSING} LIMIT {BATCH})")
        groups = defaultdict[Labels, list[Event]](list)
        for event in events:
            groups[event.labels | PRIVATE].append(event)
        for labels, group in groups.items():
            readable = [event for event in group if event.payload]
            allowed = readable and routes.allows(self._settings(), labels, name)
            found = await self._embed([_text(event) for event in readable], labels) if allowed else []
            by_position = {event.position: vector for event, vector in zip(readable, found, strict=False)}
            self._keep(name, {event.position: by_position.get(event.position, []) for event in group})
        if events:
            self._db.run(_MOVE_ON)
        return bool(events)

    def _keep(self, name: str, found: dict[int, list[float]]) -> None:
        """While the model worked, a text may have been forgotten, or another model chosen."""
        with self._db.transaction(durable=False):
            if self._follow_settings() == name:
                for position, vector in found.items():
                    for (is_fact,) in self._db.run(_IS_FACT, (position,)):
                        vectors.store(self._db, position, is_fact, vector)

    def _follow_settings(self) -> str:
        """Another model's vectors do not compare. Other routes may let through what was held back."""
        _, name, allowed = self._state()
        [(model, routed)] = self._db.run("SELECT model, routes FROM search_state")
        if (model, routed) != (name, allowed):
            with self._db.transaction(durable=False):
                if model != name:
                    self._db.run("DELETE FROM search_vectors; DELETE FROM search_signs")
                self._db.run("DELETE FROM search_vectors WHERE fact IN (0, 1) AND slot IS NULL")
                self._db.run("UPDATE search_state SET model = ?, routes = ?, through = 0", (name, allowed))
        return name

    def _fail(self, error: GillieError) -> None:
        log.warning("Memory is searched by words alone for now. %s", error)
        self._not_before = self._journal.now() + min(FIRST_PAUSE * 2**self._failures, LONGEST_PAUSE)
        self._failures, self._failed_with, self.failure = self._failures + 1, self.name(), str(error)


def _text(event: Event) -> str:
    """With who said it, or whom it is about."""
    match event.payload:
        case MessageImported(speaker=speaker, text=text) if speaker:
            return f"{speaker}: {text}"
        case LineWritten(note=note, text=text) if note.startswith((wording.PEOPLE, wording.PROJECTS)):
            return f"{wording.title(note)}: {text}"
    return text_of(event)
