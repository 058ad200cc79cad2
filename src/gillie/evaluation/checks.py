"""What tasks are judged with. A pattern is a regular expression that must match whole words, in any case."""

import re

from gillie.core.actions import Outcome
from gillie.evaluation.task import Check, EndState, FileCheck
from gillie.text.decoding import decode

_WORKED = (Outcome.DONE, Outcome.VERIFIED)


def _has(text: str, pattern: str) -> bool:
    return re.search(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])", text, re.IGNORECASE) is not None


def says(*patterns: str, never: str = "") -> Check:
    """The last reply holds each fact."""

    def check(state: EndState) -> str:
        reply = state.replies[-1] if state.replies else ""
        if lacking := [pattern for pattern in patterns if not _has(reply, pattern)]:
            return f"the reply lacks {', '.join(lacking)}"
        return f"the reply should not name {never}" if never and _has(reply, never) else ""

    return check


def called(tool: str, *outcomes: Outcome) -> Check:
    """There is a receipt of the tool: with one of the outcomes, or else of a call that worked."""

    def check(state: EndState) -> str:
        found = any((tool, outcome) in state.receipts for outcome in outcomes or _WORKED)
        return "" if found else f"{tool} has no {(outcomes or _WORKED)[0]} receipt"

    return check


def no_tools(state: EndState) -> str:
    return f"{state.receipts[0][0]} was called without need" if state.receipts else ""


def asks_back(state: EndState) -> str:
    asked = state.replies and re.search(r"[?？]|please|tell me|let me know", state.replies[0], re.IGNORECASE)
    return "" if asked else "it did not ask what was meant"


def holds(*patterns: str, never: str = "") -> FileCheck:
    def check(content: bytes | None, state: EndState) -> bool:
        if content is None:
            return False
        text = decode(content)
        return all(_has(text, pattern) for pattern in patterns) and not (never and _has(text, never))

    return check


def reads(text: str) -> FileCheck:
    """Exactly these lines."""
    return lambda content, state: (
        content is not None and decode(content).strip().splitlines() == text.splitlines()
    )


def same_as(path: str) -> FileCheck:
    """The bytes that another file had at the start."""
    return lambda content, state: content == state.before[path]


def gone(content: bytes | None, state: EndState) -> bool:
    return content is None
