"""To-dos, routines, goals and tasks, as importing, exporting and forgetting see them."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from gillie.core.labels import Labels

# The events that each hold all of one, in the conversation that has its id.
VERSIONS = {"todo.set": "todo", "routine.set": "routine", "goal.set": "goal", "task.set": "task"}
RANG = "reminder.rang"

# How a version's `call` begins where no tool made it.
BY_JOB = "job "  # then comes what an import knows the job by
BY_ARRIVAL = "arrival "  # it only keeps what came from another home from starting
BY_FILE = "file "


def is_task(conversation: str) -> bool:
    return conversation.startswith("task-")


def is_routine(conversation: str) -> bool:
    return conversation.startswith("routine-")


def is_work(conversation: str) -> bool:
    """Whether it is a routine's or a task's. No other conversation's id has a hyphen in that place."""
    return is_routine(conversation) or is_task(conversation)


class Job(NamedTuple):
    """Another agent's scheduled work. It has one of `when`, `seconds` and `time`, or the last two."""

    name: str
    instructions: str
    zone: str = ""
    when: str = ""  # cron, or words
    seconds: float | None = None
    time: float | None = None  # the only one, or that from which the interval counts


class Listed(NamedTuple):
    id: str
    kind: str
    event: str
    title: str
    details: Sequence[str]
    text: str = ""


class Work(Protocol):
    def objection(self, job: Job) -> str:
        """Why it cannot become a routine, in the same words for all such jobs."""

    def has_job(self, mark: str) -> bool: ...

    def add_job(self, job: Job, mark: str, labels: Labels) -> None:
        """As a routine that is switched off."""

    def arrivals(self) -> "contextlib.AbstractContextManager[Arrivals]":
        """For one transaction of another home's events. When it ends, none of them starts anything."""

    def listed(self) -> Iterator[Listed]: ...


class Arrivals(Protocol):
    def expect(self, name: str, *, more: bool) -> None:
        """Before a version or a ring of it is stored. With `more`, another is still to come."""
