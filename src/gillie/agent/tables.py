"""The projections of conversations and runs."""

from gillie.core.events import (
    ApprovalSettled,
    Briefed,
    CallHeard,
    ContextCleared,
    ControlWord,
    ConversationOpened,
    Event,
    OwnerMessage,
    PauseSet,
    RunEnded,
    RunStarted,
    RunWaiting,
    StopRequested,
    Summarised,
    Told,
    Woken,
)
from gillie.journal.database import Database
from gillie.journal.store import Projection

_SCHEMA = """
CREATE TABLE conversations (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, folded TEXT NOT NULL,
    used INTEGER NOT NULL -- the position of its opening, or of its last run
) WITHOUT ROWID;
CREATE INDEX conversations_by_use ON conversations (used);
CREATE INDEX conversations_by_name ON conversations (folded);
CREATE TABLE runs (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, conversation TEXT NOT NULL, status TEXT NOT NULL,
    started REAL NOT NULL, ended INTEGER, stopping INTEGER NOT NULL, retry INTEGER NOT NULL,
    alarm REAL, reported INTEGER NOT NULL DEFAULT 0, here INTEGER NOT NULL
);
CREATE INDEX runs_by_conversation ON runs (conversation);
CREATE INDEX open_runs ON runs (conversation) WHERE ended IS NULL AND here;
CREATE TABLE message_keys (
    conversation TEXT, key TEXT, run TEXT NOT NULL, PRIMARY KEY (conversation, key)
) WITHOUT ROWID;
CREATE TABLE summaries (
    conversation TEXT, position INTEGER, start INTEGER NOT NULL, PRIMARY KEY (conversation, position)
) WITHOUT ROWID;
CREATE TABLE clearings (conversation TEXT, position INTEGER, PRIMARY KEY (conversation, position));
CREATE TABLE told (conversation TEXT, position INTEGER, PRIMARY KEY (conversation, position)) WITHOUT ROWID;
CREATE TABLE switches (name TEXT PRIMARY KEY, value INTEGER NOT NULL, rank INTEGER NOT NULL) WITHOUT ROWID;
"""


def _apply(db: Database, event: Event) -> None:
    _follow_run(db, event)
    here = (event.conversation, event.position)
    match event.payload:
        case ConversationOpened(name=name):
            db.run("REPLACE INTO conversations VALUES (?1, ?3, ?4, ?2)", (*here, name, name.casefold()))
        case RunStarted():
            db.run("UPDATE conversations SET used = ?2 WHERE id = ?1", here)
        case OwnerMessage(key=key) | ControlWord(key=key) if key:
            db.run("REPLACE INTO message_keys VALUES (?, ?, ?)", (event.conversation, key, event.run))
        case Summarised(since=since):
            db.run("INSERT INTO summaries SELECT ?, ?, position FROM runs WHERE id = ?", (*here, since))
        case ContextCleared(everything=True):
            db.run("INSERT INTO summaries VALUES (?1, ?2, ?2)", here)
        case ContextCleared():
            db.run("INSERT INTO clearings VALUES (?, ?)", here)
        case PauseSet(paused=paused, rank=rank) if event.conversation or not event.afar:
            db.run(
                "INSERT INTO switches VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?2, rank = ?3 "
                "WHERE NOT ?3 OR (?3, ?2) > (rank, value)",
                (f"paused {event.conversation}", paused, rank),
            )
        case Told():
            db.run("INSERT INTO told VALUES (?, ?)", here)


def _follow_run(db: Database, event: Event) -> None:
    def change(columns: str, *values: object) -> None:
        where = "id = ? AND ended IS NULL AND here != ?"
        db.run(f"UPDATE runs SET {columns} WHERE {where}", (*values, event.run, event.afar))

    match event.payload:
        case RunStarted():
            db.run(
                "INSERT INTO runs VALUES (?, ?, ?, 'running', ?, NULL, 0, 0, NULL, 0, ?)",
                (event.position, event.run, event.conversation, event.time, not event.afar),
            )
        case OwnerMessage() | ApprovalSettled() | Briefed() | CallHeard():
            change("status = 'running'")
        case Woken(part=part):
            change("status = 'running'")
            db.run("UPDATE runs SET reported = 1 WHERE id = ?", (part,))
        case StopRequested():
            change("status = 'running', stopping = 1")
        case RunWaiting(until=until):
            change("status = 'waiting', alarm = ?", until)
        case RunEnded(status=status, retry=retry):
            change("status = ?, ended = ?, retry = ?, stopping = 0", status, event.position, retry)


def _erase(db: Database, event: Event) -> None:
    if isinstance(event.payload, ConversationOpened):
        db.run("DELETE FROM conversations WHERE id = ?", (event.conversation,))


_OF_RUNS = (RunStarted, OwnerMessage, Briefed, ApprovalSettled, Woken, StopRequested, RunWaiting, RunEnded)
_SHARED = (*_OF_RUNS, CallHeard, ConversationOpened, PauseSet, Told)

PROJECTION = Projection(
    "agent", 5, _SCHEMA, (*_SHARED, ControlWord, ContextCleared, Summarised), _apply, _erase, _SHARED
)
