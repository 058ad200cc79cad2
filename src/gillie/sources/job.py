"""What a kind's `syncing` module is handed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from gillie.core.records import Json
from gillie.sources.cache import Cache
from gillie.sources.contract import Source, State


@dataclass
class Job:
    source: Source
    secret: str  # its password, its private link or a fresh access token, as `source.signs_in` says
    cache: Cache
    now: float
    zone: ZoneInfo
    addresses: tuple[str, ...]  # the owner's
    # Says how far it is, as "1,200 of 50,000 messages". A sync that is silent for minutes is ended.
    progress: Callable[[str], None]
    plugin: Json = field(default_factory=dict)  # of a plugin's source: see `plugin.setup.order`
    as_of: float | None = None  # set by a source that is a copy, such as an export, to when that was made
    declared: tuple[State, str] | None = None  # that it calls itself stale or partial, and why
