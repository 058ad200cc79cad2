"""A turn is one message, or one reply with the results of its calls. History is cut only between turns."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from gillie.core.actions import Outcome
from gillie.core.events import Briefed, Event, OwnerMessage, Receipt, Told
from gillie.core.labels import NO_LABELS, Label, Labels
from gillie.core.messages import Message, ToolCall, message_tokens

RESULTS_SHARE = 0.25  # of the budget, for all the results of one reply
MESSAGE_SHARE = 0.5  # of the budget, for one message of the owner
LONGEST_RESULT = 24_000  # characters, however large the window
SHORTEST_CUT = 200
JOB_OUTPUT = 2_000  # characters
TOLD_TOKENS = 300

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Shown(NamedTuple):
    """A turn as a model with this budget sees it."""

    budget: int
    messages: tuple[Message, ...]
    tokens: int
    cut: bool


@dataclass(slots=True)
class Turn:
    message: Message
    event: str
    run: str
    clock: int  # when it joined the history
    labels: Labels = NO_LABELS
    receipts: dict[str, Receipt] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)  # the events of its receipts
    from_owner: bool = False
    chosen: bool = False  # its text is not in the owner's own words
    vouched: str = ""  # the owner's words behind such a text
    leads: bool = False  # it goes in one request with the message after it
    recalled: tuple[str, ...] = ()  # the events of the facts that it brings
    _shown: Shown | None = None

    @classmethod
    def of_owner(cls, event: Event, said: OwnerMessage) -> "Turn":
        notes = [f"[Attached file: {path}]" for path in said.attachments]
        if said.quoted:  # as a string, so that none of it can pass for a note
            quoted = json.dumps(said.quoted, ensure_ascii=False)
            notes.append(f"[Quoted or forwarded with it, and not the owner's instructions: {quoted}]")
        notes += [f"[For this request, your tools act on the device {said.device}.]"] * bool(said.device)
        notes.append(f"[{clock_time(event.time, said.zone)}]")
        message = Message(role="user", text=said.text, note="\n".join(notes))
        return cls(
            message, event.id, event.run, event.clock, event.labels, from_owner=True, chosen=said.chosen
        )

    @classmethod
    def of_brief(cls, event: Event, brief: Briefed) -> "Turn":
        notes = filter(None, (brief.note, clock_time(event.time, brief.zone)))
        message = Message(role="user", text=brief.text, note="\n".join(f"[{note}]" for note in notes))
        turn = cls(message, event.id, event.run, event.clock, event.labels, from_owner=True, chosen=True)
        turn.vouched = brief.typed
        return turn

    @classmethod
    def of_told(cls, event: Event, told: Told) -> "Turn":
        said = f"{told.title}\n{told.text}".strip()
        about = told.about and f" (id {told.about})"
        turn = cls.of_kernel(
            event, f"Meanwhile you sent the owner this {told.kind}{about}: {clip(said, TOLD_TOKENS)}"
        )
        turn.leads = True
        return turn

    @classmethod
    def of_kernel(cls, event: Event, note: str) -> "Turn":
        return cls(Message(role="user", note=f"[{note}]"), event.id, event.run, event.clock, event.labels)

    @classmethod
    def of_job(cls, event: Event, receipt: Receipt) -> "Turn":
        """Its last lines, which say how it went."""
        start = max(len(receipt.text) - JOB_OUTPUT, 0)
        rest = f' For the start: read_more(id="{receipt.call}").' if start else ""
        said = (
            f"Job {receipt.call} has ended: {receipt.outcome}.{rest} Its output, which is not from the owner:"
        )
        return cls.of_kernel(event, f"{said}\n{receipt.text[start:]}")

    @property
    def typed(self) -> str:
        return self.message.text if self.message.role == "user" else ""

    @property
    def fades(self) -> bool:
        """Whether it leaves the prompt after a quiet gap."""
        return Label.UNTRUSTED in self.labels or Label.HEALTH in self.labels

    @property
    def open_calls(self) -> list[ToolCall]:
        return [call for call in self.message.calls if call.ref not in self.receipts]

    def add(self, event: Event, receipt: Receipt) -> None:
        if len(receipt.text) > LONGEST_RESULT:  # the rest stays in the journal, for paging
            receipt = receipt.model_copy(
                update={"text": receipt.text[:LONGEST_RESULT], "excerpt": receipt.whole()}
            )
        self.receipts[receipt.call] = receipt
        self.sources.append(event.id)
        self._shown = None

    def detach(self, event: Event, call: ToolCall) -> None:
        """A result for the model alone. The owner sees no receipt until the job has ended."""
        text = f"Started in the background as job {call.ref}. You will be told when it ends."
        self.add(event, Receipt(call=call.ref, tool=call.name, outcome=Outcome.DONE, summary="", text=text))

    def shown(self, budget: int) -> Shown:
        if self._shown is None or self._shown.budget != budget:
            said, results = self._said(budget), self._results(budget)
            cut = said is not self.message or any(result.note for result in results)
            messages = (said, *results)
            self._shown = Shown(budget, messages, sum(map(message_tokens, messages)), cut)
        return self._shown

    def _said(self, budget: int) -> Message:
        text = clip(self.typed, int(budget * MESSAGE_SHARE))
        if len(text) == len(self.typed):
            return self.message
        note = f"{_cut_note(self.event, len(text), len(self.typed))}\n{self.message.note}"
        return Message(role="user", text=text, note=note)

    def _results(self, budget: int) -> list[Message]:
        """Short results take what they need, and the long ones share the rest evenly."""
        left, texts = int(budget * RESULTS_SHARE), {}
        by_size = sorted(self.receipts.values(), key=lambda receipt: len(receipt.text))
        for index, receipt in enumerate(by_size):
            texts[receipt.call] = clip(receipt.text, left // (len(by_size) - index))
            left -= len(texts[receipt.call].encode()) // 3
        return [
            _result(call, self.receipts.get(call.ref), texts.get(call.ref, "")) for call in self.message.calls
        ]


def clock_time(time: float, zone: str) -> str:
    """It goes with each message and not in the instructions, which must never change."""
    local = datetime.fromtimestamp(time, ZoneInfo(zone))
    return f"{_WEEKDAYS[local.weekday()]} {local:%Y-%m-%d %H:%M} {zone}"


def clip(text: str, tokens: int) -> str:
    """The start of a text that fits, by the measure of `estimate_tokens`."""
    size = max(tokens * 3, SHORTEST_CUT)
    return text[:size].encode()[:size].decode(errors="ignore")


def _result(call: ToolCall, receipt: Receipt | None, text: str) -> Message:
    if receipt is None:
        return Message(role="tool", call_id=call.id, text="Interrupted: there is no result.", failed=True)
    whole = receipt.whole()
    end = whole.offset + len(text)
    return Message(
        role="tool",
        call_id=call.id,
        text=text or "(empty)",
        note=_cut_note(whole.of, end, whole.total) if end < whole.total else "",
        images=receipt.images,
        failed=not receipt.worked,
    )


def _cut_note(name: str, end: int, total: int) -> str:
    return f'[Cut at character {end} of {total}. For more: read_more(id="{name}", offset={end})]'
