import itertools
from datetime import datetime

import pytest

from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.memory import wording
from gillie.memory.events import MessageImported
from gillie.memory.facts import Draft


class Shelf:
    """Puts facts and past messages into a kernel's memory, and searches it."""

    def __init__(self, kernel):
        self.kernel, self._numbers = kernel, itertools.count()

    @property
    def memory(self):
        return self.kernel.app.memory

    def fact(self, text, note=wording.MEMORY, **more):
        return self.memory.facts.add(Draft(text, note, **more), "terminal").line

    def note(self, name, title, *lines):
        self.memory.notes.save(name, "\n".join([f"# {title}", *(f"- {line}" for line in lines)]), "app")

    def said(self, text, at="", speaker="user", conversation="", labels=PRIVATE | UNTRUSTED):
        """In a conversation of its own, unless one is named."""
        name, journal = str(next(self._numbers)), self.kernel.app.journal
        time = self._time(at) if at else journal.now()
        message = MessageImported(
            id=name, mark=name, origin="transcript", title="", speaker=speaker, time=time, text=text
        )
        return journal.append(message, labels, conversation=f"import-{conversation or name}")

    def travel(self, to):
        self.kernel.skipped += self._time(to) - self.kernel.app.journal.now()

    async def find(self, query, limit=10, **more):
        return [hit.text for hit in await self.memory.find(query, limit, **more)]

    async def surfaced(self, said, place="main"):
        return [line.text for line in await self.memory.search.relevant(said, place, 10)]

    def _time(self, text):
        return datetime.fromisoformat(text).replace(tzinfo=self.kernel.app.zone()).timestamp()


@pytest.fixture
def shelf(kernel):
    return Shelf(kernel)
