"""A device's requests to its relay. Each is signed, and docs/protocol.md lists them."""

import json
from collections.abc import Callable

import httpx2

from gillie.core.errors import GillieError
from gillie.core.records import Json, as_object
from gillie.wire import sealing
from gillie.wire.http import new_client

PATIENCE_SECONDS = 30


class Unreachable(GillieError):
    """It may work later."""


class Turned(GillieError):
    """The relay has refused."""

    def __init__(self, sentence: str, code: str) -> None:
        super().__init__(sentence)
        self.code = code


class Relay:
    def __init__(
        self, url: str, now: Callable[[], float], transport: httpx2.AsyncBaseTransport | None = None
    ) -> None:
        self.url, self._now, self._ahead = url, now, 0.0
        self._client = httpx2.AsyncClient(transport=transport) if transport else new_client(url)

    async def ask(self, seat: str, key: bytes, what: str, fields: Json, seconds: float = 0) -> Json:
        """`seconds` is how long the relay may wait before it answers."""
        path, body = f"/v{sealing.VERSION}/{what}", json.dumps(fields).encode()
        status, answer = await self._post(seat, key, path, body, seconds)
        if answer.get("code") == "clock" and isinstance(answer.get("time"), int):
            self._ahead = answer["time"] - self._now()
            status, answer = await self._post(seat, key, path, body, seconds)
        if status == 200:
            return answer
        sentence = f"The relay at {self.url} says: {str(answer.get('error'))[:300]}"
        if status == 429 or status >= 500:
            raise Unreachable(sentence)
        raise Turned(sentence, str(answer.get("code")))

    async def close(self) -> None:
        await self._client.aclose()

    async def _post(self, seat: str, key: bytes, path: str, body: bytes, seconds: float) -> tuple[int, Json]:
        time = int(self._now() + self._ahead)
        signature = sealing.sign(key, "request", sealing.request_text("POST", path, seat, time, body))
        headers = {
            "Authorization": f"Gillie {seat}.{time}.{sealing.text(signature)}",
            "Content-Type": "application/json",
        }
        try:
            response = await self._client.post(
                self.url + path, content=body, headers=headers, timeout=PATIENCE_SECONDS + seconds
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Unreachable(
                f"The relay at {self.url} cannot be reached ({str(error) or type(error).__name__}): "
                "check its address and this computer's network."
            ) from None
        answer = as_object(response.content)
        if answer is None or (response.status_code != 200 and "code" not in answer):
            raise Unreachable(
                f"{self.url} does not answer as a Gillie relay does (HTTP {response.status_code}): "
                "check its address, and that the relay runs."
            )
        return response.status_code, answer
