"""Commands for speech, and for the agent's face."""

import io
import shutil
import subprocess
import sys
import tempfile
import wave
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import cyclopts

from gillie.cli.terminal import JsonFlag, opened, plain, print_json, read_input, tell
from gillie.core.errors import GillieError
from gillie.desk import face as faces
from gillie.desk import voice as voices
from gillie.home.files import storing
from gillie.models.voice import audio, prose

if TYPE_CHECKING:
    from gillie.app import App
    from gillie.models.voice.service import Spoken

voice = cyclopts.App(name="voice", help="Turn speech into text, and text into speech.")
face = cyclopts.App(name="face", help="Give Gillie another face.")

Dashed = cyclopts.Parameter(allow_leading_hyphen=True)

_PLAYERS = (("afplay",), ("ffplay", "-nodisp", "-autoexit", "-v", "quiet"), ("paplay",), ("aplay", "-q"))


@voice.default
async def status(*, json: JsonFlag = False) -> None:
    """Show which models hear and speak."""
    async with opened() as app:
        found = voices.overview(app)
    if json:
        print_json(found)
        return
    for job, each in found.items():
        print(
            plain(f"{job}: {each['model'] or 'none; run gillie model pull voice'} {each['problem']}".strip())
        )


@voice.command
async def transcribe(file: Annotated[Path, Dashed], /, *, json: JsonFlag = False) -> None:
    """Print what is said in a recording.

    Parameters
    ----------
    file
        WebM, Ogg, MP4, MP3, WAV, FLAC, AAC or AMR; or - for standard input.
    """
    async with opened() as app:
        text = await heard(app, file)
    if json:
        print_json({"text": text})
    else:
        print(plain(text))


async def heard(app: "App", file: Path) -> str:
    return await app.voice.transcribe(_start_of(file, audio.LARGEST + 1))


@voice.command
async def say(
    text: Annotated[str, Dashed],
    /,
    *,
    output: Annotated[Path | None, cyclopts.Parameter(name=("--output", "-o"))] = None,
    json: JsonFlag = False,
) -> None:
    """Speak a text.

    Parameters
    ----------
    text
        The words, or - to read them from standard input.
    output
        A new file for the sound, in place of playing it: WAV from a local voice, MP3 from a provider.
    """
    parts = prose.parts(read_input(4 * prose.LONGEST + 4) if text == "-" else text)
    if output and output.exists():
        raise GillieError(f"{output} is there already: name a new file.")
    player = () if output else _player()
    async with opened() as app:
        spoken = [await app.voice.speak(part) for part in parts]
    sound, form = _joined(spoken), spoken[0].format
    if output:
        with storing(output), output.open("xb") as file:
            file.write(sound)
        if output.suffix.lower() != f".{form.suffix}":
            tell(f"{output} holds {form.suffix.upper()}, whatever its name says.")
    else:
        _play(player, sound, form)
    if json:
        print_json({"file": output and str(output.absolute()), "media_type": form.media_type})


def _joined(spoken: Sequence["Spoken"]) -> bytes:
    """MP3 can simply be put end to end."""
    if len(spoken) == 1 or spoken[0].format is not audio.WAV:
        return b"".join(each.audio for each in spoken)
    with wave.open(whole := io.BytesIO(), "wb") as out:
        for number, each in enumerate(spoken):
            with wave.open(io.BytesIO(each.audio)) as part:
                if not number:
                    out.setparams(part.getparams()._replace(nframes=0))
                out.writeframes(part.readframes(len(each.audio)))
    return whole.getvalue()


def _player() -> tuple[str, ...]:
    if found := next((each for each in _PLAYERS if shutil.which(each[0])), None):
        return found
    raise GillieError("No program to play sound was found: install ffmpeg, or save it with --output FILE.")


def _play(player: tuple[str, ...], sound: bytes, form: audio.Format) -> None:
    if player[0] == "aplay" and form is not audio.WAV:  # it would play the bytes as noise
        raise GillieError("aplay plays only WAV: install ffmpeg, or save the sound with --output FILE.")
    with tempfile.TemporaryDirectory(prefix="gillie-") as folder:
        (path := Path(folder, f"speech.{form.suffix}")).write_bytes(sound)
        if subprocess.run([*player, path], stdin=subprocess.DEVNULL, capture_output=True).returncode:
            raise GillieError(f"{player[0]} could not play it: check the speakers, or use --output FILE.")


def _start_of(file: Path, limit: int) -> bytes:
    if str(file) == "-":
        return sys.stdin.buffer.read(limit)
    try:
        with file.open("rb") as opened_file:
            return opened_file.read(limit)
    except OSError as error:
        raise GillieError(f"{file} cannot be read ({error.strerror}): check the path.") from None


@face.default
async def show(*, json: JsonFlag = False) -> None:
    """Show which face Gillie has."""
    async with opened() as app:
        _tell_of(app, json)


@face.command(name="set")
async def choose(file: Path, /, *, json: JsonFlag = False) -> None:
    """Use a picture of your own. It is cut to a square."""
    async with opened() as app:
        await faces.choose(app, _start_of(file, faces.LARGEST + 1))
        _tell_of(app, json)


@face.command
async def draw(description: str, /, *, json: JsonFlag = False) -> None:
    """Have the model for images draw one."""
    async with opened() as app:
        await faces.draw(app, description)
        _tell_of(app, json)


@face.command
async def reset(*, json: JsonFlag = False) -> None:
    """Go back to the default face."""
    async with opened() as app:
        faces.reset(app)
        _tell_of(app, json)


def _tell_of(app: "App", as_json: bool) -> None:
    file = str(faces.place(app)) if faces.version(app) else None
    if as_json:
        print_json({"file": file})
    else:
        print(f"Gillie's face is {file}." if file else "Gillie has its default face.")
