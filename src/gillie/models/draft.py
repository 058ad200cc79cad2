"""A reply while it arrives. Each wire fills one from its own events."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from gillie.core.messages import Message, OnDelta, Request, ToolCall, Usage, estimate_tokens, message_tokens
from gillie.core.records import Json, new_id
from gillie.models.speech import Speech, mend, split_thinking
from gillie.models.written import unfinished_call, written_calls

CUT_OFF = (
    "The reply was cut off inside this call, as at the output limit, so it did not run. "
    "Send it again, and do long work in smaller parts."
)
UNREADABLE = "The arguments were not one valid JSON object, so the call did not run. Send it again."


@dataclass(slots=True)
class CallDraft:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json = field(default_factory=dict)


class Draft(ABC):
    def __init__(self, request: Request, on_delta: OnDelta, plain: bool = False) -> None:
        """The text of a `plain` reply is JSON that somebody else reads, and is left as it is."""
        self.request = request
        self.plain = plain
        self.speech = Speech(on_delta, hold_calls=bool(request.tools) and not plain)
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: list[CallDraft] = []
        self.extra: Json = {}
        self.counted: Usage | None = None
        self.cache_writes = 0  # input tokens that cost more, since they were stored
        self.cost: float | None = None  # where the provider states it
        self.server = ""  # how the server names its software
        self.cut_off = False
        self.filtered = False  # the provider stopped the reply over its content
        self.whole = False  # the model has finished; only the bill may follow
        self.closed = False  # nothing follows
        self.steps = 0  # grows with all that shows the model to be at work
        self.flowing = False  # tokens are due without a long pause

    @abstractmethod
    def take(self, event: Json) -> None:
        """One event of the stream, or the whole body from a server that does not stream."""

    def say(self, text: str | None) -> None:
        if text:
            self._step(self.text, text)
            self.speech.say(text)

    def think(self, text: str | None) -> None:
        if text:
            self._step(self.reasoning, text)
            self.speech.think(text)

    def argue(self, call: CallDraft, piece: Any) -> None:
        if piece:
            self._step(call.arguments, piece if isinstance(piece, str) else json.dumps(piece))

    def ponder(self) -> None:
        """Thinking has begun that may stay hidden, so the next token may take as long as a first one."""
        self.steps += 1
        self.flowing = False

    def usage(self) -> Usage:
        """As counted by the provider, or else estimated."""
        if self.counted and self.counted.input and (self.whole or not self.steps):
            return self.counted
        if not (self.steps or self.whole):
            return Usage()
        pieces = [*self.text, *self.reasoning, *(piece for call in self.calls for piece in call.arguments)]
        known = self.counted or Usage()
        read, written = known.input or prompt_tokens(self.request), estimate_tokens("".join(pieces))
        return Usage(input=read, output=max(known.output, written), cached=known.cached, estimated=True)

    def finish(self, model: str) -> Message:
        text, reasoning = mend("".join(self.text)), mend("".join(self.reasoning))
        if not (self.plain and text.lstrip().startswith("{")):
            thinking, text = split_thinking(text, self.cut_off)
            reasoning += thinking
        text = text.lstrip()
        if not (self.calls or self.plain) and (written := self._written(text)):
            self.calls, text = written, ""
        self.speech.settle(text)
        # Some servers close the JSON of a call that was cut, so the last call is never trusted then.
        stopped = self.cut_off or self.filtered
        calls = tuple(_call(each, stopped and each is self.calls[-1]) for each in self.calls)
        return Message(
            role="assistant", text=text, calls=calls, reasoning=reasoning, model=model, extra=self.extra
        )

    def _step(self, pieces: list[str], piece: str) -> None:
        if not isinstance(piece, str):
            raise TypeError("text was expected")
        pieces.append(piece)
        self.steps += 1
        self.flowing = True

    def _written(self, text: str) -> list[CallDraft]:
        if not (self.request.tools and text.startswith(("<", "{", "[", "`"))):
            return []
        found = written_calls(text)
        if not found and self.cut_off:
            found = [(unfinished_call(text), "")]
        unknown = {name for name, _ in found} - {tool.name for tool in self.request.tools}
        if unknown and unknown - {tool.name for tool in self.request.closed_tools()}:
            return []
        return [
            CallDraft("", name, [given if isinstance(given, str) else json.dumps(given)])
            for name, given in found
        ]


def prompt_tokens(request: Request) -> int:
    tools = sum(estimate_tokens(f"{tool.name}{tool.description}{tool.parameters}") for tool in request.tools)
    return estimate_tokens(request.system) + tools + sum(map(message_tokens, request.messages))


def _call(draft: CallDraft, cut_off: bool) -> ToolCall:
    arguments = None if cut_off else _arguments(mend("".join(draft.arguments)))
    problem = "" if arguments is not None else CUT_OFF if cut_off else UNREADABLE
    return ToolCall(
        id=mend(draft.id) or new_id(9),
        name=mend(draft.name),
        arguments=arguments or {},
        problem=problem,
        extra=draft.extra,
    )


def _arguments(text: str) -> Json | None:
    try:
        # Models put real line breaks into strings, and some servers encode the whole twice.
        value = json.loads(text.strip() or "{}", strict=False)
        value = json.loads(value.strip() or "{}", strict=False) if isinstance(value, str) else value
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()  # it must be fit to send back
    except (ValueError, RecursionError):
        return None
    return {} if value is None else value if isinstance(value, dict) else None
