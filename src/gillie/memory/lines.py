"""Reading and writing the lines of notes in the journal. Files are not touched here."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from gillie.core.errors import NotFound
from gillie.core.events import Event
from gillie.core.labels import PRIVATE, UNTRUSTED, Label, Labels
from gillie.core.records import new_id
from gillie.core.sharing import next_rank
from gillie.core.values import frozen
from gillie.journal.store import Journal
from gillie.memory import wording
from gillie.memory.events import LineDropped, LineWritten, Via

ID_LENGTH = 8

_NOTES = "SELECT DISTINCT note FROM memory_lines WHERE gone IS NULL AND"

Order = tuple[int, ...]


@frozen
class Line:
    """One version of a line."""

    event: Event
    said: LineWritten

    @property
    def id(self) -> str:
        return self.said.line

    @property
    def text(self) -> str:
        return self.said.text

    @property
    def note(self) -> str:
        return self.said.note

    @property
    def labels(self) -> Labels:
        return self.event.labels

    @property
    def owners(self) -> bool:
        """Whether it outranks the models' lines, and is safe from them."""
        return self.said.author == "owner" or self.said.confirmed

    @property
    def unconfirmed(self) -> bool:
        return Label.UNTRUSTED in self.labels

    def expired(self, today: date) -> bool:
        return (wording.until(self.text) or today) < today


class Change:
    """Writes the events that one undo reverses."""

    def __init__(self, journal: Journal, via: Via, name: str = "") -> None:
        self._journal, self.via, self.id = journal, via, name or new_id(10)

    def write(self, said: LineWritten, labels: Labels = PRIVATE) -> Line:
        said = said.model_copy(
            update={"noted": said.noted or self._journal.now(), **self._stamp(said.line, said.base)}
        )
        return Line(self._journal.append(said, labels | PRIVATE, [said.source] if said.source else []), said)

    def rewrite(self, line: Line, /, **fields: Any) -> Line:
        """The same words by the same author."""
        return self.write(line.said.model_copy(update=fields), line.labels)

    def reword(self, line: Line, text: str, /, **fields: Any) -> Line:
        """By the owner, whose line it is from now on."""
        kept = line.said.model_dump(include={"line", "note", "order", "fact", "lead", "tail", "replaces"})
        return self.write(LineWritten(**(kept | fields), text=text), line.labels - UNTRUSTED)

    def confirm(self, line: Line) -> Line:
        """The owner vouches for it, so it no longer counts as what others wrote."""
        if line.owners:
            return line
        return self.write(line.said.model_copy(update={"confirmed": True}), line.labels - UNTRUSTED)

    def drop(self, line: Line, successor: str = "") -> None:
        self._journal.append(LineDropped(line=line.id, successor=successor, **self._stamp(line.id)))

    def _stamp(self, line: str, base: str = "") -> dict[str, Any]:
        rows = self._journal.db.run("SELECT version, rank FROM memory_lines WHERE id = ?", (line,))
        base, rank = rows[0] if rows else (base, 0)
        return {
            "change": self.id,
            "via": self.via,
            "base": base,
            "rank": next_rank(rank, self._journal.now()),
        }


