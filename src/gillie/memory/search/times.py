"""The days that a query names, such as "last week", "in May 2023" or "三天前"."""

import contextlib
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

Days = tuple[date, date]  # the first, and the one after the last

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = "〇一二三四五六七八九"
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # as north of the equator
_UNITS = {
    "天": "day",
    "日": "day",
    "周": "week",
    "週": "week",
    "期": "week",
    "拜": "week",
    "月": "month",
    "年": "year",
}
_VAGUE = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4, "两": 2, "几": 3}

# Words that stand for a unit, so many of them back. Longer ones come before those that they contain.
_NAMED = {
    r"\b(?:the )?day before yesterday\b|(?<![大目以之提当从])前天|一昨日|おととい": ("day", 2),
    r"\b(?:the )?week before last\b|上上个?(?:周|星期|礼拜)|先々週": ("week", 2),
    r"大前天": ("day", 3),
    r"\b(?:yesterday|last night)\b|昨[天晚日夜]|きのう|เมื่อวาน(?:นี้)?": ("day", 1),
    r"\b(?:today|tonight|this (?:morning|afternoon|evening))\b|今[天早晚日朝]|วันนี้": ("day", 0),
    r"\b(?:last|previous) week\b|(?<![马早晚])上个?(?:周|週|星期|礼拜)|先週|สัปดาห์ที่แล้ว": ("week", 1),
    r"\bthis week\b|[这本]个?(?:周|星期|礼拜)|今週": ("week", 0),
    r"\b(?:last|previous) month\b|(?<![马早晚])上[个個]?月|先月|เดือนที่แล้ว": ("month", 1),
    r"\bthis month\b|这个月|本月|今月": ("month", 0),
    r"\b(?:last|previous) year\b|[去昨]年|ปีที่แล้ว": ("year", 1),
    r"\bthis year\b|今年": ("year", 0),
    r"(?<![目以之提当从])前年": ("year", 2),
}

_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_COUNT = rf"(?:a )?(?P<count>\d{{1,4}}|{_NUMBERS.replace(' ', '|')}|an?|couple|few|several)(?: of)?"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_HAN_NUMBER = r"(?:\d{1,4}|[一二两三四五六七八九十几]{1,3})"
_HAN_SPAN = rf"(?P<count>{_HAN_NUMBER}) ?[个個ヶか]?(?P<unit>天|日|周|週間?|星期|礼拜|月|年)"


class When(NamedTuple):
    first: date
    end: date  # the day after the last
    rest: str  # the query without the words for it
    dated: str  # those words if they are a date, which a text may hold too


def when(query: str, today: date) -> When | None:
    """Two times, as in "from May to July", give all that lies between."""
    found = _one(query, today)
    if found and (second := _one(found.rest, today)):
        dated = f"{found.dated} {second.dated}"
        return When(min(found.first, second.first), max(found.end, second.end), second.rest, dated)
    return found


def _one(query: str, today: date) -> When | None:
    lower = re.sub("[A-Z]+", lambda found: found[0].lower(), query)  # of the same length, unlike lower()
    for pattern, read in _FORMS:
        if found := re.search(pattern, lower):
            with contextlib.suppress(ValueError, OverflowError):  # such as 31 February
                return _widened(read(found, today), found, query, today, read is _date)
    for pattern, (unit, back) in _NAMED.items():
        if found := re.search(pattern, lower):
            return _widened(_unit(unit, back, today), found, query, today, False)
    return None


def _widened(days: Days, found: re.Match[str], query: str, today: date, dated: bool) -> When:
    before, after = query[: found.start()], query[found.end() :]
    if re.search(r"(?i)\bsince ?$", before) or after.startswith("以来"):
        days, before = (days[0], max(days[1], today + timedelta(1))), re.sub("(?i)since ?$", "", before)
    return When(*days, f"{before} {after.removeprefix('以来')}", found[0] if dated else "")


def _unit(unit: str, back: int, today: date) -> Days:
    """The whole day, week, month or year, so many before the present one. A week starts on Monday."""
    if unit == "day":
        return today - timedelta(back), today - timedelta(back - 1)
    if unit == "week":
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(7)
    if unit == "month":
        return _month(today.year, today.month - back), _month(today.year, today.month - back + 1)
    return date(today.year - back, 1, 1), date(today.year - back + 1, 1, 1)


