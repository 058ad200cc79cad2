"""The whole house at one moment. Nothing of it is kept, so a call is never judged by an old state."""

import difflib

from gillie.core.errors import ToolError
from gillie.core.labels import PRIVATE
from gillie.core.records import Json
from gillie.core.values import frozen
from gillie.hands.home.entities import NAMED_BY_OTHERS, Entity
from gillie.hands.home.link import Line


class Refused(ToolError):
    """Its text may name things in the house."""

    labels = PRIVATE


@frozen
class Survey:
    entities: dict[str, Entity]
    services: dict[str, Json]  # by domain, those that act on an entity

    def find(self, asked: str) -> Entity:
        """By its id, or by a name that only it has."""
        wanted = asked[:300].strip().casefold()
        if wanted in self.entities:
            return self.entities[wanted]
        own = [each for each in self.entities.values() if not each.foreign]
        named = [each for each in own if each.name.casefold() == wanted]
        if len(named) == 1:
            return named[0]
        if named:
            raise Refused(f"Several have that name: say which of {', '.join(e.id for e in named)}.")
        near = difflib.get_close_matches(wanted.replace(" ", "_"), [each.id for each in own])
        advice = f"did you mean {' or '.join(near)}?" if near else "search the home for its id."
        raise Refused(f"There is no entity {wanted[:80]}: {advice}")

    def search(self, query: str) -> list[Entity]:
        """Those with the most of its words, in their id, name, area, class or state."""
        words = query[:500].casefold().split()

        def score(entity: Entity) -> int:
            text = f"{entity.id} {entity.name} {entity.area} {entity.device_class}".casefold()
            # A short word such as "on" is a part of too many names.
            parts = (w for w in words if len(w) > 3 or not w.isascii() or w in text.replace(".", " ").split())
            found = {word for word in parts if (word.removesuffix("s") or word) in text}
            return len(found | ({entity.shown.casefold()} & set(words)))

        scores = {name: score(each) for name, each in self.entities.items()}
        best = max(scores.values(), default=0)
        return [
            self.entities[name] for name in sorted(scores) if scores[name] == best and (best or not words)
        ]

    def on_device(self, entity: Entity) -> list[Entity]:
        return [each for each in self.entities.values() if entity.device and each.device == entity.device]


async def survey(line: Line, *, services: bool = False) -> Survey:
    registry = await line.ask("config/entity_registry/list_for_display")
    entries = {each["ei"]: each for each in registry["entities"]}
    devices = {each["id"]: each for each in await line.ask("config/device_registry/list")}
    areas = {each["area_id"]: each["name"] for each in await line.ask("config/area_registry/list")}
    tracked = {each.get("di") for name, each in entries.items() if name.startswith(NAMED_BY_OTHERS)} - {None}

    def entity(state: Json) -> Entity:
        name = state["entity_id"]
        entry = entries.get(name, {})
        device = devices.get(entry.get("di"), {})
        whole = devices.get(device.get("parent_device_id"), device)
        area = areas.get(entry.get("ai") or device.get("area_id") or whole.get("area_id"), "")
        foreign = name.startswith(NAMED_BY_OTHERS) or entry.get("di") in tracked
        return Entity(
            name, state["state"], state["attributes"], area, whole.get("id", ""), entry.get("pl", ""), foreign
        )

    offered = await line.ask("get_services") if services else {}
    return Survey(
        {each["entity_id"]: entity(each) for each in await line.ask("get_states")},
        {
            domain: {name: each for name, each in its.items() if "target" in each}
            for domain, its in offered.items()
        },
    )
