"""How much room snapshots take, and dropping the oldest."""

import contextlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from gillie.core.settings import UndoSettings
from gillie.home.files import files_with
from gillie.journal.store import Journal
from gillie.sentinel.undo import disk
from gillie.sentinel.undo.store import Store

SPARE_BYTES = 100_000_000  # no snapshot takes the room that the journal needs


def free_bytes(store: Store) -> int:
    return shutil.disk_usage(store.home.root).free - SPARE_BYTES


def snapshots(journal: Journal, names: list[str]) -> list[tuple[str, str, float, int]]:
    """The id, run, time and bytes of each, newest first."""
    return journal.db.run(
        "SELECT id, run, time, bytes FROM snapshots WHERE id IN (SELECT value FROM json_each(?)) "
        "ORDER BY position DESC",
        (json.dumps(names),),
    )


def tidy(journal: Journal, store: Store, settings: UndoSettings) -> None:
    """The latest run is spared the limit on size: a command may delete more than that, unasked."""
    oldest, room = journal.now() - settings.days * 86_400, settings.megabytes * 10**6
    # In this order, a snapshot that another process is taking is either open or recorded.
    names, unfinished = store.names(store.kept), store.names(store.open)
    found = snapshots(journal, names)
    doomed = [store.kept / name for name in {*names} - {*unfinished} - {row[0] for row in found}]
    for name, run, time, size in found:
        room -= size
        if time < oldest or (room < 0 and size and run != found[0][1]):
            doomed.append(store.kept / name)
    with contextlib.suppress(OSError):
        for folder in sorted(_inside(store, store.discarded), key=_time, reverse=True):
            room -= sum(status.st_size for _, status in disk.walk(folder, lambda path: False))
            if _time(folder) < oldest or (room < 0 and _time(folder) < journal.now() - 86_400):
                doomed.append(folder)
        doomed += [each for each in _inside(store, store.mirrors) if not unfinished and _time(each) < oldest]
    for folder in doomed:
        with contextlib.suppress(OSError):  # another process may be at it too
            disk.erase(folder)


def discard(store: Store, names: Sequence[str], texts: Sequence[str]) -> list[Path]:
    """Rescued files are the owner's own, so those are only named. A mirror is made again when needed."""
    doomed = {store.kept / name for name in names}
    for folder in (
        *_inside(store, store.kept),
        *_inside(store, store.discarded),
        *_inside(store, store.mirrors),
    ):
        if next(files_with(folder, texts), None):
            doomed.add(folder)
    for folder in doomed:
        with contextlib.suppress(FileNotFoundError):
            disk.erase(folder)
    return list(files_with(store.rescued, texts))


def _inside(store: Store, folder: Path) -> list[Path]:
    return [folder / name for name in store.names(folder)]


def _time(path: Path) -> float:
    return path.stat().st_mtime
