"""HTTP for models: connections that are kept, and a reply read within its time limits."""

import asyncio
import contextlib
import json
import ssl
from collections.abc import AsyncGenerator, Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx2

from gillie.core.records import Json
from gillie.core.settings import ModelSettings
from gillie.models.draft import Draft
from gillie.models.endpoint import Endpoint
from gillie.models.failures import Cause, Failure, from_event, from_response
from gillie.wire.hosts import is_loopback
from gillie.wire.http import new_client
from gillie.wire.sse import EventDecoder

LARGEST_REPLY = 64_000_000
_LARGEST_ERROR = 100_000
_WAIT_FOR_USAGE = 2.0
_WAIT_FOR_END = 0.05  # only a body that is read to its end leaves the connection fit for reuse


def is_nearby(endpoint: Endpoint) -> bool:
    return is_loopback(urlsplit(endpoint.base_url).hostname or "")


class Transport:
    def __init__(self) -> None:
        self._clients: dict[str, httpx2.AsyncClient] = {}

    async def exchange(
        self, endpoint: Endpoint, path: str, body: bytes, draft: Draft, limits: ModelSettings
    ) -> None:
        """Fill the draft with a whole reply, or raise `Failure`."""
        headers = endpoint.headers() | {"Content-Type": "application/json"}
        try:
            async with asyncio.timeout(limits.first_token_seconds) as clock:
                with _network():
                    client = self._client(endpoint)
                    async with client.stream(
                        "POST", endpoint.url(path), content=body, headers=headers
                    ) as answer:
                        await _check(answer)
                        await _read(answer, draft, clock, limits)
        except TimeoutError:
            if not draft.whole:
                raise Failure(Cause.STALLED if draft.steps else Cause.SILENT) from None
        except Failure as failure:
            if not (draft.whole and failure.cause is Cause.DROPPED):
                raise
        if not draft.whole:
            raise Failure(Cause.DROPPED)

    async def ask(self, endpoint: Endpoint, path: str, body: Json | None = None, seconds: float = 10) -> Json:
        """A small request beside the model itself, such as for the list of models."""
        try:
            async with asyncio.timeout(seconds):
                with _network():
                    method, url = "POST" if body else "GET", endpoint.url(path)
                    client = self._client(endpoint)
                    async with client.stream(method, url, json=body, headers=endpoint.headers()) as answer:
                        await _check(answer)
                        value = json.loads(await _start_of(answer, LARGEST_REPLY))
        except TimeoutError:
            raise Failure(Cause.UNREACHABLE, "it did not answer in time") from None
        except (ValueError, RecursionError):
            raise Failure(Cause.NO_ROUTE) from None
        return value if isinstance(value, dict) else {"data": value}

    async def fetch(self, endpoint: Endpoint, path: str, seconds: float, **sent: Any) -> bytes:
        """The whole answer to a request that is not streamed, and that need not be JSON either way."""
        try:
            async with asyncio.timeout(seconds):
                with _network():
                    client, url = self._client(endpoint), endpoint.url(path)
                    async with client.stream("POST", url, headers=endpoint.headers(), **sent) as answer:
                        await _check(answer)
                        body = await _start_of(answer, LARGEST_REPLY)
        except TimeoutError:
            raise Failure(Cause.SILENT) from None
        if len(body) > LARGEST_REPLY:
            raise Failure(Cause.REFUSED, "the reply does not end", 200)
        return body

    async def close(self) -> None:
        clients, self._clients = self._clients, {}
        for client in clients.values():
            await client.aclose()

    def _client(self, endpoint: Endpoint) -> httpx2.AsyncClient:
        if endpoint.base_url not in self._clients:
            timeout = httpx2.Timeout(None, connect=0.9 if is_nearby(endpoint) else 10)
            limits = httpx2.Limits(keepalive_expiry=60)
            try:
                self._clients[endpoint.base_url] = new_client(
                    endpoint.base_url, timeout=timeout, limits=limits
                )
            except (ImportError, ValueError):
                raise Failure(Cause.UNREACHABLE, "the system's proxy must be an HTTP one") from None
        return self._clients[endpoint.base_url]


@contextlib.contextmanager
def _network() -> Iterator[None]:
    """The library's own messages are not passed on, since they can quote a header."""
    try:
        yield
    except httpx2.ConnectTimeout:
        raise Failure(Cause.UNREACHABLE, "it did not answer") from None
    except httpx2.ProxyError:
        raise Failure(Cause.UNREACHABLE, "the proxy refused") from None
    except httpx2.ConnectError as error:
        raise Failure(Cause.UNREACHABLE, _why_not(str(error).lower())) from None
    except (httpx2.InvalidURL, UnicodeError):
        raise Failure(Cause.UNREACHABLE, "its address is not valid") from None
    except (httpx2.HTTPError, ssl.SSLError):
        raise Failure(Cause.DROPPED) from None


def _why_not(error: str) -> str:
    if "certificate" in error:
        return "its certificate is not trusted"
    if "ssl" in error:
        return "it does not speak HTTPS"
    return "its name was not found" if "name" in error or "getaddrinfo" in error else "no connection"


async def _check(answer: httpx2.Response) -> None:
    if not answer.is_success:
        raise from_response(answer.status_code, answer.headers, await _start_of(answer, _LARGEST_ERROR))


async def _start_of(answer: httpx2.Response, limit: int) -> bytes:
    body = bytearray()
    async for chunk in answer.aiter_bytes():
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)


async def _read(answer: httpx2.Response, draft: Draft, clock: asyncio.Timeout, limits: ModelSettings) -> None:
    now, progress = asyncio.get_running_loop().time, (0, False, False)
    async with contextlib.aclosing(_documents(answer)) as documents:
        async for document in documents:
            _take(document, draft)
            # Comments and pings come from a gateway, and say nothing of the model behind it.
            if progress != (progress := (draft.steps, draft.whole, draft.closed)) and not clock.expired():
                clock.reschedule(now() + _patience(draft, limits))


def _patience(draft: Draft, limits: ModelSettings) -> float:
    if draft.whole:
        return _WAIT_FOR_END if draft.closed else _WAIT_FOR_USAGE
    return limits.gap_seconds if draft.flowing else limits.first_token_seconds


async def _documents(answer: httpx2.Response) -> AsyncGenerator[str]:
    """Each event's data, or the one body of a server that does not stream. Content types often lie."""
    decoder, body, first, size = EventDecoder(), bytearray(), b"", 0
    async for chunk in answer.aiter_bytes():
        if (size := size + len(chunk)) > LARGEST_REPLY:
            raise Failure(Cause.REFUSED, "the reply does not end", 200)
        first = first or chunk.lstrip()[:1]
        if first == b"<":
            raise Failure(Cause.NO_ROUTE, "a web page came back", 200)
        if first in (b"{", b"["):
            body += chunk
        else:
            for data in decoder.feed(chunk):
                yield data
    for data in [body.decode(errors="replace")] if body else decoder.close():
        yield data


def _take(document: str, draft: Draft) -> None:
    if document.strip() == "[DONE]":
        draft.closed = True
        draft.whole |= draft.steps > 0
        return
    try:
        event: Any = json.loads(document, strict=False)
        for each in event if isinstance(event, list) else [event]:
            if each.get("error") or each.get("object") == "error":
                raise from_event(each)
            draft.take(each)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if not draft.closed:  # to pass over it could lose a part of the reply
            raise Failure(Cause.BROKEN, "a part of the reply could not be read", 200) from None
