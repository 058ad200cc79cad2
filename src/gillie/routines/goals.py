"""Goals, with milestones and check-ins. Plain code writes a check-in, and the chat takes the answer."""

import re
from collections.abc import Sequence
from typing import Literal

from gillie.core.errors import GillieError, NotFound, TooLarge
from gillie.core.words import brief
from gillie.routines import beats
from gillie.routines.events import Beat, Goal, Milestone, Rang
from gillie.routines.office import OWNER, Office, Source, checked
from gillie.routines.shelf import Item, Shelf
from gillie.routines.tables import came_elsewhere

LONGEST_TEXT = 2_000
LONGEST_MILESTONE = 500
MOST_MILESTONES = 50
CHECK_IN = "every Monday at 09:00"
NEVER = "never"


class Goals:
    def __init__(self, office: Office) -> None:
        self._office, self._journal = office, office.journal
        self.shelf = Shelf(office.journal, Goal)

    def draft(
        self, text: str, milestones: Sequence[str] = (), check_in: str = "", source: Source = OWNER
    ) -> Goal:
        check_in, now = check_in.strip() or CHECK_IN, source.time or self._journal.now()
        schedule = None if check_in.casefold() == NEVER else self._office.when(check_in, now)
        return Goal(
            text=checked(text, "A goal", LONGEST_TEXT),
            milestones=self._milestones((), milestones, source),
            schedule=schedule,
            next=schedule.after(now) if schedule else None,
        )

    def reach(self, name: str, number: int, reached: bool = True, source: Source = OWNER) -> Item[Goal]:
        with self._journal.db.transaction():
            item = self.shelf.get(name)
            milestones = list(item.now.milestones)
            milestones[number - 1] = self.milestone(item, number).model_copy(update={"reached": reached})
            return self.shelf.change(item, source, milestones=tuple(milestones))

    def milestone(self, item: Item[Goal], number: int) -> Milestone:
        count = len(item.now.milestones)
        if not 1 <= number <= count:
            raise NotFound(
                f"That goal has no milestone {number}, and {count} in all: gillie goal shows them."
            )
        return item.now.milestones[number - 1]

    def edit(
        self, name: str, text: str = "", more: Sequence[str] = (), check_in: str = "", source: Source = OWNER
    ) -> Item[Goal]:
        with self._journal.db.transaction():
            item = self.shelf.get(name)
            new = self.draft(text or item.now.text, (), check_in or NEVER, source)
            due = new.next if item.now.state == "open" else None
            timing = {"schedule": new.schedule, "next": due} if check_in else {}
            milestones = self._milestones(item.now.milestones, more, source)
            return self.shelf.change(item, source, anew=False, text=new.text, milestones=milestones, **timing)

    def set_state(
        self, name: str, state: Literal["open", "done", "dropped"], source: Source = OWNER
    ) -> Item[Goal]:
        with self._journal.db.transaction():
            item = self.shelf.get(name)
            schedule = item.now.schedule if state == "open" else None
            due = schedule.after(self._journal.now()) if schedule else None
            return self.shelf.change(item, source, state=state, next=due)

    def progress(self, goal: Goal) -> list[str]:
        return [f"{number}. {self._line(each)}" for number, each in enumerate(goal.milestones, 1)]

    def ring(self, item: Item[Goal], due: float) -> None:
        came = beats.beat(item.now.schedule, due, self._journal.now())
        message = "" if came_elsewhere(self._journal.db, item.id, came.due) else self._check_in(item, came)
        self._journal.append(Rang(beat=came, message=message, of=item.event.id), conversation=item.id)

    def _check_in(self, item: Item[Goal], came: Beat) -> str:
        goal, office = item.now, self._office
        finished = goal.milestones and all(each.reached for each in goal.milestones)
        question = "Every milestone is reached. Is the goal done?" if finished else "How is it going?"
        return office.outbox.post(
            "check-in",
            f"Check-in: {brief(goal.text, 150)}",
            "\n".join([*self.progress(goal), question]),
            key=f"{item.id} {came.due}",
            about=item.id,
            conversation=goal.tells,
            labels=item.labels,
            sources=[item.event.id],
        )

    def _line(self, milestone: Milestone) -> str:
        if milestone.reached or milestone.due is None:
            return f"{milestone.text}: {'reached' if milestone.reached else 'open'}"
        word = "overdue since" if milestone.due < self._journal.now() else "due on"
        return f"{milestone.text}: {word} {self._office.shown(milestone.due)}"

    def _milestones(
        self, known: Sequence[Milestone], texts: Sequence[str], source: Source
    ) -> tuple[Milestone, ...]:
        if len(known) + len(texts) > MOST_MILESTONES:
            raise TooLarge(f"A goal may have {MOST_MILESTONES} milestones: split it into several goals.")
        return (
            *known,
            *(self._dated(checked(each, "A milestone", LONGEST_MILESTONE), source) for each in texts),
        )

    def _dated(self, text: str, source: Source) -> Milestone:
        """As in "Run 5 km, due 1 March"."""
        if not (found := re.fullmatch(r"(.+)[,;，] ?(?:due\b|截止)[ :：]*(.+)", text, re.IGNORECASE)):
            return Milestone(text=text)
        if not found[1].strip():
            raise GillieError(
                "A milestone needs words before its date: write one such as “Draft, due Friday”."
            )
        return Milestone(text=found[1].strip(), due=self._office.moment(found[2], source.time))
