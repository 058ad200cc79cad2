"""A message as it is on the server or on the disk, for its attachments. They are not in the cache."""

import asyncio
import os
from pathlib import Path
from typing import TYPE_CHECKING

from gillie.core.errors import GillieError, NotFound, TooLarge
from gillie.sources.mail import account, mailfiles
from gillie.sources.mail.reading import Copy, Mail
from gillie.text.mail import parsing, parts
from gillie.text.mail.head import Attachment

if TYPE_CHECKING:
    from gillie.sources.service import Sources


def named(mail: Mail, name: str) -> Attachment:
    """With no name, the only one."""
    known = mail.head.attachments
    found = [each for each in known if each.name.casefold() == name.strip().casefold()]
    if not name.strip() and len(mail.head.files) == 1:
        found = [each for each in known if not each.embedded]
    if not found:
        has = f"Choose one of: {', '.join(each.name for each in known)}." if known else "It has none."
        raise NotFound(f"That mail has no attachment {name[:80]}. {has}")
    return found[0]


async def contents(sources: "Sources", mail: Mail) -> dict[str, bytes]:
    """Of each attachment, by its name."""
    if mail.copies and min(each.size for each in mail.copies) > parts.LARGEST:
        raise TooLarge(f"That mail has over {parts.LARGEST // 10**6} MB: open it in a mail program.")
    for copy in mail.copies:
        raw = await (_fetched(sources, mail, copy) if account.is_account(mail.source) else _from_disk(copy))
        if raw and (found := await asyncio.to_thread(_attached, raw, mail)) is not None:
            return found
    raise GillieError("That mail has been moved or deleted since the last sync: search for it again.")


def _attached(raw: bytes, mail: Mail) -> dict[str, bytes] | None:
    """None if that is another message."""
    try:
        message, known = parts.parse(raw), mail.head
        head = parsing.head_of(message)
        if (head.message_id, head.subject, head.date) != (known.message_id, known.subject, known.date):
            return None
        # In the order of the cache, whose names a server may have spelled in its own way.
        pairs = zip(known.attachments, parts.files(message), strict=True)
        return {each.name: parts.content(file.part) for each, file in pairs}
    except (TooLarge, TypeError, ValueError):
        raise GillieError("That mail is too damaged to take apart: open it in a mail program.") from None


async def _fetched(sources: "Sources", mail: Mail, copy: Copy) -> bytes:
    async with account.connected(mail.source, await sources.secret(mail.source)) as client:
        if (await client.open(copy.folder)).get("UIDVALIDITY", 0) != copy.validity:
            return b""
        found = [each.get(b"BODY[]") async for each in client.fetch(str(copy.uid), "(UID BODY.PEEK[])")]
        return next(filter(None, found), b"")


async def _from_disk(copy: Copy) -> bytes:
    try:
        return await asyncio.to_thread(mailfiles.raw, Path(os.fsdecode(copy.folder)), copy.uid, copy.size)
    except OSError:
        return b""
