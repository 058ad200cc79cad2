"""Shared agents, with real Dovecot and aiosmtpd."""

import asyncio
import json
import time

import pytest

from gillie.hosted.gateway import mailboxes
from gillie.routines.triggers import signatures
from tests.support.devices import Device
from tests.support.gateway import Visitor, new_gateway, person, signed
from tests.support.kernel import until
from tests.support.mail import PASSWORD, letter
from tests.support.scripted import call
from tests.support.sources import connect

pytestmark = pytest.mark.timeout(300)

ADDRESS = "help@shop.test"


def hooked(gateway, dollars=5):
    role, key = (
        gateway.roles.add("support", "Sort each ticket", [gateway.people.add("ann")], dollars),
        signatures.new_key(),
    )
    gateway.roles.set_webhook(role, key)

    async def send(name, body=b"{}", key=key, moment=None):
        headers = signed(key, name, body, moment)
        return (await Visitor(gateway).http.post(f"/hooks/{role}", content=body, headers=headers)).status_code

    return role, send


async def with_mailbox(gateway, role, mailbox):
    values = {"address": ADDRESS, "imap": f"imap://127.0.0.1:{mailbox.server.port}", "user": mailbox.user}
    values["password"] = mailbox.password
    gateway.roles.set_mailbox(role, values, await mailboxes.tried(values))


async def read(gateway):
    [row] = gateway.database.run("SELECT home, mailbox, cursor FROM hosted.roles")
    await mailboxes.read(gateway, *row)


async def test_only_a_good_signature_reaches_the_queue_and_each_message_runs_once(
    local, gateway, monkeypatch
):
    role, send = hooked(gateway)
    await local.settle(role)
    assert await send("a", key=signatures.new_key()) == 403
    assert await send("a", moment=time.time() - 3600) == 400
    assert await send("a", b"x" * 1_000_001) == 413
    assert (local.is_asleep(), gateway.roles.waiting(role)) == (True, 0)

    monkeypatch.setattr("gillie.hosted.gateway.roles.MOST_WAITING", 3)
    sent = [await send(name, json.dumps({"ticket": f"heliotrope-{name}"}).encode()) for name in "aabcd"]
    assert sent == [202, 409, 202, 202, 429]
    assert b"heliotrope" not in local.stored()
    await local.settle(role)
    assert await send("a") == 409

    asked = [str(each["messages"]) for each in local.model.requests]
    assert [[name for name in "abcd" if f"heliotrope-{name}" in each] for each in asked] == [
        ["a"],
        ["b"],
        ["c"],
    ]
    assert all("Sort each ticket" in each for each in asked)


async def test_what_comes_past_the_budget_waits_for_money(local, gateway):
    role, send = hooked(gateway, dollars=0.05)
    assert [await send(name) for name in "abc"] == [202] * 3
    seconds = await local.settle(role)
    assert (len(local.model.requests), gateway.roles.waiting(role)) == (1, 2)
    assert 0 < seconds <= 86_400

    local.homes.configure(role, {"limits.day_dollars": 5})
    gateway.roles.instruct(role, "Close each ticket")
    await local.settle(role)
    assert ["Close each" in str(each) for each in local.model.requests] == [False, True, True]


async def test_each_mail_starts_it_once_and_old_or_automatic_mail_never(local, gateway, mailbox):
    role, _ = hooked(gateway)
    mailbox.add(letter("Old", to=ADDRESS))
    await with_mailbox(gateway, role, mailbox)
    mailbox.add(
        twice := letter("Broken kettle", to=ADDRESS),
        letter("Away", to=ADDRESS, auto_submitted="auto-replied"),
        letter("Offers", to=ADDRESS, precedence="bulk", list_id="<offers.test>"),
        letter("Own", sender=ADDRESS),
        twice,
    )
    await asyncio.gather(read(gateway), read(new_gateway(local)))
    assert gateway.roles.waiting(role) == 1
    assert not any(each in local.stored() for each in (PASSWORD.encode(), b"kettle"))

    mailbox.set_password("another")
    mailbox.add(letter("Meanwhile", to=ADDRESS))
    await read(gateway)
    assert "refused the password" in gateway.roles.listed()[0]["trouble"]
    await with_mailbox(gateway, role, mailbox)
    await read(gateway)
    await local.settle(role)
    assert [each["cause"] for each in (await local.ask(role, "audit"))["rows"]] == [
        f"A mail from pat@lettings.test (not proven): {each}" for each in ("Broken kettle", "Meanwhile")
    ]
    assert gateway.roles.listed()[0]["trouble"] == ""


async def test_a_mail_is_answered_after_any_approvers_yes_and_both_receipts_name_them(
    local, working, mailbox, smtp, tmp_path
):
    gateway = new_gateway(local, mail_seconds=0.1)
    ann, bob = await person(gateway, "ann"), await person(gateway, "bob")
    role = gateway.roles.add("support", "Answer with send_mail on mailroom", ["ann", "bob"], 5)
    await with_mailbox(gateway, role, mailbox)
    hands, page = Device(tmp_path / "hands", "mailroom"), f"/homes/{role}"
    polling = asyncio.create_task(mailboxes.keep(gateway))

    async def asked(subject):
        reply = {"to": "pat@lettings.test", "subject": f"Re: {subject}", "body": "We send a new one."}
        local.model.say(
            call("on_device", device="mailroom", tool="send_mail", arguments=reply), "That is all."
        )
        mailbox.add(letter(subject, to=ADDRESS))
        async with asyncio.timeout(60):
            while not (cards := (await ann.page(page)).find_class("approval")):
                await asyncio.sleep(0.1)
        assert f"From: {ADDRESS}\nTo: pat@lettings.test\nSubject: Re: {subject}" in cards[0].find("pre").text
        return cards[0].xpath(".//input[@name='approval']/@value")[0]

    async def trail(count):
        async with asyncio.timeout(60):
            while len(rows := (await bob.get(f"{page}/audit.jsonl")).text.splitlines()) < count:
                await asyncio.sleep(0.1)
        return list(map(json.loads, rows))

    try:
        made = await local.homes.ask(role, "invite", kind="hands")
        await hands.app.devices.pairing.join(made["code"], "mailroom")
        hands.set(devices__approvers=[made["brain"]], mail__cancel_seconds=0)
        await connect(hands, "mail", mailbox.url, PASSWORD, address=ADDRESS, write=True, smtp=smtp.url)
        await hands.connect()
        await until(lambda: hands.app.devices.roster.link(made["brain"]).heard, 60)

        first = await asked("Rude")
        await ann.post(f"{page}/answers", approval=first, answer="deny")
        await trail(2)
        second = await asked("Broken kettle")
        assert smtp.sent == []
        assert (await bob.post(f"{page}/answers", approval=second, answer="approve")).status_code == 303
        assert (await ann.post(f"{page}/answers", approval=second, answer="approve")).status_code == 409
        denied, _, sent, _ = await trail(4)
    finally:
        polling.cancel()
        await asyncio.gather(polling, return_exceptions=True)
        there = [each.payload.authority for each in hands.events("call.receipt")]
        await hands.close()

    assert [(to, each["subject"]) for to, each in smtp.sent] == [(["pat@lettings.test"], "Re: Broken kettle")]
    assert (denied["outcome"], denied["approved_by"], denied["denied_by"]) == ("denied", "", "person:ann")
    assert [sent[name] for name in ("outcome", "asked_by", "approved_by", "identity", "device")] == [
        *("verified", "routine", "person:bob", "owner", "mailroom")
    ]
    assert sent["cause"].endswith("Broken kettle")
    assert there[-1].approved_by == "person:bob via brain"
