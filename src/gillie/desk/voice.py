"""Choosing the models that hear and speak, and reading replies aloud."""

from typing import TYPE_CHECKING

from gillie.app import App
from gillie.core.errors import GillieError, NotFound
from gillie.core.events import ModelReplied, Receipt
from gillie.core.labels import NO_LABELS, PRIVATE, Labels
from gillie.core.records import Json
from gillie.models.local.catalogue import VOICE_DEFAULTS, VOICE_JOBS, VOICES, VoiceJob, find_voice
from gillie.models.local.children import missing_voice
from gillie.models.local.store import Store
from gillie.models.voice import audio

if TYPE_CHECKING:
    from gillie.models.local.pulling import OnProgress


def overview(app: App) -> Json:
    return {job: _standing(app, job) for job in VOICE_JOBS}


def _standing(app: App, job: VoiceJob) -> Json:
    store, model, problem = Store(app.environment), getattr(app.config().models, job), ""
    try:
        if model:
            app.voice.usable(job, PRIVATE if job == "transcription" else NO_LABELS)
    except GillieError as error:
        problem = str(error)
    if job == "transcription" and model and not audio.can_decode():
        problem = problem or audio.NO_FFMPEG
    offers = [
        {
            "name": entry.name,
            "download_bytes": entry.download_bytes,
            "installed": store.has(entry),
            "recommended": entry.name in VOICE_DEFAULTS,
        }
        for entry in VOICES
        if entry.job == job
    ]
    return {"model": model, "problem": problem, "local": offers, "unavailable": missing_voice()}


async def install(app: App, name: str, on_progress: "OnProgress") -> tuple[str, list[str]]:
    """Download a model and choose it. Gives its name, and what the owner has still to do."""
    from gillie.models.local.pulling import pull_voice

    if not (entry := find_voice(name)):
        known = ", ".join(each.name for each in VOICES)
        raise NotFound(f"Gillie has no voice model called {name[:80]}: choose from {known}.")
    pulled, setting = await pull_voice(entry, app.environment, on_progress), f"models.{entry.job}"
    if setting in app.config.fixed:
        return entry.name, [f"To use it, set GILLIE_MODELS_{entry.job.upper()} to {pulled.model}."]
    app.config.update({setting: pulled.model})
    problem = overview(app)[entry.job]["problem"]
    return entry.name, [problem] if problem else []


def reply(app: App, event_id: str) -> tuple[str, Labels]:
    """From the journal and not from the app, since its labels decide which model may read it."""
    event = app.journal.find(event_id)
    match event and event.payload:
        case ModelReplied(message=message) if event:
            return message.text, event.labels
        case Receipt(question=question) if event and question:
            return question.text, event.labels
    raise NotFound("That reply is no longer there: reload the page.")
