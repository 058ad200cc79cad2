"""A command's end of a connection, which may turn to TLS midway.

asyncio's streams cannot do that with bytes that have been read already, and the proxy has to see
the first of them to know whether TLS is spoken at all.
"""

import asyncio
import contextlib
import socket
import ssl

PIECE = 1 << 16


class Stream:
    def __init__(self, client: socket.socket) -> None:
        self._socket, self._loop = client, asyncio.get_running_loop()
        self._tls: ssl.SSLObject | None = None
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        with contextlib.suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def start_tls(self, context: ssl.SSLContext, received: bytes) -> None:
        """The next `read` does the handshake."""
        self._incoming.write(received)
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)

    async def read(self) -> bytes:
        """Empty at the end."""
        if self._tls is None:
            return await self._receive()
        while True:
            try:
                return self._tls.read(PIECE)
            except ssl.SSLWantReadError:
                await self._flush()
            if not (data := await self._receive()):
                return b""
            self._incoming.write(data)

    async def write(self, data: bytes) -> None:
        if data:
            (self._tls or self._outgoing).write(data)
            await self._flush()

    async def finish(self, linger: float) -> None:
        """Closing with bytes unread resets the connection, and the client might lose the answer."""
        if self._tls:
            with contextlib.suppress(ssl.SSLError):
                self._tls.unwrap()
            await self._flush()
        self._socket.shutdown(socket.SHUT_WR)
        async with asyncio.timeout(linger):
            while await self._receive():
                pass

    async def _receive(self) -> bytes:
        await asyncio.sleep(0)  # a socket that is always ready must not keep the loop to itself
        return await self._loop.sock_recv(self._socket, PIECE)

    async def _flush(self) -> None:
        if data := self._outgoing.read():
            await self._loop.sock_sendall(self._socket, data)
