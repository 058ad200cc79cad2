"""What a call did to one path. Paths are packed, so that any name is valid text."""

import re
from typing import Literal

from gillie.core.labels import NO_LABELS, Labels
from gillie.core.records import Record


def pack(name: object) -> str:
    return re.sub("[%\ud800-\udfff]", lambda found: f"%{ord(found[0]):04x}", str(name))


def unpack(name: str) -> str:
    return re.sub("%([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), name)


class FileState(Record):
    kind: Literal["file", "folder", "link", "other"]
    mode: int = 0
    size: int = 0
    time: int = 0  # of the last write, in nanoseconds
    link: str = ""
    digest: str = ""  # of a file's content; without one, its time stands in


class FileChange(Record):
    path: str
    before: FileState | None = None  # None: nothing was there
    after: FileState | None = None
    kept: str = ""  # the name of the earlier content in the snapshot
    labels: Labels = NO_LABELS
    had: Labels = NO_LABELS
    source: str = ""  # where it was moved from
    source_had: Labels = NO_LABELS
    source_stays: bool = False  # a move to another disk could not remove the original

    @property
    def reversible(self) -> bool:
        return self.before is None or self.before.kind in ("folder", "link") or bool(self.kept)
