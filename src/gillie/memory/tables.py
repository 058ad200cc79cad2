"""The projection of the notes. `memory_files` also caches what each note's file was last seen as."""

import json

from gillie.core.events import ContentErased, Event, OwnerMessage
from gillie.journal.database import Database
from gillie.journal.store import Projection
from gillie.memory import traits, wording
from gillie.memory.events import (
    ForgetAsked,
    Forgotten,
    Learnt,
    LineDropped,
    LinesUsed,
    LineWritten,
    MessageImported,
    ProposalDismissed,
)
from gillie.memory.lines import Line

_FARTHEST = 1 << 62

_SCHEMA = """
CREATE TABLE memory_lines (
    id TEXT PRIMARY KEY, note TEXT NOT NULL, position INTEGER NOT NULL, fact INTEGER NOT NULL,
    mark TEXT NOT NULL, used REAL NOT NULL, gone REAL, successor TEXT NOT NULL DEFAULT '',
    version TEXT NOT NULL, rank INTEGER NOT NULL, -- the event that holds, which may be its removal
    place INTEGER NOT NULL -- the first part of its order
) WITHOUT ROWID;
CREATE INDEX memory_lines_by_note ON memory_lines (note, gone, place, fact, position);
CREATE INDEX memory_lines_by_mark ON memory_lines (mark);
CREATE INDEX memory_lines_by_successor ON memory_lines (successor) WHERE successor != '';
CREATE TABLE memory_traits ( -- of each fact in force
    position INTEGER PRIMARY KEY, line TEXT NOT NULL UNIQUE, note TEXT NOT NULL,
    words TEXT NOT NULL, gist TEXT, topic TEXT, replaces TEXT, owners INTEGER NOT NULL,
    unconfirmed INTEGER NOT NULL, proposal TEXT NOT NULL, -- the id of one to drop it
    last_day TEXT, used REAL -- each where it could be a reason for that
);
CREATE INDEX memory_traits_by_words ON memory_traits (words);
CREATE INDEX memory_traits_by_gist ON memory_traits (gist) WHERE gist IS NOT NULL;
CREATE INDEX memory_traits_by_topic ON memory_traits (topic) WHERE topic IS NOT NULL;
CREATE INDEX memory_traits_by_replaces ON memory_traits (replaces) WHERE replaces IS NOT NULL;
CREATE INDEX memory_traits_by_last_day ON memory_traits (last_day) WHERE last_day IS NOT NULL;
CREATE INDEX memory_traits_by_use ON memory_traits (used, proposal) WHERE used IS NOT NULL;
CREATE INDEX owners_memory_traits ON memory_traits (note) WHERE owners;
CREATE INDEX unconfirmed_memory_traits ON memory_traits (unconfirmed) WHERE unconfirmed;
CREATE TABLE memory_versions (
    position INTEGER PRIMARY KEY, line TEXT NOT NULL, note TEXT NOT NULL, change TEXT NOT NULL,
    via TEXT NOT NULL, dropped INTEGER NOT NULL, event TEXT NOT NULL, base TEXT NOT NULL,
    lost INTEGER NOT NULL -- it came from another device, and was outranked here already
);
CREATE INDEX memory_versions_by_base ON memory_versions (base);
CREATE INDEX memory_versions_by_line ON memory_versions (line);
CREATE INDEX memory_versions_by_note ON memory_versions (note);
CREATE INDEX memory_versions_by_change ON memory_versions (change);
CREATE TABLE memory_files (
    note TEXT PRIMARY KEY, stamp TEXT NOT NULL DEFAULT '', revision INTEGER, stale INTEGER NOT NULL DEFAULT 1
) WITHOUT ROWID;
CREATE INDEX stale_memory_files ON memory_files (note) WHERE stale;
CREATE TABLE memory_imported (mark TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE memory_tombstones (name TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE memory_forgetting (id TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE memory_erasures (position INTEGER PRIMARY KEY); -- of other devices, still to be done here
CREATE TABLE memory_dismissed (proposal TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE memory_unread (position INTEGER PRIMARY KEY, clock INTEGER NOT NULL);
CREATE TABLE memory_sources (event TEXT PRIMARY KEY) WITHOUT ROWID;
"""


