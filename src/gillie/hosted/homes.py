"""Making homes, and asking things of them, from any process that has the database and the master key."""

import asyncio
import json
from typing import Any

from psycopg.types.json import Jsonb

from gillie.core.errors import GillieError, NotFound
from gillie.core.records import Json, new_id
from gillie.hosted.keys import HomeKey
from gillie.hosted.postgres import Postgres
from gillie.journal.store import pause

PATIENCE_SECONDS = 60
LOOK_SECONDS = 0.25
MOST_ORDERS = 200  # that wait for one home


class Unanswered(GillieError):
    """The order is kept, and is carried out when a worker comes to it."""


class Homes:
    def __init__(self, database: Postgres, patience: float = PATIENCE_SECONDS) -> None:
        self.database, self._patience = database, patience
        self._waiting: dict[str, asyncio.Event] = {}

    def create(self, settings: Json | None = None) -> str:
        """`settings` go by their dotted names. The journal is made when the home first wakes."""
        home = new_id(20)
        self.database.run(
            "INSERT INTO hosted.homes (id, key, settings) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
            (home, self.database.master.new(home), Jsonb(settings or {})),
        )
        return home

    def configure(self, home: str, settings: Json) -> None:
        """They hold from the home's next waking."""
        query = "UPDATE hosted.homes SET settings = settings || %s WHERE id = %s RETURNING id"
        if not self.database.run(query, (Jsonb(settings), home)):
            raise _gone()

    def post(self, home: str, what: str, /, **fields: Any) -> str:
        """Once this returns, the order survives any crash."""
        order = new_id(20)
        body = self.key(home).seal(f"order {order}", json.dumps({"what": what, "fields": fields}).encode())
        waiting = "SELECT count(*) FROM hosted.orders WHERE home = %s AND answer IS NULL"
        if self.database.value(waiting, (home,)) >= MOST_ORDERS:
            raise GillieError(f"{MOST_ORDERS} requests wait for that home already: try again later.")
        self.database.run(
            "WITH made AS (INSERT INTO hosted.orders SELECT %s, id, %s FROM hosted.homes WHERE id = %s "
            "ON CONFLICT DO NOTHING RETURNING home) SELECT pg_notify('hosted_home', home)::text FROM made",
            (order, body, home),
        )
        return order

    async def ask(self, home: str, what: str, /, **fields: Any) -> Json:
        """Raises `GillieError` with the home's own sentence where it refuses."""
        return await self._outcome(self.key(home), self.post(home, what, **fields))

    async def read(self, home: str, what: str, /, **fields: Any) -> Json:
        """As `ask`, for what is of no use later. It does not stay to crowd out other orders."""
        key, order = self.key(home), self.post(home, what, **fields)
        try:
            return await self._outcome(key, order)
        except (Unanswered, asyncio.CancelledError) as error:
            self.database.run("DELETE FROM hosted.orders WHERE id = %s", (order,))
            if isinstance(error, Unanswered):
                raise Unanswered("No worker answers: check that gillie worker runs.") from None
            raise

    def settings(self, home: str) -> Json:
        return dict(self.database.value("SELECT settings FROM hosted.homes WHERE id = %s", (home,)) or {})

    def version(self, home: str) -> int:
        """It grows whenever the home changes. Asking wakes nothing."""
        return int(self.database.value("SELECT seq FROM hosted.homes WHERE id = %s", (home,)) or 0)

    def erase(self, home: str) -> None:
        """Nobody reaches it from now on. A worker takes it off the relay, and deletes it and its sandbox."""
        self.database.run(
            "WITH own AS (UPDATE hosted.people SET home = NULL WHERE home = %(home)s), "
            "role AS (DELETE FROM hosted.roles WHERE home = %(home)s) "
            "UPDATE hosted.homes SET ending = true WHERE id = %(home)s "
            "RETURNING pg_notify('hosted_home', id)::text",
            {"home": home},
        )

    async def _outcome(self, key: HomeKey, order: str) -> Json:
        try:
            async with asyncio.timeout(self._patience):
                outcome = json.loads(key.open(f"answer {order}", await self._answer(order)))
        except TimeoutError:
            raise Unanswered("No worker has answered yet. The request is kept: look again later.") from None
        self.database.run("DELETE FROM hosted.orders WHERE id = %s", (order,))
        if "error" in outcome:
            raise GillieError(outcome["error"])
        return dict(outcome["result"])

    async def listen(self) -> None:
        """While this runs, `ask` hears of an answer at once."""
        await self.database.listen({"hosted_answer": lambda order: self._waiting.get(order, _NOBODY).set()})

    def key(self, home: str) -> HomeKey:
        query = "SELECT key FROM hosted.homes WHERE id = %s AND NOT ending"
        if wrapped := self.database.value(query, (home,)):
            return self.database.master.unwrap(home, wrapped)
        raise _gone()

    async def _answer(self, order: str) -> bytes:
        self._waiting[order] = answered = asyncio.Event()
        try:
            while True:
                await pause(answered, LOOK_SECONDS)
                if not (
                    rows := self.database.run("SELECT answer FROM hosted.orders WHERE id = %s", (order,))
                ):
                    raise _gone()
                if rows[0][0] is not None:
                    return bytes(rows[0][0])
        finally:
            del self._waiting[order]


_NOBODY = asyncio.Event()


def _gone() -> NotFound:
    return NotFound("There is no such home, or it has been erased: ask the operator for a new invitation.")
