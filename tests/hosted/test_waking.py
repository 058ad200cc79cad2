"""A home wakes when it must, rests when it can, and is erased only when its owner has said so."""

import asyncio
import logging
import sys
import threading

import pytest

from gillie.core.errors import GillieError
from gillie.devices.post import SHUT_OUT
from gillie.devices.roster import Roster
from gillie.hosted.logs import Discreet
from gillie.hosted.sandboxes.__main__ import until_idle
from gillie.wire import sealing
from tests.support.kernel import until
from tests.support.scripted import Say, call


class Killed(BaseException):
    pass


def exists(local):
    return bool(local.database.value("SELECT count(*) FROM hosted.homes"))


async def long_shift(local, home, hold, *replies):
    """It lasts until the event is set."""
    local.model.say(*replies, Say("Still thinking.", hold=hold))
    local.homes.post(home, "say", text="Go", by="test")
    shift = asyncio.create_task(local.new_worker().advance(home))
    await until(lambda: len(local.model.requests) > len(replies), 60)
    return shift


async def test_a_run_that_meets_a_fault_is_not_tried_again_at_once(local, monkeypatch):
    async def broken(loop):
        raise GillieError("It broke.")

    home = local.homes.create()
    monkeypatch.setattr("gillie.agent.loop.Loop.step", broken)
    local.homes.post(home, "say", text="Go", by="test")

    assert await local.new_worker().advance(home) == pytest.approx(300, abs=100)


async def test_a_reminder_that_is_stuck_does_not_delay_the_next(local, monkeypatch):
    home, rang = local.homes.create(), []
    monkeypatch.setattr("gillie.routines.todos.Todos.ring", lambda *given: rang.append(given))
    monkeypatch.setattr("gillie.hosted.shift.STUCK_SECONDS", 86_400)
    reminders = [call("remind", when=f"in {wait}", text=wait) for wait in ("2 seconds", "3 hours")]
    await local.say(home, "Remind me", reminders, "Set.")
    async with asyncio.timeout(60):
        while not rang:
            await asyncio.sleep(min(await local.settle(home), 0.2))

    assert local.due(home) == pytest.approx(3 * 3600, abs=600)


async def test_a_reminder_is_pushed_while_a_run_goes_on(local, new_site):
    site, hold = new_site(), threading.Event()
    home = local.homes.create({"outbox.ntfy_url": f"{site.url}/topic"})
    shift = await long_shift(local, home, hold, call("remind", when="in 2 seconds", text="tea"))
    await until(lambda: site.requests, 50)

    assert (b"tea" in site.requests[0][2], len(local.model.answered)) == (True, 1)
    hold.set()
    await shift


async def test_a_long_shift_keeps_the_bell_quiet_and_ends_with_its_revocation(local, laptop, monkeypatch):
    home, hold = await local.pair(laptop), threading.Event()
    monkeypatch.setattr("gillie.hosted.shift.LOOK_SECONDS", 0.1)
    shift = await long_shift(local, home, hold)
    local.database.run("UPDATE hosted.homes SET quiet_until = now()")
    await until(lambda: local.database.value("SELECT quiet_until > now() FROM hosted.homes"))
    await laptop.app.devices.pairing.revoke("brain")

    assert (await shift, local.model.answered) == (0, [])
    await local.settle(home)
    assert not exists(local)
    hold.set()


async def test_a_home_outlasts_the_loss_of_the_relays_seats_for_a_week(local, laptop, monkeypatch):
    home = await local.pair(laptop)
    local.database.run("CREATE TABLE public.backup AS SELECT * FROM relay.seats; DELETE FROM relay.seats")
    local.homes.post(home, "say", text="Hello", by="test")
    assert await local.settle(home) > 100
    assert (exists(local), local.model.requests) == (True, [])

    local.database.run("INSERT INTO relay.seats OVERRIDING SYSTEM VALUE SELECT * FROM public.backup")
    await local.exchange(home, laptop)
    assert laptop.said() == ["Hello", "OK."]

    await laptop.app.devices.pairing.close_account()
    monkeypatch.setattr("gillie.hosted.standing.DOUBT_SECONDS", -1)
    await local.settle(home)
    assert not exists(local)


