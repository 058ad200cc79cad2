"""A note's text for its file. Of a long one, only the lines that have changed are read from the journal."""

import json
from collections.abc import Callable
from zoneinfo import ZoneInfo

from gillie.journal.store import Journal
from gillie.memory import markdown
from gillie.memory.lines import Lines, Order

LONG = 100  # lines, from which a note's rows are kept

_Rows = dict[int, tuple[Order, str, str]]  # by position: where it stands, its id, and the row


class Renderer:
    def __init__(self, journal: Journal, zone: Callable[[], ZoneInfo]) -> None:
        self._db, self._lines, self._zone = journal.db, Lines(journal), zone
        self._kept: dict[str, tuple[ZoneInfo, _Rows]] = {}

    def render(self, note: str) -> str:
        zone = self._zone()
        kept_for, kept = self._kept.pop(note, (zone, {}))
        query = "SELECT position FROM memory_lines WHERE note = ? AND gone IS NULL"
        positions = {position for (position,) in self._db.run(query, (note,))}
        rows = {each: kept[each] for each in positions if each in kept} if kept_for == zone else {}
        missing = json.dumps(list(positions - rows.keys()))
        for line in self._lines.versions("SELECT value FROM json_each(?)", (missing,)):
            rows[line.event.position] = line.said.order, line.id, markdown.row_of(line, zone)
        if len(rows) >= LONG and not self._db.connection.in_transaction:  # a rollback frees its positions
            self._kept[note] = zone, rows
        return markdown.joined(note, [row for _, _, row in sorted(rows.values())])

    def drop(self, note: str) -> None:
        self._kept.pop(note, None)
