"""The routes behind the Library's view of the workspace."""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import StreamingResponse

from gillie.app import App
from gillie.desk import files
from gillie.server.routing import Routes, number

CHUNK = 1 << 18

routes = Routes()


@routes.add("GET", "/api/files")
async def folder(app: App, request: Request) -> Any:
    query = request.query_params
    offset, limit = number(query.get("offset"), 0), number(query.get("limit"), files.PAGE, most=1_000)
    return await asyncio.to_thread(files.listing, app, query.get("path", ""), offset, limit)


@routes.add("GET", "/api/files/preview")
async def preview(app: App, request: Request) -> Any:
    return await files.preview(app, request.query_params.get("path", ""))


@routes.add("GET", "/api/files/content")
async def content(app: App, request: Request) -> Any:
    """Always a download, so that nothing that the model wrote can run as one of the app's pages."""
    path = request.query_params.get("path", "")
    file = files.open_file(app, path)
    length = os.fstat(file.fileno()).st_size
    kind = files.image_type(file.read(32)) or "application/octet-stream"
    headers = {
        "Content-Length": str(length),
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(Path(path).name, safe='')}",
        "Content-Security-Policy": "sandbox",
    }
    return StreamingResponse(_chunks(file, length), media_type=kind, headers=headers)


def _chunks(file: BinaryIO, length: int) -> Iterator[bytes]:
    """No more than was announced, though the file may still grow."""
    with file:
        file.seek(0)
        while chunk := file.read(min(CHUNK, length - file.tell())):
            yield chunk
