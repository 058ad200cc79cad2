"""The parts of memory, put together."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from gillie.core.settings import Settings
from gillie.core.values import lazy_pattern
from gillie.journal.store import Journal
from gillie.memory.digests import Digests
from gillie.memory.facts import Facts
from gillie.memory.notes import Notes
from gillie.memory.recall import Recall
from gillie.memory.search.finding import Hit, Search
from gillie.models.router import Models
from gillie.sentinel.sensitive import looks_sensitive

# "My password is in the blue folder" gives nothing away.
_STATED_SECRET = lazy_pattern(
    r"(?:\b(?:pass(?:word|phrase|code)|(?-i:PIN)|pin code|cvv|cvc|api[ _]key|(?:secret|private|recovery) key"
    r"|(?:access|auth|api) token)\b|密码|口令|密钥)(?:(?!\b(?:and|but|so|because) (?:my|the|our|I)\b"
    r"|\.\s)[^,;。，]){0,40}?(?:\bis\b:?|[:：=是为])\s*(?!(?:in|on|at|kept|stored|saved|written|under|with"
    r"|not|the|a|too|due|expir\w+|required|needed)[.!]?(?:\s|$)|(?:something|only known|never|no longer) \w"
    r"|[a-z]+(?:ed|en) (?:on|in|at|by|to|every|each|with|under|[a-z]+ly)\b)[!-~]{3,}",
    re.IGNORECASE,
)
_NO_SECRET = lazy_pattern(r"pass(?:word|phrase) (?:manager|policy|reset|hint)|密码管理", re.IGNORECASE)


class Copies(NamedTuple):
    """Where else in the home forgotten words may be. Each gives the files that it had to leave."""

    # It is given the snapshots of the erased steps, and the forgotten texts.
    discard_snapshots: Callable[[Sequence[str], Sequence[str]], list[str]]
    renew_backups: Callable[[], list[str]]
    sync_heartbeat: Callable[[], None] = lambda: None  # `Folder.holding` names it if words are left


class Memory:
    def __init__(
        self,
        journal: Journal,
        settings: Callable[[], Settings],
        zone: Callable[[], ZoneInfo],
        models: Models,
        scrub: Callable[[str], str],
        copies: Copies,
    ) -> None:
        self.copies = copies
        self.awaited: dict[str, list[str]] = {}  # by tombstone, the runs that were last seen to hold it up
        self.journal, self.settings, self.zone, self._scrub = journal, settings, zone, scrub
        self.notes = Notes(journal, zone, self.is_secret, Path(settings().workspace).expanduser().resolve())
        self.lines, self.facts = self.notes.lines, Facts(self.notes, self.is_secret)
        self.digests = Digests(journal, self.today)
        self.search = Search(journal, settings, zone, models)
        self.recall = Recall(journal, self.notes, self.facts, self.search, self.digests, settings, zone)

    def today(self) -> date:
        return datetime.fromtimestamp(self.journal.now(), self.zone()).date()

    def is_secret(self, text: str) -> bool:
        stated = _STATED_SECRET.search(_NO_SECRET.sub("", text))
        return bool(stated) or looks_sensitive(text) or self._scrub(text) != text

    def is_forgetting(self) -> bool:
        return bool(self.journal.db.value("SELECT 1 FROM memory_forgetting"))

    def finish_forgetting(self) -> None:
        if self.is_forgetting():
            from gillie.memory.forgetting import Forgetting

            Forgetting(self).finish()
        if self.journal.db.value("SELECT 1 FROM memory_erasures") and not self.is_forgetting():
            from gillie.memory.arrivals import Arrivals

            Arrivals(self).erase_alike()

    async def find(self, query: str, limit: int, *, without_run: str = "") -> list[Hit]:
        self.notes.glance()
        return await self.search.find(query, limit, without_run=without_run)
