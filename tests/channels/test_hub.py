"""What the hub does alike for every kind, shown on the services that live in the test's memory."""

import random
import subprocess
import sys

import pytest

from gillie.channels import contract, people, tables
from gillie.channels.splitting import split
from gillie.core.errors import GillieError
from gillie.desk import channels as desk
from tests.channels.peers.plain import TOKEN, LetterPeer
from tests.support.scripted import Say, call


async def taken(talk):
    await talk.until(
        lambda: talk.app.journal.db.value("SELECT cursor FROM channels") == str(len(talk.peer.inbox))
    )


async def test_a_code_expires_and_takes_only_so_many_guesses(unpaired, peer, kernel):
    talk = unpaired
    await talk.add()
    kernel.skipped += people.CODE_SECONDS + 1
    peer.write(talk.code)
    await taken(talk)
    code = desk.pair(talk.app, talk.name)["code"]
    for number in range(people.MOST_GUESSES):
        peer.write(f"ZZZZ-{number:04}", "stranger")
    peer.write(code)
    await taken(talk)
    assert (talk.view()["paired"], peer.sent) == ([], [])
    assert [each.title for each in kernel.told()] == ["A pairing code is void"]


async def test_no_pairing_widens_the_allow_list(talk, peer, kernel):
    """Fault 6.4."""
    kernel.set(channels__allowed=["someone-else"])
    peer.write(desk.pair(talk.app, talk.name)["code"], "stranger")
    peer.write("hello")
    await taken(talk)
    message = talk.app.outbox.post("reminder", "Dentist", key="a")
    await talk.until(lambda: "failed" in [each["state"] for each in talk.app.outbox.delivery(message)])
    assert [(each["sender"], each["allowed"]) for each in talk.view()["paired"]] == [("owner", False)]
    assert (talk.said(), len(peer.sent)) == ([], 1)


@pytest.mark.parametrize("peer", [LetterPeer], indirect=True)
async def test_an_unproven_sender_is_a_stranger_whose_news_is_journalled_once(talk, peer, kernel):
    peer.arrive(text="news of a missed call", proven=False)
    peer.inbox.append(peer.inbox[-1])
    await taken(talk)
    assert [(e.payload.text, "untrusted" in e.labels) for e in kernel.events("notice")] == [
        ("news of a missed call", True)
    ]
    assert (talk.said(), len(peer.sent)) == ([], 1)


async def test_the_setting_says_which_channels_may_approve(talk, peer, kernel):
    kernel.put("old.txt")
    card = await talk.ask("tidy", call("delete_file", path="old.txt"), hears="waits for your yes")
    kernel.set(channels__approvers=["matrix"])
    peer.press(card, 0)
    await talk.hears("Requests cannot be answered")
    assert not kernel.events("approval.settled")


async def test_a_tasks_request_comes_through_the_outbox_with_its_buttons(talk, peer, kernel):
    old = kernel.put("old.txt")
    outcome = await kernel.ask("tidy", call("delete_file", path="old.txt"), conversation="side")
    talk.app.outbox.post(
        "question", "Tidying waits", f"gillie approve {outcome['approvals'][0]['id']}", key="q"
    )
    peer.press(await talk.hears("your yes: Delete old.txt"), 0)
    await talk.until(lambda: not old.exists())


async def test_refused_markup_goes_again_as_plain_text_and_a_failed_connect_is_retried(talk, peer):
    peer.faults += [contract.NotSent("No route."), contract.MarkupRefused("Bad entities.")]
    await talk.ask("hi", "**Hello**", hears="Hello")
    assert [(part.text, part.markup) for _, part in peer.sent[1:]] == [("**Hello**", False)]


async def test_a_part_that_a_crash_cut_off_is_not_sent_again(talk, peer, kernel):
    peer.faults.append("hang")
    kernel.model.say("Only once.")
    peer.write("hi")
    await talk.until(lambda: "Only once." in talk.texts())
    await talk.stop()
    await kernel.restart()
    talk.start()
    await talk.until(kernel.told)
    talk.app.journal.rebuild(tables.PROJECTION)
    await talk.catch_up()
    assert (talk.texts().count("Only once."), talk.said()) == (1, ["hi"])


