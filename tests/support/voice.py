"""Sounds for tests, a provider with OpenAI's audio and image routes, and the real local models."""

import array
import base64
import email
import io
import json
import math
import os
import random
import shutil
import subprocess
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from PIL import Image

from gillie.core.errors import ModelError
from gillie.models.local.catalogue import VOICE_DEFAULTS, find_voice
from gillie.models.local.pulling import pull_voice
from gillie.models.voice.audio import RATE, Sound
from tests.support.llama import MODELS, _wait

# What records each, and how ffmpeg makes the same. A browser's has no length in its head.
RECORDERS = {
    "Chrome": ("webm", "-c:a", "libopus", "-live", "1"),
    "Telegram": ("ogg", "-c:a", "libopus", "-b:a", "24k"),
    "Safari": ("mp4", "-c:a", "aac", "-movflags", "frag_keyframe+empty_moov"),
    "voice memo": ("m4a", "-c:a", "aac"),
    "voicemail": ("mp3", "-ar", "22050"),
    "telephone": ("wav", "-c:a", "pcm_mulaw", "-ar", "8000"),
    "Android": ("aac",),
    "studio": ("flac", "-ac", "2"),
}


def _run(program, *arguments, given=b""):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH")
    return subprocess.run([program, *arguments], input=given, capture_output=True, check=True).stdout


@cache
def espeak(sentence, voice="en-us"):
    return _run("espeak-ng", "-v", voice, "-s", "140", "--stdout", sentence)


def recorded(wav, recorder, folder):
    suffix, *options = RECORDERS[recorder]
    _run("ffmpeg", "-y", "-i", "-", *options, path := folder / f"recording.{suffix}", given=wav)
    return path.read_bytes()


def sound(sample, seconds=2):
    values = array.array("h", (int(sample(n / RATE)) for n in range(int(seconds * RATE))))
    return Sound(values.tobytes(), RATE).as_wav()


def wordless():
    chance = random.Random(1)
    return {
        "silence": sound(lambda time: 0),
        "hiss": sound(lambda time: chance.gauss(0, 900)),
        "hum": sound(lambda time: 4000 * math.sin(2 * math.pi * 100 * time)),
        "click": sound(lambda time: 20_000 * (1 < time < 1.01)),
    }


def beeps(seconds=1):
    """No speech, though it rises and falls like it."""
    return sound(lambda time: 9000 * math.sin(2 * math.pi * 880 * time) * (time % 0.5 < 0.25), seconds)


def picture(form="PNG", size=(64, 48), colour="teal", **options):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), form, **options)
    return file.getvalue()


class Studio:
    """`seen` has each request's route and fields. `next` is a queue of a status and a body to answer with."""

    def __init__(self):
        self.seen, self.next = [], []
        self.text, self.sound, self.picture = "Water the plants.", beeps(0.5), picture()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.studio = self
        self._server.handle_error = lambda request, address: None
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def sent(self, route):
        return [fields for path, fields in self.seen if path == f"/v1/{route}"]

    def answer(self, path):
        if path == "/v1/audio/transcriptions":
            return {"text": self.text, "usage": {"type": "duration", "seconds": 30}}
        if path == "/v1/images/generations":
            return {"data": [{"b64_json": base64.b64encode(self.picture).decode()}]}
        return self.sound

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        studio, kind = self.server.studio, self.headers["Content-Type"]
        data = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1/chat/completions":
            return self._pass_on(studio.chat_url, data)
        studio.seen.append((self.path, json.loads(data) if "json" in kind else _form(kind, data)))
        status, body = studio.next.pop(0) if studio.next else (200, studio.answer(self.path))
        return self._send(status, body if isinstance(body, bytes) else json.dumps(body).encode())

    def _pass_on(self, url, data):
        """To the scripted model, since one provider has one address."""
        self._send(200, httpx2.post(f"{url}/chat/completions", content=data, trust_env=False).content)

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _form(kind, data):
    fields = {}
    for part in email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + data).get_payload():
        name, value = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
        fields[name] = (part.get_filename(), value) if part.get_filename() else value.decode()
    return fields


@pytest.fixture
def studio(model):
    running = Studio()
    running.chat_url = model.url
    running.environment = {
        "GILLIE_BASE_URL": running.url,
        "GILLIE_MODELS_TRANSCRIPTION": "custom:ear",
        "GILLIE_MODELS_SPEECH": "custom:mouth",
        "GILLIE_MODELS_IMAGES": "custom:painter",
    }
    yield running
    running.close()


@pytest.fixture(scope="session")
def local_voice():
    """The environment entries that select the real Whisper and Piper."""
    store = {"GILLIE_MODELS": str(MODELS)}
    try:
        ear, mouth = (
            _wait(pull_voice(find_voice(name), os.environ | store, lambda progress: None)).model
            for name in VOICE_DEFAULTS
        )
    except ModelError as error:
        pytest.skip(f"Whisper and Piper cannot be had: {error}")
    return store | {"GILLIE_MODELS_TRANSCRIPTION": ear, "GILLIE_MODELS_SPEECH": mouth}
