"""Who may come in. Loopback is not a login: any page in the owner's browser can reach it."""

import ipaddress

from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gillie.app import App
from gillie.core.values import lazy_pattern
from gillie.server.routing import Routes, problem, respond
from gillie.server.tokens import Codes, read_token, same, sign
from gillie.wire.headers import page_headers

COOKIE_SECONDS = 365 * 86_400

_HOOK = lazy_pattern("/api/hooks/[^/]+")
_SIGNATURES = ("webhook-signature", "x-hub-signature-256")
_NO_TOKEN = "You are not signed in: run gillie token where Gillie runs, and send that as a bearer token."

routes = Routes()


class Guard:
    """In front of every route, WebSockets included."""

    def __init__(self, inner: ASGIApp, app: App) -> None:
        self._inner, self._app = inner, app
        self._codes = Codes()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                more = page_headers(scope["path"], message["status"])
                message["headers"] = [*message.get("headers", ()), *more]
            await send(message)

        refusal = self._refusal(HTTPConnection(scope))
        if refusal and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (refusal or self._inner)(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection) -> Response | None:
        host, origin = connection.headers.get("host", "").lower(), connection.headers.get("origin")
        # A webhook's signature stands in for the token, and holds under whatever name a tunnel has.
        hook = connection.scope.get("method") == "POST" and _HOOK.fullmatch(connection.scope["path"])
        signed = hook and any(name in connection.headers for name in _SIGNATURES)
        if not (signed or self._is_ours(host)):
            return problem(
                403,
                "That host name is not Gillie's: use its IP address, or add the name to server.names.",
            )
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return problem(
                403, "That request came from another site's page: use Gillie's own address instead."
            )
        path = connection.scope["path"]
        public = connection.scope["type"] == "http" and is_open(connection.scope["method"], path)
        return None if public or self._signed_in(connection) else problem(401, _NO_TOKEN)

    def _is_ours(self, host: str) -> bool:
        """A name can be made to point here by whoever owns it. A bare address cannot."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return name in ("localhost", *(each.lower() for each in self._app.config().server.names))
        return True

    def _signed_in(self, connection: HTTPConnection) -> bool:
        token = read_token(self._app.home)
        scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            signing_in = connection.scope["path"] == "/api/session"
            return same(bearer.strip(), token) or (signing_in and self._codes.redeem(bearer, token))
        # Another port of this computer counts as the same site, so its pages get to send the cookie too.
        ours = connection.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        return ours and same(connection.cookies.get(_cookie_name(self._app), ""), sign(token, "cookie"))


def is_open(method: str, path: str) -> bool:
    """Whether it needs no token."""
    hook = method == "POST" and _HOOK.fullmatch(path)
    return bool(hook) or path == "/api/health" or not path.startswith("/api")


def _cookie_name(app: App) -> str:
    return f"gillie-{app.journal.device}"


@routes.add("POST", "/api/session")
async def sign_in(app: App, request: Request) -> Response:
    response = respond({})
    value = sign(read_token(app.home), "cookie")
    response.set_cookie(
        _cookie_name(app), value, max_age=COOKIE_SECONDS, path="/api", httponly=True, samesite="strict"
    )
    return response


@routes.add("DELETE", "/api/session")
async def sign_out(app: App, request: Request) -> Response:
    response = respond({})
    response.delete_cookie(_cookie_name(app), path="/api")
    return response
