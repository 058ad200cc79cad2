"""The conversation as a small model reads it. Each request only adds to the end of the one before."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from gillie.core.messages import Message, ToolCall, ToolSpec
from gillie.core.values import lazy_pattern
from gillie.models.constrained.examples import EXAMPLES, Example
from gillie.models.constrained.form import REPLY, write
from gillie.models.constrained.names import names, unused

_RULES = """\
Answer with one JSON object: a call of one tool, or a reply to the owner.
You cannot see or change files and pages without a tool. When the request is done, reply.
Tools:"""
_AFTER_FAILURE = "\n\nTell the owner why it was not done, or correct the call."
_FRESH = lazy_pattern(r"\n\[Fresh: [^\]\n]*\]$")  # it would take the names of the sources for the answer
_DESCRIPTION_CHARACTERS = 120
_REQUEST_CHARACTERS = 240


def tool_line(tool: ToolSpec) -> str:
    required = tool.parameters.get("required", ())
    taken = [name + "?" * (name not in required) for name in tool.parameters.get("properties", {})]
    sentence = re.split(r"(?<=[.!?])\s", tool.description.strip(), maxsplit=1)[0]
    return f"{tool.name}({', '.join(taken)}): {' '.join(sentence.split())[:_DESCRIPTION_CHARACTERS]}"


def system(original: str, tools: Iterable[ToolSpec]) -> str:
    who = original.strip().partition("\n")[0]
    return "\n".join([who, _RULES, *map(tool_line, tools), f"{REPLY}: Say something to the owner."]).strip()


def examples(tools: Iterable[ToolSpec]) -> list[Example]:
    takes = {tool.name: tool.parameters.get("properties", {}).keys() for tool in tools}
    return [
        example
        for example in EXAMPLES
        if all(name in takes and arguments.keys() <= takes[name] for name, arguments, _ in example.steps)
    ]


def played(example: Example) -> Iterator[Message]:
    yield Message(role="user", text=example.request, note=example.note)
    for name, arguments, result in example.steps:
        yield Message(role="assistant", calls=(ToolCall(id=name, name=name, arguments=arguments),))
        yield Message(role="tool", call_id=name, text=result, failed=example.fails)
    yield Message(role="assistant", text=example.reply)


def without(example: Example, messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Of messages that have been rewritten."""
    own = tuple(rewritten(list(played(example))))
    at = next((at for at in range(len(messages)) if messages[at : at + len(own)] == own), len(messages))
    return messages[:at] + messages[at + len(own) :]


def steps(messages: Sequence[Message]) -> Iterator[tuple[ToolCall | None, Message]]:
    """What was said, with None, and each result with its call. A call without a result gets one."""
    waiting: list[ToolCall] = []
    for message in (*messages, Message(role="assistant")):
        if message.role == "tool":
            if call := next((each for each in waiting if each.id == message.call_id), None):
                waiting.remove(call)
                yield call, message
            continue
        for call in waiting:
            yield call, Message(role="tool", text="It was interrupted.", failed=True)
        waiting = list(message.calls)
        if not waiting and (message.content or message.images):
            yield None, message


def rewritten(messages: Sequence[Message]) -> Iterator[Message]:
    """Plain turns: one call at a time, and its result in the owner's place."""
    request = ""
    made: list[ToolCall] = []
    for (call, message), (_, following) in pairwise([*steps(messages), (None, Message(role="assistant"))]):
        if call:
            made += [] if message.failed else [call]
            yield Message(role="assistant", text=write(call.name, call.arguments))
            text = f"{'Failed' if message.failed else 'Result'}: {_FRESH.sub('', message.content)}"
            cue = _AFTER_FAILURE if message.failed else _cue(request, made)
            if following.role == "user":  # the owner has spoken since, and that counts for more
                cue = ""
            yield Message(role="user", text=f"{text.rstrip()}{cue}", images=message.images)
        elif message.role == "user":
            request, made = (message.text, []) if message.text else (request, made)
            # The owner's words come last, where a small model heeds them most.
            yield Message(role="user", text=f"{message.note}\n{message.text}".strip(), images=message.images)
        else:
            yield Message(role="assistant", text=write(REPLY, message.content))


def _cue(request: str, made: list[ToolCall]) -> str:
    """After a result a small model has lost sight of the request, so that is said again."""
    left = unused(request, made)
    request = request if left else _question(request)
    if len(request) > _REQUEST_CHARACTERS:
        request = f"{request[: _REQUEST_CHARACTERS // 2]} … {request[-_REQUEST_CHARACTERS // 2 :]}"
    return f"\n\nGo on with {left[0]}: {request}" if left else f"\n\nAnswer: {request}"


def _question(request: str) -> str:
    """Without the sentences that only say where to look, or it answers those: "I read it"."""
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])", request.strip())
    asked = [each for each in sentences if each.endswith(("?", "？"))]
    kept = [each for each in sentences if each in asked or (each and not names(each))]
    return " ".join(kept) if asked else request
