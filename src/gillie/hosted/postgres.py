"""The connection to PostgreSQL, which comes back by itself, and the tables that hosting has there."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import psycopg

from gillie.core.errors import GillieError, StorageError
from gillie.hosted.keys import MasterKey
from gillie.hosted.options import PREFIX, secret

# Steps in order. A released one is never changed. No column holds anything that a home said or read.
MIGRATIONS = (
    """
    CREATE TABLE hosted.homes (
        id text PRIMARY KEY, key bytea NOT NULL, settings jsonb NOT NULL, seat text UNIQUE,
        fence bigint NOT NULL DEFAULT 0, seq bigint NOT NULL DEFAULT 0,
        busy boolean NOT NULL DEFAULT false, due double precision, ending boolean NOT NULL DEFAULT false,
        quiet_until timestamptz NOT NULL DEFAULT 'epoch', made timestamptz NOT NULL DEFAULT now()
    );
    CREATE INDEX ON hosted.homes (due) WHERE due IS NOT NULL;
    CREATE INDEX ON hosted.homes (id) WHERE busy;
    CREATE TABLE hosted.snapshots (
        home text PRIMARY KEY REFERENCES hosted.homes ON DELETE CASCADE,
        seq bigint NOT NULL, body bytea NOT NULL
    );
    CREATE TABLE hosted.changes (
        home text REFERENCES hosted.homes ON DELETE CASCADE, seq bigint, body bytea NOT NULL,
        PRIMARY KEY (home, seq)
    );
    ALTER TABLE hosted.snapshots ALTER body SET STORAGE EXTERNAL;
    ALTER TABLE hosted.changes ALTER body SET STORAGE EXTERNAL;
    CREATE TABLE hosted.orders (
        id text PRIMARY KEY, home text NOT NULL REFERENCES hosted.homes ON DELETE CASCADE,
        body bytea NOT NULL, answer bytea, made timestamptz NOT NULL DEFAULT clock_timestamp()
    );
    CREATE INDEX ON hosted.orders (home) WHERE answer IS NULL;
    CREATE TABLE hosted.usage (
        home text REFERENCES hosted.homes ON DELETE CASCADE, day date, model text,
        calls bigint NOT NULL, input bigint NOT NULL, output bigint NOT NULL,
        dollars double precision NOT NULL, PRIMARY KEY (home, day, model)
    );
    CREATE TABLE hosted.people (
        name text PRIMARY KEY, home text UNIQUE REFERENCES hosted.homes ON DELETE SET NULL,
        issuer text, subject text, invitation bytea UNIQUE, invited_until timestamptz,
        UNIQUE (issuer, subject)
    );
    CREATE TABLE hosted.sessions (
        token bytea PRIMARY KEY, person text NOT NULL REFERENCES hosted.people ON DELETE CASCADE,
        until timestamptz NOT NULL
    );
    CREATE INDEX ON hosted.sessions (person);
    CREATE TABLE hosted.roles (
        home text PRIMARY KEY REFERENCES hosted.homes ON DELETE CASCADE, name text NOT NULL UNIQUE,
        webhook bytea, mailbox bytea, cursor text NOT NULL DEFAULT '', trouble text NOT NULL DEFAULT '',
        polled timestamptz NOT NULL DEFAULT 'epoch'
    );
    CREATE TABLE hosted.approvers (
        person text REFERENCES hosted.people ON DELETE CASCADE,
        role text REFERENCES hosted.roles ON DELETE CASCADE, PRIMARY KEY (person, role)
    );
    CREATE TABLE hosted.causes (
        home text REFERENCES hosted.roles ON DELETE CASCADE, key text, body bytea,
        made timestamptz NOT NULL DEFAULT clock_timestamp(), PRIMARY KEY (home, key)
    );
    CREATE INDEX ON hosted.causes (home, made) WHERE body IS NOT NULL;
    """,
)

_PATIENCE: dict[str, Any] = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 15}
_PASSING = (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction)  # the second is a standby's

log = logging.getLogger(__name__)


class Outage(StorageError):
    def __init__(self, error: psycopg.Error) -> None:
        said = " ".join(str(error).split())[:200]
        super().__init__(f"PostgreSQL cannot be used ({said}): check that it runs, and {PREFIX}DATABASE.")


class Postgres:
    """Each statement is a transaction, and is tried twice, so it must be safe to repeat."""

    def __init__(self, url: str, master: MasterKey) -> None:
        self._url, self.master = url, master
        self._connection: psycopg.Connection[Any] | None = None

    @classmethod
    def from_environment(cls) -> "Postgres":
        url = secret("DATABASE", "the relay's database, as in postgresql://user:password@host/name")
        try:
            psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.Error:  # whose text would quote the password
            raise GillieError(f"{PREFIX}DATABASE is no PostgreSQL URL: correct it.") from None
        database = cls(url, MasterKey.from_environment())
        database.migrate()
        return database

    def run(self, sql: str, values: Sequence[Any] | Mapping[str, Any] | None = None) -> list[Any]:
        try:
            try:
                return self._run(sql, values)
            except _PASSING:  # the server may have restarted, or been replaced, since the last statement
                self.close()
                return self._run(sql, values)
        except _PASSING as error:
            raise Outage(error) from None
        except psycopg.IntegrityError:  # whoever asks has checked first, but in a transaction of its own
            raise GillieError("Someone else changed that at the same moment: try again.") from None

    def value(self, sql: str, values: Sequence[Any] | Mapping[str, Any] | None = None) -> Any:
        rows = self.run(sql, values)
        return rows[0][0] if rows else None

    def migrate(self) -> None:
        if not self.value("SELECT to_regclass('relay.letters')"):
            raise GillieError("That database has no relay: start gillie relay serve on it first.")
        with self._connected().transaction():
            self._run(
                "SELECT pg_advisory_xact_lock(hashtext('gillie hosted')); CREATE SCHEMA IF NOT EXISTS hosted;"
                "CREATE TABLE IF NOT EXISTS hosted.about (version integer NOT NULL, key text NOT NULL)"
            )
            [(applied, key)] = self._run("SELECT * FROM hosted.about") or self._run(
                "INSERT INTO hosted.about VALUES (0, %s) RETURNING *", (self.master.fingerprint,)
            )
            if key != self.master.fingerprint:
                raise GillieError(f"{PREFIX}KEY is not the key of this database: set the one that is.")
            if applied > len(MIGRATIONS):
                raise GillieError("A newer Gillie has used that database: upgrade this one.")
            for step in MIGRATIONS[applied:]:
                self._run(step)
            self._run("UPDATE hosted.about SET version = %s", (len(MIGRATIONS),))

    async def listen(self, channels: Mapping[str, Callable[[str], None]]) -> None:
        """For ever. What is announced during an outage is missed, so listeners also look now and then."""
        while True:
            try:
                connecting = psycopg.AsyncConnection.connect(self._url, autocommit=True, **_PATIENCE)
                async with await connecting as connection:
                    await connection.execute("; ".join(f"LISTEN {name}" for name in channels))
                    async for notice in connection.notifies():
                        channels[notice.channel](notice.payload)
            except (*_PASSING, Outage):
                log.warning("PostgreSQL does not answer.")
            await asyncio.sleep(1)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connected(self) -> "psycopg.Connection[Any]":
        if self._connection is None:
            self._connection = psycopg.connect(self._url, autocommit=True, **_PATIENCE)
        return self._connection

    def _run(self, sql: str, values: Sequence[Any] | Mapping[str, Any] | None = None) -> list[Any]:
        cursor = self._connected().execute(sql, values, binary=values is not None)
        return cursor.fetchall() if cursor.description else []
