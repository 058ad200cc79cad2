"""Calls between devices. The pairing cannot be rebuilt, so its tables are in the journal's migrations."""

from gillie.core.charters import whole
from gillie.core.clients import ClientAnswered, ClientCalled
from gillie.core.events import CallHeard, CallSent, Event, Payload, Receipt
from gillie.journal.database import Database
from gillie.journal.store import Journal, Projection


class DevicesChanged(Payload):
    """The members, or the approvals that wait on one of them. It tells the app to look again."""

    type = "device.changed"


# `answer` holds an outcome only until its receipt is written. `device_asks` is a cache.
_SCHEMA = """
CREATE TABLE sent_calls (
    call TEXT PRIMARY KEY, seat TEXT NOT NULL, conversation TEXT NOT NULL, run TEXT NOT NULL,
    state TEXT NOT NULL, until REAL NOT NULL, answer TEXT,
    closed INTEGER NOT NULL DEFAULT 0, asked INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX unanswered_calls ON sent_calls (seat) WHERE state != 'over';
CREATE TABLE taken_calls (
    conversation TEXT PRIMARY KEY, seat TEXT NOT NULL, call TEXT NOT NULL, run TEXT NOT NULL,
    reported TEXT NOT NULL, UNIQUE (seat, call)
) WITHOUT ROWID;
CREATE INDEX unreported_calls ON taken_calls (seat) WHERE reported != 'over';
CREATE TABLE device_asks (
    seat TEXT NOT NULL, id TEXT NOT NULL, expires REAL NOT NULL, body TEXT NOT NULL,
    answered INTEGER, -- the number of the letter with the answer, until that device has read it
    UNIQUE (seat, id)
);
"""


def peers(journal: Journal) -> str | None:
    """The names of the devices that can be called on, or None where this home is not paired.

    A restored home has another journal id, so it is not.
    """
    names: str | None = journal.db.value("SELECT names FROM pairing WHERE device = ?", (journal.device,))
    return names


def was_sent(journal: Journal, call: str) -> bool:
    return bool(journal.db.value("SELECT 1 FROM sent_calls WHERE call = ?", (call,)))


def is_awaited(journal: Journal, conversation: str) -> bool:
    """Whether a call of this conversation is under way on another device."""
    query = "SELECT conversation FROM sent_calls WHERE state != 'over' AND NOT closed"
    return any(conversation in (each, whole(each)) for (each,) in journal.db.run(query))


def _apply(db: Database, event: Event) -> None:
    match event.payload:
        case CallSent(call=call, seat=seat, until=until):
            db.run(
                "INSERT OR IGNORE INTO sent_calls (call, seat, conversation, run, state, until) "
                "VALUES (?, ?, ?, ?, 'sent', ?)",
                (call, seat, event.conversation, event.run, until),
            )
        case CallHeard(call=call, state=state, until=until):
            db.run("UPDATE sent_calls SET state = ?, until = ? WHERE call = ?", (state, until, call))
        case Receipt(call=call):
            db.run("UPDATE sent_calls SET closed = 1, answer = NULL WHERE call = ?", (call,))
        case ClientCalled(seat=seat) if seat:
            db.run(
                "INSERT OR IGNORE INTO taken_calls VALUES (?, ?, ?, ?, '')",
                (event.conversation, seat, event.conversation.partition(".")[2], event.run),
            )
        case ClientAnswered():
            db.run("UPDATE taken_calls SET reported = 'over' WHERE conversation = ?", (event.conversation,))


PROJECTION = Projection(
    "devices", 2, _SCHEMA, (CallSent, CallHeard, Receipt, ClientCalled, ClientAnswered), _apply
)
