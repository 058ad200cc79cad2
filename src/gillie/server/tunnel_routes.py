"""What a phone behind a relay may ask. Its app is the relay's to change, so nothing else is routed."""

import json
import re
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message

from gillie.app import App
from gillie.core.actions import Scope
from gillie.core.errors import GillieError, ToolError
from gillie.core.records import Json
from gillie.desk import actions, approvals
from gillie.sentinel.warnings import about_path
from gillie.server import conversations, memory, oversight, routines, site
from gillie.server.routing import body, failure, problem, respond

Endpoint = Callable[[Request], Awaitable[Response]]
Guard = Callable[[App, Request, Endpoint], Awaitable[Response]]

ELSEWHERE = "A phone that came through the relay may not do that: do it in Gillie's app on your computer."
NO_APPROVER = "This phone may not answer for this computer: answer there."
WARNED = (
    "That counts as a yes to a warning, which a phone that came through the relay may not give: "
    "do it on your computer, or switch on devices.phone_warnings there."
)
ONCE_ONLY = "A phone that came through the relay may allow once only: give a lasting yes on your computer."

OPEN = """
GET state; GET stream; PUT pause; PUT name; GET tools; GET devices
GET conversations; POST conversations; GET conversations/{id}/events; POST attachments
POST conversations/{id}/stop; POST conversations/{id}/resume
POST voice/transcriptions; POST events/{id}/speech; GET face
GET approvals; GET approvals/{id}
GET runs; GET runs/{id}; GET runs/{id}/undo; GET events/{id}/prompt; GET recipients
GET calls/{call}/picture; GET files; GET mail/{id}; GET mail/{id}/attachment
GET today; POST today/refine; POST today/interests; PUT items/{id}; POST items/{id}/draft
POST items/{id}/reply
GET work; GET when; GET spending; GET outbox; POST outbox/test; POST outbox/{id}/send
POST channels/{name}/test
GET todos; POST todos; PATCH todos/{id}; DELETE todos/{id}; POST todos/{id}/done; POST todos/{id}/snooze
GET goals; POST goals; PATCH goals/{id}; PUT goals/{id}/milestones/{number}
GET routines; POST routines/resume; GET routines/{id}; DELETE routines/{id}; POST routines/{id}/run
GET tasks; POST tasks; GET tasks/{id}; PATCH tasks/{id}; PUT tasks/{id}/pause; POST tasks/{id}/steer
POST tasks/{id}/cancel; POST devices/moves
GET memory/search; GET memory/notes; GET memory/notes/{note:path}; PUT memory/notes/{note:path}
POST memory/facts; GET memory/facts/{id}; PATCH memory/facts/{id}; DELETE memory/facts/{id}
POST memory/confirm; GET memory/history; POST memory/history/{id}/undo; GET memory/review
POST memory/review/{id}
"""


class Rights(NamedTuple):
    approve: bool
    warnings: bool


class Barred(GillieError):
    pass


def phone_site(app: App) -> ASGIApp:
    """A request's scope has the phone's `rights`, and its seat in `by`."""
    guards: dict[str, Guard] = dict.fromkeys(re.split(r"; |\n", OPEN.strip()), _plain) | GUARDED
    known = {_name(route): route for route in site.ROUTES}
    routes = [_guarded(app, route, guards[name]) for name, route in known.items() if name in guards]
    starlette = Starlette(routes=routes, exception_handlers={HTTPException: _elsewhere, 500: site.broke})
    starlette.router.redirect_slashes = False
    starlette.state.gillie = app
    return starlette


def _name(route: Route) -> str:
    return f"{min(route.methods or ())} {route.path.removeprefix('/api/')}"  # GET comes before its HEAD


def _guarded(app: App, route: Route, guard: Guard) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            return await guard(app, request, route.endpoint)
        except Barred as error:
            return problem(403, str(error))
        except GillieError as error:
            return failure(error)

    return Route(route.path, endpoint, methods=list(route.methods or ()))


async def _elsewhere(request: Request, error: Exception) -> Response:
    return problem(403, ELSEWHERE)


async def _plain(app: App, request: Request, endpoint: Endpoint) -> Response:
    return await endpoint(request)


async def _warned(app: App, request: Request, endpoint: Endpoint) -> Response:
    """What deletes or overwrites for good, as the model could only after a yes to a warning."""
    _need_warnings(request)
    return await endpoint(request)


async def _approval(app: App, request: Request, endpoint: Endpoint) -> Response:
    given = await body(request, oversight.Answer)
    _may_answer(app, request, request.path_params["id"], given.approved, given.scope)
    return await endpoint(_with(request, given.model_dump(mode="json")))


