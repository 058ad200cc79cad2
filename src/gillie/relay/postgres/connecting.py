"""Connections to the database. No text of psycopg's is passed on, since it may quote the URL."""

import contextlib
from collections.abc import Iterator
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from gillie.core.errors import GillieError
from gillie.relay.store import Outage

Connection = psycopg.Connection[tuple[Any, ...]]

# Advisory locks. The first key spells "rely", to keep clear of others that share the database.
SCHEMA_LOCK, IN_USE_LOCK, SIGNUP_LOCK, IDS_LOCK = (f"{0x72656C79}, {number}" for number in range(4))

# Unless the URL says otherwise. With these, a server that has vanished is given up in about 20 seconds.
_USUAL = {
    "application_name": "gillie relay",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
}
# An instance that hangs in a transaction must not hold its account for long.
_SESSION = """
SET search_path = relay; SET default_transaction_isolation = 'read committed'; SET jit = off;
SET statement_timeout = '60s'; SET idle_in_transaction_session_timeout = '15s'
"""
_CAUSES = {
    "authentication failed": "wrong user or password",
    "no password supplied": "no password",
    "pg_hba.conf": "refused by pg_hba.conf",
    "does not exist": "no such database or user",
    "resolve host": "unknown host",
    "refused": "connection refused",
    "too many": "too many connections",
    "certificate": "its certificate is not trusted",
    "ssl": "no TLS connection",
}


def parameters_of(url: str) -> dict[str, Any]:
    with contextlib.suppress(psycopg.Error, ValueError):
        if url.startswith(("postgresql://", "postgres://")):
            return _USUAL | conninfo_to_dict(url) | {"client_encoding": "utf8"}
    raise GillieError(
        "--database is no PostgreSQL URL: write postgresql://USER:PASSWORD@HOST/NAME, "
        "with signs in the password percent-encoded."
    )


def connect(parameters: dict[str, Any]) -> Connection:
    try:
        connection = psycopg.connect(**parameters, autocommit=True)
    except (psycopg.Error, UnicodeError) as error:
        causes = (cause for words, cause in _CAUSES.items() if words in str(error).lower())
        raise Outage(next(causes, "no connection")) from None
    try:
        with outages():
            connection.execute(_SESSION)
    except Outage:
        connection.close()
        raise
    return connection


def is_open(connection: Connection) -> bool:
    """Without a round trip: a server that has ended it has said so."""
    try:
        for _ in ("its last words", "the end"):
            connection.pgconn.consume_input()
    except psycopg.Error:
        return False
    return not connection.closed


@contextlib.contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise Outage(type(error).__name__) from None
