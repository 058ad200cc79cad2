"""A search as people type it. Its words reach the index only between quotes, never as syntax."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from typing import Any

from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import well_formed
from gillie.sources.mail.storing import TICKS, spaced
from gillie.text.terms import STOP_WORDS

LONGEST = 1_000

_TERM = (
    r"(?i)(?P<minus>(?<!\S)-)?(?:(?P<key>from|to|cc|subject|is|has|in|after|since|before|on)[:：] ?)?"
    r"(?:[\"“](?P<phrase>[^\"”]*)[\"”]|(?P<word>\S+))"
)
_COLUMNS = {"from": "sender", "to": "recipients", "cc": "recipients", "subject": "subject"}
_ANYWHERE = "{subject sender recipients body}"
_FLAGS = {
    "unread": "unread",
    "new": "unread",
    "read": "NOT unread",
    "flagged": "flagged",
    "starred": "flagged",
}
_MARKS = {"bulk": "bulk", "attachment": "attachment", "attachments": "attachment"}
_ROLES = {"spam": "junk", "draft": "drafts", "bin": "trash", "archive": "all"}


@dataclass
class Query:
    wanted: list[str] = field(default_factory=list)  # for the index; all must hold
    words: list[str] = field(default_factory=list)  # the plain ones among them, less the commonest
    unwanted: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # conditions on a copy
    place: str = ""
    avoided: list[str] = field(default_factory=list)  # places
    start: int = 0
    end: int = 1 << 62

    def loosened(self) -> "Query | None":
        """For a mail that has any of the plain words."""
        plain = [each for each in self.wanted if each.startswith(f"({_ANYWHERE}")]
        if len(plain) < 2 or not self.words:
            return None
        wanted = [*(each for each in self.wanted if each not in plain), f"({' OR '.join(self.words)})"]
        return replace(self, wanted=wanted, words=[])

    def sql(self, limit: int) -> tuple[str, list[Any]]:
        """Gives the numbers of the newest that match."""
        values: list[Any] = [self.start, self.end, limit]
        where = list(self.flags)
        if not self.place:
            where.append("role NOT IN ('junk', 'trash')")
        elif self.place not in ("anywhere", "all"):
            where.append(_in(self.place, values))
        # At Gmail, the archive is all that is not in the inbox.
        for place in (*self.avoided, *["inbox"] * (self.place == "archive")):
            where.append(
                f"NOT EXISTS (SELECT 1 FROM copies o WHERE o.message = c.message AND {_in(place, values)})"
            )
        unwanted = " OR ".join(self.unwanted)
        if self.wanted:
            values.append(f"({' AND '.join(self.wanted)})" + f" NOT ({unwanted})" * bool(unwanted))
            copy = " AND ".join(["message = words.rowid", *where])
            return (
                f"SELECT rowid FROM words WHERE words MATCH ?{len(values)} AND rowid >= ?1 AND rowid < ?2 "
                f"AND EXISTS (SELECT 1 FROM copies c WHERE {copy}) ORDER BY rowid DESC LIMIT ?3"
            ), values
        if unwanted:
            values.append(unwanted)
            where.append(f"message NOT IN (SELECT rowid FROM words WHERE words MATCH ?{len(values)})")
        copy = " AND ".join(["message >= ?1 AND message < ?2", *where])
        return f"SELECT DISTINCT message FROM copies c WHERE {copy} ORDER BY message DESC LIMIT ?3", values


def _in(place: str, values: list[Any]) -> str:
    values += [_ROLES.get(place, place), place]
    role, name = f"?{len(values) - 1}", f"?{len(values)}"
    titled = f"SELECT id FROM folders WHERE title = {name} COLLATE NOCASE"
    return f"(role IN ({name}, {role}) OR folder IN ({titled}))"


def parse(text: str, now: datetime, addresses_of: Callable[[str], Sequence[str]]) -> Query:
    """`addresses_of` gives those of "me", or of a name in the contacts."""
    if len(text) > LONGEST:
        raise TooLarge(f"A search may have {LONGEST:,} characters: shorten it.")
    query, either, joinable = Query(), False, True
    for term in re.finditer(_TERM, well_formed(text).replace("\0", " ")):
        key, value = (term["key"] or "").lower(), term["phrase"] or term["word"] or ""
        dated = key in ("after", "since", "before", "on")
        worded = not (
            term["minus"] or dated or key == "in" or (key in ("is", "has") and value.lower() in _FLAGS)
        )
        if (either and not worded) or (term[0] == "OR" and not joinable):
            raise GillieError("OR joins only words, senders, recipients and subjects: search twice.")
        joinable = worded
        if term[0] in ("OR", "AND") and term.start():
            either = term[0] == "OR" and bool(query.wanted)
        elif dated and term["minus"]:
            raise GillieError("A date takes no - in front: write before: or after:.")
        elif dated:
            _bound(query, key, value, now)
        elif key == "in" and term["minus"]:
            query.avoided.append(value.lower())
        elif key == "in":
            query.place = value.lower()
        elif key in ("is", "has") and value.lower() in _FLAGS:
            query.flags.append(f"{'NOT ' * bool(term['minus'])}({_FLAGS[value.lower()]})")
        elif term["minus"]:
            query.unwanted.append(_expression(key, value, addresses_of))
        elif value != "*":
            expression = _expression(key, value, addresses_of)
            query.wanted.append(f"({query.wanted.pop()} OR {expression})" if either else expression)
            query.words += [expression] * (not key and value.lower().strip("?.,") not in STOP_WORDS)
            either = False
    # The index passes over a phrase of no words only among others.
    query.wanted = [each for each in query.wanted if '""' not in each] or query.wanted
    return query


def _expression(key: str, value: str, addresses_of: Callable[[str], Sequence[str]]) -> str:
    if key in ("is", "has"):
        if value.lower() not in _MARKS:
            raise GillieError(
                f"{key}:{value[:30]} is no filter: "
                "write is:unread, is:read, is:flagged, is:bulk or has:attachment."
            )
        return f"marks : {_MARKS[value.lower()]}"
    column = _COLUMNS.get(key, _ANYWHERE)
    me = value.lower() == "me"
    known = addresses_of(value) if key != "subject" and (key or not me) else ()
    choices = [f"{column} : {_phrase(value)}"] * (not (me and known))
    choices += [f"{_COLUMNS.get(key, 'sender')} : {_phrase(each)}" for each in known]
    return f"({' OR '.join(choices)})"


def _phrase(text: str) -> str:
    bare = spaced(text).replace('"', " ") if any(map(str.isalnum, text)) else ""
    return f'"{bare}"' + " *" * (text.endswith("*") and bool(bare))


def _bound(query: Query, key: str, value: str, now: datetime) -> None:
    from gillie.times import periods

    first, last = periods.span(value, now, lean="past")
    start = int(datetime.combine(first, time.min, now.tzinfo).timestamp()) * TICKS
    end = int(datetime.combine(last, time(23, 59, 59, fold=1), now.tzinfo).timestamp() + 1) * TICKS
    if key != "before":
        query.start = max(query.start, start)
    if key in ("before", "on"):
        query.end = min(query.end, start if key == "before" else end)
