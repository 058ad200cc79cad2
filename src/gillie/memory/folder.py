"""The files of `memory/`: finding them, reading them, and replacing one without losing an edit."""

import contextlib
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from gillie.core.errors import GillieError, StorageError, TooLarge
from gillie.home.files import creating, draft_in, files_with, storing, sync_folder
from gillie.memory import wording

LARGEST_NOTE = 2_000_000  # bytes
SETTLE_SECONDS = 0.1  # for an editor that saves by emptying or renaming the file first


class Folder:
    def __init__(self, root: Path, workspace: Path | None = None) -> None:
        self.root, self._workspace = root, workspace

    def stamps(self, within: str = "", *, diary: bool = True) -> dict[str, str]:
        """Each note, with what changes when its file does."""
        found: dict[str, str] = {}
        with contextlib.suppress(OSError), os.scandir(self.root / within) as entries:
            for entry in entries:
                name = within + entry.name
                if entry.is_symlink() and self._is_second_name(name):
                    continue
                if entry.is_dir():
                    if wording.is_note(f"{name}/a.md") and (diary or f"{name}/" != wording.DIARY):
                        found |= self.stamps(f"{name}/")
                elif wording.is_note(name) and entry.is_file() and (stamp := _stamp(entry.path)):
                    found[name] = stamp
        return found

    def stamp(self, note: str) -> str:
        return _stamp(self.root / note)

    def read(self, note: str) -> tuple[str, str]:
        """Its text and stamp, both empty where there is no file."""
        from gillie.text.decoding import decode, is_text

        self._check_links(note)
        path, stamp = self.root / note, self.stamp(note)
        if not stamp or stamp.startswith("0 "):
            time.sleep(SETTLE_SECONDS)
            stamp = self.stamp(note)
        if not stamp:
            with storing(path), contextlib.suppress(FileNotFoundError, NotADirectoryError):
                path.stat()  # a folder that may not be read has not lost its notes
            return "", ""
        with storing(path), path.open("rb") as file:
            data = file.read(LARGEST_NOTE + 1)
        if len(data) > LARGEST_NOTE:
            raise TooLarge(f"{path} has more than {LARGEST_NOTE // 10**6} MB: split it into several notes.")
        if data and not is_text(data):
            raise GillieError(f"{path} is not text: save it as plain text, or move it away.")
        return decode(data), stamp

    def replace(self, note: str, text: str, expected: str) -> str | None:
        """Give the new stamp, or None if the file is no longer the one that was read."""
        self._check_links(note)
        path = (self.root / note).resolve()  # a link stays a link
        draft = draft_in(path.parent)
        with storing(path), contextlib.ExitStack() as stack:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.callback(draft.unlink, missing_ok=True)
            old = stack.enter_context(path.open("rb")) if path.exists() else None
            before = old.read() if old else b""
            with creating(draft) as file:
                file.write((text.replace("\n", "\r\n") if b"\r\n" in before else text).encode())
            stamp = _stamp(draft)
            if old and sys.platform == "win32":  # where an open file cannot be replaced
                old.close()
            if self.stamp(note) != expected:
                return None
            draft.replace(path)
            sync_folder(path.parent)
            if old and not old.closed and (late := old.read()):  # appended in this very moment
                with path.open("ab") as appended:
                    appended.write(late)
        return stamp

    def holding(self, texts: Sequence[str]) -> list[str]:
        """The files here with any of these texts in them, such as an editor's backup of a note."""
        return [str(path) for path in files_with(self.root, texts)]

    def remove(self, note: str, expected: str) -> str | None:
        if self.stamp(note) != expected:
            return None
        if (self.root / note).is_symlink():  # else the words would stay where it leads
            return self.replace(note, "", expected)
        with storing(self.root / note):
            (self.root / note).unlink(missing_ok=True)
        return ""

    def discard_drafts(self) -> None:
        for draft in self.root.rglob(".gillie-????????.tmp"):
            with contextlib.suppress(OSError):  # then `holding` names it
                draft.unlink()

    def _check_links(self, note: str) -> None:
        """A drive that is missing must not read as the owner's deleting every line."""
        for name in (Path(note), *Path(note).parents[:-1]):
            path = self.root / name
            if not os.path.islink(path):  # noqa: PTH114 (unlike pathlib's, these never raise)
                continue
            if not os.path.exists(path):  # noqa: PTH110
                raise StorageError(
                    f"{path} links to a place that cannot be reached: mend or remove the link."
                )
            target = path.resolve()
            if self._workspace in (target, *target.parents) and not target.is_relative_to(self.root):
                raise GillieError(
                    f"{path} links into the workspace, where the model may write: remove the link."
                )
            if self._is_second_name(name.as_posix()):
                raise StorageError(f"{path} links to other notes in that folder: remove the link.")

    def _is_second_name(self, link: str) -> bool:
        """Of a note or a folder that is read under its own."""
        target, root = Path(os.path.realpath(self.root / link)), self.root.resolve()
        if not target.is_relative_to(root):
            return False
        return wording.is_note(
            ((target / "a.md") if target.is_dir() else target).relative_to(root).as_posix()
        )


def _stamp(path: str | Path) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 (every turn comes here for each note)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"
