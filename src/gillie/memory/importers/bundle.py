"""An export as named files, whether it came as a ZIP, a folder or one file. Nothing is unpacked to disk."""

import contextlib
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from gillie.core.errors import GillieError, NotFound, TooLarge
from gillie.core.records import well_formed

MOST_BYTES = 4_000_000_000  # that one import reads, unpacked
MOST_FILES = 200_000
DEEPEST = 6  # folders
# Text packs to a tenth or so. Only a bomb is this much smaller than what it unpacks to.
MOST_PACKING, SMALL_ENOUGH = 200, 20_000_000
BLOCK = 1 << 20

_CLUTTER = {"__MACOSX", ".git", "node_modules", ".venv", "venv", "__pycache__"}
_UNREADABLE = (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)


class File(NamedTuple):
    size: int
    packed: int
    open: Callable[[], contextlib.AbstractContextManager[IO[bytes]]]
    path: Path | None = None  # where it is a file of its own on this computer


class Bundle:
    def __init__(self, name: str, files: Iterable[tuple[str, File]], *, lone: bool = False) -> None:
        self.name, self.lone = well_formed(name), lone
        self.files: dict[str, File] = {}
        self._read, self._expected = 0, 0
        for each, file in files:
            self.files[unicodedata.normalize("NFC", well_formed(each))] = file
            if len(self.files) > MOST_FILES:
                raise TooLarge(f"{self.name} has over {MOST_FILES:,} files: name the export's own folder.")

    def names(self) -> list[str]:
        """The shallowest first."""
        return sorted(self.files, key=lambda name: (name.count("/"), name))

    def expect(self, names: list[str], passes: int = 1) -> list[str]:
        """Hold all that is about to be read to the limits, and measure the progress against it."""
        total = sum(self.files[name].size for name in names)
        if total > max(SMALL_ENOUGH, MOST_PACKING * sum(self.files[name].packed for name in names)):
            raise TooLarge(
                f"{self.name} unpacks to over {MOST_PACKING} times its size, which no real export does: "
                "if you trust it, unpack it yourself and import the folder."
            )
        if total > MOST_BYTES:
            raise TooLarge(
                f"An import reads up to {MOST_BYTES // 10**9} GB, and {self.name} has "
                f"{total / 10**9:,.1f} GB: split it, and import the parts one by one."
            )
        self._read, self._expected = 0, total * passes
        return names

    def progress(self) -> float:
        return min(self._read / (self._expected or 1), 1)

    def blocks(self, name: str) -> Iterator[bytes]:
        try:
            with self.files[name].open() as stream:
                while block := stream.read(BLOCK):
                    self._read += len(block)
                    yield block
        except _UNREADABLE as error:
            cause = getattr(error, "strerror", None) or "it is damaged"
            raise GillieError(f"Gillie cannot read {name} ({cause}): check it, or fetch it anew.") from error


@contextlib.contextmanager
def at(path: Path) -> Iterator[Bundle]:
    with contextlib.ExitStack() as stack:
        try:
            name = path.resolve(strict=True).name
            if path.is_dir():
                next(path.iterdir(), None)  # one that cannot be listed would pass for empty
                bundle = Bundle(name, _files_in(path))
            elif path.is_file():
                bundle = of(stack.enter_context(path.open("rb")), path.name)
            else:
                raise GillieError(f"{path} is no ordinary file or folder: save the export to a file first.")
        except (FileNotFoundError, NotADirectoryError, ValueError, RuntimeError):
            raise NotFound(f"There is no file or folder {path}: check the path.") from None
        except OSError as error:
            raise GillieError(f"Gillie cannot read {path} ({error.strerror}): check the path.") from None
        yield bundle


def of(stream: IO[bytes], name: str) -> Bundle:
    """`name` is what the owner knows the file by."""

    def rewound() -> contextlib.nullcontext[IO[bytes]]:
        stream.seek(0)
        return contextlib.nullcontext(stream)

    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
        return Bundle(name, [(name, File(size, size, rewound))], lone=True)
    try:
        archive = zipfile.ZipFile(stream)
    except _UNREADABLE:
        archive = None
    # Files that share their bytes are another kind of bomb.
    if archive is None or sum(each.compress_size for each in archive.infolist()) > size:
        raise GillieError(f"{name} is a damaged or unfinished ZIP: download it again.")
    return Bundle(name, _members(archive))


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[str, File]]:
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        path = PurePosixPath(name.replace("\\", "/").lstrip("/"))
        if not (name.endswith(("/", "\\")) or _CLUTTER.intersection(path.parts) or _is_shadow(path.name)):
            yield str(path), File(member.file_size, member.compress_size, partial(_unpack, archive, member))


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise GillieError("That ZIP has a password: unpack it yourself, and import the folder.")
    # Only these two stop at the size that the ZIP states, without unpacking more into memory first.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise GillieError("That ZIP is packed in a rare way: unpack it yourself, and import the folder.")
    return archive.open(member)


def _files_in(folder: Path) -> Iterator[tuple[str, File]]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        within, real = Path(parent).relative_to(folder), Path(parent).resolve()
        folders[:] = [
            name
            for name in folders
            if name not in _CLUTTER and len(within.parts) < DEEPEST
            if not real.is_relative_to(os.path.realpath(real / name))  # a link back up leads in a circle
        ]
        for path in (Path(parent, name) for name in names if not _is_shadow(name)):
            with contextlib.suppress(OSError):  # a running agent's files come and go
                if path.is_file():
                    size = path.stat().st_size
                    yield (within / path.name).as_posix(), File(size, size, partial(_open, path), path)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _is_shadow(name: str) -> bool:
    """macOS puts one beside each file that it copies to a foreign disk."""
    return name.startswith("._")