async def _message(app: App, request: Request, endpoint: Endpoint) -> Response:
    sent = await body(request, conversations.Sent)
    control = actions.CONTROL.fullmatch(sent.text.strip())
    if control and control[1].lower() not in ("stop", "clear"):
        conversation = app.conversations.named(request.path_params["id"])
        if sent.key and (run := app.conversations.run_of_message(conversation, sent.key)):
            return respond({"run": run})
        word, scope = control[1].lower(), Scope.ONCE if not control[3] else control[3].lower()
        meant = control[2] or actions.only_approval(app, conversation, word)
        _may_answer(app, request, meant, word == "approve", scope)
        sent = sent.model_copy(update={"text": f"/{word} {meant}"})  # so that no other can take its place
    return await endpoint(_with(request, sent.model_dump(mode="json")))


def _may_answer(app: App, request: Request, approval: str, approved: bool, scope: str) -> None:
    if not request.scope["rights"].approve:
        raise Barred(NO_APPROVER)
    if not approved:
        return
    if scope != Scope.ONCE:
        raise Barred(ONCE_ONLY)
    listed = [each.asked for each in approvals.waiting(app) if each.asked.id == approval.strip().lower()]
    if not listed:
        raise GillieError("That request is no longer open: ask for it again if you still want it.")
    if any(each.action.warnings for each in listed):
        _need_warnings(request)


async def _forget(app: App, request: Request, endpoint: Endpoint) -> Response:
    given = await body(request, memory.Forget)
    if not given.preview:
        _need_warnings(request)
    return await endpoint(_with(request, given.model_dump(mode="json")))


async def _routine(app: App, request: Request, endpoint: Endpoint) -> Response:
    """A watch reads any file without the gate, and its filter tells what is in it."""
    given = await body(request, routines.New if request.method == "POST" else routines.Edit)
    start = app.work.routines.read_when(given.when) if given.when else None
    if getattr(start, "kind", "") == "file":
        _need_warnings(request)
    return await endpoint(_with(request, given.model_dump(mode="json", exclude_unset=True)))


async def _proposal(app: App, request: Request, endpoint: Endpoint) -> Response:
    if request.path_params["id"].startswith("offer-"):  # an earned grant
        raise Barred(ELSEWHERE)
    return await endpoint(request)


async def _file(app: App, request: Request, endpoint: Endpoint) -> Response:
    try:
        place = app.folders.resolve(f"./{request.query_params.get('path', '')}")
    except ToolError as error:
        raise GillieError(str(error)) from None
    if about_path(str(place), changed=False):
        _need_warnings(request)
    return await endpoint(request)


async def _sources(app: App, request: Request, endpoint: Endpoint) -> Response:
    """Only how they stand. A command's line or a feed's address may hold a key."""
    shown = ("name", "kind", "state", "detail", "as_of", "items", "syncing")
    return await _narrowed(
        request, endpoint, lambda all_: [{key: each[key] for key in shown} for each in all_]
    )


async def _channels(app: App, request: Request, endpoint: Endpoint) -> Response:
    """Without what was typed into their forms."""
    return await _narrowed(request, endpoint, lambda all_: [each | {"options": {}} for each in all_])


async def _settings(app: App, request: Request, endpoint: Endpoint) -> Response:
    return await _narrowed(request, endpoint, lambda settings: {"devices": settings["devices"]})


async def _narrowed(request: Request, endpoint: Endpoint, narrow: Callable[[Any], Any]) -> Response:
    response = await endpoint(request)
    return respond(narrow(json.loads(bytes(response.body)))) if response.status_code == 200 else response


def _need_warnings(request: Request) -> None:
    rights: Rights = request.scope["rights"]
    if not rights.warnings:
        raise Barred(WARNED if rights.approve else NO_APPROVER)


def _with(request: Request, fields: Json) -> Request:
    """The route gets exactly what was checked."""

    async def receive() -> Message:
        return {"type": "http.request", "body": json.dumps(fields, ensure_ascii=False).encode()}

    return Request(request.scope, receive)


GUARDED: dict[str, Guard] = {
    "POST approvals/{id}": _approval,
    "POST conversations/{id}/messages": _message,
    "POST memory/forget": _forget,
    "POST runs/{id}/undo": _warned,
    "POST tasks/{id}/rollback": _warned,
    "POST routines": _routine,
    "PATCH routines/{id}": _routine,
    "PUT proposals/{id}": _proposal,
    "GET files/preview": _file,
    "GET files/content": _file,
    "GET sources": _sources,
    "GET channels": _channels,
    "GET settings": _settings,
}
