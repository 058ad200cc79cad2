"""Where a relay keeps things: a folder, or the URL of a PostgreSQL database."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gillie.core.errors import GillieError
from gillie.home import extras
from gillie.home.files import storing
from gillie.home.locks import try_lock
from gillie.relay.sqlite import SqliteStore
from gillie.relay.store import Outage, Store
from gillie.relay.tokens import VARIABLE, kept_secret, operator_token

if TYPE_CHECKING:
    from gillie.relay.postgres.store import PostgresStore

Place = Path | str

DATABASE = "GILLIE_RELAY_DATABASE"
MOVING, MOVED = "moving", "moved"  # files that mark a folder, and hold the move's id


def open_store(place: Place, now: Callable[[], float]) -> Store:
    if isinstance(place, str):
        return open_database(place)
    if (place / MOVED).exists():
        raise GillieError(f"The relay of {place} has moved to PostgreSQL: start it with --database.")
    if (place / MOVING).exists():
        raise GillieError(f"A move of {place} was cut off: run gillie relay move again.")
    place.mkdir(0o700, parents=True, exist_ok=True)
    return SqliteStore(place, now)


def open_database(url: str, create: bool = True) -> "PostgresStore":
    try:
        from gillie.relay.postgres.store import PostgresStore
    except ImportError:
        raise GillieError(extras.needs("PostgreSQL", "postgres")) from None
    return PostgresStore(url, create)


@contextlib.contextmanager
def claim(folder: Path, step: str) -> Iterator[None]:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with try_lock(folder / "lock") as taken:
        if not taken:
            raise GillieError(f"A relay already runs on {folder}: {step}.")
        yield


def refuse_unmoved(folder: Path) -> None:
    """Or each of its devices would be told that it has no seat."""
    if (folder / "relay.db").exists() and not (folder / MOVED).exists():
        raise GillieError(
            f"The relay of {folder} has not moved to PostgreSQL: run gillie relay move, or leave out --data."
        )


def token_of(store: Store, place: Place) -> str:
    return operator_token(
        lambda: store.secret("token"), place / "token" if isinstance(place, Path) else "relay.kept"
    )


def token_at(place: Place) -> str:
    """It may be asked while the relay runs, and starts none where there is none."""
    if given := os.environ.get(VARIABLE, "").strip():
        return operator_token(lambda: given, VARIABLE)
    if isinstance(place, str):
        with explaining(), contextlib.closing(open_database(place, create=False)) as store:
            return token_of(store, place)
    with storing(place):
        if not (place / "relay.db").exists():
            raise GillieError(f"No relay has run on {place}: check --data, or run gillie relay serve first.")
        return operator_token(lambda: kept_secret(place / "token"), place / "token")


@contextlib.contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except Outage as error:
        raise GillieError(
            f"The relay cannot use its database ({error}): check the URL and PostgreSQL's log."
        ) from None
