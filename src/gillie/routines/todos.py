"""To-dos and reminders. They ring by plain code, with no model."""

from gillie.core.errors import GillieError
from gillie.core.words import brief
from gillie.routines import beats
from gillie.routines.events import Beat, Priority, Rang, Todo
from gillie.routines.office import OWNER, Office, Source, checked
from gillie.routines.shelf import Item, Shelf
from gillie.routines.tables import came_elsewhere

LONGEST_TEXT = 2_000
TITLE = 200
SNOOZE = "in 10 minutes"

_RANKS = {"high": 0, "normal": 1, "low": 2}


class Todos:
    def __init__(self, office: Office) -> None:
        self._office, self._journal = office, office.journal
        self.shelf = Shelf(office.journal, Todo)

    def draft(
        self,
        text: str,
        when: str = "",
        priority: Priority = "normal",
        *,
        reminder: bool = False,
        source: Source = OWNER,
    ) -> Todo:
        text, now = checked(text, "A to-do or reminder", LONGEST_TEXT), source.time or self._journal.now()
        schedule = self._office.when(when, now) if when.strip() or reminder else None
        due = schedule.after(now) if schedule else None
        return Todo(text=text, reminder=reminder, priority=priority, schedule=schedule, next=due)

    def open(self) -> list[Item[Todo]]:
        """What is overdue, then by priority, then by time."""
        now = self._journal.now()

        def order(item: Item[Todo]) -> tuple[bool, int, float]:
            due = self.due(item) or float("inf")
            return due > now, _RANKS[item.now.priority], due

        return sorted(self.shelf.among("open"), key=order)

    def due(self, item: Item[Todo]) -> float | None:
        """A to-do that has rung is overdue until the owner has dealt with it, even if it repeats."""
        todo, where = item.now, "conversation = ? AND type = ? ORDER BY position DESC LIMIT 1"
        for event in self._journal.select(where, (item.id, Rang.type)):
            stands = not todo.reminder and event.position > item.event.position
            if isinstance(event.payload, Rang) and (stands or (todo.schedule and todo.next is None)):
                return event.payload.beat.due
        return todo.next

    def rang_since(self, time: float) -> list[Item[Todo]]:
        """Reminders that have rung lately, and that the owner has not answered."""
        return [
            item for name in self._unanswered(time) if (item := self.shelf.find(name)) and item.now.reminder
        ]

    def _unanswered(self, time: float) -> list[str]:
        query = (
            "SELECT id FROM work INDEXED BY work_by_ring WHERE rang >= ? AND kind = 'todo' "
            "ORDER BY rang DESC LIMIT 20"
        )
        return [name for (name,) in self._journal.db.run(query, (time,))]

    def finish(self, name: str, source: Source = OWNER) -> Item[Todo]:
        """One that repeats is done for this time, and comes again."""
        with self._journal.db.transaction():
            item = self.shelf.get(name)
            todo, now = item.now, self._journal.now()
            schedule = (
                todo.schedule if todo.state == "open" and todo.schedule and todo.schedule.repeats else None
            )
            early = 0 if todo.reminder else self.due(item) or 0
            due = schedule.after(max(now, early)) if schedule else None
            return self.shelf.change(item, source, state="open" if due else "done", next=due)

    def drop(self, name: str, source: Source = OWNER) -> Item[Todo]:
        with self._journal.db.transaction():
            return self.shelf.change(self.shelf.get(name), source, state="dropped", next=None)

    def snooze_time(self, until: str, source: Source = OWNER) -> float:
        return self._office.moment(until.strip() or SNOOZE, source.time)

    def snooze(self, name: str, until: str = "", source: Source = OWNER) -> Item[Todo]:
        time = self.snooze_time(until, source)
        with self._journal.db.transaction():
            item = self.shelf.get(name)
            if item.now.state == "dropped":
                raise GillieError("That one was dropped: add it again if you still want it.")
            return self.shelf.change(item, source, state="open", next=time)

    def edit(
        self,
        name: str,
        text: str | None = None,
        when: str | None = None,
        priority: Priority | None = None,
        source: Source = OWNER,
    ) -> Item[Todo]:
        """An empty `when` takes a to-do's date away."""
        with self._journal.db.transaction():
            item = self.shelf.get(name)
            old = item.now
            new = self.draft(
                old.text if text is None else text,
                when or "",
                priority or old.priority,
                reminder=old.reminder and when is not None,
                source=source,
            )
            timing = {} if when is None else {"schedule": new.schedule, "next": new.next, "state": "open"}
            return self.shelf.change(item, source, anew=False, text=new.text, priority=new.priority, **timing)

    def ring(self, item: Item[Todo], due: float) -> None:
        came = beats.beat(item.now.schedule, due, self._journal.now())
        message = "" if came_elsewhere(self._journal.db, item.id, came.due) else self._tell(item, came)
        last = item.now.reminder and came.next is None
        self._journal.append(
            Rang(beat=came, message=message, last=last, of=item.event.id), conversation=item.id
        )

    def _tell(self, item: Item[Todo], came: Beat) -> str:
        todo, office = item.now, self._office
        title = brief(todo.text if todo.reminder else f"Due: {todo.text}", TITLE)
        rest = [todo.text] * (not title.endswith(todo.text)) + [beats.lateness(came, office.zone().key)]
        return office.outbox.post(
            "reminder",
            title,
            "\n".join(filter(None, rest)),
            key=f"{item.id} {came.due}",
            about=item.id,
            conversation=todo.tells,
            labels=item.labels,
            sources=[item.event.id],
        )
