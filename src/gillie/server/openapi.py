"""The daemon's OpenAPI description, read from its routes when it is first asked for."""

import ast
import functools
import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from starlette.routing import Route

from gillie.core.records import Json
from gillie.server import access, routing, site
from gillie.wire import openapi
from gillie.wire.openapi import Source

_SECURITY = {"token": {"type": "http", "scheme": "bearer", "description": "gillie token prints it."}}
_PLACES = {"request.query_params": "query", "request.headers": "header"}
_OF_HTTP = ("content-length", "content-type")
# Steps of the app's own pages, which come with the daemon. They are not promised: see docs/compatibility.md.
_INTERNAL = re.compile(
    r"/api/(channel-kinds|doctor/sighting|files/preview|hands|push|serving|setup|sign-ins|source-plugins"
    r"|sources/plan|voice/download)(/.*)?"
)


@functools.cache
def description() -> Json:
    paths: Json = {}
    shapes: list[tuple[type[BaseModel], Json]] = []
    for route in site.ROUTES:
        method, handler = min(route.methods or ()), Source(route.endpoint)  # GET comes before its HEAD
        sources = list(handler.handing_on({"request"}, "gillie.server"))
        security = [] if access.is_open(method, route.path) else ["token"]
        operation = openapi.operation(handler.function, security, "docs/api.md")
        operation["tags"] = [handler.function.__module__.rpartition(".")[2]]
        if _INTERNAL.fullmatch(route.path):
            operation["x-internal"] = True
        operation["parameters"] = _parameters(route, sources)
        if shape := next(_arguments(sources, "body"), None):
            shapes.append((shape, operation))
        elif largest := next(_arguments(sources, "content", "pieces"), None):
            binary = {"type": "string", "format": "binary"}
            operation["requestBody"] = openapi.request_body(binary, largest, "application/octet-stream")
        paths.setdefault(route.path_format, {})[method.lower()] = operation
    references, schemas = models_json_schema(
        [(shape, "validation") for shape, _ in shapes], ref_template="#/components/schemas/{model}"
    )
    for shape, operation in shapes:
        operation["requestBody"] = openapi.request_body(references[shape, "validation"], routing.LARGEST_BODY)
    return openapi.document("Gillie", paths, schemas["$defs"], _SECURITY)


def _calls(source: Source, *names: str) -> Iterator[ast.Call]:
    return (call for call in source.calls if ast.unparse(call.func).rpartition(".")[2] in names)


def _arguments(sources: list[Source], *readers: str) -> Iterator[Any]:
    """What follows the request in each call of these: a shape, or a limit."""
    for source in sources:
        for call in _calls(source, *readers):
            if call.args and ast.unparse(call.args[0]) == "request":
                yield source.value(call.args[1])


def _parameters(route: Route, sources: list[Source]) -> list[Json]:
    found = {(name, "path"): False for name in route.param_convertors}
    numbers: set[object] = set()
    for source in sources:
        found |= dict(_taken(source))
        for call in _calls(source, "number"):
            numbers |= openapi.names_in(call.args[0])
            numbers |= {each.value for each in ast.walk(call.args[0]) if isinstance(each, ast.Constant)}
    parameters = []
    for (name, place), repeated in found.items():
        one = (
            {"type": "integer", "minimum": 0, "maximum": 10**18 - 1}
            if name in numbers
            else {"type": "string"}
        )
        schema = {"type": "array", "items": one} if repeated else one
        parameters.append({"name": name, "in": place, "required": place == "path", "schema": schema})
    return parameters


def _taken(source: Source) -> Iterator[tuple[tuple[str, str], bool]]:
    """The name and place of each parameter that is looked up, and whether it may be repeated."""
    places = _PLACES | {name: _PLACES[value] for name, value in _assignments(source) if value in _PLACES}
    for call in source.calls:
        holder, _, method = ast.unparse(call.func).rpartition(".")
        if holder in places and method in ("get", "getlist"):
            for name in _spellings(source, call):
                if name not in _OF_HTTP:
                    yield (name, places[holder]), method == "getlist"


def _assignments(source: Source) -> Iterator[tuple[str, str]]:
    for node in source.nodes:
        if isinstance(node, ast.Assign):
            names, values = (
                e.elts if isinstance(e, ast.Tuple) else [e] for e in (node.targets[0], node.value)
            )
            yield from zip(map(ast.unparse, names), map(ast.unparse, values), strict=False)


def _spellings(source: Source, call: ast.Call) -> list[str]:
    """The name as it is written, or the names that the generator around the call runs through."""
    for node in source.nodes:
        if isinstance(node, ast.GeneratorExp) and node.elt is call:
            return list(source.value(node.generators[0].iter))
    return [source.value(call.args[0])]
