"""Connecting Home Assistant, and the house as the owner sees it."""

import contextlib
import re
from collections.abc import Iterator, Sequence

from gillie.app import App
from gillie.core.errors import GillieError, NotFound, ToolError
from gillie.core.labels import PRIVATE
from gillie.core.messages import Image
from gillie.core.records import Json
from gillie.core.words import brief
from gillie.desk.actions import configure
from gillie.hands.home import link, reading
from gillie.hands.home.entities import Entity
from gillie.hands.home.guards import Guards
from gillie.hands.home.survey import Survey, survey
from gillie.hands.home.tools import TOKEN

CONVERSATION = "Home"  # of the actions that the owner types
LONGEST_TOKEN = 4_000


async def standing(app: App) -> Json:
    """After trying it."""
    url = app.config().home_assistant.url
    found = {"url": url, "state": "off", "detail": "", "version": "", "entities": 0}
    if not url:
        return found
    try:
        return found | await _tried(link.saved(app.kit))
    except GillieError as error:
        return found | {"state": "failed", "detail": str(error)}


async def connect(app: App, address: str, token: str) -> Json:
    """Nothing is saved unless it works."""
    to = link.Link(link.address(address), token.strip().removeprefix("\ufeff"))
    if not re.fullmatch(rf"[!-~]{{1,{LONGEST_TOKEN}}}", to.token):
        raise GillieError(
            "That is no token: make a long-lived one in your Home Assistant profile, under Security."
        )
    found = await _tried(to)
    if to.url != app.config().home_assistant.url:
        configure(app.config, {"home_assistant.url": to.url})
        _forget_states(app)
    app.vault.set(TOKEN, to.token, link.host_of(to.url))
    return found


def disconnect(app: App) -> None:
    configure(app.config, {"home_assistant.url": None})
    app.vault.delete(TOKEN)
    _forget_states(app)


async def entities(app: App, query: str = "") -> list[Json]:
    house = await _look(app)
    return [_row(app, house, each) for each in house.search(query)]


async def entity(app: App, name: str) -> Json:
    house = await _look(app)
    found = _find(house, name)
    return _row(app, house, found) | {"attributes": found.details(), "actions": reading.actions(house, found)}


async def mark(app: App, name: str, marked: bool) -> Json:
    """Have an entity always ask, or take that back. What asks by its nature goes on asking."""
    house = await _look(app)
    found = _find(house, name)
    others = [each for each in app.config().home_assistant.always_ask if each != found.id]
    if not marked and Guards(house, others).is_marked(found):
        raise GillieError(f"A pattern in home_assistant.always_ask covers {found.id}: change that setting.")
    configure(app.config, {"home_assistant.always_ask": [*others, *[found.id] * marked] or None})
    return _row(app, house, found)


async def picture(app: App, camera: str) -> Image:
    with _worded(GillieError):
        return await reading.picture(link.saved(app.kit), camera)


def act(app: App, names: Sequence[str], action: str, data: Json) -> str:
    """The owner's own call of `home_act`, which goes through the gate like any other. Gives its run."""
    link.saved(app.kit)
    words = brief(f"{action} {' '.join(names)}", 200)
    arguments = {"entities": list(names), "action": action, "data": data or None}
    return app.runner.direct.call(
        app.conversations.open(CONVERSATION), words, "home_act", arguments, PRIVATE, ""
    )


async def _tried(to: link.Link) -> Json:
    async with to.open() as line:
        count = len((await survey(line)).entities)
    return {"url": to.url, "state": "ok", "detail": "", "version": line.version, "entities": count}


async def _look(app: App) -> Survey:
    async with link.saved(app.kit).open() as line:
        return await survey(line, services=True)


def _find(house: Survey, name: str) -> Entity:
    with _worded(NotFound):
        return house.find(name)


def _row(app: App, house: Survey, entity: Entity) -> Json:
    guards = Guards(house, app.config().home_assistant.always_ask)
    acts = entity.domain == "group" or bool(house.services.get(entity.domain))
    return {
        "id": entity.id,
        "name": entity.name,
        "area": entity.area,
        "state": entity.shown if entity.secret else entity.state,
        "unit": entity.unit,
        "acts": acts,
        "asks": guards.of(entity) if acts else [],
        "marked": guards.is_marked(entity),
    }


def _forget_states(app: App) -> None:
    with app.journal.db.transaction():
        app.journal.db.run("DELETE FROM home_states")


@contextlib.contextmanager
def _worded(kind: type[GillieError]) -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        raise kind(str(error)) from None
