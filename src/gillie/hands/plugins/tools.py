"""What the enabled plugins add. With none enabled, all that it costs is one look for a file."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from gillie.core.tools import Tool
from gillie.hands.kit import Kit
from gillie.hands.plugins.choices import file_of
from gillie.home.documents import stamp_of

if TYPE_CHECKING:
    from gillie.core.plugins import Channel, OfferedSource
    from gillie.hands.plugins.loading import Loaded

T = TypeVar("T")

LOOK_SECONDS = 30  # for a package that was upgraded, mended or removed meanwhile


def added(kit: Kit) -> Callable[[], Sequence[Tool]]:
    return _supply(kit, lambda loaded: loaded.now(), ())


def channels(kit: Kit) -> Callable[[], Mapping[str, tuple[str, type["Channel"]]]]:
    return _supply(kit, lambda loaded: loaded.channels(), {})


def sources(kit: Kit) -> Callable[[], Mapping[str, "OfferedSource"]]:
    return _supply(kit, lambda loaded: loaded.sources(), {})


def _supply(kit: Kit, read: Callable[["Loaded"], T], found: T) -> Callable[[], T]:
    file, seen, due = str(file_of(kit.home)), "", 0.0
    loaded: Loaded | None = None

    def supply() -> T:
        nonlocal seen, due, loaded, found
        stamp = stamp_of(file)
        if stamp != seen or (stamp and time.monotonic() >= due):
            from gillie.hands.plugins.loading import Loaded

            loaded = loaded or Loaded(kit.home)
            found = read(loaded)
            seen, due = stamp, time.monotonic() + LOOK_SECONDS
        return found

    return supply
