"""What is worked out from all the facts, kept until one of them changes. After years that takes a while."""

import json
from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

from gillie.core.events import ContentErased
from gillie.journal.store import Journal
from gillie.memory.events import LineDropped, LineWritten, ProposalDismissed

T = TypeVar("T")

_CHANGES = json.dumps([each.type for each in (LineWritten, LineDropped, ProposalDismissed, ContentErased)])


class Digests:
    def __init__(self, journal: Journal, today: Callable[[], date]) -> None:
        self._journal, self._today = journal, today
        self._kept: dict[str, Any] = {}
        self._position, self._day = 0, date.min

    def of(self, name: str, make: Callable[[], T], *, anew: bool = False) -> T:
        """The journal tells of changes, so those of another process count too."""
        head, today = self._journal.head(), self._today()
        if today != self._day or self._changed():
            self._kept.clear()
        self._position, self._day = head, today
        if anew or name not in self._kept:
            self._kept[name] = make()
        kept: T = self._kept[name]
        return kept

    def _changed(self) -> bool:
        query = "SELECT 1 FROM events WHERE position > ? AND type IN (SELECT value FROM json_each(?)) LIMIT 1"
        return bool(self._journal.db.value(query, (self._position, _CHANGES)))
