"""Routes that explain a verdict, grant in advance, and say who received what."""

from typing import Any, Literal

from pydantic import Field
from starlette.requests import Request

from gillie.app import App
from gillie.core.actions import Kind
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.records import Json, Record
from gillie.desk import policy
from gillie.sentinel.recipients import SHOWN
from gillie.server.routing import Routes, body, number

routes = Routes()


class Call(Record):
    tool: str
    arguments: Json = Field(default_factory=dict)
    labels: Labels = NO_LABELS
    conversation: str = ""


class NewGrant(Record):
    kind: Literal["read", "write", "fetch", "send"]
    target: str
    hours: float | None = None


@routes.add("POST", "/api/policy/explain")
async def explain(app: App, request: Request) -> Any:
    call = await body(request, Call)
    return policy.explain(app, call.tool, call.arguments, call.labels, call.conversation)


@routes.add("POST", "/api/grants")
async def grant(app: App, request: Request) -> Any:
    new = await body(request, NewGrant)
    return policy.grant(app, Kind(new.kind), new.target, new.hours)


@routes.add("GET", "/api/recipients")
async def recipients(app: App, request: Request) -> Any:
    return policy.received(app, number(request.query_params.get("limit"), SHOWN, most=10_000))
