"""`set_goal` and `change_goal`."""

from typing import TYPE_CHECKING, Any, Literal

from gillie.core.tools import Tool
from gillie.core.words import brief
from gillie.routines.beats import told
from gillie.routines.tools.changes import Change, Later, changing, take_back

if TYPE_CHECKING:
    from gillie.routines.service import Work

_CUES = (
    r"\b(?:set|add|create|make|track|log|save|record|put)\b.{0,60}\bgoals?\b|\b(?:an?|new) (?:\w+ )?goal\b"
    r"|\b(?:goal|aim|resolution)(?: for [\w ]{1,20})?(?::| is\b)|^goal\b|\baiming to\b|目标"
)


def tools(work: Later) -> list[Tool]:
    @changing(work, "tasks", _CUES, _undo)
    def set_goal(source: Any, text: str, milestones: list[str] | None = None, check_in: str = "") -> Change:
        """Keep a goal of the owner's. A milestone may end in ", due WHEN". check_in: how often to ask how
        it is going, such as "every Friday at 5pm" or "never"."""
        goals = work().goals
        goal = goals.draft(text, milestones or (), check_in, source)
        asks = f", and check in {told(goal.schedule, goal.next)}" if goal.schedule else ""
        preview = "\n".join([goal.text, *goals.progress(goal)])
        return Change(
            f"Keep the goal “{brief(goal.text)}”{asks}", lambda: goals.shelf.add(goal, source), preview
        )

    @changing(work, "tasks", r"\bgoal-\w{6}\b", _undo)
    def change_goal(
        source: Any,
        id: str,  # noqa: A002
        action: Literal["reach", "done", "drop", "edit"],
        milestone: int = 0,
        more_milestones: list[str] | None = None,
        check_in: str = "",
    ) -> Change:
        """Mark a milestone as reached, by its number, or finish, drop or edit a goal."""
        goals, more = work().goals, more_milestones or []
        item = goals.shelf.get(id)
        name = f"the goal “{brief(item.now.text)}”"
        if action == "reach":
            summary = f"Mark “{brief(goals.milestone(item, milestone).text)}” as reached"
            return Change(summary, lambda: goals.reach(id, milestone, True, source))
        if action == "edit":
            new = goals.draft(item.now.text, more, check_in or "never", source)
            asks = f", and check in {told(new.schedule, new.next)}" if new.schedule else ""
            return Change(
                f"Change {name}{asks}", lambda: goals.edit(id, "", more, check_in, source), "\n".join(more)
            )
        if action == "done":
            return Change(f"Finish {name}", lambda: goals.set_state(id, "done", source))
        return Change(f"Drop {name}", lambda: goals.set_state(id, "dropped", source))

    return [set_goal, change_goal]


async def _undo(work: "Work", call: str) -> str:
    return take_back(work.goals.shelf, call, lambda name: work.goals.set_state(name, "dropped"))
