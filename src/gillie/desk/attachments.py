"""Files that the owner hands over become new files in the workspace."""

import itertools
import re
from collections.abc import AsyncIterable
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from gillie.app import App
from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import well_formed
from gillie.home.files import storing

LARGEST_ATTACHMENT = 50_000_000
FOLDER = "attachments"


def too_large() -> TooLarge:
    return TooLarge(
        f"An attachment may have {LARGEST_ATTACHMENT // 10**6} MB: copy a larger one to the workspace."
    )


async def store(app: App, name: str, chunks: AsyncIterable[bytes]) -> Path:
    """The caller holds the chunks to `LARGEST_ATTACHMENT`."""
    folder = app.folders.resolve(FOLDER)
    if not folder.is_relative_to(app.folders.workspace) or app.folders.off_limits(folder):
        raise GillieError(f"{FOLDER} in the workspace is a link that leads out of it: remove that link.")
    with storing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        path, file = _create(folder, name)
        try:
            with file:
                async for chunk in chunks:
                    file.write(chunk)
        except BaseException:
            path.unlink()
            raise
    return path


def _create(folder: Path, name: str) -> tuple[Path, BinaryIO]:
    """Under a name that every system accepts, and that no file has yet."""
    plain = re.sub(r'[\x00-\x1f<>:"|?*\[\]]', "_", PureWindowsPath(well_formed(name)).name).strip(". ")
    wanted = Path(plain or "file")
    stem, suffix = wanted.stem[:50], wanted.suffix[:12]
    for number in itertools.count(1):
        path = folder / (f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}")
        try:
            return path, path.open("xb")
        except FileExistsError:
            continue
    raise AssertionError("unreachable")
