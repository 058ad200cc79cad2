"""Opening a backup, and unpacking it into an empty home."""

import gzip
import json
import shutil
import tarfile
import zlib
from dataclasses import fields
from pathlib import Path, PureWindowsPath
from typing import IO

from gillie.core.errors import GillieError, NotFound
from gillie.home.files import storing
from gillie.home.folder import Home
from gillie.home.recovery import RecoveryKey
from gillie.home.sealed import VaultFile
from gillie.journal.backups import contents, stream
from gillie.journal.backups.writing import FILES, JOURNAL, MANIFEST, SECRETS, Manifest


def header(source: Path) -> stream.Header:
    with storing(source):
        if not source.is_file():
            raise NotFound(f"There is no file {source}: name one that gillie backup has made.")
        with source.open("rb") as file:
            return stream.Header.read(file, source)


def unpack(source: Path, key: RecoveryKey, into: Home) -> Manifest:
    manifest, secrets = b"", b""
    with storing(source), source.open("rb") as file:
        start = stream.Header.read(file, source)
        if not start.fits(key):
            raise GillieError(
                f"That is the wrong recovery key for {source}: give the one of the home that made it."
            )
        opened = stream.Reader(file, source, start, key)
        try:
            with gzip.GzipFile(fileobj=opened) as packed, tarfile.open(fileobj=packed, mode="r|") as archive:
                for entry in archive:
                    data = archive.extractfile(entry) if entry.isfile() else None
                    if data and entry.name == MANIFEST:
                        manifest = data.read()
                    elif data and entry.name == SECRETS:
                        secrets = data.read()
                    elif data and (path := _place(entry.name, into)):
                        _store(data, path, entry.mode, into)
            opened.finish()
            known = {each.name for each in fields(Manifest)}
            found = Manifest(**{name: each for name, each in json.loads(manifest).items() if name in known})
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, TypeError):
            raise stream.DamagedBackup(source) from None
    if not into.journal.exists():
        raise stream.DamagedBackup(source)
    if secrets:
        VaultFile(into).write(secrets)
    return found


def _place(name: str, into: Home) -> Path | None:
    """Whoever has the key can write an archive, so no name may lead out of the home."""
    if name == JOURNAL:
        return into.journal
    inside = name.removeprefix(FILES)
    parts = PureWindowsPath(inside).parts  # which takes both kinds of slash
    if inside == name or not parts or ".." in parts or not contents.travels("/".join(parts)):
        return None
    return path if (path := into.root / inside).is_relative_to(into.root) else None


def _store(data: IO[bytes], path: Path, mode: int, into: Home) -> None:
    with storing(into.root.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.open("wb") as file:
            shutil.copyfileobj(data, file)
        path.chmod(0o600 | (mode & 0o100))
