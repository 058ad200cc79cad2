"""Tool schemas in the dialect that a provider takes. The kernel still checks against the real one."""

import re
from typing import Any

from gillie.core.records import Json

_CHOICES = ("anyOf", "oneOf", "allOf")
_PLAIN_KEYS = (
    "description",
    "minimum",
    "maximum",
    "minItems",
    "maxItems",
    "minLength",
    "maxLength",
    "pattern",
)
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_DEEPEST = 24


class Inexpressible(Exception):
    """The provider's dialect has no way to say this."""


def rewrite(name: str, schema: Json, plain: bool) -> Json:
    if not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        raise Inexpressible
    try:
        top = _one_object(schema, schema)
        return _plain(top, schema, 0) if plain else top
    except (AttributeError, KeyError, TypeError, RecursionError) as error:  # it is no schema at all
        raise Inexpressible from error


def _one_object(schema: Json, root: Json) -> Json:
    """Nobody takes a choice at the top, so its branches become one object with all their properties."""
    schema = _followed(schema, root)
    if schema.get("type") == "object" and "properties" in schema and not schema.keys() & _CHOICES:
        return schema
    if "object" not in _types(schema.get("type", "object")):
        raise Inexpressible
    properties, required = dict(schema.get("properties", {})), list(schema.get("required", ()))
    for key in _CHOICES:
        branches = [_one_object(each, root) for each in schema.get(key, ()) if each != {"type": "null"}]
        needs = [branch.get("required", ()) for branch in branches]
        for branch, needed in zip(branches, needs, strict=True):
            properties = branch["properties"] | properties
            required += [name for name in needed if key == "allOf" or all(name in each for each in needs)]
    rest = {key: value for key, value in schema.items() if key not in (*_CHOICES, "required")}
    whole = rest | {"type": "object", "properties": properties}
    return whole | {"required": list(dict.fromkeys(required))} if required else whole


def _plain(schema: Any, root: Json, depth: int) -> Json:
    """One type a value, strings alone in an enum, no references, and few other keywords."""
    if depth > _DEEPEST:
        raise Inexpressible  # it refers to itself
    schema = _followed(schema, root) if isinstance(schema, dict) else {}
    if schema.keys() & _CHOICES:
        return _plain_choice(schema, root, depth)
    values = [each for each in schema.get("enum", [schema.get("const")]) if each is not None]
    kind = _kind(schema, values)
    plain: Json = {"type": kind} | {key: schema[key] for key in _PLAIN_KEYS if key in schema}
    if values and all(isinstance(each, str) for each in values):
        plain["enum"] = values
    elif values and kind != "boolean":
        plain["description"] = f"{plain.get('description', '')} One of {values}.".lstrip()
    if kind == "array":
        plain["items"] = _plain(schema.get("items"), root, depth + 1)
    if kind == "object":
        properties = schema.get("properties", {})
        plain["properties"] = {name: _plain(each, root, depth + 1) for name, each in properties.items()}
        if required := [name for name in schema.get("required", ()) if name in properties]:
            plain["required"] = required
    return plain


def _plain_choice(schema: Json, root: Json, depth: int) -> Json:
    rest = {key: value for key, value in schema.items() if key not in _CHOICES}
    branches = [each for key in _CHOICES for each in schema.get(key, ()) if each.get("type") != "null"]
    if len(branches) == 1:
        return _plain(branches[0] | rest, root, depth + 1)
    if "allOf" in schema or "properties" in schema:
        return _plain(_one_object(schema, root), root, depth + 1)
    return {"anyOf": [_plain(rest | each, root, depth + 1) for each in branches]}


def _kind(schema: Json, values: list[Any]) -> str:
    if stated := [each for each in _types(schema.get("type", [])) if each != "null"]:
        return stated[0]
    if "properties" in schema or "items" in schema:
        return "object" if "properties" in schema else "array"
    return _TYPES.get(type(values[0]), "string") if values else "string"


def _types(stated: str | list[str]) -> list[str]:
    return [stated] if isinstance(stated, str) else stated


def _followed(schema: Json, root: Json) -> Json:
    if "$ref" not in schema:
        return schema
    start, *path = schema["$ref"].split("/")
    if start != "#":
        raise Inexpressible
    target = root
    for step in path:
        target = target[step.replace("~1", "/").replace("~0", "~")]
    return _followed(target, root) | {key: value for key, value in schema.items() if key != "$ref"}
