"""A trigger's filters. All of them must hold, and none minds case or the width of a space."""

import json
import operator
import unicodedata
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gillie.routines.trigger import Condition, Trigger

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def admits(trigger: "Trigger", text: str, data: Any) -> bool:
    """Of a webhook's body or an event. In JSON, words are looked for in the values and not in the names."""
    if isinstance(data, dict | list):
        text = "\n".join(written(value) for _, value in leaves(data))
    return passes(text, trigger.containing, trigger.without) and all(
        meets(data, each) for each in trigger.where
    )


def meets(data: Any, condition: "Condition") -> bool:
    if not condition.order:
        return has(data, condition.field, condition.value) == condition.equal
    compare, limit = _ORDERS[condition.order], float(condition.value)
    return any(compare(_number(value), limit) for value in values_at(data, condition.field))


def passes(text: str, containing: Iterable[str], without: Iterable[str]) -> bool:
    if not (containing or without):
        return True
    text = folded(text)
    return all(folded(each) in text for each in containing) and not any(folded(e) in text for e in without)


def has(data: Any, field: str, pattern: str) -> bool:
    """Whether a field has this value. In a list, any item may."""
    wanted = folded(pattern).replace("[", "[[]").replace("?", "[?]")
    return any(fnmatchcase(folded(written(value)), wanted) for value in values_at(data, field))


def values_at(data: Any, field: str) -> list[Any]:
    found = [data]
    for name in field.split("."):
        found = [inner for each in found for inner in _inside(each, name)]
    return [item for each in found for item in (each if isinstance(each, list) else [each])]


def leaves(data: Any) -> Iterator[tuple[str, Any]]:
    """Each plain value in JSON, in order, with its field."""
    stack: list[tuple[str, Any]] = [("", data)]
    while stack:
        field, value = stack.pop()
        if isinstance(value, dict):
            stack += [(f"{field}.{name}" if field else name, each) for name, each in reversed(value.items())]
        elif isinstance(value, list):
            stack += [(field, each) for each in reversed(value)]
        else:
            yield field, value


def written(value: Any) -> str:
    try:
        return (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        )
    except RecursionError:
        return "[nested too deeply]"


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def as_json(text: str) -> Any:
    """None for what is no JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _number(value: Any) -> float:
    """What is no number is neither above nor below any."""
    try:
        return float(written(value))
    except ValueError:
        return float("nan")


def _inside(value: Any, name: str) -> list[Any]:
    if isinstance(value, dict):
        return [value[name]] if name in value else []
    if isinstance(value, list) and name.isdecimal():
        return value[int(name) : int(name) + 1]
    items = value if isinstance(value, list) else []
    return [each[name] for each in items if isinstance(each, dict) and name in each]
