"""The route behind the app's agenda."""

from typing import Any

from starlette.requests import Request

from gillie.app import App
from gillie.desk import sources
from gillie.server.routing import Routes

routes = Routes()


@routes.add("GET", "/api/agenda")
async def agenda(app: App, request: Request) -> Any:
    from gillie.desk import calendar  # with the readers of times and of recurrence, it takes 1 MiB

    days, first, last, about = (
        request.query_params.get(name, "") for name in ("days", "from", "to", "about")
    )
    period = calendar.days(app, days, first, last)
    found = await app.sources.freshen("calendar") if app.sources.all("calendar") else []
    return {
        "events": calendar.agenda(app, period, about),
        "sources": [sources.view(app, each) for each in found],
    }
