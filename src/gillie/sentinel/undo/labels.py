"""The labels of files. There is a row a label and path, so that a folder costs one seek a label."""

import os
import sys
import unicodedata
from pathlib import Path

from gillie.core.changes import FileChange, pack
from gillie.core.labels import Label, Labels
from gillie.journal.database import Database

SCHEMA = "CREATE TABLE file_labels (label TEXT, path TEXT, PRIMARY KEY (label, path)) WITHOUT ROWID;"

_ANY = f"label IN ({', '.join(repr(label.value) for label in Label)})"
_UNDER = "path >= ?1 AND path < ?2"
_PRESENT = " UNION ALL ".join(
    f"SELECT '{label}' WHERE EXISTS (SELECT 1 FROM file_labels WHERE label = '{label}' AND {_UNDER})"
    for label in Label
)


def key(packed: str) -> str:
    """With a separator at its end, a path is the start of itself and all under it, and of nothing else."""
    if sys.platform in ("darwin", "win32"):  # one file has many spellings there
        packed = unicodedata.normalize("NFC", packed).casefold()
    return packed.rstrip(os.sep) + os.sep


def under(db: Database, path: Path) -> Labels:
    return frozenset(Label(name) for (name,) in db.run(_PRESENT, _range(pack(path))))


def own(db: Database, packed: str) -> Labels:
    rows = db.run(f"SELECT label FROM file_labels WHERE {_ANY} AND path = ?", (key(packed),))
    return frozenset(Label(name) for (name,) in rows)


def marked(db: Database, change: FileChange, labels: Labels) -> FileChange:
    """The change with its labels. A name is content too, so what is made or moved takes the call's."""
    had = own(db, change.path)
    if change.source:
        source_had = own(db, change.source)
        return change.model_copy(update={"had": had, "source_had": source_had, "labels": source_had | labels})
    if change.after is None:
        return change.model_copy(update={"had": had})
    only_mode = change.before and change.before.kind == change.after.kind == "folder"
    return change.model_copy(update={"had": had, "labels": had if only_mode else had | labels})


def follow(db: Database, change: FileChange) -> None:
    if change.source:
        _move(db, change.source, change.path, stays=change.source_stays)
    put(db, change.path, change.labels)


def follow_back(db: Database, change: FileChange) -> None:
    if change.source:
        _move(db, change.path, change.source, stays=False)
    put(db, change.path, change.had)
    if change.source:
        put(db, change.source, change.source_had)


def _range(packed: str) -> tuple[str, str]:
    start = key(packed)
    return start, start[:-1] + chr(ord(os.sep) + 1)


def put(db: Database, packed: str, labels: Labels) -> None:
    db.run(f"DELETE FROM file_labels WHERE {_ANY} AND path = ?", (key(packed),))
    for label in labels:
        db.run("INSERT INTO file_labels VALUES (?, ?)", (label.value, key(packed)))


def _move(db: Database, old: str, new: str, *, stays: bool) -> None:
    where = f"FROM file_labels WHERE {_ANY} AND {_UNDER}"
    db.run(
        f"REPLACE INTO file_labels SELECT label, ?3 || substr(path, length(?1) + 1) {where}",
        (*_range(old), key(new)),
    )
    if not stays and key(old) != key(new):
        db.run(f"DELETE {where}", _range(old))
