"""Home Assistant's WebSocket API and its cameras' pictures. The token goes to its own host alone."""

import asyncio
import contextlib
import itertools
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import field
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpcore2
import httpx2
from httpx2.websockets import AsyncWebSocketSession, HTTPXWSException, WebSocketUpgradeError
from wsproto.utilities import ProtocolError

from gillie.core.errors import GillieError
from gillie.core.records import Json, well_formed
from gillie.core.values import frozen
from gillie.core.words import brief
from gillie.hands.home.entities import Entity
from gillie.hands.home.tools import TOKEN
from gillie.hands.kit import Kit
from gillie.sentinel.addresses import site
from gillie.sentinel.lending import clean_host
from gillie.wire.hosts import is_private
from gillie.wire.http import new_client

ANSWER_SECONDS = 15
LARGEST = 32_000_000  # bytes, of one answer or picture

HOW_TO_CONNECT = "Settings, Home, or gillie home connect"

_LOCAL_NAME = r"[\w-]+|.+\.(local|lan|home|internal|home\.arpa|fritz\.box|ts\.net)"
_BROKEN = (
    *(httpx2.HTTPError, HTTPXWSException, ProtocolError, httpcore2.NetworkError, OSError),
    *(anyio.EndOfStream, anyio.ClosedResourceError, anyio.BrokenResourceError),
)


class Unreachable(GillieError):
    """No answer came. A command that was sent may still have been carried out."""


class Unauthorized(GillieError):
    pass


class Declined(GillieError):
    """Home Assistant answered a command with an error."""

    def __init__(self, error: Json) -> None:
        super().__init__(f"Home Assistant says: {brief(well_formed(str(error.get('message'))), 300)}")
        early = ("invalid_format", "not_found", "service_validation_error", "unauthorized")
        self.untried = error.get("code") in early  # no device heard of it


def address(typed: str) -> str:
    """The server's origin, from any address of its pages."""
    text = typed.strip()
    origin = site(text if "://" in text else f"http://{text}") if len(text) < 2_000 else ""
    host = urlsplit(origin).hostname or ""
    if not re.fullmatch(r"[\w.:-]+", host, re.ASCII) or "@" in text:
        raise GillieError("That is no address of Home Assistant: give one such as http://192.168.1.5:8123.")
    if origin.startswith("https") or is_private(host) or re.fullmatch(_LOCAL_NAME, host):
        return origin
    if "://" in text:
        raise GillieError("The token would cross the internet unencrypted: use https, or a local address.")
    return site(f"https://{text}")


def host_of(url: str) -> str:
    """With the port, so that a change from https to http is a change of host."""
    parts = urlsplit(url)
    return clean_host(url if parts.port else f"{url}:{443 if parts.scheme == 'https' else 80}")


class Line:
    """One signed-in connection. `entities` mirrors those that it was asked to follow."""

    def __init__(self, socket: AsyncWebSocketSession, url: str) -> None:
        self._socket, self._url, self._numbers = socket, url, itertools.count(1)
        self._wanted: Callable[[str], bool] = bool
        self.entities: dict[str, Entity] = {}
        self.version = ""

    async def sign_in(self, token: str) -> None:
        with _worded(self._url):
            async with asyncio.timeout(ANSWER_SECONDS):
                if (await self._receive()).get("type") != "auth_required":
                    raise _a_stranger(self._url)
                await self._socket.send_json({"type": "auth", "access_token": token})
                answer = await self._receive()
        if answer.get("type") != "auth_ok":
            raise _bad_token()
        self.version = brief(str(answer.get("ha_version", "")), 20)

    async def ask(self, kind: str, seconds: float = ANSWER_SECONDS, **fields: Any) -> Any:
        number = next(self._numbers)
        with _worded(self._url):
            async with asyncio.timeout(seconds):
                await self._socket.send_json({"id": number, "type": kind, **fields})
                while (message := await self._receive()).get("id") != number:
                    self._mirror(message)
        if not message.get("success"):
            raise Declined(message.get("error") or {})
        return message.get("result")

    async def follow(self, ids: Sequence[str] = (), wanted: Callable[[str], bool] = bool) -> None:
        """These, or else all that are `wanted`. Their states are there when it returns."""
        self._wanted = wanted
        await self.ask("subscribe_entities", ANSWER_SECONDS, **({"entity_ids": list(ids)} if ids else {}))
        with _worded(self._url):
            async with asyncio.timeout(ANSWER_SECONDS):
                self._mirror(await self._receive())

    async def hear(self, seconds: float) -> list[Entity]:
        """Those that the next message changes, or none if it does not come in time."""
        with _worded(self._url), contextlib.suppress(TimeoutError):
            return self._mirror(await self._receive(seconds))
        return []

    async def _receive(self, seconds: float | None = None) -> Json:
        try:
            message = await self._socket.receive_json(seconds)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise _a_stranger(self._url)
        return message

    def _mirror(self, message: Json) -> list[Entity]:
        """Home Assistant sends what is added, changed and removed, each under its first letter."""
        event, changed = message.get("event") or {}, []
        for name, whole in event.get("a", {}).items():
            if self._wanted(name):
                changed.append(Entity(name, whole["s"], whole.get("a", {})))
        for name, difference in event.get("c", {}).items():
            if old := self.entities.get(name):
                new, gone = difference.get("+", {}), difference.get("-", {}).get("a", ())
                kept = {key: value for key, value in old.attributes.items() if key not in gone}
                changed.append(Entity(name, new.get("s", old.state), kept | new.get("a", {})))
        for name in event.get("r", ()):
            self.entities.pop(name, None)
        self.entities |= {each.id: each for each in changed}
        return changed


