"""A probe looks at one part of Gillie and says whether it works. It makes no model call."""

from collections.abc import Awaitable, Callable
from typing import Literal

from gillie.core.values import frozen


@frozen
class Finding:
    state: Literal["ok", "warning", "failed"]
    detail: str  # where it is not ok, with the next step


@frozen
class Probe:
    check: str
    look: Callable[[], Awaitable[Finding]]
