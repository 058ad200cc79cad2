"""Routes for chatting, and the stream that keeps the app up to date."""

import contextlib
import time
from collections.abc import AsyncIterator
from typing import Any

from starlette.requests import Request

from gillie.agent.feed import Fault, Piece
from gillie.app import App
from gillie.core.events import Event
from gillie.core.records import Record
from gillie.desk import actions, attachments, views
from gillie.server.routing import Routes, asker, body, event_stream, number, to_json
from gillie.wire import bodies

KEEP_ALIVE_SECONDS = 15

routes = Routes()


class Named(Record):
    name: str


class Sent(Record):
    text: str = ""
    attachments: tuple[str, ...] = ()
    key: str = ""


def _conversation(app: App, request: Request) -> str:
    return app.conversations.named(request.path_params["id"])


@routes.add("GET", "/api/conversations")
async def conversations(app: App, request: Request) -> Any:
    return views.conversations(app, number(request.query_params.get("limit"), 1 << 62))


@routes.add("POST", "/api/conversations")
async def open_conversation(app: App, request: Request) -> Any:
    conversation = app.conversations.open((await body(request, Named)).name)
    return {"id": conversation, "name": app.conversations.name(conversation)}


@routes.add("GET", "/api/conversations/{id}/events")
async def events(app: App, request: Request) -> Any:
    """Whole runs, until there are about `limit` events."""
    conversation, cursor = _conversation(app, request), app.journal.head()
    before = min(number(request.query_params.get("before"), cursor + 1), cursor + 1)
    limit = max(number(request.query_params.get("limit"), 200, most=2_000), 1)
    found: list[Event] = []
    while (latest := _latest(app, conversation, before, limit)) and len(found) < limit:
        found[:0] = [each for each in latest if each.position <= cursor]
        before = latest[0].position
    return {"events": [views.event(app, each) for each in found], "more": bool(latest), "cursor": cursor}


def _latest(app: App, conversation: str, before: int, limit: int) -> list[Event]:
    """The last run, with what Gillie said unasked since it began. A flood of that has pages of its own."""
    runs = app.conversations.runs(conversation, before, limit=1)
    start = runs[0].position if runs else 0
    told = app.conversations.told(conversation, start, before, limit)[::-1]
    if not runs or len(told) == limit:
        return told
    ordered = sorted((*app.conversations.events(runs[0]), *told), key=lambda each: each.position)
    return [*ordered, *app.undo.events(runs[0].id)]


@routes.add("POST", "/api/conversations/{id}/messages")
async def send(app: App, request: Request) -> Any:
    sent = await body(request, Sent)
    run = await actions.say(
        app, _conversation(app, request), sent.text, asker(request), sent.attachments, sent.key
    )
    if found := app.conversations.find_run(run):  # a yes may be for a run that only another device knows
        app.runner.start(found.conversation)
    return {"run": run}


@routes.add("POST", "/api/conversations/{id}/stop")
async def stop(app: App, request: Request) -> Any:
    conversation = _conversation(app, request)
    actions.stop(app, conversation)
    app.runner.start(conversation)
    return {}


@routes.add("POST", "/api/conversations/{id}/resume")
async def resume(app: App, request: Request) -> Any:
    conversation = _conversation(app, request)
    app.runner.retry(conversation)
    app.runner.start(conversation)
    return {}


@routes.add("POST", "/api/attachments")
async def attach(app: App, request: Request) -> Any:
    pieces = bodies.pieces(request, attachments.LARGEST_ATTACHMENT, attachments.too_large())
    path = await attachments.store(app, request.query_params.get("name", ""), pieces)
    return {"path": app.folders.show(path), "bytes": path.stat().st_size}


@routes.add("GET", "/api/stream")
async def stream(app: App, request: Request) -> Any:
    head = app.journal.head()
    after = number(request.headers.get("last-event-id") or request.query_params.get("after"), head, most=head)
    return event_stream(_stream(app, after))


async def _stream(app: App, after: int) -> AsyncIterator[str]:
    yield "retry: 1000\n\n"
    alive = time.monotonic()
    async with contextlib.aclosing(app.runner.feed.follow(after)) as items:
        async for item in items:
            match item:
                case Event():
                    yield f"event: journal\nid: {item.position}\ndata: {to_json(views.event(app, item))}\n\n"
                case Piece(conversation, run, delta):
                    data = {"conversation": conversation, "run": run, "kind": delta.kind, "text": delta.text}
                    yield f"event: delta\ndata: {to_json(data)}\n\n"
                case Fault(conversation, text):
                    yield f"event: fault\ndata: {to_json({'conversation': conversation, 'text': text})}\n\n"
                case None if time.monotonic() - alive > KEEP_ALIVE_SECONDS:
                    alive = time.monotonic()
                    yield ": still here\n\n"