@frozen
class Link:
    url: str
    token: str = field(repr=False)

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[Line]:
        """It pings, so a connection that died in silence is found out within a minute."""
        with _worded(self.url):
            async with (
                new_client(self.url, timeout=ANSWER_SECONDS) as client,
                client.websocket(f"{self.url}/api/websocket", max_message_size_bytes=LARGEST) as socket,
            ):
                line = Line(socket, self.url)
                await line.sign_in(self.token)
                yield line

    async def picture(self, camera: str) -> bytes:
        data, headers = bytearray(), {"Authorization": f"Bearer {self.token}"}
        with _worded(self.url):
            async with (
                new_client(self.url, timeout=2 * ANSWER_SECONDS, headers=headers) as client,
                client.stream("GET", f"{self.url}/api/camera_proxy/{camera}") as answer,
            ):
                _check_picture(answer.status_code, camera)
                async for chunk in answer.aiter_bytes():
                    data += chunk
                    if len(data) > LARGEST:
                        raise GillieError(f"The picture of {camera} is too large: lower its resolution.")
        return bytes(data)


def saved(kit: Kit) -> Link:
    if not (typed := kit.config().home_assistant.url):
        raise GillieError(f"Home Assistant is not connected: use {HOW_TO_CONNECT}.")
    url, secret = address(typed), kit.handles.vault.all().get(TOKEN)
    if secret is None or secret.host != host_of(url):
        raise Unauthorized(f"There is no token for Home Assistant at {url}: use {HOW_TO_CONNECT}.")
    return Link(url, secret.value)


def _check_picture(status: int, camera: str) -> None:
    if status in (401, 403):
        raise _bad_token()
    if status == 404:
        raise GillieError(f"There is no camera {camera}: search the home for “camera”.")
    if status != 200:
        raise GillieError(f"{camera} gave no picture, so it may be off or out of reach: try again later.")


def _bad_token() -> Unauthorized:
    return Unauthorized(
        "Home Assistant refused the token: make a long-lived one in your profile there, under Security, "
        "and connect with that."
    )


def _a_stranger(url: str) -> Unreachable:
    return Unreachable(
        f"What answers at {url} is not Home Assistant, or passes on no WebSocket: check the address and port."
    )


@contextlib.contextmanager
def _worded(url: str) -> Iterator[None]:
    try:
        yield
    except Exception as caught:
        error = caught
        while isinstance(error, ExceptionGroup):  # the socket's tasks wrap whatever passes through them
            error = error.exceptions[0]
        if isinstance(error, WebSocketUpgradeError):
            raise _a_stranger(url) from None
        if not isinstance(error, _BROKEN):
            raise error from None
        if "certificate" in str(error).lower():
            sentence = f"The certificate of {url} is not trusted: add its authority to this computer's."
        else:
            sentence = f"Home Assistant at {url} does not answer: check that it runs, and its address."
        raise Unreachable(sentence) from None
