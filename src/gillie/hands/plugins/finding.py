"""Which plugins are installed, and what each declares. That is read from the source: nothing is run."""

import ast
import hashlib
import importlib
import re
from collections import Counter
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import EntryPoint, distributions
from importlib.util import find_spec

from pydantic import ValidationError

from gillie.core.errors import GillieError
from gillie.core.plugins import Declaration
from gillie.core.records import well_formed
from gillie.core.values import frozen

GROUP = "gillie.plugins"
_NAME = re.compile(r"[a-zA-Z][\w-]{0,29}", re.ASCII)
_TARGET = re.compile(r"(\w+(?:\.\w+)*)\s*:\s*(\w+)")


class Broken(GillieError):
    """The cause, as a clause."""


@frozen
class Installed:
    name: str
    package: str
    version: str
    module: str = ""
    attribute: str = ""
    declaration: Declaration | None = None
    fault: str = ""

    @property
    def token(self) -> str:
        """What a yes is bound to. A new version that declares the same keeps it."""
        # Without defaults, so that a yes outlasts a Gillie in which a plugin can declare more.
        said = self.declaration and self.declaration.model_dump_json(exclude_defaults=True)
        whole = ascii((self.package, self.module, self.attribute, said))
        return hashlib.sha256(whole.encode()).hexdigest()[:20]


def installed() -> dict[str, Installed]:
    importlib.invalidate_caches()  # a package may have come since this process began
    found = _entry_points()
    counts = Counter(name for name, _ in found)
    plugins = {}
    for (name, package), (point, version) in sorted(found.items(), key=lambda each: each[0]):
        try:
            if counts[name] > 1:
                others = " and ".join(sorted(each for same, each in found if same == name))
                raise Broken(f"{others} both have a plugin of this name")
            plugins[name] = Installed(name, package, version, *_read(point))
        except Broken as error:
            plugins[name] = Installed(name, package, version, fault=well_formed(str(error)))
    return plugins


def _entry_points() -> dict[tuple[str, str], tuple[EntryPoint, str]]:
    """Package by package, since one with damaged metadata would hide all the others."""
    found: dict[tuple[str, str], tuple[EntryPoint, str]] = {}
    for each in distributions():
        try:
            for point in each.entry_points.select(group=GROUP):
                package = re.sub(r"[-_.]+", "-", each.name).lower()
                found.setdefault((point.name, package), (point, each.version))
        except (OSError, ValueError, TypeError, KeyError, AssertionError):
            continue
    return found


def _read(point: EntryPoint) -> tuple[str, str, Declaration]:
    if not _NAME.fullmatch(point.name):
        raise Broken("its name should be up to 30 letters, digits and hyphens")
    if not (target := _TARGET.fullmatch(point.value.strip())):
        raise Broken("its entry point should have the form module:name")
    module, attribute = target.groups()
    try:
        call = _assigned(ast.parse(_source(module), module), attribute)
    except (SyntaxError, ValueError, ImportError, RecursionError) as error:
        raise Broken(f"{module} cannot be read ({error})") from None
    if call is None:
        raise Broken(f"{module} has no line {attribute} = Plugin(...)")
    return module, attribute, _declared(call)


def _source(module: str) -> str:
    """`find_spec` would import the packages above a module, so it is asked only for the first."""
    first, *rest = module.split(".")
    spec: ModuleSpec | None = find_spec(first)
    for part in rest:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    source = spec and getattr(spec.loader, "get_source", lambda name: None)(spec.name)
    if not isinstance(source, str):
        raise Broken(f"the source of {module} is not installed")
    return source


def _assigned(tree: ast.Module, attribute: str) -> ast.Call | None:
    for statement in reversed(tree.body):
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as call)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.Call() as call)
            ) if name == attribute and ast.unparse(call.func).rpartition(".")[2] == "Plugin":
                return call
    return None


def _declared(call: ast.Call) -> Declaration:
    try:
        given = {"about": ast.literal_eval(call.args[0])} if call.args else {}
        given |= {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except (ValueError, TypeError):
        raise Broken("the arguments of Plugin(...) should be literals, such as strings and lists") from None
    try:
        return Declaration.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        fault = first["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
        raise Broken(f"its declaration has a mistake ({first['loc'][0]}: {fault})") from None
