"""All that the relay keeps. Here is the SQL that SQLite and PostgreSQL share, and each has its own beside."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeVar

import apsw

from gillie.relay.presence import Presence

T = TypeVar("T")

LETTER_OVERHEAD = 200  # bytes of a letter's row and indexes, so that empty letters fill a quota too


class Outage(Exception):
    """PostgreSQL did not do it, or did not say so. The text is a kind of fault, and quotes nothing."""


BROKEN = (apsw.Error, Outage)


class Seat(NamedTuple):
    seat: str
    account: str
    invite: str
    key: str | None  # none while it is only reserved
    admin: bool
    seen: int | None = None


class Letter(NamedTuple):
    id: int
    sender: str
    number: int
    body: bytes


class Posted(NamedTuple):
    to: str
    number: int
    expires: float
    body: bytes


class Account(NamedTuple):
    id: str
    opened: float
    bytes: int
    seats: int
    seen: int | None


class Loan(NamedTuple):
    """Calls of one account to one model."""

    account: str
    model: str
    calls: int
    input: int
    output: int
    cost: float
    estimated: int  # how many of the calls


class Store(ABC):
    trouble: str  # what a caller is told when it is broken

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    async def do(self, work: Callable[..., T], *arguments: Any) -> T:
        """How a request uses the store. The work may run in a thread, so it must touch nothing else."""

    @abstractmethod
    def together(self, account: str | None) -> AbstractContextManager[None]:
        """A transaction, during which nobody else changes the account, or with None, opens one."""

    @abstractmethod
    def secret(self, name: str) -> str:
        """Made on first use."""

    @abstractmethod
    def expire(self, now: float, seat: str | None = None) -> None:
        """After this, nothing that is read needs a look at its time: of the seat's account, or of any."""

    @abstractmethod
    def after_erasing(self) -> None: ...

    @abstractmethod
    def tidy(self, now: float) -> None: ...

    @abstractmethod
    def note_seen(self, times: dict[str, int]) -> None: ...

    @abstractmethod
    def post(self, sender: Seat, letters: Sequence[Posted]) -> None:
        """Within `together`, so that no letter turns up later with a lower id than one that was read."""

    @abstractmethod
    def discard(self, recipient: str, ids: Sequence[int]) -> None: ...

    @abstractmethod
    def _rows(self, query: str, *values: Any) -> list[Any]: ...

    def presence(self, now: Callable[[], float]) -> Presence:
        return Presence(now)

    def online_elsewhere(self, account: str, now: float) -> set[str]:
        """The seats that are online at another instance."""
        return set()

    def lends_elsewhere(self, account: str, now: float) -> bool:
        """Whether another instance may have a lent call under way."""
        return False

    def check(self) -> None:
        self._rows("SELECT 1 FROM accounts LIMIT 1")

    def open_account(self, account: str, now: float) -> None:
        self._rows("INSERT INTO accounts (id, opened) VALUES (?, ?)", account, now)

    def close_account(self, account: str) -> None:
        self._rows("DELETE FROM accounts WHERE id = ?", account)

    def accounts(self) -> list[Account]:
        rows = self._rows(
            "SELECT id, opened, bytes, count(seat), max(seen) FROM accounts JOIN seats ON account = id "
            "GROUP BY id ORDER BY opened, id"
        )
        return [Account(*row) for row in rows]

    def count(self, table: str) -> int:
        return int(self._value(f"SELECT count(*) FROM {table}"))

    def used(self, account: str) -> int:
        return int(self._value("SELECT bytes FROM accounts WHERE id = ?", account))

    def seat(self, seat: str) -> Seat | None:
        return next(iter(self._seats("seat", seat)), None)

    def seats(self, account: str) -> list[Seat]:
        return self._seats("account", account)

    def put_seat(self, seat: Seat, expires: float | None = None, welcome: str | None = None) -> bool:
        """False if it is another account's."""
        query = (
            "INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (seat) DO UPDATE SET "
            "key = excluded.key, admin = excluded.admin, expires = excluded.expires, "
            "welcome = excluded.welcome WHERE seats.account = excluded.account RETURNING 1"
        )
        return bool(self._rows(query, *seat, expires, welcome))

    def welcome(self, seat: str) -> str | None:
        found: str | None = self._value("SELECT welcome FROM seats WHERE seat = ?", seat)
        return found

    def remove_seat(self, seat: str) -> None:
        """With the letters to it."""
        self._rows("DELETE FROM seats WHERE seat = ?", seat)

    def erase(self, seat: Seat) -> None:
        self._rows("DELETE FROM letters WHERE recipient = ?", seat.seat)
        self._rows("DELETE FROM letters WHERE sender = ? AND account = ?", seat.seat, seat.account)
        self._rows("UPDATE seats SET welcome = NULL WHERE seat = ?", seat.seat)

    def oldest(self, recipient: str, most: int, most_bytes: int) -> list[Letter]:
        """The first one is given whatever its size."""
        query = "SELECT id, size FROM letters WHERE recipient = ? ORDER BY id LIMIT ?"
        if not (sizes := self._rows(query, recipient, most)):
            return []
        fitting = sum(total <= most_bytes for total in itertools.accumulate(size for _, size in sizes))
        query = "SELECT id, sender, number, body FROM letters WHERE recipient = ? AND id <= ? ORDER BY id"
        return [Letter(*row) for row in self._rows(query, recipient, sizes[max(fitting, 1) - 1][0])]

    def waiting(self, recipient: str, after: int = 0) -> int:
        query = "SELECT sum(size) FROM letters WHERE recipient = ? AND id > ?"
        return int(self._value(query, recipient, after) or 0)

    def lend(self, account: str, now: float, model: str, read: int, wrote: int, cost: float) -> int:
        query = (
            "INSERT INTO loans (account, time, model, input, output, cost, estimated) "
            "VALUES (?, ?, ?, ?, ?, ?, 1) RETURNING id"
        )
        return int(self._value(query, account, now, model, read, wrote, cost))

    def settle(self, loan: int, read: int, wrote: int, cost: float) -> None:
        query = "UPDATE loans SET input = ?, output = ?, cost = ?, estimated = 0 WHERE id = ?"
        self._rows(query, read, wrote, cost, loan)

    def cancel(self, loan: int) -> None:
        self._rows("DELETE FROM loans WHERE id = ?", loan)

    def ledger(self, since: float, account: str | None = None) -> list[Loan]:
        rows = self._rows(
            "SELECT account, model, count(*), CAST(sum(input) AS BIGINT), CAST(sum(output) AS BIGINT), "
            f"sum(cost), sum(estimated) FROM loans WHERE time > ? AND account {'=' if account else '<>'} ? "
            "GROUP BY account, model ORDER BY account, model",
            since,
            account or "",
        )
        return [Loan(*row) for row in rows]

    def forget_loans(self, before: float) -> None:
        self._rows("DELETE FROM loans WHERE time < ?", before)

    def _seats(self, column: str, value: str) -> list[Seat]:
        query = f"SELECT seat, account, invite, key, admin, seen FROM seats WHERE {column} = ? ORDER BY rowid"
        return [Seat(*row) for row in self._rows(query, value)]

    def _value(self, query: str, *values: Any) -> Any:
        rows = self._rows(query, *values)
        return rows[0][0] if rows else None
