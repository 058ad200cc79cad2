import subprocess
import sys
import threading

import pytest

from gillie.hands.home import acting
from tests.support.kernel import until
from tests.support.scripted import call


async def undo(kernel, outcome):
    return [(step.outcome, step.detail) for step in await kernel.app.undo.reverse(outcome["run"])]


async def test_a_change_is_read_back_and_can_be_undone(house, kernel):
    dimmed = await house.act("group.lamps", "homeassistant.turn_on", brightness_pct=40)
    assert (house.receipt.outcome, house.receipt.summary) == (
        "verified",
        "Turn on “lamps” (brightness_pct: 40)",
    )
    assert house.server.read("light.bed_light")["attributes"]["brightness"] == 102
    assert [outcome for outcome, _ in await undo(kernel, dimmed)] == ["reversed"]
    assert house.state("light.bed_light") == "off"
    assert house.server.read("light.ceiling_lights")["attributes"]["brightness"] == 180

    await house.act("cover.hall_window", "set_cover_position", position=30)
    assert house.receipt.outcome == "verified"

    dimmed = await house.act("light.ceiling_lights", "turn_on", brightness_pct=10)
    house.server.call("light.ceiling_lights", "turn_on", brightness=255)
    assert await undo(kernel, dimmed) == [("failed", "Ceiling Lights has changed since, and was left alone.")]
    assert house.server.read("light.ceiling_lights")["attributes"]["brightness"] == 255


async def test_what_cannot_be_read_back_is_only_done(house):
    for entity, action, data in (
        ("switch.decorative_lights", "turn_off", {}),
        ("scene.reading", "turn_on", {}),
        ("light.ceiling_lights", "turn_on", {"color_name": "red"}),
    ):
        await house.act(entity, action, **data)
        assert house.receipt.outcome == "done", entity
    house.server.put("light.bed_light", "unavailable")
    await house.act("group.lamps", "turn_off")
    assert (house.receipt.outcome, house.state("light.ceiling_lights")) == ("done", "off")
    assert "light.bed_light is unavailable" in house.receipt.text
    await house.act("light.bed_light", "turn_on")
    assert (house.receipt.outcome, house.receipt.changed) == ("failed", False)


async def test_guarded_things_work_after_a_yes_and_are_never_undone(house, kernel):
    assert await house.allow("lock.front_door", "unlock") == "verified"
    assert house.state("lock.front_door") == "unlocked"
    run = kernel.events("call.receipt")[-1].run
    assert [outcome for outcome, _ in await undo(kernel, {"run": run})] == ["irreversible"]
    assert (house.state("lock.front_door"), kernel.app.undo.latest()) == ("unlocked", None)

    assert await house.allow("alarm_control_panel.security", "alarm_arm_away") == "verified"
    assert house.state("alarm_control_panel.security") == "armed_away"
    assert await house.allow("climate.heatpump", "set_temperature", temperature=22.5) == "verified"
    assert await house.allow("climate.heatpump", "set_temperature", temperature=500) == "failed"
    assert "not valid" in house.receipt.text

    assert await house.allow("lock.poorly_installed_door", "lock") == "failed"
    assert "reads jammed" in house.receipt.caveat  # the kernel says it, whatever the model does
    assert await house.allow("lock.front_door lock.poorly_installed_door", "lock") == "unknown"
    assert "Front Door reads locked. Poorly Installed Door reads jammed" in house.receipt.caveat


async def test_a_device_that_does_not_follow_is_unknown_and_a_repeat_asks(faulty, kernel, monkeypatch):
    monkeypatch.setattr(acting, "SETTLE_SECONDS", 0.05)
    faulty.server.obeys = False
    await faulty.act("light.bed_light", "turn_on")
    assert (faulty.receipt.outcome, "reads off" in faulty.receipt.caveat) == ("unknown", True)
    again = kernel.events("model.replied")[0].payload.message.calls[0]
    repeated = await kernel.ask("Again", call(again.name, **again.arguments), conversation="c1")
    assert (repeated["status"], len(faulty.server.calls)) == ("waiting", 1)


async def test_an_error_or_a_lost_answer_is_judged_by_what_is_read(faulty):
    server = faulty.server
    server.on_call = lambda command: {"code": "home_assistant_error", "message": "The bridge timed out"}
    await faulty.act("light.bed_light", "turn_on")
    assert faulty.receipt.outcome == "verified"
    server.obeys = False
    await faulty.act("light.bed_light", "turn_off")
    assert (faulty.receipt.outcome, "bridge timed out" in faulty.receipt.text) == ("failed", True)
    assert await faulty.allow("script.welcome", "turn_on") == "unknown"

    server.on_call = lambda command: faulty.cable.cut()
    await faulty.act("light.bed_light", "turn_off")
    assert (faulty.receipt.outcome, "stopped answering" in faulty.receipt.text) == ("unknown", True)
    assert len(server.calls) == 4


@pytest.mark.parametrize(("obeys", "outcome"), [(True, "verified"), (False, "unknown")])
async def test_after_a_crash_it_is_read_back_and_never_sent_again(faulty, kernel, obeys, outcome):
    reached, over = threading.Event(), threading.Event()
    faulty.server.obeys, faulty.server.on_call = (
        obeys,
        lambda command: reached.set() or (over.wait(100) and None),
    )
    command = [sys.executable, "-m", "gillie", "home", "do", "turn_on", "light.bed_light"]
    with subprocess.Popen(command, env=kernel.env, stdin=subprocess.DEVNULL) as process:
        try:
            await until(reached.is_set, 60)
        finally:
            process.kill()
    over.set()
    await kernel.finish(kernel.events("call.intent")[0].run)
    assert (faulty.receipt.outcome, len(faulty.server.calls)) == (outcome, 1)
