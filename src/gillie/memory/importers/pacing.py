"""Writing much without locking the daemon out."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from gillie.home.folder import Home
from gillie.home.locks import try_lock

BATCH, BATCH_CHARACTERS = 400, 400_000
LONGEST_LOOK = 0.11  # seconds; a little over the time between SQLite's looks at a lock


@contextlib.contextmanager
def giving_way(home: Home) -> Iterator[None]:
    """Around a batch. Whoever waits for a lock only looks now and then, so it stays free for a while."""
    started = time.monotonic()
    yield
    if sum(map(_is_held, home.lock("").glob("open-*"))) != 1:  # see `occupancy`; one seat is this process's
        time.sleep(min((time.monotonic() - started) / 4, LONGEST_LOOK))


def _is_held(seat: Path) -> bool:
    with try_lock(seat) as taken:
        return not taken
