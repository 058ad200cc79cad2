"""Keeping the notes' files and the journal in step. The journal is the truth, and the files are its view."""

import contextlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

from gillie.core.errors import GillieError, StorageError, TooLarge
from gillie.core.records import well_formed
from gillie.home.locks import lock
from gillie.journal.store import Journal
from gillie.memory import markdown, wording
from gillie.memory.events import Via
from gillie.memory.folder import LARGEST_NOTE, Folder
from gillie.memory.glances import Glances, Look
from gillie.memory.lines import Change, Lines
from gillie.memory.rendering import Renderer

MOST_TRIES = 20  # at writing a file that an editor keeps changing
LOCK_SECONDS = 60
_EVERYDAY: tuple[Via, ...] = ("tool", "learning", "app")  # changes for which a glance is enough


class Notes:
    def __init__(
        self,
        journal: Journal,
        zone: Callable[[], ZoneInfo],
        is_secret: Callable[[str], bool],
        workspace: Path,
    ) -> None:
        self._journal, self._db, self._zone, self._is_secret = journal, journal.db, zone, is_secret
        self.lines, self.folder = Lines(journal), Folder(journal.home.memory, workspace)
        self.faults: dict[str, tuple[str, str]] = {}  # by note: its stamp, and why it is left as it is
        self._glances, self._renderer = Glances(self.folder), Renderer(journal, zone)

    def sync(self, *, diary: bool = True) -> None:
        """Take in the owner's edits, and write what the files lack. Mostly there is nothing to do."""
        self._sync_if_needed(Look() if diary else Look(passed=[wording.DIARY]))

    def glance(self, *notes: str) -> None:
        """The same for these notes and most others. An older one in a crowded folder may wait a little."""
        self._sync_if_needed(self._glance(*notes))

    @contextlib.contextmanager
    def changing(self, via: Via, name: str = "") -> Iterator[Change]:
        """For one change, made all at once on top of the latest edits. There is no `await` inside."""
        with self.locked():
            self._sync(self._glance() if via in _EVERYDAY else Look())
            with self._db.transaction():
                yield Change(self._journal, via, name)
            self._sync(self._glance() if via in _EVERYDAY else Look())

    def locked(self) -> contextlib.AbstractContextManager[None]:
        return lock(self._journal.home.lock("memory"), LOCK_SECONDS)

    def text(self, note: str) -> str:
        """A copy to edit, and to hand to `save`."""
        self.glance(self.named(note))
        return markdown.signed(self._renderer.render(self.named(note)), self._journal.head())

    def save(self, note: str, text: str, via: Via, revision: int | None = None) -> str:
        """Give the id of the change. `revision` stands in for the copy's last line, if that is missing."""
        if len(text.encode(errors="replace")) > LARGEST_NOTE:
            raise TooLarge(f"A note may have {LARGEST_NOTE // 10**6} MB: split this one into several.")
        with self.changing(via) as change:
            self._merge(self.named(note), well_formed(text), change, revision)
        return change.id

    def named(self, note: str) -> str:
        """As it is spelled already, since many file systems would take two spellings for one file."""
        if self.lines.has(wording.check_note(note)):
            return note
        notes = (*wording.TITLES, *self.lines.notes_in(""))
        alike = (each for each in notes if each.casefold() == note.casefold() and self.lines.has(each))
        return next(alike, note)

    def clear_remains(self) -> None:
        """Drafts that a crash left, and names of erased notes, which stay listed where there are no files."""
        self.folder.discard_drafts()
        if self._journal.home.encrypted:
            self._db.run("DELETE FROM memory_files WHERE note NOT IN (SELECT note FROM memory_lines)")

    def _glance(self, *notes: str) -> Look:
        """With those that Gillie has changed."""
        stale = self._db.run("SELECT note FROM memory_files INDEXED BY stale_memory_files WHERE stale")
        look = self._glances.glance(*notes, *(note for (note,) in stale))
        # The walk finds the others, and knows which of them are no notes.
        return look._replace(named=[note for note in look.named if note.startswith(tuple(look.passed))])

    def _files(self, look: Look) -> list[tuple[str, str, bool]]:
        """Their rows, read by the ranges between the folders that are passed over."""
        ends = [end for folder in sorted(look.passed) for end in (folder, f"{folder[:-1]}0")]
        query = "SELECT note, stamp, stale FROM memory_files WHERE"
        return self._db.run(
            f"{query} note >= ? AND note < ?; " * (len(look.passed) + 1)
            + f"{query} note IN (SELECT value FROM json_each(?))",
            ("", *ends, b"", json.dumps(look.named)),  # any text is less than a blob
        )

    def _out_of_step(self, look: Look) -> list[str]:
        if self._journal.home.encrypted:
            return []
        stamps, rows = self._glances.stamps(look), self._files(look)
        known = {note: None if stale else stamp for note, stamp, stale in rows}
        self.faults = {
            note: fault for note, fault in self.faults.items() if self.folder.stamp(note) == fault[0]
        }
        notes = {*stamps, *known, *wording.TITLES} - self.faults.keys()
        return sorted(note for note in notes if known.get(note) != stamps.get(note, ""))

    def _sync_if_needed(self, look: Look) -> None:
        if self._out_of_step(look):
            with self.locked():
                self._sync(look)

    def _sync(self, look: Look) -> None:
        if not (self._journal.home.encrypted or self.folder.has_notes()):
            # No edit of notes: the home was restored, or a drive is missing. All is written anew.
            self._db.run("UPDATE memory_files SET stamp = '', stale = 1")
        for note in self._out_of_step(look):
            try:
                for _ in range(MOST_TRIES):
                    if self._sync_note(note):
                        break
            except StorageError as error:  # which may pass while the file stays the same
                self.faults[note] = "try again", str(error)
            except GillieError as error:
                self.faults[note] = self.folder.stamp(note), str(error)

    def _give_up(self, note: str) -> None:
        """It was a note before it held the routines. Its lines stay in the file, and in the history."""
        with self._db.transaction():
            change = Change(self._journal, "file")
            for line in self.lines.of(note):
                change.drop(line)
            self._db.run("DELETE FROM memory_files WHERE note = ?", (note,))

    def _sync_note(self, note: str) -> bool:
        if wording.is_heartbeat(note):
            self._give_up(note)
            return True
        rows = self._db.run("SELECT stamp, revision FROM memory_files WHERE note = ?", (note,))
        known, revision = rows[0] if rows else ("", None)
        text, stamp = self.folder.read(note) if known or self.folder.stamp(note) else ("", "")
        # A note that is only its title is no edit if it had no more, or if a crash left no stamp to go by.
        bare = markdown.unsigned(text) == markdown.render(note, (), self._zone())
        untouched = bare and not (known and self.lines.of(note))
        if stamp != known and not untouched:
            with self._db.transaction():
                self._merge(note, text, Change(self._journal, "file"), revision)
                self._remember_file(note, stamp, revision, stale=True)
        with self._glances.writing(note):
            written = self._write(note, text, stamp)
        if written == "":
            self._db.run("DELETE FROM memory_files WHERE note = ?", (note,))
        elif written is not None:
            self._remember_file(note, written, self._journal.head(), stale=False)
        return written is not None

    def _write(self, note: str, text: str, stamp: str) -> str | None:
        if not self.lines.has(note):
            self._renderer.drop(note)
            return stamp if stamp and not text.strip() else self.folder.remove(note, stamp)
        wanted = self._renderer.render(note)
        if wanted == markdown.unsigned(text) and self._up_to_date(note, markdown.parse(text).revision):
            return stamp  # an editor that has it open is not disturbed
        return self.folder.replace(note, markdown.signed(wanted, self._journal.head()), stamp)

    def _up_to_date(self, note: str, revision: int | None) -> bool:
        query = "SELECT 1 FROM memory_versions WHERE note = ? AND position > ? AND via != 'file'"
        known = revision is not None and revision <= self._journal.head()
        return known and not self._db.value(query, (note, revision))

    def _merge(self, note: str, text: str, change: Change, revision: int | None) -> None:
        from gillie.memory.merging import Merge

        merge = Merge(self.lines, change, note, self._journal.now(), self._is_secret)
        page = markdown.parse(merge.unwrapped(markdown.plain(text)))
        made = next(each for each in (page.revision, revision, self._journal.head()) if each is not None)
        merge.take(page.entries, made)

    def _remember_file(self, note: str, stamp: str, revision: int | None, *, stale: bool) -> None:
        with self._db.transaction(durable=False):
            self._db.run("REPLACE INTO memory_files VALUES (?, ?, ?, ?)", (note, stamp, revision, stale))
