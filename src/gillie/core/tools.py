"""A tool is a typed function with a docstring, and a `describe` that says what a call would do."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gillie.core.actions import Action
from gillie.core.arguments import Parameters
from gillie.core.charters import POSTS, Charter, Post
from gillie.core.handles import Context
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.messages import Image, ToolSpec
from gillie.core.records import Json, Record
from gillie.core.values import frozen

ALWAYS_OPEN = ""


class Question(Record):
    text: str
    choices: tuple[str, ...] = ()


class Excerpt(Record):
    """Marks a result as a part of an earlier one, so that paging goes on from the original."""

    of: str
    offset: int
    total: int


class Wait(Record):
    """The run rests until a time, or until a sub-agent's run has ended."""

    until: float | None = None
    run: str = ""


@frozen
class Result:
    text: str  # for the model; the kernel caps and pages it
    labels: Labels = NO_LABELS  # of what was read
    images: tuple[Image, ...] = ()
    picture: Image | None = None  # of what a hand had before it afterwards, for the replay alone
    sight: str = ""  # a hash of that, by which the kernel tells that gestures lead nowhere
    links: tuple[str, ...] = ()  # result links of the chosen search provider
    failed: bool = False  # it ran and went wrong, like a command that exits with 1
    unknown: bool = False  # it was cut short, and may have taken effect
    unchecked: bool = False  # it worked, but cannot be read back this time
    checked: bool = False  # it has read its effect back itself, which `verify` could not
    question: Question | None = None  # the run waits for the owner's answer
    card: Json | None = None  # for the app to show, such as mail, events or a chart; it has a `kind`
    caveat: str = ""  # the kernel says this to the owner, whatever the model makes of the text
    wait: Wait | None = None
    final: bool = False  # the run ends here, with no further word from the model
    opens: str = ""  # a group of tools to show from now on
    excerpt: Excerpt | None = None
    sources: tuple[str, ...] = ()  # the events that it quotes, for forgetting to follow


Function = Callable[..., Result | Awaitable[Result]]
Describe = Callable[..., Action]
Verify = Callable[[Context, Action], bool]
Reverse = Callable[[Context, Action], Awaitable[str]]
Observe = Callable[..., Awaitable[Any]]
Recheck = Callable[[Context, Action], Awaitable[None]]


@dataclass(frozen=True)
class Tool:
    """`function` and `describe` both take a `Context` and then the arguments by name.

    A plain function runs in a thread. `describe` changes nothing, and raises `ToolError` for a call
    that cannot work. `verify` reads back whether the recorded action has taken effect; it is also
    asked after a crash, so it relies on the action alone. `undo` reverses what a call did apart from
    files, and says so in a sentence or raises `ToolError`; a crash may make it run twice. Where
    `verify` reads a copy of something remote, `recheck` brings that copy up to date after a crash.
    `untouched` says that a call which was cut off is known to have done nothing yet.

    `observe` takes the arguments too. It looks at a page or a screen and changes nothing, and the others
    get what it gave as `context.observed`. Such a call waits until all calls before it have ended.
    """

    function: Function
    describe: Describe
    verify: Verify | None = None
    group: str = ALWAYS_OPEN
    timeout: float = 60.0
    description: str = ""  # in place of the docstring
    undo: Reverse | None = None
    recheck: Recheck | None = None
    untouched: Verify | None = None
    observe: Observe | None = None
    listed: bool = True  # if not, a closed group costs a request only the group's name
    posts: tuple[Post, ...] = POSTS  # the kinds of run that have it
    cues: str = ""  # see `ToolSpec`
    plumbing: bool = False  # it reaches nothing, so a run's list of tools need not name it
    everywhere: bool = False  # it works alike on all the owner's devices, so none calls it on another
    labels: Labels = NO_LABELS  # of its own name, description and schema, where others wrote those

    @cached_property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def parameters(self) -> Parameters:
        return Parameters(self.function)

    @cached_property
    def spec(self) -> ToolSpec:
        description = " ".join((self.description or inspect.getdoc(self.function) or "").split())
        return ToolSpec(
            name=self.name, description=description, parameters=self.parameters.schema, cues=self.cues
        )

    def spec_among(self, tools: Sequence["Tool"]) -> ToolSpec:
        """As it is shown to a run that has these tools."""
        return self.spec

    def serves(self, charter: Charter) -> bool:
        return charter.post in self.posts if self.plumbing else charter.admits(self.name, self.posts)


def tool(describe: Describe, **options: Any) -> Callable[[Function], Tool]:
    """Make a function a `Tool`. The options are that class's fields."""
    return lambda function: Tool(function, describe, **options)
