"""Calls that a model wrote as text, because its server did not recognise them."""

import json
import re
from typing import Any

from gillie.core.values import lazy_pattern

_STARTS = ("<tool_call>", "<function=", '{"name"', '[{"name"', '```json{"name"', '```{"name"')
_WRAPPER = lazy_pattern(r"(?:\s*(?:</?tool_call>|```(?:json)?))*\s*")
_FUNCTION = lazy_pattern(r"<function=([^>\s]+)>(.*?)</function>", re.DOTALL)
_PARAMETER = lazy_pattern(r"<parameter=([^>\s]+)>\n?(.*?)\n?</parameter>", re.DOTALL)


def may_be_a_call(start: str) -> bool:
    packed = "".join(start[:80].split())
    return any(packed.startswith(each) or each.startswith(packed) for each in _STARTS)


def written_calls(text: str) -> list[tuple[str, Any]]:
    """Each call's name and arguments, if the text is nothing but calls."""
    calls: list[tuple[str, Any]] = []
    place = _past_wrappers(text, 0)
    while place < len(text):
        if function := _FUNCTION.match(text, place):
            if _PARAMETER.sub("", function[2]).strip():
                return []
            calls.append((function[1], dict(_PARAMETER.findall(function[2]))))
            place = function.end()
        else:
            try:
                value, place = json.JSONDecoder(strict=False).raw_decode(text, place)
            except (ValueError, RecursionError):
                return []
            entries = value if isinstance(value, list) else [value]
            if not all(_is_call(each) for each in entries):
                return []
            calls += [(each["name"], each.get("arguments", each.get("parameters"))) for each in entries]
        place = _past_wrappers(text, place)
    return calls


def unfinished_call(text: str) -> str:
    """The name in a written call that the output limit cut short."""
    named = re.compile(r'<function=([^>\s]+)>|\[?\s*\{\s*"name"\s*:\s*"([^"]+)"')
    match = named.match(text, _past_wrappers(text, 0))
    return (match[1] or match[2]) if match else ""


def _past_wrappers(text: str, place: int) -> int:
    match = _WRAPPER.match(text, place)
    return match.end() if match else place


def _is_call(entry: Any) -> bool:
    """With a description too, it is a tool's definition that the model is showing."""
    if not (isinstance(entry, dict) and isinstance(entry.get("name"), str)):
        return False
    return entry.keys() - {"name", "id", "type"} in ({"arguments"}, {"parameters"})
