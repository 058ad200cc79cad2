"""Reading what commands and plugins have given, from their caches."""

import json
from collections.abc import Sequence

from gillie.core.labels import PRIVATE, UNTRUSTED, Label, Labels
from gillie.core.records import Json
from gillie.core.values import frozen
from gillie.sources.contract import Source
from gillie.sources.searching import matching
from gillie.sources.service import Sources


@frozen
class Observation:
    source: str
    origin: str  # its id there
    made: float | None
    seen: float  # when this version of it was first printed
    title: str
    text: str
    fields: Json


def labels_of(sources: Sources, among: Sequence[Source]) -> Labels:
    """With those that a plugin has declared."""
    labels = PRIVATE | UNTRUSTED
    for source in (each for each in among if each.kind == "plugin"):
        with sources.cache(source) as cache:
            labels |= frozenset(map(Label, cache.note("labels").split()))
    return labels


def search(
    sources: Sources, among: Sequence[Source], query: str = "", limit: int = 20, since: float = 0
) -> list[Observation]:
    """The newest first, of those that have every word and were seen after `since`."""
    match = [matching(query)] if query.strip() else []
    found_by = "AND number IN (SELECT rowid FROM terms WHERE terms MATCH ?3)" * bool(match)
    found: list[Observation] = []
    for source in among:
        with sources.cache(source) as cache:
            rows = cache.run(
                f"SELECT origin, made, seen, title, text, fields FROM items WHERE seen > ?1 {found_by} "
                "ORDER BY coalesce(made, seen) DESC, number LIMIT ?2",
                (since, limit, *match),
            )
        found += (
            Observation(source.name, origin, made, seen, title, text, json.loads(fields))
            for origin, made, seen, title, text, fields in rows
        )
    return sorted(found, key=lambda each: -(each.seen if each.made is None else each.made))[:limit]
