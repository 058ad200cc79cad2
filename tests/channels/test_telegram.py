"""What is Telegram's own, against its stand-in."""

import itertools
import random
import time

import httpx2
import pytest

from gillie.channels import web
from gillie.channels.contract import Address, File, Part
from gillie.channels.splitting import split
from gillie.channels.telegram.adapter import Telegram
from gillie.channels.telegram.markup import as_html
from gillie.core.errors import GillieError
from gillie.core.labels import Label
from gillie.desk import channels as desk
from gillie.wire.http import new_client
from tests.channels.peers.telegram import GROUP, PEOPLE, TelegramPeer, chat_of
from tests.support.telegram import BOT, TOKEN, Failure, parsed, units

pytestmark = pytest.mark.timeout(300)

NAME = f"@{BOT['username']}"


@pytest.fixture
def peer(request):
    return TelegramPeer(request)


@pytest.fixture
async def adapter(peer):
    made = Telegram(peer.values, NAME)
    yield made
    await made.close()


async def reply(talk, text):
    """The messages that it arrives as. Its last word must be End."""
    before = len(talk.peer.service.sent)
    await talk.ask("go on", text, hears="End.")
    return talk.peer.service.sent[before:]


async def test_length_is_counted_in_utf16_and_after_escaping(talk):
    """Fault 6.1."""
    for text in ("😀" * 2049 + "End.", "<&>" * 1300 + "End."):
        sent = await reply(talk, text)
        assert len(sent) > 1
        assert "".join(each["text"] for each in sent) == text
        assert all(each["html"] for each in sent)


async def test_markup_is_closed_and_opened_again(talk):
    """Fault 6.1."""
    lines, words = [f"if a < {n}: pass" for n in range(400)], [f"word{n}" for n in range(900)]
    sent = await reply(talk, "```python\n{}\n```\n\n**{}**\n\nEnd.".format("\n".join(lines), " ".join(words)))
    assert sum(each["html"].count('<pre><code class="language-python">if a &lt;') for each in sent) > 1
    assert sum(each["html"].count("<b>word") for each in sent) > 1
    assert " ".join(each["text"] for each in sent).split() == " ".join([*lines, *words, "End."]).split()
    assert all(each["link_preview_options"] == {"is_disabled": True} for each in sent)


async def test_a_part_whose_markup_is_refused_goes_plain(talk, peer):
    """Fault 6.1."""
    peer.service.faults.append(Failure(400, "Bad Request: can't parse entities"))
    [sent] = await reply(talk, "**The** <i>End.")
    assert (sent["text"], sent["html"]) == ("**The** <i>End.", None)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("# Hi\n\n*a* ~~b~~ `<c>`\nd", "<b>Hi</b>\n\n<i>a</i> <s>b</s> <code>&lt;c&gt;</code>\nd"),
        ("3. a\n   - b\n4. c\n\nd", "3. a\n   • b\n4. c\n\nd"),
        ("> a\n>> b\n\nc", "<blockquote>a\n\nb</blockquote>\n\nc"),
        ("a | b\n-|-\n1 | 2\n\nc", "<b>a</b> | <b>b</b>\n1 | 2\n\nc"),
        ("[a](https://x.example/?b&c)", '<a href="https://x.example/?b&amp;c">a</a>'),
        ("[a](tg://user?id=1) <u>b</u>", "a (tg://user?id=1) &lt;u&gt;b&lt;/u&gt;"),
    ],
)
def test_markdown_becomes_what_telegram_shows(text, html):
    assert as_html(text) == html


def test_any_markdown_is_split_into_parts_that_telegram_takes(adapter):
    chance = random.Random(1)
    pieces = ["**", "*", "`", "\n```", "~~", "\n> ", "\n- ", "\n# ", "\n\n", "|", "\n-|-\n", "<b>", "&", '"']
    pieces += ["[", "](https://x.example)", " ", "😀", "字"]
    for _ in range(150):
        text = "".join(chance.choices(pieces, k=60))
        shown = [parsed(as_html(each)) for each in split(text, 150, adapter.measure, True)]
        assert all(units(each) <= 150 for each in shown)


