"""What is left to undo, and the labels of files. A sub-agent's changes count as its caller's."""

from gillie.core.actions import Outcome
from gillie.core.charters import whole
from gillie.core.events import (
    CallChanged,
    CallUndone,
    Event,
    FileLabelled,
    FilesChanged,
    FilesRestored,
    Receipt,
    RunEnded,
    RunStarted,
    RunUndone,
)
from gillie.journal.database import Database
from gillie.journal.store import Projection
from gillie.sentinel.undo import labels

# `untold` counts what was reversed since the last `run.undone`, which a crash may have cut off.
_SCHEMA = f"""
CREATE TABLE undo_runs (
    id TEXT PRIMARY KEY, conversation TEXT NOT NULL, position INTEGER NOT NULL,
    ended INTEGER NOT NULL DEFAULT 0, untold INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE undoings (run TEXT, position INTEGER, PRIMARY KEY (run, position)) WITHOUT ROWID;
CREATE TABLE snapshots (
    id TEXT PRIMARY KEY, run TEXT NOT NULL, position INTEGER NOT NULL, time REAL NOT NULL,
    bytes INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX snapshots_by_run ON snapshots (run);
CREATE TABLE unreversed_files (
    snapshot TEXT, path TEXT, position INTEGER NOT NULL, reversible INTEGER NOT NULL,
    PRIMARY KEY (snapshot, path)
) WITHOUT ROWID;
CREATE TABLE unreversed_calls (call TEXT PRIMARY KEY, run TEXT NOT NULL, tool TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX unreversed_calls_by_run ON unreversed_calls (run);
CREATE INDEX unreversed_calls_by_tool ON unreversed_calls (tool);
{labels.SCHEMA}
"""


def _apply(db: Database, event: Event) -> None:
    match event.payload:
        case RunStarted():
            db.run(
                "INSERT INTO undo_runs (id, conversation, position) VALUES (?, ?, ?)",
                (event.run, event.conversation, event.position),
            )
        case RunEnded():
            db.run("UPDATE undo_runs SET ended = 1 WHERE id = ?", (event.run,))
        case RunUndone():
            db.run("INSERT INTO undoings VALUES (?, ?)", (event.run, event.position))
            db.run("UPDATE undo_runs SET untold = 0 WHERE id = ?", (event.run,))
        case Receipt(
            call=call,
            tool=tool,
            changed=True,
            undoable=True,
            outcome=Outcome.DONE | Outcome.VERIFIED | Outcome.UNKNOWN,
        ):
            db.run("REPLACE INTO unreversed_calls VALUES (?, ?, ?)", (call, whole(event.run), tool))
        case CallUndone(call=call):
            db.run("DELETE FROM unreversed_calls WHERE call = ?", (call,))
            db.run("UPDATE undo_runs SET untold = untold + 1 WHERE id = ?", (event.run,))
        case _:
            _apply_to_files(db, event)


def _apply_to_files(db: Database, event: Event) -> None:
    match event.payload:
        case CallChanged(snapshot=snapshot, kept_bytes=size):
            db.run(
                "INSERT INTO snapshots VALUES (?, ?, ?, ?, ?)",
                (snapshot, whole(event.run), event.position, event.time, size),
            )
        case FilesChanged(snapshot=snapshot, changes=changes):
            for change in changes:
                labels.follow(db, change)
                db.run(
                    "REPLACE INTO unreversed_files VALUES (?, ?, ?, ?)",
                    (snapshot, change.path, event.position, change.reversible),
                )
        case FileLabelled(path=path, labels=given):
            labels.put(db, path, given)
        case FilesRestored(snapshot=snapshot, changes=changes):
            for change in changes:
                labels.follow_back(db, change)
                db.run(
                    "DELETE FROM unreversed_files WHERE snapshot = ? AND path = ?", (snapshot, change.path)
                )
            db.run("UPDATE undo_runs SET untold = untold + ? WHERE id = ?", (len(changes), event.run))


_OF_FILES = (CallChanged, FileLabelled, FilesChanged, FilesRestored)

PROJECTION = Projection(
    "undo",
    1,
    _SCHEMA,
    (RunStarted, RunEnded, RunUndone, Receipt, CallUndone, *_OF_FILES),
    _apply,
)
