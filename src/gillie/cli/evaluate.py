"""`gillie eval`."""

from itertools import count
from typing import Annotated

from cyclopts import Parameter

from gillie.cli.terminal import JsonFlag, one_line, opened, plain, print_json, print_list, tell
from gillie.core.records import Json
from gillie.evaluation import suite
from gillie.evaluation.trial import Trial


async def evaluate(
    *,
    only: tuple[str, ...] = (),
    listing: Annotated[bool, Parameter(name="--list")] = False,
    json: JsonFlag = False,
) -> None:
    """Put everyday requests to the configured model, each in a scratch home, and judge how they end.

    Parameters
    ----------
    only
        A task, a group such as read, or a pattern. Repeat it, or separate several by commas.
    listing
        Show the tasks and run none.
    """
    tasks = suite.select([name.strip() for each in only for name in each.split(",")])
    if listing:
        print_list(
            [{"name": task.name, "request": task.request} for task in tasks], ("name", "request"), json, ""
        )
        return
    numbers, width = count(1), max(len(task.name) for task in tasks)

    def show(trial: Trial) -> None:
        verdict = "pass" if trial.passed else "FAIL"
        line = f"{next(numbers):>3}/{len(tasks)}  {verdict}  {trial.name:<{width}} {trial.seconds:>5.0f} s"
        tell(f"{line}  {one_line('; '.join(trial.faults))}".rstrip())

    async with opened() as app:
        tell(f"Trying {app.models.name('chat')} on {len(tasks)} of the tasks.")
        report = await suite.evaluate(app, tasks, show)
    if json:
        print_json(report)
    else:
        print(plain(_summary(report)))


def _summary(report: Json) -> str:
    cost = f" and ${report['cost']:.2f}" if report["cost"] else ""
    return (
        f"{report['model']} completed {report['passed']} of {report['total']} ({report['score']:.0%}), "
        f"with {report['tokens']:,} tokens{cost} in {report['seconds']:.0f} seconds."
    )
