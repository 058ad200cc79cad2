from pathlib import Path

import pytest

from gillie.core.actions import Kind, Reach, Scope
from gillie.desk import home as desk
from gillie.hands.home.entities import Entity
from gillie.hands.home.guards import ALARM, DOOR, HEAT, LOCK, MARKED, OPAQUE, VALVE, Guards
from gillie.hands.home.survey import Survey

GUARDED = [
    ("lock.front_door", "unlock", {}, LOCK),
    ("LOCK.Front_Door", "Lock.Lock", {}, LOCK),
    ("cover.garage_door", "open_cover", {}, DOOR),
    ("cover.front_gate", "open_cover", {}, DOOR),
    ("cover.kitchen_window", "open_cover", {}, DOOR),  # it has no class
    ("alarm_control_panel.security", "alarm_disarm", {}, ALARM),
    ("siren.siren", "homeassistant.turn_off", {}, ALARM),
    ("climate.heatpump", "set_temperature", {"temperature": 30}, HEAT),
    ("water_heater.demo_water_heater", "set_temperature", {"temperature": 60}, HEAT),
    ("valve.orchard", "open_valve", {}, VALVE),
    # The ways round.
    ("scene.party", "turn_on", {}, LOCK),
    ("group.everything", "open_cover", {}, DOOR),
    ("light.bed_light siren.siren", "turn_off", {}, ALARM),
    ("script.welcome", "turn_on", {}, OPAQUE),
    ("script.welcome", "turn_on", {"variables": {"which": "light.a, lock.front_door"}}, LOCK),
    ("automation.arrival", "trigger", {}, OPAQUE),
    ("automation.arrival", "turn_off", {}, OPAQUE),
    ("switch.porch", "turn_on", {}, OPAQUE),  # a template, which unlocks the front door
    ("button.push", "press", {}, OPAQUE),
    ("input_boolean.notify", "turn_on", {}, OPAQUE),
    ("media_player.walkman", "play_media", {"media_content_id": "private words"}, OPAQUE),
    ("light.bed_light", "turn_on", {"profile": "any"}, OPAQUE),
]


def allow_everything(kernel):
    rules = [{"tool": "home_act", "decision": "allow", "arguments": {"entities": "*"}}]
    kernel.set(policy__rules=rules, policy__always_allow=["*"])
    kernel.app.sentinel.grants.give(Reach(kind=Kind.WRITE, target="home:/"), Scope.ALWAYS, "", None)


async def test_they_ask_whatever_is_allowed_and_by_every_way_round(house, kernel):
    allow_everything(kernel)
    for entities, action, data, why in GUARDED:
        asked = await house.act(entities, action, **data)
        assert asked["status"] == "waiting", (entities, house.receipt.text)
        assert (why in house.request.action.warnings, house.request.verdict.reach) == (True, ()), entities
    assert kernel.events("call.intent") == []


@pytest.mark.parametrize("mode", ["cautious", "balanced", "hands-off"])
async def test_a_yes_to_a_lock_is_once_only_and_one_to_a_light_can_last(faulty, kernel, mode):
    kernel.set(mode=mode)
    for _ in range(2):
        await kernel.answer(await faulty.act("lock.front_door", "unlock"), scope="always")
    assert (kernel.events("grant.given"), len(kernel.events("approval.asked"))) == ([], 2)
    first = await faulty.act("light.bed_light", "turn_on")
    assert first["status"] == ("done" if mode == "hands-off" else "waiting")
    if mode != "hands-off":
        await kernel.answer(first, scope="always")
        assert (await faulty.act("light.ceiling_lights", "turn_off"))["status"] == "waiting"
    assert (await faulty.act("light.bed_light", "turn_off"))["status"] == "done"


async def test_nothing_but_named_entities_can_be_aimed_at(house, kernel):
    allow_everything(kernel)
    targets = ("entity_id", "area_id", "device_id", "label_id", "floor_id", "target", "entities")
    for entities, action, data, fault in [
        *(("light.bed_light", "turn_on", {name: "lock.front_door"}, "cannot choose") for name in targets),
        ("all", "turn_on", {}, "no entity all"),
        ("light.*", "turn_on", {}, "no entity light.*"),
        ("light.bed_light,lock.front_door", "turn_on", {}, "no entity"),
        ("light.bed_light", "lock.unlock", {}, "use one of"),
        ("light.bed_light", "script.turn_on", {}, "use one of"),
        ("scene.reading", "apply", {}, "use one of"),
        ("script.welcome", "welcome", {}, "use one of"),
        ("light.bed_light", "toggle", {}, "either way"),
        ("sensor.outside_temperature", "turn_on", {}, "only be read"),
        ("text.password", "set_value", {"value": "x"}, "only the owner types"),
        ("alarm_control_panel.security", "alarm_disarm", {"code": "1234"}, "default code"),
        ("", "turn_on", {}, "from 1 to 100"),
        ("light.bed_light", "turn_on", {"effect": "x" * 5_000}, "4,000 characters"),
    ]:
        await house.act(entities, action, **data)
        assert (house.receipt.outcome, fault in house.receipt.text) == ("failed", True), house.receipt.text
    assert kernel.events("call.intent") == []


