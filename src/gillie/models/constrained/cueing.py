"""Tools that a small model meets only when a message calls for them.

Every further tool in the instructions makes it choose worse, and takes seconds to read. One with cues is
brought in just before the first message that matches, so all that came earlier stays cached.
"""

import re
from collections.abc import Iterable, Sequence

from gillie.core.messages import Message, ToolSpec
from gillie.core.values import lazy_pattern
from gillie.models.constrained import prompt, remembering, wishes
from gillie.models.constrained.wishes import Wish
from gillie.text.terms import terms

# A question never calls for these, which set something up.
SETTING = frozenset(("remind", "add_todo", "add_routine", "add_event", "set_goal", "start_task"))

# For a message that no cue matches: what a question about the owner's affairs, or a time, most often needs.
USUAL_LOOKS = ("agenda", "find_contact", "find_payments", "list_work", "search_mail", "spending")
_USUAL_PLANS = ("add_event", "remind")
_PERSONAL = lazy_pattern(
    r"\b(?:my|our|(?<!tell )me|(?:did|have|am|are|was|do) (?:I|we)(?! say| spell)|I (?:have|need|got))\b"
    r"|我的",
    re.IGNORECASE,
)
_GENERAL = lazy_pattern(r"\b(?:why|how (?:do|can|to)|help)\b", re.IGNORECASE)
_WHEN = lazy_pattern(r"\b(?:when|what time)", re.IGNORECASE)
_CLOCK = lazy_pattern(r"\d|hour|minute|noon|点|分钟|小时", re.IGNORECASE)


def introduced(
    messages: Sequence[Message], tools: Iterable[ToolSpec], facts: str
) -> tuple[list[Message], list[ToolSpec]]:
    """The messages with each introduction in its place, and the tools that have had one."""
    waiting = sorted((tool for tool in tools if tool.cues), key=lambda tool: tool.name)
    said, known, due, before = list[Message](), list[ToolSpec](), list[ToolSpec](), ""
    for message in messages:
        if message.role == "user" and message.text:
            wish = wishes.read(message.text)
            found = called_for(wish, waiting) or _usual(wish, waiting, f"{facts} {before}")
            before = message.text[: wishes.LONGEST]
        else:
            found = _named_in(message, waiting)
        due += [tool for tool in found if tool not in known and tool not in due]
        if due and message.role == "user":
            said += _introduction(due)
            known, due = known + due, []
        said.append(message)
    return said, known + due


def called_for(wish: Wish, tools: Iterable[ToolSpec]) -> list[ToolSpec]:
    return [
        tool
        for tool in tools
        if tool.cues
        and re.search(tool.cues, wish.orders if tool.name in SETTING else wish.text, re.IGNORECASE)
    ]


def speaks_of(wish: Wish, known: str) -> bool:
    return not set(terms(wish.text)).isdisjoint(terms(known))


def is_personal(wish: Wish) -> bool:
    """Whether it asks about the owner's own affairs, which no model knows."""
    return bool(_PERSONAL.search(wish.questions)) and not _GENERAL.search(wish.questions)


def _usual(wish: Wish, tools: Sequence[ToolSpec], known: str) -> list[ToolSpec]:
    if wish.named or wish.looks:
        return []
    dated = wish.asks and (_WHEN.search(wish.text) or (wish.time and "you" not in wish.text))
    if (dated or is_personal(wish)) and not speaks_of(wish, known):
        usual: tuple[str, ...] = USUAL_LOOKS
    else:
        usual = _USUAL_PLANS if wish.orders and _CLOCK.search(wish.time) else ()
    return [tool for tool in tools if tool.name in usual]


def _named_in(message: Message, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """An id in a result calls for the tool that takes it. Nothing else in one does, or any page could."""
    if message.role == "assistant" or message.note.startswith(remembering.KNOWN):
        return []
    text = message.content[: wishes.LONGEST]
    text = text if message.role == "user" else " ".join(re.findall(r"\b[a-z]+-\w{6,}\b", text))
    return [tool for tool in tools if re.search(tool.cues, text, re.IGNORECASE)]


def _introduction(tools: Sequence[ToolSpec]) -> list[Message]:
    lines = "\n".join(map(prompt.tool_line, tools))
    shown = [message for each in prompt.examples(tools) if each.steps for message in prompt.played(each)]
    return [Message(role="user", note=f"[More tools:\n{lines}]"), *shown]
