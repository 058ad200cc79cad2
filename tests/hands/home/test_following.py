import asyncio
import contextlib

import pytest

from gillie.core.errors import GillieError
from gillie.desk import home as desk
from gillie.hands.home import following, tools
from gillie.routines.quiet import MARKER
from gillie.routines.triggers.reading import read
from tests.support.kernel import until
from tests.support.scripted import call
from tests.support.work import routine

DOOR = "binary_sensor.back_door"


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    for name in ("LOOK_SECONDS", "FIRST_WAIT", "LONGEST_WAIT"):
        monkeypatch.setattr(following, name, 0.02)


@contextlib.asynccontextmanager
async def rounds(kernel):
    """The daemon's two that take part."""

    async def repeat(step):
        while True:
            await step()
            await asyncio.sleep(0.01)

    triggers = kernel.app.work.triggers
    steps = (triggers.tend, tools.following(kernel.app.kit, triggers.listeners))
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(repeat(step)) for step in steps]
        yield
        for task in tasks:
            task.cancel()


def changes(kernel):
    return [(each.payload.was, each.payload.state) for each in kernel.events("home.changed")]


def fault(kernel, name):
    return kernel.app.work.triggers.state(kernel.app.work.routines.get(name))["fault"]


async def known(kernel, entity, state):
    query = "SELECT 1 FROM home_states WHERE entity = ? AND state = ?"
    await until(lambda: kernel.app.journal.db.value(query, (entity, state)), 60)


async def test_a_change_starts_a_routine_and_a_flap_does_not(house, kernel):
    put = house.server.put
    put(DOOR, "on", friendly_name="Back door")
    routine(kernel, f"when {DOOR} opens")
    routine(kernel, "home sensor.outside_temperature above 25")
    async with rounds(kernel):
        await known(kernel, DOOR, "on")
        for state in ("unavailable", "on", "unknown", "on", "off", "unavailable", "on"):
            put(DOOR, state)
        put("light.bed_light", "on")
        for degrees in ("20", "26", "27", "unavailable", "28", "24", "25.5"):
            put("sensor.outside_temperature", degrees)
        await known(kernel, "sensor.outside_temperature", "25.5")
        assert changes(kernel) == [("off", "on"), ("20", "26"), ("24", "25.5")]
        await until(lambda: len(kernel.events("routine.due")) == 3)
    due = next(each for each in kernel.events("routine.due") if "Back door" in each.payload.cause)
    assert (due.labels, kernel.model.requests) == ({"private"}, [])
    kernel.model.otherwise = lambda request: MARKER
    await kernel.tend()
    assert "Back door" in str(kernel.model.requests)


async def test_what_changed_during_an_outage_or_a_restart_fires_once(house, kernel):
    house.server.put(DOOR, "off")
    name = routine(kernel, f"home {DOOR} changes")
    async with rounds(kernel):
        await known(kernel, DOOR, "off")
        house.cable.cut()
        await until(lambda: "does not answer" in fault(kernel, name))
        kernel.skipped += 3_700
        await until(
            lambda: any("cannot keep watch" in e.payload.title for e in kernel.events("outbox.queued"))
        )
        for state in ("on", "off", "on"):
            house.server.put(DOOR, state)
        house.cable.mend()
        await until(lambda: changes(kernel) and not fault(kernel, name))
    house.server.put(DOOR, "off")
    await kernel.restart()
    async with rounds(kernel):
        await known(kernel, DOOR, "off")
    assert changes(kernel) == [("off", "on"), ("on", "off")]

    kernel.app.work.routines.edit(name, state="off")
    house.server.put(DOOR, "on")
    kernel.app.work.routines.edit(name, state="on")
    async with rounds(kernel):
        await known(kernel, DOOR, "on")
    assert len(changes(kernel)) == 2  # switched on, it starts from what is there


async def test_a_routine_is_not_started_by_what_it_did_itself(house, kernel, monkeypatch):
    monkeypatch.setattr(following, "ECHO_SECONDS", 100)
    lamp = "light.bed_light"
    name = routine(kernel, f"home {lamp} changes", "Keep the bed light off.")
    kernel.model.say(call("home_act", entities=[lamp], action="turn_off"), MARKER)
    async with rounds(kernel):
        await known(kernel, lamp, "off")
        house.server.call(lamp, "turn_on")
        await until(lambda: kernel.events("routine.due"))
        await kernel.tend()
        await until(lambda: len(changes(kernel)) == 2)
        house.server.call(lamp, "turn_on")
        await until(lambda: len(changes(kernel)) == 3)
        await kernel.app.work.triggers.tend()
    assert house.receipt.outcome == "verified"
    causes = [each.payload.cause for each in kernel.events("routine.due") if each.conversation == name]
    assert ['"state":"on"' in cause for cause in causes] == [True, True]


async def test_a_wrong_id_and_a_dead_token_are_faults_and_the_token_is_not_tried_again(faulty, kernel):
    server, name = faulty.server, routine(kernel, "home event.doorbell changes")
    async with rounds(kernel):
        await until(lambda: fault(kernel, name) == following.NOTHING_FITS)
        server.put("event.doorbell", "unknown")
        await until(lambda: not fault(kernel, name))
        server.put("event.doorbell", "2027-01-01T10:00:00+00:00")
        await until(lambda: changes(kernel))  # its very first ring
        server.put("event.doorbell", "Someone else wrote this sentence")
        await until(lambda: len(changes(kernel)) == 2)
        assert "untrusted" in kernel.events("home.changed")[1].labels

        server.token = "another-token"
        faulty.cable.cut()
        faulty.cable.mend()
        await until(lambda: "refused the token" in fault(kernel, name))
        tries = server.sign_ins
        kernel.skipped += 3_700
        await until(lambda: kernel.events("outbox.queued"))
        assert server.sign_ins == tries
        await desk.connect(kernel.app, faulty.cable.url, server.token)
        await until(lambda: not fault(kernel, name))
        desk.disconnect(kernel.app)
        await until(lambda: "not connected" in fault(kernel, name))


async def test_the_words(kernel):
    office = kernel.app.work.office
    for words, where in {
        "home light.* changes": "light.*",
        "When Lock.Front_Door becomes unlocked": "lock.front_door where state = unlocked",
        "cover.garage opens": "cover.garage where state = open",
        "home binary_sensor.door closes": "binary_sensor.door where state = off",
        'person.ann becomes "At work"': 'person.ann where state = "At work"',
        "home sensor.freezer drops below -18.5": "sensor.freezer where state < -18.5 where was >= -18.5",
        "home sun.sun changes where was = above_horizon": "sun.sun where was = above_horizon",
        "当家里的 binary_sensor.door 变为 on 时": "binary_sensor.door where state = on",
        "家里的sensor.co2高于1000时": "sensor.co2 where state > 1000 where was <= 1000",
    }.items():
        trigger = read(words, office)
        assert trigger.words == f"event home.changed where entity = {where}"
        assert read(trigger.words, office) == trigger
    assert read("sensor.log changes", office).kind == "file"
    for words, why in {"home door changes": "neither a path", "webhook where n > few": "no number"}.items():
        with pytest.raises(GillieError, match=why):
            read(words, office)
