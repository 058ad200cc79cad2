"""Homes, bills and audit trails, as rows and as files."""

import csv
import io
import json
import re
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Sequence
from datetime import date
from typing import Any, Literal

from gillie.core.errors import NotFound
from gillie.core.records import Json
from gillie.hosted.gateway.people import BUDGET, plain
from gillie.hosted.homes import Homes

Format = Literal["jsonl", "csv"]

AUDIT = (
    *("id", "time", "kind", "run", "cause", "asked_by", "approved_by", "denied_by", "identity"),
    *("device", "tool", "summary", "outcome"),
)
USAGE = ("day", "name", "home", "model", "calls", "input", "output", "dollars")
PAGE = 1_000

_NAMED = "LEFT JOIN hosted.people p ON p.home = h.id LEFT JOIN hosted.roles r ON r.home = h.id"
_TODAY = "(now() AT TIME ZONE 'UTC')::date"


def home_named(homes: Homes, name: str) -> str:
    """A person's or a role's. Its id will do too."""
    query = f"SELECT id FROM hosted.homes h {_NAMED} WHERE %s IN (id, p.name, r.name) AND NOT ending"
    if home := homes.database.value(query, (plain(name),)):
        return str(home)
    raise NotFound(f"{plain(name)} has no home here: gillie host homes lists them.")


def overview(homes: Homes) -> list[Json]:
    """With the people who have no home."""
    rows = homes.database.run(
        "SELECT coalesce(p.name, r.name, ''), "
        "CASE WHEN r.name IS NOT NULL THEN 'role' WHEN p.name IS NOT NULL THEN 'person' ELSE '' END, h.id, "
        "CASE WHEN ending THEN 'erasing' WHEN busy THEN 'awake' WHEN invitation IS NULL AND h.id IS NULL "
        "THEN 'no home' WHEN invitation IS NULL THEN 'asleep' WHEN invited_until > now() THEN 'invited' "
        "ELSE 'invitation expired' END, seat IS NOT NULL, settings -> %s::text, "
        f"(SELECT coalesce(sum(dollars), 0) FROM hosted.usage u WHERE u.home = h.id AND day = {_TODAY}) "
        f"FROM hosted.homes h {_NAMED.replace('LEFT', 'FULL', 1)} ORDER BY 1, 3",
        (BUDGET,),
    )
    names = ("name", "kind", "home", "state", "paired", "budget", "spent")
    return [dict(zip(names, (*row[:-1], round(row[-1], 6)), strict=True)) for row in rows]


def spent_today(homes: Homes, home: str) -> float:
    query = f"SELECT sum(dollars) FROM hosted.usage WHERE home = %s AND day = {_TODAY}"
    return float(homes.database.value(query, (home,)) or 0)


async def usage(
    homes: Homes, home: str | None, since: date = date.min, until: date = date.max
) -> AsyncIterator[list[Json]]:
    """In pages, oldest first. It wakes no home."""
    last = (since, "", "")
    while True:
        rows = homes.database.run(
            "SELECT day, coalesce(p.name, r.name, ''), h.id, model, calls, input, output, dollars "
            f"FROM hosted.usage u JOIN hosted.homes h ON h.id = u.home {_NAMED} "
            "WHERE u.home = coalesce(%s, u.home) AND day <= %s AND (day, u.home, model) > (%s, %s, %s) "
            f"ORDER BY day, u.home, model LIMIT {PAGE}",
            (home, until, *last),
        )
        yield [dict(zip(USAGE, (str(e[0]), *e[1:-1], round(e[-1], 6)), strict=True)) for e in rows]
        if len(rows) < PAGE:
            return
        last = (rows[-1][0], *rows[-1][2:4])


async def audit(homes: Homes, home: str) -> AsyncIterator[list[Json]]:
    """In pages, oldest first."""
    after = 0
    while after is not None:
        page = await homes.read(home, "audit", after=after)
        yield page["rows"]
        after = page["next"]


async def written(
    pages: AsyncIterable[list[Json]], columns: Sequence[str], form: Format
) -> AsyncIterator[str]:
    """Nothing comes before the first page has. Without its mark, Excel would not read the CSV as UTF-8."""
    start = "\ufeff" + _csv([columns])
    async for rows in pages:
        if form == "csv":
            yield start + _csv([_cell(row[name]) for name in columns] for row in rows)
            start = ""
        else:
            yield "".join(json.dumps(row) + "\n" for row in rows)


def _csv(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    """No spreadsheet takes it for a formula, also one that splits at semicolons, and no terminal obeys it."""
    if not isinstance(value, str):
        return value
    line = re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", " ", value)
    return re.sub(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])', r"\1'", line)
