"""The one way in which our servers read a request's body: under a limit, and without waiting for ever."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator

from starlette.requests import Request

from gillie.core.errors import GillieError

STALL_SECONDS = 600


def pieces(request: Request, largest: int, refusal: Exception) -> AsyncIterator[bytes]:
    """A body that announces too much is refused at once, and any other as soon as it has brought too much."""
    announced = request.headers.get("content-length", "")
    if announced.isdecimal() and float(announced) > largest:  # `int` refuses very long numbers
        raise refusal
    return capped(request.stream(), largest, refusal)


async def content(request: Request, largest: int, refusal: Exception) -> bytes:
    data = bytearray()
    async for piece in pieces(request, largest, refusal):
        data += piece
    return bytes(data)


async def capped(chunks: AsyncIterable[bytes], largest: int, refusal: Exception) -> AsyncIterator[bytes]:
    coming, size = aiter(chunks), 0
    while True:
        try:
            async with asyncio.timeout(STALL_SECONDS):
                piece = await anext(coming, None)
        except TimeoutError:
            raise GillieError("The request stopped arriving: send it again.") from None
        if piece is None:
            return
        if (size := size + len(piece)) > largest:
            raise refusal
        yield piece
