"""The one door: validate, describe, decide, (ask), record the intent, execute, verify, receipt."""

import asyncio
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import PurePath

from gillie.core.actions import Action, Decision, Kind, Outcome, Risk, Verdict
from gillie.core.errors import ToolError
from gillie.core.events import ApprovalAsked, CallHeld, Intent, Receipt
from gillie.core.gate import Scene
from gillie.core.messages import ToolCall, ToolSpec
from gillie.core.records import new_id
from gillie.core.tools import ALWAYS_OPEN, Result, Tool
from gillie.journal.store import Journal
from gillie.sentinel.approvals import Approvals
from gillie.sentinel.calls import Calls
from gillie.sentinel.execution import Held, execute, interrupted, took_effect
from gillie.sentinel.grants import Grants
from gillie.sentinel.handles import Handles
from gillie.sentinel.judge import Case, Judge

MOST_AT_ONCE = 8

# None of these tells the model how a refusal could be lifted.
DENIED = "The owner said no. Do not try this another way."
EXPIRED = "Not run: the request for the owner's yes has expired."
STEERED = "Not run, because the owner wrote in the meantime. Read their message first."
STOPPED = "Not run: the owner stopped the work."


class Refusal(Exception):
    """A call that could run, and may not. Its text goes to the model."""


class Sentinel:
    def __init__(
        self, journal: Journal, tools: Sequence[Tool], handles: Handles, scrub: Callable[[str], str]
    ) -> None:
        self._journal, self._handles, self._scrub = journal, handles, scrub
        self.tools = {tool.name: tool for tool in tools}
        self.calls, self.grants = Calls(journal), Grants(journal)
        self.approvals = Approvals(journal, self.grants)
        self.judge = Judge(self.tools, handles, self.grants, self.calls)

    def specs(self, groups: Collection[str], *, opened: bool = True) -> tuple[ToolSpec, ...]:
        policy = self.judge.policy()
        tools = sorted(self.tools.values(), key=lambda tool: tool.group != ALWAYS_OPEN)
        return tuple(
            tool.spec
            for tool in tools
            if (tool.group == ALWAYS_OPEN or tool.group in groups) == opened
            and not policy.disables(tool.name)
        )

    async def advance(self, calls: Sequence[ToolCall], scene: Scene) -> None:
        batch = self._next_batch([call for call in calls if not self._recover(call, scene)], scene)
        if len(batch) == 1:
            await self._run(batch[0], scene)
            return
        for error in await asyncio.gather(
            *(self._run(case, scene) for case in batch), return_exceptions=True
        ):
            if error:
                raise error

    def abandon(self, calls: Sequence[ToolCall], scene: Scene) -> None:
        for call in calls:
            if not self._recover(call, scene):
                approval = self.approvals.latest(call.ref)
                self._receipt(
                    call, scene, Outcome.DENIED, Result(STOPPED), approval.asked.action if approval else None
                )

    def _next_batch(self, calls: Sequence[ToolCall], scene: Scene) -> list[Case]:
        """One call that changes something, or several that only read. Others are asked about or refused.

        Calls keep their order, except that the owner's yes lets one pass those that wait for other things.
        """
        batch: list[Case] = []
        waiting: list[Action] = []
        for call in calls:
            case = None
            try:
                case = self.judge.case(call, scene)
                if batch and (case.action.risk != Risk.READ or len(batch) == MOST_AT_ONCE):
                    break
                cleared = self._clear(case, scene)
            except ToolError as error:
                if not waiting:  # else it may work once the call before it has run
                    self._receipt(call, scene, Outcome.FAILED, Result(str(error)))
                continue
            except Refusal as refusal:
                assert case
                self._receipt(call, scene, Outcome.DENIED, Result(str(refusal)), case.action, case.verdict)
                continue
            if cleared is None:
                waiting.append(case.action)
            elif not waiting or (cleared.verdict.rule == "approval" and _apart(case.action, waiting)):
                batch.append(cleared)
                if case.action.risk != Risk.READ:
                    break
        return batch

    def _clear(self, case: Case, scene: Scene) -> Case | None:
        """The case with the verdict that lets it run, or None while it waits for the owner."""
        if case.verdict.decision == Decision.DENY:
            raise Refusal(f"Not allowed. {case.verdict.reason}")
        if approval := self.approvals.latest(case.call.ref):
            if approval.answer == "denied":
                raise Refusal(DENIED)
            if approval.asked.expires <= self._journal.now():
                self.approvals.expire()
                raise Refusal(EXPIRED)
            if approval.digest == case.action.digest() and approval.answer == "approved":
                return replace(case, verdict=_approved(approval.asked.verdict))
            if approval.digest == case.action.digest() and approval.answer is None and _asks(case):
                return None
            self.approvals.withdraw(case.call.ref)  # the action has changed, or needs no yes any more
        if scene.steered and (_asks(case) or case.action.risk != Risk.READ):
            raise Refusal(STEERED)
        if not _asks(case):
            return case
        if self.approvals.was_denied(case.action, scene.run):
            raise Refusal(DENIED)
        expires = self._journal.now() + self._handles.settings().limits.approval_hours * 3600
        asked = ApprovalAsked(
            id=new_id(8),
            call=case.call.ref,
            action=self._shown(case.action),
            verdict=case.verdict,
            expires=expires,
        )
        scene.record(asked, scene.labels, [scene.reply])
        return None

    async def _run(self, case: Case, scene: Scene) -> None:
        call, action = case.call, case.action
        context = self._handles.context(
            scene.conversation, call.ref, call.name, partial(self.judge.permit, case, scene)
        )
        intent = Intent(call=call.ref, action=self._shown(action), verdict=case.verdict)
        # A read needs no flush, here or at its receipt: if a power cut takes them, it is just done again.
        scene.record(intent, scene.labels, [scene.reply], durable=action.risk != Risk.READ)
        started = time.monotonic()
        try:
            outcome, result = await execute(case.tool, context, case.arguments, action)
        except Held as held:
            scene.record(CallHeld(call=call.ref, effect=held.effect), scene.labels, [scene.reply])
            return
        except asyncio.CancelledError:
            if action.risk != Risk.READ:
                outcome, result = interrupted(case.tool, context, action, "It was interrupted")
                self._receipt(call, scene, outcome, result, action, case.verdict, time.monotonic() - started)
            raise
        self._receipt(call, scene, outcome, result, action, case.verdict, time.monotonic() - started)

    def _recover(self, call: ToolCall, scene: Scene) -> bool:
        """Give a receipt to a call that a crash cut off, unless it is known to have done nothing."""
        intent = self.calls.cut_off(call.ref)
        if (
            intent is None
            or intent.action.risk == Risk.READ
            or self._never_started(call, intent.action, scene)
        ):
            return False
        context = self._handles.context(scene.conversation, call.ref)
        outcome, result = interrupted(
            self.tools.get(call.name), context, intent.action, "A restart cut it off"
        )
        self._receipt(call, scene, outcome, result, intent.action, intent.verdict)
        return True

    def _never_started(self, call: ToolCall, action: Action, scene: Scene) -> bool:
        """Its effect cannot be read back, and all that it was described against is as it was."""
        context = self._handles.context(scene.conversation, call.ref)
        try:
            case = self.judge.case(call, scene)
        except ToolError:
            return False
        unchanged = bool(action.facts) and case.action.digest() == action.digest()
        return unchanged and case.tool.verify is not None and not took_effect(case.tool, context, action)

    def _shown(self, action: Action) -> Action:
        return (
            action.model_copy(update={"preview": self._scrub(action.preview)}) if action.preview else action
        )

    def _receipt(
        self,
        call: ToolCall,
        scene: Scene,
        outcome: Outcome,
        result: Result,
        action: Action | None = None,
        verdict: Verdict | None = None,
        seconds: float = 0,
    ) -> None:
        receipt = Receipt(
            call=call.ref,
            tool=call.name,
            outcome=outcome,
            summary=action.summary if action else call.name,
            text=self._scrub(result.text),
            changed=action is not None and action.risk != Risk.READ,
            read=result.labels,
            seconds=seconds,
            verdict=verdict,
            images=result.images,
            links=result.links,
            question=result.question,
            opens=result.opens or (self.tools[call.name].group if call.name in self.tools else ""),
            excerpt=result.excerpt,
        )
        with self._journal.db.transaction(durable=receipt.changed):
            self.approvals.withdraw(call.ref)
            scene.record(receipt, scene.labels | result.labels, [scene.reply])


def _asks(case: Case) -> bool:
    return case.verdict.decision == Decision.ASK


def _apart(action: Action, others: Sequence[Action]) -> bool:
    """Whether their order cannot matter. A command may touch anything."""
    theirs = [effect for other in others for effect in other.effects]
    for effect, other in product(action.effects, theirs):
        first, second = PurePath(effect.target), PurePath(other.target)
        if (
            Kind.RUN in (effect.kind, other.kind)
            or first.is_relative_to(second)
            or second.is_relative_to(first)
        ):
            return False
    return True


def _approved(asked: Verdict) -> Verdict:
    reason = f"You approved it. Why you were asked: {asked.reason}"
    return Verdict(decision=Decision.ALLOW, rule="approval", reason=reason, policy=asked.policy)
