"""All routes and the app's files, behind the guard."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from gillie.app import App
from gillie.server import (
    access,
    agui,
    backups,
    browser,
    calendar,
    channels,
    conversations,
    devices,
    doctor,
    files,
    home,
    hooks,
    mail,
    mcp,
    memory,
    money,
    moving,
    outbox,
    oversight,
    people,
    plugins,
    policy,
    push,
    routines,
    screen,
    serving,
    settings,
    setup,
    skills,
    sources,
    tasks,
    today,
    todos,
    undo,
    voice,
    watching,
)
from gillie.server.bundle import STATIC
from gillie.server.routing import problem

ROUTES = [
    *access.routes,
    *agui.routes,
    *conversations.routes,
    *backups.routes,
    *browser.routes,
    *calendar.routes,
    *channels.routes,
    *devices.routes,
    *doctor.routes,
    *files.routes,
    *home.routes,
    *hooks.routes,
    *mail.routes,
    *today.routes,
    *memory.routes,
    *money.routes,
    *moving.routes,
    *outbox.routes,
    *oversight.routes,
    *people.routes,
    *policy.routes,
    *push.routes,
    *routines.routes,
    *settings.routes,
    *serving.routes,
    *setup.routes,
    *sources.routes,
    *tasks.routes,
    *todos.routes,
    *undo.routes,
    *skills.routes,
    *mcp.routes,
    *plugins.routes,
    *screen.routes,
    *voice.routes,
    *watching.routes,
]


def site(app: App) -> ASGIApp:
    static = [Mount("/", StaticFiles(directory=STATIC, html=True))] if STATIC.is_dir() else []
    starlette = Starlette(
        routes=[*ROUTES, *static], exception_handlers={HTTPException: _no_route, 500: broke}
    )
    starlette.state.gillie = app
    return access.Guard(starlette, app)


async def _no_route(request: Request, error: Exception) -> Response:
    return problem(404, "There is no such route for that method: see docs/api.md for those there are.")


async def broke(request: Request, error: Exception) -> Response:
    return problem(500, f"Gillie broke on a fault of its own ({type(error).__name__}): please report it.")
