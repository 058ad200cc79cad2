"""Weighing the facts in force."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from gillie.journal.database import Database
from gillie.memory import wording
from gillie.memory.search.index import Index, all_of
from gillie.memory.search.query import OTHER_NAME, Query, Term
from gillie.memory.search.scores import Candidate
from gillie.memory.search.tables import FACTS
from gillie.memory.search.vectors import Likeness

SEEDS = 150
UNUSED_DAYS = 90

_UNUSED = 0.88  # an unused line of the owner's still outranks a model's
_LIKE_A_MESSAGE = 0.6  # what a message with all the words comes to
_AHEAD_OF_MESSAGES = 1.7


@dataclass(frozen=True, slots=True)
class Fact:
    position: int
    note: str
    time: float
    length: int
    tokens: str
    standing: float

    def share(self, term: Term) -> float:
        """How much of the term it has."""
        if self.note in term.notes:
            return 1
        own = max((share for form, share in term.forms.items() if f" {form} " in self.tokens), default=0)
        a_namesake = term.notes and self.note.startswith(wording.PEOPLE)
        named = not a_namesake and any(f" {name} " in self.tokens for name in term.names)
        return max(own, OTHER_NAME * named)


def matching(db: Database, terms: Sequence[Term], limit: int) -> list[int]:
    """The positions of the facts that have most of the terms, and of those in the notes that these name."""
    found = Index(db, FACTS).best([(term.match(), term.weight) for term in terms], limit)
    notes = dict.fromkeys(
        note for term in sorted(terms, key=lambda term: len(term.notes)) for note in term.notes
    )
    query = "SELECT position FROM json_each(?) CROSS JOIN search_facts ON note = value LIMIT ?"
    return found + [position for (position,) in db.run(query, (json.dumps(list(notes)), 2 * limit))]


def load(db: Database, positions: Iterable[int], now: datetime) -> list[Fact]:
    """Those of them that have not expired."""
    rows = db.run(
        "SELECT fact.position, fact.note, time, length, tokens, trust * iif(used < ?, ?, 1) "
        "FROM search_facts fact JOIN memory_lines ON id = line "
        "WHERE fact.position IN (SELECT value FROM json_each(?)) AND until >= ?",
        (now.timestamp() - UNUSED_DAYS * 86_400, _UNUSED, json.dumps(list(positions)), str(now.date())),
    )
    return [Fact(*row) for row in rows]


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
    facts = load(db, positions, now)
    meanings = likeness.of(fact.position for fact in facts) if likeness else {}
    return [_candidate(fact, query, meanings.get(fact.position, 0)) for fact in facts]


def _candidate(fact: Fact, query: Query, meaning: float) -> Candidate:
    """A fact with all the words is ahead of any message. One with a few of them is not."""
    whole = sum(term.weight for term in query.terms)
    share = sum(term.weight * fact.share(term) for term in query.terms) / (whole or 1)
    words = _LIKE_A_MESSAGE * whole * share**1.5 / (1 + fact.length / 400)
    nearness = query.period.nearness(fact.time, fact.tokens) if query.period else 0
    standing = _AHEAD_OF_MESSAGES * fact.standing
    return Candidate(fact.position, fact.time, words, meaning, nearness, standing, nearness >= 1)
