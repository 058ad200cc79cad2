"""The house in words for the model, and a camera's picture."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gillie.core.errors import ToolError
from gillie.core.labels import PRIVATE
from gillie.core.messages import Image
from gillie.core.records import Json
from gillie.core.tools import Result
from gillie.core.words import brief
from gillie.hands.home.entities import ID, Entity
from gillie.hands.home.link import Link
from gillie.hands.home.survey import Survey
from gillie.text import documents

MOST_LISTED = 80
MOST_READ = 20
LONGEST_VALUE = 1_000


def listing(house: Survey, query: str) -> Result:
    """Others' words are left out where they were not asked for, so that a list does not mark the run."""
    found = house.search(query)
    own = [each for each in found if not each.foreign] or found
    if not found:
        return Result(f"Nothing fits. {_overview(house)}", PRIVATE)
    if not query.strip() and len(own) > MOST_LISTED:
        return Result(f"Search with some words. {_overview(house)}", PRIVATE)
    shown = own[:MOST_LISTED]
    lines = [_line(each, "(text)" if each.worded else each.shown) for each in shown]
    if len(own) > MOST_LISTED:
        lines.append(f"And {len(own) - MOST_LISTED:,} more: add a word.")
    if len(found) > len(own):
        lines.append(f"{len(found) - len(own):,} of tracked devices are left out: search for those by name.")
    return Result("\n".join(lines), PRIVATE.union(*(each.labels() for each in shown)))


def states(house: Survey, names: Sequence[str]) -> Result:
    if not 0 < len(names) <= MOST_READ:
        raise ToolError(f"Name from 1 to {MOST_READ} entities.")
    found = [house.find(name) for name in names]
    labels = PRIVATE.union(*(each.labels(state=True, details=True) for each in found))
    return Result("\n\n".join("\n".join(_described(house, each)) for each in found), labels)


def actions(house: Survey, entity: Entity) -> dict[str, list[str]]:
    """Each with the names of its data."""
    offered = house.services.get(entity.domain, {}).items()
    return {name: list(_fields(each)) for name, each in offered if "toggle" not in name}


def camera_id(asked: str) -> str:
    name = asked.strip().lower()
    if not (re.fullmatch(ID, name) and name.startswith("camera.")):
        raise ToolError("That is no camera's id, such as camera.porch: search the home for “camera”.")
    return name


async def picture(link: Link, camera: str) -> Image:
    """Decoded in a child process, made small enough for any model, and without its metadata."""
    data = await link.picture(camera_id(camera))
    return (await documents.parse("image", data, "The camera's picture")).images[0]


def _line(entity: Entity, state: str) -> str:
    about = ", ".join(filter(None, (entity.name, entity.area, entity.device_class)))
    return f"{entity.id} ({about}): {state}"


def _described(house: Survey, entity: Entity) -> Iterator[str]:
    yield _line(entity, entity.shown)
    for name, value in entity.details().items():
        if name not in ("friendly_name", "device_class", "unit_of_measurement"):
            yield f"{name}: {brief(json.dumps(value, ensure_ascii=False), LONGEST_VALUE)}"
    if offered := actions(house, entity):
        yield "Actions: " + ", ".join(f"{name}({', '.join(data)})" for name, data in offered.items())


def _fields(service: Json) -> Iterator[str]:
    for name, each in (service.get("fields") or {}).items():
        if isinstance(each, dict) and "fields" in each:  # a section of a form
            yield from _fields(each)
        elif name != "code":
            yield name


def _overview(house: Survey) -> str:
    kinds = Counter(each.domain for each in house.entities.values())
    areas = sorted({each.area for each in house.entities.values()} - {""})
    counted = ", ".join(f"{kind} {count}" for kind, count in sorted(kinds.items()))
    return f"Kinds: {counted or 'none'}. Areas: {', '.join(areas) or 'none'}."
