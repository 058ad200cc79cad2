"""`start_task` and `change_task` for the chat, and `plan` and `wait` for a task itself."""

from typing import TYPE_CHECKING, Any, Literal

from gillie.core.actions import Action, Risk
from gillie.core.errors import GillieError, ToolError
from gillie.core.handles import Context
from gillie.core.tools import Result, Tool, Wait, tool
from gillie.core.words import brief, counted
from gillie.routines.tools.changes import Change, Later, changing

if TYPE_CHECKING:
    from gillie.routines.service import Work

_CUES = (
    r"\b(?:(?<!add )a|new) task\b(?!.*\b(?:list|to-?do))|^task:|\bin the background\b"
    r"|\bbackground(?: \w+)? (?:task|job|work)\b|\b(?:go (?:off|away) and|while I['’]?m (?:out|away|gone)"
    r"|get back to me|report back|long(?:er)? (?:job|task)|your own time)\b|任务|后台"
)


def tools(work: Later) -> list[Tool]:
    @changing(work, "tasks", _CUES, _undo)
    def start_task(source: Any, goal: str, steps: list[str] | None = None) -> Change:
        """Start long work that goes on in the background, with a plan that the owner can follow. It sees
        no chat, so put all that it needs in the goal."""
        task = work().tasks.draft(goal, steps or (), source)
        return Change(
            f"Start the task “{brief(task.goal)}”",
            lambda: work().tasks.start(task, source),
            "\n".join([task.goal, *(f"{n}. {each.text}" for n, each in enumerate(task.steps, 1))]),
            unattended=True,
            advice="It is not done yet. The owner will hear how it ends.",
        )

    @changing(work, "tasks", r"\btask-\w{6}\b")
    def change_task(
        source: Any,
        id: str,  # noqa: A002
        action: Literal["steer", "pause", "resume", "cancel"],
        text: str = "",
    ) -> Change:
        """Pause, resume or cancel a task, or steer it by passing on the owner's words as text."""
        tasks = work().tasks
        summary = f"{action.capitalize()} the task “{brief(tasks.unended(id).now.goal)}”"
        if action == "steer":
            return Change(summary, lambda: tasks.steer(id, text, source), text, unattended=True)
        if action == "cancel":
            return Change(summary, lambda: tasks.cancel(id, source), unattended=True)
        return Change(
            summary, lambda: tasks.set_paused(id, action == "pause", source), unattended=action == "resume"
        )

    return [start_task, change_task, _plan(work), _wait(work)]


def _plan(work: Later) -> Tool:
    def describe(context: Context, steps: list[str]) -> Action:
        from gillie.routines.tasks.plans import checked_steps

        try:
            work().tasks.unended(context.conversation)
            count = len(checked_steps(steps))
        except GillieError as error:
            raise ToolError(str(error)) from None
        return Action(summary=f"Plan {counted(count, 'step')}", risk=Risk.READ, preview="\n".join(steps))

    @tool(describe, posts=("task",))
    async def plan(context: Context, steps: list[str]) -> Result:
        """Set all the steps that are still to do, in order. You are then given one at a time."""
        return Result("The plan is set.", final=True)

    return plan


def _wait(work: Later) -> Tool:
    def time(context: Context, until: str) -> float:
        try:
            return work().office.moment(until, work().office.said_at(context.reply))
        except GillieError as error:
            raise ToolError(str(error)) from None

    def describe(context: Context, until: str) -> Action:
        return Action(summary=f"Wait until {work().office.shown(time(context, until))}", risk=Risk.READ)

    @tool(describe, posts=("task",))
    async def wait(context: Context, until: str) -> Result:
        """Rest until a time, such as "in 3 days" or "Monday at 9am", and then go on."""
        return Result("You will be told when it is time.", wait=Wait(until=time(context, until)))

    return wait


async def _undo(work: "Work", call: str) -> str:
    if not (item := work.tasks.shelf.made_by(call)):
        raise GillieError("It has been forgotten.")
    if item.now.state == "open":
        await work.tasks.cancel(item.id)
    return f"It does not go on. To reverse what it did, run gillie task rollback {item.id} --to 0."
