"""Reading a request that anyone may have written, and refusing it."""

import asyncio
import json
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from gillie.wire import bodies, sealing

Json = dict[str, Any]

LARGEST_REQUEST = 8 << 20
_UPLOAD_SECONDS = 300
_STATUS = {
    "malformed": 400,
    "clock": 401,
    "signature": 401,
    "unknown": 401,
    "operator": 401,
    "allowance": 402,
    "token": 403,
    "admin": 403,
    "quota": 403,
    "off": 403,
    "route": 404,
    "taken": 409,
    "large": 413,
    "rate": 429,
    "broken": 500,
    "upstream": 502,
    "storage": 503,
}


class Refusal(Exception):
    def __init__(self, code: str, sentence: str, **more: Any) -> None:
        super().__init__(sentence)
        self.code, self.status, self._more = code, _STATUS[code], more

    def response(self) -> Response:
        response = respond({"error": str(self), "code": self.code, **self._more}, self.status)
        if self.code == "rate":
            response.headers["Retry-After"] = "5"
        elif self.code == "operator":
            response.headers["WWW-Authenticate"] = 'Basic realm="Gillie relay"'
        return response


def respond(fields: Json, status: int = 200) -> Response:
    return Response(json.dumps(fields, separators=(",", ":")), status, media_type="application/json")


async def body_of(request: Request, most: int = LARGEST_REQUEST) -> bytes:
    large = Refusal("large", f"That request is over {most:,} bytes: send less at a time.")
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            return await bodies.content(request, most, large)
    except TimeoutError:
        raise Refusal("rate", "That request took too long to arrive: send less at a time.") from None


async def hang_up(request: Request) -> None:
    """Returns when the caller has gone. Its body must have been read."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


def malformed(name: str, wanted: str) -> Refusal:
    return Refusal("malformed", f"{name} must be {wanted}: see docs/protocol.md.")


class Fields:
    """A JSON object, of which each field is checked as it is taken."""

    def __init__(self, value: Any, name: str = "The body") -> None:
        if not isinstance(value, dict):
            raise malformed(name, "a JSON object")
        self.all: Json = value

    @classmethod
    def parse(cls, body: bytes) -> "Fields":
        # Parsed, a mass of tiny values takes thirty times its size.
        if sum(map(body.count, (b",", b"[", b"{"))) > 500_000:
            raise Refusal("large", "That request has too many parts: send less at a time.")
        try:
            return cls(json.loads(body or b"{}"))
        except (ValueError, RecursionError):
            return cls(None)

    def get(self, name: str, default: Any) -> Any:
        return default if self.all.get(name) is None else self.all[name]

    def text(self, name: str, most: int) -> str:
        value = self.all.get(name)
        if not isinstance(value, str) or len(value) > most or not value.isascii() or "\0" in value:
            raise malformed(name, f"ASCII text of at most {most:,} characters")
        return value

    def data(self, name: str) -> bytes:
        try:
            return sealing.data(self.text(name, LARGEST_REQUEST))
        except ValueError:
            raise malformed(name, "base64url") from None

    def key(self, name: str) -> str:
        if len(key := self.data(name)) != 32:
            raise malformed(name, "a public key of 32 bytes")
        return sealing.text(key)

    def flag(self, name: str) -> bool:
        if not isinstance(value := self.get(name, False), bool):
            raise malformed(name, "true or false")
        return value

    def seconds(self, name: str, most: float, default: float | None = None) -> float:
        """More than `most` counts as `most`."""
        value = self.get(name, default)
        if type(value) not in (int, float) or not value >= 0:
            raise malformed(name, "a number of seconds")
        return float(min(value, most))

    def items(self, name: str, most: int) -> list[Any]:
        if not isinstance(value := self.get(name, []), list) or len(value) > most:
            raise malformed(name, f"a list of at most {most:,}")
        return value


def whole(value: Any, name: str) -> int:
    if type(value) is not int or not 0 <= value < 1 << 53:
        raise malformed(name, "a whole number from 0 to 2^53")
    return value
