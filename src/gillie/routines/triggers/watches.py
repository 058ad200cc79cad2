"""The triggers that are on, and the one step in which what a look found is kept and fired."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from gillie.core.events import ContentErased, Event
from gillie.core.gate import Scene
from gillie.core.labels import NO_LABELS, PRIVATE, UNTRUSTED, Labels
from gillie.core.records import well_formed
from gillie.core.values import frozen
from gillie.core.words import brief
from gillie.routines.events import Routine
from gillie.routines.firing import LONGEST_CAUSE, Firing, Overflow
from gillie.routines.office import Office
from gillie.routines.shelf import Shelf
from gillie.routines.tables import HERE
from gillie.routines.trigger import Trigger

PATIENCE_SECONDS = 3_600  # for which a trigger may fail before the owner is told
VIA = " via "  # in a key, before the routines whose runs led to it

_CUT = "\n[Cut here.]"


@dataclass(eq=False, slots=True)
class Watch:
    routine: str
    trigger: Trigger
    since: int
    version: int
    cursor: int  # the position up to which the journal has been taken into account
    looked: float | None
    fault: str
    due: float = 0
    deaf: bool = False  # its fault lies with what records its events, which also says when that is over


@frozen
class Cause:
    key: str
    text: str
    labels: Labels
    sources: Sequence[str] = ()


class Watches:
    def __init__(self, office: Office, firing: Firing) -> None:
        self._office, self._journal, self._firing = office, office.journal, firing
        self._db, self._shelf = office.journal.db, Shelf(office.journal, Routine)
        self.all: dict[str, Watch] = {}
        self._head: int | None = None

    def refresh(self, head: int) -> bool:
        """Load what has changed. True if a routine has."""
        before, self._head = self._head, head
        query = "SELECT 1 FROM events WHERE position > ? AND type IN (?, ?) LIMIT 1"
        if before == head or (
            before is not None and not self._db.value(query, (before, Routine.type, ContentErased.type))
        ):
            return False
        known, self.all = self.all, {}
        for name, since, version, *rest in self._db.run(
            "SELECT routine, since, version, cursor, looked, fault FROM watches "
            f"WHERE routine IN (SELECT id FROM work WHERE {HERE})"
        ):
            if name in known and known[name].version == version:
                self.all[name] = known[name]
            elif (routine := self._journal.payload(version, Routine)) and routine.trigger:
                self.all[name] = Watch(name, routine.trigger, since, version, *rest)
        return True

    def memory(self, watch: Watch) -> Any:
        """What the last look left for the next one. None before the first."""
        stored = self._db.value("SELECT memory FROM watches WHERE routine = ?", (watch.routine,))
        return json.loads(stored or "null")

    def keep(self, watch: Watch, memory: Any, seen: str, cause: Cause | None = None) -> bool:
        """Both or neither, so that a crash loses nothing and fires nothing twice."""
        now = self._journal.now()
        try:
            with self._db.transaction(durable=cause is not None):
                columns = "memory = ?, seen = ?, cursor = ?, looked = ?, fault = '', failing = NULL"
                if not self._update(watch, columns, json.dumps(memory), well_formed(seen), watch.cursor, now):
                    return False
                if cause:
                    self._firing.trigger(
                        watch.routine, cause.key, fitted(cause.text), cause.labels, cause.sources
                    )
        except Overflow as error:
            self.fail(watch, str(error))
            return False
        watch.looked, watch.fault = now, ""
        return True

    def fail(self, watch: Watch, fault: str) -> None:
        """What was seen before stays, to be compared with the next look that works."""
        now, fault = self._journal.now(), brief(well_formed(fault), 400)
        watch.looked = now
        if fault != watch.fault:
            with self._db.transaction(durable=False):
                self._update(watch, "fault = ?, looked = ?, failing = coalesce(failing, ?)", fault, now, now)
            watch.fault = fault
        failing = self._db.value("SELECT failing FROM watches WHERE routine = ?", (watch.routine,))
        if failing is not None and now - failing >= PATIENCE_SECONDS:
            self._tell(watch, f"watch {watch.routine} {failing}")

    def key(self, watch: Watch, via: Collection[str] = ()) -> str:
        """For the change from what is stored now, so the same change on another day has another."""
        [stored] = self._db.run(
            "SELECT max(looked), max(memory) FROM watches WHERE routine = ?", (watch.routine,)
        )
        return key_of(watch.trigger.kind, repr(stored).encode(), via)

    def _tell(self, watch: Watch, key: str) -> None:
        if not self._office.outbox.has(key) and (item := self._shelf.find(watch.routine)):
            self._office.outbox.post(
                "failure",
                f"{item.now.name} cannot keep watch",
                watch.fault,
                key=key,
                about=item.id,
                conversation=item.now.tells,
                labels=item.labels | (UNTRUSTED if watch.trigger.kind in ("page", "price") else PRIVATE),
                sources=[item.event.id],
            )

    def _update(self, watch: Watch, columns: str, *values: object) -> bool:
        """False if the routine was changed while the look went on."""
        query = f"UPDATE watches SET {columns} WHERE routine = ? AND version = ? RETURNING 1"
        return bool(self._db.run(query, (*values, watch.routine, watch.version)))


def key_of(kind: str, what: bytes, via: Collection[str] = ()) -> str:
    return f"{kind} {hashlib.sha256(what).hexdigest()[:32]}" + (VIA + " ".join(sorted(via))) * bool(via)


def fitted(cause: str) -> str:
    text = cause if len(cause) <= LONGEST_CAUSE else cause[: LONGEST_CAUSE - len(_CUT)] + _CUT
    return well_formed(text)


def scene_of(watch: Watch, typed: Sequence[str]) -> Scene:
    """For the gate. No model takes part in a look, and the routine's own grants count."""
    return Scene(watch.routine, "", "", NO_LABELS, typed, (), (), False, _unrecorded)


def _unrecorded(*arguments: Any, **options: Any) -> Event:
    raise AssertionError("a look leaves no events")
