"""What is promised, read from the code: for each subject, its parts in the notation of `pins`."""

import asyncio
import inspect
import pkgutil
import re
import tempfile
import time
from importlib import import_module
from pathlib import Path

from cyclopts import Parameter

import gillie
from gillie.cli import commands as root_command
from gillie.core.events import PAYLOADS
from gillie.core.handles import Folders, Network, Page
from gillie.core.settings import Settings
from gillie.hosted.gateway import site as gateway
from gillie.relay import openapi as relay_openapi
from gillie.relay.options import Options
from gillie.relay.site import Site
from gillie.relay.sqlite import SqliteStore
from gillie.server import openapi
from scripts.reference import every_tool

# The rest of the gateway's and the relay's routes are pages for people, with their forms.
GATEWAY = re.compile(r"GET (/|/health|/metrics|/callback|/invitations/\S+|\S+\.\{format\})|POST /hooks/\S+")
RELAY_PAGES = "/operator"

# As docs/plugins.md names them. A class's other members are private.
MEMBERS = {
    "Action": "summary risk effects preview arguments",
    "Channel": "fields secrets longest check poll send close",
    "ChannelMessage": "id sender text quoted",
    "Context": "folders key net",
    "Effect": "kind target",
    "Plugin": "tool source channel",
    "Source": "fields secrets read",
}
REACHED = {
    "Context.folders": (Folders, "workspace resolve"),
    "Context.net": (Network, "get"),
    "Context.net.get()": (Page, "status headers body url"),
}
UNNAMED = {"follow", "secret_headers", "cookies", "limit"}  # arguments that the manual leaves out


def part(name, required=False, values=()):
    return name + "!" * required + "=" * bool(values) + "|".join(sorted(set(values)))


def fields(schema, root=None, prefix="", within=()):
    """The parts of a JSON Schema. Nested ones have dots, so that no class's name is pinned."""
    root = root or schema
    for shape in (each for each in alternatives(schema, root) if not any(each is e for e in within)):
        inside = (*within, shape)
        for name, field in shape.get("properties", {}).items():
            yield part(prefix + name, name in shape.get("required", ()), values(field, root))
            yield from fields(field, root, f"{prefix}{name}.", inside)
        for inner in (shape.get("items"), shape.get("additionalProperties"), *shape.get("prefixItems", ())):
            if inner and isinstance(inner, dict):
                yield from fields(inner, root, prefix, inside)


def alternatives(schema, root):
    if reference := schema.get("$ref"):
        schema = root
        for step in reference.split("/")[1:]:
            schema = schema[step]
    if several := schema.get("anyOf") or schema.get("oneOf"):
        return [shape for each in several for shape in alternatives(each, root)]
    return [schema]


def values(schema, root):
    """Its types, or its choices in quotes."""
    for shape in alternatives(schema, root):
        if choices := shape.get("enum", [shape["const"]] if "const" in shape else ()):
            yield from (f"'{each}'".replace(" ", "_") for each in choices)
        elif shape.get("type") == "array":
            yield from (f"[{each}]" for each in values(shape.get("items") or {}, root))
        else:
            kind = shape.get("type", "any")
            yield from [kind] if isinstance(kind, str) else kind


def commands(command=None, words=("gillie",)):
    command = command or root_command()
    if command.default_command:
        yield " ".join(words), list(arguments(command))
    for name in command:
        if not name.startswith("-"):
            yield from commands(command[name], (*words, name))


def arguments(command):
    """A positional one goes by its place, since nobody types its name."""
    found = command.assemble_argument_collection(default_parameter=Parameter(negative=()))
    for each in (each for each in found if not each.children):
        choices = [f"'{choice}'" for choice in each.get_choices() or ()]
        kinds = choices or ([] if each.is_flag() else ["value"])
        if each.field_info.kind is inspect.Parameter.VAR_POSITIONAL:
            yield from [part("more", False, kinds)] * each.show
        elif each.index is not None:
            yield part(f"#{each.index + 1}", each.required, kinds)
        yield from (part(name, each.required, kinds) for name in each.names if name.startswith("-"))


def routes():
    yield from operations("daemon", openapi.description())
    with tempfile.TemporaryDirectory() as folder:
        store = SqliteStore(Path(folder), time.time)
        lending = Options(lend_url="http://127.0.0.1/v1", lend_models="any", lend_tokens=1)
        described = relay_openapi.description(Site(store, "token", lending, time.time)._routes)
        store.close()
    yield from (each for each in operations("relay", described) if RELAY_PAGES not in each[0])
    for route in gateway.ROUTES:
        if GATEWAY.fullmatch(name := f"{min(route.methods)} {route.path}"):
            yield f"gateway {name}", []


def operations(server, description):
    for path, methods in description["paths"].items():
        for method, operation in (each for each in methods.items() if not each[1].get("x-internal")):
            given = [each for each in operation.get("parameters", ()) if each["in"] != "path"]
            parts = [part(("?" if each["in"] == "query" else "header:") + each["name"]) for each in given]
            for body in operation.get("requestBody", {}).get("content", {}).values():
                parts += fields(body["schema"], description)
            yield f"{server} {method.upper()} {path}", parts


def settings():
    for each in fields(Settings.model_json_schema()):
        yield re.match(r"\w+", each)[0], [each]


def tools():
    for tool in asyncio.run(every_tool()):
        yield tool.name, [without_devices(each) for each in fields(tool.spec.parameters)]


def without_devices(found):
    return re.sub(r"=.*_DEVICE.*", "=string", found)


def events():
    for module in pkgutil.walk_packages(gillie.__path__, "gillie."):
        if module.name.endswith(".events"):
            import_module(module.name)
    for (kind, version), payload in PAYLOADS.items():
        if payload.__module__.startswith("gillie."):
            yield f"{kind} v{version}", list(fields(payload.model_json_schema()))


def python():
    for name in gillie.__all__:
        found = getattr(gillie, name)
        yield from members(name, found, MEMBERS[name]) if name in MEMBERS else [(name, [])]
    yield "Plugin()", list(signature(gillie.Plugin.__init__))
    for name, (kind, named) in REACHED.items():
        yield from members(name, kind, named)


def members(name, kind, named):
    named = named.split()
    if hasattr(kind, "model_json_schema"):
        found = fields(kind.model_json_schema())
        yield name, [each for each in found if re.match(r"[\w.]+", each)[0] in named or is_needed(each)]
        return
    known = {*dir(kind), *inspect.get_annotations(kind)}
    needed = getattr(kind, "__abstractmethods__", frozenset())  # what a subclass has to have
    yield name, [part(each, each in needed) for each in sorted(known & {*named, *needed})]
    for each in named:
        if inspect.isfunction(method := getattr(kind, each, None)):
            yield f"{'async ' * inspect.iscoroutinefunction(method)}{name}.{each}()", list(signature(method))


def is_needed(found):
    return re.match(r"\w+!", found)


def signature(method):
    for place, each in enumerate(list(inspect.signature(method).parameters.values())[1:], 1):
        if each.name not in UNNAMED:
            position = f"#{place}:" * (each.kind is not each.KEYWORD_ONLY)
            yield part(position + each.name, each.default is each.empty)


SURFACES = {each.__name__: each for each in (commands, routes, settings, tools, events, python)}
