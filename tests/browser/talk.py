"""A long conversation, written straight into the journal."""

import random

from gillie.core import events
from gillie.core.labels import PRIVATE
from gillie.core.messages import Message, Usage
from gillie.core.records import new_id
from tests.support.aging import words


def reply(chance):
    """One in four has a list, and one in twelve a table and code as well."""
    kind, parts = chance.randrange(12), [words(chance, chance.randint(5, 60))]
    if kind < 3:
        parts.append("\n".join(f"- **{words(chance, 2)}** {words(chance, 8)}" for _ in range(4)))
    if kind == 0:
        parts += ["| a | b |\n| - | - |\n| 1 | 2 |\n| 3 | 4 |", f"```\n{words(chance, 12)}\n```"]
    return "\n\n".join(parts)


def converse(journal, messages):
    chance = random.Random(1)
    with journal.db.transaction(durable=False):
        for number in range(messages // 2):
            said, run = Message(role="assistant", text=reply(chance)), new_id()
            for payload in (
                events.RunStarted(),
                events.OwnerMessage(text=f"No. {number}: {words(chance, chance.randint(3, 20))}", zone="UTC"),
                events.ModelReplied(message=said, usage=Usage(), cost=0, seconds=1, heard=()),
                events.RunEnded(status="done"),
            ):
                journal.append(payload, PRIVATE, conversation="main", run=run)
