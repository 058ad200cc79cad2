"""Making a backup. Inside the encryption is a gzipped tar: the manifest, the journal, the vault, `home/`."""

import contextlib
import gzip
import io
import json
import os
import shutil
import tarfile
import time
from collections.abc import Iterator
from dataclasses import asdict, field
from pathlib import Path
from typing import BinaryIO

from gillie.core.errors import GillieError, StorageError
from gillie.core.values import frozen
from gillie.home.files import replacing, storing
from gillie.home.folder import Home
from gillie.home.keys import Keys
from gillie.home.locks import lock
from gillie.home.sealed import VaultFile
from gillie.journal.backups import contents, shelf, stream
from gillie.journal.chain import verify
from gillie.journal.database import Damaged, Database, journal_key

MANIFEST, JOURNAL, SECRETS, FILES = "manifest.json", "journal.db", "secrets.json", "home/"
LOCK_SECONDS = 1800


@frozen
class Manifest:
    time: float
    events: int
    encrypted: bool  # the journal inside is, as it was in the home
    warnings: list[str] = field(default_factory=list)


def back_up(home: Home, database: Database, target: Path) -> Manifest:
    """To a file of the owner's choice. An earlier backup there is replaced, and nothing else."""
    with storing(target):
        target = Path(os.path.realpath(target))
        if target.is_relative_to(home.root):
            raise GillieError("A backup inside the home would be lost with it: name a file somewhere else.")
        if target.exists() and not _replaceable(target):
            raise GillieError(f"{target} exists and is not a backup: name a new file, such as gillie.backup.")
    with workbench(home):
        return write(home, database, target, time.time(), insist=False)


@contextlib.contextmanager
def workbench(home: Home) -> Iterator[None]:
    """One backup at a time, with a folder for its drafts that also the next one clears."""
    with lock(home.lock("backups"), LOCK_SECONDS), storing(home.backups):
        shutil.rmtree(_drafts(home), ignore_errors=True)
        _drafts(home).mkdir(mode=0o700, parents=True)
        try:
            yield
        finally:
            shutil.rmtree(_drafts(home), ignore_errors=True)


def write(home: Home, database: Database, target: Path, now: float, *, insist: bool) -> Manifest:
    """On the workbench. With `insist`, a journal whose chain is broken is not backed up."""
    key, copy = Keys(home).key(), _drafts(home) / JOURNAL
    database.copy_to(copy, journal_key(home))
    with contextlib.closing(Database(copy, journal_key(home))) as copied:
        fault, events = verify(copied).fault, copied.value("SELECT count(*) FROM events")
    if fault and insist:
        raise Damaged(f"The journal is not intact ({fault}): {shelf.way_back(home)}.")
    warnings = [f"The journal in this backup is not intact: {fault}."] if fault else []
    secrets = _secrets(home, warnings)
    manifest = Manifest(now, events, home.encrypted, warnings)
    with _replacing(target, _drafts(home) if target.parent == home.backups else target.parent) as file:
        sealed = stream.Writer(file, key)
        # Pages that are encrypted already do not compress.
        packed = gzip.GzipFile("", "wb", 0 if home.encrypted else 1, sealed, mtime=0)
        with packed, tarfile.open(fileobj=packed, mode="w|") as archive:
            _add(archive, MANIFEST, io.BytesIO(json.dumps(asdict(manifest)).encode()))
            if secrets:
                _add(archive, SECRETS, io.BytesIO(secrets))
            _add(archive, JOURNAL, copy.open("rb"))
            _add_files(archive, home, warnings)
        sealed.finish()
    return manifest


def _secrets(home: Home, warnings: list[str]) -> bytes:
    try:
        return VaultFile(home).read() if home.vault.exists() else b""
    except StorageError:
        warnings.append("The vault could not be opened, so this backup has none of its secrets.")
        return b""


def _add_files(archive: tarfile.TarFile, home: Home, warnings: list[str]) -> None:
    for name in contents.owner_files(home):
        try:
            mode, file = (home.root / name).stat().st_mode, (home.root / name).open("rb")
        except OSError as error:
            warnings.append(f"{home.root / name} is left out ({error.strerror}).")
        else:
            _add(archive, FILES + name, file, mode)


def _add(archive: tarfile.TarFile, name: str, file: BinaryIO, mode: int = 0) -> None:
    with file:
        entry = tarfile.TarInfo(name)
        entry.size, entry.mode = file.seek(0, os.SEEK_END), 0o600 | (mode & 0o100)
        file.seek(0)
        archive.addfile(entry, file)


@contextlib.contextmanager
def _replacing(target: Path, drafts: Path) -> Iterator[BinaryIO]:
    with storing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target, drafts) as file:
            yield file


def _replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(stream.MAGIC)) in (stream.MAGIC, b"")


def _drafts(home: Home) -> Path:
    return home.backups / ".drafts"