def _month(year: int, month: int) -> date:
    return date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word in _VAGUE:
        return _VAGUE[word]
    if word.isascii():
        return _NUMBERS.split().index(word)
    tens, ten, ones = word.rpartition("十")
    return (_DIGITS.index(tens or "一") * 10 if ten else 0) + _DIGITS.index(ones or "〇")


def _unit_of(found: re.Match[str]) -> str:
    return _UNITS.get(found["unit"].rstrip("間")[-1], found["unit"])


def _ago(found: re.Match[str], today: date) -> Days:
    unit, count = _unit_of(found), _number(found["count"])
    spread = found["count"] in ("couple", "few", "several", "几")
    return _unit(unit, count + 2 * spread, today)[0], _unit(unit, count - spread, today)[1]


def _past(found: re.Match[str], today: date) -> Days:
    days = {"day": 1, "week": 7, "month": 31, "year": 366}[_unit_of(found)]
    return today - timedelta(days * _number(found["count"] or "1")), today + timedelta(1)


def _date(found: re.Match[str], today: date) -> Days:
    """Without a year, it is the latest that has begun."""
    parts = found.groupdict("")
    name, day = parts.get("month", ""), _number(parts.get("day") or "0")
    if not name:
        return _unit("year", today.year - int(parts["year"]), today)
    english = [each[:3] for each in _MONTHS.split()]
    month = english.index(name[:3]) + 1 if name[:3] in english else _number(name)
    years_back = {"今年": 0, "去年": 1, "前年": 2, "last": int(month >= today.month)}
    back = years_back.get(parts.get("which", ""), (month, day) > (today.month, today.day))
    first = date(int(parts.get("year") or today.year - back), month, day or 1)
    return first, first + timedelta(1) if day else _month(first.year, month + 1)


def _season(found: re.Match[str], today: date) -> Days:
    month, year = _SEASONS[found["season"]], found.groupdict().get("year")
    years = [int(year)] if year else range(today.year, today.year - 3, -1)
    seasons = [(_month(each, month), _month(each, month + 3)) for each in years]
    return next(days for days in seasons if year or days[found[0].startswith("last")] <= today)


def _weekday(found: re.Match[str], today: date) -> Days:
    name = found["weekday"]
    days = 2 if name in ("weekend", "末") else 1
    if name.isascii():
        index = 5 if days == 2 else _WEEKDAYS.split().index(name)
        back = (today.weekday() - index) % 7
        first = today - timedelta(back + 7 * (back < days and found["which"] == "last"))
    else:
        index = {"末": 5, "日": 6, "天": 6}.get(name) or _number(name) - 1
        first = _unit("week", found["which"].count("上"), today)[0] + timedelta(index)
    return first, first + timedelta(days)


_SEASON = f"(?P<season>{'|'.join(_SEASONS)})"
_FORMS: tuple[tuple[str, Callable[[re.Match[str], date], Days]], ...] = (
    (rf"(?<!\d){_YEAR}[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?!\d)", _date),
    (rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _date),
    (rf"\b{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?", _date),
    (rf"\b{_MONTH},? (?:of )?{_YEAR}", _date),
    (rf"\b(?:(?P<which>last)|this|in|during|of|from|to|(?<=since)) {_MONTH}(?!['’]s)", _date),
    (rf"^\W*(?!(?:may|march|jan|mar)\b){_MONTH}\W*$", _date),
    (
        rf"(?:{_YEAR} ?年|(?P<which>[今去前]年))?(?P<month>{_HAN_NUMBER}) ?月(?!前)份?"
        rf"(?:(?P<day>{_HAN_NUMBER}) ?[日号])?",
        _date,
    ),
    (rf"\b{_SEASON} (?:of )?{_YEAR}", _season),
    (rf"\b(?:last|this) {_SEASON}\b", _season),
    (rf"(?:\b(?:in|during|of|from) |(?<=since )|^\W*(?=\d+\W*$)|(?=\d+ ?年)){_YEAR}(?: ?年)?", _date),
    (rf"\b{_COUNT} {_UNIT} ago\b", _ago),
    (rf"{_HAN_SPAN}[以之]?前", _ago),
    (rf"\b(?:past|the last|last(?= \w+ (?:of )?[a-z]+s\b)) (?:{_COUNT} )?{_UNIT}\b", _past),
    (rf"(?:最近|过去|近)的?{_HAN_SPAN}", _past),
    (rf"\b(?P<which>last|this|on) (?P<weekday>{_WEEKDAYS.replace(' ', '|')}|weekend)\b", _weekday),
    (r"(?<![马早晚])(?P<which>上{1,2}|[这本])个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天末])", _weekday),
)
