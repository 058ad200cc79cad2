"""A probe looks at one part of Gillie and says whether it works. It makes no model call."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    state: Literal["ok", "warning", "failed"]
    detail: str  # where it is not ok, with the next step


@dataclass(frozen=True, slots=True)
class Probe:
    check: str
    look: Callable[[], Awaitable[Finding]]
