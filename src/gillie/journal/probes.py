"""Is the journal whole, and is there room for more?"""

import asyncio
import shutil

from gillie.core.probes import Finding, Probe
from gillie.home.folder import Home
from gillie.journal.backups import shelf
from gillie.journal.chain import verify
from gillie.journal.database import open_journal

LOW_SPACE_BYTES = 200_000_000


def probes(home: Home) -> list[Probe]:
    async def disk() -> Finding:
        free = shutil.disk_usage(home.root).free
        if free < LOW_SPACE_BYTES:
            return Finding(
                "warning", f"Only {free // 10**6} MB are free beside {home.root}: free some space."
            )
        return Finding("ok", f"{free / 10**9:.1f} GB free")

    return [Probe("journal", lambda: asyncio.to_thread(_inspect, home)), Probe("disk", disk)]


def _inspect(home: Home) -> Finding:
    database = open_journal(home)  # its own connection, since this reads everything
    try:
        result, pages = verify(database), database.value("PRAGMA quick_check(1)")
    finally:
        database.close()
    if fault := result.fault or (pages != "ok" and pages):
        return Finding("failed", f"The journal is not intact ({fault}): {shelf.way_back(home)}.")
    return Finding("ok", f"{result.events} events, and the chain verifies")
