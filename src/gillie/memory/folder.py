"""The notes' files in `memory/`."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from gillie.core.errors import StorageError
from gillie.home.documents import Documents, stamp_of
from gillie.home.files import files_with, storing
from gillie.memory import wording

LARGEST_NOTE = 2_000_000  # bytes


class Folder(Documents):
    largest, if_larger = LARGEST_NOTE, "split it into several notes"

    def stamps(self) -> dict[str, str]:
        """Each note, with what changes when its file does."""
        return {name: stamp for name, stamp in self.walk() if not name.endswith("/")}

    def walk(self, within: str = "", passed: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
        """The same with each folder, before what is in it, but for those that are `passed` over."""
        with contextlib.suppress(OSError), os.scandir(self.root / within) as entries:
            for entry in entries:
                name = within + entry.name
                if entry.is_symlink() and self._is_second_name(name):
                    continue
                if entry.is_dir():
                    if wording.is_note(f"{name}/a.md") and f"{name}/" not in passed:
                        yield f"{name}/", stamp_of(entry.path)
                        yield from self.walk(f"{name}/")
                elif wording.is_note(name) and entry.is_file() and (stamp := stamp_of(entry.path)):
                    yield name, stamp

    def has_notes(self) -> bool:
        return any(map(self.stamp, wording.TITLES)) or bool(self.stamps())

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

    def _check_link(self, link: str) -> None:
        super()._check_link(link)
        if self._is_second_name(link):
            raise StorageError(f"{self.root / link} links to other notes in that folder: remove the link.")

    def _is_second_name(self, link: str) -> bool:
        """Of a note or a folder that is read under its own."""
        target, root = Path(os.path.realpath(self.root / link)), self.root.resolve()
        if not target.is_relative_to(root):
            return False
        return wording.is_note(
            ((target / "a.md") if target.is_dir() else target).relative_to(root).as_posix()
        )
