"""An IMAP account's folders, and what each is for."""

import contextlib
from typing import Any

from gillie.core.values import frozen
from gillie.text.mail import roles
from gillie.wire import imap
from gillie.wire.imap_words import readable


@frozen
class Folder:
    name: bytes  # the server's own
    title: str
    role: str


async def folders(client: imap.Imap) -> list[Folder]:
    """Those that hold mail of their own, the inbox first."""
    listed = [each for each in await client.run("LIST", b"", b"*") if each[0] == b"LIST" and len(each) > 3]
    flagged = {roles.by_flags(each[1]) for each in listed}
    found = [_folder(each, flagged) for each in listed if not _is_hollow(each[1])]
    if b"X-GM-EXT-1" in client.capabilities and "all" in flagged:  # its labels only repeat All Mail
        found = [each for each in found if each.role not in ("", "archive")]
    else:
        found = [each for each in found if each.role != "all"]
    return sorted(found, key=lambda each: (each.role != "inbox", each.role in roles.SET_ASIDE))


async def folder_for(client: imap.Imap, role: str) -> Folder:
    """It is made if there is none."""
    wanted = ("archive", "all") if role == "archive" else (role,)
    known = await folders(client)
    if found := [each for each in known if each.role in wanted]:
        return found[0]
    prefix = b""
    if b"NAMESPACE" in client.capabilities:
        spaces = [each[1] for each in await client.run("NAMESPACE") if each[0] == b"NAMESPACE"]
        prefix = spaces[0][0][0] if spaces and spaces[0] else b""
    name = prefix + role.title().encode()
    await client.run("CREATE", name)
    with contextlib.suppress(imap.Refused):
        await client.run("SUBSCRIBE", name)
    return Folder(name, role.title(), role)


def _folder(listed: list[Any], flagged: set[str]) -> Folder:
    _, flags, separator, name = listed[:4]
    name = name or b"NIL"
    title = readable(name).replace((separator or b"/").decode(errors="replace"), "/")
    named = roles.by_name(title)
    return Folder(name, title, roles.by_flags(flags) or (named if named not in flagged else ""))


def _is_hollow(flags: list[bytes]) -> bool:
    return any(
        each.lower() in (rb"\noselect", rb"\nonexistent", rb"\flagged", rb"\important") for each in flags
    )
