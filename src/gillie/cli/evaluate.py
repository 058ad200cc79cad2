"""`gillie eval`."""

import os
from collections.abc import Sequence
from itertools import count
from typing import Annotated, Literal

from cyclopts import Parameter

from gillie.cli.terminal import JsonFlag, one_line, opened, plain, print_json, print_list, tell
from gillie.core.records import Json
from gillie.desk import saved_runs
from gillie.evaluation import miniwob, saved
from gillie.evaluation.suite import evaluate as run_tasks
from gillie.evaluation.suite import select
from gillie.evaluation.task import Task
from gillie.evaluation.tasks import TASKS
from gillie.evaluation.trial import Trial
from gillie.home.folder import Home


async def evaluate(
    *,
    only: tuple[str, ...] = (),
    suite: Literal["everyday", "miniwob", "saved"] = "everyday",
    seed: int = 1,
    save: str = "",
    expect: str = "",
    name: str = "",
    listing: Annotated[bool, Parameter(name="--list")] = False,
    json: JsonFlag = False,
) -> None:
    """Put everyday requests to the configured model, each in a scratch home, and judge how they end.

    Parameters
    ----------
    only
        A task, a group such as read, or a pattern. Repeat it, or separate several by commas.
    suite
        Everyday requests, MiniWoB++ in the browser, or the runs that you have saved.
    seed
        For MiniWoB++'s problems.
    save
        Keep this run as a task of the saved suite, and run none.
    expect
        With --save: words that the reply or the last page has when it goes right.
    name
        With --save: what to call the task.
    listing
        Show the tasks and run none.
    """
    if save:
        async with opened() as app:
            name, folder = saved_runs.save(app, save, expect, name)
        print_json({"name": name, "folder": str(folder)}) if json else print(plain(f"Saved in {folder}"))
        tell(f"To try it: gillie eval --suite saved --only {name}")
        return
    tasks = select([part.strip() for each in only for part in each.split(",")], _suite(suite, seed))
    if listing:
        rows = [{"name": task.name, "steps": task.steps, "request": task.request} for task in tasks]
        print_list(rows, ("name", "steps", "request"), json, "")
    else:
        await report_on(tasks, json)


async def report_on(tasks: Sequence[Task], json: bool) -> None:
    numbers, width = count(1), max(len(task.name) for task in tasks)

    def show(trial: Trial) -> None:
        verdict = "pass" if trial.passed else "FAIL"
        line = f"{next(numbers):>3}/{len(tasks)}  {verdict}  {trial.name:<{width}} {trial.seconds:>5.0f} s"
        tell(f"{line}  {one_line('; '.join(trial.faults))}".rstrip())

    async with opened() as app:
        tell(f"Trying {app.models.name('chat')} on {len(tasks)} of the tasks.")
        report = await run_tasks(app, tasks, show)
    if json:
        print_json(report)
    else:
        print(plain(_summary(report)))


def _suite(name: str, seed: int) -> Sequence[Task]:
    if name == "saved":
        return saved.tasks(Home.open(os.environ))
    return miniwob.tasks(seed) if name == "miniwob" else TASKS


def _summary(report: Json) -> str:
    cost = f" and ${report['cost']:.2f}" if report["cost"] else ""
    one, several = report["one_step"], report["several_steps"]
    apart = (
        f"\nOne step: {_share(one)}. Several steps: {_share(several)}."
        if one["total"] and several["total"]
        else ""
    )
    return (
        f"{report['model']} completed {_share(report)}, "
        f"with {report['tokens']:,} tokens{cost} in {report['seconds']:.0f} seconds.{apart}"
    )


def _share(score: Json) -> str:
    return f"{score['passed']} of {score['total']} ({score['score']:.0%})"
