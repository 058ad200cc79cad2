"""HTTP for adapters. A fault says whether the request can have arrived, and never quotes an address."""

import logging
import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2

from gillie.channels.contract import NotSent, Refused, Unknown
from gillie.core.errors import GillieError
from gillie.core.records import Json, as_object
from gillie.wire.hosts import is_loopback
from gillie.wire.http import new_client

LARGEST_ANSWER = 32_000_000
CONNECT_SECONDS, SILENT_SECONDS = 15, 90

_BEFORE_SENDING = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)

logging.getLogger("httpx2").setLevel(logging.WARNING)  # it logs each address, and some hold a token


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Json | None:
        return as_object(self.body)


def service_address(text: str) -> str:
    """As the owner typed it. Secrets will go there, so beyond this computer it must be https."""
    url = (text if "://" in text else f"https://{text}").rstrip("/")
    try:
        parts = urlsplit(url)
        plain = re.fullmatch(r"https?://[^\s/?#@]+(/[\w./~-]*)?", url) and parts.port != 0 and httpx2.URL(url)
    except (ValueError, httpx2.InvalidURL):
        plain = None
    if not (plain and parts.hostname):
        raise GillieError("That is no server's address: give one such as https://chat.example.org.")
    if parts.scheme == "http" and not is_loopback(parts.hostname):
        raise GillieError(f"The secret would travel to {parts.hostname} unencrypted: use https.")
    return url


class Web:
    def __init__(self, address: str) -> None:
        self.address, self.host = address, urlsplit(address).netloc
        self._client = new_client(address, timeout=httpx2.Timeout(SILENT_SECONDS, connect=CONNECT_SECONDS))

    async def request(self, method: str, path: str, limit: int = LARGEST_ANSWER, **options: Any) -> Answer:
        body = bytearray()
        try:
            async with self._client.stream(method, self.address + path, **options) as response:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > limit:
                        raise Refused(f"{self.host} sent more than the limit of {limit // 10**6} MB.")
        except _BEFORE_SENDING as error:
            cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else type(error).__name__
            raise NotSent(f"{self.host} cannot be reached ({cause}): check it and the network.") from None
        except (httpx2.HTTPError, OSError) as error:
            raise Unknown(f"The connection to {self.host} broke off ({type(error).__name__}).") from None
        return Answer(response.status_code, response.headers, bytes(body))

    async def close(self) -> None:
        await self._client.aclose()
