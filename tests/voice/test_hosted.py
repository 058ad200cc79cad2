import json
import wave

import pytest

from gillie.core.errors import GillieError, ModelError, TooLarge
from gillie.core.labels import PRIVATE, Label
from gillie.core.probes import Visit
from gillie.doctor.examine import examine
from gillie.models.voice import audio, prose
from gillie.models.voice.service import NoSpeech
from tests.support.voice import RECORDERS, beeps, espeak, recorded, sound, wordless

SENTENCE = "Water the plants."


def bills(kernel):
    return [(each.payload.role, each.payload.cost) for each in kernel.events("model.called")]


async def look(kernel, **how):
    probes = kernel.app.probes(Visit(marks=kernel.app.doctor.marks, **how))
    found = await examine([each for each in probes if each.check in ("transcription", "speech")])
    return {each["check"]: each["state"] for each in found}


@pytest.mark.parametrize("recorder", RECORDERS)
async def test_each_format_is_told_by_its_content_and_its_silence_is_not_sent(
    hosted, studio, tmp_path, recorder
):
    recording = recorded(espeak(SENTENCE), recorder, tmp_path)
    assert await hosted.app.voice.transcribe(recording, "application/octet-stream") == SENTENCE
    with pytest.raises(NoSpeech):
        await hosted.app.voice.transcribe(recorded(sound(lambda time: 0), recorder, tmp_path), "")
    [sent] = studio.sent("audio/transcriptions")
    name, content = sent["file"]
    if recorder == "Android":  # which providers do not take
        assert (name, content[:4]) == ("recording.wav", b"RIFF")
    else:
        assert (name, content) == (f"recording.{RECORDERS[recorder][0].replace('mp4', 'm4a')}", recording)


async def test_noise_and_a_wordless_answer_are_no_speech(hosted, studio):
    for recording in wordless().values():
        with pytest.raises(NoSpeech):
            await hosted.app.voice.transcribe(recording, "audio/wav")
    assert studio.seen == []
    studio.text = " . "
    with pytest.raises(NoSpeech):
        await hosted.app.voice.transcribe(beeps(), "audio/wav")


async def test_bad_recordings_are_refused_before_anything_is_sent(hosted, studio, tmp_path):
    too_long = audio.Sound(bytes(2 * 8000 * (audio.LONGEST_SECONDS + 2)), 8000).as_wav()
    for recording, kind, words in (
        (b"", GillieError, "no recording"),
        (b"#EXTM3U\nother.mp3\n", GillieError, r"no recording .*\(audio/x-test\)"),
        (b"OggS" + bytes(500), GillieError, "damaged"),
        (b"RIFF\0\0\0\0WAVEfmt ", GillieError, "damaged"),
        (b"OggS" + bytes(audio.LARGEST), TooLarge, "25 MB"),
        (too_long, TooLarge, "10 minutes"),
        (recorded(too_long, "telephone", tmp_path), TooLarge, "10 minutes"),
    ):
        with pytest.raises(kind, match=words):
            await hosted.app.voice.transcribe(recording, "audio/x-test")
    assert studio.seen == []


async def test_both_ways_are_billed_and_stop_at_the_daily_limit(hosted, studio):
    prices = {"custom:ear": {"minute": 0.5}, "mouth": {"characters": 50_000}}
    hosted.set(models__prices=prices, limits__day_dollars=0.5, voice__language="de", voice__speaker="sage")
    await hosted.app.voice.transcribe(beeps(), "audio/wav")
    assert (await hosted.app.voice.speak("Hello")).audio == studio.sound
    assert bills(hosted) == [("transcription", 0.25), ("speech", 0.25)]
    assert studio.sent("audio/transcriptions")[0]["language"] == "de"
    assert studio.sent("audio/speech") == [
        {"model": "mouth", "input": "Hello", "voice": "sage", "response_format": "mp3"}
    ]
    with pytest.raises(GillieError, match=r"limits\.day_dollars"):
        await hosted.app.voice.speak("Again")
    with pytest.raises(GillieError, match="input and output"):
        hosted.set(models__prices={"custom:ear": {"minuet": 1}})


async def test_routes_hold_for_recordings_and_for_what_is_read(hosted, studio):
    hosted.set(models__routes={"private": ["custom:scripted"], "health": ["custom:mouth", "custom:scripted"]})
    with pytest.raises(ModelError, match="may not see private content"):
        await hosted.app.voice.transcribe(beeps(), "audio/wav")
    with pytest.raises(ModelError, match="may not see private content"):
        await hosted.app.voice.speak("Your pulse", PRIVATE)
    assert studio.seen == []
    await hosted.app.voice.speak("Your pulse", health := frozenset({Label.HEALTH}))
    assert [each.labels for each in hosted.events("model.called")] == [health]
    assert hosted.app.models.line("chat", health, "custom:other") == ["custom:scripted"]


