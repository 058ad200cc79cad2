"""The kernel's own words on a channel: requests for a yes, questions and receipts."""

import re
from collections.abc import Iterator

from gillie.channels.contract import Button
from gillie.channels.events import Worded
from gillie.channels.phrases import Say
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
    Outcome.VERIFIED: "Verified: {}",
    Outcome.DONE: "Done: {}",
    Outcome.FAILED: "Failed: {}",
    Outcome.DENIED: "Not done: {}",
    Outcome.UNKNOWN: "Outcome unknown: {}",
}
# Direction marks could reorder what the owner is asked to approve.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def card(approval: Approval, may_approve: bool, say: Say) -> Worded:
    asked, title = approval.asked, say("Gillie waits for your yes")
    if approval.device:  # its labels are not known here, so its words stay out
        return Worded(
            plain=say("A request on {} waits for your yes in the app.").format(approval.device), title=title
        )
    head = f"{title}: {_line(asked.action.summary)}"
    if not may_approve:
        how = say("It cannot be answered here: use the app, or gillie approve {}.").format(asked.id)
        return Worded(plain=f"{head}\n{how}", title=title)
    how = say("Reply yes or no to this message, or send: approve {0}, or: deny {0}").format(asked.id)
    if reach := ", ".join(map(grants.describe, asked.verdict.reach)):
        how += "\n" + say("For a lasting yes ({}), add conversation or always.").format(_line(reach))
    else:
        how += "\n" + say("A yes counts this once only.")
    facts = "\n".join([head, *map(_line, _facts(approval, say))])
    plain = "\n\n".join(filter(None, (facts, _preview(asked.action.preview, say), how)))
    return Worded(plain=plain, title=title, approval=asked.id, choices=(say("Allow once"), say("Deny")))


def question(asked: Question) -> str:
    choices = (f"{number}. {_line(each)}" for number, each in enumerate(asked.choices, 1))
    return "\n".join([asked.text, *choices])


def receipt(each: Receipt, say: Say) -> str:
    """Nothing for a read that was allowed, which changed nothing."""
    tells = each.changed or each.outcome in (Outcome.DENIED, Outcome.UNKNOWN)
    return say(_OUTCOMES[each.outcome]).format(_line(each.summary or each.tool)) if tells else ""


def buttons(message: str, words: Worded) -> tuple[Button, ...]:
    offered = zip(words.choices, (YES, NO) if words.approval else NUMBERS, strict=False)
    return tuple(
        Button(brief(label, 60), symbol, f"{message}:{index}")
        for index, (label, symbol) in enumerate(offered)
    )


def _facts(approval: Approval, say: Say) -> Iterator[str]:
    action = approval.asked.action
    yield from (say("To: {}").format(e.target) for e in action.effects if e.kind in (Kind.SEND, Kind.PAY))
    yield say("Why: {}").format(approval.asked.verdict.reason)
    yield from map(say("Warning: {}").format, action.warnings)
    yield from origins.sentences(action)


def _preview(text: str, say: Say) -> str:
    """Each line is marked, so that none can pass for the kernel's."""
    lines = [f"│ {_UNSAFE.sub('�', line)}" for line in text[:LONGEST_PREVIEW].splitlines()]
    left = len(text) - LONGEST_PREVIEW
    more = say("{:,} more characters are not shown: the app has them.").format(left)
    return "\n".join([*lines, *[more] * (left > 0)])


def _line(text: str) -> str:
    return _UNSAFE.sub("�", " ".join(text.split()))
