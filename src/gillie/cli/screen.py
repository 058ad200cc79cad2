"""Showing a run in the terminal while it goes. What is done is shown from receipts alone."""

import os
import sys
from collections.abc import Callable

from gillie.agent.feed import Piece
from gillie.cli.terminal import one_line, plain
from gillie.core.actions import Outcome
from gillie.core.authority import OWNER
from gillie.core.events import Event, ModelReplied, Notice, Receipt, RunEnded, Told
from gillie.core.records import Json

DIM, RED, GREEN, YELLOW, BOLD = "2", "31", "32", "33", "1"

_MARKS = {
    Outcome.VERIFIED: ("✓", GREEN),
    Outcome.DONE: ("✓", DIM),
    Outcome.FAILED: ("✗", RED),
    Outcome.DENIED: ("–", YELLOW),
    Outcome.UNKNOWN: ("?", YELLOW),
}


def styled(text: str, style: str) -> str:
    return (
        f"\x1b[{style}m{text}\x1b[0m"
        if style and sys.stderr.isatty() and not os.environ.get("NO_COLOR")
        else text
    )


def card(approval: Json) -> str:
    """An approval, with all that the owner needs to decide."""
    who = f"“{one_line(approval['for'])}” needs" if approval["for"] else "Needs"
    where = approval["device"] and f" on {one_line(approval['device'])}"
    lines = [styled(f"{who} your yes{where}: {one_line(approval['summary'], 10_000)}", BOLD)]
    lines += [f"  │ {line}" for line in plain(approval["preview"]).splitlines()]
    lines += [styled(f"  ! {one_line(warning)}", YELLOW) for warning in approval["warnings"]]
    lines.append(f"  Why: {one_line(approval['reason'])}")
    lines += [f"  {one_line(origin, 500)}" for origin in approval["origins"]]
    reach = "; ".join(one_line(each, 500) for each in approval["reach"])
    lines.append(f"  A lasting yes would allow: {reach}" if reach else "  A yes is for this once.")
    return "\n".join(lines)


def is_receipt(item: Event | Piece) -> bool:
    """Of a sub-agent's work, these alone are shown."""
    return isinstance(item, Event) and item.type == Receipt.type


def _to_stdout(text: str) -> None:
    print(text, end="", flush=True)


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class Screen:
    """The model's words go to `write`, and all else to `note`, a line at a time."""

    def __init__(
        self,
        stream: bool,
        write: Callable[[str], None] = _to_stdout,
        note: Callable[[str], None] = _to_stderr,
    ) -> None:
        self._stream, self._write, self._note = stream, write, note
        self._said = ""

    def show(self, item: Event | Piece) -> None:
        if isinstance(item, Event):
            self._show_event(item)
        elif item.delta.kind == "status":
            self._note(styled(one_line(item.delta.text), DIM))
        elif item.delta.kind == "reset":
            self._retract()
        elif item.delta.kind == "text" and self._stream:
            self._said += item.delta.text
            self._write(plain(item.delta.text))

    def _show_event(self, event: Event) -> None:
        match event.payload:
            case ModelReplied(message=message):
                if not message.text.strip().startswith(self._said.strip()):
                    self._retract()
                if message.text.strip():
                    self._write(plain(message.text.strip()[len(self._said.lstrip()) :]) + "\n")
                self._said = ""
            case Receipt() as receipt:
                self._show_receipt(receipt)
            case Told(title=title, text=text):
                self._note(styled(plain(f"{title}\n{text}".strip()), BOLD))
            case Notice(text=text):
                self._note(styled(plain(text), YELLOW))
            case RunEnded(reason=reason) if reason:
                self._note(styled(plain(reason), RED))

    def _show_receipt(self, receipt: Receipt) -> None:
        if question := receipt.question:
            choices = "".join(f"- {choice}\n" for choice in question.choices)
            self._write(plain(f"{question.text}\n{choices}"))
            return
        if receipt.rehearsed:
            return
        mark, style = _MARKS[receipt.outcome]
        why = "" if mark == "✓" else f": {one_line(receipt.text, 160)}"
        line = f"{one_line(receipt.summary)} ({receipt.outcome}{why})"
        if receipt.authority and receipt.authority.identity != OWNER:
            line += f", {one_line(receipt.authority.sentence())}"
        self._note(f"{styled(mark, style)} {styled(line, DIM)}")

    def _retract(self) -> None:
        if self._said:
            self._write("\n")
            self._note(styled("(That reply broke off.)", DIM))
        self._said = ""
