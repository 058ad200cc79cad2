"""The route by which other programs start a routine, and those that give the owner its key."""

from starlette.requests import Request
from starlette.responses import Response

from gillie.app import App
from gillie.core.errors import TooLarge
from gillie.core.records import Json
from gillie.server.routing import Routes, problem, respond
from gillie.wire import bodies

routes = Routes()


@routes.add("POST", "/api/hooks/{id}")
async def receive_webhook(app: App, request: Request) -> Response:
    from gillie.routines.triggers import signatures, webhooks

    refusal = TooLarge(
        f"A webhook's body may have {webhooks.LARGEST // 10**6} MB: send less, or a link to the rest."
    )
    try:
        pieces = bodies.pieces(request, webhooks.LARGEST, refusal)
        signatures.insist_on_one(request.headers)
        body = b"".join([piece async for piece in pieces])
        queued = app.work.triggers.webhooks.receive(request.path_params["id"], request.headers, body)
    except signatures.Refused as refused:
        return problem(refused.status, str(refused))
    return respond({"queued": queued}, 202 if queued else 200)


@routes.add("GET", "/api/routines/{id}/webhook")
async def show_webhook(app: App, request: Request) -> Json:
    return _access(app, request, anew=False)


@routes.add("POST", "/api/routines/{id}/webhook")
async def replace_webhook_key(app: App, request: Request) -> Json:
    return _access(app, request, anew=True)


def _access(app: App, request: Request, *, anew: bool) -> Json:
    """Under the address by which the owner came, which also works from another computer."""
    address = str(request.base_url).rstrip("/")
    return app.work.triggers.webhooks.access(request.path_params["id"], anew=anew, address=address)
