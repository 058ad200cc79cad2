"""The routes behind the app's undo button."""

from dataclasses import asdict
from typing import Any

from pydantic import StrictBool
from starlette.requests import Request

from gillie.app import App
from gillie.core.records import Record
from gillie.server.routing import Routes, body

routes = Routes()


class Undoing(Record):
    overwrite: StrictBool = False


@routes.add("GET", "/api/runs/{id}/undo")
async def undo_state(app: App, request: Request) -> Any:
    return {"state": app.undo.state(app.conversations.run(request.path_params["id"]).id)}


@routes.add("POST", "/api/runs/{id}/undo")
async def undo(app: App, request: Request) -> Any:
    empty = request.headers.get("content-length", "0") == "0" and "transfer-encoding" not in request.headers
    given = Undoing() if empty else await body(request, Undoing)
    return list(map(asdict, await app.undo.reverse(request.path_params["id"], given.overwrite)))
