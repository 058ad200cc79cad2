"""Which of the notes' files are looked at. A glance costs the same for any number of them."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gillie.home.documents import changed_at
from gillie.memory import wording
from gillie.memory.folder import Folder

RECENT_DAYS = (
    31  # of the diary, whose files a glance looks at. A folder with no more is always looked through
)
RECENT_NOTES = 10  # of another crowded folder, by when they last changed
# For so long a glance does without the others. The daemon looks through them twice as often.
DIARY_SECONDS, OTHER_SECONDS = 60, 2


class Look(NamedTuple):
    """At all the files, unless it says otherwise."""

    passed: Sequence[str] = ()  # folders that are passed over
    named: Sequence[str] = ()  # notes that are looked at wherever they are


@dataclass
class _Crowd:
    """A folder with many notes, as it was when it was last looked through."""

    until: float
    folders: dict[str, str]  # the stamps of it and of those in it, which change when a file comes or goes
    recent: list[str]


class Glances:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._crowds: dict[str, _Crowd] = {}

    def glance(self, *notes: str) -> Look:
        quiet = {name: crowd for name, crowd in self._crowds.items() if self._is_quiet(crowd)}
        return Look([*quiet], [*notes, *(note for crowd in quiet.values() for note in crowd.recent)])

    def stamps(self, look: Look) -> dict[str, str]:
        """Of the notes that have a file."""
        found: dict[str, str] = {}
        by_folder: dict[str, dict[str, str]] = {}
        for name, stamp in self._folder.walk(passed=look.passed):
            by_folder.setdefault(_top(name), {})[name] = stamp
        self._crowds = {name: crowd for name, crowd in self._crowds.items() if name in look.passed}
        for name, stamps in by_folder.items():
            folders = {each: stamps.pop(each) for each in list(stamps) if each.endswith("/")}
            if name and len(stamps) > RECENT_DAYS:
                self._crowds[name] = _crowd(name, folders, stamps)
            found |= stamps
        return found | {note: stamp for note in look.named if (stamp := self._folder.stamp(note))}

    @contextlib.contextmanager
    def writing(self, note: str) -> Iterator[None]:
        """Gillie's own writing changes the folder's stamp, which is no reason to look through it."""
        crowd, folder = self._crowds.get(_top(note)), note[: note.rfind("/") + 1]
        quiet = crowd and self._is_quiet(crowd)
        yield
        if crowd and quiet:
            crowd.folders[folder] = self._folder.stamp(folder)
            crowd.recent += [note] * (note not in crowd.recent)

    def _is_quiet(self, crowd: _Crowd) -> bool:
        same_files = (self._folder.stamp(name) == stamp for name, stamp in crowd.folders.items())
        return time.monotonic() < crowd.until and all(same_files)


def _top(name: str) -> str:
    return name[: name.find("/") + 1]


def _crowd(name: str, folders: dict[str, str], stamps: dict[str, str]) -> _Crowd:
    if name == wording.DIARY:
        return _Crowd(time.monotonic() + DIARY_SECONDS, folders, sorted(stamps)[-RECENT_DAYS:])
    by_age = sorted(stamps, key=lambda note: changed_at(stamps[note]))
    return _Crowd(time.monotonic() + OTHER_SECONDS, folders, by_age[-RECENT_NOTES:])
