"""`gillie host serve`."""

import asyncio
import contextlib
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gillie.hosted.gateway import entry, machines, mailboxes, pages
from gillie.hosted.gateway.options import Door
from gillie.hosted.gateway.service import Gateway
from gillie.hosted.gateway.visits import Turned, Visit
from gillie.hosted.postgres import Postgres
from gillie.wire.listening import address_of, listen

ROUTES = [*entry.routes, *pages.routes, *machines.routes]

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with none at all, a form's Origin would be null
    "X-Content-Type-Options": "nosniff",
}


def site(gateway: Gateway) -> ASGIApp:
    app = Starlette(routes=ROUTES, exception_handlers={404: _no_page, 405: _no_page})
    app.router.redirect_slashes, app.state.gateway = False, gateway
    strict = _HEADERS | ({"Strict-Transport-Security": "max-age=31536000"} if gateway.secure else {})

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def add_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in strict.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, add_headers)

    return guarded


async def _no_page(request: Request, error: Exception) -> Response:
    return Visit(request).refuse(Turned(404, "no_page"), "anyone")


async def serve(door: Door, on_ready: Callable[[str], None]) -> None:
    with (
        contextlib.closing(Postgres.from_environment()) as database,
        listen(door.host, door.port) as listener,
    ):
        gateway = Gateway(database, door, address_of(listener))
        options = uvicorn.Config(
            site(gateway),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,  # it would hold invitations
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        async with asyncio.TaskGroup() as group:
            rounds = [group.create_task(each) for each in (gateway.homes.listen(), mailboxes.keep(gateway))]
            on_ready(gateway.address)
            await uvicorn.Server(options).serve([listener])
            for each in rounds:
                each.cancel()
