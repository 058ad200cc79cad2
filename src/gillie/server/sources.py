"""Routes for the Connections page."""

import asyncio
from typing import TYPE_CHECKING, Any

from pydantic import StrictBool
from starlette.requests import Request

from gillie.app import App
from gillie.core.errors import GillieError, NotFound
from gillie.core.records import Json, Record
from gillie.desk import sources as desk
from gillie.server.routing import Routes, body
from gillie.sources import local
from gillie.sources.contract import KINDS, Source
from gillie.wire import bodies

if TYPE_CHECKING:
    from gillie.sources.signing import SignIn

routes = Routes()


class Password(Record):
    password: str = ""


class New(desk.New, Password):
    pass


class Signing(desk.OwnClient):
    new: desk.New | None = None
    source: str = ""
    writable: StrictBool | None = None


class Pasted(Record):
    address: str


@routes.add("GET", "/api/sources")
async def sources(app: App, request: Request) -> Any:
    return [desk.view(app, each) for each in app.sources.all()]


@routes.add("GET", "/api/source-plugins")
async def of_plugins(app: App, request: Request) -> Any:
    return desk.of_plugins(app)


@routes.add("POST", "/api/sources/plan")
async def plan(app: App, request: Request) -> Any:
    return desk.plan_view(app, desk.plan(app, await body(request, desk.New)))


@routes.add("POST", "/api/sources")
async def add(app: App, request: Request) -> Any:
    new = await body(request, New)
    return _syncing(app, await desk.add(app, desk.plan(app, new), new.password))


@routes.add("POST", "/api/sources/upload")
async def upload(app: App, request: Request) -> Any:
    query = request.query_params
    if not (kind := next((each for each in KINDS if each == query.get("kind")), None)):
        raise GillieError(f"Say what the file is: kind is one of {', '.join(KINDS)}.")
    options = desk.options_of(query.getlist("option"))
    return await _upload(
        app, request, desk.New(kind=kind, location="", name=query.get("name") or None, options=options)
    )


@routes.add("GET", "/api/sources/{name}")
async def source(app: App, request: Request) -> Any:
    found = _named(app, request)
    wider = app.sources.accounts.needs_wider_grant(found)
    return desk.view(app, found) | {"guide": desk.guide(app, found), "writing_needs_sign_in": wider}


@routes.add("PATCH", "/api/sources/{name}")
async def change(app: App, request: Request) -> Any:
    return _syncing(
        app, await desk.change(app, request.path_params["name"], await body(request, desk.Change))
    )


@routes.add("PUT", "/api/sources/{name}/file")
async def replace_file(app: App, request: Request) -> Any:
    return await _upload(app, request, _named(app, request))


@routes.add("POST", "/api/sources/{name}/login")
async def log_in(app: App, request: Request) -> Any:
    password = (await body(request, Password)).password
    return _syncing(app, await desk.log_in(app, _named(app, request), password))


@routes.add("POST", "/api/sources/{name}/sync")
async def sync(app: App, request: Request) -> Any:
    return _syncing(app, _named(app, request))


@routes.add("DELETE", "/api/sources/{name}")
async def remove(app: App, request: Request) -> Any:
    app.sources.remove(request.path_params["name"])
    return {}


@routes.add("POST", "/api/sign-ins")
async def begin_sign_in(app: App, request: Request) -> Any:
    wanted = await body(request, Signing)
    found = desk.plan(app, wanted.new).source if wanted.new else app.sources.get(wanted.source)
    if wanted.writable is not None:
        found = desk.as_writable(app, found, wanted.writable)
    return _sign_in_view(await desk.begin_sign_in(app, found, wanted, again=not wanted.new))


@routes.add("GET", "/api/sign-ins/{id}")
async def sign_in(app: App, request: Request) -> Any:
    return _sign_in_view(_sign_in(app, request))


@routes.add("POST", "/api/sign-ins/{id}")
async def finish_sign_in(app: App, request: Request) -> Any:
    address, found = (await body(request, Pasted)).address, _sign_in(app, request)
    if not found.task.done():
        found.paste(address)
        await asyncio.wait([found.task])
    return _sign_in_view(found)


@routes.add("DELETE", "/api/sign-ins/{id}")
async def give_up_sign_in(app: App, request: Request) -> Any:
    app.sources.accounts.sign_ins.pop(_sign_in(app, request).id).task.cancel()
    return {}


def _named(app: App, request: Request) -> Source:
    return app.sources.get(request.path_params["name"])


def _syncing(app: App, found: Source) -> Json:
    app.sources.syncing.start(found)
    return desk.view(app, found)


async def _upload(app: App, request: Request, target: Source | desk.New) -> Json:
    pieces = bodies.pieces(request, local.LARGEST_UPLOAD, local.too_large())
    return _syncing(app, await desk.upload(app, target, request.query_params.get("filename", ""), pieces))


def _sign_in(app: App, request: Request) -> "SignIn":
    if found := app.sources.accounts.sign_ins.get(request.path_params["id"]):
        return found
    raise NotFound("That sign-in is over: start it again.")


def _sign_in_view(found: "SignIn") -> Json:
    shown = {"id": found.id, "url": found.url, "state": "waiting", "error": "", "source": ""}
    if not found.task.done():
        return shown
    if error := "It was given up." if found.task.cancelled() else found.task.exception():
        return shown | {"state": "failed", "error": str(error)}
    return shown | {"state": "done", "source": found.task.result().name}
