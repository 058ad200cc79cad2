"""Who has the home open. Each holds a seat, a lock of its own, since Windows has no shared locks.

Both functions are called under the home's `journal` lock, so nobody takes a seat in between.
"""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path

from gillie.core.errors import GillieError
from gillie.home.folder import Home
from gillie.home.locks import try_lock


@contextlib.contextmanager
def seat(home: Home) -> Iterator[Path]:
    for number in itertools.count():
        with try_lock(path := home.lock(f"open-{number}")) as taken:
            if taken:
                yield path
                return


def insist_on_being_alone(home: Home, own: Path | None = None) -> None:
    if _held(home.lock("daemon")):
        raise GillieError(
            "Gillie is running for this home: stop it, with Ctrl-C or gillie service uninstall, "
            "then try again."
        )
    if any(_held(path) for path in home.lock("").glob("open-*") if path != own):
        raise GillieError(
            "Another Gillie process has this home open: let it finish or end it, then try again."
        )


def _held(path: Path) -> bool:
    with try_lock(path) as taken:
        return not taken
