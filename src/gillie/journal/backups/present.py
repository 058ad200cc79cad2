"""What a restore needs to know of the journal that it replaces, as far as that can still be read."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import apsw

from gillie.core.errors import StorageError
from gillie.core.events import ContentErased, Payload
from gillie.home.folder import Home
from gillie.journal.chain import verify
from gillie.journal.database import Database, open_journal

P = TypeVar("P", bound=Payload)

# A damaged page can hold anything, such as text that is none.
_UNREADABLE = (StorageError, apsw.Error, ValueError, TypeError)


@dataclass
class Present:
    whole: bool = False  # it is there, and nothing is wrong with it
    read: bool = False  # all that was asked for
    devices: dict[str, int] = field(default_factory=dict)  # each with the number of its events
    payloads: list[Payload] = field(default_factory=list)

    def of(self, kind: type[P]) -> list[P]:
        return [each for each in self.payloads if isinstance(each, kind)]


def look(home: Home, kinds: Sequence[type[Payload]]) -> Present:
    present = Present()
    if not (home.journal.exists() and home.journal.stat().st_size):
        return present
    with contextlib.suppress(*_UNREADABLE), contextlib.closing(open_journal(home)) as database:
        present.devices = dict(database.run("SELECT id, seq FROM devices"))
        present.payloads += _all(database, ContentErased)
        for kind in kinds:
            present.payloads += _all(database, kind)
        present.read = True
        present.whole = database.value("PRAGMA quick_check(1)") == "ok" and not verify(database).fault
    return present


def _all(database: Database, kind: type[Payload]) -> list[Payload]:
    rows = database.run(
        "SELECT body FROM events CROSS JOIN contents USING (position) "
        "WHERE type = ? AND version = ? AND body IS NOT NULL ORDER BY position",
        (kind.type, kind.version),
    )
    return [kind.model_validate_json(body) for (body,) in rows]
