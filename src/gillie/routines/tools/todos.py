"""`remind`, `add_todo`, `change_todo` and `list_work`."""

from typing import TYPE_CHECKING, Any, Literal

from gillie.core.actions import Action, Risk
from gillie.core.handles import Context
from gillie.core.tools import ALWAYS_OPEN, Result, Tool, tool
from gillie.core.words import brief
from gillie.routines.beats import told
from gillie.routines.events import Priority
from gillie.routines.tools.changes import Change, Later, changing, take_back

if TYPE_CHECKING:
    from gillie.routines.service import Work


REMIND = (
    r"\b(?:remind|nudge|ping|alert|wake|notify|buzz|prod|poke|bug|nag|warn) (?:me|us)\b(?!,? (?:wh|how))"
    r"|(?<!\bmy )(?<!\bthat )(?<!\bthe )\b(?:reminder|alarm|timer)\b|\bme an? (?:nudge|shout|ping|buzz|prod"
    r"|heads.up)\b|\b(?:let me|sure I don['’]?t|mustn['’]?t) forget\b|\b(?:remember|forget) to\b"
    r"|\btell me (?:then|to|(?:in|at|on|every) .{1,30} to)\b|提醒|叫醒|叫我|别让我忘"
)
_LIST = (
    r"(?:\bto-?dos?\b|\b(?:to do|task|jobs) list\b|\b(?:my|new|a) to do\b|\b(?:my|the) (?:list|tasks|chores"
    r"|checklist)\b(?! of)|\bthings to do\b|待办)"
)
_ADD = (
    r"(?:\b(?:add|put|stick|pop|jot|note|create|make|write|chuck|throw|goes|go on|log|another)\b|加"
    rf"|记).*{_LIST}|\badd a task\b|\bnew to[- ]?do\b|^to do:|{_LIST}(?: list| item)?(?:[:：] ?\S|.*\badd\b)"
)
_ASKING = (
    rf"{_LIST}|\b(?:reminders|routines|(?:my|that|the)(?: \w+)? (?:reminder|routine|goals?)|that task"
    r"|my task)\b|\b(?:what|anything)\b.{0,30}\b(?:(?:have|need|got|left) to (?:do|get done)|needs doing"
    r"|tasks|(?:jobs|chores).{0,20}left|on my plate)\b|例行|任务|目标"
)


def tools(work: Later) -> list[Tool]:
    @changing(work, ALWAYS_OPEN, REMIND, _undo)
    def remind(source: Any, when: str, text: str) -> Change:
        """Set a reminder. when: the time in the owner's own words, such as "in 20 minutes" or "every
        Monday at 9". Never work a time out yourself."""
        todo = work().todos.draft(text, when, reminder=True, source=source)
        assert todo.schedule
        summary = f"Remind you {told(todo.schedule, todo.next)}: {brief(todo.text)}"
        return Change(summary, lambda: work().todos.shelf.add(todo, source), todo.text)

    @changing(work, "todos", _ADD, _undo)
    def add_todo(source: Any, text: str, due: str = "", priority: Priority = "normal") -> Change:
        """Add to the owner's to-do list. due: in the owner's own words."""
        todo = work().todos.draft(text, due, priority, source=source)
        date = f", due {told(todo.schedule, todo.next)}" if todo.schedule else ""
        summary = f"Add the to-do “{brief(todo.text)}”{date}"
        return Change(summary, lambda: work().todos.shelf.add(todo, source), todo.text)

    @changing(work, "todos", r"\btodo-\w{6}\b", _undo)
    def change_todo(
        source: Any,
        id: str,  # noqa: A002
        action: Literal["done", "snooze", "drop", "edit"],
        when: str = "",
        text: str = "",
        priority: Priority | None = None,
    ) -> Change:
        """Finish, snooze, drop or edit a to-do or reminder. One that repeats ends only with drop."""
        todos = work().todos
        name = f"“{brief(todos.shelf.get(id).now.text)}”"
        if action == "snooze":
            until = work().office.shown(todos.snooze_time(when, source))
            return Change(f"Snooze {name} until {until}", lambda: todos.snooze(id, when, source))
        if action == "edit":
            new = todos.draft(text or name, when, source=source)
            date = f", now due {told(new.schedule, new.next)}" if new.schedule else ""
            return Change(
                f"Change {name}{date}",
                lambda: todos.edit(id, text or None, when or None, priority, source),
                text,
            )
        if action == "done":
            return Change(f"Mark {name} as done", lambda: todos.finish(id, source))
        return Change(f"Drop {name}", lambda: todos.drop(id, source))

    @tool(
        lambda context: Action(summary="List to-dos, routines, tasks and goals", risk=Risk.READ),
        group="todos",
        cues=_ASKING,
    )
    async def list_work(context: Context) -> Result:
        """List the owner's reminders, to-dos, routines, tasks and goals, with their ids."""
        from gillie.routines.tools.listing import listing

        return listing(work(), context.conversation)

    return [remind, add_todo, change_todo, list_work]


async def _undo(work: "Work", call: str) -> str:
    return take_back(work.todos.shelf, call, work.todos.drop)
