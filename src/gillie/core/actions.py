"""What a tool call would do, what the Sentinel says to it, and how it came out."""

import hashlib
import json
from enum import StrEnum
from typing import Literal

from pydantic import Field

from gillie.core.authority import OWNER
from gillie.core.labels import Label
from gillie.core.messages import Image
from gillie.core.records import Json, Record


class Risk(StrEnum):
    READ = "read"
    WRITE = "write"
    DANGEROUS = "dangerous"


class Kind(StrEnum):
    READ = "read"  # target: an absolute path, or a resource such as calendar:/work
    WRITE = "write"
    DELETE = "delete"
    FETCH = "fetch"  # target: a URL, to which nothing goes but the URL itself
    SEND = "send"  # target: a URL or a recipient, to which content goes under the action's identity
    PAY = "pay"
    RUN = "run"  # target: a command; its place is the workspace if it runs in the sandbox


class Place(StrEnum):
    WORKSPACE = "workspace"
    OUTSIDE = "outside"  # any other folder, the public network, other people
    LOCAL_NETWORK = "local-network"  # this computer and private addresses
    OFF_LIMITS = "off-limits"  # the home, and the system's views of running processes


class Origin(StrEnum):
    """Who came up with a target."""

    OWNER = "owner"  # typed it, or chose it in the settings
    SEARCH = "search"  # a result link of the chosen search provider
    REDIRECT = "redirect"  # a site that the call was allowed to reach
    COMMAND = "command"  # a sandboxed command tried to connect to it
    SHOWN = "shown"  # the page or app that a hand has before it; a tool states this itself
    UNTRUSTED = "untrusted"  # it appears only in what others wrote
    MODEL = "model"


class Effect(Record):
    """A tool states the kind and the target. The gate works out the place and the origin."""

    kind: Kind
    target: str
    place: Place = Place.OUTSIDE
    origin: Origin = Origin.MODEL
    # A tool that sends, or writes a resource, also states these two. The gate reads them; neither is stored.
    known_as: str = Field(default="", exclude=True)  # a name in the owner's own contacts, or a title
    text: str = Field(default="", exclude=True)  # all that people will read there
    links: tuple[str, ...] = ()  # those in the text that the owner did not type


class Spot(Record):
    """The real element under a gesture, as the page or the system reports it, and what is done to it."""

    label: str = ""  # all that it is called; for a key that submits, also the button that this sets off
    role: str = ""
    hints: str = ""  # what else tells a field's purpose: its type, its name in the code, its autocomplete
    typed: str = ""
    pressed: bool = False  # it is clicked, chosen, dragged or submitted
    said: str = ""  # the model's own sentence, which can add a warning and never take one away
    picture: Image | None = None


class Action(Record):
    summary: str  # one sentence for the owner, such as "Delete notes/old.txt"
    risk: Risk
    effects: tuple[Effect, ...] = ()
    preview: str = ""  # the diff, command or message that an approval shows
    preview_kind: Literal["text", "diff", "command"] = "text"
    spot: Spot | None = None
    warnings: tuple[str, ...] = ()  # sentences; each makes the action need a fresh yes
    # What the action was described against, such as a file's hash before and after. A change in
    # these voids an approval, and `verify` can rely on them after a crash.
    facts: dict[str, str] = Field(default_factory=dict)
    idempotent: bool = False  # doing it twice is the same as doing it once
    background: bool = False  # the run goes on meanwhile, and hears of its end
    grace: float = 0  # seconds for which it waits, so that the owner can still stop it
    labels: tuple[Label, ...] = ()  # of what it writes to files, besides the run's own
    identity: str = OWNER  # see `Authority`
    undoable: bool = True  # the gate clears this where no snapshot can be taken
    tool: str = ""  # this and `arguments` are filled in by the gate
    arguments: Json = Field(default_factory=dict)

    def digest(self) -> str:
        """The hash that an approval is bound to. Who named a target is not part of what is done."""
        effects = [(effect.kind, effect.target, effect.place) for effect in self.effects]
        return _hash([self.tool, self.arguments, self.risk, effects, self.facts, self.warnings])

    def signature(self) -> str:
        """The same for every call of this tool with these arguments, whatever has changed since."""
        return _hash([self.tool, self.arguments])


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class Contact(Record):
    """A site that a call really reached."""

    kind: Kind  # FETCH or SEND
    site: str
    secrets: tuple[str, ...] = ()  # the names of those that went to it


class Decision(StrEnum):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


class Scope(StrEnum):
    ONCE = "once"
    CONVERSATION = "conversation"  # each routine and each task has one of its own
    ROUTINE = "routine"
    ALWAYS = "always"


class Reach(Record):
    """What a grant covers: one kind of effect on one folder, file, site or recipient."""

    kind: Kind
    target: str
    local: bool = False  # the site was known to be on the owner's own network
    identity: str = OWNER  # under which it sends; see `Authority`


class Terms(Record):
    """What narrows an earned grant beyond its reach."""

    tool: str
    labels: tuple[Label, ...]  # the run has no others
    origin: Origin  # the least trusted that may have named the target
    arguments: tuple[str, ...]  # the call gives no others


class Grant(Record):
    id: str
    reach: Reach
    scope: Scope
    conversation: str = ""
    expires: float | None = None
    terms: Terms | None = None  # of one that was earned


class Verdict(Record):
    decision: Decision
    rule: str  # which step decided, such as "labels:destination"
    reason: str  # the same, as a sentence for the owner
    policy: str  # the version of the policy
    reach: tuple[Reach, ...] = ()  # what a lasting yes would grant; empty where it is once only
    grants: tuple[str, ...] = ()  # the grants that it rests on


class Outcome(StrEnum):
    VERIFIED = "verified"  # read back afterwards
    DONE = "done"  # nothing to read back
    FAILED = "failed"
    DENIED = "denied"
    UNKNOWN = "unknown"
