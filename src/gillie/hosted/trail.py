"""A home's audit trail, read from its journal: a row for each call, and one for each run that has ended."""

from gillie.core.authority import OWNER, named
from gillie.core.charters import whole
from gillie.core.events import Event, OwnerMessage, Receipt, RunEnded
from gillie.core.records import Json
from gillie.core.words import brief
from gillie.desk import views
from gillie.hosted.brain import Brain
from gillie.routines.events import RoutineDue

PAGE = 200

_WHO = ("asked_by", "approved_by", "denied_by", "identity")


def page(brain: Brain, after: int, before: int) -> Json:
    """Oldest first after a position, or newest first before one. `next` is where the next page starts."""
    span = "position < ? ORDER BY position DESC" if before else "position > ? ORDER BY position"
    where = f"+type IN ('{Receipt.type}', '{RunEnded.type}') AND NOT afar AND {span} LIMIT {PAGE}"
    events = brain.journal.select(where, (before or after,))
    return {
        "rows": [_row(brain, each) for each in events],
        "next": events[-1].position if len(events) == PAGE else None,
    }


def _row(brain: Brain, event: Event) -> Json:
    row = {
        "id": event.id,
        "time": views.iso(brain, event.time),
        "kind": "call" if event.type == Receipt.type else "run",
        "run": event.run,
        "cause": _cause(brain, event),
        **dict.fromkeys((*_WHO, "device", "tool", "summary"), ""),
        "outcome": "forgotten",
    }
    match event.payload:
        case Receipt() as receipt:
            row |= receipt.model_dump(mode="json", include={"tool", "summary", "outcome"})
            row |= dict(receipt.authority or {}) | {"device": _device(brain, receipt.call)}
        case RunEnded(status=status, reason=reason):
            row |= {"asked_by": _asker(brain, event), "summary": reason, "outcome": status}
    return row


def _cause(brain: Brain, event: Event) -> str:
    """The first line of what started a routine's run."""
    query = "SELECT position FROM occurrences WHERE routine = ? AND run = ?"
    position = brain.journal.db.value(query, (whole(event.conversation), whole(event.run)))
    due = brain.journal.payload(position, RoutineDue) if position else None
    return brief(due.cause.partition("\n")[0].removesuffix(", with this body:"), 400) if due else ""


def _device(brain: Brain, call: str) -> str:
    seat = brain.journal.db.value("SELECT seat FROM sent_calls WHERE call = ?", (call,))
    member = brain.devices.roster.find(seat) if seat else None
    return member.name if member else ""


def _asker(brain: Brain, ended: Event) -> str:
    if not (run := brain.conversations.find_run(ended.run)):
        return ""
    where = "conversation = ? AND type = ? AND position BETWEEN ? AND ? ORDER BY position LIMIT 1"
    for each in brain.journal.select(
        where, (run.conversation, OwnerMessage.type, run.position, ended.position)
    ):
        if isinstance(each.payload, OwnerMessage):
            return named(OWNER, each.payload.by)
    return brain.conversations.charter(run).post
