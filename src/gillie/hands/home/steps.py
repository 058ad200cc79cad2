"""One action on one entity: what reading back should show, and what would reverse it."""

from typing import Any

from gillie.core.records import Json, Record
from gillie.hands.home.entities import MOVING, UNAVAILABLE, UNKNOWN, Entity

_STATES = {
    "turn_on": "on",
    "turn_off": "off",
    "lock": "locked",
    "unlock": "unlocked",
    "lock.open": "open unlocked",
    **dict.fromkeys(("open_cover", "open_valve"), "open"),
    **dict.fromkeys(("close_cover", "close_valve"), "closed"),
    **{f"alarm_arm_{how}": f"armed_{how}" for how in ("home", "away", "night", "vacation", "custom_bypass")},
    "alarm_disarm": "disarmed",
    "alarm_trigger": "triggered",
    "media_play": "playing",
    "media_pause": "paused idle",
    "media_player.turn_on": "on idle playing paused buffering",
    "media_player.turn_off": "off standby",
    "climate.turn_on": "heat cool heat_cool auto dry fan_only",
    "vacuum.start": "cleaning",
    "vacuum.pause": "paused idle",
    "vacuum.return_to_base": "returning docked",
    "lawn_mower.start_mowing": "mowing",
    "lawn_mower.dock": "returning docked",
    # Their states do not tell.
    **dict.fromkeys(("scene.turn_on", "script.turn_on", "water_heater.turn_on"), ""),
    **dict.fromkeys(("camera.turn_on", "camera.turn_off"), ""),
}
_ENDS = {
    "open_cover": ("current_position", 100),
    "open_valve": ("current_position", 100),
    "open_cover_tilt": ("current_tilt_position", 100),
    "close_cover_tilt": ("current_tilt_position", 0),
}
_RENAMED = {"position": "current_position", "tilt_position": "current_tilt_position"}
_RENAMED |= dict.fromkeys(("hvac_mode", "operation_mode", "option", "value"), "state")
# Devices round. A colour is in neither list, since each lamp shows the nearest that it can.
_LEEWAY = {"brightness": 3, "color_temp_kelvin": 100, "current_position": 5, "current_tilt_position": 5}
_LEEWAY_OF_DEGREES = dict.fromkeys(("temperature", "target_temp_high", "target_temp_low"), 0.25)
_NUMBERS: dict[str, float] = {**_LEEWAY, **_LEEWAY_OF_DEGREES, "volume_level": 0.02, "humidity": 1}
_WORDS = frozenset(
    """
    state percentage effect preset_mode fan_mode swing_mode mode oscillating direction is_volume_muted source
    sound_mode shuffle repeat fan_speed
    """.split()  # noqa: SIM905
)


class Step(Record):
    entity: str
    service: str
    data: Json
    states: tuple[str, ...]  # reading back should show one of these, if any are given
    values: Json  # and these attributes
    whole: bool  # those cover all that was asked
    back: "Step | None" = None

    def holds(self, now: Entity | None) -> bool:
        if now is None or now.state in (UNAVAILABLE, *MOVING):
            return False
        shown = now.attributes | {"state": now.state}
        return (not self.states or now.state in self.states) and all(
            _near(name, shown[name], value, now) for name, value in self.values.items() if name in shown
        )

    def proven(self, now: Entity | None) -> bool:
        """A device that reports nothing has only the state that Home Assistant assumes for it."""
        if now is None or not (self.whole and self.holds(now)) or now.attributes.get("assumed_state"):
            return False
        return self.values.keys() <= {"state", *now.attributes}

    @property
    def readable(self) -> bool:
        return bool(self.states or self.values)


def step(entity: Entity, service: str, data: Json, *, reversible: bool = False) -> Step:
    states = _STATES.get(f"{entity.domain}.{service}", _STATES.get(service, "")).split()
    asked = {_RENAMED.get(name, name): value for name, value in data.items() if name != "transition"}
    if isinstance(percent := _number(asked.get("brightness_pct")), float):
        del asked["brightness_pct"]
        asked["brightness"] = round(percent * 2.55)
    if 0 in (_number(asked.get("brightness")), _number(asked.get("percentage"))):
        states, asked = ["off"], {}
    if service in _ENDS and _ENDS[service][0] in entity.attributes:
        asked |= dict([_ENDS[service]])
    values = {name: value for name, value in asked.items() if name in _NUMBERS or name in _WORDS}
    # A latch that has sprung back reads as merely unlocked.
    whole = bool(states or values) and values == asked and service != "open"
    reverse = _reverse(entity, service, data) if reversible else None
    return Step(
        entity=entity.id,
        service=service,
        data=data,
        states=tuple(states),
        values=values,
        whole=whole,
        back=step(entity, *reverse) if reverse else None,
    )


def _reverse(entity: Entity, service: str, data: Json) -> tuple[str, Json] | None:
    """It names only what the action changes, since any other change would void an approval."""
    now, domain = entity.attributes, entity.domain
    if entity.state in (UNKNOWN, *MOVING):
        return None
    if domain == "cover" and service in ("open_cover", "close_cover", "set_cover_position"):
        if now.get("current_position") is not None:
            return "set_cover_position", {"position": now["current_position"]}
        return "open_cover" if entity.state == "open" else "close_cover", {}
    if service == "volume_set" and now.get("volume_level") is not None:
        return service, {"volume_level": now["volume_level"]}
    switched = service in ("turn_on", "turn_off", "set_percentage")
    if not switched or domain not in ("light", "switch", "fan", "humidifier"):
        return None
    if entity.state == "off":
        return "turn_off", {}
    asked = data.keys() - {"transition"}
    if asked & {"effect", "preset_mode"}:
        return None
    mode = now.get("color_mode")
    settings = ("brightness", "percentage", "color_temp_kelvin" if mode == "color_temp" else f"{mode}_color")
    return "turn_on", {name: now[name] for name in settings if asked and now.get(name) is not None}


def _near(name: str, shown: Any, wanted: Any, now: Entity) -> bool:
    first, second = _number(shown), _number(wanted)
    if first is None or second is None:
        return str(shown).casefold() == str(wanted).casefold()
    notch = _number(now.attributes.get("percentage_step")) or 1  # a fan goes up to its next speed
    return abs(first - second) <= (notch - 0.01 if name == "percentage" else _NUMBERS.get(name, 0))


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if abs(number) < 1e15 else None
