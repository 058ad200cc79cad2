"""Which routines an event comes from. None of them is started by it, so no circle goes on for ever."""

from gillie.core.charters import whole
from gillie.core.events import Event
from gillie.core.work import is_routine
from gillie.journal.store import Journal
from gillie.outbox.events import Queued
from gillie.routines.events import Task
from gillie.routines.firing import MOST_QUEUED
from gillie.routines.shelf import Shelf
from gillie.routines.triggers.watches import VIA

MOST_STEPS = 3
MOST_SOURCES = 20


def chain(journal: Journal, event: Event) -> set[str]:
    """The routine that it comes from, and those whose runs led to that one's."""
    found = origin(journal, event)
    return {found[0], *upstream(journal, *found)} if found else set()


def origin(journal: Journal, event: Event, steps: int = MOST_STEPS) -> tuple[str, int] | None:
    """A routine, and the position of its own event that this one goes back to."""
    about = getattr(event.payload, "about", "")
    for name in (whole(event.conversation), about if isinstance(about, str) else ""):
        if is_routine(name):
            return name, event.position
    for earlier in _behind(journal, event) if steps else ():
        if found := origin(journal, earlier, steps - 1):
            return found
    return None


def upstream(journal: Journal, routine: str, position: int) -> set[str]:
    """What led to the routine's occurrences that were open at that position."""
    keys = journal.db.run(
        "SELECT key FROM (SELECT key, settled FROM occurrences WHERE routine = ?1 AND position <= ?2 "
        "ORDER BY position DESC LIMIT ?3) WHERE settled IS NULL OR settled >= ?2",
        (routine, position, 2 * MOST_QUEUED),
    )
    return {name for (key,) in keys for name in key.partition(VIA)[2].split()}


def _behind(journal: Journal, event: Event) -> list[Event]:
    """The events that brought it about. What a chat's run merely read of a routine is not among them."""
    if event.type.startswith("outbox.") and not isinstance(event.payload, Queued):
        messages = getattr(event.payload, "messages", None) or [getattr(event.payload, "message", "")]
        query = "position = (SELECT position FROM outbox_messages WHERE id = ?)"
        return [queued for message in messages[:MOST_SOURCES] for queued in journal.select(query, (message,))]
    # What a tool writes outside its conversation names the call. In memory, that is the change's id.
    call = getattr(event.payload, "call", "") or getattr(event.payload, "change", "")
    if call and isinstance(call, str) and not event.run:
        return journal.select("position = (SELECT intent FROM calls WHERE call = ?)", (call,))
    if task := Shelf(journal, Task).find(whole(event.conversation)):
        names = [task.now.origin]
    elif event.run and event.conversation:
        names = []
    else:
        stored = journal.db.value("SELECT sources FROM contents WHERE position = ?", (event.position,))
        names = (stored or "").split()[:MOST_SOURCES]
    return [source for name in names if (source := journal.find(name)) and source.run]
