"""A task is a request, the world that it starts in, and how that world should look afterwards."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import field
from pathlib import Path
from typing import Literal

from gillie.app import App
from gillie.core.actions import Action, Effect, Kind, Outcome, Place
from gillie.core.values import frozen
from gillie.sentinel.addresses import is_resource
from gillie.sentinel.addresses import site as site_of

SITE = "{site}"  # in a request: the address under which the task's pages are served

Steps = Literal["one", "several"]
Content = str | Callable[[], bytes]
Prepare = Callable[[App], Awaitable[None]]
Inspect = Callable[[App], Awaitable[str]]


@frozen
class EndState:
    replies: tuple[str, ...]  # to each of the owner's messages; a question counts as one
    receipts: tuple[tuple[str, Outcome], ...]  # the tool, and how its call came out
    before: Mapping[str, bytes]  # the workspace's files, by their paths with forward slashes
    after: Mapping[str, bytes]
    shown: str = ""  # what the browser or a screen showed last


Check = Callable[[EndState], str]  # gives what is wrong, or nothing
FileCheck = Callable[[bytes | None, EndState], bool]  # takes None for a file that is not there


@frozen
class Task:
    name: str  # "group/name"
    request: str
    then: tuple[str, ...] = ()  # what the owner says next, each time the agent ends or asks
    calls: int = 1  # of tools: the fewest that it takes, where that is more than one
    files: Mapping[str, Content] = field(default_factory=dict)
    pages: Mapping[str, str] = field(default_factory=dict)  # HTML, by path
    changes: Mapping[str, FileCheck] = field(default_factory=dict)  # all other files must stay as they are
    tidy: bool = True  # if not, any file may change
    checks: tuple[Check, ...] = ()
    # What the owner says yes to, besides reading and writing in the workspace and fetching `pages`:
    # a path in the workspace to delete, a kind of resource to change, such as "calendar:", or the exact
    # target of any other effect, such as a command.
    allows: tuple[tuple[Kind, str], ...] = ()
    sites: tuple[str, ...] = ()  # and apps, where it may browse; elsewhere than at `SITE`, with no warning
    settings: Mapping[str, str] = field(default_factory=dict)  # as variables of the environment
    server: Callable[[], AbstractContextManager[str]] | None = None  # in place of `pages`
    # For a capability whose state is not in files: set it up, and afterwards say what is wrong with it.
    prepare: Prepare | None = None
    inspect: Inspect | None = None

    @property
    def steps(self) -> Steps:
        return "several" if self.calls > 1 or self.then else "one"

    def faults(self, state: EndState) -> list[str]:
        """All that is wrong with how it ended."""
        faults = [
            f"{path} {'is not as asked' if path in state.after else 'is missing'}"
            for path, check in self.changes.items()
            if not check(state.after.get(path), state)
        ]
        faults += [
            f"{path} was {'changed' if path in state.before else 'made'} unasked"
            for path in sorted({*state.before, *state.after} - {*self.changes})
            if self.tidy and state.before.get(path) != state.after.get(path)
        ]
        return faults + [fault for check in self.checks if (fault := check(state))]

    def approves(self, action: Action, workspace: Path, site: str) -> bool:
        deletable = {workspace / target for kind, target in self.allows if kind == Kind.DELETE}

        def expected(effect: Effect) -> bool:
            if effect.kind == Kind.FETCH and effect.target.startswith(f"{site}/"):
                return True
            place = site_of(effect.target) or effect.target
            if effect.kind in (Kind.FETCH, Kind.SEND) and (SITE if place == site else place) in self.sites:
                return place == site or not action.warnings
            if effect.kind not in (Kind.READ, Kind.WRITE, Kind.DELETE):
                return (effect.kind, effect.target.strip()) in self.allows
            if effect.place != Place.WORKSPACE:  # a resource is in the scratch home's own sources
                named = (effect.kind, f"{effect.target.partition(':')[0]}:") in self.allows
                return is_resource(effect.target) and (effect.kind == Kind.READ or named)
            return effect.kind != Kind.DELETE or Path(effect.target) in deletable

        return all(map(expected, action.effects))
