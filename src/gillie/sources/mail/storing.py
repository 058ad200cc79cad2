"""Putting messages in the cache, and taking out those that have no copy left."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from gillie.core.records import as_id
from gillie.core.values import frozen, lazy_pattern
from gillie.sources.cache import Cache
from gillie.sources.job import Job
from gillie.text.mail.head import Head
from gillie.text.terms import UNSPACED

TICKS = 256  # of `n` in a second
NEWS_DAYS = 30  # what came before that is old mail in a new place

_UNSPACED = lazy_pattern(f"[{UNSPACED}]")


@frozen
class Read:
    """One copy's message."""

    folder: int
    uid: int
    origin: str
    head: Head
    text: str
    came: float | None = None  # to the server
    file: str = ""  # one that was saved by itself stays a message of its own


def spaced(text: str) -> str:
    """For the index. In a script without spaces each character is a word, and a word is a phrase."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))


def store(job: Job, batch: Sequence[Read]) -> None:
    cache = job.cache
    with cache.transaction(durable=False):
        # The index is written in one piece only while the numbers rise.
        for read in sorted(batch, key=lambda each: _time(each, job.now)):
            name, place = _id(job, read), (read.folder, read.uid)
            if (number := cache.value("SELECT n FROM messages WHERE id = ?", (name,))) is None:
                number = _add(job, read, name)
                if job.now - (read.came or job.now) < NEWS_DAYS * 86_400:
                    cache.run(
                        "REPLACE INTO news SELECT ? FROM copies WHERE folder = ? AND uid = ? AND late "
                        "AND role NOT IN ('junk', 'trash', 'sent', 'drafts')",
                        (number, *place),
                    )
            cache.run("UPDATE copies SET message = ? WHERE folder = ? AND uid = ?", (number, *place))


def sweep(cache: Cache, kept: Iterable[int]) -> int:
    """At a sync's end, when a message that only moved has its new copy. Gives how many there are."""
    with cache.transaction(durable=False):
        for folder in {each for (each,) in cache.run("SELECT id FROM folders")}.difference(kept):
            cache.run(
                "DELETE FROM copies WHERE folder = ?; DELETE FROM folders WHERE id = ?", (folder, folder)
            )
        cache.run("DELETE FROM loose WHERE EXISTS (SELECT 1 FROM copies WHERE message = loose.message)")
        for table, column in (
            ("words", "rowid"),
            ("links", "message"),
            ("news", "message"),
            ("messages", "n"),
        ):
            cache.run(f"DELETE FROM {table} WHERE {column} IN loose")
        cache.run("DELETE FROM loose")
    return int(cache.value("SELECT count(*) FROM messages"))


def _time(read: Read, now: float) -> int:
    """Spam that is dated years ahead must not stay on top."""
    latest = read.came + 86_400 if read.came else now
    return max(int(min(read.head.date or read.came or 0, latest)), 0)


def _id(job: Job, read: Read) -> str:
    """By content, so it outlasts a move and new UIDs, and a stranger cannot hide a mail by its Message-ID."""
    head = read.head
    same = [job.source.location, job.source.user, read.file, head.message_id, head.subject, str(head.date)]
    same += [*map(str, (head.sender, *head.to, *head.cc, *head.attachments)), " ".join(read.text.split())]
    digest = hashlib.sha256("\0".join(same).encode(errors="replace")).digest()
    return "mail-" + as_id(digest[:10])


def _add(job: Job, read: Read, name: str) -> int:
    cache, head = job.cache, read.head
    first = _time(read, job.now) * TICKS
    number = first + (cache.value("SELECT count(*) FROM messages WHERE n BETWEEN ?1 AND ?1 + 255", (first,)))
    while cache.value("SELECT 1 FROM messages WHERE n = ?", (number,)):
        number = cache.value("SELECT max(n) + 1 FROM messages WHERE n < ?", (number + 1_000,))
    cache.run(
        "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (number, name, head.sent_as, read.origin, head.date, job.now, _dumped(head), read.text),
    )
    columns = (
        head.subject,
        str(head.sender),
        " ".join(map(str, (*head.to, *head.cc))),
        " ".join((*head.files, re.sub(r"https?://([^\s/]+)\S*", r"\1", read.text))),
    )
    cache.run(
        "INSERT INTO words (rowid, subject, sender, recipients, body, marks) VALUES (?, ?, ?, ?, ?, ?)",
        (number, *map(spaced, columns), "bulk " * head.bulk + "attachment" * bool(head.files)),
    )
    for each in filter(None, (head.message_id, *head.references)):
        key = int.from_bytes(hashlib.sha256(each.encode(errors="replace")).digest()[:7])
        cache.run("REPLACE INTO links VALUES (?, ?)", (key, number))
    return int(number)


def _dumped(head: Head) -> str:
    return head.model_dump_json(exclude_defaults=True)
