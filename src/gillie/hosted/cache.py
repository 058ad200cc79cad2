"""A worker's encrypted copies of journals. Any can be deleted, since the database has the truth."""

import contextlib
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from gillie.core.records import new_id
from gillie.home.files import storing
from gillie.home.folder import Home
from gillie.home.locks import try_lock
from gillie.hosted import metrics
from gillie.hosted.claims import Claim
from gillie.journal.database import Database
from gillie.journal.recording import replay

KEPT_SECONDS = 3_600

_BOOT = Path("/proc/sys/kernel/random/boot_id")


class Cache:
    """Workers on one machine may share the folder: a copy is taken out of it by renaming."""

    def __init__(self, folder: Path) -> None:
        self._boot = _BOOT.read_text()[:8] if _BOOT.exists() else new_id(8)
        self._kept, self._open = (folder.expanduser().resolve() / name for name in ("kept", "open"))
        with storing(folder):
            for each in (self._kept, self._open):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)

    @contextlib.contextmanager
    def opened(self, claim: Claim, snapshot: int) -> Iterator[Home]:
        """A home as the database has it. Its copy is kept only if the block ends well."""
        folder = self._open / new_id()
        try:
            with try_lock(folder / "held"):
                home = Home(folder / "home")
                with storing(folder):
                    home.root.mkdir(mode=0o700)
                    home.encryption.write_text(claim.key.recovery.fingerprint)
                    self._fill(home, claim, snapshot)
                yield home
                with contextlib.suppress(OSError):
                    (self._kept / claim.home).mkdir(exist_ok=True)
                    home.journal.replace(self._kept / claim.home / self._name(claim, claim.seq))
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def forget(self, home: str) -> None:
        shutil.rmtree(self._kept / home, ignore_errors=True)

    def tidy(self) -> None:
        """Also what a killed worker left open."""
        for folder in (*self._kept.iterdir(), *self._open.iterdir()):
            with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
                if time.time() - folder.stat().st_mtime < KEPT_SECONDS:
                    continue
                if folder.parent == self._kept or stack.enter_context(try_lock(folder / "held")):
                    shutil.rmtree(folder)

    def _fill(self, home: Home, claim: Claim, snapshot: int) -> None:
        seq = self._take(claim, snapshot, home.journal)
        metrics.OPENED.labels("snapshot" if seq is None else "cache").inc()
        if seq is None:
            seq = snapshot
            home.journal.write_bytes(claim.snapshot(seq) if seq else b"")
        if seq < claim.seq:
            with contextlib.closing(Database(home.journal, claim.key.recovery.for_journal)) as db:
                db.run("PRAGMA synchronous = OFF")
                replay(db, claim.tail(seq))

    def _name(self, claim: Claim, seq: int) -> str:
        """Copies are never flushed to the disk, so one from before a power cut may lack some of its pages."""
        return f"{seq}-{claim.mark(seq)}-{self._boot}.db"

    def _take(self, claim: Claim, snapshot: int, target: Path) -> int | None:
        """How far the copy has come. One from before the snapshot cannot be brought up to date."""
        try:
            for copy in (self._kept / claim.home).glob("*.db"):
                number = copy.stem.partition("-")[0]
                seq = int(number) if number.isdigit() else -1
                if snapshot <= seq <= claim.seq and copy.name == self._name(claim, seq):
                    with contextlib.suppress(FileNotFoundError):
                        copy.replace(target)
                        return seq
            return None
        finally:
            self.forget(claim.home)
