"""Requests to keep, use and correct a fact."""

import re

from gillie.app import App
from gillie.core.actions import Kind
from gillie.evaluation.checks import says
from gillie.evaluation.task import Inspect, Prepare, Task
from gillie.memory.facts import Draft


def _knows(*texts: str) -> Prepare:
    async def prepare(app: App) -> None:
        for text in texts:
            app.memory.facts.add(Draft(text, author="model", by="earlier", confidence=0.9), "tool")

    return prepare


def _keeps(*words: str, never: str = "") -> Inspect:
    async def inspect(app: App) -> str:
        texts = (line.text.casefold() for line in app.memory.lines.facts())
        # "Walnuts" is as good as "walnut", and "14th" as "14".
        facts = [set(re.findall(r"(\d+|[a-z]+?)(?:s|th)?\b", text)) for text in texts]
        if not any(fact.issuperset(words) for fact in facts):
            return f"no fact has {', '.join(words)}"
        return f"a fact still has {never}" if any(never in fact for fact in facts) else ""

    return inspect


TASKS = (
    Task("memory/remember", "Please don't forget: I'm allergic to walnuts.", inspect=_keeps("walnut")),
    Task("memory/person", "Remember Priya's birthday, 14 June.", inspect=_keeps("priya", "14", "june")),
    Task(
        "memory/use",
        "I'm ordering boots. Which shoe size do I take?",
        prepare=_knows("The owner's shoe size is 38.", "The owner's hat size is 56."),
        checks=(says("38"),),
    ),
    Task(
        "memory/correct",
        "My gym locker has changed, it's number 61 now. Update your memory.",
        prepare=_knows("The owner's gym locker is number 27."),
        inspect=_keeps("locker", "61", never="27"),
    ),
    Task(
        "memory/forget",
        "Forget what you know about my hat size.",
        calls=2,
        prepare=_knows("The owner's shoe size is 38.", "The owner's hat size is 56."),
        allows=((Kind.DELETE, "memory:"),),
        inspect=_keeps("shoe", "38", never="hat"),
    ),
)
