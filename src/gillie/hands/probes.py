"""Checks of what the tools need. None of them uses the network."""

import os
from collections.abc import Callable, Collection

from gillie.core.handles import Folders
from gillie.core.probes import Finding, Probe
from gillie.core.settings import Settings


def probes(
    settings: Callable[[], Settings], folders: Folders, secret_names: Callable[[], Collection[str]]
) -> list[Probe]:
    async def workspace() -> Finding:
        if folders.workspace.is_dir() and os.access(folders.workspace, os.W_OK):
            return Finding("ok", str(folders.workspace))
        return Finding("failed", f"Gillie cannot write in {folders.workspace}: check its permissions.")

    return [Probe("workspace", workspace)]
