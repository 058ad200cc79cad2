"""Conversations and their runs, as the journal has them."""

from collections.abc import Sequence
from typing import Any, Literal

from gillie.core.errors import GillieError, NotFound
from gillie.core.events import MAIN, ConversationOpened, Event
from gillie.core.records import new_id, well_formed
from gillie.core.values import frozen
from gillie.journal.store import Journal

LONGEST_NAME = 200

Status = Literal["running", "waiting", "done", "failed", "stopped"]


@frozen
class Run:
    position: int
    id: str
    conversation: str
    status: Status
    started: float
    ended: int | None  # the position of its last event
    stopping: bool
    retry: bool


class Conversations:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def open(self, name: str) -> str:
        """The id of the conversation with this name, which is made if there is none."""
        name = " ".join(well_formed(name).split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise GillieError(f"A conversation's name has 1 to {LONGEST_NAME} characters: choose another.")
        if found := self.find(name):
            return found
        with self._journal.db.transaction(durable=False):
            opened = ConversationOpened(name=name)
            return self.find(name) or self._journal.append(opened, conversation=new_id()).conversation

    def find(self, name: str) -> str | None:
        """By name, or by id."""
        if name.casefold() == MAIN:
            return MAIN
        query = "SELECT id FROM conversations WHERE folded = ? OR id = ?"
        found: str | None = self._journal.db.value(query, (well_formed(name).casefold(), well_formed(name)))
        return found

    def named(self, name: str) -> str:
        if found := self.find(name):
            return found
        raise NotFound(f"There is no conversation called {name}: gillie conversations lists them.")

    def name(self, conversation: str) -> str:
        return str(
            self._journal.db.value("SELECT name FROM conversations WHERE id = ?", (conversation,))
            or conversation
        )

    def names(self) -> dict[str, str]:
        return {MAIN: MAIN, **dict(self._journal.db.run("SELECT id, name FROM conversations"))}

    def run(self, run_id: str) -> Run:
        if found := self._select("id = ?", (run_id,)):
            return found[0]
        raise NotFound(f"There is no run {run_id}: gillie log shows the recent ones.")

    def runs(self, conversation: str | None = None, before: int | None = None, limit: int = 20) -> list[Run]:
        """Newest first."""
        where, values = ("conversation = ? AND ", [conversation]) if conversation else ("", [])
        return self._select(
            f"{where}position < ? ORDER BY position DESC LIMIT ?", (*values, before or 1 << 62, limit)
        )

    def last_run(self, conversation: str) -> Run | None:
        return next(iter(self.runs(conversation, limit=1)), None)

    def open_run(self, conversation: str) -> Run | None:
        run = self.last_run(conversation)
        return run if run and run.ended is None else None

    def open_runs(self) -> list[Run]:
        return sorted(self._select("ended IS NULL"), key=lambda run: run.position)

    def events(self, run: Run) -> list[Event]:
        return list(self._journal.after(run.position - 1, run.conversation, run.ended))

    def run_of_message(self, conversation: str, key: str) -> str | None:
        query = "SELECT run FROM message_keys WHERE conversation = ? AND key = ?"
        found: str | None = self._journal.db.value(query, (conversation, key))
        return found

    def paused(self) -> bool:
        return bool(self._journal.db.value("SELECT value FROM switches WHERE name = 'paused'"))

    def _select(self, where: str, values: Sequence[Any] = ()) -> list[Run]:
        return [Run(*row) for row in self._journal.db.run(f"SELECT * FROM runs WHERE {where}", values)]
