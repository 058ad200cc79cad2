"""The projection of the outbox: ids, states and times, and no words of any message."""

import json

from gillie.core.events import Event
from gillie.journal.database import Database
from gillie.journal.store import Projection
from gillie.outbox.events import Postponed, Queued, Quieted, Released, Routed, Settled

# While a channel fails, new messages try it no more often than this.
REST_SECONDS = 30

_SCHEMA = """
CREATE TABLE outbox_keys (key TEXT PRIMARY KEY, message TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE outbox_messages (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, urgent INTEGER NOT NULL, counted REAL
);
CREATE INDEX outbox_counted ON outbox_messages (counted) WHERE counted IS NOT NULL;
CREATE TABLE outbox_deliveries (
    position INTEGER NOT NULL, channel TEXT NOT NULL, state TEXT NOT NULL, held TEXT NOT NULL DEFAULT '',
    detail TEXT NOT NULL DEFAULT '', due REAL NOT NULL DEFAULT 0, tries INTEGER NOT NULL DEFAULT 0,
    failing_since REAL, PRIMARY KEY (position, channel)
) WITHOUT ROWID;
CREATE INDEX outbox_waiting ON outbox_deliveries (channel, due) WHERE state = 'waiting';
CREATE INDEX outbox_held ON outbox_deliveries (position) WHERE state = 'held';
CREATE INDEX outbox_quieted ON outbox_deliveries (position) WHERE held = 'quiet-hours';
CREATE INDEX outbox_failed ON outbox_deliveries (position) WHERE state = 'failed';
CREATE TABLE outbox_channels (
    channel TEXT PRIMARY KEY, state TEXT NOT NULL DEFAULT '', detail TEXT NOT NULL DEFAULT '',
    failures INTEGER NOT NULL DEFAULT 0, rest REAL NOT NULL DEFAULT 0, worked REAL
) WITHOUT ROWID;
INSERT INTO outbox_channels (channel) VALUES ('app'), ('desktop'), ('ntfy'), ('push'), ('chats');
"""


def _apply(db: Database, event: Event) -> None:
    match event.payload:
        case Queued(id=message, kind=kind):
            db.run(
                "INSERT OR IGNORE INTO outbox_messages VALUES (?, ?, ?, NULL)",
                (event.position, message, kind == "reminder"),
            )
        case Routed() as routed:
            _route(db, routed)
        case Released(message=message, channels=channels):
            db.run("UPDATE outbox_messages SET urgent = 1 WHERE id = ?", (message,))
            for channel in channels:
                _set(db, message, channel, "delivered" if channel == "app" else "waiting")
        case Quieted(quiet=True):
            db.run(
                "UPDATE outbox_deliveries AS d SET state = 'held', held = 'quiet-hours', due = 0 "
                "WHERE state = 'waiting' "
                "AND NOT (SELECT urgent FROM outbox_messages WHERE position = d.position)"
            )
        case Quieted():
            db.run("UPDATE outbox_deliveries SET state = 'waiting', held = '' WHERE held = 'quiet-hours'")
        case Settled() as settled:
            _settle(db, settled, event.time)
        case Postponed() as postponed:
            _postpone(db, postponed)


def _route(db: Database, routed: Routed) -> None:
    db.run("INSERT OR IGNORE INTO outbox_keys VALUES (?, ?)", (routed.key, routed.message))
    db.run("UPDATE outbox_messages SET counted = ? WHERE id = ?", (routed.counted, routed.message))
    for channel in routed.channels:
        if channel == "app" and routed.held != "speak":
            _set(db, routed.message, channel, "delivered")  # its `Told` is in the same transaction
        else:
            db.run(
                "REPLACE INTO outbox_deliveries (position, channel, state, held, due) "
                "SELECT position, channel, iif(?1 = '', 'waiting', 'held'), ?1, rest "
                "FROM outbox_messages, outbox_channels WHERE id = ?2 AND channel = ?3",
                (routed.held, routed.message, channel),
            )


def _set(db: Database, message: str, channel: str, state: str) -> None:
    db.run(
        "REPLACE INTO outbox_deliveries (position, channel, state) "
        "SELECT position, ?, ? FROM outbox_messages WHERE id = ?",
        (channel, state, message),
    )


def _settle(db: Database, settled: Settled, time: float) -> None:
    db.run(
        "UPDATE outbox_deliveries SET state = ?, held = '', detail = ? WHERE channel = ? AND position IN "
        "(SELECT position FROM outbox_messages WHERE id IN (SELECT value FROM json_each(?)))",
        (settled.state, settled.detail, settled.channel, json.dumps(settled.messages)),
    )
    db.run(
        "UPDATE outbox_channels SET state = ?1, detail = ?2, failures = iif(?1 = 'failed', failures, 0), "
        "rest = iif(?1 = 'failed', rest, 0), worked = iif(?1 = 'delivered', ?3, worked) WHERE channel = ?4",
        (settled.state, settled.detail, time, settled.channel),
    )


def _postpone(db: Database, postponed: Postponed) -> None:
    db.run(
        "UPDATE outbox_deliveries SET detail = ?, due = ?, tries = tries + 1, "
        "failing_since = coalesce(failing_since, ?) WHERE channel = ? AND state = 'waiting'",
        (postponed.detail, postponed.until, postponed.time, postponed.channel),
    )
    db.run(
        "UPDATE outbox_channels SET state = 'failed', detail = ?, failures = failures + 1, rest = ? "
        "WHERE channel = ?",
        (postponed.detail, min(postponed.until, postponed.time + REST_SECONDS), postponed.channel),
    )


def _erase(db: Database, event: Event) -> None:
    """Its key stays, so that a forgotten message is not posted again."""
    if isinstance(event.payload, Queued):
        db.run("DELETE FROM outbox_messages WHERE position = ?", (event.position,))
        db.run("DELETE FROM outbox_deliveries WHERE position = ?", (event.position,))


PROJECTION = Projection(
    "outbox", 3, _SCHEMA, (Queued, Routed, Released, Quieted, Settled, Postponed), _apply, _erase
)
