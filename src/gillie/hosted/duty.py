"""A role's work. It is one routine, which takes the mails and webhooks that wait for it one at a time.

They stay in PostgreSQL until their turn, since a routine drops what comes past its limits.
"""

from gillie.core.labels import UNTRUSTED
from gillie.core.records import Json
from gillie.hosted.brain import DAY, Brain
from gillie.routines.events import Routine
from gillie.routines.shelf import Item
from gillie.routines.trigger import Trigger

_ROUTINE = "hosted:role"  # in the vault: its id


class Duty:
    def __init__(self, brain: Brain) -> None:
        self._brain = brain

    def appoint(self, name: str, instructions: str) -> None:
        brain, routines = self._brain, self._brain.work.routines
        limits: Json = {"dollars": min(brain.config().limits.run_dollars, 1_000), "day_runs": 10_000}
        with brain.journal.db.transaction():
            item = self._routine()
            draft = routines.draft(
                Trigger(kind="webhook"),
                instructions,
                old=item.now if item else None,
                name=name,
                state="on",
                **limits,
            )
            item = routines.replace(item, draft) if item else brain.work.add_routine(draft)
            brain.vault.set(_ROUTINE, item.id)

    def take_next(self) -> None:
        brain, firing = self._brain, self._brain.work.firing
        if not (item := self._routine()) or item.now.state != "on" or firing.occurrences.halted():
            return
        while not (firing.occurrences.count_open(item.id) or self._is_spent()):
            if not (cause := brain.claim.next_cause()):
                return
            firing.trigger(item.id, *cause, UNTRUSTED)  # after a crash, its key is known
            brain.mirror.flush()
            brain.claim.drop_cause(cause[0])

    def due(self) -> float | None:
        """What waits for money goes on with the next day's."""
        waits = self._routine() and self._is_spent() and self._brain.claim.next_cause()
        return (self._brain.journal.now() // DAY + 1) * DAY if waits else None

    def _is_spent(self) -> bool:
        return self._brain.spent_today() >= self._brain.config().limits.day_dollars

    def _routine(self) -> Item[Routine] | None:
        name = self._brain.vault.get(_ROUTINE)
        item = self._brain.work.routines.shelf.find(name) if name else None
        return item if item and item.now.state != "removed" else None
