"""The home's four tools. What they need is imported when one is first used."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.errors import GillieError, ToolError
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.tools import Result, Tool
from gillie.core.values import Late
from gillie.core.words import brief
from gillie.hands.home.tools import PREFIX
from gillie.hands.kit import Kit

if TYPE_CHECKING:
    from gillie.hands.home import acting, link, planning, reading, survey
else:
    acting, link, planning, reading, survey = (
        Late(f"gillie.hands.home.{name}") for name in ("acting", "link", "planning", "reading", "survey")
    )

ACT_SECONDS = 180

_CUES = (
    r"\b(?:home|house|light|lamp|switch|turn o(?:n|ff)|(?:un)?lock|door|garage|gate|blind|curtain"
    r"|heat(?:ing|er)|thermostat|temperature|fan|vacuum|scene|sensor|camera)s?\b"
    r"|家里|灯|锁|门|窗帘|空调|暖气|温度|风扇|摄像头"
)


def offer(kit: Kit) -> list[Tool]:
    async def home_search(context: Context, query: str = "") -> Result:
        """Find things in the owner's house, with their ids and states, by name, room, kind or state.
        A routine's `when` can be "home ID changes", "home ID becomes on" or "home ID above 25"."""
        return reading.listing(await _look(kit), query)

    async def home_state(context: Context, entities: list[str]) -> Result:
        """Read all about some things in the house, and the actions that each takes."""
        return reading.states(await _look(kit, services=True), entities)

    async def home_camera(context: Context, camera: str) -> Result:
        """See what a camera of the house sees now."""
        image = await reading.picture(link.saved(kit), camera)
        return Result("What the camera sees now.", PRIVATE | UNTRUSTED, (image,), picture=image)

    def describe_search(context: Context, query: str) -> Action:
        return _read(f"Search the home for “{brief(query)}”" if query.strip() else "List what is in the home")

    def describe_state(context: Context, entities: list[str]) -> Action:
        return _read(f"Read the state of {brief(', '.join(entities))}")

    def describe_camera(context: Context, camera: str) -> Action:
        return _read(f"Look through {reading.camera_id(camera)}", reading.camera_id(camera))

    return [
        _tool(home_search, describe_search),
        _tool(home_state, describe_state),
        _act(kit),
        _tool(home_camera, describe_camera),
    ]


def _act(kit: Kit) -> Tool:
    actor = cache(lambda: acting.Acting(kit))

    async def home_act(
        context: Context, entities: list[str], action: str, data: dict[str, Any] | None = None
    ) -> Result:
        """Do something to things in the house, and read it back. `action` is Home Assistant's, such as
        turn_on, lock, close_cover or set_temperature. `data` has its values, such as brightness_pct."""
        assert context.action
        touched = (context.observed.entities[e.target.removeprefix(PREFIX)] for e in context.action.effects)
        return await actor().act(context.action, PRIVATE.union(*(each.labels() for each in touched)))

    async def observe(context: Context, entities: list[str], action: str, data: Any) -> object:
        planning.check(entities, action, data or {})
        return await _look(kit, services=True)

    def describe(context: Context, entities: list[str], action: str, data: Any) -> Action:
        if context.observed is None:
            raise ToolError("What that would do depends on the house as it is then.")
        url, marked = link.saved(kit).url, kit.config().home_assistant.always_ask
        return planning.plan(context.observed, url, marked, entities, action, data or {})

    return _tool(
        home_act,
        describe,
        observe=observe,
        timeout=ACT_SECONDS,
        verify=lambda context, action: actor().verify(context, action),
        recheck=lambda context, action: actor().recheck(context, action),
        undo=lambda context, action: actor().undo(context, action),
        # Home Assistant carries on with a call whose caller is gone, so an unchanged state proves nothing.
        untouched=lambda context, action: False,
    )


def _tool(function: Callable[..., Any], describe: Callable[..., Action], **options: Any) -> Tool:
    return Tool(function, describe, group="home", cues=_CUES, **options)


def _read(summary: str, entity: str = "") -> Action:
    return Action(summary=summary, risk=Risk.READ, effects=(Effect(kind=Kind.READ, target=PREFIX + entity),))


async def _look(kit: Kit, *, services: bool = False) -> "survey.Survey":
    try:
        async with link.saved(kit).open() as line:
            return await survey.survey(line, services=services)
    except GillieError as error:
        raise ToolError(str(error)) from None
