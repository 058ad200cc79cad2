"""A request on its way out, and an answer on its way back."""

import zlib
from collections.abc import AsyncIterator, Collection, Mapping
from dataclasses import field, replace

import httpx2

from gillie import __version__
from gillie.core.actions import Effect
from gillie.core.handles import Page
from gillie.core.values import frozen
from gillie.sentinel.addresses import site
from gillie.sentinel.egress.routes import Unreachable

Headers = list[tuple[bytes, bytes]]

_PIECE = 1 << 16


@frozen
class Request:
    effect: Effect  # what is put to `permit`
    method: str
    url: httpx2.URL
    headers: Headers
    secret_headers: Mapping[str, str] = field(default_factory=dict)  # a header, and the name of its secret
    body: AsyncIterator[bytes] | None = None


@frozen
class Answer:
    status: int
    reason: bytes
    headers: Headers
    body: AsyncIterator[bytes]

    def header(self, name: str) -> str:
        return httpx2.Headers(self.headers).get(name) or ""

    def unpacked(self) -> "Answer":
        """Without its content encoding."""
        encoding = self.header("content-encoding").strip().lower()
        if encoding in ("", "identity", "none", "utf-8"):  # some servers put anything there
            return self
        if encoding not in ("gzip", "x-gzip", "deflate"):
            raise Unreachable("The server packed its answer in a way that was not asked for.")
        headers = without(self.headers, (b"content-encoding", b"content-length"))
        return replace(self, headers=headers, body=_unpack(self.body))

    async def page(self, url: str, limit: int) -> Page:
        body = bytearray()
        async for chunk in self.unpacked().body:
            body += chunk
            if len(body) > limit:
                break
        return Page(
            url, self.status, dict(httpx2.Headers(self.headers)), bytes(body[:limit]), len(body) > limit
        )


def parse_url(text: str) -> httpx2.URL:
    try:
        if site(text) and (url := httpx2.URL(text)).raw_host and url.port != 0:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise Unreachable(f"{text[:200]} is not an http or https address.")


def fetching_headers(given: Mapping[str, str]) -> Headers:
    headers = httpx2.Headers({"User-Agent": f"Gillie/{__version__}", "Accept": "*/*"})
    for name, value in {**given, "Accept-Encoding": "gzip"}.items():
        headers[name] = value
    return headers.raw


def without(headers: Headers, names: Collection[bytes]) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in names]


async def _unpack(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """In small pieces, since a small packed body can hold gigabytes."""
    unpacker, begun = zlib.decompressobj(zlib.MAX_WBITS | 32), False
    try:
        async for chunk in chunks:
            begun, piece = True, b""
            while chunk or (len(piece) == _PIECE and not unpacker.eof):
                if unpacker.eof:
                    if chunk[0] != 0x1F:  # padding, and not one more member
                        return
                    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
                if piece := unpacker.decompress(chunk, _PIECE):
                    yield piece
                chunk = unpacker.unused_data if unpacker.eof else unpacker.unconsumed_tail
    except zlib.error:
        raise Unreachable("The server's packed answer is damaged.") from None
    if begun and not unpacker.eof:
        raise Unreachable("The server's packed answer is cut short.")
