"""The SQLite connection: how it is opened, its transactions, and its failures in plain words."""

import contextlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import apsw

from gillie.core.errors import GillieError, StorageError
from gillie.home.files import disk_full
from gillie.home.folder import Home

BUSY_MILLISECONDS = 15_000
NEARLY_FULL_BYTES = 1_000_000

_STORAGE_FAULTS = (
    apsw.FullError,
    apsw.IOError,
    apsw.CantOpenError,
    apsw.ReadOnlyError,
    apsw.CorruptError,
    apsw.NotADBError,
    apsw.BusyError,
)


_FLAGS = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE | apsw.SQLITE_OPEN_URI
_CIPHER = "chacha20"  # with Poly1305 on every page; named, since the library's default could change
_JOINED = contextlib.nullcontext()


class Damaged(StorageError):
    """The journal is not as it was written."""


class Database:
    """The live file is touched through this alone: closing it any other way drops SQLite's locks."""

    def __init__(self, path: Path, key: bytes | None = None) -> None:
        self.path = path
        self._durable: bool | None = None
        self._halted: StorageError | None = None
        # Where it is set, the file is only a cache, and this makes each commit last.
        self.on_commit: Callable[[], None] | None = None
        try:
            self.connection = _connect(path, key)
        except _STORAGE_FAULTS as error:
            raise self._explain(error) from error

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Run statements and give their rows."""
        if self._halted:
            raise self._halted.with_traceback(None)
        try:
            return self.connection.execute(sql, values).fetchall()
        except UnicodeEncodeError:
            raise GillieError("That name is not valid text: type it again.") from None
        except _STORAGE_FAULTS as error:
            raise self._explain(error) from error

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        rows = self.run(sql, values)
        return rows[0][0] if rows else None

    def transaction(self, durable: bool = True) -> contextlib.AbstractContextManager[None]:
        """All or nothing, with no `await` inside. An inner transaction joins the outer one.

        Any commit survives a killed process. A durable one survives a power cut too, and so does
        everything committed before it.
        """
        return _JOINED if self.connection.in_transaction else self._transaction(durable)

    @contextlib.contextmanager
    def _transaction(self, durable: bool) -> Iterator[None]:
        if durable != self._durable and not self.on_commit:
            self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._durable = durable
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            if self.connection.in_transaction:
                self.run("ROLLBACK")
        if self.on_commit:
            self.on_commit()

    def halt(self, error: StorageError) -> None:
        """From now on, every statement raises this."""
        self._halted = error

    @contextlib.contextmanager
    def rehearsal(self) -> Iterator[None]:
        """A transaction that is always rolled back, with no `await` inside."""
        self.run("BEGIN IMMEDIATE")
        try:
            yield
        finally:
            if self.connection.in_transaction:
                self.run("ROLLBACK")

    def copy_to(self, path: Path, key: bytes | None) -> None:
        """A copy of one moment, while others go on writing. It is encrypted with `key`, or not at all."""
        cipher = f"cipher={_CIPHER}&key=raw:{key.hex()}" if key else "key="
        self.run("VACUUM INTO ?", (f"{path.as_uri()}?{cipher}",))

    def close(self) -> None:
        self.connection.close()

    def _explain(self, error: apsw.Error) -> StorageError:
        if isinstance(error, apsw.CorruptError | apsw.NotADBError):
            return _damaged(self.path)
        if isinstance(error, apsw.BusyError):
            return StorageError(f"Another program keeps {self.path} locked: close it, then try again.")
        if isinstance(error, apsw.FullError) or shutil.disk_usage(self.path.parent).free < NEARLY_FULL_BYTES:
            return disk_full(self.path)
        return StorageError(
            f"Gillie cannot write to {self.path} ({error}): check the disk's free space and the "
            "file's permissions, then try again."
        )


def journal_key(home: Home) -> bytes | None:
    if not home.encrypted:
        return None
    from gillie.home.keys import Keys

    return Keys(home).key().for_journal


def open_journal(home: Home) -> Database:
    """The one way to open a home's journal."""
    if not (home.journal.exists() and home.journal.stat().st_size):
        from gillie.journal.backups import shelf

        # SQLite would start an empty one, whose backups would then push out the good ones.
        if shelf.listed(home):
            raise Damaged(
                f"{home.journal} is missing or empty: to start anew move {home.backups} away, "
                f"or else {shelf.way_back(home)}."
            )
    return Database(home.journal, journal_key(home))


def _damaged(path: Path) -> Damaged:
    from gillie.journal.backups import shelf

    return Damaged(f"{path} is damaged: {shelf.way_back(Home(path.parent))}.")


def _connect(path: Path, key: bytes | None) -> apsw.Connection:
    try:
        return _open(path, key, "PRAGMA journal_mode = WAL")
    except (apsw.IOError, apsw.CantOpenError, apsw.ProtocolError):
        # Network file systems lack the shared memory of WAL. Only an exclusive lock can leave it.
        leave = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL"
        return _open(path, key, leave)


def _open(path: Path, key: bytes | None, journal_mode: str) -> apsw.Connection:
    connection = apsw.Connection(str(path), flags=_FLAGS)
    try:
        connection.set_busy_timeout(BUSY_MILLISECONDS)
        if key:
            connection.pragma("cipher", _CIPHER)
            connection.pragma("key", f"raw:{key.hex()}")
        connection.execute(
            f"{journal_mode}; PRAGMA secure_delete = ON; SELECT 1 FROM sqlite_schema"
        ).fetchall()
    except apsw.Error:
        connection.close()
        raise
    return connection
