"""Routes for dictation, spoken replies and the agent's face. What they need is imported late."""

import asyncio
import base64
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from gillie.app import App
from gillie.core.errors import GillieError, NotFound
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.records import Json, Record
from gillie.desk import face
from gillie.server.routing import Routes, body
from gillie.server.setup import Background, Wanted
from gillie.wire import bodies

routes = Routes()


class Part(Record):
    part: int = 0


class Words(Part):
    text: str


class Description(Record):
    description: str


def _background(request: Request) -> Background:
    state = request.app.state
    if not hasattr(state, "voice"):
        state.voice = Background()
    background: Background = state.voice
    return background


@routes.add("GET", "/api/voice")
async def overview(app: App, request: Request) -> Any:
    from gillie.desk import voice

    return voice.overview(app) | {"download": _background(request).progress}


@routes.add("POST", "/api/voice/download")
async def start_download(app: App, request: Request) -> Any:
    from gillie.desk import voice

    return _background(request).begin(partial(voice.install, app), (await body(request, Wanted)).name)


@routes.add("DELETE", "/api/voice/download")
async def interrupt_download(app: App, request: Request) -> Any:
    return await _background(request).interrupt()


@routes.add("POST", "/api/voice/transcriptions")
async def transcribe(app: App, request: Request) -> Any:
    from gillie.models.voice import audio

    recording = await bodies.content(request, audio.LARGEST, audio.too_large())
    return {"text": await app.voice.transcribe(recording, request.headers.get("content-type", ""))}


@routes.add("POST", "/api/voice/speech")
async def say(app: App, request: Request) -> Any:
    words = await body(request, Words)
    return await _spoken(app, words.text, words.part, NO_LABELS)


@routes.add("POST", "/api/events/{id}/speech")
async def read_aloud(app: App, request: Request) -> Any:
    from gillie.desk import voice

    text, labels = voice.reply(app, request.path_params["id"])
    return await _spoken(app, text, (await body(request, Part)).part, labels)


async def _spoken(app: App, text: str, part: int, labels: Labels) -> Json:
    from gillie.models.voice import prose

    parts = await asyncio.to_thread(prose.parts, text)
    if not 0 <= part < len(parts):
        raise GillieError(f"That text has the parts 0 to {len(parts) - 1}: ask for one of those.")
    audio, form = await app.voice.speak(parts[part], labels)
    return {"parts": len(parts), "media_type": form.media_type, "data": base64.b64encode(audio).decode()}


@routes.add("GET", "/api/face")
async def show_face(app: App, request: Request) -> Any:
    try:
        return Response(face.place(app).read_bytes(), media_type="image/png")
    except OSError:
        raise NotFound("Gillie has its default face, which the app draws.") from None


@routes.add("PUT", "/api/face")
async def choose_face(app: App, request: Request) -> Any:
    await face.choose(app, await bodies.content(request, face.LARGEST, face.too_large()))
    return {"face": face.version(app)}


@routes.add("POST", "/api/face")
async def draw_face(app: App, request: Request) -> Any:
    await face.draw(app, (await body(request, Description)).description)
    return {"face": face.version(app)}


@routes.add("DELETE", "/api/face")
async def reset_face(app: App, request: Request) -> Any:
    face.reset(app)
    return {"face": ""}
