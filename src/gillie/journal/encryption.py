"""Switching encryption at rest on and off. A checked copy replaces the journal, so a crash loses nothing."""

import contextlib
from collections.abc import Iterator

from gillie.home import swapping
from gillie.home.files import storing, write_atomically
from gillie.home.folder import Home
from gillie.home.recovery import RecoveryKey
from gillie.journal.backups import shelf
from gillie.journal.database import Damaged, Database, open_journal
from gillie.journal.store import Journal


@contextlib.contextmanager
def staged_copy(journal: Journal, key: RecoveryKey | None) -> Iterator[Home]:
    """For `swapping.swap`, while the journal is `alone`. It is encrypted if there is a key."""
    with swapping.staging(journal.home) as staged:
        journal.db.copy_to(staged.journal, _cipher_key(key))
        with contextlib.closing(Database(staged.journal, _cipher_key(key))) as copy:
            head = copy.value("SELECT max(position) FROM events") or 0
            if copy.value("PRAGMA quick_check(1)") != "ok" or head != journal.head():
                raise Damaged(f"{journal.home.journal} is damaged: {shelf.way_back(journal.home)}.")
        mark(staged, key)
        yield staged


def convert(staged: Home, key: RecoveryKey | None) -> None:
    """In place, so only for a home that is not in use yet."""
    draft = staged.journal.with_suffix(".draft")
    with contextlib.closing(open_journal(staged)) as database:
        database.copy_to(draft, _cipher_key(key))
    with storing(staged.root):
        draft.replace(staged.journal)
    mark(staged, key)


def mark(staged: Home, key: RecoveryKey | None) -> None:
    with storing(staged.root):
        if key:
            write_atomically(staged.encryption, key.fingerprint.encode())
        else:
            staged.encryption.unlink(missing_ok=True)


def _cipher_key(key: RecoveryKey | None) -> bytes | None:
    return key.for_journal if key else None