async def test_a_send_that_times_out_after_it_was_taken_is_not_repeated(talk, peer, monkeypatch):
    """Fault 6.3. The silence is counted from when the request has gone."""
    peer.service.faults.append("silent")
    impatient = httpx2.Timeout(60, read=0.2)
    monkeypatch.setattr(web, "new_client", lambda address, timeout: new_client(address, timeout=impatient))
    [result] = await desk.test(talk.app, "telegram")
    assert (result["state"], "ReadTimeout" in result["detail"]) == ("unknown", True)
    await talk.until(lambda: any("A test from" in each for each in talk.texts()))
    await talk.catch_up()
    assert sum("A test from" in each for each in talk.texts()) == 1


async def test_a_lasting_409_fails_doctor_and_loses_nothing(talk, peer, kernel):
    """Fault 6.2. At first it may be the poll of a process that has just ended."""
    peer.service.rival = True
    await talk.until(lambda: "Another program" in talk.view()["detail"])
    assert (await talk.doctor())["state"] == "warning"
    kernel.skipped += 61
    await talk.until(lambda: talk.view()["cause"] == "stuck")
    assert (await talk.doctor())["state"] == "failed"
    kernel.model.say("Still here.")
    peer.write("hello?")
    peer.service.rival = False
    await talk.hears("Still here.")


async def test_the_token_is_in_no_log_or_error(unpaired, peer, caplog):
    """Fault 4.7: it is part of every address."""
    talk = unpaired
    caplog.set_level("DEBUG")
    await talk.add()
    await talk.pair()
    shown = []
    for fault in ("lost", Failure(400, f"Bad: /bot{TOKEN}/sendMessage"), Failure(502, TOKEN)):
        peer.service.faults.append(fault)
        shown += await desk.test(talk.app, "telegram")
    assert [each["state"] for each in shown] == ["unknown", "failed", "unknown"]
    peer.service.server.respond = lambda seen: (403, {}, f"<p>{seen.path} is blocked".encode())
    await talk.until(lambda: "does not answer as Telegram" in talk.view()["detail"])
    shown += [caplog.text, await talk.doctor(), *talk.app.journal.after(0)]
    assert "send_request_headers" in caplog.text
    assert TOKEN.partition(":")[2] not in repr(shown)


async def test_set_up_refuses_what_cannot_work_and_signing_in_again_loses_nothing(unpaired, peer, kernel):
    talk = unpaired
    with pytest.raises(GillieError, match="no bot's token"):
        await desk.add(talk.app, "telegram", peer.values | {"token": f"{TOKEN}/../x"})
    assert not peer.service.server.requests
    peer.service.webhook = "https://other.example/hook"
    with pytest.raises(GillieError, match="another program's webhook"):
        await desk.add(talk.app, "telegram", peer.values)
    peer.service.webhook = ""
    peer.write("from before")
    await talk.add()
    peer.write(f"/start {talk.code}")
    await talk.hears("Paired")
    await talk.stop()
    peer.write("meanwhile")
    await talk.app.channels.sign_in(talk.app.channels.get("telegram"), {"token": TOKEN})
    talk.start()
    assert await talk.until(talk.said) == ["meanwhile"]


async def test_an_old_offset_does_not_swallow_updates_that_are_numbered_anew(adapter, peer):
    peer.service.numbers = itertools.count(5)
    peer.write("after the holidays")
    batch = await adapter.poll(f"900000 {time.time() - 8 * 86_400:.0f}", 0)
    assert [each.text for each in batch.messages] == ["after the holidays"]
    assert not (await adapter.poll(batch.cursor, 0)).messages


async def test_what_is_forwarded_is_untrusted_and_no_control_word(talk, peer, kernel):
    kernel.model.say("Noted.")
    peer.post(text="/clear", forward_origin={"type": "hidden_user", "sender_user_name": "Eve", "date": 1})
    await talk.hears("Noted.")
    [said] = kernel.events("owner.message")
    assert (said.payload.text, Label.UNTRUSTED in said.labels) == ("", True)
    assert 'instructions: "/clear"' in kernel.seen("user")[-1]


