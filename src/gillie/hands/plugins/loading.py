"""Importing the plugins that are enabled."""

import asyncio
import contextlib
import importlib
import inspect
import json
import logging
import os
import re
import sys
from collections.abc import Mapping
from typing import NamedTuple

from gillie import children
from gillie.core.plugins import Channel, OfferedSource, Plugin, Source
from gillie.core.records import well_formed
from gillie.core.tools import Tool
from gillie.hands.plugins import choices, finding
from gillie.hands.plugins.finding import Broken, Installed
from gillie.hands.plugins.holding import Bounds, tool_of
from gillie.home.folder import Home

TRIAL_SECONDS = 30
SHORTEST_MESSAGE = 100

log = logging.getLogger(__name__)


class Offered(NamedTuple):
    tools: tuple[Tool, ...]
    channel: tuple[str, type[Channel]] | None  # with the name of its service
    source: OfferedSource | None


def offered_by(installed: Installed) -> Offered:
    try:
        with contextlib.redirect_stdout(sys.stderr):  # what it prints must not get into --json
            plugin = _imported(installed)
        tools = tuple(tool_of(Bounds(installed.name, plugin.declaration), each) for each in plugin.declared)
        channel, source = _channel(plugin), _source(plugin, installed)
    except Broken:
        raise
    except (Exception, SystemExit) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        raise Broken(well_formed(f"loading it raised {cause}")) from error
    if len({tool.name for tool in tools}) != len(tools) or not (tools or channel or source):
        raise Broken("two of its tools have one name" if tools else "it has no tools")
    return Offered(tools, channel, source)


def _channel(plugin: Plugin) -> tuple[str, type[Channel]] | None:
    if len(plugin.channels) != bool(title := plugin.declaration.channel):
        raise Broken("Plugin(channel=...) and one class under @plugin.channel must come together")
    if not title:
        return None
    [made] = plugin.channels
    if not (inspect.isclass(made) and issubclass(made, Channel)) or inspect.isabstract(made):
        raise Broken("its channel should be a subclass of Channel with check, poll and send")
    _check_form(made, "channel")
    if made.longest < SHORTEST_MESSAGE:
        raise Broken(f"its channel should take messages of {SHORTEST_MESSAGE} characters at least")
    return title, made


def _source(plugin: Plugin, installed: Installed) -> OfferedSource | None:
    if len(plugin.sources) != bool(plugin.declaration.source):
        raise Broken("Plugin(source=...) and one class under @plugin.source must come together")
    if not plugin.sources:
        return None
    [made] = plugin.sources
    is_source = inspect.isclass(made) and issubclass(made, Source) and not inspect.isabstract(made)
    if not (is_source and inspect.iscoroutinefunction(made.read)):
        raise Broken("its source should be a subclass of Source with an async read")
    _check_form(made, "source")
    if len(made.secrets) > 1:
        raise Broken("its source should have one secret at most")
    return OfferedSource(made, plugin.declaration, installed.module, installed.attribute)


def _check_form(made: type[Channel] | type[Source], what: str) -> None:
    names = [*made.fields.keys(), *made.secrets.keys()]
    if len(set(names)) != len(names) or not all(re.fullmatch(r"[a-z][a-z0-9_]*", each) for each in names):
        raise Broken(f"its {what}'s fields should have different names, in lower case")
    if not all(isinstance(each, str) and each for each in (*made.fields.values(), *made.secrets.values())):
        raise Broken(f"each of its {what}'s fields should have a label")


def _imported(installed: Installed) -> Plugin:
    earlier = installed.module in sys.modules
    module = importlib.import_module(installed.module)
    if (
        earlier
        and getattr(getattr(module, installed.attribute, None), "declaration", None) != installed.declaration
    ):
        module = importlib.reload(module)  # it was upgraded, and enabled again, while this process ran
    plugin = getattr(module, installed.attribute, None)
    if not isinstance(plugin, Plugin) or plugin.declaration != installed.declaration:
        raise Broken("once loaded, it declares something other than its source says")
    return plugin


class Loaded:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._offers: dict[tuple[str, str], Offered] = {}
        self._told: set[tuple[str, str]] = set()
        self._all: tuple[Tool, ...] = ()

    def now(self) -> tuple[Tool, ...]:
        """The same object as before, unless a plugin has come or gone."""
        chosen = choices.enabled(self._home) or {}
        wanted = [
            p for p in (finding.installed().values() if chosen else ()) if chosen.get(p.name) == p.token
        ]
        offers = {(p.name, p.token): found for p in wanted if (found := self._load(p))}
        if offers.keys() != self._offers.keys():
            self._offers, self._all = offers, tuple(tool for each in offers.values() for tool in each.tools)
        return self._all

    def channels(self) -> dict[str, tuple[str, type[Channel]]]:
        """By their kind."""
        self.now()
        return {f"{name}-plugin": each.channel for (name, _), each in self._offers.items() if each.channel}

    def sources(self) -> dict[str, OfferedSource]:
        """By the plugin's name."""
        self.now()
        return {name: each.source for (name, _), each in self._offers.items() if each.source}

    def _load(self, plugin: Installed) -> Offered | None:
        try:
            return self._offers.get((plugin.name, plugin.token)) or offered_by(plugin)
        except Broken as error:
            if (plugin.name, str(error)) not in self._told:
                self._told.add((plugin.name, str(error)))
                log.warning("The plugin %s is left out, because %s.", plugin.name, error)
            return None


async def trial(plugin: Installed, environment: Mapping[str, str]) -> list[str]:
    """The names of its tools. It is loaded in a child, where a hang or a crash costs nothing."""
    child = await asyncio.create_subprocess_exec(
        *children.command(__name__, plugin.name, plugin.token),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env={**environment, **children.bare_environment(), "PYDANTIC_DISABLE_PLUGINS": "__all__"},
    )
    assert child.stdout
    try:
        async with asyncio.timeout(TRIAL_SECONDS):
            line = await child.stdout.readline()
    except TimeoutError:
        raise Broken(f"loading it took over {TRIAL_SECONDS} seconds") from None
    finally:
        with contextlib.suppress(ProcessLookupError):  # a thread of the plugin's may keep it alive
            child.kill()
        await child.wait()
    said = json.loads(line) if line.endswith(b"\n") else "loading it ended the process"
    if isinstance(said, str):
        raise Broken(said)
    return list(said)


def _try(name: str, token: str) -> list[str] | str:
    plugin = finding.installed().get(name)
    try:
        return (
            [tool.name for tool in offered_by(plugin).tools]
            if plugin and plugin.token == token
            else "it changed just now"
        )
    except Broken as error:
        return str(error)


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as _answer:
        os.dup2(2, 1)  # nothing that the plugin prints can pass for the answer
        print(json.dumps(_try(*sys.argv[1:])), file=_answer)
