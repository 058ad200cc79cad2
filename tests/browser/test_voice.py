"""Dictation through Chromium's fake microphone, which plays what espeak-ng said over and over."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from gillie.models.local.catalogue import find_voice
from gillie.models.local.children import missing_voice
from gillie.models.voice.audio import Sound
from tests.support.browser import PHONE, launch
from tests.support.hub import Hub
from tests.support.product import eventually
from tests.support.relay import running_relay
from tests.support.scripted import Say, call
from tests.support.voice import beeps, espeak, local_voice, picture, studio  # noqa: F401

pytestmark = pytest.mark.timeout(300)

# What the page does with the microphone and the speaker, for the test to ask.
_WATCHING = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices), play = Audio.prototype.play;
navigator.mediaDevices.getUserMedia = async (wanted) => window.microphone = await open(wanted);
window.played = 0;
Audio.prototype.play = function () {
    if (!window.speaker) (window.speaker = this).addEventListener("ended", () => played++);
    return play.call(this);
};
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("microphone")
    said = espeak("Remind me in twenty minutes to call my sister.")
    (folder / "recording.wav").write_bytes(Sound(said[44:], 22_050).as_wav())  # with its true length
    microphone = f"--use-file-for-fake-audio-capture={folder / 'recording.wav'}"
    with sync_playwright() as playwright:
        yield launch(playwright, "--use-fake-device-for-media-stream", microphone)


@pytest.fixture
def provider(gillie, studio):  # noqa: F811
    gillie.env |= studio.environment
    return studio


def on_a_phone(visit, daemon, **options):
    app = visit(daemon, **PHONE, **{"permissions": ["microphone"]} | options)
    app.page.add_init_script(_WATCHING)
    return app


def dictate(app, seconds=3, then="Finish dictating"):
    app.press("Dictate")
    so_long = f"() => Number(document.querySelector('.recording time')?.innerText.slice(-2)) >= {seconds}"
    eventually(lambda: app.page.evaluate(so_long), 60)
    app.press(then)
    eventually(lambda: app.page.evaluate("() => !microphone.active"))


def has_played(app, count):
    eventually(lambda: app.page.evaluate("played") == count)


def width_of(image):
    return eventually(lambda: image.evaluate("(image) => image.naturalWidth"))


def test_dictation_goes_into_the_draft_and_a_failed_one_is_kept(provider, visit, gillie, model):
    app = on_a_phone(visit, gillie.serve()).sign_in()
    dictate(app, 0, then="Discard")
    app.box.fill("Please:")
    provider.next = [(400, {"error": {"message": "Not now"}})]
    dictate(app)
    app.alerts("Not now")
    assert app.audit() == []
    app.press("Try again")
    expect(app.box).to_have_value("Please: Water the plants.")
    first, second = provider.sent("audio/transcriptions")
    assert (first["file"][0], first, model.requests) == ("recording.webm", second, [])

    blocked = on_a_phone(visit, app.daemon, permissions=[]).sign_in()
    blocked.press("Dictate")
    blocked.alerts("microphone")


def test_replies_are_read_on_request_or_as_they_come(provider, visit, gillie, model):
    app = on_a_phone(visit, gillie.serve()).sign_in()
    model.say("**First.** " + "It goes on. " * 20, "Second.", call("read_file", path="diary.txt"), "Private.")
    app.say("One")
    app.press("Read aloud")
    has_played(app, 2)
    assert provider.sent("audio/speech")[0]["input"].startswith("First. It goes on.")
    app.go("settings/voice")
    app.field("Read replies aloud in this browser").check()
    app.go("chat")
    app.sees("First.")
    provider.sound = beeps(60)
    app.say("Two")
    eventually(lambda: app.page.evaluate("() => !speaker.paused"))
    assert app.audit() == []
    app.press("Stop reading")
    eventually(lambda: app.page.evaluate("() => speaker.paused"))

    app.daemon.http.patch("/api/settings", json={"models.routes": {"private": ["custom:scripted"]}})
    (gillie.workspace / "diary.txt").write_text("Dear diary")
    app.say("Three")
    app.alerts("may not see private content")
    assert [each["input"] for each in provider.sent("audio/speech")][2:] == ["Second."]


def test_a_picture_is_shown_and_any_face_shows_the_state(provider, visit, gillie, model, hold):
    app = on_a_phone(visit, gillie.serve()).sign_in()
    model.say(call("draw_picture", prompt="A <b>loch</b>", path="a & b.png"), "Here.")
    app.say("Draw a loch")
    assert width_of(app.page.get_by_alt_text("A <b>loch</b>")) == 64

    app.go("settings/voice")
    looks = "(faces) => faces.map((face) => face.querySelector('path.line').getAttribute('d'))"
    expect(app.page.locator(".faces svg.face")).to_have_count(3)
    assert len(set(app.page.locator(".faces .face").evaluate_all(looks))) == 3
    picker = app.page.locator("main [type=file]")
    picker.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": b"no picture"})
    app.alerts("no picture")
    picker.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": picture()})
    face = app.page.locator(".bar .face img")
    assert width_of(face) == 256
    rings = "(faces) => faces.map((face) => getComputedStyle(face, '::before').borderColor)"
    expect(app.page.locator(".faces .face img")).to_have_count(3)
    assert len(set(app.page.locator(".faces .face").evaluate_all(rings))) == 3
    assert app.audit() == []
    uploaded = face.get_attribute("src")
    app.fill({"Or describe one": "An otter"})
    app.press("Draw it")
    expect(face).not_to_have_attribute("src", uploaded)

    model.say(Say("One moment.", calls=[call("delete_file", path="a & b.png")], hold=hold))
    app.daemon.send("Delete it")
    app.is_("working")
    hold.set()
    app.is_("waiting")
    app.press("Use the default face")
    expect(app.page.locator(".bar svg.face")).to_have_attribute("data-mood", "waiting")


def test_a_voice_is_downloaded_in_settings(visit, gillie, tmp_path):
    if reason := missing_voice():
        pytest.skip(reason)
    espeak("It must be installed.")
    hub, entry = Hub(), find_voice("en_US-john-medium")
    hub.publish(entry, b"no model")
    gillie.env |= hub.environment(tmp_path)
    try:
        app = on_a_phone(visit, gillie.serve()).sign_in()
        expect(app.box).to_be_visible()
        expect(app.button("Dictate")).to_have_count(0)
        app.go("settings/voice")
        app.press("Download whisper-tiny")
        app.alerts("The model hub refused")
        app.press(f"Download {entry.name}")
        app.sees("In use")
    finally:
        hub.close()
    app.press("Hear a sample")
    app.alerts("could not be run")


def test_a_phone_behind_a_relay_dictates_listens_and_sees(provider, visit, gillie, model, tmp_path):
    (tmp_path / "face.png").write_bytes(picture())
    gillie.json("face", "set", "face.png")
    with running_relay(tmp_path / "relay", "--address-rate", "0") as relay:
        code = gillie.json("device", "invite", "--relay", relay.url, "--phone", "--name", "laptop")["code"]
        gillie.serve()
        phone = on_a_phone(visit, None, address=relay.url)
        phone.page.goto(code)
        phone.field("Name of this phone").fill("Pixel")
        phone.press("Pair")
        expect(phone.page.get_by_role("switch")).to_be_visible(timeout=60_000)
        phone.go("chat")
        dictate(phone)
        expect(phone.box).to_have_value("Water the plants.")
        model.say(call("draw_picture", prompt="A fern", path="fern.png"), "Here.")
        phone.press("Send")
        phone.press("Read aloud")
        has_played(phone, 1)
        assert width_of(phone.page.get_by_alt_text("A fern")) == 64
        assert width_of(phone.page.locator(".bar .face img")) == 256
        phone.context.close()


@pytest.mark.alone
def test_the_real_whisper_takes_dictation_and_the_real_piper_answers(visit, gillie, local_voice):  # noqa: F811
    gillie.env |= local_voice
    app = on_a_phone(visit, gillie.serve()).sign_in()
    dictate(app, 9)
    expect(app.box).to_have_value(re.compile("minutes", re.IGNORECASE), timeout=120_000)
    app.press("Send")
    app.press("Read aloud")
    has_played(app, 1)
