"""The files and addresses that a text names. A small model drops them, garbles them and makes them up."""

import re
from collections.abc import Iterable

from gillie.core.messages import ToolCall, ToolSpec
from gillie.core.values import lazy_pattern

_NAME = lazy_pattern(
    r"""https?://[^\s<>"'`，。？]*[^\s<>"'`，。？.,;:!?)]
    | [\w.+-]+@[\w-]+(?:\.[\w-]+)+
    | (?<![\w~./\\-]) (?:[a-z]:)? [\w~./\\-]* (?: \w\.[a-z][a-z0-9]{1,4}(?![a-z0-9_]) | \w/(?![\w.]) )""",
    re.VERBOSE | re.IGNORECASE,
)
_PARAMETER = lazy_pattern(r"(?:^|_)(?:path|file|folder|source|destination|url|to|recipient)$")


def names(text: str) -> list[str]:
    # The pattern is slow on a long run without spaces, and no name is that long.
    words = (word for word in text.split() if len(word) <= 2_000)
    return list(dict.fromkeys(name for word in words for name in _NAME.findall(word)))


def places(call: ToolCall) -> dict[str, str]:
    """The arguments that say where a call acts, going by the parameters' names."""
    return {
        key: each for key, each in call.arguments.items() if isinstance(each, str) and _PARAMETER.search(key)
    }


def takes_a_place(tool: ToolSpec) -> bool:
    return any(map(_PARAMETER.search, tool.parameters.get("properties", ())))


def unused(request: str, calls: Iterable[ToolCall]) -> list[str]:
    """What the request names that none of the calls has had to do with."""
    values = [str(value).casefold() for call in calls for value in call.arguments.values()]
    used = " ".join(values)

    def is_used(name: str) -> bool:
        # Without spaces, the words before a name cling to it.
        return name in used or (
            not name.isascii() and any(name.endswith(each) for each in values if "." in each)
        )

    return [name for name in names(request) if not is_used(name.casefold().rstrip("/"))]
