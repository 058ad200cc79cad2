"""An export as named files, whether it came as a ZIP, a folder or one file. Nothing is unpacked to disk."""

import contextlib
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from gillie.core.errors import GillieError, NotFound, TooLarge
from gillie.core.records import well_formed

MOST_BYTES = 4_000_000_000  # of one file, unpacked
MOST_FILES = 200_000
DEEPEST = 6  # folders
# Text packs to a tenth or so. Only a bomb is this much smaller than what it unpacks to.
MOST_PACKING, SMALL_ENOUGH = 200, 20_000_000
BLOCK = 1 << 20

_CLUTTER = {"__MACOSX", ".git", "node_modules", ".venv", "venv", "__pycache__"}
_UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError)


class Bundle:
    def __init__(self, path: Path, archive: zipfile.ZipFile | None, name: str) -> None:
        self.path, self.name, self._archive = path, well_formed(name), archive
        self.lone = archive is None and not path.is_dir()
        self.bytes_read, self.bytes_expected = 0, 0
        self._files = self._listing()

    def names(self) -> list[str]:
        """The shallowest first."""
        return sorted(self._files, key=lambda name: (name.count("/"), name))

    def size(self, name: str) -> int:
        file = self._files[name]
        with self._reading(name):
            return file.stat().st_size if isinstance(file, Path) else file.file_size

    def expect(self, names: list[str]) -> list[str]:
        """Hold the files that are about to be read to the limits, and count them for the progress."""
        sizes = {name: self.size(name) for name in names}
        total = sum(sizes.values())
        if total > MOST_BYTES:
            raise TooLarge(
                f"An import reads up to {MOST_BYTES // 10**9} GB, and {self.name} has "
                f"{total / 10**9:,.1f} GB: split it, and import the parts one by one."
            )
        if self._archive and total > max(SMALL_ENOUGH, MOST_PACKING * self.path.stat().st_size):
            raise TooLarge(
                f"{self.name} unpacks to over {MOST_PACKING} times its size, which no real export does: "
                "if you trust it, unpack it yourself and import the folder."
            )
        self.bytes_expected += total
        return names

    def blocks(self, name: str) -> Iterator[bytes]:
        with self._reading(name), self._open(name) as stream:
            while block := stream.read(BLOCK):
                self.bytes_read += len(block)
                yield block

    def _open(self, name: str) -> IO[bytes]:
        file = self._files[name]
        if isinstance(file, Path):
            return file.open("rb")
        assert self._archive
        if file.flag_bits & 1:
            raise GillieError(f"{self.name} has a password: unpack it yourself, and import the folder.")
        # Only these two stop at the size that the ZIP states, without unpacking more into memory first.
        if file.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise GillieError(f"{self.name} is packed in a rare way: unpack it, and import the folder.")
        return self._archive.open(file)

    @contextlib.contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except _UNREADABLE as error:
            cause = getattr(error, "strerror", None) or "it is damaged"
            raise GillieError(f"Gillie cannot read {name} ({cause}): check it, or fetch it anew.") from error

    def _listing(self) -> dict[str, Path | zipfile.ZipInfo]:
        found: dict[str, Path | zipfile.ZipInfo] = {}
        entries = _members(self._archive) if self._archive else _files_in(self.path)
        for name, file in [(self.name, self.path)] if self.lone else entries:
            found[unicodedata.normalize("NFC", well_formed(name))] = file
            if len(found) > MOST_FILES:
                raise TooLarge(f"{self.name} has over {MOST_FILES:,} files: name the export's own folder.")
        return found


@contextlib.contextmanager
def opened(path: Path, name: str = "") -> Iterator[Bundle]:
    """`name` is what the owner knows it by, where the file is only a copy."""
    name = name or path.resolve().name
    with contextlib.ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(path)) if _is_zip(path, name) else None
        except FileNotFoundError:
            raise NotFound(f"There is no file or folder {path}: check the path.") from None
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
            raise GillieError(f"{name} is a damaged or unfinished ZIP: download it again.") from None
        except OSError as error:
            raise GillieError(f"Gillie cannot read {path} ({error.strerror}): check the path.") from None
        yield Bundle(path, archive, name)


def _is_zip(path: Path, name: str) -> bool:
    path.stat()
    if path.is_dir():
        next(path.iterdir(), None)  # one that cannot be listed would pass for empty
        return False
    if not path.is_file():
        raise GillieError(f"{name} is no ordinary file or folder: save the export to a file first.")
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        path = PurePosixPath(name.replace("\\", "/").lstrip("/"))
        if path.parts and not name.endswith(("/", "\\")) and not _CLUTTER.intersection(path.parts):
            yield str(path), member


def _files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        within = Path(parent).relative_to(folder)
        folders[:] = [name for name in folders if name not in _CLUTTER and len(within.parts) < DEEPEST]
        for name in names:
            if (path := Path(parent, name)).is_file():
                yield (within / name).as_posix(), path
