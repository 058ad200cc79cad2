"""What the app shows of `gillie mcp serve`."""

import importlib.util
from typing import Any

from starlette.requests import Request

from gillie.app import App
from gillie.desk import offers
from gillie.home import extras
from gillie.server.routing import Routes

routes = Routes()


@routes.add("GET", "/api/serving")
async def serving(app: App, request: Request) -> Any:
    read_only = request.query_params.get("read_only") == "true"
    return {
        "installed": bool(importlib.util.find_spec("mcp")),
        "install": extras.install_command("mcp"),
        "settings": offers.settings(app, read_only=read_only),
        "tools": [each["name"] for each in offers.offered(app, read_only=read_only)],
    }
