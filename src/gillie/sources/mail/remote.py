"""Syncing an IMAP account. Folders are opened read-only and bodies only peeked at, so nothing changes there.

First each folder's copies are listed, and then those that are new are read, the newest first.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from gillie.sources.contract import SourceFault
from gillie.sources.job import Job
from gillie.sources.mail import account, outline, storing
from gillie.sources.mail.sending import copies
from gillie.sources.mail.storing import Read
from gillie.text.mail import parsing
from gillie.text.mail.headers import moment
from gillie.wire import imap_folders
from gillie.wire.imap import Imap, Refused
from gillie.wire.imap_folders import Folder
from gillie.wire.imap_words import uid_set

WHOLE = 200_000  # bytes, up to which a message is fetched whole
BATCH, BATCH_BYTES = 250, 5_000_000
LISTED_AT_ONCE = 2_000
MOST_FOLDERS = 2_000
MOST_HANG_UPS = 10  # in a row, after which the rest of a folder waits for the next sync

_LISTING = (
    "INSERT INTO copies (folder, uid, role, size, unread, flagged, late) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) "
    "ON CONFLICT DO UPDATE SET role = ?3, unread = ?5, flagged = ?6 "
    "WHERE (role, unread, flagged) != (?3, ?5, ?6)"
)


async def check(job: Job) -> None:
    async with account.connected(job.source, job.secret) as client:
        await _Sync(job, client).open(Folder(b"INBOX", "INBOX", "inbox"))


async def sync(job: Job) -> int:
    async with account.connected(job.source, job.secret) as client:
        if job.source.writable:
            await copies.file_all(client, job.cache, job.now)
        return await _Sync(job, client).run()


class _Sync:
    def __init__(self, job: Job, client: Imap) -> None:
        self._job, self._cache, self._client = job, job.cache, client
        self._late = bool(job.cache.note("listed"))  # what is listed from now on is new mail
        self._done = self._total = 0

    async def run(self) -> int:
        cache, folders = self._cache, await imap_folders.folders(self._client)
        if len(folders) > MOST_FOLDERS:
            raise SourceFault(
                "malformed", f"It has over {MOST_FOLDERS:,} folders, which is too many to sync."
            )
        cache.solved()
        listed: dict[int, Folder] = {}
        kept: list[int] = []
        for folder in folders:
            try:
                async with self._client.surviving():
                    listed[await self._list(folder)] = folder
            except Refused as refusal:
                cache.problem(f"the folder {folder.title}", str(refusal))
                kept += [
                    each for (each,) in cache.run("SELECT id FROM folders WHERE name = ?", (folder.name,))
                ]
        cache.set_note("listed", "yes")
        [(self._done, self._total)] = cache.run("SELECT count(message), count(*) FROM copies")
        for number, folder in listed.items():
            try:
                await self._read(number, folder)
            except Refused as refusal:
                cache.problem(f"the folder {folder.title}", str(refusal))
        return storing.sweep(cache, [*listed, *kept])

    async def open(self, folder: Folder) -> dict[str, int]:
        try:
            return await self._client.open(folder.name)
        except Refused as refusal:
            if b"unsafe login" in refusal.said.lower():
                advice = account.login(self._job.source, "").advice
                raise SourceFault("unauthorized", f"{refusal} {advice}") from None
            raise

    async def _list(self, folder: Folder) -> int:
        cache = self._cache
        now = await self.open(folder)
        [(number, modseq)] = cache.run(
            "INSERT INTO folders (name, validity, title, role) VALUES (?1, ?2, ?3, ?4) ON CONFLICT "
            "DO UPDATE SET modseq = iif(role = ?4, modseq, 0), role = ?4 RETURNING id, modseq",
            (folder.name, now.get("UIDVALIDITY", 0), folder.title, folder.role),
        )
        exists, highest = now.get("EXISTS", 0), now.get("HIGHESTMODSEQ", 0)
        if 0 < modseq < highest and exists:
            await self._note(number, folder, f" (CHANGEDSINCE {modseq})")
        # What has changed says nothing of what has gone, which only the count betrays.
        if not 0 < modseq <= highest or exists != self._count(number):
            there = await self._note(number, folder, "") if exists else set()
            with cache.transaction(durable=False):
                for (uid,) in cache.run("SELECT uid FROM copies WHERE folder = ?", (number,)):
                    if uid not in there:
                        cache.run("DELETE FROM copies WHERE folder = ? AND uid = ?", (number, uid))
        cache.run("UPDATE folders SET modseq = ? WHERE id = ?", (highest, number))
        return int(number)

    def _count(self, number: int) -> int:
        return int(self._cache.value("SELECT count(*) FROM copies WHERE folder = ?", (number,)))

    async def _note(self, number: int, folder: Folder, since: str) -> set[int]:
        try:
            async with self._client.surviving():
                return await self._listing(number, folder, f"(UID FLAGS RFC822.SIZE){since}")
        except Refused:  # a message that it cannot read has no size
            return await self._listing(number, folder, f"(UID FLAGS){since}")

    async def _listing(self, number: int, folder: Folder, items: str) -> set[int]:
        there: set[int] = set()
        rows: list[tuple[Any, ...]] = []
        async for item in self._client.fetch("1:*", items):
            uid, flags = int(item[b"UID"]), {each.lower() for each in item.get(b"FLAGS") or ()}
            role = "trash" if rb"\deleted" in flags else folder.role
            marks = (rb"\seen" not in flags, rb"\flagged" in flags)
            rows.append((number, uid, role, int(item.get(b"RFC822.SIZE") or 0), *marks, self._late))
            there.add(uid)
            if len(rows) == LISTED_AT_ONCE:
                self._keep(rows)
                self._job.progress(f"a list of {len(there):,} messages in {folder.title}")
        self._keep(rows)
        return there

    def _keep(self, rows: list[tuple[Any, ...]]) -> None:
        with self._cache.transaction(durable=False):
            while rows:
                self._cache.run(_LISTING, rows.pop())

    async def _read(self, number: int, folder: Folder) -> None:
        query = "SELECT uid, size FROM copies WHERE folder = ? AND message IS NULL ORDER BY uid DESC"
        if not (waiting := self._cache.run(query, (number,))):
            return
        validity = self._cache.value("SELECT validity FROM folders WHERE id = ?", (number,))
        if (await self.open(folder)).get("UIDVALIDITY", 0) != validity:
            raise SourceFault("unavailable", f"{folder.title} changed during the sync, which starts again.")
        self._client.hang_ups = 0
        for batch in _batches(waiting):
            read = await self._fetch(number, folder, batch)
            storing.store(self._job, read)
            if missing := {uid for uid, _ in batch} - {each.uid for each in read}:
                await self._account_for(number, folder, missing)
            self._done += len(batch)
            self._tell()
            if self._client.hang_ups >= MOST_HANG_UPS:
                raise Refused(self._client.server, b"it keeps breaking off")

    def _tell(self) -> None:
        self._job.progress(f"{self._done:,} of {self._total:,} messages")

    async def _fetch(self, number: int, folder: Folder, batch: Sequence[tuple[int, int]]) -> list[Read]:
        found, left = [], dict(batch)
        self._tell()
        try:
            async with self._client.surviving():
                if batch[0][1] > WHOLE:
                    found = await self._fetch_outline(number, folder, batch[0][0])
                else:
                    async for item in self._client.fetch(uid_set(left), "(UID INTERNALDATE BODY.PEEK[])"):
                        if (raw := item.get(b"BODY[]")) is not None and (uid := int(item[b"UID"])) in left:
                            came = _came(item.get(b"INTERNALDATE"))
                            found.append(Read(number, uid, f"{folder.title} {uid}", *parsing.read(raw), came))
                            del left[uid]
                            self._tell()
            self._client.hang_ups = 0
        except Refused:  # one bad message ends the whole command
            for each in left.items() if len(batch) > 1 else ():
                if self._client.hang_ups < MOST_HANG_UPS:
                    found += await self._fetch(number, folder, [each])
        return found

    async def _fetch_outline(self, number: int, folder: Folder, uid: int) -> list[Read]:
        try:
            if not (found := await outline.fetch(self._client, uid)):
                return []
            read, came = parsing.read_parsed(found[0]), found[1]
        except ValueError:
            items = f"(UID INTERNALDATE BODY.PEEK[]<0.{WHOLE}>)"
            if not (
                start := [each async for each in self._client.fetch(str(uid), items) if b"BODY[]" in each]
            ):
                return []
            (head, text), came = parsing.read(start[0][b"BODY[]"] or b""), start[0].get(b"INTERNALDATE")
            read = head.model_copy(update={"flaw": head.flaw or "Only its start could be read."}), text
        return [Read(number, uid, f"{folder.title} {uid}", *read, _came(came))]

    async def _account_for(self, number: int, folder: Folder, uids: set[int]) -> None:
        """Those that gave nothing were deleted meanwhile, or are tried again at the next sync."""
        there = {int(each[b"UID"]) async for each in self._client.fetch(uid_set(uids), "(UID)")}
        for uid in uids:
            if uid in there:
                self._cache.problem(f"message {uid} in {folder.title}", "the server does not hand it over")
            else:
                self._cache.run("DELETE FROM copies WHERE folder = ? AND uid = ?", (number, uid))


def _batches(waiting: Sequence[tuple[int, int]]) -> Iterator[list[tuple[int, int]]]:
    """A big message is one by itself."""
    batch, total = [], 0
    for uid, size in waiting:
        if size > WHOLE:
            yield [(uid, size)]
            continue
        batch.append((uid, size))
        if (total := total + size) >= BATCH_BYTES or len(batch) == BATCH:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _came(stamp: bytes | None) -> float | None:
    return moment(re.sub(r"-(\w{3})-", r" \1 ", (stamp or b"").decode(errors="replace")))
