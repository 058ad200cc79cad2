"""What goes out is what was allowed, and its outcome is true, whatever happens meanwhile."""

import asyncio
import random
import threading
from datetime import UTC, datetime

import pytest

from gillie.sources.contacts.reading import Recipient
from gillie.sources.mail.sending.letter import Letter
from gillie.text.mail import parsing
from tests.support.kernel import outcomes, until
from tests.support.mail import letter, parsed
from tests.support.quirks import Quirky
from tests.support.scripted import call

SEND = call("send_mail", to="sam@friend.test", subject="Lunch", body="At noon?", attachments=["a.txt"])


@pytest.fixture
async def source(kernel, account, smtp):
    kernel.set(mode="hands-off")
    kernel.put("a.txt", "one")
    return await account(write=True, smtp=smtp.url)


def test_names_and_subjects_arrive_as_they_were_shown():
    chance, pieces = random.Random(1), [*'ü王,;: "\\().[', "Novak", "x" * 30]

    def text():
        return " ".join("".join(chance.choices(pieces, k=chance.randint(1, 16))).split())

    for _ in range(300):
        to, subject = (Recipient("a@b.test", text()), Recipient("c@d.test", text())), text()
        made = Letter(None, Recipient("me@home.test"), to, (), (), subject, "Hi")
        raw = made.as_bytes("<1@m>", datetime.now(UTC), (), with_bcc=False)
        assert [each.addr_spec for each in parsed(raw)["to"].addresses] == ["a@b.test", "c@d.test"]
        assert [each.name for each in parsing.read(raw)[0].to] == [each.name for each in to]
        assert parsed(raw)["subject"] == subject


async def test_a_file_that_is_swapped_at_the_last_moment_is_not_sent(kernel, smtp, source, monkeypatch):
    handles = kernel.app.sentinel.handles
    running = handles.running
    monkeypatch.setattr(handles, "running", lambda *given: kernel.put("a.txt", "two") and running(*given))
    outcome = await kernel.ask("Mail sam@friend.test", SEND, "It changed.")
    assert (outcomes(outcome), smtp.sent) == ([("send_mail", "failed")], [])


async def test_an_account_that_is_made_read_only_during_the_wait_sends_nothing(kernel, smtp, source):
    kernel.set(mail__cancel_seconds=1)
    running = asyncio.create_task(kernel.ask("Mail sam@friend.test", SEND, "I may not."))
    await until(lambda: kernel.events("call.intent"))
    kernel.app.sources.change(source.name, writable=False)
    assert (outcomes(await running), smtp.sent) == ([("send_mail", "failed")], [])


async def test_a_stop_while_the_server_is_silent_does_not_wait_for_it(kernel, smtp, source):
    answered = threading.Event()

    async def takes_its_time(server, raw):
        await asyncio.sleep(15)
        answered.set()

    smtp.on_data = takes_its_time
    running = asyncio.create_task(kernel.ask("Mail sam@friend.test", SEND))
    await until(lambda: smtp.sent)
    kernel.app.runner.stop(kernel.app.conversations.open("main"))
    assert (outcomes(await running), answered.is_set()) == ([("send_mail", "unknown")], False)


async def test_5_4_a_copy_to_which_outlook_gave_its_own_message_id_is_found(kernel, mailbox, smtp, source):
    async def files_it_and_hangs_up(server, raw):
        renamed = raw.replace(
            b"Message-ID:", b"Message-ID: <own@outlook.test>\r\nX-Microsoft-Original-Message-ID:"
        )
        mailbox.add(renamed, folder="Sent")
        server.transport.abort()

    smtp.on_data = files_it_and_hangs_up
    assert outcomes(await kernel.ask("Mail sam@friend.test", SEND, "Sent.")) == [("send_mail", "verified")]


@pytest.mark.parametrize("tool", ["file_mail", "draft_mail"])
async def test_a_change_whose_answer_was_lost_with_the_server_is_unknown(
    kernel, mailbox, account, found, tool
):
    gone = []

    def said(line):
        if gone or b"COPYUID" in line or b"APPENDUID" in line:
            gone.append(line)
            return b"* 1 FETCH {99999999}\r\n"  # on which the client gives up
        return line

    mailbox.add(letter())
    with Quirky(mailbox, said=said) as relay:
        await account(relay.url, write=True)
        given = {
            "file_mail": {"ids": found(field="id"), "change": "archive"},
            "draft_mail": {"to": "a@b.test", "body": "Hi"},
        }
        outcome = await kernel.ask("Do it", call(tool, **given[tool]), "I cannot tell.")
        outcome = await kernel.answer(outcome) if outcome["approvals"] else outcome
    assert (outcomes(outcome), len(mailbox.subjects("Archive") + mailbox.subjects("Drafts"))) == (
        [(tool, "unknown")],
        1,
    )
