"""Recordings: what format one has, its samples, and whether anything can be heard in it."""

import array
import asyncio
import contextlib
import io
import re
import shutil
import subprocess
import sys
import tempfile
import wave
from pathlib import Path
from typing import NamedTuple

from gillie.core.errors import GillieError, TooLarge
from gillie.core.values import frozen
from gillie.home.files import storing

LARGEST = 25_000_000  # bytes, as at OpenAI
LONGEST_SECONDS = 600
RATE = 16_000
NO_FFMPEG = (
    "Reading any recording but WAV needs the program ffmpeg: install it, as with `apt install ffmpeg`."
)

_DECODING_SECONDS = 60
_QUIET = 30  # the mean of a frame's samples, of 32,768: about 60 dB under the loudest
_ABOVE_THE_ROOM, _LEAST_FRAMES = 1.6, 4


class Format(NamedTuple):
    suffix: str
    media_type: str
    demuxer: str  # ffmpeg's name for it
    mark: bytes
    common: bool = True  # providers take it as it is


WAV = Format("wav", "audio/wav", "wav", rb"RIFF.{4}WAVE")
_FORMATS = (
    WAV,
    Format("webm", "audio/webm", "matroska", rb"\x1a\x45\xdf\xa3"),
    Format("ogg", "audio/ogg", "ogg", rb"OggS"),
    Format("m4a", "audio/mp4", "mov", rb".{4}ftyp"),
    Format("flac", "audio/flac", "flac", rb"fLaC"),
    Format("amr", "audio/amr", "amr", rb"#!AMR", common=False),
    Format("aac", "audio/aac", "aac", rb"\xff[\xf0\xf1\xf8\xf9]", common=False),
    Format("mp3", "audio/mpeg", "mp3", rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]"),
)


@frozen
class Sound:
    samples: bytes  # one channel, 16 bits, the low byte first
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / 2 / self.rate

    def as_wav(self) -> bytes:
        with wave.open(file := io.BytesIO(), "wb") as out:
            out.setparams((1, 2, self.rate, 0, "NONE", ""))
            out.writeframes(self.samples)
        return file.getvalue()

    def is_silent(self) -> bool:
        """A steady hum or hiss counts too: speech rises above the room it is spoken in."""
        values, size = array.array("h", self.samples), self.rate // 32
        if sys.byteorder == "big":
            values.byteswap()
        frames = (values[start : start + size : 3] for start in range(0, len(values) - size, size))
        levels = sorted(sum(map(abs, frame)) / len(frame) for frame in frames)
        if len(levels) < _LEAST_FRAMES:
            return True
        return levels[-_LEAST_FRAMES] < max(_QUIET, _ABOVE_THE_ROOM * levels[len(levels) // 10])


def too_large() -> TooLarge:
    return TooLarge(f"A recording may have {LARGEST // 10**6} MB: send it in shorter parts.")


def format_of(data: bytes) -> Format | None:
    """By content: chat apps often give no type, or the wrong one."""
    return next((each for each in _FORMATS if re.match(each.mark, data, re.DOTALL)), None)


def can_decode() -> bool:
    return bool(shutil.which("ffmpeg"))


async def decode(data: bytes, form: Format) -> Sound | None:
    """None where that needs ffmpeg, and there is none."""
    sound = await asyncio.to_thread(_plain_wav, data) if form is WAV else None
    if sound is None and can_decode():
        sound = Sound(await _ffmpeg(data, form), RATE)
    if sound and sound.seconds > LONGEST_SECONDS:
        raise TooLarge(f"A recording may last {LONGEST_SECONDS // 60} minutes: send it in shorter parts.")
    return sound


def _plain_wav(data: bytes) -> Sound | None:
    with contextlib.suppress(wave.Error, EOFError, RuntimeError), wave.open(io.BytesIO(data)) as file:
        if (file.getnchannels(), file.getsampwidth()) == (1, 2) and 8_000 <= file.getframerate() <= 48_000:
            samples = file.readframes(len(data) // 2)  # one that was piped has no true length in its head
            return Sound(samples[: len(samples) // 2 * 2], file.getframerate()) if samples else None
    return None


async def _ffmpeg(data: bytes, form: Format) -> bytes:
    """The format is fixed, so that no playlist can name other files. MP4 cannot be read from a pipe."""
    with storing(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory(prefix="gillie-") as folder:
        (path := Path(folder, "recording")).write_bytes(data)
        child = await asyncio.create_subprocess_exec(
            *("ffmpeg", "-nostdin", "-v", "quiet", "-protocol_whitelist", "file", "-f", form.demuxer),
            *("-i", path, "-map", "0:a:0", "-t", str(LONGEST_SECONDS + 1), "-fs", str(LARGEST)),
            *("-ac", "1", "-ar", str(RATE), "-f", "s16le", "-"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        try:
            samples, _ = await asyncio.wait_for(child.communicate(), _DECODING_SECONDS)
        except TimeoutError:
            samples = b""
        finally:
            if child.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    child.kill()
                await child.communicate()
    if child.returncode or not samples:
        raise GillieError("That recording is damaged, or holds no sound: record it again.")
    return samples
