"""Times as exports write them."""

import contextlib
import re
from datetime import datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime

from gillie.core.values import lazy_pattern

EARLIEST, LATEST = -2_000_000_000, 30_000_000_000  # what every system can show, in any zone

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = lazy_pattern(
    r"(?:t|(?<!\d))(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\b\.?)?"
    r"\s*(z|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?$)?"
)


def seconds(value: object, zone: tzinfo) -> float | None:
    """Unix time, or None where it cannot be read or could be read in two ways."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str) and not re.fullmatch(r"\s*\d{9,}(\.\d+)?\s*", value):
            moment = _moment(value.strip())
            value = moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            number = float(value)
            for unit in (1, 10**3, 10**6, 10**9):
                if EARLIEST < number / unit < LATEST:
                    return number / unit
    return None


def _moment(text: str) -> datetime:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)
    if re.fullmatch(r"(\w{3}, )?\d\d? \w{3} \d{4} [\d:]+ ([A-Z]T|[A-Z][SD]T|[+-]\d{4})", text):
        return parsedate_to_datetime(text)
    text = text.lower()
    clock = _CLOCK.search(text)
    day = _day(f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text)
    if not clock:
        return day
    hour, minute, second, half, utc, sign, hours, minutes = clock.groups()
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0)) * (-1 if sign == "-" else 1)
    return day.replace(
        hour=int(hour) % 12 + 12 * (half == "p") if half else int(hour),
        minute=int(minute),
        second=int(second or 0),
        tzinfo=timezone(offset) if utc or sign else None,
    )


def _day(text: str) -> datetime:
    numbers = re.findall(r"\d+", text)
    named = [_MONTHS.index(word[:3]) + 1 for word in re.findall("[a-z]+", text) if word[:3] in _MONTHS]
    if named:
        day, year = sorted(numbers, key=len)
        month = str(named[0])
    elif numbers and len(numbers[0]) == 4:
        year, month, day = numbers
    else:
        day, month, year = numbers
        if int(month) > 12:
            day, month = month, day
        elif int(day) <= 12 and int(day) != int(month) and "." not in text:  # dots put the day first
            raise ValueError("the day or the month may come first")
    return datetime.fromisoformat(f"{year}-{int(month):02}-{int(day):02}")
