"""A function's parameters as a JSON schema, and a lenient reading of what a model sent for them."""

import contextlib
import inspect
import json
from collections.abc import Callable
from typing import Any

from pydantic import ConfigDict, ValidationError, create_model

from gillie.core.errors import ToolError
from gillie.core.records import Json

# Unknown arguments are dropped, so nothing that a model adds, like `confirmed`, means anything.
_LENIENT = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class Parameters:
    def __init__(self, function: Callable[..., Any]) -> None:
        _context, *parameters = inspect.signature(function, eval_str=True).parameters.values()
        fields: Json = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default)
            for each in parameters
        }
        self._model = create_model(function.__name__, __config__=_LENIENT, **fields)
        self.schema = _trim(self._model.model_json_schema())

    def read(self, arguments: Json) -> Json:
        """Every parameter's value, converted by the schema. `ToolError` says what to send instead."""
        properties, required = self.schema["properties"], self.schema.get("required", ())
        given = {
            name: _unquote(value, properties[name])
            for name, value in arguments.items()
            if name in properties and (value is not None or name in required)
        }
        try:
            return dict(self._model.model_validate(given))
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise ToolError(f"Bad arguments. {faults}. It takes: {', '.join(properties)}.") from None


def _unquote(value: Any, schema: Json) -> Any:
    """Some models write a list or an object as a string of JSON, or one item for a list."""
    wanted = schema.get("type")
    if not isinstance(value, str) or wanted not in ("array", "object"):
        return value
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), list | dict):
            return parsed
    return [value] if wanted == "array" else value


def _trim(schema: Json) -> Json:
    """Leave out what costs tokens in every request and tells a model nothing."""
    trimmed = {key: value for key, value in schema.items() if key not in ("title", "default")}
    for key in ("properties", "$defs"):
        if key in trimmed:
            trimmed[key] = {name: _trim(each) for name, each in trimmed[key].items()}
    choices = [each for each in trimmed.get("anyOf", ()) if each != {"type": "null"}]
    if len(choices) == 1:
        del trimmed["anyOf"]
        trimmed |= choices[0]
    return trimmed
