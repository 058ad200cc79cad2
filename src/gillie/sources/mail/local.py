"""Syncing mail that is in files. One that has not changed is not opened again."""

import os
from pathlib import Path

from gillie.core.records import well_formed
from gillie.sources.contract import SourceFault
from gillie.sources.job import Job
from gillie.sources.mail import mailfiles, storing
from gillie.sources.mail.storing import Read
from gillie.text.mail import parsing

BATCH = 250
NOT_MAIL = "it has no mail headers"


def check(job: Job) -> None:
    root = Path(job.source.location)
    if not root.exists():
        raise SourceFault("unavailable", f"{root} does not exist: check the path.")
    if root.is_dir():
        if not (next(mailfiles.found_in(root), None) or (root / "cur").is_dir() or not any(root.iterdir())):
            raise SourceFault(
                "malformed", f"{root} has no .eml files, mbox or Maildir: choose another folder."
            )
        return
    try:
        good = mailfiles.is_box(root) or parsing.is_mail(mailfiles.raw(root, 0, 100_000))
    except OSError as error:
        raise SourceFault("unavailable", f"{root} cannot be read ({error.strerror}).") from None
    if not good:
        why = mailfiles.UNREAD_FORMATS.get(root.suffix.lower(), f"{NOT_MAIL}: choose an .eml or mbox file")
        raise SourceFault("malformed", f"{root.name} is not read, since {why}.")


def sync(job: Job) -> int:
    root, cache = Path(job.source.location), job.cache
    if not root.is_dir():
        check(job)
    cache.solved()
    late, kept = bool(cache.note("listed")), []

    def missed(error: OSError) -> None:
        if error.filename == str(root):  # and what was read of it stays
            raise SourceFault("unavailable", f"{root} cannot be read ({error.strerror}).")
        cache.problem(f"the folder {Path(error.filename).name}", error.strerror or "it cannot be read")

    for path, title in mailfiles.found_in(root, missed):
        try:
            kept.append(_list(job, path, title, late))
        except OSError as error:
            cache.problem(well_formed(path.name), error.strerror or "it cannot be read")
        if len(kept) % 1_000 == 999:
            job.progress(f"a list of {len(kept):,} files")
    cache.set_note("listed", "yes")
    _read(job, set(kept))
    return storing.sweep(cache, kept)


def _list(job: Job, path: Path, title: str, late: bool) -> int:
    cache, status = job.cache, path.stat()
    stamp = f"{status.st_size} {status.st_mtime_ns}"
    query = "SELECT id, stamp FROM folders WHERE name = ? AND validity = 0"
    for number, known in cache.run(query, (os.fsencode(path),)):
        if known == stamp:
            return int(number)
    items = {}
    for each in mailfiles.items(path, title):
        items[each.offset] = each
        if len(items) % 1_000 == 0:
            job.progress(f"a list of {len(items):,} messages in {path.name}")
    with cache.transaction(durable=False):
        number = cache.value(
            "INSERT INTO folders (name, validity, title, role, stamp) VALUES (?1, 0, ?2, '', ?3) "
            "ON CONFLICT DO UPDATE SET stamp = ?3 RETURNING id",
            (os.fsencode(path), title, stamp),
        )
        for uid, *was in cache.run("SELECT uid, size, checksum FROM copies WHERE folder = ?", (number,)):
            if uid in items and was == [items[uid].size, items[uid].checksum]:
                del items[uid]
            else:
                cache.run("DELETE FROM copies WHERE folder = ? AND uid = ?", (number, uid))
        for each in items.values():
            row = (number, each.offset, each.role, each.size, each.unread, each.flagged, late, each.checksum)
            cache.run("INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", row)
    return int(number)


def _read(job: Job, kept: set[int]) -> None:
    cache = job.cache
    waiting = cache.run("SELECT folder, uid, size FROM copies WHERE message IS NULL ORDER BY 1, 2 DESC")
    total = cache.value("SELECT count(*) FROM copies")
    for start in range(0, len(waiting), BATCH):
        batch: list[Read | None] = []
        done = total - len(waiting) + start
        for each in waiting[start : start + BATCH]:
            if batch:  # a sign of life, in case they are slow to read
                job.progress(f"{done:,} of {total:,} messages")
            batch.append(_one(job, *each) if each[0] in kept else None)
        storing.store(job, list(filter(None, batch)))
        job.progress(f"{done + len(batch):,} of {total:,} messages")


def _one(job: Job, folder: int, offset: int, size: int) -> Read | None:
    path = Path(os.fsdecode(job.cache.value("SELECT name FROM folders WHERE id = ?", (folder,))))
    origin = well_formed(path.name) + f" at byte {offset:,}" * bool(offset)
    try:
        raw = mailfiles.raw(path, offset, size)
    except OSError as error:
        job.cache.problem(origin, error.strerror or "it cannot be read")
        return None
    if not parsing.is_mail(raw):
        job.cache.problem(origin, mailfiles.UNREAD_FORMATS.get(path.suffix.lower(), NOT_MAIL))
        return None
    own = str(path) if mailfiles.is_single(path) else ""
    return Read(folder, offset, origin, *parsing.read(raw), file=own)
