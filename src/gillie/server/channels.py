"""Routes for channels and their groups."""

from typing import TYPE_CHECKING, Any

from pydantic import Field, StrictBool
from starlette.requests import Request

from gillie.app import App
from gillie.core.records import Record
from gillie.core.values import Late
from gillie.server.routing import Routes, body

if TYPE_CHECKING:
    from gillie.desk import channels as desk
else:
    desk = Late("gillie.desk.channels")

routes = Routes()


class Form(Record):
    values: dict[str, str] = Field(default_factory=dict)


class New(Form):
    kind: str
    name: str = ""
    notify: StrictBool | None = None


class Change(Record):
    notify: StrictBool | None = None
    may_approve: StrictBool | None = None


class Feed(Record):
    feed: StrictBool


@routes.add("GET", "/api/channel-kinds")
async def channel_kinds(app: App, request: Request) -> Any:
    return desk.forms(app)


@routes.add("GET", "/api/channels")
async def channels(app: App, request: Request) -> Any:
    return desk.listed(app)


@routes.add("POST", "/api/channels")
async def add_channel(app: App, request: Request) -> Any:
    new = await body(request, New)
    return await desk.add(app, new.kind, new.values, new.name, new.notify)


@routes.add("PATCH", "/api/channels/{name}")
async def change_channel(app: App, request: Request) -> Any:
    name, change = request.path_params["name"], await body(request, Change)
    if change.may_approve is not None:
        desk.set_approves(app, name, change.may_approve)
    if change.notify is not None:
        desk.set_notify(app, name, change.notify)
    return desk.view(app, app.channels.get(name))


@routes.add("DELETE", "/api/channels/{name}")
async def remove_channel(app: App, request: Request) -> Any:
    desk.remove(app, request.path_params["name"])
    return {}


@routes.add("POST", "/api/channels/{name}/login")
async def log_in_to_channel(app: App, request: Request) -> Any:
    return await desk.log_in(app, request.path_params["name"], (await body(request, Form)).values)


@routes.add("POST", "/api/channels/{name}/pairing")
async def pair_channel(app: App, request: Request) -> Any:
    return desk.pair(app, request.path_params["name"])


@routes.add("DELETE", "/api/channels/{name}/pairing")
async def unpair_channel(app: App, request: Request) -> Any:
    return desk.unpair(app, request.path_params["name"], request.query_params.get("sender", ""))


@routes.add("POST", "/api/channels/{name}/test")
async def try_channel(app: App, request: Request) -> Any:
    return await desk.test(app, request.path_params["name"])


@routes.add("POST", "/api/channel-groups/{id}/join")
async def join_group(app: App, request: Request) -> Any:
    return await desk.join_group(app, request.path_params["id"])


@routes.add("PATCH", "/api/channel-groups/{id}")
async def change_group(app: App, request: Request) -> Any:
    return await desk.feed_from(app, request.path_params["id"], (await body(request, Feed)).feed)


@routes.add("DELETE", "/api/channel-groups/{id}")
async def leave_group(app: App, request: Request) -> Any:
    await desk.leave_group(app, request.path_params["id"])
    return {}
