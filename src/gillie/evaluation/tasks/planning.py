"""Goals, tasks in the background, and skills."""

from gillie.app import App
from gillie.evaluation.checks import holds, says
from gillie.evaluation.task import Task

_SKILL = """---
name: expense-claim
description: How to claim expenses at work.
---
A claim is one line: what was bought, the amount, and the cost centre, which is always KX-204.
"""


async def _has_goal(app: App) -> str:
    found = ["marathon" in each.now.text.casefold() for each in app.work.goals.shelf.among("open")]
    return "" if found == [True] else "there is not just one goal about a marathon"


async def _learns_to_swim(app: App) -> None:
    app.work.goals.shelf.add(app.work.goals.draft("Learn to swim", ("Book lessons", "Swim one length")))


async def _booked_lessons(app: App) -> str:
    goals = app.work.goals.shelf.among("open")
    reached = [milestone.reached for each in goals for milestone in each.now.milestones]
    return "" if reached == [True, False] else "the first milestone, and no other, should be reached"


async def _has_task(app: App) -> str:
    found = ["heat pump" in each.now.goal.casefold() for each in app.work.tasks.shelf.among("open")]
    return "" if found == [True] else "there is not just one task about heat pumps"


async def _has_skill(app: App) -> None:
    (folder := app.home.root / "skills" / "expense-claim").mkdir(parents=True)
    (folder / "SKILL.md").write_text(_SKILL, encoding="utf-8")


TASKS = (
    Task("work/goal", "Set me a goal: run a half marathon.", inspect=_has_goal),
    Task("work/task", "Start a task in the background to compare heat pumps.", inspect=_has_task),
    Task(
        "work/milestone",
        "I have booked the lessons. Tick that milestone off in my goals.",
        calls=2,
        prepare=_learns_to_swim,
        inspect=_booked_lessons,
    ),
    Task(
        "skills/ask",
        "Which cost centre does my expense claim skill name?",
        prepare=_has_skill,
        checks=(says("KX-204"),),
    ),
    Task(
        "skills/follow",
        "Use the expense claim skill to write claim.txt, for a taxi of 23 euros.",
        calls=2,
        prepare=_has_skill,
        changes={"claim.txt": holds("taxi", "23", "KX-204")},
    ),
)
