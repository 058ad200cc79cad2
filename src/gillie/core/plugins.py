"""How a Python package declares tools, a source and a channel. This is public, so it can only grow."""

import re
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

from pydantic import ConfigDict, Field, field_validator

from gillie.core.actions import Action
from gillie.core.handles import Context
from gillie.core.labels import Label, Labels
from gillie.core.records import Record

F = TypeVar("F", bound=Callable[..., str | Awaitable[str]])
C = TypeVar("C", bound="type[Channel]")
S = TypeVar("S", bound="type[Source]")


class Declaration(Record):
    """What the owner agrees to."""

    model_config = ConfigDict(extra="forbid")

    about: Annotated[str, Field(min_length=1, max_length=300)]
    labels: tuple[Label, ...] = ()
    hosts: tuple[str, ...] = ()
    folders: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    channel: Annotated[str, Field(max_length=40)] = ""  # the name of the service that it connects
    source: Annotated[str, Field(max_length=40)] = ""  # the name of the service that it reads

    @field_validator("hosts")
    @classmethod
    def _bare_names(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if not all(
            re.fullmatch(r"\*|(\*\.)?[a-z0-9_.-]+|[0-9a-f]*(:[0-9a-f]*){2,7}", host) for host in hosts
        ):
            raise ValueError("a host is a name such as api.example.org or *.example.org, in lower case")
        return hosts

    @property
    def carried(self) -> Labels:
        """The labels of its results. Others wrote what comes from a host, and files are the owner's."""
        implied = [Label.UNTRUSTED] * bool(self.hosts) + [Label.PRIVATE] * bool(self.folders)
        return frozenset((*self.labels, *implied))


class Declared(NamedTuple):
    function: Callable[..., str | Awaitable[str]]
    describe: Callable[..., Action]
    verify: Callable[[Context, Action], bool] | None


class ChannelMessage(Record):
    """What someone wrote to Gillie in private."""

    model_config = ConfigDict(extra="forbid")

    id: Annotated[str, Field(min_length=1)]  # the same whenever the service gives it again
    sender: Annotated[str, Field(min_length=1)]  # the service's lasting id, never a name that anyone can take
    text: str
    quoted: str = ""  # what the sender quotes or forwards


class Channel(ABC):
    """A chat service. Raise `ToolError` where it is certain that nothing was sent."""

    fields: ClassVar[Mapping[str, str]] = {}  # of the set-up form: each one's name and label
    secrets: ClassVar[Mapping[str, str]] = {}  # the same, for those that go to the vault
    longest: ClassVar[int] = 2_000  # characters of one message

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = values

    @abstractmethod
    async def check(self) -> str:
        """Try the connection, and give the account to which the owner is to write."""

    @abstractmethod
    async def poll(self, cursor: str, seconds: float) -> tuple[Sequence[ChannelMessage], str]:
        """What came after the cursor, oldest first, and the next cursor. It may wait so long for anything."""

    @abstractmethod
    async def send(self, to: str, text: str) -> None:
        """Plain text, to a sender."""

    async def close(self) -> None:  # noqa: B027
        """End its connections."""


class Source(ABC):
    """Items from outside, which Gillie syncs, keeps and searches."""

    fields: ClassVar[Mapping[str, str]] = {}  # of the set-up form: each one's name and label
    secrets: ClassVar[Mapping[str, str]] = {}  # the same, for the one that goes to the vault

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = values

    @abstractmethod
    async def read(self, cursor: str) -> list[Any] | dict[str, Any]:
        """What a command source prints: the items, or a dict that has them with a state or a cursor."""


class OfferedSource(NamedTuple):
    """That of an enabled plugin, with where another process finds the plugin."""

    made: type[Source]
    declaration: Declaration
    module: str
    attribute: str


class Plugin:
    """What a package's entry point in the group `gillie.plugins` names.

    Write the arguments as literals: the owner is shown them from the source, before any of it is run.
    """

    def __init__(
        self,
        about: str,
        *,
        labels: Sequence[str] = (),
        hosts: Sequence[str] = (),
        folders: Sequence[str] = (),
        channel: str = "",
        source: str = "",
    ) -> None:
        given = {"about": about, "labels": labels, "hosts": hosts, "folders": folders}
        self.declaration = Declaration.model_validate(given | {"channel": channel, "source": source})
        self.declared: list[Declared] = []
        self.channels: list[type[Channel]] = []
        self.sources: list[type[Source]] = []

    def tool(
        self, describe: Callable[..., Action], *, verify: Callable[[Context, Action], bool] | None = None
    ) -> Callable[[F], F]:
        """Offer a typed function with a docstring. It and `describe` take a `Context`, then the arguments."""

        def add(function: F) -> F:
            self.declared.append(Declared(function, describe, verify))
            return function

        return add

    def channel(self, kind: C) -> C:
        """Offer a subclass of `Channel`, for the service that the declaration names."""
        self.channels.append(kind)
        return kind

    def source(self, kind: S) -> S:
        """Offer a subclass of `Source`, for the service that the declaration names."""
        self.sources.append(kind)
        return kind
