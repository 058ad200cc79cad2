"""The form that the model writes in: `{"TOOL": {ARGUMENTS}}`, or `{"reply": "TEXT"}`."""

import json
import re
from collections.abc import Iterable
from typing import Any

from gillie.core.messages import ToolCall, ToolSpec
from gillie.core.records import Json, new_id
from gillie.core.values import lazy_pattern

REPLY = "reply"

# Where leaving an option out loses something, the model has to say which way it wants it.
_TO_BE_STATED = ("append",)

_REPLY_START = lazy_pattern(rf'\s*\{{\s*"{REPLY}"\s*:\s*"')
_CALL_START = lazy_pattern(r'\s*\{\s*"([^"\\]+)"\s*:')
# Whole characters only: half an escape, or the first half of a pair, waits for its rest.
_CHARACTERS = lazy_pattern(
    r'(?:[^"\\]+|\\[^u]|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u(?!d[89a-f])[0-9a-f]{4})*', re.IGNORECASE
)
_LENIENT = json.JSONDecoder(strict=False)


def write(name: str, value: Json | str) -> str:
    return json.dumps({name: value}, ensure_ascii=False)


def response_format(tools: Iterable[ToolSpec], may_reply: bool = True) -> Json:
    choices = [_only(REPLY, {"type": "string", "minLength": 1})] if may_reply else []
    choices += [_only(tool.name, _closed(tool.parameters, tool.parameters)) for tool in tools]
    return {"type": "json_schema", "json_schema": {"name": "step", "schema": {"anyOf": choices}}}


def _only(name: str, schema: Json) -> Json:
    return {"type": "object", "properties": {name: schema}, "required": [name], "additionalProperties": False}


def _closed(schema: Any, root: Json, depth: int = 0) -> Json:
    """The part of a schema that any server can turn into a grammar. The gate checks the rest."""
    if not isinstance(schema, dict) or depth > 6:
        return {}
    if "$ref" in schema:
        target: Any = root
        for part in schema["$ref"].split("/")[1:]:
            target = target.get(part) if isinstance(target, dict) else None
        return _closed(target, root, depth + 1)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return {"anyOf": [_closed(each, root, depth + 1) for each in choices]}
    kept = {key: schema[key] for key in ("type", "enum", "const") if key in schema}
    if "items" in schema:
        kept["items"] = _closed(schema["items"], root, depth + 1)
    if "properties" in schema or schema is root:
        fields = {name: _closed(each, root, depth + 1) for name, each in schema.get("properties", {}).items()}
        required = [name for name in fields if name in (*schema.get("required", ()), *_TO_BE_STATED)]
        kept |= {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
    return kept


class Reader:
    """Follows the model's output, and hands on the text of a reply as it arrives."""

    def __init__(self) -> None:
        self.output = ""
        self.said = ""
        self._position = 0  # of what has not been handed on; 0 until it is known to be a reply

    def feed(self, piece: str) -> str:
        self.output += piece
        if not self._position and (start := _REPLY_START.match(self.output)):
            self._position = start.end()
        whole = _CHARACTERS.match(self.output, self._position) if self._position else None
        if not whole:
            return ""
        self._position = whole.end()
        try:
            text: str = _LENIENT.decode(f'"{whole[0]}"')
        except ValueError:  # an escape that JSON lacks, from a server that ignores the schema
            text = whole[0]
        self.said += text
        return text


def read(output: str) -> ToolCall | str:
    """A call, or the text of a reply. Prose, from a server that ignores the schema, is a reply."""
    if _REPLY_START.match(output):
        return Reader().feed(output)
    if not (start := _CALL_START.match(output)):
        return output
    try:
        arguments = _LENIENT.raw_decode(output.lstrip())[0][start[1]]
    except (ValueError, KeyError, RecursionError):
        problem = "The call was cut off before its end, so it did not run. Make it shorter."
        return ToolCall(id=new_id(9), name=start[1], problem=problem)
    return (
        ToolCall(id=new_id(9), name=start[1], arguments=arguments) if isinstance(arguments, dict) else output
    )
