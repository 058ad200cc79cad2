"""One worker's hold on one home. Every write names its fence, which the next claim makes worthless."""

import time
from collections.abc import Iterator
from typing import Any

from gillie.core.errors import StorageError
from gillie.core.events import ModelCalled
from gillie.core.records import Json
from gillie.hosted.postgres import Postgres

# Of a row `h` of hosted.homes.
_SEATED = "EXISTS (SELECT FROM relay.seats s WHERE s.seat = h.seat)"
REVOKED = f"(h.ending OR h.seat IS NOT NULL AND NOT {_SEATED})"
CALLED = (
    "(EXISTS (SELECT FROM hosted.orders o WHERE o.home = h.id AND o.answer IS NULL) "
    f"OR EXISTS (SELECT FROM relay.letters l WHERE l.recipient = h.seat) OR {REVOKED})"
)
TAIL_PAGE = 500

_HELD = "id = %(home)s AND fence = %(fence)s"
_MOVED = f"WITH moved AS (UPDATE hosted.homes SET seq = seq + 1 WHERE {_HELD} AND seq = %(seq)s RETURNING *) "


class Superseded(StorageError):
    def __init__(self) -> None:
        super().__init__("Another worker has taken over this home, or it was erased.")


class Claim:
    def __init__(self, database: Postgres, home: str, row: tuple[Any, ...]) -> None:
        self._database, self.home = database, home
        wrapped, self.fence, self.seq, settings, self.seat = row
        self.settings: Json = settings
        self.key = database.master.unwrap(home, wrapped)

    @classmethod
    def take(cls, database: Postgres, home: str) -> "Claim | None":
        """None where there is nothing to do, or no such home."""
        rows = database.run(
            "UPDATE hosted.homes h SET fence = fence + 1, busy = true, quiet_until = now() + '60 s' "
            f"WHERE id = %s AND (busy OR due <= %s OR {CALLED}) RETURNING key, fence, seq, settings, seat",
            (home, time.time()),
        )
        return cls(database, home, rows[0]) if rows else None

    def renew(self) -> None:
        """Or the bell would ring for a long shift again and again, until its workflow's history is full."""
        self._held(f"UPDATE hosted.homes SET quiet_until = now() + '60 s' WHERE {_HELD} RETURNING id")

    def release(self, due: float | None, rest: float = 0) -> None:
        """For `rest` seconds, no letter wakes it."""
        self._held(
            "UPDATE hosted.homes SET busy = false, due = %(due)s, "
            f"quiet_until = now() + make_interval(secs => %(rest)s) WHERE {_HELD} RETURNING id",
            due=due,
            rest=float(rest),
        )

    def append(self, change: bytes) -> None:
        self._held(
            f"{_MOVED} INSERT INTO hosted.changes SELECT id, seq, %(body)s FROM moved RETURNING seq",
            body=self.key.seal(f"change {self.seq + 1}", change),
        )
        self.seq += 1

    def replace(self, snapshot: bytes) -> None:
        """In place of all that is there. It is ciphertext already, which does not compress."""
        self._held(
            f"{_MOVED}, gone AS (DELETE FROM hosted.changes WHERE home = (SELECT id FROM moved)) "
            "INSERT INTO hosted.snapshots SELECT id, seq, %(body)s FROM moved "
            "ON CONFLICT (home) DO UPDATE SET seq = excluded.seq, body = excluded.body RETURNING seq",
            body=self.key.seal(f"snapshot {self.seq + 1}", snapshot, packed=False),
        )
        self.seq += 1

    def sizes(self) -> tuple[int, int, int]:
        """Where the snapshot stands, its bytes, and those of the tail."""
        rows = self._database.run(
            "SELECT seq, length(body), (SELECT coalesce(sum(length(body)), 0) FROM hosted.changes c "
            "WHERE c.home = s.home) FROM hosted.snapshots s WHERE home = %s",
            (self.home,),
        )
        return rows[0] if rows else (0, 0, 0)

    def snapshot(self, seq: int) -> bytes:
        query = "SELECT body FROM hosted.snapshots WHERE home = %(home)s AND seq = %(at)s"
        return self.key.open(f"snapshot {seq}", self._held(query, at=seq)[0][0], packed=False)

    def tail(self, after: int) -> Iterator[bytes]:
        """A change that is missing or out of place does not open."""
        query = "SELECT body FROM hosted.changes WHERE home = %(home)s AND seq > %(after)s "
        query += f"AND seq <= %(seq)s ORDER BY seq LIMIT {TAIL_PAGE}"
        while after < self.seq:
            for (body,) in self._held(query, after=after):
                after += 1
                yield self.key.open(f"change {after}", body)

    def mark(self, seq: int) -> str:
        """Its nonce, which tells it from a change that had that number before the database was restored."""
        at = "WHERE home = %(home)s AND seq = %(at)s"
        query = f"SELECT substr(body, 1, 12) FROM hosted.changes {at} "
        query += f"UNION ALL SELECT substr(body, 1, 12) FROM hosted.snapshots {at}"
        return bytes(self._database.value(query, self._values(at=seq)) or b"").hex()

    def note_seat(self, seat: str | None) -> None:
        if seat != self.seat:
            self._held(f"UPDATE hosted.homes SET seat = %(seat)s WHERE {_HELD} RETURNING id", seat=seat)
            self.seat = seat

    def bill(self, called: ModelCalled) -> None:
        """Also without the fence, since the money is spent."""
        self._database.run(
            "INSERT INTO hosted.usage AS u SELECT id, (now() AT TIME ZONE 'UTC')::date, %s, 1, %s, %s, %s "
            "FROM hosted.homes WHERE id = %s ON CONFLICT (home, day, model) DO UPDATE SET "
            "calls = u.calls + 1, input = u.input + excluded.input, output = u.output + excluded.output, "
            "dollars = u.dollars + excluded.dollars",
            (called.model, called.usage.input, called.usage.output, float(called.cost or 0), self.home),
        )

    def orders(self) -> list[tuple[str, bytes]]:
        query = "SELECT id, body FROM hosted.orders WHERE home = %s AND answer IS NULL ORDER BY made"
        return self._database.run(query, (self.home,))

    def answer(self, order: str, answer: bytes) -> None:
        self._database.run(
            "WITH done AS (UPDATE hosted.orders SET answer = %(answer)s, body = '' WHERE id = %(order)s "
            f"AND home = (SELECT id FROM hosted.homes WHERE {_HELD}) RETURNING id) "
            "SELECT pg_notify('hosted_answer', id)::text FROM done",
            self._values(order=order, answer=self.key.seal(f"answer {order}", answer)),
        )

    def is_revoked(self) -> bool:
        query = f"SELECT {REVOKED} FROM hosted.homes h WHERE id = %s"
        return bool(self._database.value(query, (self.home,)))

    def is_ending(self) -> bool:
        return bool(self._database.value("SELECT ending FROM hosted.homes WHERE id = %s", (self.home,)))

    def seated(self, seats: list[str]) -> set[str]:
        """Those that the relay knows."""
        rows = self._database.run("SELECT seat FROM relay.seats WHERE seat = ANY(%s::text[])", (seats,))
        return {seat for (seat,) in rows}

    def is_seated(self) -> bool:
        return bool(self._database.value(f"SELECT {_SEATED} FROM hosted.homes h WHERE id = %s", (self.home,)))

    def next_cause(self) -> tuple[str, str] | None:
        """The key and the text of the oldest mail or webhook that waits for a role."""
        query = (
            "SELECT key, body FROM hosted.causes WHERE home = %s AND body IS NOT NULL ORDER BY made LIMIT 1"
        )
        for key, body in self._database.run(query, (self.home,)):
            return key, self.key.open(f"cause {key}", body).decode()
        return None

    def drop_cause(self, key: str) -> None:
        """Its key stays, so that it is never taken again."""
        query = "UPDATE hosted.causes SET body = NULL WHERE home = %s AND key = %s"
        self._database.run(query, (self.home, key))

    def erase(self) -> None:
        """With its key, so that no copy in a cache opens any more."""
        self._database.run(f"DELETE FROM hosted.homes WHERE {_HELD}", self._values())

    def _held(self, sql: str, **values: Any) -> list[Any]:
        if rows := self._database.run(sql, self._values(**values)):
            return rows
        raise Superseded

    def _values(self, **values: Any) -> Json:
        return {"home": self.home, "fence": self.fence, "seq": self.seq, **values}
