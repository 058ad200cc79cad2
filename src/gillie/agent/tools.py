"""The tools that belong to the conversation itself: asking the owner, paging, opening groups."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from gillie.agent.turns import LONGEST_RESULT
from gillie.core.actions import Action, Risk
from gillie.core.errors import ToolError
from gillie.core.events import Event, OwnerMessage, Receipt
from gillie.core.handles import Context
from gillie.core.labels import NO_LABELS
from gillie.core.messages import ToolSpec
from gillie.core.tools import ALWAYS_OPEN, Excerpt, Question, Result, Tool, tool
from gillie.core.words import brief

PAGING = "paging"  # opens by itself when something is cut
LONGEST_OUTLINE = 200  # characters
MOST_DESCRIBED = 20


def _describe_question(context: Context, question: str, choices: list[str] | None) -> Action:
    if not question.strip():
        raise ToolError("Write the question.")
    return Action(summary="Ask you a question", risk=Risk.READ)


@tool(_describe_question, posts=("chat", "task"), plumbing=True)
async def ask_owner(context: Context, question: str, choices: list[str] | None = None) -> Result:
    """Ask the owner for something that you cannot find out, and wait for the answer."""
    return Result(
        "Asked. The answer follows.", question=Question(text=question, choices=tuple(choices or ()))
    )


def pager(find: Callable[[str], Event | None]) -> Tool:
    """`find` gives the event of a result or a message, by the id in the note of its cut."""

    def describe(context: Context, id: str, offset: int) -> Action:  # noqa: A002
        return Action(summary=f"Read on from character {offset:,}", risk=Risk.READ)

    @tool(describe, group=PAGING, plumbing=True)
    async def read_more(context: Context, id: str, offset: int = 0) -> Result:  # noqa: A002
        """Read on in a result or message that was cut."""
        event = find(id)
        if not (
            event
            and event.conversation == context.conversation
            and isinstance(event.payload, Receipt | OwnerMessage)
        ):
            raise ToolError("There is nothing with that id. Copy it from the note of the cut.")
        text = event.payload.text
        if not 0 <= offset < len(text):
            raise ToolError(f"The offset must be from 0 to {len(text) - 1}.")
        excerpt = Excerpt(of=id, offset=offset, total=len(text))
        return Result(
            text[offset : offset + LONGEST_RESULT], event.labels, excerpt=excerpt, sources=(event.id,)
        )

    return read_more


class _Opener(Tool):
    def spec_among(self, tools: Sequence[Tool]) -> ToolSpec:
        named = _groups(each for each in tools if each.listed)
        unlisted = _groups(each for each in tools if not each.listed)
        others = _outline(group for group in unlisted if group not in named)
        parts = [f"{group}: {', '.join(names)}" for group, names in named.items()]
        listing = "; ".join([*parts, *filter(None, [others])])
        return self.spec.model_copy(update={"description": f"Get a group of more tools. {listing}."})


def opener(tools: Callable[[], Iterable[Tool]]) -> Tool:
    """A closed group costs each request only the names of its tools.

    Others' tools are in groups such as `mcp/files`, which nest. Asking for an outer one lists what is in it.
    """

    def find(group: str) -> list[Tool]:
        if found := _asked_for(group, [each for each in tools() if each.group not in (ALWAYS_OPEN, PAGING)]):
            return found
        raise ToolError(f"The groups are: {_outline(_groups(tools()))}.")

    def describe(context: Context, group: str) -> Action:
        find(group)
        return Action(summary=f"Open the {brief(group)} tools", risk=Risk.READ)

    async def open_tools(context: Context, group: str) -> Result:
        first, *others = _groups(found := find(group))
        labels = NO_LABELS.union(*(each.labels for each in found))
        if others:
            return Result(_index(found), labels)
        return Result(f"Now you have: {', '.join(_groups(tools())[first])}.", labels, opens=first)

    return _Opener(open_tools, describe, plumbing=True)


def _groups(tools: Iterable[Tool]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for each in tools:
        if each.group not in (ALWAYS_OPEN, PAGING):
            groups.setdefault(each.group, []).append(each.name)
    return groups


def _outline(groups: Iterable[str]) -> str:
    """However many groups there are within one, it costs a request about the same."""
    within: dict[str, dict[str, None]] = {}
    for outer, *inner in (group.split("/") for group in groups):
        within.setdefault(outer, {}).update(dict.fromkeys(inner[:1]))
    return ", ".join(f"{outer} ({_some(list(inner))})" if inner else outer for outer, inner in within.items())


def _some(names: Sequence[str]) -> str:
    count = sum(size <= LONGEST_OUTLINE for size in accumulate(len(name) + 2 for name in names))
    return ", ".join(names[:count]) + (f" and {len(names) - count} more" if names[count:] else "")


def _asked_for(asked: str, tools: Sequence[Tool]) -> list[Tool]:
    """By a group or by the name of others' tool. Words after it search among those."""
    if exact := [each for each in tools if each.group == asked]:
        return exact
    place, *words = asked[:LONGEST_OUTLINE].split() or [""]
    within = [
        each
        for each in tools
        if "/" in each.group and (each.name == place or f"/{place.strip('/')}/" in f"/{each.group}/")
    ]
    texts = [f"{each.name} {each.description}".casefold() for each in within]
    scores = [sum(word.casefold() in text for word in words) for text in texts]
    best = max(scores, default=0)
    return [each for each, score in zip(within, scores, strict=True) if score == best]


def _index(tools: Sequence[Tool]) -> str:
    if len(tools) <= MOST_DESCRIBED:
        lines = [f"{each.name}: {brief(each.description, 160)}" for each in tools]
        return "\n".join(["Give open_tools the name of the one that you need.", *lines])
    places: dict[str, list[str]] = {}
    for each in tools:
        places.setdefault("/".join(each.group.split("/")[:2]), []).append(each.name)
    lines = [
        f"{place}: {', '.join(names) if len(places) == 1 else _some(names)}"
        for place, names in places.items()
    ]
    how = (
        f'Give open_tools one of these names, or a group and words to search for: "{min(places)} list files".'
    )
    return "\n".join([how, *lines])
