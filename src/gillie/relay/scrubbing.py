"""When the file is written anew.

SQLite overwrites what it deletes, but not the copies that it left in a page's unused part when it moved
a row. Only a rewrite ends those, and nobody is served meanwhile.
"""

import contextlib
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from gillie.relay.asking import Refusal
from gillie.relay.limits import Limit
from gillie.relay.store import BROKEN

if TYPE_CHECKING:
    from gillie.relay.sqlite import SqliteStore

SMALL = 20_000_000  # bytes
_USUAL_SECONDS = 86_400


class Scrubber:
    def __init__(self, store: "SqliteStore", now: Callable[[], float]) -> None:
        self._store, self._now = store, now
        self._limit = Limit(30, "all", now)
        self._owed, self._last = False, -math.inf

    def after_erasing(self) -> None:
        self._owed = True
        self._store.scrub()
        with contextlib.suppress(Refusal, *BROKEN):  # `tidy` makes up for it
            if self._store.size() <= SMALL:
                self._limit.take("")
                self._rewrite()

    def tidy(self) -> None:
        self._store.scrub()
        if self._now() - self._last >= _USUAL_SECONDS or (self._owed and self._store.size() <= SMALL):
            self._rewrite()

    def _rewrite(self) -> None:
        self._last = self._now()
        self._store.rewrite()
        self._owed = False