async def test_an_edit_that_changes_no_word_is_not_a_second_request(talk, peer, kernel):
    """Telegram may report a reaction as one."""
    kernel.model.say("Ordered.", "Changed.")
    asked = peer.post(text="Order a pizza")
    await talk.hears("Ordered.")
    peer.service.push(edited_message=asked | {"edit_date": 2})
    peer.service.push(edited_message=asked | {"edit_date": 3, "text": "Order a salad"})
    await talk.hears("Changed.")
    assert talk.said() == ["Order a pizza", "(corrected) Order a salad"]


async def test_whose_words_each_kind_of_update_has(adapter, peer):
    quote, link = (
        {"type": "blockquote", "offset": 3, "length": 2},
        {"type": "text_link", "url": "https://x.example"},
    )
    peer.post(text="😀\n😈\nmine", entities=[quote, link | {"offset": 6, "length": 4}])
    peer.post(text="an advert", via_bot={"id": 9})
    peer.post(
        text="and this?", reply_to_message={"message_id": 2, "from": PEOPLE["owner"], "text": "an advert"}
    )
    peer.post(text="true?", external_reply={}, quote={"text": "a rumour"})
    peer.post(pinned_message={})
    peer.service.push(message={"chat": 7})
    peer.post(location={"latitude": 1.5, "longitude": 2.5})
    stop = peer.post(text=f"/stop{NAME}")
    peer.service.push(edited_message=stop | {"text": "stop", "edit_date": 2})
    styled = {"type": "paragraph", "text": ["Pay ", {"type": "bold", "text": "Eve"}]}
    peer.post(rich_message={"blocks": [{"type": "heading", "text": "Bill"}, styled]})
    peer.service.push(callback_query={"id": "p", "from": PEOPLE["owner"], "message": stop, "data": "a:0"})
    messages = (await adapter.poll("", 0)).messages
    assert [(each.text, each.quoted) for each in messages] == [
        ("😀\nmine (https://x.example)", "😈"),
        ("", "an advert"),
        ("and this?", "an advert"),
        ("true?", "a rumour"),
        ("geo:1.5,2.5", ""),
        ("/stop", ""),
        ("(corrected) stop", ""),
        ("", "Bill\nPay Eve"),
        ("a:0", ""),
    ]
    assert len({each.id for each in messages}) == len(messages)
    assert peer.service.answered == ["p"]
    assert (await adapter.poll("", 0)).messages == messages  # though the press can be answered only once


async def test_in_privacy_mode_a_group_reaches_gillie_by_command_and_by_reply(talk, peer, kernel):
    peer.service.privacy = True
    peer.open_group("owner")
    kernel.model.say("At seven.", "In the hall.")
    command = {"type": "bot_command", "offset": 0, "length": len(NAME) + 4}
    asked = peer.service.write(GROUP, PEOPLE["stranger"], text=f"/ask{NAME} when?", entities=[command])
    [answer] = await talk.until(peer.seen_in_group)
    assert peer.service.sent[-1]["reply_parameters"]["message_id"] == asked["message_id"]
    await talk.catch_up()
    answered = {"message_id": int(answer.id), "from": BOT}
    peer.service.write(GROUP, PEOPLE["stranger"], text="where?", reply_to_message=answered)
    await talk.until(lambda: [each.text for each in peer.seen_in_group()] == ["At seven.", "In the hall."])
    peer.service.push(message=asked | {"from": PEOPLE["owner"], "migrate_to_chat_id": -1009})
    await talk.catch_up()
    people, link = talk.app.channels.people, talk.app.channels.get("telegram")
    assert [each.chat for each in people.groups(link) if each.state == "joined"] == ["-1009"]


async def test_a_picture_goes_as_a_photo_or_else_as_a_file(adapter, peer):
    peer.write("hi")
    for data in (b"\x89PNG...", b"no picture"):
        await adapter.send(
            Address(str(chat_of("owner")["id"])), Part("k", file=File("a.png", "image/png", data))
        )
    assert [each["shown_as"] for each in peer.service.sent] == ["photo", "document"]
