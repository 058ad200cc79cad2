"""The search index."""

from gillie.core.events import Event
from gillie.journal.database import Database
from gillie.journal.store import Projection


def _apply(db: Database, event: Event) -> None:
    pass


PROJECTION = Projection("search", 0, "", (), _apply)
