"""Finding mail in the caches. Nothing here touches the network."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple
from zoneinfo import ZoneInfo

from gillie.core.errors import NotFound
from gillie.core.records import Json
from gillie.core.values import frozen
from gillie.core.words import brief
from gillie.sources.cache import Cache
from gillie.sources.contract import Source
from gillie.sources.mail import query
from gillie.text.mail.head import Head

if TYPE_CHECKING:
    from gillie.sources.service import Sources

LONGEST_THREAD = 200
MOST_NAMESAKES = 3

Relation = Literal["to_me", "copied", "from_me", "bulk", "other"]

_THREAD = """
WITH RECURSIVE thread (n) AS (
    SELECT ?1 UNION
    SELECT theirs.message FROM thread JOIN links ours ON ours.message = n JOIN links theirs USING (key)
    ORDER BY 1 DESC LIMIT ?2
)
SELECT n FROM thread ORDER BY n
"""


class Copy(NamedTuple):
    folder: bytes  # its name on the server, or the file's path
    validity: int
    title: str
    role: str
    uid: int
    size: int
    unread: bool
    flagged: bool


@frozen
class Mail:
    id: str
    number: int  # rises with its time
    source: Source
    head: Head
    text: str
    relation: Relation
    copies: tuple[Copy, ...]
    origin: str
    seen: float

    @property
    def unread(self) -> bool:
        return any(each.unread for each in self.copies)

    @property
    def flagged(self) -> bool:
        return any(each.flagged for each in self.copies)

    @property
    def roles(self) -> set[str]:
        return {each.role for each in self.copies}

    def snippet(self, width: int = 160) -> str:
        return brief(re.sub(r"(?m)^>.*|\(https?://\S*\)|https?://\S{40,}", "", self.text[:5_000]), width)

    def row(self, zone: ZoneInfo) -> Json:
        """For a list or a card."""
        head, time = self.head, self.head.time(zone)
        return {
            "id": self.id,
            "subject": head.subject,
            "from": str(head.sender),
            "date": time.isoformat(timespec="seconds") if time else None,
            "to": list(map(str, head.to)),
            "cc": list(map(str, head.cc)),
            "relation": self.relation,
            "snippet": self.snippet(),
            "unread": self.unread,
            "flagged": self.flagged,
            "attachments": head.files,
            "folders": sorted({each.title for each in self.copies if each.title}),
            "source": self.source.name,
            "flaw": head.flaw,
        }


def parse(sources: "Sources", text: str) -> query.Query:
    def addresses_of(name: str) -> Sequence[str]:
        if name.lower() == "me":
            return sources.addresses()
        if "@" in name or not sources.all("contacts"):
            return ()
        from gillie.sources.contacts import reading as contacts

        people = [each for each in contacts.search(sources, name) if each.answers_to(name)]
        return [way.value for each in people for way in each.emails] if len(people) <= MOST_NAMESAKES else ()

    return query.parse(text, datetime.fromtimestamp(sources.journal.now(), sources.zone()), addresses_of)


def search(sources: "Sources", asked: query.Query, limit: int) -> list[Mail]:
    """The newest first, over all mail sources."""
    return _selected(sources, *asked.sql(limit))[:limit]


def get(sources: "Sources", name: str) -> Mail:
    if found := _selected(sources, "SELECT n FROM messages WHERE id = ?", (name.strip().lower(),)):
        return found[0]
    raise NotFound(f"There is no mail with the id {brief(name, 30)}: search for it, and copy its id.")


def with_message_id(sources: "Sources", message_id: str) -> list[Mail]:
    return _selected(sources, "SELECT n FROM messages WHERE message_id = ?", (message_id,))


def thread(sources: "Sources", mail: Mail) -> list[Mail]:
    """In its account, the oldest first."""
    with sources.cache(mail.source) as cache:
        numbers = [each for (each,) in cache.run(_THREAD, (mail.number, LONGEST_THREAD))]
        return loaded(cache, mail.source, numbers, sources.addresses())


def loaded(cache: Cache, source: Source, numbers: Sequence[int], mine: Collection[str]) -> list[Mail]:
    found = []
    for number in numbers:
        copies = cache.run(
            "SELECT name, validity, title, copies.role, uid, size, unread, flagged "
            "FROM copies JOIN folders ON id = folder WHERE message = ? ORDER BY id DESC",
            (number,),
        )
        for name, written, text, origin, seen in cache.run(
            "SELECT id, head, text, origin, seen FROM messages WHERE n = ?", (number,)
        ):
            head, places = Head.model_validate_json(written), tuple(Copy(*each) for each in copies)
            found.append(
                Mail(name, number, source, head, text, _relation(head, places, mine), places, origin, seen)
            )
    return found


def _selected(sources: "Sources", sql: str, values: Sequence[object]) -> list[Mail]:
    found, mine = [], sources.addresses()
    for source in sources.all("mail"):
        with sources.cache(source) as cache:
            found += loaded(cache, source, [each for (each,) in cache.run(sql, values)], mine)
    return sorted(found, key=lambda each: -each.number)


def _relation(head: Head, copies: Sequence[Copy], mine: Collection[str]) -> Relation:
    """Worked out when read, so that an address that is added later counts for old mail too."""
    roles = {each.role for each in copies}
    if roles & {"sent", "drafts"} or (head.sender.address.casefold() in mine and "junk" not in roles):
        return "from_me"
    if head.bulk:
        return "bulk"
    if any(each.address.casefold() in mine for each in head.to):
        return "to_me"
    return "copied" if any(each.address.casefold() in mine for each in head.cc) else "other"
