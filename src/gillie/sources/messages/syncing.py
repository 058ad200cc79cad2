"""Reading the exports that are new or changed, and finding out who the owner is in them."""

import contextlib
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO
from zoneinfo import ZoneInfo

from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import well_formed
from gillie.sources import places
from gillie.sources.contract import SourceFault
from gillie.sources.job import Job
from gillie.sources.messages import live, telegram, whatsapp
from gillie.sources.messages.exports import Piece, Said, who_is
from gillie.sources.messages.storing import Storing
from gillie.text.decoding import decode, detect_encoding

MOST_TEXT = 50_000_000  # bytes of a WhatsApp chat
MOST_JSON = 10_000_000_000  # and of a Telegram export, which is streamed
SUFFIXES = (".json", ".txt", ".zip")

_AS_JSON = "Telegram's HTML is not read: export again, and choose the format JSON."
_ATTACHMENT = r"(?:^|/)(?:chats/chat_\d+/.*|files/[^/]*|\d{8}-[^/]*|DOC-\d{8}-WA[^/]*)$"


def check(job: Job) -> None:
    if live.is_live(job.source):
        return
    faults = []
    for name, path in _exports(job).items():
        try:
            next((piece for piece in _pieces(job, path) if isinstance(piece, Said)), None)
        except (GillieError, OSError) as error:
            faults.append(f"{name}: {error}")
        else:
            return
    as_html = any(Path(job.source.location).glob("*.html"))
    none = (
        _AS_JSON if as_html else "That folder has no export of Telegram's (.json) or WhatsApp's (.txt, .zip)."
    )
    raise SourceFault("malformed", " ".join(faults[:3]) or none)


def sync(job: Job) -> int:
    if live.is_live(job.source):  # its channel fills it, so it is as fresh as that has lately listened
        job.as_of = float(job.cache.note(live.HEARD) or 0) or None
        return int(job.cache.value("SELECT count(*) FROM messages"))
    cache, found = job.cache, _exports(job)

    def read(name: str, path: Path) -> None:
        cache.set_note("identified", "")
        Storing(job, name).store(_pieces(job, path))

    def forget(name: str) -> None:
        cache.set_note("identified", "")
        for table in ("messages", "selves", "exports"):
            cache.run(f"DELETE FROM {table} WHERE file = ?", (name,))

    if any(name[5:] not in found for (name,) in cache.run("SELECT name FROM notes WHERE name GLOB 'file *'")):
        cache.run("UPDATE notes SET value = '' WHERE name GLOB 'file *'")  # the others may have its messages
    places.read_changed(job, found, read, forget)
    if not cache.note("identified"):
        _identify(job)
    job.as_of = max((path.stat().st_mtime for path in found.values() if path.exists()), default=None)
    return int(cache.value("SELECT count(*) FROM messages"))


def _exports(job: Job) -> dict[str, Path]:
    """Without the files that were sent in the chats."""
    found = places.files(job.source.location, SUFFIXES)
    exports = {
        name: path for name, path in found.items() if not re.search(_ATTACHMENT, name) or _is_chat(name)
    }
    return exports or found


def _is_chat(name: str) -> bool:
    return (
        re.search(r"(?i)(?:^|/)(?:_chat\.txt|result\.json|[^/]*whatsapp[^/]*\.(?:txt|zip))$", name)
        is not None
    )


def _pieces(job: Job, path: Path) -> Iterator[Piece]:
    zone = ZoneInfo(job.source.options.get("zone", job.zone.key))
    with _opened(path) as (file, size, title):
        start = file.read(65_536)
        encoding = detect_encoding(start)
        opening = start[:200].decode(encoding, errors="replace").lstrip("\ufeff \t\r\n")
        if opening.lower().startswith(("<!doctype html", "<html")):
            raise GillieError(_AS_JSON)
        if size > (most := MOST_JSON if opening.startswith("{") else MOST_TEXT):
            raise TooLarge(f"It is larger than {most // 10**6:,} MB: export fewer chats, or a shorter time.")
        if opening.startswith("{"):
            file.seek(0)
            yield from telegram.read(io.TextIOWrapper(file, encoding, errors="replace"), zone)
        else:
            whatsapp.require_chat(decode(start))
            text = decode(start + file.read(MOST_TEXT))
            yield from whatsapp.read(text, well_formed(title), job.source.options, zone, job.now)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[bytes], int, str]]:
    """The export, its size and the name that it was saved under. Nothing is unpacked to the disk."""
    with path.open("rb") as file:
        if file.peek(4)[:4] != b"PK\x03\x04":
            yield file, path.stat().st_size, path.parent.name if path.stem == "_chat" else path.stem
            return
        try:
            with zipfile.ZipFile(file) as archive:
                member = _member(archive)
                inner = PurePosixPath(member.filename)
                title = (inner.parent.name or path.stem) if inner.stem == "_chat" else inner.stem
                with archive.open(member) as content:
                    yield content, member.file_size, title
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError):
            raise GillieError("The archive is damaged, cut off or locked: export it again.") from None


def _member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [each for each in archive.infolist() if not re.search(r"(?:^|/)(?:\.|__MACOSX)", each.filename)]
    texts = [each for each in members if each.filename.lower().endswith((".txt", ".json"))]
    chats = [each for each in texts if each.filename == "_chat.txt"]
    chats = chats or [each for each in texts if _is_chat(each.filename)] or texts
    if len(chats) != 1:
        held = "several chats: unpack it, and add the folder" if chats else "no exported chat"
        raise GillieError(f"The archive holds {held}.")
    return chats[0]


def _identify(job: Job) -> None:
    cache = job.cache
    names = [name.strip() for name in job.source.options.get("me", "").split(",") if name.strip()]
    with cache.transaction(durable=False):
        cache.run("DELETE FROM selves WHERE file = ''")
        cache.run("DELETE FROM chats WHERE NOT EXISTS (SELECT 1 FROM messages WHERE chat = chats.chat)")
        writers = cache.run("SELECT DISTINCT chat, sender, who FROM messages")
        shown = {who for (who,) in cache.run("SELECT who FROM selves")}
        selves = {who_is(service, name) for name in names for service in (whatsapp.SERVICE, telegram.SERVICE)}
        # Anybody can take the owner's name in Telegram, so it counts only where no export gave the number.
        if not any(who.startswith(telegram.SERVICE) for who in shown):
            selves |= {who for _, sender, who in writers if who_is(telegram.SERVICE, sender) in selves}
        for who in selves:
            cache.run("INSERT INTO selves VALUES (?, '')", (who,))
        wrote_in = {chat for chat, _, who in writers if who in shown or who in selves}
        services = {who.partition(":")[0] for who in shown | selves}
        for chat, service, kind in cache.run("SELECT chat, service, kind FROM chats"):
            known = chat in wrote_in or (service in services and kind != "pair")
            cache.run("UPDATE chats SET owner_known = ? WHERE chat = ?", (known, chat))
        superseded = "SELECT file FROM exports EXCEPT SELECT DISTINCT file FROM messages"
        for (file,) in cache.run(superseded):
            cache.run("DELETE FROM problems WHERE origin BETWEEN ?1 || ', ' AND ?1 || ',!'", (file,))
        cache.set_note("identified", "yes")
