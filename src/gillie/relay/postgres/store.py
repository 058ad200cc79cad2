"""The store that instances share.

Whatever changes an account's seats or letters first locks the account's row. That one lock keeps its quotas
and its letters' order, and since no transaction takes two, none can deadlock.
"""

import asyncio
import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gillie.core.errors import GillieError
from gillie.relay.postgres import connecting, schema
from gillie.relay.postgres.connecting import (
    IDS_LOCK,
    IN_USE_LOCK,
    SCHEMA_LOCK,
    SIGNUP_LOCK,
    Connection,
    outages,
)
from gillie.relay.postgres.presence import SharedPresence, State
from gillie.relay.presence import Presence
from gillie.relay.store import Outage, Posted, Seat, Store, T

THREADS = 8  # each with a connection
PATIENCE_SECONDS = 20  # less than a device's

_CALL_SECONDS = 600  # how long a lent call that has no count is taken to be under way
_HOLD = "SELECT id FROM accounts WHERE id = {} FOR NO KEY UPDATE"
# An instance holds the lock of its own number for as long as it listens.
_ALIVE = "NOT pg_try_advisory_xact_lock_shared(instance)"


class _Local(threading.local):
    connection: Connection | None = None


class PostgresStore(Store):
    trouble = "The relay cannot use its database just now: try again soon, or tell its operator."

    def __init__(self, url: str, create: bool = True) -> None:
        self._parameters, self.instance = connecting.parameters_of(url), secrets.randbits(63)
        self._threads, self._local = ThreadPoolExecutor(THREADS, "postgres"), _Local()
        self._connections = set[Connection]()
        try:
            self._reconnect(self._declare)
            self._prepare(create)
        except BaseException:
            self.close()
            raise

    def connect(self) -> Connection:
        return connecting.connect(self._parameters)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        while self._connections:
            self._connections.pop().close()

    async def do(self, work: Callable[..., T], *arguments: Any) -> T:
        def run() -> T:
            self._reconnect(self._declare, self._skip_ids)
            return work(*arguments)

        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await asyncio.get_running_loop().run_in_executor(self._threads, run)
        except TimeoutError:
            raise Outage("no answer in time") from None

    @contextlib.contextmanager
    def together(self, account: str | None) -> Iterator[None]:
        with self._transaction():
            if account is None:
                self._rows(f"SELECT pg_advisory_xact_lock({SIGNUP_LOCK})")
            else:
                self._rows(_HOLD.format("?"), account)
            yield

    def secret(self, name: str) -> str:
        self._rows("INSERT INTO kept VALUES (?, ?) ON CONFLICT DO NOTHING", name, secrets.token_hex(24))
        return self.kept(name) or ""

    def kept(self, name: str) -> str | None:
        found: str | None = self._value("SELECT value FROM kept WHERE name = ?", name)
        return found

    def keep(self, name: str, value: str) -> None:
        query = "INSERT INTO kept VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value"
        self._rows(query, name, value)

    def expire(self, now: float, seat: str | None = None) -> None:
        if seat is None:
            query = (
                "SELECT account FROM letters WHERE expires <= ? "
                "UNION SELECT account FROM seats WHERE expires <= ?"
            )
            due = self._rows(query, now, now)
        else:  # only its own account, so that no request waits for another's lock
            query = (
                "SELECT account FROM seats AS own WHERE seat = ? AND least("
                "(SELECT min(expires) FROM letters WHERE account = own.account), "
                "(SELECT min(expires) FROM seats WHERE account = own.account)) <= ?"
            )
            due = self._rows(query, seat, now)
        over = "WHERE account = ? AND expires <= ?"
        for (account,) in due:
            with self.together(account):
                self._rows(f"DELETE FROM letters {over}", account, now)
                self._rows(f"DELETE FROM seats {over} AND key IS NULL", account, now)
                self._rows(f"UPDATE seats SET expires = NULL, welcome = NULL {over}", account, now)

    def after_erasing(self) -> None:
        """PostgreSQL has no way to overwrite a row. docs/relay.md says what stays."""

    def tidy(self, now: float) -> None:
        self._rows(
            "DELETE FROM presence WHERE (seat, instance) IN (SELECT seat, instance FROM presence "
            f"WHERE until <= ? AND NOT (waiting AND {_ALIVE}) FOR UPDATE SKIP LOCKED)",
            now,
        )

    def note_seen(self, times: dict[str, int]) -> None:
        # It spans accounts, so it must wait for none. A seat that is locked is noted at its next request.
        if times:
            self._rows(
                "WITH later AS (SELECT seat, time FROM seats JOIN unnest(?::text[], ?::bigint[]) "
                "AS noted (seat, time) USING (seat) WHERE coalesce(seen, 0) < time "
                "FOR NO KEY UPDATE OF seats SKIP LOCKED) "
                "UPDATE seats SET seen = time FROM later WHERE seats.seat = later.seat",
                list(times),
                list(times.values()),
            )

    def post(self, sender: Seat, letters: Sequence[Posted]) -> None:
        if letters:
            rows = ((sender.account, sender.seat, len(each.body), *each) for each in letters)
            self.copy("letters", "account, sender, size, recipient, number, expires, body", rows)

    def discard(self, recipient: str, ids: Sequence[int]) -> None:
        held = _HOLD.format("(SELECT account FROM seats WHERE seat = ?)")  # before any letter is touched
        query = f"DELETE FROM letters WHERE account = ({held}) AND recipient = ? AND id = ANY(?::bigint[])"
        self._rows(query, recipient, recipient, list(ids))

    def presence(self, now: Callable[[], float]) -> Presence:
        return SharedPresence(now, self)

    def announce(self, states: Sequence[State], seen: dict[str, int]) -> None:
        self._rows(
            "INSERT INTO presence (instance, seat, waiting, until) "
            "SELECT ?, * FROM unnest(?::text[], ?::boolean[], ?::float8[]) ON CONFLICT (seat, instance) "
            "DO UPDATE SET waiting = excluded.waiting, until = excluded.until",
            self.instance,
            *map(list, zip(*states, strict=True)),
        )
        self.note_seen(seen)

    def online_elsewhere(self, account: str, now: float) -> set[str]:
        query = (
            "SELECT seat FROM presence WHERE seat = ANY(ARRAY(SELECT seat FROM seats WHERE account = ?)) "
            f"AND instance <> ? AND (until > ? OR (waiting AND {_ALIVE}))"
        )
        return {seat for (seat,) in self._rows(query, account, self.instance, now)}

    def lends_elsewhere(self, account: str, now: float) -> bool:
        query = "SELECT 1 FROM loans WHERE account = ? AND time > ? AND estimated = 1 LIMIT 1"
        return bool(self._rows(query, account, now - _CALL_SECONDS))

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """A transaction of any length on a database without accounts, which no relay can use meanwhile."""
        with self._transaction():
            self._rows("SET LOCAL statement_timeout = 0")
            self._rows("SET LOCAL idle_in_transaction_session_timeout = 0")
            deadline = time.monotonic() + 3  # for the connections of one that has just stopped
            while not self._value(f"SELECT pg_try_advisory_xact_lock({IN_USE_LOCK})"):
                if time.monotonic() > deadline:
                    raise GillieError("A relay runs on that database: stop it, or give another --database.")
                time.sleep(0.05)
            if self.count("accounts"):
                raise GillieError("That database has a relay's accounts already: give an empty one.")
            yield

    def copy(self, table: str, columns: str, rows: Iterable[Sequence[Any]]) -> int:
        with outages(), self._connection().cursor() as cursor:
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return cursor.rowcount

    def number_from(self, least: int) -> None:
        self._rows("SELECT setval('letter_ids', greatest(last_value, ?)) FROM letter_ids", least)

    def _prepare(self, create: bool) -> None:
        if self._connection().info.server_version < 140_000:
            raise GillieError(
                "The relay needs PostgreSQL 14 or later: upgrade it, or give another --database."
            )
        with self._transaction():
            self._rows(f"SELECT pg_advisory_xact_lock({SCHEMA_LOCK})")
            if not self._rows("SELECT 1 FROM pg_tables WHERE schemaname = 'relay' AND tablename = 'kept'"):
                if not create:
                    raise GillieError(
                        "No relay has run on that database: check --database, or run one first."
                    )
                # Even with IF NOT EXISTS, this takes a right that the owner of a ready schema may lack.
                if not self._rows("SELECT 1 FROM pg_namespace WHERE nspname = 'relay'"):
                    self._rows("CREATE SCHEMA relay")
                self._rows(schema.TABLES)
        if self.kept("schema") != schema.VERSION:
            raise GillieError("That database is from another version of the relay: upgrade Gillie here.")

    def _reconnect(self, *first_steps: Callable[[], None]) -> None:
        if old := self._local.connection:
            if connecting.is_open(old):
                return
            self._local.connection = None
            self._connections.discard(old)
            old.close()
        self._local.connection = new = self.connect()
        self._connections.add(new)
        try:
            for step in first_steps:
                step()
        except Outage:
            new.close()
            raise

    def _declare(self) -> None:
        """So that a move sees that the database is in use."""
        self._rows(f"SELECT pg_advisory_lock_shared({IN_USE_LOCK})")

    def _skip_ids(self) -> None:
        """A backup or a standby is behind, and an id that a device still holds must not name a new letter.

        So ids jump to the clock's microseconds, which no relay's letters keep up with. The second to spare is
        for those that are numbered during the jump.
        """
        with self._transaction():
            self._rows(f"SELECT pg_advisory_xact_lock({IDS_LOCK})")
            self._rows(
                "SELECT setval('letter_ids', micros) FROM letter_ids, "
                "CAST(extract(epoch FROM clock_timestamp()) * 1e6 AS bigint) AS micros "
                "WHERE last_value < micros - 1000000"
            )

    def _connection(self) -> Connection:
        if not self._local.connection:
            raise Outage("no connection")
        return self._local.connection

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        with outages(), self._connection().transaction():
            yield

    def _rows(self, query: str, *values: Any) -> list[Any]:
        with outages():
            cursor = self._connection().execute(query.replace("?", "%s"), values or None, binary=bool(values))
            return cursor.fetchall() if cursor.rownumber is not None else []