class Lines:
    def __init__(self, journal: Journal) -> None:
        self._journal, self._db = journal, journal.db

    def where(self, condition: str, values: Sequence[Any] = ()) -> list[Line]:
        """The latest versions of the rows of `memory_lines` that fit, oldest first."""
        return self.versions(f"SELECT position FROM memory_lines WHERE {condition}", values)

    def versions(self, positions: str, values: Sequence[Any] = ()) -> list[Line]:
        events = self._journal.select(f"position IN ({positions}) ORDER BY position", values)
        return [Line(event, event.payload) for event in events if isinstance(event.payload, LineWritten)]

    def of(self, note: str) -> list[Line]:
        return in_order(self.where("note = ? AND gone IS NULL", (note,)))

    def last_of(self, note: str) -> Line | None:
        there = "note = ?1 AND gone IS NULL"
        last = self.where(f"{there} AND place = (SELECT max(place) FROM memory_lines WHERE {there})", (note,))
        return in_order(last)[-1] if last else None

    def facts(self) -> list[Line]:
        return self.where("fact AND gone IS NULL")

    def having(self, condition: str, values: Sequence[Any] = ()) -> list[Line]:
        """The facts in force whose rows of `memory_traits` fit, oldest first."""
        return self.versions(f"SELECT position FROM memory_traits WHERE {condition}", values)

    def count(self, condition: str, values: Sequence[Any] = ()) -> int:
        """Of the same."""
        return int(self._db.value(f"SELECT count(*) FROM memory_traits WHERE {condition}", values))

    def among(self, ids: Iterable[str]) -> list[Line]:
        return self.where("id IN (SELECT value FROM json_each(?))", (json.dumps(list(ids)),))

    def find(self, line: str, *, gone: bool = False) -> Line | None:
        return next(iter(self.where("id = ? AND (? OR gone IS NULL)", (line, gone))), None)

    def get(self, line: str, *, gone: bool = False) -> Line:
        if found := self.find(line, gone=gone):
            return found
        raise NotFound(f"There is no fact {line[:40]}: gillie memory search shows the ids.")

    def saying(self, text: str) -> list[Line]:
        return self.where("mark = ? AND fact AND gone IS NULL", (wording.fact_mark(text),))

    def seen(self, note: str, revision: int, *, on_disk: bool) -> list[Line]:
        """What a copy of the note from that revision holds. A file holds its own later edits too."""
        latest = (
            "SELECT max(position) FROM memory_versions "
            "WHERE note = ? AND NOT lost AND (position <= ? OR (? AND via = 'file')) GROUP BY line"
        )
        return in_order(self.versions(latest, (note, revision, on_disk)))

    def notes(self) -> dict[str, int]:
        """Each note, with the number of its facts."""
        rows = self._db.run("SELECT note, total(fact) FROM memory_lines WHERE gone IS NULL GROUP BY note")
        return dict.fromkeys(wording.TITLES, 0) | {note: int(facts) for note, facts in rows}

    def notes_outside_diary(self) -> list[str]:
        return [note for (note,) in self._db.run(f"{_NOTES} note < 'diary/'; {_NOTES} note >= 'diary0'")]

    def last_days(self, count: int) -> list[str]:
        """The newest notes of the diary."""
        query = f"{_NOTES} note >= 'diary/' AND note < 'diary0' ORDER BY note DESC LIMIT ?"
        return [note for (note,) in self._db.run(query, (count,))]

    def facts_in(self, note: str) -> int:
        query = "SELECT count(*) FROM memory_lines WHERE note = ? AND gone IS NULL AND fact"
        return int(self._db.value(query, (note,)))

    def notes_in(self, folder: str) -> list[str]:
        """Also those whose lines are all gone: see `has`."""
        query = "SELECT DISTINCT note FROM memory_lines WHERE note >= ? AND note < ?"
        return [note for (note,) in self._db.run(query, (folder, f"{folder}\U0010ffff"))]

    def has(self, note: str) -> bool:
        query = "SELECT 1 FROM memory_lines WHERE note = ? AND gone IS NULL LIMIT 1"
        return note in wording.TITLES or bool(self._db.value(query, (note,)))

    def title(self, note: str) -> str:
        kept = in_order(self.where("note = ? AND NOT fact AND gone IS NULL", (note,)))
        headings = (line.text[2:].strip() for line in kept if line.text.startswith("# "))
        return next(headings, "") or wording.title(note)

    def buried(self, name: str) -> int:
        """The position of the tombstone for a line, a conversation or a mark, or 0."""
        return int(self._db.value("SELECT position FROM memory_tombstones WHERE name = ?", (name,)) or 0)

    def imported(self, mark: str) -> bool:
        """Whether an import has brought it before, whatever became of it."""
        return bool(self._db.value("SELECT 1 FROM memory_imported WHERE mark = ?", (mark,)))


def in_order(lines: Iterable[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: (line.said.order, line.id))


def between(before: Order | None, after: Order | None) -> Order:
    """A place between two others, so that adding a line never touches its neighbours."""
    if after is None:
        return (before[0] + 1,) if before else (0,)
    if before is None:
        return (after[0] - 1,)
    if after <= before:  # two devices chose the same place
        return (*before, 0)
    if after[: len(before)] == before:
        return (*before, after[len(before)] - 1)
    following = (*before[:-1], before[-1] + 1)
    return following if following < after else (*before, 0)
