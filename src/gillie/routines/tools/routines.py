"""`add_routine` and `change_routine`."""

from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from gillie.core.actions import Effect
from gillie.core.errors import GillieError
from gillie.core.tools import Tool
from gillie.routines.beats import told
from gillie.routines.events import Routine
from gillie.routines.tools.changes import Change, Later, changing
from gillie.routines.tools.todos import REMIND

if TYPE_CHECKING:
    from gillie.routines.service import Work

_CUES = (
    r"(?<!\bmy )\b(?:routine|whenever)\b|例行|定时"
    rf"|^(?!.*(?:{REMIND})).*(?:\b(?:daily|weekly|hourly|nightly|monthly)\b|每[天周月]"
    r"|\b(?:every|each) (?:single )?\w*(?:day|morning|evening|night|week|month|hour))"
)
_STATES = {"on": "on", "off": "off", "remove": "removed"}
_VERBS = {"on": "Switch on", "off": "Switch off", "remove": "Remove", "edit": "Change"}


def tools(work: Later) -> list[Tool]:
    @changing(work, "routines", _CUES, _undo)
    def add_routine(
        source: Any, when: str, instructions: str, name: str = "", rehearse: bool = False
    ) -> Change:
        """Have work done again and again while the owner is away. when: a schedule in the owner's own
        words, "webhook", "file PATH changes", "page URL changes", "price at URL below 100" or "event TYPE".
        instructions: all that it needs, since it sees no chat. rehearse: try it without effect, and leave
        it switched off."""
        routine = work().routines.draft(when, instructions, source, name=name)
        make = partial(work().add_routine, routine, source, rehearse=rehearse)
        verb = "Rehearse" if rehearse else "Add"
        advice = "The owner gets its address and key in Tasks." * bool(
            routine.trigger and routine.trigger.kind == "webhook"
        )
        summary = f"{verb} the routine “{routine.name}”: {_start(routine)}"
        return Change(summary, make, routine.instructions, _effects(routine), True, advice)

    @changing(work, "routines", r"\broutine-\w{6}\b", _undo)
    def change_routine(
        source: Any,
        id: str,  # noqa: A002
        action: Literal["on", "off", "remove", "edit"],
        when: str = "",
        instructions: str = "",
    ) -> Change:
        """Switch a routine on or off, remove it, or edit it."""
        routines = work().routines
        item = routines.get(id)
        state = _STATES.get(action, item.now.state)
        new = routines.redraft(item, source, when or None, instructions or None, state=state)
        summary = f"{_VERBS[action]} the routine “{new.name}”" + f": {_start(new)}" * (new.state == "on")
        effects = _effects(new) if when or new.state == "on" else ()
        return Change(summary, lambda: routines.replace(item, new, source), new.instructions, effects, True)

    return [add_routine, change_routine]


def _start(routine: Routine) -> str:
    return told(routine.schedule, routine.next) if routine.schedule and routine.next else routine.when


def _effects(routine: Routine) -> tuple[Effect, ...]:
    return routine.trigger.effects() if routine.trigger else ()


async def _undo(work: "Work", call: str) -> str:
    routines = work.routines
    if not (item := routines.shelf.made_by(call)):
        raise GillieError("It has been forgotten.")
    before = routines.shelf.before(call)
    routines.replace(item, before or item.now.model_copy(update={"state": "removed", "next": None}))
    return "It is as it was before, without its permissions." if before else "It is removed."
