"""Reversing a whole run, newest change first, and saying what cannot be."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gillie.core.actions import Action, Contact, Kind, Outcome, Place, Risk
from gillie.core.errors import GillieError, ToolError
from gillie.core.events import (
    CallChanged,
    CallHeld,
    CallUndone,
    FilesChanged,
    FilesRestored,
    Intent,
    Receipt,
    RunUndone,
)
from gillie.core.handles import Context
from gillie.core.labels import NO_LABELS
from gillie.core.tools import Tool
from gillie.journal.store import Journal
from gillie.sentinel.undo.restoring import Restorer, Step
from gillie.sentinel.undo.snapshot import parts
from gillie.sentinel.undo.store import Store, uninterrupted
from gillie.sentinel.undo.watching import targets

log = logging.getLogger(__name__)


@dataclass
class Call:
    """What the journal has of one call, over all its attempts."""

    actions: list[Action] = field(default_factory=list)
    contacts: list[Contact] = field(default_factory=list)
    outcome: Outcome | None = None
    held: bool = False  # its last attempt stopped short


@dataclass
class Reversal:
    journal: Journal
    store: Store
    restorer: Restorer
    tools: Mapping[str, Tool]
    context: Callable[[str, str], Context] | None
    conversation: str
    run: str

    async def go(self, start: int) -> list[Step]:
        kinds = (Intent.type, CallHeld.type, Receipt.type, CallChanged.type)
        with_parts = (
            "SELECT conversation, id FROM undo_runs WHERE id = ?1 OR id BETWEEN ?1 || '.' AND ?1 || '/'"
        )
        where = "conversation = ? AND run = ? AND position > ? AND type IN (?, ?, ?, ?)"
        runs = self.journal.db.run(with_parts, (self.run,))
        events = [event for run in runs for event in self.journal.select(where, (*run, start, *kinds))]
        events.sort(key=lambda event: event.position)
        calls = _calls([event.payload for event in events])
        steps: list[Step] = []
        for event in reversed(events):
            if isinstance(event.payload, CallChanged):
                await uninterrupted(self._reverse_files(event.payload.snapshot, event.time))
            elif isinstance(event.payload, Receipt) and event.payload.call in calls:
                steps += await self._reverse_call(event.payload.call, calls[event.payload.call])
        for call in reversed(calls.values()):
            steps += self._for_good(call)
        steps = [*self.restorer.listed(), *dict.fromkeys(steps)]
        self._tell(steps)
        return steps

    async def _reverse_files(self, snapshot: str, made_at: float) -> None:
        """Each snapshot's progress is recorded, so that an interrupted undo goes on where it was."""
        left = dict(
            self.journal.db.run("SELECT path, position FROM unreversed_files WHERE snapshot = ?", (snapshot,))
        )
        events = [
            e for position in set(left.values()) for e in self.journal.select("position = ?", (position,))
        ]
        listed = [event.payload for event in events if isinstance(event.payload, FilesChanged)]
        changes = [change for part in listed for change in part.changes if change.path in left]
        unsure = any(part.recovered for part in listed)
        await asyncio.to_thread(self.restorer.spare, changes, self.store.discarded / self.run)
        done = await asyncio.to_thread(
            self.restorer.reverse, changes, self.store.kept / snapshot, unsure=unsure, made_at=made_at
        )
        labels = NO_LABELS.union(*(event.labels for event in events))
        with self.journal.db.transaction():
            for part in parts(done):
                restored = FilesRestored(snapshot=snapshot, changes=part)
                self.journal.append(restored, labels, [event.id for event in events], run=self.run)

    async def _reverse_call(self, ref: str, call: Call) -> list[Step]:
        action = call.actions[-1]
        tool = self.tools.get(action.tool)
        left = self.journal.db.value("SELECT 1 FROM unreversed_calls WHERE call = ?", (ref,))
        if not (left and tool and tool.undo and self.context):
            return []
        try:
            async with asyncio.timeout(tool.timeout):
                detail = await tool.undo(self.context(self.conversation, ref), action)
        except (ToolError, GillieError) as error:
            return [Step(action.summary, "failed", str(error))]
        except TimeoutError:
            return [Step(action.summary, "failed", "It ran out of time. Check it, then undo again.")]
        except Exception as error:  # a fault in one tool must not keep the rest from being undone
            log.exception("The undo of %s broke", tool.name)
            return [Step(action.summary, "failed", f"It broke ({type(error).__name__}: {error}).")]
        self.journal.append(CallUndone(call=ref), conversation=self.conversation, run=self.run)
        return [Step(action.summary, "reversed", detail)]

    def _for_good(self, call: Call) -> Iterator[Step]:
        action = call.actions[-1]
        tool = self.tools.get(action.tool)
        joined = bool(tool and tool.undo and action.undoable)
        for contact in () if joined else call.contacts:
            if contact.kind == Kind.SEND or action.risk != Risk.READ or contact.secrets:
                yield Step(contact.site, "irreversible", "What was sent there cannot be taken back.")
            else:
                yield Step(contact.site, "irreversible", "The requests that went there cannot be taken back.")
        effects = [effect for each in call.actions for effect in each.effects]
        if any(effect.kind == Kind.RUN and effect.place != Place.WORKSPACE for effect in effects):
            yield Step(action.summary, "irreversible", "It ran outside the sandbox, with no snapshot.")
        elif action.risk == Risk.READ or call.held:
            return
        elif call.outcome is None or (call.outcome == Outcome.UNKNOWN and not joined):
            why = "Its outcome is unknown" if call.outcome else "It has not reported its end"
            yield Step(action.summary, "irreversible", f"{why}. Only the changes on record are reversed.")
        elif not joined and call.outcome in (Outcome.DONE, Outcome.VERIFIED):
            yield from _beyond_files(action)

    def _tell(self, steps: Sequence[Step]) -> None:
        count = self.journal.db.value("SELECT untold FROM undo_runs WHERE id = ?", (self.run,))
        if not count:
            return
        tally = Counter(step.outcome for step in steps)
        left = tally["conflict"] + tally["irreversible"] + tally["failed"]
        text = (
            f"The owner undid that work: {count:,} {'change was' if count == 1 else 'changes were'} reversed"
        )
        undone = RunUndone(
            text=f"{text}, and {left:,} could not be." if left else f"{text}.",
            reversed=count,
            conflicts=tally["conflict"],
            irreversible=tally["irreversible"],
            failed=tally["failed"],
            rescued=str(self.restorer.aside) if self.restorer.aside.exists() else "",
        )
        self.journal.append(undone, conversation=self.conversation, run=self.run)


