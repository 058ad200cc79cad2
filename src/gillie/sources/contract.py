"""What every source has: settings, a state, and observations that say where and when they come from."""

import re
import shlex
from datetime import datetime
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import Field

from gillie.core.errors import GillieError
from gillie.core.records import Record
from gillie.core.values import frozen

Kind = Literal["mail", "messages", "calendar", "contacts", "feed", "health", "money", "command", "plugin"]
State = Literal["fresh", "stale", "partial", "malformed", "unauthorized", "unavailable"]

KINDS: tuple[Kind, ...] = get_args(Kind)
REPORTING: tuple[Kind, ...] = ("command", "plugin")  # code that gives plain items, and no file or account

# Each table of observations has these: where in the source it is, when that made it, and when it was seen.
OBSERVED = "origin TEXT NOT NULL, made REAL, seen REAL NOT NULL"


class Source(Record):
    name: str
    kind: Kind
    location: str  # an absolute path, a URL with no password, a command line or a plugin's name
    options: dict[str, str] = Field(default_factory=dict)  # its kind's own; never a secret
    # With `link`, the URL is the secret.
    signs_in: Literal["", "password", "link", "google", "microsoft"] = ""
    user: str = ""
    writable: bool = False
    every_minutes: float = 15
    budget_minutes: float = 60  # after which what it holds is stale

    def command(self, verb: str) -> str:
        """For the owner to type."""
        name = self.name if re.fullmatch(r"[\w@.+-]+", self.name) else shlex.quote(self.name)
        return f"gillie source {verb} {name}"


@frozen
class Plan:
    """What a kind makes of the owner's words, before anything is tried."""

    source: Source  # with a name that suits it, which need not be free
    secret: str = ""  # that was in those words, as in a URL
    advice: str = ""  # on getting the password, or on signing in
    can_write: bool = False


class SourceFault(GillieError):
    """The source as a whole cannot be read."""

    def __init__(self, state: Literal["malformed", "unauthorized", "unavailable"], sentence: str) -> None:
        super().__init__(sentence)
        self.state = state


@frozen
class Status:
    source: Source
    state: State
    detail: str  # unless it is fresh: the cause and the next step
    as_of: float | None  # when what the cache holds was last known to be true
    tried: float | None
    items: int
    progress: str = ""  # of a sync that is under way, or was cut off

    def sentence(self, zone: ZoneInfo) -> str:
        name = f"The {self.source.kind} source {self.source.name}"
        time = f"{datetime.fromtimestamp(self.as_of, zone):%Y-%m-%d %H:%M}" if self.as_of else ""
        if self.state == "fresh":
            return f"{name} is fresh, as of {time}."
        held = f"What is known of it is from {time}." if time else "It has never been read in full."
        return f"{name} is {self.state}. {self.detail} {held}"
