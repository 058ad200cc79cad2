"""Routes for choosing a model. Set-up's own code is imported late, since an idle daemon needs none of it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from starlette.requests import Request

from gillie.app import App
from gillie.core.errors import GillieError
from gillie.core.records import Json, Record
from gillie.server.routing import Routes, body

if TYPE_CHECKING:
    from gillie.models.local.pulling import OnProgress
    from gillie.models.setup import Setup

    Download = Callable[[str, OnProgress], Awaitable[tuple[str, list[str]]]]

routes = Routes()

_IDLE = {"state": "idle", "name": "", "done_bytes": 0, "total_bytes": 0, "notices": [], "error": ""}


class Listing(Record):
    provider: str
    base_url: str = ""
    api_key: str = ""


class Choice(Record):
    model: str
    base_url: str = ""
    api_key: str = ""


class Wanted(Record):
    name: str = ""


class Background:
    """What goes on after the request that started it: a download, and a sign-in."""

    def __init__(self) -> None:
        self.download: asyncio.Task[None] | None = None
        self.progress: Json = dict(_IDLE)
        self.sign_in: asyncio.Task[None] | None = None
        self.sign_in_error = ""

    def begin(self, download: "Download", name: str) -> Json:
        if not self.download or self.download.done():  # a second click joins the first
            self.progress = _IDLE | {"state": "downloading", "name": name}
            self.download = asyncio.create_task(self._pull(download, name))
        return self.progress

    async def interrupt(self) -> Json:
        if self.download and self.download.cancel():
            await asyncio.wait([self.download])
            self.progress = dict(_IDLE)
        return self.progress

    async def _pull(self, download: "Download", name: str) -> None:
        try:
            name, notices = await download(name, lambda now: self.progress.update(asdict(now)))
            self.progress |= {"state": "done", "name": name, "notices": notices}
        except GillieError as error:
            self.progress |= {"state": "failed", "error": str(error)}
        except Exception:
            self.progress |= {
                "state": "failed",
                "error": "The download broke on a fault of Gillie's own: try again.",
            }
            raise

    def signed_in(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self.sign_in_error = (
                str(error) if isinstance(error, GillieError) else "The sign-in broke: try again."
            )


def _background(request: Request) -> Background:
    state = request.app.state
    if not hasattr(state, "setup"):
        state.setup = Background()
    background: Background = state.setup
    return background


def _setup(app: App) -> "Setup":
    from gillie.models.setup import Setup

    return Setup(app.models, app.config)


@routes.add("GET", "/api/setup")
async def overview(app: App, request: Request) -> Any:
    from gillie.models.catalogue import PROVIDERS

    found = await _setup(app).overview()
    for provider in found["providers"]:  # so that the app can store a key for a fallback or a role
        provider["secret"] = PROVIDERS[provider["id"]].variables[0]
    return found | {"chatgpt": found["chatgpt"] | {"error": _background(request).sign_in_error}}


@routes.add("POST", "/api/setup/models")
async def list_models(app: App, request: Request) -> Any:
    listing = await body(request, Listing)
    return await _setup(app).names(listing.provider, listing.base_url, listing.api_key)


@routes.add("POST", "/api/setup")
async def choose(app: App, request: Request) -> Any:
    choice = await body(request, Choice)
    notices = await _setup(app).choose(choice.model, choice.base_url, choice.api_key)
    return {"model": app.config().model, "notices": notices}


@routes.add("POST", "/api/setup/local")
async def start_download(app: App, request: Request) -> Any:
    return _background(request).begin(_setup(app).download, (await body(request, Wanted)).name)


@routes.add("GET", "/api/setup/local")
async def download_progress(app: App, request: Request) -> Any:
    return _background(request).progress


@routes.add("DELETE", "/api/setup/local")
async def interrupt_download(app: App, request: Request) -> Any:
    return await _background(request).interrupt()


@routes.add("POST", "/api/setup/chatgpt")
async def sign_in(app: App, request: Request) -> Any:
    background = _background(request)
    url, task = await app.models.reach.plan.begin()
    if background.sign_in:
        background.sign_in.cancel()
    background.sign_in, background.sign_in_error = task, ""
    task.add_done_callback(background.signed_in)
    return {"url": url}
