"""Hearing and speaking, with the model that the settings name and as far as the labels allow."""

import asyncio
import base64
import json
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from gillie.core.errors import GillieError, ModelError
from gillie.core.events import ModelCalled
from gillie.core.labels import NO_LABELS, PRIVATE, Labels
from gillie.core.messages import Request, Usage
from gillie.core.records import well_formed
from gillie.models.endpoint import provider_of
from gillie.models.local.catalogue import VoiceJob
from gillie.models.local.store import Store
from gillie.models.local.worker import Worker
from gillie.models.router import Models
from gillie.models.voice import audio as recordings

if TYPE_CHECKING:
    from gillie.models.caller import Caller

_LOCAL_SECONDS = 1_800  # the largest model, with the longest recording, on a slow computer


class NoSpeech(GillieError):
    def __init__(self) -> None:
        super().__init__("No speech was heard in that recording: check the microphone, and say it again.")


class Spoken(NamedTuple):
    audio: bytes
    format: recordings.Format


class Voice:
    def __init__(self, models: Models, check_budget: Callable[[], None]) -> None:
        self.models, self._check_budget = models, check_budget
        self._workers = {
            "transcription": Worker("whisper_process", models.environment),
            "speech": Worker("piper_process", models.environment),
        }

    async def transcribe(
        self, audio: bytes, media_type: str = "", labels: Labels = PRIVATE, language: str = ""
    ) -> str:
        """What was said, which is never empty. Raises `NoSpeech`, or another `GillieError`."""
        name = self.usable("transcription", labels)
        if len(audio) > recordings.LARGEST:
            raise recordings.too_large()
        if not (form := recordings.format_of(audio)):
            kind = f" ({media_type[:60]})" if media_type and audio else ""
            raise GillieError(
                f"That is no recording that Gillie can read{kind}: "
                "send WebM, Ogg, MP4, MP3, WAV, FLAC, AAC or AMR."
            )
        sound = await recordings.decode(audio, form)
        silent = await asyncio.to_thread(sound.is_silent) if sound else False
        if silent:
            raise NoSpeech
        language = language or self.models.settings().voice.language
        if name.startswith("local:"):
            if not sound:
                raise GillieError(recordings.NO_FFMPEG)
            samples = base64.b64encode(sound.samples).decode()
            request = {"samples": samples, "rate": sound.rate, "language": language}
            text = (await self._here("transcription", name, request, labels))["text"]
        else:
            from gillie.models.voice import hosted

            if sound and not form.common:
                audio, form = sound.as_wav(), recordings.WAV
            seconds = sound.seconds if sound else 0
            text = await hosted.transcribe(await self._caller(name), audio, form, seconds, language, labels)
        if not any(map(str.isalnum, text)):
            raise NoSpeech
        return well_formed(text).strip()

    async def speak(self, text: str, labels: Labels = NO_LABELS) -> Spoken:
        """One of `prose.parts`."""
        name = self.usable("speech", labels)
        if name.startswith("local:"):
            answer = await self._here("speech", name, text, labels)
            return Spoken(base64.b64decode(answer["wav"]), recordings.WAV)
        from gillie.models.voice import hosted

        speaker = self.models.settings().voice.speaker
        return Spoken(*await hosted.speak(await self._caller(name), text, speaker, labels))

    def usable(self, job: VoiceJob, labels: Labels = NO_LABELS) -> str:
        """The model's name. Raises whatever would stop it that can be known without asking it."""
        name = self.models.only(job, labels)
        if provider_of(name).id == "local":
            Store(self.models.environment).voice(job, name)
        return name

    async def close(self) -> None:
        for worker in self._workers.values():
            await worker.close()

    async def _caller(self, name: str) -> "Caller":
        if not provider_of(name).on_this_computer:
            self._check_budget()
        return await self.models.reach.caller(name)

    async def _here(self, job: VoiceJob, name: str, request: object, labels: Labels) -> dict[str, str]:
        store, started = Store(self.models.environment), time.monotonic()
        entry = store.voice(job, name)
        folder = store.folder(entry)
        line = await self._workers[job].ask((str(folder),), json.dumps(request), _LOCAL_SECONDS)
        broken = f"could not be run: delete {folder}, then run `gillie model pull {entry.name}`."
        answer: dict[str, str] = json.loads(line) if line else {"error": broken}
        called = ModelCalled(
            role=job,
            model=name,
            usage=Usage(),
            cost=0,
            seconds=time.monotonic() - started,
            error="" if line else "It could not be run",
            local=True,
        )
        self.models.record(called, Request("", (), role=job, labels=labels))
        if "error" in answer:
            raise ModelError(f"{entry.name} {answer['error']}")
        return answer
