"""Carrying out an allowed action, and reading it back. Nothing is ever sent twice."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gillie.core.actions import Action, Outcome
from gillie.core.errors import GillieError, ToolError
from gillie.core.events import Receipt
from gillie.core.handles import Context
from gillie.core.labels import UNTRUSTED, Labels
from gillie.core.tools import Result
from gillie.hands.home import link
from gillie.hands.home.entities import MOVING, Entity
from gillie.hands.home.guards import Guards
from gillie.hands.home.link import Declined, Line, Link, Unreachable
from gillie.hands.home.planning import steps_of
from gillie.hands.home.steps import Step
from gillie.hands.home.survey import survey
from gillie.hands.kit import Kit
from gillie.sentinel.calls import Calls

CALL_SECONDS = 30
SETTLE_SECONDS = 10  # for a device to report
MOVING_SECONDS = 90  # for a door to shut, or an alarm's delay to pass

UNCONFIRMED = "It may still happen, so do not repeat it."


@dataclass
class Attempt:
    steps: Sequence[Step]
    sent: set[str] = field(default_factory=set)
    accepted: set[str] = field(default_factory=set)
    declined: dict[str, Declined] = field(default_factory=dict)
    now: Mapping[str, Entity] = field(default_factory=dict)

    async def make(self, to: Link) -> None:
        try:
            async with to.open() as line:
                await line.follow([each.entity for each in self.steps])
                self.now = line.entities
                await self._send(line)
                await self._settle(line)
        except Unreachable:
            if not self.sent:
                raise

    def outcome(self, step: Step) -> Outcome:
        now, declined = self.now.get(step.entity), self.declined.get(step.entity)
        if step.entity not in self.sent or (declined and declined.untried) or _jammed(now):
            return Outcome.FAILED
        if step.proven(now):
            return Outcome.VERIFIED
        if step.entity in self.accepted and (not step.readable or step.holds(now)):
            return Outcome.DONE
        # A script that broke may have got halfway, and a slow device may yet obey.
        refused = declined and step.readable and now and now.state not in MOVING and not step.holds(now)
        return Outcome.FAILED if refused else Outcome.UNKNOWN

    def told(self, step: Step) -> str:
        now, outcome = self.now.get(step.entity), self.outcome(step)
        if now is None:
            return f"{step.entity} is gone from Home Assistant."
        values = [f", {name} {now.attributes[name]}" for name in step.values if name in now.attributes]
        reads = f"{now.name} reads {now.shown}{''.join(values)}"
        if outcome == Outcome.VERIFIED:
            return f"{reads}."
        if step.entity in self.declined:
            return f"{reads}. {self.declined[step.entity]}"
        if outcome == Outcome.DONE:
            return f"Home Assistant took it for {now.name}, but not all of its effect can be read back."
        if step.entity not in self.accepted:
            return f"Home Assistant stopped answering. Before that, {reads}."
        return f"{reads}, which is not what was asked."

    async def _send(self, line: Line) -> None:
        calls: dict[tuple[str, str, str], list[Step]] = {}
        for each in self.steps:
            calls.setdefault((each.entity.partition(".")[0], each.service, repr(each.data)), []).append(each)
        for (domain, service, _), alike in calls.items():
            names = [each.entity for each in alike]
            command = {"domain": domain, "service": service, "service_data": alike[0].data}
            self.sent.update(names)
            try:
                await line.ask("call_service", CALL_SECONDS, **command, target={"entity_id": names})
                self.accepted.update(names)
            except Declined as error:
                self.declined |= dict.fromkeys(names, error)

    async def _settle(self, line: Line) -> None:
        clock = asyncio.get_running_loop().time
        start, awaited = clock(), [e for e in self.steps if e.readable and e.entity in self.accepted]
        while left := [self.now.get(e.entity) for e in awaited if self.outcome(e) == Outcome.UNKNOWN]:
            moving = any(now and now.state in MOVING for now in left)
            if (seconds := start + (MOVING_SECONDS if moving else SETTLE_SECONDS) - clock()) <= 0:
                return
            await line.hear(seconds)


class Acting:
    def __init__(self, kit: Kit) -> None:
        self._kit = kit
        self._seen: tuple[str, Mapping[str, Entity]] = ("", {})  # for the call that was last rechecked

    async def act(self, action: Action, labels: Labels) -> Result:
        attempt = Attempt(steps_of(action))
        await attempt.make(self._link(action))
        outcomes, absent = set(map(attempt.outcome, attempt.steps)), action.facts["absent"].split()
        lines = [*map(attempt.told, attempt.steps), *(f"{name} is unavailable." for name in absent)]
        # A failure says that nothing changed, so one of only some entities is none.
        failed, text = outcomes == {Outcome.FAILED}, " ".join(lines)
        unknown = not failed and bool(outcomes & {Outcome.UNKNOWN, Outcome.FAILED})
        verified = outcomes == {Outcome.VERIFIED} and not absent
        labels = labels.union(*(each.labels(state=True) for each in attempt.now.values()))
        quotes_device = any(not each.untried for each in attempt.declined.values())
        return Result(
            f"{text} {UNCONFIRMED}" if Outcome.UNKNOWN in outcomes else text,
            labels | UNTRUSTED if quotes_device else labels,
            failed=failed,
            unknown=unknown,
            checked=verified,
            unchecked=not verified,
            # A model must not be able to pass off an open door as a locked one.
            caveat=f"{action.summary}: {text}" if unknown or (failed and action.warnings) else "",
        )

    async def recheck(self, context: Context, action: Action) -> None:
        async with self._link(action).open() as line:
            await line.follow([each.entity for each in steps_of(action)])
            self._seen = context.key, line.entities

    def verify(self, context: Context, action: Action) -> bool:
        """Once it has a receipt, that stands: whoever switches a light later undoes nothing of a task."""
        if (event := Calls(self._kit.journal).receipt(context.key)) and isinstance(event.payload, Receipt):
            return event.payload.outcome == Outcome.VERIFIED
        key, seen = self._seen
        whole = key == context.key and not action.facts["absent"]
        return whole and all(each.proven(seen.get(each.entity)) for each in steps_of(action))

    async def undo(self, context: Context, action: Action) -> str:
        """Only what is still as the action left it, and has not come to be guarded since."""
        to = self._link(action)
        async with to.open() as line:
            house = await survey(line)
        judge, due, left = Guards(house, self._kit.config().home_assistant.always_ask), [], []
        for each in steps_of(action):
            now = house.entities.get(each.entity)
            if now is None or each.back is None or judge.of(now):
                left.append(each.entity)
            elif each.holds(now):
                due.append(each.back)
            elif not each.back.holds(now):
                left.append(now.name)
        attempt = Attempt(due)
        if due:
            await attempt.make(to)
        kept = (f"{name} has changed since, and was left alone." for name in left)
        told = " ".join([*map(attempt.told, due), *kept])
        if left or not set(map(attempt.outcome, due)) <= {Outcome.VERIFIED, Outcome.DONE}:
            raise ToolError(told)
        return told or "It was as before already."

    def _link(self, action: Action) -> Link:
        if (saved := link.saved(self._kit)).url != action.facts["address"]:
            raise GillieError("That was meant for another Home Assistant than the one that is connected now.")
        return saved


def _jammed(now: Entity | None) -> bool:
    return now is not None and now.state == "jammed"
