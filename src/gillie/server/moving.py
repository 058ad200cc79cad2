"""Routes for importing and exporting. The work is done in a child process, which `desk.moving` describes."""

import asyncio
import contextlib
import json
import logging
import subprocess
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path, PureWindowsPath
from typing import IO, Any, Literal

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from gillie import children
from gillie.app import App
from gillie.core.errors import GillieError, NotFound, TooLarge
from gillie.core.records import Json, Record, new_id
from gillie.desk import moving as desk
from gillie.home.files import storing
from gillie.server.routing import Routes, body
from gillie.wire import bodies

LARGEST_UPLOAD = 4_000_000_000
KEPT_SECONDS = 3_600  # for which a preview waits for the owner's yes
LONGEST_REPORT = 1 << 26
BLOCK = 1 << 16

BROKE = "The work broke off on a fault of Gillie's own: try again, and report it if that does not help."

State = Literal["reading", "ready", "importing", "done", "failed"]

log = logging.getLogger(__name__)
routes = Routes()


class OnThisComputer(Record):
    kind: desk.Kind
    path: str


class Import:
    """One import, from its preview to its end. There is one at a time, and a restart forgets it."""

    def __init__(self, app: App, kind: desk.Kind, path: str, upload: IO[bytes] | None) -> None:
        self._app, self._upload = app, upload
        self.id, self.kind, self.path = new_id(), kind, path
        self.start("reading")

    def view(self) -> Json:
        return {"id": self.id, "kind": self.kind, "name": self.path, "state": self.state, **self._news}

    def start(self, state: State) -> None:
        self.state = state
        self._news: Json = {"progress": 0, "report": None, "error": ""}
        self._task = asyncio.create_task(self._run(preview=state == "reading"))

    def go_ahead(self) -> None:
        self._task.cancel()
        self.start("importing")

    async def discard(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        self._release()

    async def _run(self, *, preview: bool) -> None:
        job = {"kind": self.kind, "path": self.path, "preview": preview, "uploaded": bool(self._upload)}
        try:
            async with _child(self._app, job, self._upload) as child:
                await _listen(child, self._news)
        except OSError as error:
            self._news["error"] = f"The import could not start ({error.strerror}): try again."
        if self._news["report"] is None:
            self.state, self._news["error"] = "failed", self._news["error"] or BROKE
        else:
            self.state, self._news["progress"] = "ready" if preview else "done", 1
        if self.state == "ready":
            await asyncio.sleep(KEPT_SECONDS)
            self.state, self._news["error"] = "failed", "That preview has expired: choose the export again."
        self._release()

    def _release(self) -> None:
        if self._upload:
            self._upload.close()


@contextlib.asynccontextmanager
async def _child(
    app: App, job: Json, upload: IO[bytes] | None = None
) -> AsyncIterator[asyncio.subprocess.Process]:
    # It opens the home, and has to know the owner's keys to leave them out, so it gets the whole environment.
    home = {"GILLIE_HOME": str(app.home.root), "GILLIE_WORKSPACE": str(app.folders.workspace)}
    if app.home.unlocked:  # the owner may have typed a passphrase, which the child cannot ask for
        home["GILLIE_RECOVERY_KEY"] = app.home.unlocked.text
    child = await asyncio.create_subprocess_exec(
        *children.command(desk.__name__, json.dumps(job)),
        env={**app.environment, **children.bare_environment(), **home},
        stdin=upload or subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        limit=LONGEST_REPORT if job else BLOCK,
    )
    try:
        yield child
    finally:
        with contextlib.suppress(ProcessLookupError):
            if child.returncode is None:
                child.kill()
        await child.communicate()


async def _listen(child: asyncio.subprocess.Process, news: Json) -> None:
    """Until the child has ended."""
    assert child.stderr
    async for line in child.stderr:
        if line.startswith(b'{"'):
            news.update(json.loads(line))
        else:
            log.warning("%s", line.decode(errors="replace").rstrip())
    await child.wait()


def _current(request: Request) -> Import | None:
    return getattr(request.app.state, "current_import", None)


def _named(request: Request) -> Import:
    if (current := _current(request)) and current.id == request.path_params["id"]:
        return current
    raise NotFound("There is no such import any more: choose the export again.")


def _refuse_a_second(request: Request) -> None:
    if (current := _current(request)) and current.state == "importing":
        raise GillieError("Another import is under way: let it end or stop it, then start this one.")


async def _begin(app: App, request: Request, kind: desk.Kind, path: str, upload: IO[bytes] | None) -> Json:
    _refuse_a_second(request)
    earlier, new = _current(request), Import(app, kind, path, upload)
    request.app.state.current_import = new
    if earlier:
        await earlier.discard()
    return new.view()


@routes.add("GET", "/api/imports")
async def imports(app: App, request: Request) -> Any:
    current = _current(request)
    kinds = [{"kind": kind, "path": str(desk.usual_place(kind) or "")} for kind in desk.KINDS]
    return {"kinds": kinds, "current": current and current.view()}


@routes.add("POST", "/api/imports")
async def import_path(app: App, request: Request) -> Any:
    given = await body(request, OnThisComputer)
    path = given.path.strip().strip('"')  # as Windows copies a path
    if not (len(path) < 4096 and (path.startswith("~") or Path(path).is_absolute())):
        raise GillieError("That is no whole path: give one such as ~/Downloads/export.zip.")
    return await _begin(app, request, given.kind, path, None)


@routes.add("POST", "/api/imports/upload")
async def import_upload(app: App, request: Request) -> Any:
    query = request.query_params
    kind = next((each for each in desk.KINDS if each == query.get("kind")), None)
    if kind is None:
        raise GillieError(f"That is no kind of import: give one of {', '.join(desk.KINDS)}.")
    _refuse_a_second(request)
    name = PureWindowsPath(query.get("name", "")).name[-200:] or "upload"
    # It has no name on the disk, so not even a crash leaves a copy behind.
    with contextlib.ExitStack() as stack, storing(app.home.root):
        upload = stack.enter_context(tempfile.TemporaryFile(dir=app.home.root))
        await _receive(request, upload)
        view = await _begin(app, request, kind, name, upload)
        stack.pop_all()
    return view


async def _receive(request: Request, upload: IO[bytes]) -> None:
    refusal = TooLarge(f"An upload may have {LARGEST_UPLOAD // 10**9} GB: import a larger one by its path.")
    async for chunk in bodies.pieces(request, LARGEST_UPLOAD, refusal):
        upload.write(chunk)
    upload.flush()


@routes.add("GET", "/api/imports/{id}")
async def one_import(app: App, request: Request) -> Any:
    return _named(request).view()


@routes.add("POST", "/api/imports/{id}/start")
async def start_import(app: App, request: Request) -> Any:
    current = _named(request)
    if current.state == "ready":
        current.go_ahead()
    elif current.state not in ("importing", "done"):  # asking twice does no harm
        raise GillieError(current.view()["error"] or "Its preview is not ready yet: wait for that first.")
    return current.view()


@routes.add("DELETE", "/api/imports/{id}")
async def discard_import(app: App, request: Request) -> Any:
    current, request.app.state.current_import = _named(request), None
    await current.discard()
    return {}


@routes.add("GET", "/api/export")
async def export(app: App, request: Request) -> Response:
    async with contextlib.AsyncExitStack() as stack:
        blocks = _output(await stack.enter_async_context(_child(app, {})))
        first = await anext(blocks)  # a failure before it can still be told in words
        return _Download(first, blocks, f"{desk.export_name(app)}.zip", stack.pop_all())


async def _output(child: asyncio.subprocess.Process) -> AsyncIterator[bytes]:
    assert child.stdout
    while block := await child.stdout.read(BLOCK):
        yield block
    news: Json = {}
    await _listen(child, news)
    if child.returncode:  # this cuts the connection, so that half a ZIP does not pass for a whole one
        raise GillieError(news.get("error", BROKE))


class _Download(StreamingResponse):
    """Ends its child process also when the browser gives up."""

    def __init__(
        self, first: bytes, rest: AsyncIterator[bytes], name: str, child: contextlib.AsyncExitStack
    ) -> None:
        async def blocks() -> AsyncIterator[bytes]:
            yield first
            async for block in rest:
                yield block

        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        super().__init__(blocks(), media_type="application/zip", headers=headers)
        self._child = child

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._child:
            await super().__call__(scope, receive, send)
