"""Puts the owner's own words back into a call, where a small model has garbled, dropped or invented them."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Any

from gillie import times
from gillie.core.messages import ToolCall, ToolSpec
from gillie.core.records import Json
from gillie.core.values import lazy_pattern
from gillie.models.constrained import remembering, searching
from gillie.models.constrained.heard import Heard, words
from gillie.models.constrained.names import names, places

_TIMES = ("when", "due")  # parameters
_PERIODS = ("days", "period")
_OWN_WORDS = ("subject", "body", "why", "sentence", "choices", "query")  # which are the model's to write
_CHECKED = ("to", "recipient")  # by the review, since a call without them would mean something else
_REPEATS = lazy_pattern(r"\b(?:every|each|daily|weekly|monthly|\w+days)\b|每", re.IGNORECASE)
_ADDS = lazy_pattern(
    r"\b(?:add|append|tack|end|bottom|too|also|as well|one more|another)\b|加", re.IGNORECASE
)
_FOLDER = lazy_pattern(
    r"\b(?:the|my|in|into|to) (?!(?:the|my|an?|this|that|which|what|main|current"
    r"|workspace) )([\w./-]+) (?:folder|directory)\b",
    re.IGNORECASE,
)
_VERBS = "add append jot pop put save stick write"
_VERB = lazy_pattern(rf"^(?:{_VERBS.replace(' ', '|')}) ", re.IGNORECASE)
_WHERE = lazy_pattern(r" (?:at|to|on|onto) the (?:end|bottom)(?: of(?: \S+\.\w+)?)?$", re.IGNORECASE)
_ORDER_WORDS = words(f"{_VERBS} at to on the end bottom of line")
_ANY_CALENDAR = words("my the calendar cal diary schedule")
_MOST_PARTS = 40  # of a command
_WHOLE_WORKSPACE = words("my all the files folder workspace everything here")


def mended(call: ToolCall, tool: ToolSpec | None, heard: Heard) -> ToolCall:
    if call.name == "remember":
        return call.model_copy(update={"arguments": _fact(call.arguments, heard)})
    given = places(call)
    free = [name for name in names(heard.request) if name not in given.values()]
    arguments = call.arguments | {key: _place(value, free, heard) for key, value in given.items()}
    if tool:
        arguments = _timed(arguments, tool, heard)
    # Once it has read something, it may know better than the request.
    if tool and not heard.made:
        arguments = _without_inventions(searching.filtered(arguments, tool, heard), tool, heard)
    if mend := _OF_ONE_TOOL.get(call.name):
        arguments = arguments | mend(arguments, heard)
    if call.name == "use_skill" and tool:
        arguments = arguments | _skill(str(arguments.get("name", "")), tool, heard)
    return call.model_copy(update={"arguments": arguments})


def _fact(arguments: Json, heard: Heard) -> Json:
    """Its other arguments are guesses, apart from a name that the owner said."""
    text, about = (str(arguments.get(name, "")) for name in ("text", "about"))
    if not heard.was_told(text):
        text = remembering.told(heard.typed) or text
    return {"text": text} | ({"about": about} if about and words(about) <= words(heard.typed) else {})


def _place(value: str, free: list[str], heard: Heard) -> str:
    if value in names(heard.known):
        return value
    if "://" in value:
        return next(iter(get_close_matches(value, free, n=1, cutoff=0.9)), value)
    if value not in heard.known:
        value = re.sub(r"^(?:~|/home/user|/workspace)?/(?=.)", "", value)
    value = re.sub(r"^(?:the |my )?(\S+) (?:folder|directory)$", r"\1", value)
    folder, name = _split(value)
    if folder and words(folder) <= heard.words:  # put together from what was said
        return value
    same = [each for each in free if _split(each)[1].casefold() == name.casefold() != ""]
    return same[0] if len(same) == 1 else value


def _split(path: str) -> tuple[str, str]:
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return folder, name


def _timed(arguments: Json, tool: ToolSpec, heard: Heard) -> Json:
    found = arguments | {key: _time(str(arguments[key]), heard) for key in _TIMES if arguments.get(key)}
    if not heard.names_a_time:  # it copies the clock from the note
        found.pop("due", None)
    for key in (key for key in _PERIODS if key in tool.parameters.get("properties", {})):
        if period := _period(str(found.get(key, "")), heard):
            found[key] = period
    return found


def _time(given: str, heard: Heard) -> str:
    """Where the owner named one time, and the model has worked out another or left a part out."""
    if not (named := _one_time(heard.typed)):
        return given
    return named if words(given) <= words(named) or not words(given) <= heard.said else given


def _one_time(text: str) -> str:
    """A time that repeats is often said in two places: "Every Friday, remind me at six"."""
    if not (first := times.find(text)):
        return ""
    second = times.find(first[1]) or _REPEATS.search(first[1])
    if not second or not _REPEATS.search(f"{first[0]} {second[0]}"):
        return "" if second else first[0]
    for joined in (f"{first[0]} {second[0]}", f"{second[0]} {first[0]}"):
        if times.find(joined) == (joined, ""):
            return joined
    return "" if isinstance(second, tuple) else first[0]


def _period(given: str, heard: Heard) -> str:
    from gillie.times import periods

    found = periods.find(heard.wish.text, datetime.now(UTC))
    return found if found and (words(given) < words(found) or not words(given) <= heard.said) else given


def _without_inventions(arguments: Json, tool: ToolSpec, heard: Heard) -> Json:
    """Of the options, only those stay that the owner spoke of."""

    def spoken_of(key: str, value: Any) -> bool:
        if key == "guests":  # who would get an invitation
            return bool(re.search("invit|guest|邀请", heard.typed, re.IGNORECASE))
        if key in _TIMES:
            return heard.names_a_time
        if key == "notes":  # it copies the request there
            return "note" in words(heard.typed)
        if key == "calendar" and words(str(value)) <= _ANY_CALENDAR:
            return False
        if key == "limit":
            return str(value) in heard.said
        if key == "to_me":
            return "me" in words(heard.typed)
        if isinstance(value, str):
            return words(value) <= (heard.said if key in _PERIODS else heard.words)
        return not isinstance(value, list) or words(" ".join(map(str, value))) <= heard.words

    kept = (*tool.parameters.get("required", ()), *_OWN_WORDS, *_CHECKED)
    return {key: value for key, value in arguments.items() if key in kept or spoken_of(key, value)}


def _command(arguments: Json, heard: Heard) -> Json:
    """It adds flags and pipes to a command that was spelled out, or leaves its redirection off."""
    if heard.made or heard.wish.command:
        return {} if heard.made else {"command": heard.wish.command}
    parts = str(arguments.get("command", "")).split()[:_MOST_PARTS]
    for count in range(len(parts), 1, -1):
        spelled = rf"{re.escape(' '.join(parts[:count]))}(?: ?>>? ?\S*\w)?"
        if found := re.search(
            rf"(?i:\brun|\bexecute|\bcommand|:) [\"“']?({spelled})(?![\w-]| [|&>]| -\w)", heard.typed
        ):
            return {"command": found[1]} if count < _MOST_PARTS else {}
    return {}


def _writing(arguments: Json, heard: Heard) -> Json:
    if heard.made:
        return {}
    # Adding where it should replace loses nothing, unlike the reverse.
    adds = {"append": True} if "append" in arguments and _ADDS.search(heard.wish.orders) else {}
    return adds | ({"content": _content(str(arguments["content"]), heard)} if "content" in arguments else {})


def _content(given: str, heard: Heard) -> str:
    """Without the words of the order, which it copies along with the text."""
    quotes = heard.wish.quotes
    if len(quotes) == 1 and words(quotes[0]) <= words(given) <= words(quotes[0]) | _ORDER_WORDS:
        return quotes[0]
    if quotes or given.casefold() not in heard.typed.casefold():
        return given
    text = _VERB.sub("", given) if heard.wish.orders.casefold().startswith(given[:12].casefold()) else given
    return _WHERE.sub("", text) or given


def _edit(arguments: Json, heard: Heard) -> Json:
    """In "teal, not mauve" the new word comes first."""
    old, new = (str(arguments.get(key, "")) for key in ("old", "new"))
    if old == new:  # it cannot bring itself to write a misspelling
        others = [word for word in re.findall(r"\w+", heard.typed) if word != new]
        return {"old": next(iter(get_close_matches(new, others, n=1, cutoff=0.7)), old)}
    between = r"\W+(?:now\W+)?(?:not|instead of|rather than)\W+(?:on )?"
    swapped = old and new and re.search(re.escape(old) + between + re.escape(new), heard.typed, re.IGNORECASE)
    return {"old": new, "new": old} if swapped else {}


def _listing(arguments: Json, heard: Heard) -> Json:
    if heard.made or not words(str(arguments.get("path", ""))) <= _WHOLE_WORKSPACE:
        return {}
    folder = _FOLDER.search(heard.typed)
    return {"path": folder[1] if folder else "."}


def _skill(name: str, tool: ToolSpec, heard: Heard) -> Json:
    """Its line in the prompt has no room for the names."""
    listed = re.findall(r"(?m)^- ([^\s:]+)(?::|$)", tool.description)
    best = max(listed, key=lambda each: searching.shared(each, f"{name} {heard.typed}"), default="")
    return {"name": best} if name not in listed and searching.shared(best, f"{name} {heard.typed}") else {}


_OF_ONE_TOOL: dict[str, Callable[[Json, Heard], Json]] = {
    "shell": _command,
    "write_file": _writing,
    "edit_file": _edit,
    "list_files": _listing,
}
