"""Conversations and their runs, as the journal has them."""

from collections.abc import Sequence
from typing import Any, Literal

from gillie.core.charters import CHAT, Charter, whole
from gillie.core.errors import GillieError, NotFound
from gillie.core.events import MAIN, ConversationOpened, Event, Receipt, RunStarted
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
    alarm: float | None  # while it waits, when it goes on by itself
    reported: bool  # of a sub-agent: its caller has heard of its end
    here: bool  # else another device holds it, and it is only shown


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
        """By name, or by id. Those of routines, tasks and sub-agents have no name."""
        if name.casefold() == MAIN:
            return MAIN
        query = (
            "SELECT id FROM conversations WHERE folded = ?1 OR id = ?2 "
            "UNION ALL SELECT conversation FROM runs WHERE conversation = ?2 LIMIT 1"
        )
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
        if found := self.find_run(run_id):
            return found
        raise NotFound(f"There is no run {run_id}: gillie log shows the recent ones.")

    def find_run(self, run_id: str) -> Run | None:
        return next(iter(self._select("id = ?", (run_id,))), None)

    def runs(self, conversation: str | None = None, before: int | None = None, limit: int = 20) -> list[Run]:
        """Newest first."""
        where, values = ("conversation = ? AND ", [conversation]) if conversation else ("", [])
        return self._select(
            f"{where}position < ? ORDER BY position DESC LIMIT ?", (*values, before or 1 << 62, limit)
        )

    def last_run(self, conversation: str) -> Run | None:
        return next(iter(self.runs(conversation, limit=1)), None)

    def latest(self, limit: int | None = None) -> list[tuple[str, str, Run | None]]:
        """The main one, the last used, and any other with an open run here.

        Each has its id, its name, and its open run here or else its last.
        """
        rows = self._journal.db.run(
            "SELECT named.id, name, runs.* FROM (SELECT ?1 AS id, ?1 AS name, 1 << 62 AS used "
            "UNION SELECT * FROM (SELECT id, name, used FROM conversations ORDER BY used DESC LIMIT ?2) "
            "UNION SELECT named.id, name, used FROM runs INDEXED BY open_runs "
            "CROSS JOIN conversations named ON named.id = conversation WHERE ended IS NULL AND here) named "
            "LEFT JOIN runs ON position = (SELECT max(position) FROM runs WHERE conversation = named.id) "
            "ORDER BY used DESC",
            (MAIN, -1 if limit is None else limit),
        )
        here = {run.conversation: run for run in self.open_runs()}
        return [(key, name, here.get(key) or (Run(*last) if last[0] else None)) for key, name, *last in rows]

    def open_run(self, conversation: str) -> Run | None:
        """This device's, as with `open_runs`."""
        return next(
            iter(self._open("conversation = ? ORDER BY position DESC LIMIT 1", (conversation,))), None
        )

    def open_runs(self) -> list[Run]:
        return sorted(self._open("1"), key=lambda run: run.position)

    def has_alarm(self, now: float) -> bool:
        return bool(self._open("status = 'waiting' AND alarm <= ? LIMIT 1", (now,)))

    def events(self, run: Run) -> list[Event]:
        found = self._journal.after(run.position - 1, run.conversation, run.ended)
        return [each for each in found if each.run == run.id or (each.run and run.here and not each.afar)]

    def all_events(self, run: Run) -> list[Event]:
        """With those of its sub-agents."""
        events = [event for each in (run, *self.parts(run.id)) for event in self.events(each)]
        return sorted(events, key=lambda event: event.position)

    def parts(self, run_id: str) -> list[Run]:
        """The runs of its sub-agents."""
        return self._select("id BETWEEN ?1 || '.' AND ?1 || '/' ORDER BY position", (run_id,))

    def charter(self, run: Run) -> Charter:
        started = self._journal.payload(run.position, RunStarted)
        return (started and started.charter) or CHAT

    def told(self, conversation: str, after: int, before: int, limit: int) -> list[Event]:
        """What Gillie said unasked, newest first."""
        among = "SELECT position FROM told WHERE conversation = ? AND position > ? AND position < ?"
        where = f"position IN ({among} ORDER BY 1 DESC LIMIT ?) ORDER BY position DESC"
        return self._journal.select(where, (conversation, after, before, limit))

    def offering(self, conversation: str, text: str) -> Event | None:
        """The question that has this text among its choices. The owner did not type an address in it."""
        run = self.open_run(conversation) or self.last_run(conversation)
        for event in self.events(run) if run and run.status == "waiting" else ():
            question = event.payload.question if isinstance(event.payload, Receipt) else None
            if question and text.strip() in map(str.strip, question.choices):
                return event
        return None

    def run_of_message(self, conversation: str, key: str) -> str | None:
        query = "SELECT run FROM message_keys WHERE conversation = ? AND key = ?"
        found: str | None = self._journal.db.value(query, (conversation, key))
        return found

    def paused(self, conversation: str = "") -> bool:
        """Whether everything is, or else this conversation with its sub-agents."""
        return self._switch("") or bool(conversation and self.held(conversation))

    def held(self, conversation: str) -> bool:
        return self._switch(whole(conversation))

    def rank_of_pause(self, conversation: str) -> int:
        query = "SELECT rank FROM switches WHERE name = ?"
        return int(self._journal.db.value(query, (f"paused {conversation}",)) or 0)

    def _open(self, where: str, values: Sequence[Any] = ()) -> list[Run]:
        query = f"SELECT * FROM runs INDEXED BY open_runs WHERE ended IS NULL AND here AND {where}"
        return [Run(*row) for row in self._journal.db.run(query, values)]

    def _switch(self, name: str) -> bool:
        return bool(self._journal.db.value("SELECT value FROM switches WHERE name = ?", (f"paused {name}",)))

    def _select(self, where: str, values: Sequence[Any] = ()) -> list[Run]:
        return [Run(*row) for row in self._journal.db.run(f"SELECT * FROM runs WHERE {where}", values)]
