"""The last known state of each entity that a routine waits for. It is a cache, which `following` fills."""

from gillie.core.events import Event
from gillie.hands.home.events import HomeChanged
from gillie.journal.database import Database
from gillie.journal.store import Projection

# `position` is the journal's head at that time. A routine from after it has no use for the row.
_SCHEMA = """
CREATE TABLE home_states (
    entity TEXT PRIMARY KEY, state TEXT NOT NULL, position INTEGER NOT NULL
) WITHOUT ROWID;
"""


def _erase(db: Database, event: Event) -> None:
    if isinstance(event.payload, HomeChanged):
        db.run("DELETE FROM home_states WHERE entity = ?", (event.payload.entity,))


PROJECTION = Projection("home", 1, _SCHEMA, (HomeChanged,), lambda db, event: None, _erase)
