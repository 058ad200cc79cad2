"""The relay's OpenAPI description, read from its routes each time that the operator asks for it."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

from gillie.relay.asking import LARGEST_REQUEST, Json
from gillie.relay.door import LARGEST_UNSEATED
from gillie.relay.operating import LARGEST_FORM
from gillie.wire import openapi
from gillie.wire.openapi import Source

_PACKAGE = "gillie.relay"
_SECURITY = {
    "signature": {
        "type": "apiKey",
        "in": "header",
        "name": "Authorization",
        "description": "Gillie SEAT.TIME.SIGNATURE, as docs/protocol.md says.",
    },
    "operator": {"type": "http", "scheme": "bearer", "description": "gillie relay token prints it."},
    "loan": {"type": "http", "scheme": "bearer", "description": "POST /v1/lend gives it."},
}
_WHOLE = {"type": "integer", "minimum": 0, "maximum": (1 << 53) - 1}
_FORM = {"type": "object", "properties": {"account": {"type": "string"}, "proof": {"type": "string"}}}
# By the method of `Fields` that takes it.
_KINDS: dict[str, Json] = {
    "text": {"type": "string", "pattern": r"^[\x01-\x7f]*$"},
    "data": {"type": "string", "pattern": "^[A-Za-z0-9_-]*$", "contentEncoding": "base64url"},
    "key": {"type": "string", "pattern": "^[A-Za-z0-9_-]{42}[AEIMQUYcgkosw048]$"},
    "flag": {"type": "boolean"},
    "seconds": {"type": "number", "minimum": 0},
    "items": {"type": "array"},
    "get": {},
}


def description(routes: Mapping[str, Callable[..., Any]]) -> Json:
    paths: Json = {}
    for name, route in routes.items():
        method, path = name.split()
        security = _security(method, path)
        operation = openapi.operation(route, security, "docs/protocol.md or docs/relay.md")
        if method == "POST" and security == ["operator"]:
            form = "application/x-www-form-urlencoded"
            operation["requestBody"] = openapi.request_body(_FORM, LARGEST_FORM, form)
        elif method == "POST":
            largest = LARGEST_UNSEATED if path in ("/v1/signup", "/v1/join") else LARGEST_REQUEST
            operation["requestBody"] = openapi.request_body(_object(route), largest)
        paths.setdefault(path, {})[method.lower()] = operation
    return openapi.document("Gillie's relay", paths, {}, _SECURITY)


def _security(method: str, path: str) -> list[str]:
    if path.startswith("/v1/model/"):
        return ["loan"]
    if path.startswith("/v1/") or path == "/health":
        return ["signature"] if method == "POST" else []
    return ["operator"]


def _object(function: Callable[..., Any]) -> Json:
    """With every field that the function takes by name, itself or through others."""
    properties: Json = {}
    required: set[str] = set()
    for source in Source(function).handing_on({"request", "fields"}, _PACKAGE):
        for call in source.calls:
            holder, _, kind = ast.unparse(call.func).rpartition(".")
            if holder in ("fields", "fields.all") and isinstance(call.args[0], ast.Constant):
                name = str(call.args[0].value)
                properties.setdefault(name, _field(source, call, kind))
                if kind not in ("flag", "items") and len(call.args) < (2 if kind == "get" else 3):
                    required.add(name)
    return {"type": "object", "properties": properties, "required": sorted(required)}


def _field(source: Source, call: ast.Call, kind: str) -> Json:
    if any(call in each.args and _is_whole(each) for each in source.calls):
        return _WHOLE
    if kind == "text":
        return _KINDS[kind] | {"maxLength": source.value(call.args[1])}
    if kind == "items":
        return _KINDS[kind] | {"maxItems": source.value(call.args[1]), "items": _item(source, call)}
    return _KINDS[kind]


def _item(source: Source, taking: ast.Call) -> Json:
    """By what the comprehension over the list does with each."""
    for node in source.nodes:
        if (
            isinstance(node, ast.ListComp)
            and node.generators[0].iter is taking
            and isinstance(node.elt, ast.Call)
        ):
            if _is_whole(node.elt):
                return _WHOLE
            if reader := source.callee(node.elt, _PACKAGE):
                return _object(reader)
    return {"type": "object"}


def _is_whole(call: ast.Call) -> bool:
    return ast.unparse(call.func) == "whole"
