"""The brain as one more device, and what it cannot do."""

import asyncio

import pytest

from gillie.core.errors import GillieError, NotFound
from tests.support.kernel import outcomes
from tests.support.scripted import call


async def until_ended(local, home):
    async with asyncio.timeout(60):
        while (run := await local.last_run(home))["status"] not in ("done", "failed"):
            await asyncio.sleep(0.05)
    return run


async def test_only_a_code_that_was_made_for_a_brain_at_its_own_relay_pairs_one(local, laptop, gillie):
    home, pairing = local.homes.create(), laptop.app.devices.pairing
    usual, meant = await pairing.invite(local.relay.url), await pairing.invite(hosted=True)

    with pytest.raises(GillieError, match="device invite --brain"):
        await local.ask(home, "join", code=usual.code)
    with pytest.raises(GillieError, match="works only with the relay at"):
        await local.ask(home, "join", code=meant.code.replace("127.0.0.1", "localhost"))
    assert "for a hosted brain" in gillie.json("device", "join", meant.code, status=1)["error"]
    refused = gillie.run("device", "invite", "--brain", "--relay", local.relay.url)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "its operator can read them" in refused.stderr
    assert await local.ask(home, "join", code=meant.code) == {"name": "brain"}


async def test_it_shares_the_conversation_and_then_sleeps(local, laptop):
    await laptop.ask("My name is Ann", "Hello Ann.")
    home = await local.pair(laptop)
    await local.say(home, "Who am I?", "You are Ann.")
    await local.exchange(home, laptop)

    assert "My name is Ann" in str(local.model.requests[0])
    assert laptop.said()[-2:] == ["Who am I?", "You are Ann."]
    for _ in range(2):  # the laptop's last greeting is answered, and then nobody has more to say
        assert await local.settle(home) is None
        await laptop.app.devices.exchange.receive()
        await laptop.app.devices.exchange.send()
    assert local.is_asleep()


async def test_tools_run_on_the_owners_computer_which_the_brain_cannot_approve_for(local, laptop):
    home, file = await local.pair(laptop), laptop.put("old.txt")
    await laptop.connect()
    await local.say(home, "Delete it", call("delete_file", path="old.txt"), "Gone.")
    async with asyncio.timeout(60):
        while not (asked := laptop.app.sentinel.approvals.open()):
            await asyncio.sleep(0.01)

    assert (await local.ask(home, "look"))["approvals"] == []
    with pytest.raises(GillieError, match="no approval"):
        await local.ask(home, "answer", approval=asked[0].asked.id, approved=True, by="test")
    assert not local.database.value("SELECT busy FROM hosted.homes")
    assert file.exists()

    await laptop.answer({"approvals": [{"id": asked[0].asked.id}], "run": asked[0].run})
    assert outcomes(await until_ended(local, home)) == [("delete_file", "verified")]
    assert not file.exists()


async def test_no_tool_touches_the_worker_and_no_model_is_shown_its_keys(local, new_site):
    home, site, planted = local.homes.create(), new_site(), local.folder / "planted.txt"
    planted.write_text("the worker's own")
    calls = [
        call("read_file", path=str(planted)),
        call("write_file", path=str(planted), content="changed"),
        call("shell", command="env"),
        call("fetch", url=site.url),
        call("browse", url=site.url),
        call("send_file", path=str(planted), device="brain"),
        call("add_routine", when=f"file {planted} changes", instructions="Tell me"),
    ]
    await local.say(home, "Try everything", calls, "Nothing worked.")

    assert outcomes(await local.last_run(home)) == [(each["name"], "failed") for each in calls]
    assert (planted.read_text(), site.requests) == ("the worker's own", [])
    shown = str(local.model.requests)
    assert "no device is paired" in shown
    assert not any(
        each in shown for each in ("worker's own", local.variables["GILLIE_HOSTED_KEY"], local.url)
    )


async def test_homes_on_one_worker_find_nothing_of_each_other(local):
    ann, bob, worker = local.homes.create(), local.homes.create(), local.new_worker()
    secret = call("remember", text="The safe is behind the heliotrope")
    await local.say(ann, "Note where the safe is", secret, "Noted.", worker=worker)
    theirs = (await local.last_run(ann))["id"]
    del local.model.requests[:]
    looks = [call("recall", query="safe"), call("read_more", id=theirs), call("list_work")]
    await local.say(bob, "Where is the safe?", looks, "I do not know.", worker=worker)
    await local.say(ann, "Where is the safe?", worker=worker)

    assert ["heliotrope" in str(each) for each in local.model.requests] == [False, False, True]
    assert "heliotrope" not in str(await local.ask(bob, "look"))


async def test_a_budget_stops_one_home_alone(local):
    thrifty, other = local.homes.create({"limits.day_dollars": 0.15}), local.homes.create()
    for home in (thrifty, thrifty, thrifty, other):
        await local.say(home, "Hello")

    assert "$0.15" in (await local.last_run(thrifty))["error"]
    assert (await local.last_run(other))["status"] == "done"
    spent = dict(local.database.run("SELECT home, sum(dollars) FROM hosted.usage GROUP BY home"))
    assert spent == pytest.approx({thrifty: 0.2, other: 0.1})


async def test_a_routine_cannot_choose_a_model_and_a_watch_is_not_silently_dropped(local, laptop, new_site):
    home, work = await local.pair(laptop), laptop.app.work
    drafts = [
        work.routines.draft("in 3 seconds", "Say hello", model="custom:dearer"),
        work.routines.draft(f"page {new_site().url} changes", "Tell me", name="Watch"),
    ]
    hook, watch = map(work.add_routine, drafts)
    for each in (hook, watch):
        laptop.app.devices.handing.move(each.id, "brain")
    await local.exchange(home, laptop)

    assert "“Watch” is not being watched" in [each.title for each in laptop.told()]
    async with asyncio.timeout(60):
        while not local.model.requests:
            await asyncio.sleep(min(await local.settle(home) or 0, 0.2))
    assert local.model.requests[0]["model"] == "scripted"


async def test_revoking_erases_the_home_with_its_key(local, laptop):
    home = await local.pair(laptop)
    await local.say(home, "Hello")
    await laptop.app.devices.pairing.revoke("brain")
    await local.settle(home)

    tables = ("homes", "snapshots", "changes", "orders", "usage")
    assert [local.database.value(f"SELECT count(*) FROM hosted.{each}") for each in tables] == [0] * 5
    assert list((local.folder / "one").rglob("*.db")) == []
    with pytest.raises(NotFound):
        local.homes.post(home, "look")


async def test_while_the_relay_is_down_it_still_answers_and_tells_the_laptop_later(local, laptop):
    home = await local.pair(laptop)
    local.relay.stop()
    await local.say(home, "Are you there?", "I am.")
    assert 0 < local.due(home) <= 10
    local.relay.start()
    local.database.run("UPDATE hosted.homes SET due = 0")
    await local.exchange(home, laptop)

    assert laptop.said()[-1] == "I am."


async def test_the_operators_own_topic_gets_no_homes_messages(local, new_site, monkeypatch):
    site, home = new_site(), local.homes.create()
    monkeypatch.setenv("GILLIE_OUTBOX_NTFY_URL", f"{site.url}/operator")
    await local.say(home, "Remind me", call("remind", when="in 2 seconds", text="tea"), "Set.")
    async with asyncio.timeout(60):
        while (seconds := await local.settle(home)) is not None:
            await asyncio.sleep(min(seconds, 0.5))

    assert outcomes(await local.last_run(home)) == [("remind", "verified")]
    assert site.requests == []
