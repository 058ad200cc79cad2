"""Pushes as polls. An event is acknowledged by the poll that shows that the hub has dealt with it."""

import contextlib
import json
from collections import deque
from collections.abc import Sequence

from gillie.channels.contract import Batch, Incoming, Refused
from gillie.channels.feishu.client import Client
from gillie.channels.feishu.connection import Connection
from gillie.channels.feishu.frames import Frame
from gillie.channels.feishu.reading import Reader
from gillie.core.records import new_id

MOST_CHATS = 20  # private ones, the latest, whose history is read on connecting
GLANCE_SECONDS = 0.1
REMEMBERED = 2_000  # ids. The hub knows what it has journalled, but not what a group merely said


def first_cursor(now: float) -> str:
    return json.dumps({"since": now, "chats": {}})


class Listener:
    """A cursor has the time of the set-up, and that of the last message in each private chat."""

    def __init__(self, client: Client, reader: Reader) -> None:
        self._client, self._reader = client, reader
        self._connection: Connection | None = None
        self._given: tuple[Batch, list[Frame]] | None = None
        self._done: deque[str] = deque(maxlen=REMEMBERED)

    async def poll(self, cursor: str, seconds: float) -> Batch:
        try:
            if self._given and self._given[0].cursor != cursor:
                return await self._again(cursor, *self._given)
            await self._acknowledge()
            return await self._next(cursor, seconds)
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    async def _acknowledge(self) -> None:
        if self._given:
            (batch, frames), self._given = self._given, None
            self._done += (each.id for each in batch.messages)
            for frame in frames:
                if self._connection:
                    await self._connection.acknowledge(frame)

    async def _again(self, cursor: str, batch: Batch, frames: list[Frame]) -> Batch:
        """With what was pushed meanwhile, which may be a stop that the hub is looking for."""
        while self._connection and (frame := await self._connection.event(GLANCE_SECONDS)):
            message = await self._reader.event(frame.payload)
            new = [message] if message and all(each.id != message.id for each in batch.messages) else []
            frames = [*frames, frame]
            batch = self._give(cursor, [*batch.messages, *new], frames)
        return batch

    async def _next(self, cursor: str, seconds: float) -> Batch:
        if not self._connection:
            await self._reader.introduce()
            self._connection = Connection()
            await self._connection.open(self._client)
            if missed := await self._missed(cursor):
                return self._give(cursor, missed, [])
        if not (frame := await self._connection.event(seconds)):
            return Batch((), cursor)
        message = await self._reader.event(frame.payload)
        return self._give(cursor, [message] if message else [], [frame])

    async def _missed(self, cursor: str) -> list[Incoming]:
        """Feishu pushes again only four times, and the last of them hours later."""
        found: list[Incoming] = []
        for chat, after in json.loads(cursor)["chats"].items():
            with contextlib.suppress(Refused):  # the pushes work without it
                found += await self._reader.missed(chat, after)
        return sorted(found, key=lambda each: each.time)

    def _give(self, cursor: str, messages: Sequence[Incoming], frames: list[Frame]) -> Batch:
        place = json.loads(cursor)
        new = [e for e in messages if e.id not in self._done and not 0 < e.time < place["since"]]
        chats = place["chats"]
        for each in new:
            if each.private and each.time:
                chats[each.chat] = max(each.time, chats.get(each.chat, 0))
        latest = dict(sorted(chats.items(), key=lambda each: each[1])[-MOST_CHATS:])
        self._given = Batch(new, json.dumps(place | {"chats": latest, "turn": new_id()})), frames
        return self._given[0]
