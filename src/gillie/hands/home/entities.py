"""A thing in the house as Home Assistant reports it, and who may have written its words."""

import re
from collections.abc import Iterator
from typing import Any

from gillie.core.labels import PRIVATE, UNTRUSTED, Labels
from gillie.core.records import Json
from gillie.core.values import frozen
from gillie.core.words import brief

ID = r"[a-z0-9_]{1,64}\.[a-z0-9_]{1,190}"
UNAVAILABLE, UNKNOWN = "unavailable", "unknown"
MOVING = frozenset({"opening", "closing", "locking", "unlocking", "arming", "disarming", "pending"})

# These take their names from feeds, and from whatever joins the network or passes by.
NAMED_BY_OTHERS = ("device_tracker", "geo_location")

# A number, a time or one short word, which leaves no room for an instruction.
_PLAIN = re.compile(r"[\w°%/-]{0,24}|[\d.,:+TZe -]{1,40}", re.ASCII)
# The owner or the integration chose these.
_SETTLED = re.compile(
    r"friendly_name|options|entity_id|group_entities|effect|source|\w*(unit\w*|_modes?|_list)"
)
_LEFT_OUT = re.compile(r"icon|supported_features|entity_picture\w*|\w*(token|password|secret)\w*")
_SIGNED = re.compile(r"(?i)(token|sig|key|password)=|://[^/\s]*:[^/\s]*@")


@frozen
class Entity:
    id: str
    state: str
    attributes: Json
    area: str = ""
    device: str = ""
    platform: str = ""  # the integration; empty for one that is not in Home Assistant's registry
    foreign: bool = False  # someone else may have chosen its name

    @property
    def domain(self) -> str:
        return self.id.partition(".")[0]

    @property
    def name(self) -> str:
        return brief(str(self.attributes.get("friendly_name") or self.id), 80)

    @property
    def device_class(self) -> str:
        return str(self.attributes.get("device_class") or "")

    @property
    def unit(self) -> str:
        return brief(str(self.attributes.get("unit_of_measurement") or ""), 16)

    @property
    def members(self) -> list[str]:
        """Of a group or a scene."""
        named = self.attributes.get("entity_id") or self.attributes.get("group_entities") or []
        return [str(each).lower() for each in (named if isinstance(named, list) else [named])]

    @property
    def secret(self) -> bool:
        return self.attributes.get("mode") == "password"

    @property
    def shown(self) -> str:
        return "(hidden)" if self.secret else f"{self.state} {self.unit}".strip()

    @property
    def worded(self) -> bool:
        """Whether its state is free text, such as the last message that a phone got."""
        options = self.attributes.get("options")
        chosen = isinstance(options, list) and self.state in options
        return not (self.secret or chosen or _PLAIN.fullmatch(self.state))

    def details(self) -> Json:
        """Its attributes, without the keys to its pictures and streams."""
        return {
            name: value
            for name, value in self.attributes.items()
            if value is not None and not _LEFT_OUT.fullmatch(name) and not _SIGNED.search(str(value))
        }

    def labels(self, *, state: bool = False, details: bool = False) -> Labels:
        """Of its name, and of what else is shown."""
        free = [value for name, value in self.details().items() if details and not _SETTLED.fullmatch(name)]
        others = (state and self.worded) or not all(map(_PLAIN.fullmatch, _texts(free)))
        return PRIVATE | UNTRUSTED if others or self.foreign or self.domain in NAMED_BY_OTHERS else PRIVATE


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(each)
