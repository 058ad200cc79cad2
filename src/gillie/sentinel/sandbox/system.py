"""Which sandbox this computer has. It is tried out once, when it is first needed."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from gillie.core.settings import Settings
from gillie.core.values import frozen
from gillie.home.files import storing
from gillie.sentinel.sandbox.launch import Backend

RETRY_SECONDS = 30  # so that installing one needs no restart


@frozen
class Found:
    backend: Backend | None = None
    overlay: bool = False
    fault: str = ""  # why there is none, with how to get one


class Sandboxes:
    def __init__(self, folder: Path, settings: Callable[[], Settings]) -> None:
        self.folder, self._settings = folder, settings
        self._found, self._retry_at = Found(), 0.0

    def find(self) -> Found:
        if not self._settings().sandbox.enabled:
            return Found(fault="it is turned off: turn on the setting sandbox.enabled")
        if not self._found.backend and time.monotonic() >= self._retry_at:
            self._found, self._retry_at = self._try(), time.monotonic() + RETRY_SECONDS
        return self._found

    def _try(self) -> Found:
        if sys.platform == "linux":
            from gillie.sentinel.sandbox import bubblewrap

            with storing(self.folder):
                self.folder.mkdir(mode=0o700, exist_ok=True)
                if not bubblewrap.fault(overlay_folder=self.folder):
                    return Found(bubblewrap.start, overlay=True)
            return Found(fault=fault) if (fault := bubblewrap.fault()) else Found(bubblewrap.start)
        if sys.platform == "darwin":
            from gillie.sentinel.sandbox import seatbelt

            return Found(fault=fault) if (fault := seatbelt.fault()) else Found(seatbelt.start)
        return Found(fault="this system has none: run Gillie under WSL 2, with bubblewrap installed")
