"""Moving a relay from its folder to PostgreSQL, in one transaction.

The folder and the database both get the move's id. So a move that was cut off can tell whether it had
committed, and no relay starts again on what the folder still holds.
"""

import contextlib
import secrets
import time
from pathlib import Path

import apsw

from gillie.core.errors import GillieError
from gillie.home.files import storing, sync_folder, write_atomically
from gillie.relay.places import MOVED, MOVING, claim, explaining, open_database
from gillie.relay.sqlite import SqliteStore

_TABLES = {
    "accounts": "id, opened",  # their bytes are counted as the letters come
    "seats": "seat, account, invite, key, admin, seen, expires, welcome",
    "letters": "id, account, sender, recipient, number, expires, size, body",
    "loans": "account, time, model, input, output, cost, estimated",
}


def move(folder: Path, url: str) -> dict[str, int] | None:
    """Gives how many rows of each table were moved, or None if that had been done."""
    with storing(folder), explaining():
        if not (folder / "relay.db").exists():
            raise GillieError(f"No relay has run on {folder}: check --data.")
        with claim(folder, "stop it, then move it"):
            try:
                counts = _move(folder, url)
            except apsw.Error as error:
                raise GillieError(
                    f"The relay's file in {folder} cannot be read ({error}): check --data."
                ) from None
            if (folder / MOVING).exists():
                (folder / MOVING).replace(folder / MOVED)
                sync_folder(folder)
            return counts


def _move(folder: Path, url: str) -> dict[str, int] | None:
    marks = [path.read_text() for path in (folder / MOVING, folder / MOVED) if path.exists()]
    with contextlib.closing(open_database(url)) as new:
        if new.kept("move") in marks:
            return None
        if (folder / MOVED).exists():
            raise GillieError(
                f"The relay of {folder} has moved to another database: use that one. "
                f"To move the folder's older state all the same, delete {folder / MOVED}."
            )
        with new.alone(), contextlib.closing(SqliteStore(folder, time.time)) as old:
            counts = {name: new.copy(name, each, old.all_of(name, each)) for name, each in _TABLES.items()}
            new.number_from(next(old.ids))
            for name in ("token", "lending"):
                new.keep(name, old.secret(name))
            new.keep("move", mark := secrets.token_hex(16))
            write_atomically(folder / MOVING, mark.encode())
        return counts
