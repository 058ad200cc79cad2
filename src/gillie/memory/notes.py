"""Keeping the notes' files and the journal in step. The journal is the truth, and the files are its view."""

import contextlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from zoneinfo import ZoneInfo

from gillie.core.errors import GillieError, StorageError, TooLarge
from gillie.core.records import well_formed
from gillie.home.locks import lock
from gillie.journal.store import Journal
from gillie.memory import markdown, wording
from gillie.memory.events import Via
from gillie.memory.folder import LARGEST_NOTE, Folder
from gillie.memory.lines import IN_DIARY, OUTSIDE_DIARY, Change, Lines

MOST_TRIES = 20  # at writing a file that an editor keeps changing
LOCK_SECONDS = 60
RECENT_DAYS = 31  # of the diary, whose files a glance looks at
GLANCE_SECONDS = 60  # for which it does without the others. The daemon looks through them twice as often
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
        self._looked, self._diary_folders = 0.0, {wording.DIARY: "not seen"}  # at the last whole look

    def sync(self, *, diary: bool = True) -> None:
        """Take in the owner's edits, and write what the files lack. Mostly there is nothing to do."""
        self._sync_if_needed(None if diary else ())

    def glance(self, note: str = "") -> None:
        """The same, but an older day of the diary may wait a little, since it has a file for each."""
        self._sync_if_needed(self._recent_days(note))

    @contextlib.contextmanager
    def changing(self, via: Via, name: str = "") -> Iterator[Change]:
        """For one change, made all at once on top of the latest edits. There is no `await` inside."""
        with self.locked():
            self._sync(self._recent_days() if via in _EVERYDAY else None)
            with self._db.transaction():
                yield Change(self._journal, via, name)
            self._sync(self._recent_days() if via in _EVERYDAY else None)

    def locked(self) -> contextlib.AbstractContextManager[None]:
        return lock(self._journal.home.lock("memory"), LOCK_SECONDS)

    def text(self, note: str) -> str:
        """A copy to edit, and to hand to `save`."""
        self.glance(self.named(note))
        return markdown.signed(self._render(self.named(note)), self._journal.head())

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

    def _recent_days(self, note: str = "") -> list[str] | None:
        """With this note and those that Gillie has changed. None if all must be looked at."""
        same_files = all(self.folder.stamp(name) == stamp for name, stamp in self._diary_folders.items())
        if not same_files or time.monotonic() - self._looked > GLANCE_SECONDS:
            return None
        rows = self._db.run(
            f"SELECT note FROM memory_files WHERE {IN_DIARY} ORDER BY note DESC LIMIT {RECENT_DAYS}; "
            f"SELECT note FROM memory_files INDEXED BY stale_memory_files WHERE stale AND {IN_DIARY}"
        )
        return [name for (name,) in rows] + [note] * note.startswith(wording.DIARY)

    def _stamps(self, days: Sequence[str] | None) -> dict[str, str]:
        if days is not None:
            return self.folder.stamps(diary=False) | {day: s for day in days if (s := self.folder.stamp(day))}
        before = {name: self.folder.stamp(name) for name in self._diary_folders}
        stamps = self.folder.stamps()
        folders = {name[: name.rindex("/") + 1] for name in stamps if name.startswith(wording.DIARY)}
        self._diary_folders = {name: before.get(name, "not seen") for name in (wording.DIARY, *folders)}
        self._looked = time.monotonic()
        return stamps

    def _out_of_step(self, days: Sequence[str] | None) -> list[str]:
        """Of the diary only those `days` are looked at, or with None all of it."""
        if self._journal.home.encrypted:
            return []
        stamps, query = self._stamps(days), "SELECT note, stamp, stale FROM memory_files"
        some = f"{query} WHERE {OUTSIDE_DIARY}; {query} WHERE note IN (SELECT value FROM json_each(?))"
        rows = self._db.run(query) if days is None else self._db.run(some, (json.dumps(days),))
        known = {note: None if stale else stamp for note, stamp, stale in rows}
        self.faults = {
            note: fault for note, fault in self.faults.items() if self.folder.stamp(note) == fault[0]
        }
        notes = sorted({*stamps, *known, *wording.TITLES} - self.faults.keys())
        return [note for note in notes if known.get(note) != stamps.get(note, "")]

    def _sync_if_needed(self, days: Sequence[str] | None) -> None:
        if self._out_of_step(days):
            with self.locked():
                self._sync(days)

    def _sync(self, days: Sequence[str] | None) -> None:
        if not (self._journal.home.encrypted or self.folder.has_notes()):
            # No edit of notes: the home was restored, or a drive is missing. All is written anew.
            self._db.run("UPDATE memory_files SET stamp = '', stale = 1")
        for note in self._out_of_step(days):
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
        # Without a stamp to go by, as after a crash, a note that is only its title is no edit.
        untouched = not known and markdown.unsigned(text) == markdown.render(note, (), self._zone())
        if stamp != known and not untouched:
            with self._db.transaction():
                self._merge(note, text, Change(self._journal, "file"), revision)
                self._remember_file(note, stamp, revision, stale=True)
        written = self._write(note, text, stamp)
        if written == "":
            self._db.run("DELETE FROM memory_files WHERE note = ?", (note,))
        elif written is not None:
            self._remember_file(note, written, self._journal.head(), stale=False)
        return written is not None

    def _write(self, note: str, text: str, stamp: str) -> str | None:
        if not self.lines.has(note):
            return stamp if stamp and not text.strip() else self.folder.remove(note, stamp)
        wanted = self._render(note)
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

    def _render(self, note: str) -> str:
        return markdown.render(note, self.lines.of(note), self._zone())

    def _remember_file(self, note: str, stamp: str, revision: int | None, *, stale: bool) -> None:
        with self._db.transaction(durable=False):
            self._db.run("REPLACE INTO memory_files VALUES (?, ?, ?, ?)", (note, stamp, revision, stale))
