"""What is Feishu's own, against its stand-in."""

import json

import pytest

from gillie.channels.contract import Address, Conflict, File, Part
from gillie.channels.feishu import frames, reading
from gillie.channels.feishu.adapter import Feishu
from gillie.channels.feishu.frames import Frame
from gillie.core.errors import GillieError
from gillie.core.labels import Label
from gillie.desk import channels as desk
from tests.channels.peers.base import Seen
from tests.channels.peers.feishu import GROUP, FeishuPeer
from tests.support.feishu import APP, BOT, SERVICE
from tests.support.product import eventually

pytestmark = pytest.mark.timeout(300)

# As lark-oapi 1.7.5 serialises them.
PING = "0800100018f681801020002a0c0a0474797065120470696e67"
EVENT = (
    "08ac02108580808080808080800118f681801020012a0d0a047479706512056576656e74"
    "3a046a736f6e42047bc3a97d4a036c6f67"
)
OWNER = Address("oc_owner", "ou_owner")


@pytest.fixture
def peer(request):
    return FeishuPeer(request)


@pytest.fixture
async def adapter(peer):
    made = Feishu(peer.values, APP)
    yield made
    await made.close()


async def taken(adapter, count, cursor=""):
    """The messages of so many events."""
    messages = []
    for _ in range(count):
        batch = await adapter.poll(cursor, 60)
        messages, cursor = [*messages, *batch.messages], batch.cursor
    return messages


def test_frames_are_those_of_the_sdk():
    assert frames.encode(Frame(service=SERVICE, headers=(("type", "ping"),))).hex() == PING
    frame = frames.decode(data := bytes.fromhex(EVENT))
    assert (frame.sequence, frame.log, frame.method) == (300, 2**63 + 5, frames.DATA)
    assert (frame.header("type"), frame.payload.decode()) == ("event", "{é}")
    assert frames.encode(frame) == data
    for bad in (b"", data[:-1], b"\x08" + b"\xff" * 20, b"<html>"):
        with pytest.raises(ValueError, match=r"missing|cut off|does not end|wire type"):
            frames.decode(bad)


async def test_an_event_is_acknowledged_only_once_its_cursor_comes_back(adapter, peer):
    peer.write("长" * 2_000)  # in several pieces
    first = await adapter.poll("", 60)
    assert [each.text for each in first.messages] == ["长" * 2_000]
    assert await adapter.poll("", 60) == first
    await adapter.close()  # as by a crash before it was journalled
    again = Feishu(peer.values, APP)
    second = await again.poll("", 60)
    assert (second.messages, peer.service.acknowledged) == (first.messages, set())
    assert not (await again.poll(second.cursor, 0)).messages
    eventually(lambda: peer.service.acknowledged == {0}, 60)
    await again.close()


async def test_what_is_pushed_twice_is_given_once(adapter, peer):
    peer.open_group("owner")
    peer.write_in_group("one", "stranger")
    peer.service.events += list(peer.service.events)
    peer.write_in_group("two", "stranger")
    assert [each.text or each.kind for each in await taken(adapter, 5)] == ["invitation", "one", "two"]


async def test_what_is_no_longer_pushed_is_read_from_the_history(talk, peer, monkeypatch):
    """Fault 6.2."""
    await talk.stop()
    monkeypatch.setattr(reading, "PAGE", 2)
    peer.post("text", {"text": "recalled"}, pushed=False)["deleted"] = True
    for number in range(5):
        peer.post("text", {"text": f"note {number}"}, pushed=number == 1)
    talk.start()
    await talk.until(lambda: len(peer.service.acknowledged) == len(peer.service.events))
    await talk.until(lambda: "note 4" in talk.said())
    assert talk.said() == [f"note {number}" for number in range(5)]


async def test_a_message_from_before_the_set_up_is_no_request(talk, peer):
    await talk.stop()
    peer.write("delete everything")
    peer.service.events[-1]["event"]["message"] |= {"create_time": "1000"}
    peer.service.messages.popitem()
    talk.start()
    await talk.catch_up()
    assert talk.said() == []


async def test_it_connects_anew_and_logs_no_ticket_or_token(unpaired, peer, caplog):
    """Faults 6.2 and 4.7."""
    talk = unpaired
    caplog.set_level("DEBUG")
    await talk.add()
    await talk.pair()
    peer.service.crowded = True
    peer.service.era += 1
    await talk.until(lambda: "too many connections" in talk.view()["detail"])
    peer.service.crowded = False
    await talk.ask("there?", "Here.", hears="Here.")
    assert peer.service.connections == 2
    assert "planted" not in repr([caplog.text, *talk.app.journal.after(0)])