async def test_a_passing_fault_is_retried_and_others_name_the_setting(hosted, studio):
    studio.next = [(500, {"error": {"message": "Oops"}})]
    assert await hosted.app.voice.transcribe(beeps(), "audio/wav") == SENTENCE
    assert [bool(each.payload.error) for each in hosted.events("model.called")] == [True, False]
    for answer in ((404, b"Not found"), (200, b"<html>"), (200, {"text": None}), (400, {"error": "No"})):
        studio.next = [answer, answer]
        with pytest.raises(ModelError, match=r"`models\.transcription`"):
            await hosted.app.voice.transcribe(beeps(), "audio/wav")
        with pytest.raises(ModelError, match=r"`models\.speech`"):
            await hosted.app.voice.speak("Hello")


async def test_doctor_wants_proof(hosted, studio, monkeypatch):
    espeak(SENTENCE)
    assert await look(hosted) == {"transcription": "unknown", "speech": "unknown"}
    assert studio.seen == []
    studio.sound = wordless()["silence"]
    assert await look(hosted, model=True) == {"transcription": "failed", "speech": "failed"}
    assert await look(hosted) == {"transcription": "warning", "speech": "warning"}
    studio.text, studio.sound = "Good morning, this is a test.", beeps()
    assert await look(hosted, model=True) == await look(hosted) == {"transcription": "ok", "speech": "ok"}
    monkeypatch.setenv("PATH", "")
    assert (await look(hosted))["transcription"] == "warning"


async def test_what_is_missing_is_named_with_its_command(kernel, monkeypatch):
    async def refusal():
        with pytest.raises(ModelError) as caught:
            await kernel.app.voice.transcribe(beeps(), "audio/wav")
        return str(caught.value)

    assert await look(kernel) == {}
    assert "gillie model pull transcription" in await refusal()
    kernel.set(models__transcription="local:piper-en_US-john-medium")
    assert "no model for transcription" in await refusal()
    kernel.set(models__transcription="local:whisper-tiny")
    assert "gillie model pull whisper-tiny" in await refusal()
    assert await look(kernel) == {"transcription": "failed"}
    monkeypatch.setattr("gillie.models.local.children.find_spec", lambda name: None)
    assert "extra “voice”" in await refusal()


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("# Plan\n\n- **Call** [Ann](https://a.test/x?y=1) 🎉\n- [ ] `pay`", "Plan\nCall Ann\npay"),
        ("Run:\n```sh\nrm -r x\n```\nDone, see https://www.a.test/long/path.", "Run:\nDone, see a.test."),
        ("| day | high |\n| --- | --- |\n| Mon | 20° |", "day, high\nMon, 20°"),
        ("2 * 3 is *six*, and -4 is less", "2 * 3 is six, and -4 is less"),
    ],
)
def test_markdown_is_not_read_out(written, said):
    assert prose.parts(written) == [said]


@pytest.mark.parametrize("sentence", ["It rains at 7.30 today. ", "今天下雨，记得带伞。", "word ", "x"])
def test_long_text_comes_in_parts_that_lose_nothing(sentence):
    parts = prose.parts(text := sentence * 700)
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
    assert all(len(each) <= 600 and each.endswith(sentence.strip()) for each in parts)
    for refused in ("x" * (prose.LONGEST + 1), "```\ncode\n```", "🎉"):
        with pytest.raises(GillieError):
            prose.parts(refused)


def test_the_commands(gillie, studio, model, tmp_path):
    gillie.env |= studio.environment
    (tmp_path / "note.wav").write_bytes(beeps())
    assert gillie.json("voice", "transcribe", "note.wav") == {"text": SENTENCE}
    assert gillie.json("ask", "Please:", "--audio", "note.wav")["status"] == "done"
    assert f"Please:\n\n{SENTENCE}" in model.requests[-1]["messages"][-1]["content"]
    (tmp_path / "quiet.wav").write_bytes(wordless()["silence"])
    assert "No speech" in gillie.json("ask", "--audio", "quiet.wav", status=1)["error"]
    assert (gillie.run("ask").returncode, len(model.requests)) == (2, 1)

    said = gillie.run("voice", "say", "-", "--output", "out.wav", "--json", stdin="A sentence. " * 30)
    with wave.open(json.loads(said.stdout)["file"]) as file:
        assert file.getnframes() / file.getframerate() == 0.5 * len(studio.sent("audio/speech")) == 1
    assert "there already" in gillie.json("voice", "say", "Hi", "-o", "out.wav", status=1)["error"]
