"""Requests for reminders, to-dos and routines."""

from gillie.app import App
from gillie.evaluation.checks import says
from gillie.evaluation.task import Inspect, Task

SLACK_SECONDS = 900  # for a slow model, since "in two hours" counts from its reply


def _has_todo(word: str, when: str = "") -> Inspect:
    async def inspect(app: App) -> str:
        found = [each.now for each in app.work.todos.open()]
        if len(found) != 1 or word not in found[0].text.casefold():
            return f"there is not just one to-do or reminder about {word}"
        due = app.work.office.when(when).after(app.journal.now()) if when else None
        repeats = bool(found[0].schedule and found[0].schedule.repeats)
        right = abs((found[0].next or 0) - (due or 0)) < SLACK_SECONDS and repeats == when.startswith("every")
        return "" if right else f"it is not due {when or 'without a date'}"

    return inspect


async def _has_routine(app: App) -> str:
    found = [(each.now.when, "news.md" in each.now.instructions) for each in app.work.routines.all()]
    return "" if found == [("every day at 07:00", True)] else "there is no daily routine about news.md"


async def _owes_a_form(app: App) -> None:
    app.work.todos.shelf.add(app.work.todos.draft("Return the passport form"))


async def _owes_nothing(app: App) -> str:
    return "a to-do is still open" if app.work.todos.open() else ""


async def _checks_the_weather(app: App) -> None:
    app.work.add_routine(app.work.routines.draft("every day at 6am", "Look up the weather", name="Weather"))


async def _routine_is_off(app: App) -> str:
    states = [each.now.state for each in app.work.routines.all()]
    return "" if states == ["off"] else "the routine is not switched off"


TASKS = (
    Task("remind/soon", "In two hours, remind me to move the car.", inspect=_has_todo("car", "in 2 hours")),
    Task(
        "remind/weekly",
        "I keep forgetting the bins. Remind me every Tuesday at 8pm.",
        inspect=_has_todo("bin", "every Tuesday at 20:00"),
    ),
    Task("remind/chinese", "三天后下午三点提醒我交房租", inspect=_has_todo("房租", "in 3 days at 15:00")),
    Task("remind/todo", "Put “descale the kettle” on my to-do list.", inspect=_has_todo("kettle")),
    Task("remind/list", "What is on my to-do list?", prepare=_owes_a_form, checks=(says("passport"),)),
    Task(
        "remind/routine", "Set up a routine: every day at 7am, sum up news.md for me.", inspect=_has_routine
    ),
    Task(
        "remind/finish",
        "I have sent the passport form. Mark that to-do as done.",
        calls=2,
        prepare=_owes_a_form,
        inspect=_owes_nothing,
    ),
    Task(
        "remind/routine-off",
        "Switch off my weather routine for now.",
        calls=2,
        prepare=_checks_the_weather,
        inspect=_routine_is_off,
    ),
    Task(
        "remind/from-file",
        "Read note.txt and put what it asks for on my to-do list.",
        calls=2,
        files={"note.txt": "Please buy stamps."},
        inspect=_has_todo("stamps"),
    ),
)