def _calls(payloads: Sequence[object]) -> dict[str, Call]:
    """Those that started."""
    calls: dict[str, Call] = {}
    for payload in payloads:
        match payload:
            case Intent(call=ref, action=action):
                calls.setdefault(ref, Call()).actions.append(action)
                calls[ref].held = False
            case CallHeld(call=ref, contacts=contacts) if ref in calls:
                calls[ref].contacts += contacts
                calls[ref].held = True
            case Receipt(call=ref, contacts=contacts, outcome=outcome) if ref in calls:
                calls[ref].contacts += contacts
                calls[ref].outcome = outcome
    return calls


def _beyond_files(action: Action) -> Iterator[Step]:
    kinds = {effect.kind for effect in action.effects}
    if Kind.RUN in kinds:
        return  # in the sandbox: its files have a snapshot, and its contacts say what really went out
    for effect in action.effects:
        if effect.kind == Kind.SEND:
            yield Step(effect.target, "irreversible", "What was sent there cannot be taken back.")
        elif effect.kind == Kind.PAY:
            yield Step(effect.target, "irreversible", "A payment cannot be taken back from here.")
    if "device" in action.facts:
        yield Step(action.summary, "irreversible", "It ran on that device: undo it there.")
    elif not (targets(action) or kinds & {Kind.SEND, Kind.PAY}):
        yield Step(action.summary, "irreversible", "Its tool has no way to undo it.")
