"""Weighing past messages. An answer seldom repeats its question, so the turns around one count for it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gillie.journal.database import Database
from gillie.memory.search.index import Index, all_of, any_of
from gillie.memory.search.query import OTHER_NAME, Query
from gillie.memory.search.scores import Candidate
from gillie.memory.search.tables import MESSAGES
from gillie.memory.search.vectors import Likeness

SEEDS = 60
SPEAKER_NAMED = 1.8

# BM25, with a fixed usual length, since a reply is no worse for being longer than the owner's lines.
_SATURATION, _LENGTH_MATTERS, _USUAL_LENGTH = 1.2, 0.3, 30
_PASSED_ON = {-2: 0.1, -1: 0.2, 1: 0.3, 2: 0.2}  # the share that the turn at each distance gets
_PASSED_TO_ANSWER = 0.6
_MEANING_PASSED_ON = 0.5
_SAME_SITTING = 6 * 3600

_AROUND = ", ".join(
    "(SELECT position FROM search_messages WHERE conversation = seed.conversation AND position "
    f"{'<' if step < 0 else '>'} seed.position ORDER BY position {'DESC' if step < 0 else ''} "
    f"LIMIT 1 OFFSET {abs(step) - 1})"
    for step in _PASSED_ON
)
_AMONG = "position IN (SELECT value FROM json_each(?))"


class _Row(NamedTuple):
    position: int
    time: float
    length: int
    asks: bool
    tokens: str


def candidates(
    db: Database, query: Query, likeness: Likeness | None, limit: int, without_run: str
) -> list[Candidate]:
    seeds = {*_seeds(db, query, max(SEEDS, limit)), *(likeness.nearest(facts=False) if likeness else ())}
    around = db.run(f"SELECT position, {_AROUND} FROM search_messages seed WHERE {_AMONG}", _json(seeds))
    wanted = {*_fitting(db, query, limit + SEEDS // 2), *(each for row in around for each in row if each)}
    found = db.run(
        f"SELECT position, time, length, asks, tokens FROM search_messages WHERE {_AMONG} AND run IS NOT ?",
        (*_json(wanted), without_run or None),
    )
    rows = {row[0]: _Row._make(row) for row in found}
    links = [link for seed, *others in around if seed in rows for link in _links(rows, rows[seed], others)]
    weighed = {position: _candidate(row, query) for position, row in rows.items()}
    for position, words in _words(query, rows, links):
        weighed[position].words += words
    if likeness:
        likeness.weigh(weighed.values())
        own = {position: each.meaning for position, each in weighed.items()}
        for source, target, share in links:
            weighed[target].meaning += _MEANING_PASSED_ON * share * own[source]
    return list(weighed.values())


def _json(positions: Iterable[int]) -> tuple[str]:
    return (json.dumps(list(positions)),)


def _seeds(db: Database, query: Query, limit: int) -> list[int]:
    narrower = [any_of(query.speakers)] if query.speakers else []
    if query.period and (days := query.period.match()):
        narrower.append(days)
    weighted = [(term.match(), term.weight) for term in query.terms]
    return Index(db, MESSAGES).best(weighted, limit, " AND ".join(narrower))


def _fitting(db: Database, query: Query, limit: int) -> list[int]:
    """What was said in the period, or else by the speaker, whatever its words."""
    index, period = Index(db, MESSAGES), query.period
    if not period:
        return index.newest(any_of(query.speakers), limit) if query.speakers else []
    newest = "SELECT position FROM search_messages WHERE time >= ? AND time < ? ORDER BY time DESC LIMIT ?"
    found = [position for (position,) in db.run(newest, (period.start, period.end, limit))]
    return found + (index.newest(all_of(period.written), limit) if period.written else [])


def _links(rows: dict[int, _Row], seed: _Row, others: list[int]) -> Iterator[tuple[int, int, float]]:
    for (step, share), position in zip(_PASSED_ON.items(), others, strict=True):
        if position in rows and abs(rows[position].time - seed.time) <= _SAME_SITTING:
            yield seed.position, position, _PASSED_TO_ANSWER if step == 1 and seed.asks else share


def _candidate(row: _Row, query: Query) -> Candidate:
    named = any(f" {speaker} " in row.tokens for speaker in query.speakers)
    nearness = query.period.nearness(row.time, row.tokens) if query.period else 0
    fits = (nearness >= 1 and (named or not query.speakers)) if query.period else named
    return Candidate(row.position, row.time, 0, 0, nearness, SPEAKER_NAMED if named else 1, fits)


def _words(
    query: Query, rows: dict[int, _Row], links: list[tuple[int, int, float]]
) -> Iterator[tuple[int, float]]:
    for term in query.terms:
        own = defaultdict[int, float](float)
        for form, share in (dict.fromkeys(term.names, OTHER_NAME) | term.forms).items():
            spaced = f" {form} "
            for row in [row for row in rows.values() if spaced in row.tokens]:
                length = 1 - _LENGTH_MATTERS + _LENGTH_MATTERS * row.length / _USUAL_LENGTH
                own[row.position] += share * row.tokens.count(spaced) / length
        counts = own.copy()
        for source, target, share in links:
            if source in own:
                counts[target] += share * own[source]
        yield from ((each, term.weight * count / (count + _SATURATION)) for each, count in counts.items())
