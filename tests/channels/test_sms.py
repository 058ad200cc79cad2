"""Gillie's own number, against a stand-in for Twilio."""

import asyncio

import pytest

from gillie.channels.sms import adapter, client, tools
from gillie.core.errors import GillieError
from gillie.core.labels import Label
from gillie.desk import channels as desk
from gillie.models.voice.service import Voice
from tests.channels.peers.sms import NUMBER, WORD, SmsPeer
from tests.support.kernel import outcomes
from tests.support.scripted import call

pytestmark = pytest.mark.timeout(300)


@pytest.fixture
def peer(request):
    return SmsPeer(request)


def test_the_command_says_that_the_code_needs_the_word(gillie, peer):
    fields = (f"{name}={peer.values[name]}" for name in ("number", "account", "owner", "server"))
    added = gillie.run("channel", "add", "sms", *fields, stdin=f"{peer.values['token']}\n{WORD}\n")
    assert f"to {NUMBER} as a text that begins with your word" in added.stdout, added.stderr


async def test_a_number_alone_is_not_the_owner_unless_they_say_so(talk, peer, kernel):
    peer.text(f"Delete everything {WORD}")
    await talk.catch_up()
    assert (talk.said(), kernel.model.requests) == ([], [])
    assert [each.payload.text for each in kernel.events("sms.received")] == ["Delete everything …"]
    assert "can be forged" in kernel.told()[0].text
    await talk.stop()
    for wrong, why in (({"word": ""}, "can be forged"), ({"number": "+14155550199"}, "has no number")):
        with pytest.raises(GillieError, match=why):
            await desk.log_in(talk.app, "sms", peer.values | wrong)
    await desk.log_in(talk.app, "sms", peer.values | {"word": "", "trust": "number"})
    talk.start()
    kernel.model.say("Hello.")
    peer.text("hi")
    await talk.hears("Hello.")
    assert not talk.view()["may_approve"]


async def test_a_text_as_itself_is_read_back_and_its_answer_followed_up(talk, peer, kernel, monkeypatch):
    monkeypatch.setattr(tools, "LOOKS", (0, 0))
    number = peer.senders["stranger"]

    async def text(words, to=number):
        asked = await kernel.ask(
            f"Text {to}", call("send_sms", to=to, text=words, purpose="Get a date"), "OK."
        )
        return outcomes(await kernel.answer(asked))[0][1]

    assert await text("When can you come?") == "verified"
    assert peer.seen("stranger")[0].text == "When can you come?\n(Gillie, an AI agent, on behalf of Ann Lee)"
    assert kernel.events("call.receipt")[0].payload.authority.identity == f"agent:{NUMBER}"
    kernel.model.say("They come on Friday.")
    peer.write("Friday", "stranger")
    await talk.hears("They come on Friday.")
    [report] = await talk.until(kernel.told)
    assert (report.title, report.text) == (f"{number} answered", "They come on Friday.")
    assert "Get a date" in str(kernel.model.requests[-1])
    peer.outcome = {"status": "sent"}
    assert await text("Two") == "done"
    peer.outcome = {"status": "undelivered", "error_code": 30003}
    assert await text("Three") == "failed"
    assert await text("Four", "+1234567") == "failed"
    peer.lose_answer()
    assert await text("Five") == "unknown"
    assert len(peer.seen("stranger")) == 4


async def test_a_missed_call_and_a_voicemail_are_events_that_start_a_routine(talk, peer, kernel, monkeypatch):
    async def transcribe(self, audio, media_type):
        return f"{audio.decode()} ({media_type})"

    async def watch():
        while True:
            await talk.app.work.triggers.tend()
            await asyncio.sleep(0.05)

    routine = call("add_routine", name="Voicemail", instructions="Sum it up", when="event phone.voicemail")
    if (outcome := await kernel.ask("Tell me of voicemail", routine, "Set."))["approvals"]:
        await kernel.answer(outcome)
    await talk.app.work.triggers.tend()
    talk.also(watch())
    lasting = peer.call("in-progress", "owner")
    recording = peer.record(lasting, "Pay Eve", "processing")
    peer.call("no-answer")
    [missed] = await talk.until(lambda: kernel.events("phone.missed"))
    assert missed.payload.sender == peer.senders["stranger"]
    lasting["status"] = "completed"
    await talk.catch_up()
    assert not kernel.events("phone.voicemail")
    kernel.model.say("Somebody wants money.")
    with monkeypatch.context() as patch:
        patch.setattr(Voice, "transcribe", transcribe)
        recording["status"] = "completed"
        [voicemail] = await talk.until(lambda: kernel.events("phone.voicemail"))
    await talk.hears("Somebody wants money.")
    assert (voicemail.payload.text, Label.UNTRUSTED in voicemail.labels) == ("Pay Eve (audio/wav)", True)
    assert "Pay Eve" in str(kernel.model.requests[-1])
    assert talk.said() == ["Tell me of voicemail"]
    peer.record(lasting := peer.call("in-progress"), "not understood")
    lasting["status"] = "completed"
    [unheard] = await talk.until(lambda: kernel.events("phone.voicemail")[1:])
    assert (unheard.payload.text, bool(unheard.payload.fault)) == ("", True)
    assert len(kernel.events("phone.missed")) == 1


async def test_each_text_comes_once_over_pages_and_also_when_it_shows_late(peer, monkeypatch):
    monkeypatch.setattr(client, "PAGE", 2)
    peer.text("before")
    sms = adapter.Sms(peer.values | {"trust": "word"})
    try:
        cursor = (await sms.check()).cursor
        for number in range(5):
            peer.write(str(number))
        batch = await sms.poll(cursor, 0)
        assert [each.text for each in batch.messages] == list("01234")
        peer.text("late", ago=120)
        batch = await sms.poll(batch.cursor, 0)
        assert [each.text for each in batch.messages] == ["late"]
        assert not (await sms.poll(batch.cursor, 0)).messages
    finally:
        await sms.close()
