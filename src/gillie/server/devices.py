"""Routes for pairing devices, and for moving work between them."""

from typing import Any, Literal

from pydantic import StrictBool
from starlette.requests import Request

from gillie.app import App
from gillie.core.records import Record
from gillie.desk import devices as desk
from gillie.desk import views
from gillie.server.routing import Routes, body

routes = Routes()


class Account(Record):
    relay: str = ""
    token: str = ""
    name: str = ""


class Invitation(Account):
    kind: Literal["computer", "hands", "phone", "brain"] = "computer"


class Joining(Record):
    code: str
    name: str = ""


class Named(Record):
    name: str


class Leaving(Record):
    force: StrictBool = False
    account: StrictBool = False


class Borrowing(Record):
    model: str = ""


class Move(Record):
    work: str
    device: str = ""
    now: StrictBool = False
    force: StrictBool = False


@routes.add("GET", "/api/devices")
async def listed(app: App, request: Request) -> Any:
    return await desk.listed(app, look=request.query_params.get("look") != "0")


@routes.add("POST", "/api/devices/account")
async def open_account(app: App, request: Request) -> Any:
    given = await body(request, Account)
    await app.devices.pairing.have_account(given.relay, given.token, given.name)
    return await desk.listed(app)


@routes.add("POST", "/api/devices/invitations")
async def invite(app: App, request: Request) -> Any:
    given = await body(request, Invitation)
    made = await app.devices.pairing.invite(
        given.relay,
        "computer" if given.kind == "brain" else given.kind,
        token=given.token,
        name=given.name,
        hosted=given.kind == "brain",
    )
    return {
        "code": made.code,
        "id": made.seat,
        "expires": views.iso(app, made.expires),
        "qr": desk.qr_code(made.code),
    }


@routes.add("POST", "/api/devices/join")
async def join(app: App, request: Request) -> Any:
    given = await body(request, Joining)
    await app.devices.pairing.join(given.code, given.name)
    return await desk.listed(app)


@routes.add("PUT", "/api/devices/name")
async def rename(app: App, request: Request) -> Any:
    app.devices.pairing.rename((await body(request, Named)).name)
    return await desk.listed(app)


@routes.add("POST", "/api/devices/leave")
async def leave(app: App, request: Request) -> Any:
    given, pairing = await body(request, Leaving), app.devices.pairing
    await (pairing.close_account() if given.account else pairing.leave(force=given.force))
    return await desk.listed(app)


@routes.add("POST", "/api/devices/moves")
async def move(app: App, request: Request) -> Any:
    given = await body(request, Move)
    member = app.devices.handing.move(given.work, given.device, now=given.now, force=given.force)
    app.runner.start_all()
    return {"work": given.work, "device": member.name}


@routes.add("POST", "/api/devices/borrow")
async def borrow(app: App, request: Request) -> Any:
    return await desk.borrow(app, (await body(request, Borrowing)).model)


@routes.add("DELETE", "/api/devices/{id}")
async def revoke(app: App, request: Request) -> Any:
    await app.devices.pairing.revoke(request.path_params["id"])
    return await desk.listed(app)