async def test_a_plain_switch_is_known_by_its_class_its_name_its_device_or_a_mark(faulty, kernel):
    server = faulty.server

    def add(entity, name="Relay", device="", platform="shelly", **attributes):
        server.put(entity, "off", friendly_name=name, **attributes)
        if platform:
            server.registry[entity] = {"ei": entity, "pl": platform, "di": device or entity}

    add("switch.a", device_class="garage_door")
    add("switch.b", "Bathroom heater")
    add("switch.c", "车库门")
    add("switch.d", device="climate.heatpump")
    add("switch.e", platform="")
    add("switch.f", entity_id=["switch.b"])
    add("scene.on_a_hub")
    add("scene.stale", entity_id=["switch.gone"])
    add("switch.plug")
    add("switch.outdoor_clock", "Home theater")
    add("light.garage_door", "Garage door light", device="cover.garage_door")
    await desk.mark(kernel.app, "switch.plug", True)
    add("group.loop", entity_id=["group.loop", "switch.plug"])
    asks = {row["id"]: row["asks"] for row in await desk.entities(kernel.app)}
    assert [asks[f"switch.{name}"] for name in "abcdef"] == [[DOOR], [HEAT], [DOOR], [HEAT], [OPAQUE], [HEAT]]
    assert (asks["scene.on_a_hub"], asks["scene.stale"], asks["group.loop"]) == ([OPAQUE], [OPAQUE], [MARKED])
    assert asks["switch.outdoor_clock"] == asks["light.garage_door"] == []
    assert (await faulty.act("group.loop", "turn_on"))["status"] == "waiting"
    assert (await desk.mark(kernel.app, "switch.plug", False))["asks"] == []
    assert (await desk.mark(kernel.app, "lock.front_door", False))["asks"] == [LOCK]


@pytest.mark.parametrize(
    ("entity", "platform", "attributes", "asks"),
    [
        ("switch.frontdoor", "shelly", {}, [DOOR]),
        ("switch.sidegate", "shelly", {}, [DOOR]),
        ("switch.roof_window", "shelly", {}, [DOOR]),
        ("switch.maglock", "shelly", {}, [LOCK]),
        ("switch.gas_valve", "shelly", {}, [VALVE]),
        ("switch.towel_rail", "shelly", {}, [HEAT]),
        ("light.gate_opener", "zha", {"supported_color_modes": ["onoff"]}, [DOOR]),
        ("fan.shed_lock", "switch_as_x", {}, [LOCK]),
        ("switch.indoor_doorbell_irrigate", "shelly", {}, []),
        ("light.gate_lamp", "zha", {"supported_color_modes": ["onoff"]}, []),
        ("light.front_door", "hue", {"supported_color_modes": ["brightness"]}, []),
    ],
)
def test_a_relay_is_known_however_it_is_spelt_or_shown(entity, platform, attributes, asks):
    found = Entity(entity, "off", attributes, platform=platform)
    assert Guards(Survey({entity: found}, {}), ()).of(found) == asks


async def test_a_yes_is_void_once_a_lock_has_joined_the_scene(faulty, kernel):
    kernel.set(mode="balanced")
    asked = await faulty.act("scene.reading", "turn_on")
    faulty.server.put("scene.reading", "unknown", entity_id=["light.bed_light", "lock.front_door"])
    assert (await kernel.answer(asked))["status"] == "waiting"
    assert (faulty.request.action.warnings, faulty.server.calls) == ((LOCK,), [])


def test_the_app_translates_every_reason():
    chinese = (Path(__file__).parents[3] / "web/src/i18n/zh/kernel.ts").read_text(encoding="utf-8")
    reasons = (LOCK, DOOR, ALARM, HEAT, VALVE, OPAQUE, MARKED)
    assert [why for why in reasons if f'"{why}"' not in chinese] == []
