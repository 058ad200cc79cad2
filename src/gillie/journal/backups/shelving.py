"""Adding an automatic backup, and dropping those that it makes needless. Also a program of its own."""

import contextlib
import os
import shutil
import sys
from pathlib import Path
from typing import cast

from gillie.core.errors import GillieError
from gillie.home import occupancy
from gillie.home.files import disk_full, sync_folder
from gillie.home.folder import Home
from gillie.home.locks import lock
from gillie.journal.backups import contents, shelf, writing
from gillie.journal.database import Database, open_journal

SPARE_BYTES = 50_000_000  # no backup takes the room that the journal needs


def shelve(home: Home, database: Database, reason: shelf.Reason, now: float, keep: int = 3) -> Path:
    """`keep` is how many are left for that reason. Nothing is dropped before the new one is whole."""
    with writing.workbench(home):
        if shutil.disk_usage(home.root).free < 2 * home.journal.stat().st_size + SPARE_BYTES:
            raise disk_full(home.backups)
        target = shelf.place_for(home, now, reason, contents.state(home, database))
        writing.write(home, database, target, now, insist=reason != "upgrade")
        others = [each for each in shelf.listed(home) if each.path != target]
        if not (home.backups / shelf.OUTDATED).exists():
            others = [each for each in others if _kind(each.reason) == _kind(reason)][keep - 1 :]
        for each in others:
            each.path.unlink()
        sync_folder(home.backups)
        for mark in (shelf.OUTDATED, shelf.FAILURE):
            (home.backups / mark).unlink(missing_ok=True)
    return target


def _kind(reason: str) -> str:
    """The backup that replaced all others ages out among the daily ones."""
    return "daily" if reason == "forgetting" else reason


def main(root: str, reason: str, now: str, keep: str) -> int:
    """The recovery key comes on standard input if the parent has it. A failure goes to standard output."""
    given = sys.stdin.read().strip()
    home = Home(Path(root), {"GILLIE_RECOVERY_KEY": given})
    try:
        with contextlib.ExitStack() as stack:
            with lock(home.lock("journal"), seconds=120):
                stack.enter_context(occupancy.seat(home))  # this may outlive a parent that is killed
                database = stack.enter_context(contextlib.closing(open_journal(home)))
            shelve(home, database, cast(shelf.Reason, reason), float(now), int(keep))
    except GillieError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        return 1
    except KeyboardInterrupt:  # Ctrl-C in the daemon's terminal comes here too
        return 1
    return 0


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)
    sys.exit(main(*sys.argv[1:]))
