"""The one copy in Sent. It waits in the cache, and each sync files it until that has worked."""

import asyncio
import contextlib

from gillie.sources.cache import Cache
from gillie.wire import imap_folders
from gillie.wire.imap import Imap, Refused
from gillie.wire.imap_words import Content

KEPT_DAYS = 30
SECONDS = 200  # for one copy, after which the sync goes on without it


def keep(cache: Cache, message_id: str, raw: bytes, now: float) -> None:
    with cache.transaction():
        cache.run("REPLACE INTO unfiled VALUES (?, ?, 0, ?)", (message_id, now, raw))


def release(cache: Cache, message_id: str) -> None:
    """It was sent."""
    cache.run("UPDATE unfiled SET sent = 1 WHERE message_id = ?", (message_id,))


async def file_all(client: Imap, cache: Cache, now: float) -> None:
    cache.run("DELETE FROM unfiled WHERE time < ?", (now - KEPT_DAYS * 86_400,))
    for (message_id,) in cache.run("SELECT message_id FROM unfiled WHERE sent"):
        raw = cache.value("SELECT raw FROM unfiled WHERE message_id = ?", (message_id,))
        with contextlib.suppress(Refused):
            async with client.surviving(), asyncio.timeout(SECONDS):
                await file(client, "sent", message_id, raw)
            cache.run("DELETE FROM unfiled WHERE message_id = ?", (message_id,))


async def file(client: Imap, role: str, message_id: str, raw: bytes) -> None:
    """Unless it is there: the server may have filed it, or an attempt that a crash cut off."""
    folder = await imap_folders.folder_for(client, role)
    await client.open(folder.name)
    with contextlib.suppress(Refused):
        found = await client.run("UID SEARCH HEADER Message-ID", message_id.encode())
        if any(each[0] == b"SEARCH" and len(each) > 1 for each in found):
            return
    await client.run(
        "APPEND", folder.name, r"(\Seen \Draft)" if role == "drafts" else r"(\Seen)", Content(raw)
    )
