"""The routes behind the Home page."""

from typing import TYPE_CHECKING, Any

from starlette.requests import Request

from gillie.app import App
from gillie.core.records import Json, Record
from gillie.core.values import Late
from gillie.server.routing import Routes, body

if TYPE_CHECKING:
    from gillie.desk import home
else:
    home = Late("gillie.desk.home")

routes = Routes()


class Connection(Record):
    url: str
    token: str


class Mark(Record):
    marked: bool


@routes.add("GET", "/api/home")
async def get_home(app: App, request: Request) -> Json:
    return await home.standing(app)


@routes.add("PUT", "/api/home")
async def connect_home(app: App, request: Request) -> Json:
    given = await body(request, Connection)
    return await home.connect(app, given.url, given.token)


@routes.add("DELETE", "/api/home")
async def disconnect_home(app: App, request: Request) -> Json:
    home.disconnect(app)
    return await home.standing(app)


@routes.add("GET", "/api/home/entities")
async def list_entities(app: App, request: Request) -> Any:
    return await home.entities(app, request.query_params.get("q", ""))


@routes.add("GET", "/api/home/entities/{id}")
async def get_entity(app: App, request: Request) -> Json:
    return await home.entity(app, request.path_params["id"])


@routes.add("PATCH", "/api/home/entities/{id}")
async def mark_entity(app: App, request: Request) -> Json:
    return await home.mark(app, request.path_params["id"], (await body(request, Mark)).marked)


@routes.add("GET", "/api/home/entities/{id}/picture")
async def get_camera_picture(app: App, request: Request) -> Json:
    return (await home.picture(app, request.path_params["id"])).model_dump()
