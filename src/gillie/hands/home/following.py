"""Turning changes in the house into events, while a routine waits for one. No model takes part."""

import time
from collections.abc import Sequence
from functools import cache, partial

from gillie.core.errors import GillieError
from gillie.core.events import Intent
from gillie.core.listening import Listener, Listeners
from gillie.core.records import well_formed
from gillie.hands.home import link
from gillie.hands.home.entities import MOVING, UNAVAILABLE, UNKNOWN, Entity
from gillie.hands.home.events import HomeChanged
from gillie.hands.home.link import Line, Link, Unauthorized
from gillie.hands.home.offering import ACT_SECONDS
from gillie.hands.home.planning import steps_of
from gillie.hands.home.tools import PREFIX
from gillie.hands.kit import Kit
from gillie.home.documents import stamp_of
from gillie.sentinel.calls import Calls

LOOK_SECONDS = 1.0  # for other routines, or another address
FIRST_WAIT, LONGEST_WAIT = 1.0, 60.0
REFUSED_WAIT = 6 * 3600.0  # Home Assistant may ban an address that keeps trying a bad token
ECHO_SECONDS = 10  # after its receipt, for which a change still counts as a call's own

NOTHING_FITS = "Nothing in the home has that id: gillie home list shows the ids."

# The state of these is when they last happened, and unknown until they first do.
_HAPPENINGS = ("event", "button", "input_button", "scene")
_RECENT = (
    "position > coalesce((SELECT position FROM events WHERE clock < ? ORDER BY position DESC LIMIT 1), 0) "
    "AND type = ?"
)


class Follower:
    def __init__(self, kit: Kit, listeners: Listeners) -> None:
        self._kit, self._journal, self._db = kit, kit.journal, kit.journal.db
        self._listening = partial(listeners, HomeChanged.type)
        self._listeners: Sequence[Listener] = ()
        self._failed: tuple[object, str, float] = None, "", 0  # with what, why, and when to try again
        self._wait = FIRST_WAIT

    async def tend(self) -> None:
        """Follows until the connection, the routines or the address change."""
        if (listeners := self._listening()) != self._listeners:
            self._listeners = listeners
            self._drop_outdated()
        fault = await self._try() if listeners else ""
        for each in listeners if fault else ():
            each.report(fault)

    async def _try(self) -> str:
        try:
            to = link.saved(self._kit)
        except GillieError as error:
            return str(error)
        # Connecting anew writes the vault, even with the same token.
        set_up, (tried, fault, again) = (to, stamp_of(self._kit.home.vault)), self._failed
        if set_up == tried and time.monotonic() < again:
            return fault
        try:
            async with to.open() as line:
                await self._follow(line, to)
        except GillieError as error:
            wait = REFUSED_WAIT if isinstance(error, Unauthorized) else self._wait
            self._failed = set_up, str(error), time.monotonic() + wait
            self._wait = min(2 * self._wait, LONGEST_WAIT)
            return str(error)
        return ""

    async def _follow(self, line: Line, to: Link) -> None:
        @cache
        def hearers(entity: str) -> list[Listener]:
            return [each for each in self._listeners if each.may_hear("entity", entity)]

        await line.follow(wanted=lambda entity: bool(hearers(entity)))
        self._wait, changed, idle = FIRST_WAIT, list(line.entities.values()), list(self._listeners)
        due = 0.0
        while True:
            for entity in changed:
                self._note(entity, hearers(entity.id))
            if time.monotonic() >= due:
                if self._listening() != self._listeners or not self._is_saved(to):
                    return
                due, idle = time.monotonic() + LOOK_SECONDS, self._report(idle, line)
            changed = await line.hear(LOOK_SECONDS)

    def _is_saved(self, to: Link) -> bool:
        try:
            return link.saved(self._kit) == to
        except GillieError:
            return False

    def _report(self, listeners: Sequence[Listener], line: Line) -> list[Listener]:
        """Gives those that nothing fits. While Home Assistant starts, its entities come one by one."""
        idle = [e for e in listeners if not any(e.may_hear("entity", name) for name in line.entities)]
        for each in listeners:
            each.report(NOTHING_FITS if each in idle else "")
        return idle

    def _note(self, entity: Entity, hearers: Sequence[Listener]) -> None:
        """A state counts against the last real one, so that dropping out and coming back is no change."""
        was = self._db.value("SELECT state FROM home_states WHERE entity = ?", (entity.id,))
        state, first = well_formed(entity.state), was is None and entity.domain in _HAPPENINGS
        if entity.secret or state in (was, UNAVAILABLE) or (state == UNKNOWN and not first):
            return
        change = was is not None and HomeChanged(
            entity=entity.id, name=well_formed(entity.name), was=was, state=state, unit=entity.unit
        )
        wanted = change and any(each.hears(change) for each in hearers)
        with self._db.transaction(durable=bool(wanted)):
            if change and wanted:
                before = Entity(entity.id, change.was, entity.attributes)
                labels = entity.labels(state=True) | before.labels(state=True)
                self._journal.append(change.model_copy(update={"call": self._cause(entity)}), labels)
            self._db.run(
                "REPLACE INTO home_states VALUES (?, ?, ?)", (entity.id, state, self._journal.head())
            )

    def _cause(self, entity: Entity) -> str:
        """The call of Gillie's own, in any process, that has just asked for this."""
        now = self._journal.now()
        recent = self._journal.select(_RECENT, (int((now - ACT_SECONDS) * 1000) << 16, Intent.type))
        for intent in (each.payload for each in reversed(recent) if isinstance(each.payload, Intent)):
            action = intent.action
            if "steps" not in action.facts or PREFIX + entity.id not in (e.target for e in action.effects):
                continue
            receipt = Calls(self._journal).receipt(intent.call)
            states = next((each.states for each in steps_of(action) if each.entity == entity.id), ())
            asked = not states or entity.state in (*states, *MOVING)
            if asked and (receipt is None or now - receipt.time < ECHO_SECONDS):
                return intent.call
        return ""

    def _drop_outdated(self) -> None:
        """A routine starts from what is there when it is switched on."""
        for entity, position in self._db.run("SELECT entity, position FROM home_states"):
            if not any(e.since <= position and e.may_hear("entity", entity) for e in self._listeners):
                with self._db.transaction(durable=False):
                    self._db.run("DELETE FROM home_states WHERE entity = ?", (entity,))
