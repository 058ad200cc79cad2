"""Routes for backups and encryption at rest."""

import asyncio
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse

from gillie.app import App
from gillie.core.errors import NotFound
from gillie.desk.views import iso
from gillie.server.routing import Routes

# The rest is imported by the routes, since most daemons are never asked.
routes = Routes()


@routes.add("GET", "/api/backups")
async def backups(app: App, request: Request) -> Any:
    from gillie.home.keys import Keys
    from gillie.journal.backups import shelf

    keys = Keys(app.home)
    return {
        "backups": [
            {"name": each.path.name, "time": iso(app, each.time), "reason": each.reason, "bytes": each.size}
            for each in shelf.listed(app.home)
        ],
        "daily": app.config().backups.daily,
        "failure": shelf.failure(app.home),
        "encrypted": app.home.encrypted,
        "key_place": keys.place(),
        "key_shown": keys.shown(),
        "set_aside": list(map(str, shelf.set_aside(app.home))),
    }


@routes.add("POST", "/api/backups")
async def back_up(app: App, request: Request) -> Any:
    app.memory.notes.sync()
    await app.backups.take("manual")
    return await backups(app, request)


@routes.add("GET", "/api/backups/{name}")
async def download(app: App, request: Request) -> Any:
    from gillie.journal.backups import shelf

    for each in shelf.listed(app.home):
        if each.path.name == request.path_params["name"]:
            return FileResponse(each.path, media_type="application/octet-stream", filename=each.path.name)
    raise NotFound("That backup is no longer there: choose one from the list, or make a new one.")


@routes.add("POST", "/api/recovery-key")
async def recovery_key(app: App, request: Request) -> Any:
    from gillie.home.keys import Keys

    # A keyring may wait for the owner to unlock it.
    return {"recovery_key": await asyncio.to_thread(Keys(app.home).show)}
