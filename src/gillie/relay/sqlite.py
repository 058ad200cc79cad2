"""The store of a relay that is one process: a SQLite file, with its secrets in files beside it."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import apsw

from gillie.relay.scrubbing import Scrubber
from gillie.relay.store import LETTER_OVERHEAD, Posted, Seat, Store, T
from gillie.relay.tokens import kept_secret

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS starts (number INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS accounts (id TEXT PRIMARY KEY, opened REAL, bytes INTEGER DEFAULT 0);
CREATE TABLE IF NOT EXISTS seats (
    seat TEXT PRIMARY KEY, account TEXT REFERENCES accounts ON DELETE CASCADE,
    invite TEXT, key TEXT, admin INTEGER, seen INTEGER, expires REAL, welcome TEXT
);
CREATE INDEX IF NOT EXISTS seats_account ON seats (account);
CREATE INDEX IF NOT EXISTS seats_expires ON seats (expires) WHERE expires IS NOT NULL;
CREATE TABLE IF NOT EXISTS letters (
    id INTEGER PRIMARY KEY, account TEXT, sender TEXT, recipient TEXT REFERENCES seats ON DELETE CASCADE,
    number INTEGER, expires REAL, size INTEGER, body BLOB
);
CREATE INDEX IF NOT EXISTS letters_recipient ON letters (recipient, id, size);
CREATE INDEX IF NOT EXISTS letters_sender ON letters (sender);
CREATE INDEX IF NOT EXISTS letters_expires ON letters (expires);
CREATE TRIGGER IF NOT EXISTS letter_in AFTER INSERT ON letters BEGIN
    UPDATE accounts SET bytes = bytes + new.size + {LETTER_OVERHEAD} WHERE id = new.account;
END;
CREATE TRIGGER IF NOT EXISTS letter_out AFTER DELETE ON letters BEGIN
    UPDATE accounts SET bytes = bytes - old.size - {LETTER_OVERHEAD} WHERE id = old.account;
END;
CREATE TABLE IF NOT EXISTS loans (
    id INTEGER PRIMARY KEY AUTOINCREMENT, account TEXT REFERENCES accounts ON DELETE CASCADE,
    time REAL, model TEXT, input INTEGER, output INTEGER, cost REAL, estimated INTEGER
);
CREATE INDEX IF NOT EXISTS loans_account ON loans (account, time);
"""


class SqliteStore(Store):
    trouble = "The relay cannot use its disk, which may be full: tell its operator."

    def __init__(self, folder: Path, now: Callable[[], float]) -> None:
        self._folder, self._scrubber, path = folder, Scrubber(self, now), folder / "relay.db"
        path.touch(0o600)
        self._db = apsw.Connection(str(path))
        self._rows(
            "PRAGMA busy_timeout = 2000; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON"
        )
        with self._db:
            self._rows(_SCHEMA)
            # An id that a device still holds from before a restart must not name a new letter.
            start = self._value("INSERT INTO starts DEFAULT VALUES RETURNING number")
            self._rows("DELETE FROM starts WHERE number < ?", start)
        self.ids = itertools.count(max(start << 32, self._value("SELECT max(id) + 1 FROM letters") or 0))

    def close(self) -> None:
        self._db.close()

    async def do(self, work: Callable[..., T], *arguments: Any) -> T:
        return work(*arguments)

    @contextlib.contextmanager
    def together(self, account: str | None) -> Iterator[None]:
        with self._db:
            yield

    def secret(self, name: str) -> str:
        return kept_secret(self._folder / name)

    def expire(self, now: float, seat: str | None = None) -> None:
        if self._value(
            "SELECT 1 FROM letters WHERE expires <= ?1 "
            "UNION ALL SELECT 1 FROM seats WHERE expires <= ?1 LIMIT 1",
            now,
        ):
            with self._db:
                self._rows("DELETE FROM letters WHERE expires <= ?", now)
                self._rows("DELETE FROM seats WHERE expires <= ? AND key IS NULL", now)
                self._rows("UPDATE seats SET expires = NULL, welcome = NULL WHERE expires <= ?", now)

    def after_erasing(self) -> None:
        self._scrubber.after_erasing()

    def tidy(self, now: float) -> None:
        self._scrubber.tidy()

    def scrub(self) -> None:
        """Takes what was deleted out of the log too, and gives its space back."""
        self._rows("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def rewrite(self) -> None:
        try:
            self._rows("VACUUM")
        finally:
            self.scrub()

    def size(self) -> int:
        return int(self._value("PRAGMA page_count") * self._value("PRAGMA page_size"))

    def note_seen(self, times: dict[str, int]) -> None:
        with self._db:
            self._db.executemany("UPDATE seats SET seen = ?2 WHERE seat = ?1", list(times.items()))

    def post(self, sender: Seat, letters: Sequence[Posted]) -> None:
        for to, number, expires, body in letters:
            row = (next(self.ids), sender.account, sender.seat, to, number, expires, len(body), body)
            self._rows("INSERT INTO letters VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)

    def discard(self, recipient: str, ids: Sequence[int]) -> None:
        with self._db:
            rows = [(each, recipient) for each in ids]
            self._db.executemany("DELETE FROM letters WHERE id = ? AND recipient = ?", rows)

    def all_of(self, table: str, columns: str) -> Iterator[Sequence[Any]]:
        """Oldest first, and one row in memory at a time."""
        return self._db.execute(f"SELECT {columns} FROM {table} ORDER BY rowid")

    def _rows(self, query: str, *values: Any) -> list[Any]:
        return self._db.execute(query, values).fetchall()
