"""The automatic backups in the home. Their names say all that is needed to choose one, without a key."""

import contextlib
import os
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from gillie.core.values import frozen, lazy_pattern
from gillie.home.folder import Home

Reason = Literal["daily", "upgrade", "manual", "forgetting"]

FAILURE = ".failure"  # why the last one could not be made
OUTDATED = ".outdated"  # those that are here hold something that has been forgotten

_NAME = lazy_pattern(r"(\d{8}T\d{6}\.\d{3}Z)-([a-z]+)-(\w+)\.gillie")


@frozen
class Shelved:
    path: Path
    time: float
    reason: str
    state: str  # differs once the home has changed
    size: int


def listed(home: Home) -> list[Shelved]:
    """Newest first."""
    found = []
    with contextlib.suppress(OSError), os.scandir(home.backups) as entries:
        for entry in entries:
            if name := _NAME.fullmatch(entry.name):
                with contextlib.suppress(OSError, ValueError):  # another process may be replacing it
                    taken = datetime.strptime(name[1], "%Y%m%dT%H%M%S.%f%z").timestamp()
                    found.append(Shelved(Path(entry.path), taken, name[2], name[3], entry.stat().st_size))
    return sorted(found, key=lambda each: -each.time)


def place_for(home: Home, now: float, reason: Reason, state: str) -> Path:
    taken = datetime.fromtimestamp(now, UTC).strftime("%Y%m%dT%H%M%S.%f")[:-3]
    return home.backups / f"{taken}Z-{reason}-{state}.gillie"


def failure(home: Home) -> str:
    try:
        return (home.backups / FAILURE).read_text(encoding="utf-8")
    except OSError:
        return ""


def set_aside(home: Home) -> list[Path]:
    """The folders with what each restore replaced."""
    return sorted(path for path in home.set_aside.glob("*") if path.is_dir())


def way_back(home: Home) -> str:
    """What to do about a damaged journal."""
    if not (backups := listed(home)):
        return "bring back a backup with gillie restore FILE, or move it aside to start anew"
    return (
        "gillie restore --latest sets it aside and brings back the last good backup, "
        f"which lacks what happened in the last {span(time.time() - backups[0].time)}"
    )


def span(seconds: float) -> str:
    """Rounded up, so that a gap is never understated."""
    units = ((2 * 86_400, 86_400, "days"), (2 * 3600, 3600, "hours"), (60, 60, "minutes"))
    return next(
        (f"{-int(-seconds // size)} {name}" for least, size, name in units if seconds > least), "minute"
    )
