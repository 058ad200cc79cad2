"""Calls to a homeserver, with its errors as the contract's."""

import re
from typing import Any
from urllib.parse import quote, urlsplit

from gillie.channels.contract import ChannelError, NotSent, Refused, Unauthorized, Unknown, Wait
from gillie.channels.web import Answer, Web, service_address
from gillie.core.records import Json
from gillie.wire.hosts import is_private

USUAL_WAIT = 5  # seconds, where a 429 names none


def path(*parts: str) -> str:
    """Others choose the ids of rooms and events, which must stay one segment each."""
    return "/_matrix/client/v3/" + "/".join(quote(each, safe="").replace(".", "%2E") for each in parts)


class Client:
    def __init__(self, server: str, token: str) -> None:
        self._web, self.token = Web(service_address(server)), token

    async def call(self, method: str, where: str, body: Json | None = None, **query: str | int) -> Json:
        answer = await self._web.request(method, where, json=body, params=query, headers=self._signed())
        return self._read(answer)

    async def upload(self, name: str, media_type: str, data: bytes) -> str:
        """Nobody sees a file before a message names it, so an unknown outcome is as good as none."""
        headers = self._signed() | {"Content-Type": media_type}
        try:
            answer = await self._web.request(
                "POST", "/_matrix/media/v3/upload", content=data, params={"filename": name}, headers=headers
            )
            return str(self._read(answer)["content_uri"])
        except Unknown as error:
            raise NotSent(str(error)) from None

    async def download(self, uri: str, limit: int) -> bytes:
        if not (found := re.fullmatch(r"mxc://([\w\[][\w.:\[\]-]*)/([\w-]+)", uri, re.ASCII)):
            raise Refused("It is not stored on a Matrix server: send the file itself.")
        where = f"/_matrix/client/v1/media/download/{quote(found[1])}/{found[2]}"
        answer = await self._web.request("GET", where, limit, headers=self._signed())
        if answer.status in (307, 308):
            answer = await _elsewhere(answer.headers.get("location", ""), limit)
        if answer.status != 200:
            raise self._fault(answer)
        return answer.body

    async def close(self) -> None:
        await self._web.close()

    def _signed(self) -> dict[str, str]:
        if not (self.token.isascii() and self.token.isprintable()):
            raise Unauthorized("That is no access token: give the token, or a user with its password.")
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def _read(self, answer: Answer) -> Json:
        if answer.status == 200 and (value := answer.json()) is not None:
            return value
        raise self._fault(answer)

    def _fault(self, answer: Answer) -> ChannelError:
        """Only the code of an error is repeated, since its text is the server's to choose."""
        host, status, said = self._web.host, answer.status, answer.json() or {}
        code = found[0] if (found := re.fullmatch(r"[A-Z_.]{1,60}", str(said.get("errcode")))) else ""
        if status == 429:
            return Wait(_seconds(answer.headers.get("retry-after"), said.get("retry_after_ms")))
        if status >= 500:
            return Unknown(f"{host} has a fault ({status}): check that server.")
        if status == 401 and code:
            return Unauthorized(f"{host} does not accept the access token ({code}).")
        if status == 413:
            return Refused(f"It is larger than {host} takes.")
        if code:
            return Refused(f"{host} refused it ({code}).")
        return NotSent(f"{host} does not answer as a Matrix server ({status}): check its address.")


async def _elsewhere(url: str, limit: int) -> Answer:
    """Large servers keep files at another host, which is not given the token."""
    parts = urlsplit(url)
    if parts.scheme != "https" or not parts.hostname or is_private(parts.hostname):
        raise Refused("The server sent Gillie for it to an address that is not public.")
    web = Web(f"https://{parts.netloc}")
    try:
        return await web.request("GET", f"{parts.path}?{parts.query}", limit)
    finally:
        await web.close()


def _seconds(header: str | None, milliseconds: Any) -> float:
    if header and header.isascii() and header.isdigit():
        return float(header)
    return milliseconds / 1000 if isinstance(milliseconds, int | float) else USUAL_WAIT
