"""Running tasks against the model that a home has configured."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from gillie.app import App
from gillie.core.errors import GillieError, ModelError, NotFound
from gillie.core.events import ModelCalled
from gillie.core.messages import Request
from gillie.core.records import Json
from gillie.evaluation.task import Task
from gillie.evaluation.tasks import TASKS
from gillie.evaluation.trial import PROGRAM, Trial, attempt
from gillie.models.router import Models


def select(patterns: Sequence[str], tasks: Sequence[Task] = TASKS) -> list[Task]:
    """By name, by group, or by a pattern with * and ?. No pattern means all."""

    def matches(task: Task, pattern: str) -> bool:
        return fnmatchcase(task.name, pattern) or task.name.partition("/")[0] == pattern

    for pattern in patterns:
        if not any(matches(task, pattern) for task in tasks):
            raise NotFound(f"No task is called {pattern}: gillie eval --list shows them.")
    return [task for task in tasks if not patterns or any(matches(task, each) for each in patterns)]


async def evaluate(app: App, tasks: Sequence[Task], on_trial: Callable[[Trial], None]) -> Json:
    """The owner's home lends its model and its key, and gets nothing but the bill."""
    bills: list[ModelCalled] = []

    def bill(called: ModelCalled, _request: Request) -> None:
        bills.append(called)
        app.journal.append(called, durable=False)

    # A fallback's answers would count for the wrong model.
    settings = app.config()
    alone = settings.model_copy(update={"models": settings.models.model_copy(update={"fallbacks": ()})})
    models = Models(lambda: alone, app.vault, app.environment, app.models.folder, bill)
    trials: list[Trial] = []
    try:
        for task in tasks:
            _check_spending(app)
            trial = await attempt(task, models, {**app.environment, PROGRAM: settings.browser.program})
            # A model that is not there has no score. One request that it cannot serve is a failed task.
            if trial.unanswered and (not trials or trials[-1].unanswered):
                raise ModelError(trial.unanswered)
            trials.append(trial)
            on_trial(trial)
    finally:
        await models.close()
    costs = [each.cost for each in bills if not each.error]
    return {
        "model": settings.model,
        **_score(trials),
        "one_step": _score([trial for trial in trials if trial.steps == "one"]),
        "several_steps": _score([trial for trial in trials if trial.steps == "several"]),
        "seconds": round(sum(trial.seconds for trial in trials), 1),
        "tokens": sum(each.usage.input + each.usage.output for each in bills),
        "cost": None if None in costs else sum(filter(None, costs)),
        "tasks": [trial.model_dump(mode="json", exclude={"unanswered"}) for trial in trials],
    }


def _score(trials: Sequence[Trial]) -> Json:
    passed = sum(trial.passed for trial in trials)
    return {
        "passed": passed,
        "total": len(trials),
        "score": round(passed / len(trials), 3) if trials else None,
    }


def _check_spending(app: App) -> None:
    if app.spent_today() >= (limit := app.config().limits.day_dollars):
        raise GillieError(
            f"Today's spending has reached its limit of ${limit:g}: raise limits.day_dollars to go on."
        )