async def test_only_a_lasting_conflict_fails_doctor(talk, peer, kernel):
    peer.poll_fault = contract.Conflict("409.")
    await talk.until(lambda: "409." in talk.view()["detail"])
    kernel.skipped += 90
    await talk.until(lambda: talk.view()["cause"] == "stuck")
    assert (await talk.doctor())["state"] == "failed"
    peer.poll_fault = None
    kernel.skipped += 200
    await talk.until(lambda: talk.view()["state"] == "ok")


async def test_a_bug_in_an_adapter_logs_no_secret(talk, peer, caplog):
    peer.poll_fault = RuntimeError(f"GET /bot{TOKEN}")
    await talk.until(lambda: "RuntimeError" in talk.view()["detail"])
    assert "/bot[secret]" in caplog.text
    assert TOKEN not in caplog.text


async def test_an_error_in_a_group_goes_to_the_owner_alone(talk, peer, kernel):
    kernel.model.otherwise = lambda request: Say(status=401, error={"message": "Bad key"})
    peer.open_group("owner")
    peer.write_in_group("hello", "stranger", addressed=True)
    await talk.hears("got no answer")
    assert peer.seen_in_group() == []


async def test_what_is_too_large_or_not_the_workspaces_is_refused(talk, peer, kernel):
    peer.arrive(attachments=(contract.Attachment("file", "film.mp4", "x", size=10**9),))
    await talk.hears("may have 20 MB")
    (outside := kernel.outside / "tax.txt").write_text("private")
    kernel.put("key.txt", TOKEN)
    calls = [call("send_to_chat", path=str(outside)), call("send_to_chat", path="key.txt")]
    await talk.ask("send them", calls, "No luck.", hears="No luck.")
    assert not [each for each in peer.seen() if each.file]


async def test_removing_takes_the_secret_and_the_tool(talk):
    with pytest.raises(GillieError, match="connected already"):
        await desk.add(talk.app, talk.name, talk.peer.values, "second")
    assert "send_to_chat" in talk.app.sentinel.tools
    desk.remove(talk.app, talk.name)
    assert ("send_to_chat" in talk.app.sentinel.tools, dict(talk.app.vault.all())) == (False, {})


def test_parts_fit_add_up_and_close_their_markup():
    def measure(text, markup):
        return len(text.encode("utf-16-le")) // 2 + markup * 3 * text.count("<")

    dice = random.Random(7)
    for _ in range(50):
        words = [dice.choice(["a<b", "😀😀", "word", "很长"]) + str(n) for n in range(dice.randrange(30, 90))]
        text = f"**{' '.join(words[:20])}**\n\n```py\n" + "\n".join(words[20:]) + "\n```"
        parts = list(split(text, 80, measure, True))
        assert all(
            measure(each, True) <= 80 and each.count("**") % 2 == each.count("```") % 2 == 0 for each in parts
        )
        assert " ".join(parts).replace("```py", "").replace("```", "").replace("**", "").split() == words
    assert "".join(split("😀" * 2049, 4096, measure, False)) == "😀" * 2049


def test_a_channel_that_is_not_set_up_is_not_imported(gillie):
    code = """
import asyncio, sys
from gillie.app import App
from gillie.server import daemon, rounds
async def main():
    async with App() as app:
        task = asyncio.create_task(rounds.channels_round(app))
        await asyncio.sleep(0)
        await app.outbox.test()
        list(app.sentinel.tools), app.probes(), task.cancel()
asyncio.run(main())
print(*sorted(name for name in sys.modules if name.startswith("gillie.channels.")))
"""
    done = subprocess.run([sys.executable, "-c", code], env=gillie.env, capture_output=True, text=True)
    assert done.stdout.split() == ["gillie.channels.events", "gillie.channels.tables"], done.stderr
