"""What the daemon's and the relay's OpenAPI descriptions share.

A route's own source says what it takes from a request, so no second list can fall behind it.
"""

import ast
import importlib
import inspect
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from gillie import __version__

Json = dict[str, Any]


class Source:
    """One of our functions, as it is written."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function = inspect.unwrap(function)
        self.nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self._names = function.__globals__ | {"self": getattr(function, "__self__", None)}

    def value(self, node: ast.expr) -> Any:
        """Of an expression that uses no local variable. Raises `NameError` for one that does."""
        used, names = names_in(node), dict(self._names)
        for late in (each for each in self.nodes if isinstance(each, ast.ImportFrom)):
            for alias in (each for each in late.names if (each.asname or each.name) in used):
                module = importlib.__import__(late.module or "", fromlist=[alias.name])
                names[alias.asname or alias.name] = getattr(module, alias.name)
        return eval(ast.unparse(node), names)  # our own source, and nothing of a request

    def callee(self, call: ast.Call, package: str) -> Callable[..., Any] | None:
        """The function that is called, if it is one of that package's."""
        if any(isinstance(each, ast.Call) for each in ast.walk(call.func)):
            return None
        try:
            called = self.value(call.func)
        except NameError:
            return None
        return called if inspect.isroutine(called) and (called.__module__ or "").startswith(package) else None

    def handing_on(self, handed: set[str], package: str) -> Iterator["Source"]:
        """This one, and each function of the package that is given one of these variables."""
        yield self
        for call in self.calls:
            if any(handed & names_in(each) for each in call.args) and (called := self.callee(call, package)):
                yield from Source(called).handing_on(handed, package)


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def request_body(schema: Json, largest: int, media_type: str = "application/json") -> Json:
    return {
        "description": f"At most {largest:,} bytes.",
        "x-largest-bytes": largest,
        "required": True,
        "content": {media_type: {"schema": schema}},
    }


def operation(function: Callable[..., Any], security: list[str], manual: str) -> Json:
    refusal = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    return {
        "summary": function.__name__.strip("_").replace("_", " ").capitalize(),
        "security": [{name: []} for name in security],
        "responses": {
            "2XX": {"description": f"As {manual} says."},
            "default": {"description": "One sentence with the cause and the next step.", "content": refusal},
        },
    }


def document(title: str, paths: Json, schemas: Json, security: Json) -> Json:
    refusal = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
    return {
        "openapi": "3.1.0",
        "info": {"title": title, "version": __version__},
        "paths": paths,
        "components": {"schemas": schemas | {"Refusal": refusal}, "securitySchemes": security},
    }
