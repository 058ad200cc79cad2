"""The kernel's own words on a channel: requests for a yes, questions and receipts."""

import re
from collections.abc import Iterator

from gillie.channels.contract import Button
from gillie.channels.events import Worded
from gillie.core.actions import Kind, Outcome
from gillie.core.events import Receipt
from gillie.core.tools import Question
from gillie.core.words import brief
from gillie.sentinel import grants, origins
from gillie.sentinel.approvals import Approval

LONGEST_PREVIEW = 6_000
YES, NO = "✅", "❌"
NUMBERS = tuple(f"{number}\ufe0f\u20e3" for number in range(1, 10))

_OUTCOMES = {
    Outcome.VERIFIED: "Verified",
    Outcome.DONE: "Done",
    Outcome.FAILED: "Failed",
    Outcome.DENIED: "Not done",
    Outcome.UNKNOWN: "Outcome unknown",
}
# Direction marks could reorder what the owner is asked to approve.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def card(approval: Approval, may_approve: bool) -> Worded:
    asked, title = approval.asked, "Gillie waits for your yes"
    if approval.device:  # its labels are not known here, so its words stay out
        return Worded(plain=f"A request on {approval.device} waits for your yes in the app.", title=title)
    head = f"{title}: {_line(asked.action.summary)}"
    if not may_approve:
        how = f"It cannot be answered here: use the app, or gillie approve {asked.id}."
        return Worded(plain=f"{head}\n{how}", title=title)
    how = f"Reply yes or no to this message, or send: approve {asked.id}, or: deny {asked.id}"
    if reach := ", ".join(map(grants.describe, asked.verdict.reach)):
        how += f"\nFor a lasting yes ({_line(reach)}), add conversation or always."
    else:
        how += "\nA yes counts this once only."
    sections = ("\n".join([head, *map(_line, _facts(approval))]), _preview(asked.action.preview), how)
    return Worded(plain="\n\n".join(filter(None, sections)), title=title, approval=asked.id)


def question(asked: Question) -> str:
    choices = (f"{number}. {_line(each)}" for number, each in enumerate(asked.choices, 1))
    return "\n".join([asked.text, *choices])


def receipt(each: Receipt) -> str:
    """Nothing for a read that was allowed, which changed nothing."""
    tells = each.changed or each.outcome in (Outcome.DENIED, Outcome.UNKNOWN)
    return f"{_OUTCOMES[each.outcome]}: {_line(each.summary or each.tool)}" if tells else ""


def buttons(message: str, words: Worded) -> tuple[Button, ...]:
    offered = [("Allow once", YES), ("Deny", NO)] if words.approval else zip(words.choices, NUMBERS)  # noqa: B905
    return tuple(
        Button(brief(label, 60), symbol, f"{message}:{index}")
        for index, (label, symbol) in enumerate(offered)
    )


def _facts(approval: Approval) -> Iterator[str]:
    action = approval.asked.action
    yield from (f"To: {each.target}" for each in action.effects if each.kind in (Kind.SEND, Kind.PAY))
    yield f"Why: {approval.asked.verdict.reason}"
    yield from (f"Warning: {each}" for each in action.warnings)
    yield from origins.sentences(action)


def _preview(text: str) -> str:
    """Each line is marked, so that none can pass for the kernel's."""
    lines = [f"│ {_UNSAFE.sub('�', line)}" for line in text[:LONGEST_PREVIEW].splitlines()]
    left = len(text) - LONGEST_PREVIEW
    return "\n".join([*lines, *[f"{left:,} more characters are not shown: the app has them."] * (left > 0)])


def _line(text: str) -> str:
    return _UNSAFE.sub("�", " ".join(text.split()))
