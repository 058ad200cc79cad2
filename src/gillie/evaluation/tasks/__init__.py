"""All tasks. A capability adds a module here with its own `TASKS`, and one entry below."""

from gillie.evaluation.tasks import changing, conversation, reaching, reading, remembering, steps

TASKS = (
    *conversation.TASKS,
    *reading.TASKS,
    *changing.TASKS,
    *reaching.TASKS,
    *remembering.TASKS,
    *steps.TASKS,
)
