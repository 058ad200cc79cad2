"""The one-step tasks of `gillie eval` in other words: `python -m bench.wordings [FILE] [--only TASKS]`.

FILE has lines of `"group/name" = "wording"`. The model is the configured one, as for `gillie eval`.
"""

import argparse
import asyncio
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

from gillie.cli.evaluate import report_on
from gillie.core.errors import GillieError
from gillie.evaluation.suite import select
from gillie.evaluation.task import Task
from gillie.evaluation.tasks import TASKS


def reworded(file: Path) -> list[Task]:
    """A task without a wording is left out, since its own would flatter the score."""
    wordings = tomllib.loads(file.read_text(encoding="utf-8"))
    tasks = [task for task in TASKS if task.steps == "one"]
    names = {task.name for task in tasks}
    if wrong := [name for name, each in wordings.items() if name not in names or not isinstance(each, str)]:
        raise GillieError(f"{wrong[0]} is no wording of a one-step task: gillie eval --list shows them.")
    if lacking := names - wordings.keys():
        print(f"{len(lacking)} of the one-step tasks have no wording, and are left out.", file=sys.stderr)
    return [replace(task, request=wordings[task.name]) for task in tasks if task.name in wordings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_suffix(".toml"))
    parser.add_argument("--only", default="*", help="tasks, groups or patterns, separated by commas")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    try:
        asyncio.run(report_on(select(given.only.split(","), reworded(given.file)), given.json))
    except (GillieError, OSError, tomllib.TOMLDecodeError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
