"""The parts of this package, put together, and their round in the daemon."""

import asyncio
import contextlib
import logging
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gillie.core.charters import whole
from gillie.core.errors import StorageError
from gillie.core.words import brief
from gillie.core.work import is_routine
from gillie.routines import waiting
from gillie.routines.events import Routine
from gillie.routines.firing import Firing
from gillie.routines.goals import Goals
from gillie.routines.office import OWNER, Office, Source
from gillie.routines.routines import Routines
from gillie.routines.settling import Settling
from gillie.routines.shelf import Item
from gillie.routines.tables import HERE
from gillie.routines.tasks.service import Tasks
from gillie.routines.todos import Todos

if TYPE_CHECKING:
    from gillie.routines.heartbeat import Heartbeat
    from gillie.routines.homes import Homes
    from gillie.routines.triggers.service import Triggers

MOST_IN_A_ROUND = 200  # so that the daemon still answers after a long sleep
TRIAL = "trial"  # the kind of the health check's alarm, which only has to go off

log = logging.getLogger(__name__)


class Work:
    def __init__(self, office: Office) -> None:
        self.office, self._journal = office, office.journal
        self.todos, self.goals, self.tasks = Todos(office), Goals(office), Tasks(office)
        self.routines = Routines(office)
        self.firing, self._settling = Firing(office, self.routines), Settling(office)
        self._seen, self._moving = -1, False

    @cached_property
    def triggers(self) -> "Triggers":
        from gillie.routines.triggers.service import Triggers

        return Triggers(self.office, self.routines, self.firing)

    @cached_property
    def heartbeat(self) -> "Heartbeat":
        from gillie.routines.heartbeat import Heartbeat

        return Heartbeat(self.office, self.routines)

    @cached_property
    def homes(self) -> "Homes":
        from gillie.routines.homes import Homes

        return Homes(self.office, self.tasks)

    def tend(self) -> list[asyncio.Task[None]]:
        """Fire what is due, and start what can run. With nothing new, this is three look-ups."""
        self._fire()
        runner, head = self.office.runner, self._journal.head()
        if head == self._seen and not self._moving and not runner.has_alarm():
            return []
        self.catch_up()
        if not runner.conversations.paused():
            self.firing.begin_waiting()
        started = runner.start_all()
        self._seen, self._moving = head, bool(started)
        return started

    def add_routine(
        self, routine: Routine, source: Source = OWNER, *, rehearse: bool = False
    ) -> Item[Routine]:
        """One that starts with a rehearsal stays off until the owner has seen it."""
        if not rehearse:
            return self.routines.shelf.add(routine, source)
        with self._journal.db.transaction():
            item = self.routines.shelf.add(routine.model_copy(update={"state": "off", "next": None}), source)
            self.firing.run_now(item.id, rehearsal=True)
        return item

    def upcoming(self, limit: int) -> list[tuple[str, str, float]]:
        """The id, the kind and the time of what is due next, and of tasks that sleep."""
        where = f"next IS NOT NULL AND kind != ? AND {HERE}"
        query = f"SELECT id, kind, next FROM work WHERE {where} ORDER BY next LIMIT ?"
        runs = self.office.runner.conversations.open_runs()
        sleeping = [
            (run.conversation, "task", run.alarm) for run in runs if run.alarm and run.status == "waiting"
        ]
        due = self._journal.db.run(query, (TRIAL, limit))
        return sorted([*due, *sleeping], key=lambda each: each[2])[:limit]

    def name_of(self, name: str) -> str:
        if routine := self.routines.shelf.find(name):
            return routine.now.name
        if task := self.tasks.shelf.find(name):
            return brief(task.now.goal)
        item = self.todos.shelf.find(name) or self.goals.shelf.find(name)
        return brief(item.now.text) if item else ""

    def catch_up(self) -> None:
        """What `after_work` would have done, had its process lived."""
        query = f"SELECT id FROM work WHERE kind = 'task' AND state = 'open' AND {HERE}"
        tasks = [name for (name,) in self._journal.db.run(query)]
        for name in (*self.firing.occurrences.routines(started=True), *tasks):
            self.after_work(name)

    def after_work(self, conversation: str) -> None:
        """A run in this conversation has ended, or waits."""
        with self._apart(name := whole(conversation)):
            self._follow_up(name)

    def _follow_up(self, name: str) -> None:
        office = self.office
        if is_routine(name):
            self._settling.settle(name)
            if routine := self.routines.shelf.find(name):
                waiting.tell(office, name, routine.now.name, routine.now.tells, routine.event.id)
        elif task := self.tasks.shelf.find(name):
            self.tasks.driver.move(name)
            waiting.tell(office, name, f"“{brief(task.now.goal)}”", task.now.tells, task.event.id)

    def _fire(self) -> None:
        due = f"FROM work WHERE next <= ? AND {HERE}"
        query = f"SELECT id, kind {due} AND (kind != 'routine' OR NOT ?) ORDER BY next LIMIT ?"
        now = self._journal.now()
        if not self._journal.db.value(f"SELECT 1 {due} LIMIT 1", (now,)):
            return
        values = (now, self.office.runner.conversations.paused(), MOST_IN_A_ROUND)
        ways: dict[str, tuple[Any, Any]] = {
            "todo": (self.todos.shelf, self.todos.ring),
            "goal": (self.goals.shelf, self.goals.ring),
            "routine": (self.routines.shelf, self.firing.come_due),
        }
        for name, kind in self._journal.db.run(query, values):
            with self._apart(name), self._journal.db.transaction():
                if kind == TRIAL:
                    self._journal.db.run("DELETE FROM work WHERE id = ?", (name,))
                    continue
                shelf, ring = ways[kind]
                item = shelf.find(name)  # only now, since another process may have been first
                if item and item.here and item.now.next is not None and item.now.next <= now:
                    ring(item, item.now.next)

    @contextlib.contextmanager
    def _apart(self, name: str) -> Iterator[None]:
        """A fault in one piece of work must not hold up the rest. The owner hears of it once."""
        try:
            yield
        except StorageError:
            raise
        except Exception as error:
            version = self._journal.db.value("SELECT position FROM work WHERE id = ?", (name,))
            if not self.office.outbox.has(key := f"stuck {name} {version}"):
                log.exception("%s is stuck", name)
                text = f"Gillie cannot go on with it ({type(error).__name__}): set it up anew, or end it."
                self.office.outbox.post("failure", f"{name} is stuck", text, key=key, about=name)
