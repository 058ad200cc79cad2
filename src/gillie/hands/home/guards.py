"""What always asks. Only what is known to be harmless does not, so a new kind of thing is guarded."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from gillie.hands.home.entities import Entity
from gillie.hands.home.survey import Survey

# The app translates these by their exact text.
LOCK = "It works a lock."
DOOR = "It moves what may be a door, a gate or a window."
ALARM = "It changes an alarm."
HEAT = "It changes heating, cooling or hot water."
VALVE = "It works a valve for water or gas."
OPAQUE = "What it sets off cannot be told, and may include a lock, a door, an alarm or heat."
MARKED = "You chose to be asked about it every time."

_DOMAINS = {"lock": LOCK, "alarm_control_panel": ALARM, "siren": ALARM, "valve": VALVE}
_DOMAINS |= {"climate": HEAT, "water_heater": HEAT}
_CLASSES = dict.fromkeys(("door", "garage", "garage_door", "gate", "opening", "window"), DOOR)
_CLASSES |= {"lock": LOCK, "heat": HEAT, "damper": HEAT, "temperature": HEAT, "safety": ALARM}
_SHADES = ("awning", "blind", "curtain", "shade", "shutter")

# A relay is a plain switch, whatever it is wired to. Its name is all that tells.
_NAMES = {
    LOCK: r"\b(un|dead|\w*door|gate|mag|pad|smart)?(lock|latch|bolt)s?\b|\b(strike|buzzer)\b|锁",
    DOOR: r"\b(garage\w*|(?!(in|out)door)\w*doors?|(front|back|side|main|garden|drive\w*)?gates?|\w*opener"
    r"|barrier|windows?|skylights?)\b|门|窗(?!帘)",
    ALARM: r"\b(alarms?|sirens?|security)\b|报警|警报|安防|布防",
    HEAT: r"heat|\b(boiler|furnace|radiator|thermostat|stove|oven|kettle|sauna|fireplace|hot water|hvac|ac"
    r"|air ?con\w*|geyser|immersion|underfloor|towel rail|electric blanket|warmer)s?\b"
    r"|暖|热|锅炉|烤箱|空调|浴霸",
    VALVE: r"valves?\b|阀",
}
# These are often named for where they are, as in "garage light".
_PLACED = ("light", "cover", "media_player", "fan", "vacuum", "humidifier", "scene", "group")
_SAYS_WHAT = r"\b(lights?|lamps?|bulbs?|leds?|fans?)\b|灯|扇"

# Their actions are whatever the owner wrote.
_PROGRAMMED = ("template", "universal", "command_line", "rest", "wake_on_lan", "telnet")
_HARMLESS = {
    "light": "turn_on turn_off",
    "switch": "turn_on turn_off",
    "scene": "turn_on",
    "fan": "turn_on turn_off set_percentage set_preset_mode oscillate set_direction "
    "increase_speed decrease_speed",
    "humidifier": "turn_on turn_off set_humidity set_mode",
    "vacuum": "start pause stop return_to_base locate clean_spot set_fan_speed",
    "cover": "open_cover close_cover stop_cover set_cover_position "
    "open_cover_tilt close_cover_tilt stop_cover_tilt set_cover_tilt_position",
    "media_player": "turn_on turn_off volume_set volume_up volume_down volume_mute media_play media_pause "
    "media_stop media_next_track media_previous_track select_source select_sound_mode shuffle_set repeat_set",
}
_HARMLESS_DATA = re.compile(
    r"brightness\w*|color_\w+|\w+_color|transition|flash|effect|white|percentage\w*|(preset_|sound_)?mode"
    r"|oscillating|direction|humidity|fan_speed|(tilt_)?position|volume_level|is_volume_muted|source|shuffle|repeat"
)


class Guards:
    def __init__(self, survey: Survey, marked: Sequence[str]) -> None:
        self._survey, self._marked = survey, marked

    def of(self, entity: Entity) -> list[str]:
        """Why any change of it asks, with the reasons of all that is in it."""
        within, whole = self.within(entity)
        found = [self._own(each) for each in within] + [OPAQUE] * (not whole)
        return list(dict.fromkeys(filter(None, found)))

    def within(self, entity: Entity) -> tuple[list[Entity], bool]:
        """It and its members at every depth, and whether all of those are known."""
        found, whole, waiting = {entity.id: entity}, True, entity.members
        while waiting:
            member = self._survey.entities.get(waiting.pop(0))
            whole = whole and member is not None
            if member and member.id not in found:
                found[member.id] = member
                waiting += member.members
        return list(found.values()), whole

    def is_marked(self, entity: Entity) -> bool:
        return any(fnmatchcase(entity.id, pattern.lower()) for pattern in self._marked)

    def _own(self, entity: Entity) -> str:
        beside = (
            [] if entity.domain == "light" and not _may_be_a_relay(entity) else self._survey.on_device(entity)
        )
        why = _by_kind(entity) or _by_name(entity) or next(filter(None, map(_by_kind, beside)), "")
        return why or OPAQUE * _is_opaque(entity) or MARKED * self.is_marked(entity)


def of_call(domain: str, service: str, data: Iterable[str]) -> str:
    """For a kind of entity that is harmless, whether this use of it is."""
    known = service in _HARMLESS.get(domain, service).split()
    return "" if domain not in _HARMLESS or (known and all(map(_HARMLESS_DATA.fullmatch, data))) else OPAQUE


def _by_kind(entity: Entity) -> str:
    if entity.domain in ("sensor", "binary_sensor"):  # a plug may measure its own temperature
        return ""
    unknown_cover = entity.domain == "cover" and entity.device_class not in _SHADES
    return _DOMAINS.get(entity.domain) or _CLASSES.get(entity.device_class) or DOOR * unknown_cover


def _by_name(entity: Entity) -> str:
    text = _words(entity)
    reasons = (HEAT,) if entity.domain in _PLACED and not _may_be_a_relay(entity) else _NAMES
    if entity.domain == "cover" and re.search(r"garage|gate|车库|卷帘门|大门", text):
        return DOOR  # a roller door often passes for a shutter
    return next((why for why in reasons if re.search(_NAMES[why], text)), "")


def _words(entity: Entity) -> str:
    name = entity.attributes.get("friendly_name", "")
    text = re.sub(r"[_.\d]", " ", f"{entity.id.partition('.')[2]} {name}".casefold())
    return text.replace("theater", "").replace("theatre", "")


def _may_be_a_relay(entity: Entity) -> bool:
    """Many show up as a light that cannot be dimmed, and any switch can be shown as a light or a fan."""
    bare = entity.attributes.get("supported_color_modes") == ["onoff"]
    shown_as = entity.platform == "switch_as_x" and entity.domain in ("light", "fan")
    return (bare or shown_as) and not re.search(_SAYS_WHAT, _words(entity))


def _is_opaque(entity: Entity) -> bool:
    if entity.platform in _PROGRAMMED:
        return True
    if entity.domain in ("group", "scene"):  # a scene that a hub keeps does not say what is in it
        return not entity.members
    # One that is written in YAML without an id is in no registry, and is often a template.
    unlisted = not (entity.platform or entity.members) and entity.domain in (
        "switch",
        "light",
        "cover",
        "fan",
    )
    return unlisted or entity.domain not in _HARMLESS
