"""Sources that are files or folders: finding them, telling that they changed, and keeping uploads."""

import contextlib
import hashlib
import os
import re
import shutil
import time
from collections.abc import AsyncIterable, Collection, Iterator
from itertools import islice
from pathlib import Path, PureWindowsPath

from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import new_id, well_formed
from gillie.home.files import creating, storing
from gillie.home.folder import Home
from gillie.sources.contract import REPORTING, Source

MOST_WATCHED = 2_000  # files of a folder; a larger one is only read when it is due
LARGEST_UPLOAD = 4_000_000_000
ABANDONED_SECONDS = 86_400


def found(location: str) -> str:
    """The absolute path, if that is what these words are, however it was typed or pasted."""
    text = location[1:-1] if re.fullmatch(r"""(["']).+\1""", location) else location
    if text.lower().startswith("file://"):
        from urllib.request import url2pathname

        text = url2pathname(text[7:].removeprefix("localhost"))
    path = os.path.abspath(os.path.expanduser(text))  # noqa: PTH100, PTH111 (never raise)
    if os.path.exists(path):  # noqa: PTH110
        return path
    if re.match(r"[~/]|\.\.?[/\\]|[A-Za-z]:\\", text):
        raise GillieError(f"There is no file or folder {path[:300]}: check its name.")
    return text


def is_local(source: Source) -> bool:
    return source.kind not in REPORTING and Path(source.location).is_absolute()


def stamp(source: Source) -> str:
    """The same while its files stay the same. Empty where that cannot be told cheaply."""
    if not is_local(source):
        return ""
    seen = list(islice(_statuses(source.location), MOST_WATCHED + 1))
    return "" if len(seen) > MOST_WATCHED else hashlib.sha256(ascii(sorted(seen)).encode()).hexdigest()[:24]


def _statuses(path: str) -> Iterator[tuple[str, int, int, int]]:
    waiting = [path]
    while waiting:
        with contextlib.suppress(OSError, ValueError):
            status = Path(name := waiting.pop()).stat()
            yield name, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            with os.scandir(name) as entries:
                waiting += (each.path for each in islice(entries, MOST_WATCHED))


def too_large() -> TooLarge:
    return TooLarge(f"An upload may have {LARGEST_UPLOAD // 10**9} GB: add a larger file by its path.")


class Uploads:
    """They are in the home, out of the model's reach, each in a folder of its own."""

    def __init__(self, home: Home) -> None:
        self._root = home.sources / "uploads"

    def has(self, location: str) -> bool:
        return Path(location).parent.parent == self._root

    async def store(self, name: str, chunks: AsyncIterable[bytes]) -> str:
        plain = re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(well_formed(name)).name).strip(". ")
        path = self._root / new_id() / (plain[-60:] or "file")
        try:
            with storing(path):
                self._root.parent.mkdir(mode=0o700, exist_ok=True)
                path.parent.mkdir(parents=True)
                with creating(path) as file:
                    async for chunk in chunks:
                        file.write(chunk)
        except BaseException:
            self.discard(str(path))
            raise
        return str(path)

    def discard(self, location: str) -> None:
        """Never a file of the owner's own."""
        if self.has(location):
            shutil.rmtree(Path(location).parent, ignore_errors=True)

    def tidy(self, in_use: Collection[str]) -> None:
        """What a crash in the middle of an upload left."""
        for path in self._root.glob("*/*"):
            with contextlib.suppress(OSError):
                if str(path) not in in_use and time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                    self.discard(str(path))
