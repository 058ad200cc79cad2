"""Routes for the state of the whole, its settings and secrets."""

import asyncio
from typing import Any

from pydantic import ConfigDict
from starlette.requests import Request

from gillie import __version__
from gillie.app import App
from gillie.core.records import Record
from gillie.desk import actions, attachments, devices, face, views
from gillie.desk.secrets import delete, store
from gillie.sentinel.probes import sandbox_state
from gillie.server.routing import Routes, body

routes = Routes()


class Changes(Record):
    model_config = ConfigDict(extra="allow")


class NewSecret(Record):
    value: str
    host: str
    lent: bool = True


@routes.add("GET", "/api/health")
async def health(app: App, request: Request) -> Any:
    return {"status": "ok"}


@routes.add("GET", "/api/openapi.json")
async def description(app: App, request: Request) -> Any:
    from gillie.server import openapi

    return await asyncio.to_thread(openapi.description)


@routes.add("GET", "/api/state")
async def state(app: App, request: Request) -> Any:
    settings = app.config()
    return {
        "version": __version__,
        "name": app.memory.facts.name(),
        "face": face.version(app),
        "model": settings.model,
        "voice": {"hears": bool(settings.models.transcription), "speaks": bool(settings.models.speech)},
        "mode": settings.mode,
        "timezone": app.zone().key,
        "workspace": str(app.folders.workspace),
        "paused": app.conversations.paused(),
        "demo": bool(app.environment.get("GILLIE_DEMO")),
        "warnings": app.config.warnings,
        "fixed": list(app.config.fixed),
        "limits": {
            "message_characters": actions.LONGEST_MESSAGE,
            "attachment_bytes": attachments.LARGEST_ATTACHMENT,
        },
        "spent_today": app.spent_today(),
        "sandbox": sandbox_state(app.sentinel.handles)._asdict(),
        "devices": devices.names(app),
        "cursor": app.journal.head(),
        "now": views.iso(app, app.journal.now()),
    }


@routes.add("GET", "/api/settings")
async def settings(app: App, request: Request) -> Any:
    return views.settings(app.config())


@routes.add("PATCH", "/api/settings")
async def change_settings(app: App, request: Request) -> Any:
    return views.settings(actions.configure(app.config, dict(await body(request, Changes))))


@routes.add("GET", "/api/tools")
async def tools(app: App, request: Request) -> Any:
    return [
        {
            "name": tool.name,
            "description": tool.spec.description,
            "group": tool.group,
            "posts": list(tool.posts),
            "arguments": list(tool.spec.parameters["properties"]),
            "schema": tool.spec.parameters,
        }
        for tool in app.sentinel.tools.values()
    ]


@routes.add("GET", "/api/secrets")
async def secrets(app: App, request: Request) -> Any:
    return views.secrets(app)


@routes.add("PUT", "/api/secrets/{name}")
async def set_secret(app: App, request: Request) -> Any:
    secret = await body(request, NewSecret)
    store(app, request.path_params["name"], secret.value, secret.host, secret.lent)
    return views.secrets(app)


@routes.add("DELETE", "/api/secrets/{name}")
async def delete_secret(app: App, request: Request) -> Any:
    delete(app, request.path_params["name"])
    return views.secrets(app)
