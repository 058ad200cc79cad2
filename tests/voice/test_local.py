"""The real Whisper and Piper."""

import contextlib
import re
from datetime import UTC, datetime

import psutil
import pytest

from gillie.core.errors import ModelError
from gillie.models.voice import audio
from gillie.models.voice.service import NoSpeech
from tests.support.doctor import checks
from tests.support.kernel import until
from tests.support.llama import small_model  # noqa: F401
from tests.support.product import Gillie
from tests.support.voice import RECORDERS, beeps, espeak, recorded, wordless

pytestmark = [pytest.mark.alone, pytest.mark.timeout(1800)]

REQUEST = "Remind me in twenty minutes to call my sister."


@pytest.fixture
async def voice(kernel, local_voice):
    kernel.env |= local_voice
    await kernel.restart()
    return kernel.app.voice


def children():
    living = (each for each in psutil.Process().children() if each.status() != "zombie")
    return [each for each in living if re.search("whisper_process|piper_process", str(each.cmdline()))]


def test_a_sentence_spoken_by_espeak_sets_a_reminder(tmp_path, local_voice, small_model):  # noqa: F811
    """Nothing is scripted: a voice note's format, the real Whisper, and the real embedded model."""
    gillie = Gillie(tmp_path)
    gillie.env |= local_voice | small_model
    (tmp_path / "note.ogg").write_bytes(recorded(espeak(REQUEST), "Telegram", tmp_path))
    try:
        before = datetime.now(UTC).timestamp()
        outcome = gillie.json("ask", "--audio", "note.ogg", timeout=900)
        after = datetime.now(UTC).timestamp()
        [reminder] = gillie.json("todo", "list")
    finally:
        gillie.close()
    assert [(each["tool"], each["outcome"]) for each in outcome["receipts"]] == [("remind", "verified")]
    assert "call" in reminder["text"].lower()
    assert before - 60 <= datetime.fromisoformat(reminder["due"]).timestamp() - 20 * 60 <= after + 60


async def test_whisper_hears_each_format_and_invents_nothing(voice, tmp_path):
    for recorder in RECORDERS:
        heard = await voice.transcribe(recorded(espeak(REQUEST), recorder, tmp_path), "")
        assert re.search("(20|twenty) minutes", heard), (recorder, heard)
    for recording in (*wordless().values(), beeps(5)):
        with pytest.raises(NoSpeech):
            await voice.transcribe(recording, "audio/wav")
    with pytest.raises(ModelError, match=r"`voice\.language`"):
        await voice.transcribe(espeak(REQUEST), language="xx")


async def test_the_hint_for_simplified_chinese_is_never_taken_for_speech(voice):
    """Whisper does not understand espeak-ng's Mandarin, which is when it repeats a hint."""
    with contextlib.suppress(NoSpeech):
        heard = await voice.transcribe(espeak("你好，今天天气很好，我们去北京。", "cmn"), language="zh")
        assert "普通话" not in heard


async def test_a_recording_longer_than_whispers_window_is_heard_to_its_end(voice):
    days = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
    jobs = ("clean the kitchen", "visit the doctor", "read the newspaper", "walk in the park")
    text = " ".join(
        f"When it is {day}, I would like to {jobs[n % 4]} in the morning, "
        f"and {jobs[n % 3 - 3]} in the evening."
        for n, day in enumerate(days)
    )
    recording = espeak(text)
    assert (await audio.decode(recording, audio.WAV)).seconds > 40
    heard = await voice.transcribe(recording)
    found = re.findall("|".join(days), heard)
    # Processors round differently, so one may be misheard.
    assert found == [day for day in days if day in found], heard
    assert len(found) >= 6, heard


async def test_what_piper_says_whisper_understands(voice):
    """A voice never says a thing the same way twice, so most of the words must do."""
    spoken = await voice.speak("Good morning. The weather is cold today, so bring a jacket and an umbrella.")
    heard = (await voice.transcribe(spoken.audio, language="en")).lower()
    assert (
        sum(word in heard for word in ("morning", "weather", "cold", "today", "jacket", "umbrella")) >= 4
    ), heard
    with pytest.raises(ModelError, match="cannot read Chinese"):
        await voice.speak("今天下雨，记得带伞。")
    assert (await voice.speak("-w out.wav [[h@l'oU]] <b>\x01 $HOME")).format is audio.WAV


async def test_the_children_end_when_idle_and_come_back(voice, kernel):
    kernel.env["GILLIE_LOCAL_IDLE_SECONDS"] = "1"
    for _ in range(2):
        await voice.speak("Hello")
        assert "minutes" in await voice.transcribe(espeak(REQUEST))
        await until(lambda: not children(), 60)
    kernel.env["GILLIE_LOCAL_IDLE_SECONDS"] = "300"
    await voice.speak("Hello")
    assert len(children()) == 1
    await kernel.restart()
    assert children() == []


def test_a_pull_chooses_both_and_doctor_proves_them(gillie, local_voice):
    gillie.env["GILLIE_MODELS"] = local_voice["GILLIE_MODELS"]
    assert gillie.json("model", "pull", "voice")["configured"]
    found = checks(gillie, "--model")
    assert found["transcription"] == ("ok", "local:whisper-base understood a spoken sentence.")
    assert found["speech"][0] == "ok"
