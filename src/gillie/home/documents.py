"""Text files that the owner edits while Gillie writes them too: replacing one never loses an edit."""

import contextlib
import os
import sys
import time
from pathlib import Path

from gillie.core.errors import GillieError, StorageError, TooLarge
from gillie.home.files import creating, draft_in, storing, sync_folder

HEARTBEAT = "HEARTBEAT.md"  # in `memory/`, where it is the routines' and no note
SETTLE_SECONDS = 0.1  # for an editor that saves by emptying or renaming the file first


class Documents:
    largest = 50_000_000  # bytes
    if_larger = "shorten it"

    def __init__(self, root: Path, workspace: Path | None = None) -> None:
        self.root, self._workspace = root, workspace

    def stamp(self, name: str) -> str:
        return stamp_of(f"{self.root}/{name}")

    def read(self, name: str) -> tuple[str, str]:
        """Its text and stamp, both empty where there is no file."""
        from gillie.text.decoding import decode, is_text

        self._check_links(name)
        path, stamp = self.root / name, self.stamp(name)
        if not stamp or stamp.startswith("0 "):
            time.sleep(SETTLE_SECONDS)
            stamp = self.stamp(name)
        if not stamp:
            with storing(path), contextlib.suppress(FileNotFoundError, NotADirectoryError):
                path.stat()  # a folder that may not be read has not lost its files
            return "", ""
        with storing(path), path.open("rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, self.largest) + 1)
        if len(data) > self.largest:
            raise TooLarge(f"{path} has more than {self.largest // 10**6} MB: {self.if_larger}.")
        if data and not is_text(data):
            raise GillieError(f"{path} is not text: save it as plain text, or move it away.")
        return decode(data), stamp

    def replace(self, name: str, text: str, expected: str) -> str | None:
        """Give the new stamp, or None if the file is no longer the one that was read."""
        self._check_links(name)
        path = (self.root / name).resolve()  # a link stays a link
        draft = draft_in(path.parent)
        with storing(path), contextlib.ExitStack() as stack:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.callback(draft.unlink, missing_ok=True)
            old = stack.enter_context(path.open("rb")) if path.exists() else None
            before = old.read() if old else b""
            with creating(draft) as file:
                file.write((text.replace("\n", "\r\n") if b"\r\n" in before else text).encode())
            stamp = stamp_of(draft)
            if old and sys.platform == "win32":  # where an open file cannot be replaced
                old.close()
            if self.stamp(name) != expected:
                return None
            draft.replace(path)
            sync_folder(path.parent)
            if old and not old.closed and (late := old.read()):  # appended in this very moment
                with path.open("ab") as appended:
                    appended.write(late)
        return stamp

    def _check_links(self, name: str) -> None:
        for each in (Path(name), *Path(name).parents[:-1]):
            if os.path.islink(self.root / each):  # noqa: PTH114 (unlike pathlib's, these never raise)
                self._check_link(each.as_posix())

    def _check_link(self, link: str) -> None:
        """A drive that is missing must not read as the owner's deleting every line."""
        path = self.root / link
        if not os.path.exists(path):  # noqa: PTH110
            raise StorageError(f"{path} links to a place that cannot be reached: mend or remove the link.")
        target = path.resolve()
        if self._workspace in (target, *target.parents) and not target.is_relative_to(self.root):
            raise GillieError(f"{path} links into the workspace, where the model may write: remove the link.")


def stamp_of(path: str | Path) -> str:
    """What changes when the file does. Empty where there is none."""
    try:
        status = os.stat(path)  # noqa: PTH116 (every turn comes here for each note)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"


def changed_at(stamp: str) -> int:
    """In nanoseconds."""
    return int(stamp.split()[1])
