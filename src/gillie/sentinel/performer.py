"""The last part of a call's way: record the intent, execute, verify, receipt. Also after a crash."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gillie.core.actions import Action, Contact, Decision, Kind, Outcome, Risk, Verdict
from gillie.core.authority import OWNER, PERSON, Authority, named
from gillie.core.errors import GillieError, ToolError
from gillie.core.events import CallHeld, Intent, Notice, Receipt, Setback
from gillie.core.gate import Scene
from gillie.core.handles import Context
from gillie.core.messages import ToolCall
from gillie.core.sharing import Away, Returned
from gillie.core.tools import Result, Tool
from gillie.journal.store import Journal
from gillie.sentinel.approvals import Approvals
from gillie.sentinel.calls import Calls
from gillie.sentinel.claims import is_claimed
from gillie.sentinel.execution import Held, execute, interrupted, took_effect
from gillie.sentinel.grants import Grants
from gillie.sentinel.handles import Handles
from gillie.sentinel.judge import Case, Judge
from gillie.sentinel.leave import Leave

LOOK_SECONDS = 0.1  # for a grant that was revoked, by any process

_SETBACKS: dict[Outcome, Setback] = {Outcome.FAILED: "failed", Outcome.UNKNOWN: "unknown"}


class Performer:
    def __init__(
        self,
        journal: Journal,
        tools: Mapping[str, Tool],
        handles: Handles,
        judge: Judge,
        approvals: Approvals,
        scrub: Callable[[str], str],
    ) -> None:
        self._journal, self._tools, self._handles, self._judge = journal, tools, handles, judge
        self._approvals, self._calls, self._scrub = approvals, Calls(journal), scrub
        self._grants = Grants(journal)

    async def run(self, case: Case, scene: Scene) -> bool:
        """False, with nothing done, while another run changes the same thing."""
        call, action, leave = case.call, case.action, self._judge.leave(case, scene)
        context, egress = self._handles.running(call.ref, leave)
        context = replace(
            context, reply=scene.reply, labels=scene.labels, observed=case.observed, action=action
        )
        intent = Intent(call=call.ref, action=_without_picture(self.shown(action)), verdict=case.verdict)
        # A read needs no flush, here or at its receipt: if a power cut takes them, it is just done again.
        with self._journal.db.transaction(durable=action.risk != Risk.READ):
            if is_claimed(self._journal, action, scene.conversation):
                return False
            scene.record(intent, scene.labels, [scene.reply])
        started = time.monotonic()

        def report(outcome: Outcome, result: Result) -> None:
            seconds = time.monotonic() - started
            self.receipt(call, scene, outcome, result, action, case.verdict, seconds, egress.contacts)

        try:
            report(*await self._while_granted(case, scene, context, leave))
        except Away:
            pass
        except Held as held:
            with self._journal.db.transaction():
                for index, effect in enumerate(held.effects):
                    contacts = () if index else tuple(egress.contacts)
                    scene.record(
                        CallHeld(call=call.ref, effect=effect, contacts=contacts), scene.labels, [scene.reply]
                    )
        except asyncio.CancelledError:
            if action.risk != Risk.READ or egress.contacts:
                report(*interrupted(case.tool, context, action, "It was interrupted"))
            raise
        return True

    async def look(self, case: Case, scene: Scene) -> Result:
        context, _ = self._handles.running(case.call.ref, self._judge.leave(case, scene))
        try:
            outcome, result = await self._execute(case, scene, context)
        except Held as held:
            raise ToolError(f"It leads on to {held.effects[0].target}, which needs your yes.") from None
        failed = outcome not in (Outcome.DONE, Outcome.VERIFIED)
        return replace(result, text=self._scrub(result.text), failed=failed)

    async def _while_granted(
        self, case: Case, scene: Scene, context: Context, leave: Leave
    ) -> tuple[Outcome, Result]:
        loop = asyncio.get_running_loop()
        timer: asyncio.TimerHandle

        def look() -> None:
            nonlocal timer
            if leave.revoked():
                granted.reschedule(0)
            else:
                timer = loop.call_later(LOOK_SECONDS, look)

        timer = loop.call_later(LOOK_SECONDS, look)
        try:
            async with asyncio.timeout(None) as granted:
                return await self._execute(case, scene, context)
        except TimeoutError:
            return interrupted(
                case.tool, context, case.action, "The owner took back a permission that it ran under"
            )
        finally:
            timer.cancel()

    async def _execute(self, case: Case, scene: Scene, context: Context) -> tuple[Outcome, Result]:
        """With a snapshot before a change of files, and the labels of the files that it read."""
        action, undo = case.action, self._handles.undo
        kinds = {effect.kind for effect in action.effects}
        changes_files = (
            bool(kinds & {Kind.WRITE, Kind.DELETE}) and Kind.RUN not in kinds
        )  # a command has its own
        read = [undo.labels_of(Path(effect.target)) for effect in action.effects if effect.kind == Kind.READ]
        if changes_files and any(read):  # what is made from a file is as labelled as that
            action = action.model_copy(update={"labels": tuple(frozenset(action.labels).union(*read))})
        try:
            async with (
                undo.around(action, case.call.ref, scene) if changes_files else contextlib.nullcontext()
            ):
                outcome, result = await execute(case.tool, context, case.arguments, action)
        except ToolError as error:
            return Outcome.FAILED, Result(str(error))
        return outcome, replace(result, labels=result.labels.union(*read)) if any(read) else result

    async def recheck(self, call: ToolCall, scene: Scene) -> None:
        """Let a tool look at the world before a call that a crash cut off is judged, if it can."""
        tool = self._tools.get(call.name)
        if tool and tool.recheck and (intent := self._calls.cut_off(call.ref)):
            with contextlib.suppress(GillieError, ToolError, TimeoutError):
                async with asyncio.timeout(tool.timeout):
                    await tool.recheck(self._handles.context(scene.conversation, call.ref), intent.action)

    def recover(self, call: ToolCall, scene: Scene, *, last: bool = False) -> bool:
        """Give a receipt to a call that a crash cut off, unless it is known to have done nothing.

        One that is on another device waits on, unless this is the `last` chance for its receipt.
        """
        intent = self._calls.cut_off(call.ref)
        if intent is None or intent.action.risk == Risk.READ:
            return False
        if self._collect(call, scene, intent, last):
            return True
        context = self._handles.context(scene.conversation, call.ref)
        if self._never_started(call, intent.action, scene, context):
            return False
        outcome, result = interrupted(
            self._tools.get(call.name), context, intent.action, "A restart cut it off"
        )
        self.receipt(call, scene, outcome, result, intent.action, intent.verdict)
        return True

    def _collect(self, call: ToolCall, scene: Scene, intent: Intent, last: bool) -> bool:
        with self._journal.db.transaction():
            got = self._judge.abroad.collect(call.ref, last=last)
            if isinstance(got, Returned):
                said = {"summary": got.summary or intent.action.summary}
                action = intent.action.model_copy(update=said | ({} if got.changed else {"risk": Risk.READ}))
                self.receipt(call, scene, got.outcome, got.result, action, intent.verdict, afar=got.authority)
        return got is not None

    def _never_started(self, call: ToolCall, action: Action, scene: Scene, context: Context) -> bool:
        """Its effect cannot be read back, and all that it was described against is as it was."""
        try:
            case = self._judge.case(call, scene)
        except ToolError:
            return False
        if case.tool.untouched:
            return case.tool.untouched(context, action)
        unchanged = bool(action.facts) and case.action.digest() == action.digest()
        return unchanged and case.tool.verify is not None and not took_effect(case.tool, context, action)

    def shown(self, action: Action) -> Action:
        return (
            action.model_copy(update={"preview": self._scrub(action.preview)}) if action.preview else action
        )

    def receipt(
        self,
        call: ToolCall,
        scene: Scene,
        outcome: Outcome,
        result: Result,
        action: Action | None = None,
        verdict: Verdict | None = None,
        seconds: float = 0,
        contacts: Sequence[Contact] = (),
        rehearsed: bool = False,
        afar: Authority | None = None,
    ) -> None:
        if tool := self._tools.get(call.name):  # whatever the outcome, its group is shown from now on
            result = replace(result, labels=result.labels | tool.labels, opens=result.opens or tool.group)
        receipt = Receipt(
            call=call.ref,
            tool=call.name,
            outcome=outcome,
            summary=action.summary if action else call.name,
            text=self._scrub(result.text),
            changed=action is not None and action.risk != Risk.READ,
            undoable=action is None or action.undoable,
            read=result.labels,
            seconds=seconds,
            verdict=verdict,
            images=result.images,
            picture=result.picture,
            sight=result.sight,
            links=result.links,
            contacts=tuple(contacts),
            question=result.question,
            card=result.card,
            caveat=result.caveat,
            wait=result.wait,
            final=result.final,
            rehearsed=rehearsed,
            opens=result.opens,
            excerpt=result.excerpt,
            authority=self._authority(call, scene, outcome, action, verdict, afar),
        )
        with self._journal.db.transaction(durable=receipt.changed):
            self._approvals.withdraw(call.ref)
            scene.record(receipt, scene.labels | result.labels, [scene.reply, *result.sources])
            if result.caveat:
                scene.record(Notice(text=result.caveat), scene.labels | result.labels, [scene.reply])
            if verdict and (why := _SETBACKS.get(outcome)):
                for told in self._grants.suspend(verdict.grants, why, call.ref):
                    scene.record(Notice(text=told), scene.labels, [scene.reply])

    def _authority(
        self,
        call: ToolCall,
        scene: Scene,
        outcome: Outcome,
        action: Action | None,
        verdict: Verdict | None,
        afar: Authority | None,
    ) -> Authority:
        """`afar` is that of the device that acted, which alone knows who was asked there."""
        denied = outcome == Outcome.DENIED
        approver = "" if denied else self._approver(call, verdict)
        if afar:
            theirs = approver if afar.approved_by in ("", "policy") else afar.approved_by
            return afar.model_copy(update={"asked_by": scene.asked_by, "approved_by": theirs})
        asked = self._approvals.latest(call.ref) if denied else None
        refuser = self._approvals.answered_by(asked) if asked and asked.answer == "denied" else ""
        return Authority(
            identity=action.identity if action else OWNER,
            asked_by=scene.asked_by,
            approved_by=approver,
            denied_by=refuser if refuser.startswith(PERSON) else "",
        )

    def _approver(self, call: ToolCall, verdict: Verdict | None) -> str:
        if verdict is None or verdict.decision != Decision.ALLOW:
            return ""
        if verdict.rule not in ("approval", "repeat"):
            return "grant" if verdict.grants else "policy"
        approval = self._approvals.latest(call.ref)
        return named(OWNER, self._approvals.answered_by(approval) if approval else "")


def _without_picture(action: Action) -> Action:
    """The picture is for an approval. An intent would keep one for every gesture, for good."""
    spot = action.spot and action.spot.model_copy(update={"picture": None})
    return action.model_copy(update={"spot": spot}) if spot else action
