"""From the clock on the wall to real moments, across changes of daylight saving."""

from bisect import bisect_left
from calendar import monthrange
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

DAY = 1440
"""In minutes."""


def moments(day: date, seconds: int, zone: ZoneInfo) -> list[float]:
    """When the clock shows so many seconds after midnight: once, twice, or never if it skips them."""
    early, late = _folds(day, seconds, zone)
    return sorted({early, late}) if early <= late else []


def moment(day: date, seconds: int, zone: ZoneInfo) -> float:
    """The first of `moments`, or the end of the gap for a time that is skipped."""
    early, late = _folds(day, seconds, zone)
    if early <= late:
        return early
    offset = datetime.fromtimestamp(early, zone).utcoffset()
    around = range(int(late), int(early) + 1)
    return late + bisect_left(
        around, True, key=lambda t: datetime.fromtimestamp(t, zone).utcoffset() == offset
    )


def steady_midnight(day: date, zone: ZoneInfo) -> float | None:
    """When the day begins, unless the clocks change during it."""
    first = datetime.combine(day, time(), zone)
    last = datetime.combine(day, time(23, 59, 59, fold=1), zone)
    return first.timestamp() if first.utcoffset() == last.utcoffset() else None


def end_of(day: date, zone: ZoneInfo) -> float:
    if day == date.max:  # no midnight follows it
        return moment(day, DAY * 60 - 1, zone)
    return moment(day, DAY * 60, zone) - 1


def length(year: int, month: int) -> int:
    return monthrange(year, month)[1]


def months_later(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, length(year, month + 1)))


def _folds(day: date, seconds: int, zone: ZoneInfo) -> tuple[float, float]:
    local = datetime.combine(day, time(), zone) + timedelta(seconds=seconds)
    return local.timestamp(), local.replace(fold=1).timestamp()
