"""Taking what a command prints into its cache."""

import json
from collections.abc import Callable, Iterator

from gillie.core.records import well_formed
from gillie.core.words import brief
from gillie.sources.cache import Cache
from gillie.sources.command import report, running
from gillie.sources.contract import SourceFault
from gillie.sources.job import Job
from gillie.sources.searching import indexed

MOST_KEPT = 200_000  # items of a command with a cursor; the oldest go

Output = Callable[[Job, str], str]  # what is printed for a cursor


def check(job: Job, output: Output = running.output) -> None:
    _ask(job, "", output)


def sync(job: Job, output: Output = running.output) -> int:
    cache, cursor = job.cache, job.cache.note("cursor")
    said = _ask(job, cursor, output)
    with cache.transaction(durable=False):
        adds = bool(cursor and said.cursor)
        if not adds:
            cache.solved()
        named = _take(job, said)
        # Only a whole answer shows that something is gone.
        if not adds and said.state != "partial":
            listed = json.dumps(list(named))
            cache.run("DELETE FROM items WHERE origin NOT IN (SELECT value FROM json_each(?))", (listed,))
        for origin in (well_formed(str(each)) for each in said.removed):
            cache.run("DELETE FROM items WHERE origin = ?", (origin,))
            cache.solved(origin)
        oldest = "SELECT number FROM items ORDER BY coalesce(made, seen) DESC LIMIT -1 OFFSET ?"
        cache.run(f"DELETE FROM items WHERE number IN ({oldest})", (MOST_KEPT,))
        # Until every item can be read, the program is asked for everything, so that a mended one is noticed.
        cache.set_note("cursor", "" if cache.problems(1) else said.cursor)
    return int(cache.value("SELECT count(*) FROM items"))


def _ask(job: Job, cursor: str, output: Output) -> report.Report:
    said = report.report(output(job, cursor))
    speaker = "plugin" if job.plugin else "program"
    why = f"Its {speaker} says: {brief(said.detail, 300).rstrip('.') or said.state}."
    if said.state in ("malformed", "unauthorized", "unavailable"):
        raise SourceFault(said.state, why)
    try:
        job.as_of = report.moment(said.as_of, job.zone)
    except ValueError as error:
        raise SourceFault("malformed", f"Its as_of cannot be read: {error}.") from None
    job.declared = None if said.state == "fresh" else (said.state, why)
    return said


def _take(job: Job, said: report.Report) -> set[str]:
    """Gives the origins that it names, also of items that cannot be read, whose last version stays."""
    named: set[str] = set()
    for number, each in enumerate(said.items or (), 1):
        origin = report.origin_of(each)
        try:
            if origin in named:
                raise ValueError("two items have this id")
            found = report.item(each, job.zone)
            _store(job.cache, found, job.now)
            origin = found.origin
        except ValueError as error:
            job.cache.problem(origin[:200] or f"item {number}", str(error))
        named |= {origin} - {""}
    return named


def _store(cache: Cache, found: report.Item, now: float) -> None:
    """`seen` is when this version of it was first printed."""
    values = (found.made, found.title, found.text, found.fields)
    if cache.run("SELECT made, title, text, fields FROM items WHERE origin = ?", (found.origin,)) == [values]:
        return
    cache.run("DELETE FROM items WHERE origin = ?", (found.origin,))
    number = cache.value(
        "INSERT INTO items (origin, seen, made, title, text, fields) VALUES (?, ?, ?, ?, ?, ?) "
        "RETURNING number",
        (found.origin, now, *values),
    )
    words = indexed(found.title, found.text, *_texts(json.loads(found.fields)))
    cache.run("INSERT INTO terms (rowid, text) VALUES (?, ?)", (number, words))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif value is not None:
        yield str(value)
