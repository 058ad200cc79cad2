"""The projection of to-dos, routines, tasks and goals. It points to events and holds none of their words."""

from gillie.core.events import Event, ModelCalled
from gillie.journal.database import Database
from gillie.journal.store import Projection
from gillie.routines.events import (
    Goal,
    Rang,
    Routine,
    RoutineDue,
    RoutineSettled,
    RoutinesResumed,
    RoutineStarted,
    Task,
    Todo,
    Version,
)

_VERSIONS = (Todo, Routine, Task, Goal)

HERE = "home NOT IN (SELECT id FROM others)"  # of a row of `work`
_STILL = "id = ? AND ? IN ('', version)"  # a time that came afar may be that of an outranked version

_SCHEMA = """
CREATE TABLE work (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, state TEXT NOT NULL, next REAL,
    position INTEGER NOT NULL, first INTEGER NOT NULL, rang REAL, -- since its last change
    home TEXT NOT NULL, term INTEGER NOT NULL, rank INTEGER NOT NULL, version TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX work_by_state ON work (kind, state, position);
CREATE INDEX work_by_time ON work (next) WHERE next IS NOT NULL;
CREATE INDEX work_by_ring ON work (rang) WHERE rang IS NOT NULL;
CREATE TABLE work_calls (
    call TEXT PRIMARY KEY, id TEXT NOT NULL, position INTEGER NOT NULL,
    before INTEGER, state TEXT, next REAL -- how it stood until this call
);
CREATE TABLE occurrences (
    position INTEGER PRIMARY KEY, routine TEXT NOT NULL, key TEXT NOT NULL, run TEXT, started REAL,
    settled INTEGER, outcome TEXT, dollars REAL, UNIQUE (routine, key)
);
CREATE INDEX occurrences_in_order ON occurrences (routine);
CREATE INDEX open_occurrences ON occurrences (routine) WHERE settled IS NULL;
CREATE INDEX occurrences_by_start ON occurrences (started) WHERE started IS NOT NULL;
CREATE TABLE work_afar (id TEXT, due REAL, PRIMARY KEY (id, due)) WITHOUT ROWID;
CREATE TABLE account_faults (count INTEGER NOT NULL);
INSERT INTO account_faults VALUES (0);
"""


def came_elsewhere(db: Database, name: str, due: float) -> bool:
    """Whether an earlier home has dealt with that time. An edit that did not know so makes it due again."""
    return bool(db.value("SELECT 1 FROM work_afar WHERE id = ? AND due = ?", (name, due)))


def _apply(db: Database, event: Event) -> None:
    if event.afar and isinstance(event.payload, Rang | RoutineDue) and event.payload.beat:
        db.run("INSERT OR IGNORE INTO work_afar VALUES (?, ?)", (event.conversation, event.payload.beat.due))
    match event.payload:
        case Version() as version:
            _set(db, event, version)
        case None if event.type in (each.type for each in _VERSIONS):
            # It was forgotten, and an older version must not come back in its place.
            db.run("DELETE FROM work WHERE id = ?", (event.conversation,))
        case Rang(beat=beat, last=last, of=version):
            db.run(
                f"UPDATE work SET next = ?, state = iif(?, 'done', state), rang = ? WHERE {_STILL}",
                (beat.next, last, event.time, event.conversation, version * event.afar),
            )
        case RoutinesResumed() | ModelCalled(error="", role="chat"):
            db.run("UPDATE account_faults SET count = 0 WHERE count")
        case _:
            _follow_occurrence(db, event)


def _set(db: Database, event: Event, version: Version) -> None:
    standing = (version.term, version.rank, event.id)
    holding = db.run("SELECT term, rank, version FROM work WHERE id = ?", (event.conversation,))
    if event.afar and version.rank and holding and holding[0] > standing:
        return
    if version.call:
        db.run(
            "REPLACE INTO work_calls SELECT ?1, ?2, ?3, position, state, next "
            "FROM (SELECT 1) LEFT JOIN work ON id = ?2",
            (version.call, event.conversation, event.position),
        )
    db.run(
        "INSERT INTO work VALUES (?1, ?2, ?3, ?4, ?5, ?5, NULL, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE "
        "SET state = ?3, next = ?4, position = ?5, rang = NULL, home = ?6, term = ?7, rank = ?8, "
        "version = ?9 WHERE kind = ?2",
        (
            *(event.conversation, version.kind, version.state, version.next, event.position),
            *(version.home or event.device, *standing),
        ),
    )


def _follow_occurrence(db: Database, event: Event) -> None:
    def change(key: str, columns: str, *values: object) -> None:
        db.run(
            f"UPDATE occurrences SET {columns} WHERE routine = ? AND key = ?",
            (*values, event.conversation, key),
        )

    match event.payload:
        case RoutineDue(key=key, beat=beat, of=version):
            if not event.afar:
                db.run(
                    "INSERT OR IGNORE INTO occurrences (position, routine, key) VALUES (?, ?, ?)",
                    (event.position, event.conversation, key),
                )
            if beat:
                db.run(
                    f"UPDATE work SET next = ? WHERE {_STILL}",
                    (beat.next, event.conversation, version * event.afar),
                )
        case RoutineStarted(key=key, run=run, time=time):
            change(key, "run = ?, started = ?", run, time)
        case RoutineSettled() as settled:
            columns = "settled = ?, outcome = ?, dollars = ?"
            change(settled.key, columns, event.position, settled.outcome, settled.dollars)
            db.run("UPDATE account_faults SET count = count + 1 WHERE ?", (settled.lasting,))


def _erase(db: Database, event: Event) -> None:
    db.run("DELETE FROM work WHERE id = ? AND position = ?", (event.conversation, event.position))


PROJECTION = Projection(
    "routines",
    4,
    _SCHEMA,
    (*_VERSIONS, Rang, RoutineDue, RoutineStarted, RoutineSettled, RoutinesResumed, ModelCalled),
    _apply,
    _erase,
    (*_VERSIONS, Rang, RoutineDue),
)
