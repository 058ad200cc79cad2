"""Whether Gillie hears and speaks. Only use proves that: a recent one, or one that the owner asks for."""

import asyncio
import shutil
import subprocess
from collections.abc import Callable
from functools import partial

from gillie.core.errors import GillieError
from gillie.core.events import Event, ModelCalled
from gillie.core.labels import NO_LABELS, PRIVATE
from gillie.core.probes import Finding, Probe, Visit
from gillie.models.local.catalogue import VOICE_JOBS, VoiceJob
from gillie.models.probes import TRIAL_SECONDS
from gillie.models.voice import audio
from gillie.models.voice.service import Voice

SENTENCE = "Good morning, this is a test of the microphone."

LastCall = Callable[[str], Event | None]


def probes(voice: Voice, visit: Visit, last_call: LastCall) -> list[Probe]:
    chosen = voice.models.settings().models
    return [
        Probe(job, partial(_look, voice, job, visit, last_call), seconds=TRIAL_SECONDS)
        for job in VOICE_JOBS
        if getattr(chosen, job)
    ]


async def _look(voice: Voice, job: VoiceJob, visit: Visit, last_call: LastCall) -> Finding:
    try:
        name = voice.usable(job, PRIVATE if job == "transcription" else NO_LABELS)
        if not name.startswith("local:"):
            await voice.models.reach.endpoint(name)  # which needs its key
    except GillieError as error:
        return Finding("failed", str(error), "missing")
    try:
        tried = await (_speaks if job == "speech" else _hears)(voice, name) if visit.model else None
    except GillieError as error:
        last = last_call(name)
        visit.marks[job] = {"disproved": last and last.id}
        return Finding("failed", str(error), "unavailable")
    if job == "transcription" and not audio.can_decode():
        more = "" if name.startswith("local:") else " Until then, silence is sent to the provider too."
        return Finding("warning", audio.NO_FFMPEG + more, "missing")
    return tried or _by_use(name, last_call(name), (visit.marks.get(job) or {}).get("disproved"))


def _by_use(name: str, last: Event | None, disproved: str | None) -> Finding:
    if not last or not isinstance(last.payload, ModelCalled) or last.payload.error == "Stopped":
        return Finding(
            "unknown", f"{name} was not used lately: use it, or run `gillie doctor --model`.", "untried"
        )
    if last.payload.error or last.id == disproved:
        return Finding("warning", f"The last request to {name} failed: run `gillie doctor --model`.", "error")
    return Finding("ok", f"{name} answered its last request.")


async def _speaks(voice: Voice, name: str) -> Finding:
    sound = await audio.decode(*await voice.speak(SENTENCE))
    if sound and sound.is_silent():
        raise GillieError(f"{name} gave only silence: choose another for `models.speech`.")
    return Finding("ok", f"{name} spoke a sentence.")


async def _hears(voice: Voice, name: str) -> Finding | None:
    """None where nothing here can speak to it."""
    if shutil.which("espeak-ng"):
        command = ["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", SENTENCE]
        recording = (await asyncio.to_thread(subprocess.run, command, capture_output=True)).stdout
    elif voice.models.settings().models.speech:
        recording = (await voice.speak(SENTENCE)).audio
    else:
        return None
    heard = await voice.transcribe(recording, language="en")
    if sum(word in heard.lower() for word in ("morning", "test", "microphone")) < 2:
        raise GillieError(
            f"{name} did not understand a plain sentence: choose another for `models.transcription`."
        )
    return Finding("ok", f"{name} understood a spoken sentence.")
