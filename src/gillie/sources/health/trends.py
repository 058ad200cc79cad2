"""Trends: all that a conversation gets of health data. Code words them, as questions and never as findings.

A mean of fewer than `FEWEST` days is nearly a reading, so none is given. A caller cannot name the days
either, since two means that differ by one day would give that day away.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean, variance
from typing import Literal

from gillie.core.records import Json
from gillie.core.words import counted
from gillie.sources.health import measures
from gillie.sources.health.reading import Day, Series

Over = Literal["week", "month", "quarter", "year"]
Direction = Literal["higher", "lower", "steady", "unknown"]

DAYS: dict[Over, int] = {"week": 7, "month": 30, "quarter": 91, "year": 365}
FEWEST = 3
SMALLEST = 1.0  # per cent; a smaller change is none
SMALLEST_OF_FEW = 5.0
MOST_POINTS = 24

NO_DIAGNOSIS = "These are trends in the owner's own data. They are not a diagnosis, so draw none from them."


@dataclass
class Trend:
    measure: str
    unit: str
    direction: Direction
    per_cent: int | None
    finding: str
    question: str
    method: str
    evidence: str


def of(series: Series, over: Over = "month") -> Trend:
    days, name = _usable(series), series.measure
    if len(days) < (2 * FEWEST if measures.adds_up(name) else 2):  # totals vary a lot from day to day
        finding = f"There are too few days of {name} for a trend."
        question = "Would it be useful to add earlier or later readings?"
        return Trend(
            name, series.unit, "unknown", None, finding, question, "none", _evidence(series.days, [])
        )
    earlier, later, method = _halves(days, DAYS[over])
    old, new = (fmean(each.value for each in part) for part in (earlier, later))
    change = 100 * (new - old) / abs(old) if old else math.copysign(math.inf, new) if new else 0
    if enough := min(len(earlier), len(later)) >= FEWEST:
        error = math.sqrt(sum(variance(each.value for each in part) / len(part) for part in (earlier, later)))
        moved = abs(change) >= SMALLEST and abs(new - old) > 2 * error
        method += f"; a change counts from {SMALLEST:g}% and twice its standard error"
    else:
        moved = abs(change) >= SMALLEST_OF_FEW
        method += f"; so few days give only a rough direction, from {SMALLEST_OF_FEW:g}%"
    direction: Direction = "steady" if not moved else "higher" if new > old else "lower"
    per_cent = None if math.isinf(change) else round(change) if enough else 5 * round(change / 5)
    by = f"about {abs(per_cent)}% " if per_cent else ""
    finding = f"{_capital(name)} " + (f"is {by}{direction} than before" if moved else "shows no clear change")
    if enough:
        daily = " a day" * measures.adds_up(name)
        finding += f": on average {_figure(new, series.unit)}{daily}, against {_figure(old, series.unit)}"
    question = (
        f"Did anything change around {later[0].day:%B %Y} that could bear on this, and is it worth "
        "mentioning to a clinician?"
        if moved
        else "Does that fit how things have felt?"
    )
    kind = "totals" if measures.adds_up(name) else "means"
    method = f"the mean of daily {kind}, {method}"
    return Trend(
        name, series.unit, direction, per_cent, f"{finding}.", question, method, _evidence(later, earlier)
    )


def notable_first(trends: Sequence[Trend]) -> list[Trend]:
    def rank(each: Trend) -> tuple[bool, bool, bool]:
        return each.direction == "unknown", each.direction == "steady", not measures.find(each.measure)

    return sorted(trends, key=rank)


def lines(trend: Trend) -> list[str]:
    return [
        f"{trend.finding} To consider: {trend.question}",
        f"  Method: {trend.method}. Evidence: {trend.evidence}.",
    ]


def chart(series: Series, over: Over = "month") -> Json | None:
    """Means by week or by month."""
    weekly, buckets = over in ("week", "month"), defaultdict(list)
    for each in _usable(series):
        label = str(each.day - timedelta(each.day.weekday())) if weekly else str(each.day)[:7]
        buckets[label].append(each.value)
    points = [(label, fmean(values)) for label, values in buckets.items() if len(values) >= FEWEST]
    if len(points := points[-MOST_POINTS:]) < 2:
        return chart(series, "year") if weekly else None
    return {
        "kind": "chart",
        "title": f"{_capital(series.measure)}, mean by {'week' if weekly else 'month'}",
        "unit": series.unit,
        "style": "line",
        "labels": [label for label, _ in points],
        "series": [{"name": series.measure, "values": [_rounded(value) for _, value in points]}],
    }


def _usable(series: Series) -> list[Day]:
    adds_up = measures.adds_up(series.measure)
    return [each for each in series.days if each.whole or not adds_up]


def _halves(days: list[Day], length: int) -> tuple[list[Day], list[Day], str]:
    """The earlier and the later days to compare, and that in words."""
    earlier, later = (
        [each for each in days if start <= (days[-1].day - each.day).days < start + length]
        for start in (length, 0)
    )
    if min(len(earlier), len(later)) >= FEWEST:
        return earlier, later, f"for the {length} days up to the newest reading against the {length} before"
    middle = len(days) // 2
    return days[:middle], days[middle:], "for the later half of all days against the earlier half"


def _evidence(later: list[Day], earlier: list[Day]) -> str:
    def part(days: list[Day]) -> str:
        count = sum(each.readings for each in days)
        span = f"{days[0].day} to {days[-1].day}" if len(days) > 1 else days[0].day
        return f"{counted(count, 'reading')} on {counted(len(days), 'day')} ({span})"

    names = list(dict.fromkeys(name for each in later + earlier for name in each.sources))
    return f"{' against '.join(part(days) for days in (later, earlier) if days)}, from {', '.join(names[:6])}"


def _rounded(value: float) -> float:
    return round(value) if abs(value) >= 1000 else round(value, 1 if abs(value) >= 10 else 2)


def _figure(value: float, unit: str) -> str:
    return f"{_rounded(value):,.12g} {unit}".strip()


def _capital(name: str) -> str:
    return name if name[1:2].isupper() else name[:1].upper() + name[1:]  # as in eGFR
