"""One connection from a command: HTTP/1.1, by itself or inside a tunnel that ends here."""

import asyncio
import contextlib
import re
import socket
from collections.abc import AsyncGenerator, Callable
from http import HTTPStatus

import h11

from gillie.sentinel.addresses import site
from gillie.sentinel.egress import Egress, Unreachable
from gillie.sentinel.egress.line import Line
from gillie.sentinel.egress.messages import Answer, Request
from gillie.sentinel.proxy.authority import Authority
from gillie.sentinel.proxy.requests import (
    LARGEST_HEAD,
    ONLY_HTTP,
    Refused,
    end_to_end,
    read_request,
    tunnel_end,
)
from gillie.sentinel.proxy.stream import Stream

IDLE_SECONDS = 60  # for the next request
GREETING_SECONDS = 5  # for a tunnel's first bytes; in HTTP the client speaks first
SERVER_SECONDS = 600  # for a server's next bytes; commands have their own, shorter limits
LINGER_SECONDS = 1

_TLS_HANDSHAKE = 0x16


class Gone(Exception):
    """The command closed its end, or broke the protocol."""


class Connection:
    def __init__(
        self, client: socket.socket, egress: Egress, authority: Authority, failed: Callable[[Exception], None]
    ) -> None:
        self._stream, self._egress, self._authority, self._failed = Stream(client), egress, authority, failed
        self._http, self._line = _parser(), Line(SERVER_SECONDS)
        self._origin = ""  # of the tunnel
        self._method = b""

    async def run(self) -> None:
        """Raises what `permit` raised. `failed` hears of that before the command does."""
        try:
            while await self._next():
                pass
        except Gone:
            pass
        except Refused as refusal:
            await self._refuse(refusal.status, refusal.message)
        except Unreachable as error:
            await self._refuse(502, str(error))
        except Exception as error:
            self._failed(error)
            await self._refuse(403, "Gillie has not let this request go out.")
            raise
        finally:
            await self._line.aclose()

    async def _next(self) -> bool:
        """Serve one request, and say whether another may follow."""
        self._method = b""
        try:
            async with asyncio.timeout(IDLE_SECONDS):
                head = await self._receive()
        except TimeoutError:
            return False
        if not isinstance(head, h11.Request):
            return False
        self._method = head.method
        if head.method == b"CONNECT" and not self._origin:
            await self._tunnel(tunnel_end(head))
            return True
        async with contextlib.aclosing(self._body()) as body:
            await self._forward(read_request(head, self._origin, body))
        if (self._http.our_state, self._http.their_state) != (h11.DONE, h11.DONE):
            await self._finish()
            return False
        self._http.start_next_cycle()
        return True

    async def _tunnel(self, end: str) -> None:
        """Nothing is looked up or dialled yet: only a request tells what there is to judge."""
        if not isinstance(await self._receive(), h11.EndOfMessage):
            raise Refused(400, "CONNECT takes no body.")
        await self._send(h11.Response(status_code=200, reason=b"Connection established", headers=[]))
        first, self._http, self._method = self._http.trailing_data[0], _parser(), b""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(GREETING_SECONDS):
                first = first or await self._read()
        if first and first[0] == _TLS_HANDSHAKE:
            self._origin = site(f"https://{end}")
            self._stream.start_tls(self._authority.context(end.rpartition(":")[0].strip("[]").lower()), first)
        elif re.match(rb"[A-Z]+( |$)", first):  # some clients tunnel plain HTTP too
            self._origin = site(f"http://{end}")
            self._http.receive_data(first)
        else:
            raise Refused(400, ONLY_HTTP)

    async def _forward(self, request: Request) -> None:
        if request.body is None:
            await self._receive()  # the end of the message
        async with self._egress.exchange(request, self._line) as answer:
            await self._send(_head(answer))
            async for chunk in answer.body:
                await self._send(h11.Data(data=chunk))
            await self._send(h11.EndOfMessage())

    async def _body(self) -> AsyncGenerator[bytes, None]:
        """Read only once the request has been allowed and its server reached."""
        if self._http.they_are_waiting_for_100_continue:
            await self._send(h11.InformationalResponse(status_code=100, reason=b"Continue", headers=[]))
        while isinstance(event := await self._receive(), h11.Data):
            yield bytes(event.data)

    async def _refuse(self, status: int, message: str) -> None:
        if self._http.our_state not in (h11.IDLE, h11.SEND_RESPONSE):
            return  # the answer has begun, and its missing end tells the client
        body = f"{message}\n".encode()
        headers = [
            ("Content-Type", "text/plain; charset=utf-8"),
            ("Content-Length", str(len(body))),
            ("Connection", "close"),
        ]
        with contextlib.suppress(Gone, TimeoutError):
            async with asyncio.timeout(2 * LINGER_SECONDS):
                await self._send(
                    h11.Response(status_code=status, reason=HTTPStatus(status).phrase, headers=headers)
                )
                if self._method != b"HEAD":
                    await self._send(h11.Data(data=body))
                await self._finish()

    async def _finish(self) -> None:
        unread = self._http.their_state not in (h11.DONE, h11.MUST_CLOSE)
        with contextlib.suppress(OSError):
            await self._stream.finish(LINGER_SECONDS if unread else 0)

    async def _receive(self) -> object:
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                self._http.receive_data(await self._read())
        except h11.RemoteProtocolError as error:
            if error.error_status_hint == 431:
                raise Refused(431, f"A request's headers can have {LARGEST_HEAD:,} bytes at most.") from None
            raise Refused(400, f"That is not a proper HTTP/1.1 request. {ONLY_HTTP}") from None
        return event

    async def _read(self) -> bytes:
        try:
            return await self._stream.read()
        except OSError:
            raise Gone from None

    async def _send(self, event: h11.Event) -> None:
        try:
            await self._stream.write(self._http.send(event) or b"")
        except (OSError, h11.LocalProtocolError):
            raise Gone from None


def _parser() -> h11.Connection:
    return h11.Connection(h11.SERVER, max_incomplete_event_size=LARGEST_HEAD)


def _head(answer: Answer) -> h11.Response:
    try:
        return h11.Response(
            status_code=answer.status, reason=answer.reason, headers=end_to_end(answer.headers)
        )
    except h11.LocalProtocolError:
        raise Unreachable("The server's answer was not proper HTTP.") from None
