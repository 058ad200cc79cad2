"""How a route is written: a function of the app and the request, that gives JSON or raises `GillieError`."""

import functools
import json
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from gillie.app import App
from gillie.core.errors import GillieError, NotFound, StorageError, TooLarge
from gillie.core.records import well_formed
from gillie.times import Ambiguous
from gillie.wire import bodies

LARGEST_BODY = 4_000_000

Handler = Callable[[App, Request], Awaitable[Any]]
B = TypeVar("B", bound=BaseModel)

_STATUSES = ((NotFound, 404), (TooLarge, 413), (StorageError, 507), (GillieError, 400))


class Routes(list[Route]):
    def add(self, method: str, path: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            @functools.wraps(handler)  # by which server/openapi.py finds it
            async def endpoint(request: Request) -> Response:
                try:
                    result = await handler(request.app.state.gillie, request)
                except GillieError as error:
                    return failure(error)
                except ClientDisconnect:
                    return problem(400, "The request was cut off: send it again.")
                return result if isinstance(result, Response) else respond(result)

            self.append(Route(path, endpoint, methods=[method], name=handler.__name__))
            return handler

        return register


def to_json(value: Any) -> str:
    return well_formed(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def respond(value: Any, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")


def problem(status: int, sentence: str) -> Response:
    return respond({"error": sentence}, status)


def failure(error: GillieError) -> Response:
    if isinstance(error, Ambiguous):
        return respond({"error": str(error), "choices": error.choices}, 400)
    return problem(next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error))


def asker(request: Request) -> str:
    """Who an answer is recorded as coming from."""
    return str(request.scope.get("by", "app"))


def event_stream(chunks: AsyncIterable[str]) -> Response:
    return StreamingResponse(chunks, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


async def body(request: Request, shape: type[B]) -> B:
    refusal = TooLarge(f"A request may have {LARGEST_BODY // 10**6} MB: attach long text as a file instead.")
    data = await bodies.content(request, LARGEST_BODY, refusal)
    try:
        # Python reads NaN and 1e999, which no JSON can give back.
        plain = json.dumps(json.loads(data), ensure_ascii=False, allow_nan=False)
        return shape.model_validate(json.loads(well_formed(plain)))
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc'])) or 'the body'}: {first['msg']}"
    except (ValueError, RecursionError):
        fault = "the body is not JSON, or has a number that is not finite"
    raise GillieError(f"That request is not valid ({fault}): see docs/api.md for its shape.")


def number(text: str | None, default: int, most: int = 1 << 62) -> int:
    """A whole number from a query or a header."""
    if not text:
        return default
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise GillieError(f"“{text[:40]}” is not a whole number: give one from 0 up.")
    return min(int(text), most)