async def test_a_crash_while_it_leaves_its_own_account_for_the_owners_erases_nothing(
    local, laptop, monkeypatch
):
    def die(pairing):
        raise Killed

    home = local.homes.create()
    await local.ask(home, "found")
    await local.say(home, "My name is Ann")
    made = await laptop.app.devices.pairing.invite(local.relay.url, hosted=True)
    local.homes.post(home, "join", code=made.code)
    with monkeypatch.context() as patch:
        patch.setattr("gillie.devices.pairing.Pairing._end", die)
        with pytest.raises(Killed):
            await local.settle(home)
    await local.exchange(home, laptop)

    assert laptop.said() == ["My name is Ann", "OK."]


async def test_a_task_begins_though_the_home_slept_between_its_parcels_and_the_laptop_is_gone(
    local, laptop, monkeypatch
):
    home, work, post = await local.pair(laptop), laptop.app.work, laptop.app.devices.post
    laptop.model.say("I have thought.")
    task = work.tasks.start(work.tasks.draft("Note the order", steps=["Think", "Write"]))
    laptop.app.devices.handing.move(task.id, "brain")
    await laptop.app.runner.advance(task.id)
    fetch = laptop.app.devices.handing._fetch

    def in_small_parts(member, body):
        with monkeypatch.context() as patch:
            patch.setattr("gillie.devices.packing.LETTER_BYTES", 1)
            fetch(member, body)

    monkeypatch.setattr(laptop.app.devices.handing, "_fetch", in_small_parts)
    laptop.app.devices.syncing.tend()
    letters = laptop.app.journal.db.run("SELECT seat, number, body FROM letters ORDER BY id")
    assert len(letters) > 2
    for seat, number, body in letters:
        await post.ask("send", {"letters": [{"to": seat, "number": number, "body": sealing.text(body)}]})
        await local.settle(home)

    assert "I have thought." in str(local.model.requests[0])


async def test_without_its_sandbox_it_still_writes_to_the_laptop_and_invites_anew(
    local, laptop, new_site, monkeypatch
):
    local.variables["GILLIE_HOSTED_SANDBOXES"] = new_site().url  # which refuses all
    home, roster = await local.pair(laptop), laptop.app.devices.roster
    await local.say(home, "Are you there?", "I am.")
    await laptop.sync()
    assert laptop.said()[-1] == "I am."

    [first] = [each.seat for each in roster.members() if each.kind == "hands"]
    local.database.run("DELETE FROM relay.seats WHERE seat = %s", (first,))
    await laptop.sync()
    link = Roster.link
    monkeypatch.setattr(
        Roster,
        "link",
        lambda own, seat: link(own, seat).model_copy(update={"expires": 0} if seat == first else {}),
    )
    await local.exchange(home, laptop)
    assert [each.revoked for each in roster.members() if each.kind == "hands"] == [True, False]


async def test_hands_that_are_shut_out_end_though_a_letter_waits(local, laptop, tmp_path):
    await local.pair(laptop)
    devices = laptop.app.devices
    devices.post.queue(devices.roster.named("brain").seat, {"type": "word"})
    devices.roster.note_trouble(SHUT_OUT)

    async with asyncio.timeout(60):
        await until_idle(laptop.app, tmp_path, 0.2)


def test_the_log_has_an_exceptions_kind_and_place_but_not_its_text():
    words = "helio" + "trope"
    try:
        int(words)
    except ValueError:
        broke = logging.LogRecord("gillie", 40, "", 0, "A run broke", (), sys.exc_info())
        lost = logging.LogRecord(
            "asyncio", 40, "", 0, f"Never retrieved\nfuture: {words}", (), sys.exc_info()
        )

    for text in map(Discreet().format, (broke, lost)):
        assert [each in text for each in ("ValueError", "int(words)", words)] == [True, True, False]
