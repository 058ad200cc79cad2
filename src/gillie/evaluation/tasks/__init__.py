"""All tasks. A capability adds a module here with its own `TASKS`, and one entry below."""

from gillie.evaluation.tasks import (
    changing,
    conversation,
    looking,
    planning,
    reaching,
    reading,
    remembering,
    reminding,
    scheduling,
    steps,
)

TASKS = (
    *conversation.TASKS,
    *reading.TASKS,
    *changing.TASKS,
    *reaching.TASKS,
    *remembering.TASKS,
    *reminding.TASKS,
    *planning.TASKS,
    *looking.TASKS,
    *scheduling.TASKS,
    *steps.TASKS,
)
