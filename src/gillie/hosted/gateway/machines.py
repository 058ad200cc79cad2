"""The routes that need no session: files, health, metrics and webhooks."""

import hmac
import os
from pathlib import Path

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import Response

from gillie.core.errors import TooLarge
from gillie.hosted.gateway.visits import Routes, Turned, Visit, home_id
from gillie.hosted.options import PREFIX
from gillie.routines.triggers import signatures, webhooks
from gillie.server.routing import number, problem, respond
from gillie.wire import bodies

_ASSETS = {"page.css": "text/css", "page.js": "text/javascript", "icon.svg": "image/svg+xml"}

routes = Routes()


@routes.add("GET", "/assets/{name}", "machine")
async def asset(visit: Visit) -> Response:
    if (name := visit.request.path_params["name"]) not in _ASSETS:
        raise Turned(404, "no_page")
    data = (Path(__file__).parent / "assets" / name).read_bytes()
    return Response(data, media_type=_ASSETS[name], headers={"Cache-Control": "max-age=300"})


@routes.add("GET", "/health", "machine")
async def health(visit: Visit) -> Response:
    visit.gateway.database.run("SELECT 1")
    return respond({"ok": True})


@routes.add("GET", "/metrics", "machine")
async def metrics(visit: Visit) -> Response:
    token = os.environ.get(f"{PREFIX}METRICS_TOKEN", "").strip()
    given = visit.request.headers.get("authorization", "").encode()
    if not (token and hmac.compare_digest(given, f"Bearer {token}".encode())):
        return problem(
            401, f"Metrics need a token: set {PREFIX}METRICS_TOKEN, and send it as a bearer token."
        )
    return Response(visit.gateway.metrics.text(), media_type=CONTENT_TYPE_LATEST)


@routes.add("POST", "/hooks/{home}", "machine")
async def webhook(visit: Visit) -> Response:
    request = visit.request
    refusal = TooLarge(f"A webhook's body may have {webhooks.LARGEST // 10**6} MB: send less, or a link.")
    if number(request.headers.get("content-length"), 0) > webhooks.LARGEST:
        raise refusal
    try:
        signatures.insist_on_one(request.headers)
        body = await bodies.content(request, webhooks.LARGEST, refusal)
        queued = visit.gateway.roles.receive(home_id(request.path_params["home"]), request.headers, body)
    except signatures.Refused as refused:
        return problem(refused.status, str(refused).replace("gillie routine", "gillie host role"))
    return respond({"queued": queued}, 202 if queued else 200)
