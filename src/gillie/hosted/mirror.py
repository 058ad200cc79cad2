"""Taking each commit of a home's SQLite file to PostgreSQL, before anything that follows from it.

A change is SQLite's own record of the rows that a transaction wrote: its events, and all tables with them.
So a home that another worker rebuilds is just as a single Gillie's would be after `kill -9`.
"""

from gillie.core.errors import StorageError
from gillie.hosted import metrics
from gillie.hosted.claims import Claim
from gillie.journal.database import Database
from gillie.journal.recording import Recording


class Mirror:
    def __init__(self, claim: Claim) -> None:
        self._claim = claim

    def watch(self, db: Database) -> None:
        """From before any migration. Nothing goes until `start`, since opening has no effects."""
        self._db, self._recording = db, Recording(db)

    def start(self) -> None:
        self._db.run("PRAGMA synchronous = OFF")
        self._db.on_commit = self.flush
        self.flush()

    def flush(self, *, whole: bool = False) -> None:
        try:
            # Forgetting rewrites the file, which counts as reshaping it, so the words leave the tail too.
            reshaped, change = self._recording.take()
            if whole or reshaped:
                self._claim.replace(self._copy())
            elif change:
                self._claim.append(change)
                metrics.COMMITS.inc()
        except BaseException as error:
            # The file now has what the database may lack. Nothing may act on that, such as a queued letter.
            self._db.halt(error if isinstance(error, StorageError) else StorageError("A commit broke."))
            raise

    def _copy(self) -> bytes:
        copy = self._db.path.with_name("snapshot.db")
        try:
            self._db.copy_to(copy, self._claim.key.recovery.for_journal)
            return copy.read_bytes()
        finally:
            copy.unlink(missing_ok=True)
