"""What happened to memory, why a fact is believed, and reversing a change."""

from typing import Literal

from gillie.core.errors import GillieError, NotFound
from gillie.core.events import Event
from gillie.core.values import frozen
from gillie.memory.events import Via
from gillie.memory.lines import Line
from gillie.memory.service import Memory

MOST_STEPS = 50  # that are listed for one change

What = Literal["added", "edited", "confirmed", "moved", "removed", "replaced"]


@frozen
class Step:
    """What one change did to one line."""

    what: What
    before: Line | None
    after: Line | None


@frozen
class Entry:
    id: str
    position: int
    time: float
    via: Via
    steps: list[Step]
    count: int
    undoable: bool


def entries(memory: Memory, note: str = "", before: int = 1 << 62, limit: int = 50) -> list[Entry]:
    """Changes, newest first, by the position at which each began."""
    found: list[Entry] = []
    note = note and memory.notes.named(note)
    query = (
        "SELECT change FROM memory_versions WHERE position < ? AND change != '' "
        f"AND {'note = ?' if note else '? IS NOT NULL'} ORDER BY position DESC LIMIT 1"
    )
    while len(found) < limit and (change := memory.journal.db.value(query, (before, note))):
        found.append(entry(memory, change))
        before = min(before - 1, found[-1].position)
    return found


def entry(memory: Memory, change: str) -> Entry:
    rows = _versions(memory, change)
    first, via = rows[0][0], rows[0][3]
    steps = [_step(memory, line, start, end) for start, end, line, _ in rows[:MOST_STEPS]]
    [event] = memory.journal.select("position = ?", (first,), blank="1")
    undoable = not (_overtaken(memory, change) or _forgotten(memory, change))
    return Entry(change, first, event.time, via, steps, len(rows), undoable)


def of_line(memory: Memory, line: str) -> list[Entry]:
    """The changes to a fact and to those that it replaced, newest first."""
    changes: dict[str, int] = {}
    for each in lineage(memory, line):
        query = "SELECT change, position FROM memory_versions WHERE line = ? AND change != ''"
        changes |= dict(memory.journal.db.run(query, (each,)))
    return [entry(memory, change) for change in sorted(changes, key=lambda name: -changes[name])]


def lineage(memory: Memory, line: str) -> list[str]:
    """A line, and all that it took the place of."""
    found = [line]
    for each in found:
        earlier = memory.lines.where("successor = ? AND successor != ''", (each,))
        found += [other.id for other in earlier if other.id not in found]
    return found


def source(memory: Memory, line: Line) -> Event | None:
    """The message that it was learnt from, even if the owner has reworded it since."""
    versions = memory.lines.versions("SELECT position FROM memory_versions WHERE line = ?", (line.id,))
    name = next((each.said.source for each in reversed(versions) if each.said.source), "")
    return memory.journal.find(name) if name else None


def changed(memory: Memory, change: str) -> bool:
    return bool(memory.journal.db.value("SELECT 1 FROM memory_versions WHERE change = ?", (change,)))


def undo(memory: Memory, change: str) -> str:
    """Put each line back as it was, in a change of its own. Gives that one's id."""
    with memory.notes.changing("undo") as undoing:
        rows = _versions(memory, change)
        if _forgotten(memory, change):
            raise GillieError(
                "A line of that change is being forgotten, which cannot be undone: add it anew."
            )
        if _overtaken(memory, change):
            raise GillieError("A line of that change has been changed since: undo the later change first.")
        for start, end, line, _ in rows:
            before, after = _state(memory, line, start - 1), _state(memory, line, end)
            if before:
                undoing.rewrite(before)
            elif after and after.said.fact:
                undoing.drop(after)
        for start, end, line, _ in rows:  # a heading stays with facts that came later
            after = _state(memory, line, end)
            if not after or after.said.fact or _state(memory, line, start - 1):
                continue
            if after.owners or not memory.lines.facts_in(after.note):
                undoing.drop(after)
    return undoing.id


def _versions(memory: Memory, change: str) -> list[tuple[int, int, str, Via]]:
    """For each line of a change, the positions of its first and last version in it."""
    rows = memory.journal.db.run(
        "SELECT min(position), max(position), line, via FROM memory_versions WHERE change = ? "
        "GROUP BY line ORDER BY 1",
        (change,),
    )
    if not rows:
        raise NotFound(f"There is no change {change[:40]}: gillie memory history lists them.")
    return rows


def _overtaken(memory: Memory, change: str) -> bool:
    """Whether undoing it would overwrite a later edit."""
    later = memory.journal.db.run(
        "SELECT line, max(position) AS last FROM memory_versions AS mine WHERE change = ? GROUP BY line "
        "HAVING last < (SELECT max(position) FROM memory_versions WHERE line = mine.line)",
        (change,),
    )
    return any(_words(_state(memory, line, end)) != _words(memory.lines.find(line)) for line, end in later)


def _forgotten(memory: Memory, change: str) -> bool:
    query = "SELECT 1 FROM memory_versions JOIN memory_tombstones ON name = line WHERE change = ?"
    return bool(memory.journal.db.value(query, (change,)))


def _words(line: Line | None) -> tuple[str, bool] | None:
    return (line.text, line.owners) if line else None


def _state(memory: Memory, line: str, position: int) -> Line | None:
    query = "SELECT max(position) FROM memory_versions WHERE line = ? AND position <= ? AND NOT lost"
    return next(iter(memory.lines.versions(query, (line, position))), None)


def _step(memory: Memory, line: str, start: int, end: int) -> Step:
    before, after = _state(memory, line, start - 1), _state(memory, line, end)
    if after is None:
        [event] = memory.journal.select("position = ?", (end,))
        return Step("replaced" if getattr(event.payload, "successor", "") else "removed", before, None)
    if before is None:
        return Step("added", None, after)
    if before.text != after.text:
        return Step("edited", before, after)
    return Step("confirmed" if after.owners and not before.owners else "moved", before, after)
