"""What is worked out from many facts, kept until one of them changes."""

import json
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any, TypeVar

from gillie.core.events import ContentErased
from gillie.journal.store import Journal
from gillie.memory.events import LineDropped, LineWritten, ProposalDismissed

T = TypeVar("T")

_CHANGES = json.dumps([each.type for each in (LineWritten, LineDropped, ProposalDismissed, ContentErased)])


class Digests:
    """The journal tells of changes, so those of another process count too."""

    def __init__(self, journal: Journal, today: Callable[[], date]) -> None:
        self._journal, self._today = journal, today
        self._of_all: dict[str, tuple[object, Any]] = {}
        self._by_note: dict[str, dict[str, Any]] = {}
        self._position, self._day = 0, date.min

    def of(self, name: str, make: Callable[[], T], *, key: object = None, anew: bool = False) -> T:
        """Until any fact changes, the day ends, or it is asked for with another `key`."""
        self._catch_up()
        if anew or name not in self._of_all or self._of_all[name][0] != key:
            self._of_all[name] = key, make()
        kept: T = self._of_all[name][1]
        return kept

    def of_each(self, name: str, notes: Iterable[str], make: Callable[[str], T]) -> dict[str, T]:
        """Each until a line of its note changes or expires."""
        self._catch_up()
        kept = self._by_note.get(name, {})
        made = self._by_note[name] = {note: kept[note] if note in kept else make(note) for note in notes}
        return dict(made)

    def _catch_up(self) -> None:
        head, today = self._journal.head(), self._today()
        kinds = self._kinds_of_change() if self._of_all or self._by_note else set()
        if kinds or today != self._day:
            self._of_all.clear()
            if ContentErased.type in kinds:  # which leaves no word of its note
                self._by_note.clear()
            for note in self._changed_notes(today) if self._by_note else ():
                for kept in self._by_note.values():
                    kept.pop(note, None)
        self._position, self._day = head, today

    def _kinds_of_change(self) -> set[str]:
        query = (
            "SELECT DISTINCT type FROM events WHERE position > ? AND type IN (SELECT value FROM json_each(?))"
        )
        return {kind for (kind,) in self._journal.db.run(query, (self._position, _CHANGES))}

    def _changed_notes(self, today: date) -> set[str]:
        rows = self._journal.db.run(
            "SELECT note FROM memory_versions WHERE position > ?; "
            "SELECT note FROM memory_traits WHERE last_day >= ? AND last_day < ?",
            (self._position, *sorted((str(self._day), str(today)))),
        )
        return {note for (note,) in rows}
