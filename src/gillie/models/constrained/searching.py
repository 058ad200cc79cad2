"""The words of a search. A small model puts in too many, and gives up when they match nothing."""

import re

from gillie.core.messages import Message, ToolCall, ToolSpec
from gillie.core.records import Json, new_id
from gillie.core.values import lazy_pattern
from gillie.models.constrained.heard import Heard, words
from gillie.models.constrained.prompt import tool_line
from gillie.text.terms import terms

FILTERS = ("query", "about")  # parameters
_MOST_WORDS = 3  # that are tried alone

_KINDS = "email message number contact document note appointment meeting schedule plan latest anything time"
_NOTHING = lazy_pattern(r"(?:No|Nothing)\b(?! mail has all)|.*: no events?\b")
_WHEN = lazy_pattern(r"\b(?:when|what time|what day)", re.IGNORECASE)


def filtered(arguments: Json, tool: ToolSpec, heard: Heard) -> Json:
    """Without words that nobody said, or that only name what the tool searches."""
    if not _searches_the_owners(tool):
        return arguments
    found, takes = dict(arguments), tool.parameters.get("properties", {})
    if "days" in takes and "about" in takes and _WHEN.search(heard.typed) and not heard.wish.time:
        # It asks for a day, so it cannot have given one.
        found["about"] = _telling(str(found.get("about", "")), tool, heard) or heard.wish.text
        found.pop("days", None)
    for key in (key for key in FILTERS if key in found):
        if telling := _telling(str(found[key]), tool, heard):
            found[key] = telling
        elif key not in tool.parameters.get("required", ()):
            del found[key]
    return found


def wider(tools: list[ToolSpec], heard: Heard) -> ToolCall | None:
    """After a search for several words has found nothing: the same for the next of them alone."""
    if not heard.made or not all(found_nothing(result) for _, result in heard.made):
        return None
    first = heard.calls[0]
    key = next((key for key in FILTERS if key in first.arguments), "")
    parts = str(first.arguments.get(key, "")).split()
    # Half of a name would find somebody else.
    name = all(part.istitle() for part in parts) or any(":" in part for part in parts)
    if (
        len(parts) < 2
        or name
        or not any(tool.name == first.name and _searches_the_owners(tool) for tool in tools)
    ):
        return None
    tried = [call.arguments.get(key) for call in heard.calls]
    left = [part for part in [part for part in parts if terms(part)][:_MOST_WORDS] if part not in tried]
    return (
        ToolCall(id=new_id(9), name=first.name, arguments=first.arguments | {key: left[0]}) if left else None
    )


def found_nothing(result: Message) -> bool:
    return not result.failed and bool(_NOTHING.match(result.text))


def shared(one: str, other: str) -> int:
    return len(set(terms(one)) & set(terms(other)))


def _searches_the_owners(tool: ToolSpec) -> bool:
    return tool.name == "search_files" or bool(tool.cues and not tool.parameters.get("required"))


def _telling(query: str, tool: ToolSpec, heard: Heard) -> str:
    if not query.isascii() and " " not in query:
        return query
    # Without from: a word is still looked for among the senders, and "the plumber" is in no address.
    parts = re.sub(r"\b(?:from|subject):|['’]s\b|[?,]", "", query).split()
    idle = set(terms(f"{tool_line(tool)} {_KINDS}"))
    parts = [part for part in parts if words(part.rpartition(":")[2]) <= heard.words]
    telling = [at for at, part in enumerate(parts) if part.isupper() or set(terms(part)) - idle]
    return " ".join(parts[telling[0] : telling[-1] + 1]) if telling else ""
