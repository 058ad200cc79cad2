"""The few things that the mailbox asks of its IMAP server."""

import time
from typing import NamedTuple

from gillie.text.mail.headers import moment
from gillie.wire import imap_folders
from gillie.wire.imap import Imap
from gillie.wire.imap_words import Content

INBOX = b"INBOX"

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Stored(NamedTuple):
    raw: bytes  # its start, if it is larger than was asked for
    size: int
    time: float  # by the server's clock, not the sender's


async def search(client: Imap, *words: str | bytes) -> list[int]:
    """In the open folder, the oldest first."""
    charset = ["CHARSET UTF-8"] * (not all(each.isascii() for each in words))
    found = await client.run("UID SEARCH", *charset, *words)
    lines = (each[1:] for each in found if each[0] == b"SEARCH")
    return sorted(int(uid) for each in lines for uid in each if isinstance(uid, bytes))


async def with_id(client: Imap, message_id: str) -> list[int]:
    return await search(client, "HEADER Message-ID", message_id.encode())


async def stored(client: Imap, uid: int, limit: int) -> Stored | None:
    wanted = f"(UID RFC822.SIZE INTERNALDATE BODY.PEEK[]<0.{limit}>)"
    for each in [each async for each in client.fetch(str(uid), wanted)]:
        if int(each[b"UID"]) == uid and each.get(b"BODY[]") is not None:
            came = moment((each.get(b"INTERNALDATE") or b"").decode(errors="replace"))
            return Stored(each[b"BODY[]"], int(each.get(b"RFC822.SIZE") or 0), came or time.time())
    return None


def since(moment: float) -> str:
    """IMAP knows only days, in a zone of the server's choice, so this reaches back further."""
    day = time.gmtime(moment - 86_400)
    return f"SINCE {day.tm_mday}-{_MONTHS[day.tm_mon - 1]}-{day.tm_year}"


async def open_sent(client: Imap) -> bytes:
    folder = await imap_folders.folder_for(client, "sent")
    await client.open(folder.name)
    return folder.name


async def file_sent(client: Imap, message_id: str, raw: bytes) -> bool:
    """Whether it can be read back from Sent. Some servers put it there themselves."""
    folder = await open_sent(client)
    if not await with_id(client, message_id):
        await client.run("APPEND", folder, r"(\Seen)", Content(raw))
        await client.open(folder)
    return bool(await with_id(client, message_id))
