"""Matching the owner's rules against an action."""

import json
import os
from fnmatch import fnmatchcase
from pathlib import PurePath

from gillie.core.actions import Action, Decision, Effect, Kind
from gillie.core.settings import Rule
from gillie.sentinel.addresses import exact, site
from gillie.sentinel.bash import patterns


def applies(rule: Rule, action: Action) -> bool:
    """A rule that tightens catches any spelling of a target. One that loosens must fit them all."""
    if not fnmatchcase(action.tool, rule.tool):
        return False
    targets = [effect.target for effect in action.effects]
    for name, pattern in rule.arguments.items():
        if rule.decision != Decision.ALLOW and any(_under(target, name, pattern) for target in targets):
            continue  # whatever this tool calls the argument
        if name not in action.arguments:
            return False
        value = action.arguments[name]
        written = value if isinstance(value, str) else json.dumps(value)
        if name == "command" and isinstance(value, str):
            allowing = rule.decision == Decision.ALLOW
            fits = patterns.allows(pattern, value) if allowing else patterns.catches(pattern, value)
        elif rule.decision != Decision.ALLOW:
            fits = any(_fits(form.casefold(), pattern.casefold()) for form in (written, *targets))
        elif targets and _is_place(pattern):
            fits = all(_fits(target, pattern) for target in targets)
        else:
            fits = _fits(written, pattern) and ".." not in PurePath(written).parts
        if not fits:
            return False
    return True


def guards(rule: Rule, tool: str, path: str) -> bool:
    """Whether a rule may tighten the verdict on a path that a call comes to inside a folder."""
    return any(fnmatchcase(folded(path), pattern) for pattern in guarded(rule, tool))


def guarded(rule: Rule, tool: str) -> list[str]:
    """Patterns for the `folded` paths that a rule keeps from a tool."""
    if rule.decision == Decision.ALLOW or not fnmatchcase(tool, rule.tool):
        return []
    return [found for name, pattern in rule.arguments.items() if (found := _for_paths(name, pattern))]


def folded(path: str) -> str:
    return path.casefold() + os.sep


def _under(target: str, name: str, pattern: str) -> bool:
    found = _for_paths(name, pattern)
    return bool(found) and PurePath(target).is_absolute() and fnmatchcase(folded(target), found)


def _for_paths(name: str, pattern: str) -> str:
    """A pattern for what is in a folder covers the folder, and one for a folder covers what is in it."""
    anywhere = name == "path" and pattern.startswith("*") and any(map(str.isalnum, pattern))  # as *.key
    if not (anywhere or PurePath(pattern).is_absolute()):
        return ""
    return folded(pattern.removesuffix(os.sep + "*").rstrip(os.sep)) + "*"


def names(rule: Rule, effect: Effect) -> bool:
    """Whether a rule spells out this destination or resource, rather than just any."""
    if effect.kind == Kind.RUN:
        return False
    return any(
        _fits(effect.target, pattern)
        and any(c.isalnum() for c in pattern.rpartition("://")[2].split("*/")[0])
        for pattern in rule.arguments.values()
        if not site(effect.target) or _is_site(pattern)
    )


def _is_site(pattern: str) -> bool:
    return pattern.startswith(("http://", "https://"))


def _is_place(pattern: str) -> bool:
    return _is_site(pattern) or PurePath(pattern).is_absolute()


def _fits(text: str, pattern: str) -> bool:
    if not (_is_site(pattern) and site(text)):
        return fnmatchcase(text, pattern)
    # The host is matched apart, or https://*.example.com/* would fit https://evil.test/.example.com/
    scheme, _, rest = pattern.partition("://")
    host, slash, path = rest.partition("/")
    return fnmatchcase(site(text), f"{scheme}://{host.lower()}") and (
        not slash or fnmatchcase(exact(text).removeprefix(site(text)), f"/{path}")
    )
