"""The long connection: a WebSocket on which Feishu pushes each event again until it is acknowledged."""

import asyncio
import contextlib
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import anyio
import httpcore2
import httpx2
from httpx2.websockets import AsyncWebSocketSession, HTTPXWSException, WebSocketUpgradeError
from wsproto.utilities import ProtocolError

from gillie.channels.contract import Conflict, NotSent
from gillie.channels.feishu import frames
from gillie.channels.feishu.client import CROWDED, TOO_MANY_CONNECTIONS, Client
from gillie.channels.feishu.frames import Frame
from gillie.channels.web import CONNECT_SECONDS
from gillie.wire.hosts import is_loopback
from gillie.wire.http import new_client

LARGEST = 4_000_000  # bytes, of one frame
MOST_PIECES = 64  # that wait for the rest of their events
USUAL_PING = 120  # seconds

_BROKEN = (
    *(httpx2.HTTPError, HTTPXWSException, ProtocolError, httpcore2.NetworkError, OSError, ValueError),
    *(anyio.EndOfStream, anyio.ClosedResourceError, anyio.BrokenResourceError),
)


class Connection:
    """After any fault it is closed, and a new one is made."""

    def __init__(self) -> None:
        self._holder: asyncio.Task[None] | None = None
        self._opened: asyncio.Future[AsyncWebSocketSession] = asyncio.get_running_loop().create_future()
        self._pieces: dict[tuple[str, int], bytes] = {}
        self._service, self._interval, self._pinged, self._received = 0, USUAL_PING, 0.0, time.monotonic()

    async def open(self, client: Client) -> None:
        told = await client.endpoint()
        url = re.sub(r"^ws", "http", str(told["URL"]))
        local = all(is_loopback(urlsplit(each).hostname or "") for each in (url, client.address))
        if not (url.startswith("https://") or local):
            raise NotSent("Feishu names an unencrypted connection, which is not used: check the server.")
        with _worded():
            self._service = abs(int(parse_qs(urlsplit(url).query).get("service_id", [""])[0]))
            self._interval = (told.get("ClientConfig") or {}).get("PingInterval") or USUAL_PING
            self._holder = asyncio.create_task(self._hold(url))
            await asyncio.wait((self._holder, self._opened), return_when=asyncio.FIRST_COMPLETED)
            if self._holder.done():
                await self._holder

    async def event(self, seconds: float) -> Frame | None:
        """The next one. If none comes in time, a pong has to prove that one could have."""
        with _worded():
            if time.monotonic() - self._pinged >= self._interval:
                await self._ping()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(seconds, self._interval)):
                    while (frame := await self._receive()).method != frames.DATA:
                        pass
                    return frame
            await self._ping()
            return frame if (frame := await self._receive()).method == frames.DATA else None

    async def acknowledge(self, frame: Frame) -> None:
        took = ("biz_rt", f"{(time.monotonic() - self._received) * 1000:.0f}")
        with _worded():
            await self._send(replace(frame, headers=(*frame.headers, took), payload=b'{"code":200}'))

    async def close(self) -> None:
        if self._holder:
            self._holder.cancel()
            await asyncio.gather(self._holder, return_exceptions=True)

    async def _hold(self, url: str) -> None:
        """The library wants one task to open and close it, and it outlasts a poll."""
        async with (
            new_client(url, timeout=CONNECT_SECONDS) as http,
            http.websocket(
                url, max_message_size_bytes=LARGEST, keepalive_ping_interval_seconds=None
            ) as socket,
        ):
            self._opened.set_result(socket)
            await asyncio.Event().wait()

    async def _ping(self) -> None:
        self._pinged = time.monotonic()
        await self._send(Frame(service=self._service, headers=(("type", "ping"),)))

    async def _send(self, frame: Frame) -> None:
        await self._opened.result().send_bytes(frames.encode(frame))

    async def _receive(self) -> Frame:
        """A large event comes in pieces, in any order, and the last to come stands for all."""
        while True:
            frame = frames.decode(await self._opened.result().receive_bytes())
            self._received = time.monotonic()
            if (count := int(frame.header("sum", "1"))) <= 1:
                return frame
            name = frame.header("message_id")
            self._pieces[name, int(frame.header("seq"))] = frame.payload
            if len(self._pieces) > MOST_PIECES:
                raise ValueError("Too many pieces.")
            if all((name, number) in self._pieces for number in range(count)):
                return replace(frame, payload=b"".join(self._pieces.pop((name, n)) for n in range(count)))


@contextlib.contextmanager
def _worded() -> Iterator[None]:
    """Without the library's words, which may quote the address and its ticket."""
    try:
        yield
    except WebSocketUpgradeError as error:
        if error.response.headers.get("handshake-autherrcode") == str(TOO_MANY_CONNECTIONS):
            raise Conflict(CROWDED) from None
        status = error.response.status_code
        raise NotSent(
            f"Feishu refused the long connection ({status}): check the app and any proxy."
        ) from None
    except _BROKEN as error:
        raise NotSent(f"The connection to Feishu broke off ({type(error).__name__}).") from None
