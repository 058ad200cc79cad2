"""From a call to the action that the owner is asked about. What is sent names each entity by its id."""

import json
import re
from collections.abc import Sequence

from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.labels import UNTRUSTED
from gillie.core.records import Json
from gillie.core.words import brief
from gillie.hands.home import guards
from gillie.hands.home.entities import ID, UNAVAILABLE, UNKNOWN, Entity
from gillie.hands.home.guards import Guards
from gillie.hands.home.steps import Step, step
from gillie.hands.home.survey import Refused, Survey
from gillie.hands.home.tools import PREFIX

MOST_ENTITIES = 100
LONGEST_DATA = 4_000

_TARGETS = re.compile(r"(entity|area|device|label|floor)_ids?|target|entities")
_VERBS = {"set_cover_position": "Move", "set_valve_position": "Move", "alarm_trigger": "Set off"}
_VERBS |= {"script.turn_on": "Run", "automation.trigger": "Run", "scene.turn_on": "Set the scene"}


def check(entities: Sequence[str], action: str, data: Json) -> None:
    """What can be refused without a look at the house."""
    if not 0 < len(entities) <= MOST_ENTITIES:
        raise ToolError(f"Name from 1 to {MOST_ENTITIES} entities.")
    if len(json.dumps(data)) > LONGEST_DATA:
        raise ToolError(f"The data may have {LONGEST_DATA:,} characters: shorten it.")
    if any(_TARGETS.fullmatch(name.strip().lower()) for name in data):
        raise ToolError("The data cannot choose what is acted on: list each entity in `entities`.")
    if "code" in data:
        raise ToolError(
            "A code never passes through a model: the owner can store it in Home Assistant, "
            "as the entity's default code."
        )
    if "toggle" in action.lower():
        raise ToolError("A toggle could go either way: say which, such as turn_on or close_cover.")


def plan(
    survey: Survey, url: str, marked: Sequence[str], entities: Sequence[str], action: str, data: Json
) -> Action:
    judge, named = Guards(survey, marked), [*{each.id: each for each in map(survey.find, entities)}.values()]
    targets = {each.id: each for one in named for each in _opened(survey, one)}.values()
    services = {each.id: _service(survey, each, action) for each in targets}
    present = [each for each in targets if each.state != UNAVAILABLE]
    absent = [each for each in targets if each.state == UNAVAILABLE]
    if away := next((each for each in absent if each in named or not present), None):
        raise _refusal(away, f"{away.id} is unavailable, so Home Assistant cannot reach it: tell the owner.")
    if not 0 < len(present) <= MOST_ENTITIES:
        raise Refused(f"That comes to {len(present):,} entities: name from 1 to {MOST_ENTITIES}.")

    mentioned = (survey.entities.get(name) for name in re.findall(ID, json.dumps(data).lower()))
    roots = [*named, *filter(None, mentioned)]
    reasons = [why for each in roots for why in judge.of(each)]
    reasons += [guards.of_call(each.domain, services[each.id], data) for each in present]
    warnings = tuple(dict.fromkeys(filter(None, reasons)))
    steps = [step(each, services[each.id], data, reversible=not warnings) for each in present]
    # To name a group is to name what is in it.
    reached = {each.id: (each, root) for root in roots for each in judge.within(root)[0]}
    return Action(
        summary=_summary(named, present[0].domain, steps[0].service, data),
        risk=Risk.WRITE,
        effects=tuple(
            Effect(kind=Kind.WRITE, target=PREFIX + name, known_as="" if root.foreign else root.name)
            for name, (_, root) in reached.items()
        ),
        preview="\n".join([*(_line(each) for each, _ in reached.values()), *_settings(data)]),
        warnings=warnings,
        facts={
            "address": url,
            "steps": json.dumps([each.model_dump() for each in steps]),
            "absent": " ".join(each.id for each in absent),
        },
        undoable=all(each.back for each in steps),
    )


def steps_of(action: Action) -> list[Step]:
    return [Step.model_validate(each) for each in json.loads(action.facts["steps"])]


def _opened(survey: Survey, entity: Entity, above: tuple[str, ...] = ()) -> list[Entity]:
    """A group's members in its place, so that one that is added after the yes is not acted on."""
    members = [survey.entities[name] for name in entity.members if name in survey.entities]
    alike = members and entity.domain != "scene" and all(each.domain == entity.domain for each in members)
    if entity.domain != "group" and not alike:
        return [entity]
    above = (*above, entity.id)
    return [each for one in members if one.id not in above for each in _opened(survey, one, above)]


def _service(survey: Survey, entity: Entity, action: str) -> str:
    """One of the entity's own. A generic one is never called, since Home Assistant would choose its reach."""
    domain, _, service = action.strip().lower().rpartition(".")
    offered = [name for name in survey.services.get(entity.domain, ()) if "toggle" not in name]
    if entity.secret:
        raise _refusal(entity, f"{entity.id} holds a password, which only the owner types.")
    if not offered:
        raise _refusal(entity, f"{entity.id} can only be read.")
    if domain not in ("", "homeassistant", entity.domain) or service not in offered:
        raise _refusal(entity, f"{entity.id} cannot {brief(action, 60)}: use one of {', '.join(offered)}.")
    return service


def _refusal(entity: Entity, sentence: str) -> ToolError:
    error = Refused(sentence)
    error.labels = error.labels | UNTRUSTED if entity.foreign else error.labels
    return error


def _summary(named: Sequence[Entity], domain: str, service: str, data: Json) -> str:
    plain = re.sub(r"^(alarm|media)_|_(cover|valve)", "", service).replace("_", " ").capitalize()
    verb = _VERBS.get(f"{domain}.{service}") or _VERBS.get(service) or plain + " of" * ("set_" in service)
    names = ", ".join(each.name for each in named[:3])
    more = f" and {len(named) - 3} more" * (len(named) > 3)
    return f"{verb} “{names}”{more}" + f" ({brief(', '.join(_settings(data)), 100)})" * bool(data)


def _line(entity: Entity) -> str:
    told = entity.state != UNKNOWN and entity.domain not in ("scene", "button", "input_button")
    return " · ".join(filter(None, (entity.name, entity.area, f"now {brief(entity.shown, 40)}" * told)))


def _settings(data: Json) -> list[str]:
    return [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in data.items()]
