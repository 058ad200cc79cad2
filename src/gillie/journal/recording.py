"""What was written to a database, as bytes that another copy of it can apply."""

from collections.abc import Iterable

import apsw

from gillie.journal.database import Damaged, Database


class Recording:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._shape, self._session = self._shape_now(), self._begin()

    def take(self) -> tuple[bool, bytes]:
        """Since the last time: whether tables were made or the file rewritten, or else the changed rows."""
        if (shape := self._shape_now()) == self._shape and self._session.is_empty:
            return False, b""
        reshaped = shape != self._shape
        change = b"" if reshaped else self._session.patchset()  # which holds no value that was replaced
        self._session.close()
        self._shape, self._session = shape, self._begin()
        return reshaped, change

    def _shape_now(self) -> list[object]:
        """A migration that changes only rows still raises `user_version`, which no change carries."""
        return self._db.run("PRAGMA schema_version; PRAGMA user_version")

    def _begin(self) -> apsw.Session:
        session = apsw.Session(self._db.connection, "main")
        session.config(apsw.SQLITE_SESSION_OBJCONFIG_ROWID, 1)  # also tables without a primary key
        session.attach()
        return session


def replay(db: Database, changes: Iterable[bytes]) -> None:
    """What triggers did is among the changes already."""
    db.connection.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
    with db.transaction(durable=False):
        for change in changes:
            try:
                apsw.Changeset.apply(change, db.connection, flags=apsw.SQLITE_CHANGESETAPPLY_NOSAVEPOINT)
            except apsw.AbortError:
                raise Damaged(f"A change does not fit {db.path}: restore the database.") from None
