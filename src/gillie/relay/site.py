"""The relay as an ASGI app."""

import functools
import sys
import time
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from gillie import __version__
from gillie.relay.asking import Fields, Json, Refusal, respond
from gillie.relay.door import Door
from gillie.relay.office import DAY, Office
from gillie.relay.operating import Operator
from gillie.relay.options import Options
from gillie.relay.places import Place, open_store, token_of
from gillie.relay.store import BROKEN, Outage, Seat, Store
from gillie.wire.headers import page_headers
from gillie.wire.sealing import VERSION

STATIC = Path(__file__).parent.parent / "server" / "static"
_LEDGER_DAYS = 90

Route = Callable[[Request], Awaitable[Response | Json]]


class Site:
    def __init__(self, store: Store, token: str, options: Options, now: Callable[[], float]) -> None:
        self.office = office = Office(store, options, token, now)
        self._door = door = Door(office)
        self._answers = Counter[tuple[str, int]]()
        self._files = None
        if not options.no_app and STATIC.is_dir():
            from starlette.staticfiles import StaticFiles

            self._files = StaticFiles(directory=STATIC, html=True)
        self._operator = operator = Operator(office, door, self._answers)
        plain = (office.invite, office.send, office.seats, office.erase, office.close)
        self._routes: dict[str, Route] = {
            "GET /health": self._health,
            "GET /v1/about": self._about,
            **{
                f"POST /v1/{each.__name__}": each
                for each in (door.signup, door.join, door.receive, door.remove)
            },
            **{f"POST /v1/{each.__name__}": self._for_members(each) for each in plain},
            "POST /v1/lend": self._for_members(_no_lending),
            "GET /operator": operator.page,
            "POST /operator/delete": operator.delete,
            "GET /metrics": operator.metrics,
            "GET /openapi.json": self._description,
        }
        if options.lend_url:
            from gillie.relay.lending import PATH, Lender

            lender = Lender(office, door, store.secret("lending"))
            self._routes["POST /v1/lend"] = self._for_members(lender.lend)
            self._routes[f"GET {PATH}/models"] = lender.models
            self._routes[f"POST {PATH}/chat/completions"] = lender.complete

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = f"{scope['method'].replace('HEAD', 'GET')} {scope['path']}"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._answers[scope["path"] if name in self._routes else "other", message["status"]] += 1
                usual = dict(page_headers(scope["path"], message["status"]))
                message["headers"] = list((usual | dict(message["headers"])).items())
            await send(message)

        route = self._routes.get(name, self._file)
        response = await _answer(route, Request(scope, receive), self.office.store)
        await response(scope, receive, send_with_headers)

    async def tidy(self) -> None:
        """For once a minute. No answer depends on it."""
        self._door.by_seat.tidy()
        self._door.by_address.tidy()
        self.office.presence.tidy()
        await self.office.catch_up()
        await self.office.store.do(self._sweep)

    def close(self) -> None:
        store = self.office.store
        try:
            self.office.presence.close()
            store.expire(self.office.now())
            store.note_seen(self.office.presence.seen)
            self._sweep()
        finally:
            store.close()

    def _sweep(self) -> None:
        store, now = self.office.store, self.office.now()
        store.forget_loans(now - max(_LEDGER_DAYS, self.office.options.lend_days) * DAY)
        store.tidy(now)

    def _for_members(self, route: Callable[[Seat, Fields], Awaitable[Json]]) -> Route:
        @functools.wraps(route)  # by which relay/openapi.py finds it
        async def signed(request: Request) -> Json:
            return await route(*await self._door.member(request))

        return signed

    async def _health(self, request: Request) -> Json:
        await self.office.store.do(self.office.store.check)
        return {"ok": True}

    async def _about(self, request: Request) -> Json:
        options = self.office.options
        return {
            "relay": True,
            "version": VERSION,
            "gillie": __version__,
            "signup": options.signup,
            "app": bool(self._files),
            "lends": bool(options.lend_url),
        }

    async def _description(self, request: Request) -> Json:
        await self._operator.admit(request)
        from gillie.relay import openapi

        return openapi.description(self._routes)

    async def _file(self, request: Request) -> Response:
        from starlette.exceptions import HTTPException

        try:
            if self._files:
                return await self._files.get_response(self._files.get_path(request.scope), request.scope)
        except (HTTPException, OSError, ValueError):
            pass
        raise Refusal("route", "This is a Gillie relay, and it has no such route: see docs/relay.md.")


def site(place: Place, options: Options | None = None, now: Callable[[], float] = time.time) -> Site:
    """It needs no lifespan. `close` it in the end."""
    options = options or Options()
    options.check()
    store = open_store(place, now)
    try:
        return Site(store, token_of(store, place), options, now)
    except BaseException:
        store.close()
        raise


async def _no_lending(caller: Seat, fields: Fields) -> Json:
    raise Refusal("off", "This relay lends no model: choose one of your own with gillie setup.")


async def _answer(route: Route, request: Request, store: Store) -> Response:
    try:
        answer = await route(request)
        return answer if isinstance(answer, Response) else respond(answer)
    except Refusal as refusal:
        return refusal.response()
    except ClientDisconnect:
        return Response(status_code=400)
    except BROKEN as error:
        report(error)
        return Refusal("storage", store.trouble).response()
    except Exception as error:
        report(error)
        return Refusal("broken", "The relay broke on a fault of its own: tell its operator.").response()


def report(error: Exception) -> None:
    """Its kind and place only, since its text may quote a request."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    kind = str(error) if isinstance(error, Outage) else type(error).__name__
    print(f"{kind} at {Path(place.filename).name}:{place.lineno}", file=sys.stderr, flush=True)