def _apply(db: Database, event: Event) -> None:
    match event.payload:
        case LineWritten() | LineDropped() as version:
            _add_version(db, event, version)
        case LinesUsed(lines=lines):
            db.run(
                "UPDATE memory_lines SET used = max(used, ?) WHERE id IN (SELECT value FROM json_each(?)); "
                "UPDATE memory_traits SET used = max(used, ?) WHERE line IN (SELECT value FROM json_each(?))",
                (event.time, json.dumps(lines)) * 2,
            )
        case MessageImported(mark=mark):
            db.run("INSERT OR IGNORE INTO memory_imported VALUES (?)", (mark,))
        case ProposalDismissed(proposal=proposal):
            db.run("INSERT OR IGNORE INTO memory_dismissed VALUES (?)", (proposal,))
        case Learnt(through=through):
            db.run("DELETE FROM memory_unread WHERE clock <= ?", (through,))
        case OwnerMessage():  # each device learns from what was typed on it
            db.run(
                "INSERT INTO memory_unread SELECT ?, ? FROM devices WHERE here AND id = ?",
                (event.position, event.clock, event.id.partition(":")[0]),
            )
        case ForgetAsked() as asked:
            names = json.dumps([*asked.lines, *asked.conversations, *asked.marks])
            db.run(
                "REPLACE INTO memory_tombstones SELECT value, ? FROM json_each(?)", (event.position, names)
            )
            db.run("REPLACE INTO memory_forgetting VALUES (?, ?)", (asked.id, event.position))
        case Forgotten(id=done):
            db.run("DELETE FROM memory_forgetting WHERE id = ?", (done,))
        case ContentErased() if event.afar:
            db.run("INSERT INTO memory_erasures VALUES (?)", (event.position,))


def _add_version(db: Database, event: Event, version: LineWritten | LineDropped) -> None:
    holding = db.run("SELECT rank, version FROM memory_lines WHERE id = ?", (version.line,))
    lost = bool(version.rank and holding and holding[0] > (version.rank, event.id))
    if isinstance(version, LineWritten):
        _note_origin(db, version)
    if not lost:
        _hold(db, event, version)
    via = "sync" if event.afar else version.via  # an edit of a file there is none of the file here
    dropped = isinstance(version, LineDropped)
    db.run(
        "INSERT INTO memory_versions SELECT ?, id, note, ?, ?, ?, ?, ?, ? FROM memory_lines WHERE id = ?",
        (event.position, version.change, via, dropped, event.id, version.base, lost, version.line),
    )
    _make_stale(db, version.line)


def _hold(db: Database, event: Event, version: LineWritten | LineDropped) -> None:
    db.run("DELETE FROM memory_traits WHERE line = ?", (version.line,))
    if isinstance(version, LineDropped):
        db.run(
            "UPDATE memory_lines SET gone = ?, successor = ?, version = ?, rank = ? WHERE id = ?",
            (event.time, version.successor, event.id, version.rank, version.line),
        )
        return
    mark = wording.fact_mark(version.text)
    place = max(-_FARTHEST, min(version.order[0], _FARTHEST)) if version.order else -_FARTHEST
    db.run(
        "INSERT INTO memory_lines (id, note, position, fact, mark, used, version, rank, place) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE SET position = ?3, fact = ?4, "
        "mark = ?5, used = max(used, ?6), gone = NULL, successor = '', version = ?7, rank = ?8, place = ?9",
        (
            version.line,
            version.note,
            event.position,
            version.fact,
            mark,
            version.noted,
            event.id,
            version.rank,
            place,
        ),
    )
    if version.fact:
        _add_traits(db, Line(event, version))


def _add_traits(db: Database, line: Line) -> None:
    tidied = not line.note.startswith(wording.DIARY)
    last_day = wording.until(line.text) if tidied else None
    db.run(
        "INSERT INTO memory_traits SELECT position, id, note, ?, ?, ?, ?, ?, ?, ?, ?, iif(?, used, NULL) "
        "FROM memory_lines WHERE id = ?",
        (
            *traits.of(line.text, line.note),
            line.said.replaces if tidied and line.said.replaces else None,
            *(line.owners, line.unconfirmed, traits.proposal_id(line.said), last_day and str(last_day)),
            *(tidied and not line.owners and line.note != wording.USER, line.id),
        ),
    )


def _note_origin(db: Database, written: LineWritten) -> None:
    if written.source:
        db.run("INSERT OR IGNORE INTO memory_sources VALUES (?)", (written.source,))
    if written.mark:
        db.run("INSERT OR IGNORE INTO memory_imported VALUES (?)", (written.mark,))


def _make_stale(db: Database, line: str) -> None:
    db.run(
        "INSERT INTO memory_files (note) SELECT note FROM memory_lines WHERE id = ? "
        "ON CONFLICT DO UPDATE SET stale = 1",
        (line,),
    )


def _erase(db: Database, event: Event) -> None:
    """A line goes with the version that holds. An earlier one goes alone, and its row keeps the lineage."""
    if not isinstance(event.payload, LineWritten):
        return
    line = event.payload.line
    if db.value("SELECT position != ? FROM memory_lines WHERE id = ?", (event.position, line)):
        db.run("UPDATE memory_versions SET lost = 1, change = '' WHERE position = ?", (event.position,))
    else:
        _make_stale(db, line)
        db.run("DELETE FROM memory_lines WHERE id = ?", (line,))
        db.run("DELETE FROM memory_traits WHERE line = ?", (line,))
        db.run("DELETE FROM memory_versions WHERE line = ?", (line,))


_SHARED = (
    LineWritten,
    LineDropped,
    LinesUsed,
    MessageImported,
    ProposalDismissed,
    ForgetAsked,
    ContentErased,
)

PROJECTION = Projection(
    "memory", 3, _SCHEMA, (*_SHARED, OwnerMessage, Learnt, Forgotten), _apply, _erase, _SHARED
)
