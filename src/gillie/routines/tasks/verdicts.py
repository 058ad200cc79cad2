"""How a step and a task came out. Receipts decide, and never the model's words."""

from collections.abc import Callable, Sequence

from gillie.agent.claims import NOTHING_CHANGED
from gillie.agent.digest import Digest
from gillie.core.actions import Outcome
from gillie.core.events import CallSent, Intent, Notice, Receipt
from gillie.routines.events import Step, StepState, TaskState
from gillie.routines.tasks.plans import OPEN, same
from gillie.sentinel.claims import overlap

_TALK = ("plan", "open_tools", "ask_owner", "delegate")  # these show nothing about the world


def of_step(digests: Sequence[Digest]) -> tuple[StepState, str]:
    """`digests` are those of all its attempts."""
    if digests[-1].run.status == "failed":
        return "failed", digests[-1].reason
    receipts = [each for digest in digests for each in digest.all(Receipt) if each.tool not in _TALK]
    amiss = [(index, each) for index, each in enumerate(receipts) if _is_amiss(each, receipts[index + 1 :])]
    for index, each in amiss:
        after = [later for later in receipts[index + 1 :] if later.worked and later.changed >= each.changed]
        if each.outcome == Outcome.DENIED or (each.outcome == Outcome.FAILED and not after):
            return "failed", f"{each.summary}: {each.outcome}."
    changes = [each for each in receipts if each.changed and each.worked]
    for _, each in amiss:
        if each.changed or not changes:
            return "unverified", f"{each.summary}: {each.outcome}."
    if blind := [each for each in changes if each.outcome == Outcome.DONE]:
        return "unverified", f"{blind[0].summary}: there was nothing to read back."
    if changes:
        return "verified", ""
    if not receipts or any(each.text == NOTHING_CHANGED for each in digests[-1].own(Notice)):
        return "unverified", "No receipt shows that it was done."
    return "done", ""


def _is_amiss(receipt: Receipt, later: Sequence[Receipt]) -> bool:
    """It did not work, and was not made good."""
    return not receipt.worked and not any(
        each.worked and (each.summary == receipt.summary if receipt.changed else each.tool == receipt.tool)
        for each in later
    )


def rechecked(
    steps: Sequence[Step], digest: Callable[[str], Digest], holds: Callable[[Intent], bool]
) -> tuple[Step, ...]:
    """Read each verified change back once more, unless a later one has gone over it or it is elsewhere."""
    checked, later = list(steps), list[Intent]()
    for index, step in reversed(list(enumerate(steps))):
        for each in reversed(list(map(digest, step.runs))):
            outcomes = {receipt.call: receipt.outcome for receipt in each.changes}
            away = {sent.call for sent in each.all(CallSent)}
            for intent in reversed([i for i in each.all(Intent) if i.call in outcomes]):
                last = not any(overlap(intent.action, other.action) for other in later)
                due = step.state == "verified" and outcomes[intent.call] == Outcome.VERIFIED
                if due and last and each.run.here and intent.call not in away and not holds(intent):
                    detail = f"{intent.action.summary}: reading back no longer shows it."
                    checked[index] = step.model_copy(update={"state": "unverified", "detail": detail})
                later.append(intent)
    return tuple(checked)


def of_task(steps: Sequence[Step]) -> TaskState:
    """A step that went wrong, or was left out unasked, counts until the same step has been done."""
    latest = {
        same(each.text): each
        for each in steps
        if not each.former and (each.state != "dropped" or each.detail)
    }
    states = [each.state for each in latest.values()]
    if any(state in OPEN for state in states) or [e for e in states if e != "dropped"][-1:] == ["failed"]:
        return "failed"
    return "verified" if "verified" in states and set(states) <= {"verified", "done"} else "unverified"
