"""Writing much without locking the daemon out."""

import contextlib
import time
from collections.abc import Iterator

BATCH, BATCH_CHARACTERS = 400, 400_000
LONGEST_LOOK = 0.11  # seconds; a little over the time between SQLite's looks at a lock


@contextlib.contextmanager
def giving_way() -> Iterator[None]:
    """Around a batch. Whoever waits for a lock only looks now and then, so it stays free for a while."""
    started = time.monotonic()
    yield
    time.sleep(min((time.monotonic() - started) / 4, LONGEST_LOOK))