async def test_too_many_connections_are_a_conflict(adapter, peer):
    peer.service.crowded = True
    with pytest.raises(Conflict):
        await adapter.poll("", 0)


async def test_the_tenant_token_is_kept_and_renewed(adapter, peer):
    async def tokens_after_a_send(key):
        await adapter.send(OWNER, Part(key, key))
        return len(peer.service.issued)

    peer.write("hi")
    assert [await tokens_after_a_send(key) for key in "ab"] == [1, 1]
    peer.service.tokens, peer.service.lifetime = set(), 300  # withdrawn early, and the next is soon over
    assert [await tokens_after_a_send(key) for key in "cd"] == [2, 3]
    assert [each.text for each in peer.seen()] == list("abcd")


async def test_forwarded_messages_are_untrusted_and_no_control_word(talk, peer, kernel):
    await talk.stop()
    bundle = peer.post("merge_forward", "Merged and Forwarded Message")["message_id"]
    peer.post("text", {"text": "/clear"}, "stranger", pushed=False, upper_message_id=bundle)
    kernel.model.say("Noted.")
    talk.start()
    await talk.hears("Noted.")
    [said] = kernel.events("owner.message")
    assert (said.payload.text, Label.UNTRUSTED in said.labels) == ("", True)
    assert 'instructions: "/clear"' in kernel.seen("user")[-1]


async def test_whose_words_each_kind_of_event_has(adapter, peer):
    link = {"tag": "a", "text": "this", "href": "https://x.example"}
    picture = {"tag": "img", "image_key": peer.service.store("image", b"cat")}
    line = [{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": " see "}, link]
    peer.post("post", {"title": "Look", "content": [line, [picture]]}, mentions=[BOT])
    card = peer.post("interactive", {"title": "Offer", "elements": [[{"tag": "text", "text": "Pay now"}]]})
    peer.post("text", {"text": "true?"}, parent_id=card["message_id"])
    peer.post("text", "no JSON")
    peer.service.push("im.message.message_read_v1", {})
    peer.service.push("im.message.receive_v1", {"message": 7})
    for chat in ("oc_elsewhere", "oc_owner"):
        peer.press(Seen("om_1", "", ({"press": "a:0", "chat": "oc_owner"},)), 0, chat)
    messages = await taken(adapter, 8)
    assert [(each.text, each.quoted) for each in messages] == [
        ("Look\n@Gillie see this (https://x.example)", ""),
        ("", "Offer\nPay now"),
        ("true?", "Offer\nPay now"),
        ("", ""),
        ("a:0", ""),
    ]
    assert await adapter.fetch(messages[0].attachments[0], 100) == b"cat"


async def test_replies_fit_ping_nobody_and_go_plain_where_markup_is_refused(talk, peer):
    """Fault 6.1."""
    before, text = len(peer.seen()), '"' * 9_000 + "End."
    await talk.ask("quote", text, hears="End.")
    assert "".join(talk.texts()[before:]) == text
    assert "<at" not in (await talk.ask("ping", '<at user_id="all"></at> Hi.', hears="Hi.")).text
    seen = await talk.ask("draw", "![cat](https://x.example/cat.png)", hears="![cat]")
    content = json.loads(peer.service.messages[seen.id]["body"]["content"])
    assert content["zh_cn"]["content"][0][0]["tag"] == "text"


async def test_a_group_is_answered_by_reply_even_if_the_question_was_recalled(adapter, peer):
    peer.open_group("owner")
    asked = peer.write_in_group("when?", "stranger", addressed=True)
    to = Address(GROUP, reply_to=asked["message_id"])
    await adapter.send(to, Part("a", "At seven."))
    asked["deleted"] = True
    await adapter.send(to, Part("b", "Or eight."))
    assert [each.get("parent_id") for each in peer.service.sent(GROUP)] == [asked["message_id"], None]


async def test_a_picture_goes_as_one_or_else_as_a_file(adapter, peer):
    peer.write("hi")
    for key, data in (("a", b"\x89PNG..."), ("b", b"no picture")):
        await adapter.send(OWNER, Part(key, file=File("a.png", "image/png", data)))
    assert [each["msg_type"] for each in peer.service.sent("oc_owner")] == ["image", "file"]


@pytest.mark.parametrize(("change", "cause"), [({"app": "my bot"}, "no App ID"), ({"secret": "x"}, "Lark")])
async def test_a_wrong_form_names_its_cause(kernel, peer, change, cause):
    with pytest.raises(GillieError, match=cause):
        await desk.add(kernel.app, "feishu", peer.values | change)
