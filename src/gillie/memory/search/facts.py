"""Weighing the facts in force."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import field
from datetime import datetime

from gillie.core.values import frozen
from gillie.journal.database import Database
from gillie.memory import wording
from gillie.memory.search.index import Index, all_of
from gillie.memory.search.query import OTHER_NAME, Query, Term
from gillie.memory.search.scores import Candidate
from gillie.memory.search.tables import FACTS
from gillie.memory.search.vectors import Likeness

SEEDS = 60
UNUSED_DAYS = 90

_UNUSED = 0.88  # an unused line of the owner's still outranks a model's
_LIKE_A_MESSAGE = 0.6  # what a message with all the words comes to
_AHEAD_OF_MESSAGES = 1.7


@frozen
class Fact:
    position: int
    note: str
    time: float
    length: int
    tokens: str
    standing: float
    shares: dict[str, float] = field(default_factory=dict)  # how much it has of each term, by its token


def matching(db: Database, terms: Sequence[Term], limit: int) -> list[int]:
    """The positions of the facts that have most of the terms, and of those in the notes that these name."""
    found = Index(db, FACTS).best([(term.match(), term.weight) for term in terms], limit)
    notes = dict.fromkeys(
        note for term in sorted(terms, key=lambda term: len(term.notes)) for note in term.notes
    )
    query = "SELECT position FROM json_each(?) CROSS JOIN search_facts ON note = value LIMIT ?"
    return found + [position for (position,) in db.run(query, (json.dumps(list(notes)), 5 * limit))]


def load(db: Database, positions: Iterable[int], terms: Sequence[Term], now: datetime) -> list[Fact]:
    """Those of them that have not expired."""
    rows = db.run(
        "SELECT fact.position, fact.note, time, length, tokens, trust * iif(used < ?, ?, 1) "
        "FROM search_facts fact JOIN memory_lines ON id = line "
        "WHERE fact.position IN (SELECT value FROM json_each(?)) AND until >= ?",
        (now.timestamp() - UNUSED_DAYS * 86_400, _UNUSED, json.dumps(list(positions)), str(now.date())),
    )
    facts = [Fact(*row) for row in rows]
    held = [set(fact.tokens.split()) for fact in facts]
    for term in terms:
        forms = term.forms.keys() | term.names
        for fact, tokens in zip(facts, held, strict=True):
            if fact.note in term.notes:
                fact.shares[term.token] = 1
            elif not forms.isdisjoint(tokens) and (share := _share(term, fact.note, tokens)):
                fact.shares[term.token] = share
    return facts


def _share(term: Term, note: str, tokens: set[str]) -> float:
    own = max((share for form, share in term.forms.items() if form in tokens), default=0)
    a_namesake = term.notes and note.startswith(wording.PEOPLE)
    return own if a_namesake or term.names.isdisjoint(tokens) else max(own, OTHER_NAME)


def candidates(
    db: Database, query: Query, likeness: Likeness | None, limit: int, now: datetime
) -> list[Candidate]:
    positions = matching(db, query.terms, max(SEEDS, limit)) + (
        likeness.nearest(facts=True) if likeness else []
    )
    if period := query.period:
        noted = "SELECT position FROM search_facts WHERE time >= ? AND time < ? ORDER BY time DESC LIMIT ?"
        positions += [position for (position,) in db.run(noted, (period.start, period.end, limit))]
        positions += Index(db, FACTS).newest(all_of(period.written), limit) if period.written else []
    weighed = [_candidate(fact, query) for fact in load(db, positions, query.terms, now)]
    if likeness:
        likeness.weigh(weighed)
    return weighed


def _candidate(fact: Fact, query: Query) -> Candidate:
    """A fact with all the words is ahead of any message. One with a few of them is not."""
    whole = sum(term.weight for term in query.terms)
    had = sum(term.weight * fact.shares.get(term.token, 0) for term in query.terms)
    covered = sum(term.weight for term in query.terms if term.token in fact.shares) / (whole or 1)
    words = _LIKE_A_MESSAGE * had * math.sqrt(covered) / (1 + fact.length / 400)
    nearness = query.period.nearness(fact.time, fact.tokens) if query.period else 0
    standing = _AHEAD_OF_MESSAGES * fact.standing
    return Candidate(fact.position, fact.time, words, 0, nearness, standing, nearness >= 1)
