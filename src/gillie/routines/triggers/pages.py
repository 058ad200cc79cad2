"""Triggers on a page's text, or on its price."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from gillie.core.labels import UNTRUSTED
from gillie.core.records import Json
from gillie.core.words import brief, counted
from gillie.routines.office import Office
from gillie.routines.triggers import fetching
from gillie.routines.triggers.watches import Cause, Watch, Watches
from gillie.sentinel.addresses import site

PERIOD_MINUTES = 60
RETRY_MINUTES = 15
MOST_AT_ONCE = 16
MOST_AT_A_SITE = 4
MOST_LINES = 40  # in a cause, of the new ones and of those that went
LONGEST_LINE = 500


class Pages:
    def __init__(self, office: Office, watches: Watches) -> None:
        self._office, self._journal, self._watches = office, office.journal, watches
        self.looks: dict[Watch, asyncio.Task[Json]] = {}  # they only fetch, and `collect` does the rest
        self._parsers = asyncio.Semaphore(2)

    def retain(self, watches: Sequence[Watch]) -> None:
        for watch in self.looks.keys() - watches:
            self.looks.pop(watch).cancel()
        for watch in watches:
            if not (watch.due or watch.fault or watch.looked is None):
                watch.due = min(watch.looked, self._journal.now()) + _period(watch)

    def begin(self, due: Sequence[Watch]) -> None:
        busy = Counter(site(watch.trigger.target) for watch in self.looks)
        for watch in due:
            at = site(watch.trigger.target)
            if watch not in self.looks and len(self.looks) < MOST_AT_ONCE and busy[at] < MOST_AT_A_SITE:
                busy[at] += 1
                known = (self._watches.memory(watch) or {}).get("body", "")
                look = fetching.look(self._office, watch, known, self._parsers)
                self.looks[watch] = asyncio.create_task(look)

    def collect(self) -> None:
        for watch in [watch for watch, look in self.looks.items() if look.done()]:
            now = self._journal.now()
            watch.due = now + min(_period(watch), RETRY_MINUTES * 60)
            found = self.looks.pop(watch).result()
            if "fault" in found:
                self._watches.fail(watch, found["fault"])
            elif self._compare(watch, found):
                watch.due = now + _period(watch)

    def _compare(self, watch: Watch, found: Json) -> bool:
        old = self._watches.memory(watch)
        new, url = (old or {}) | found, watch.trigger.target
        if watch.trigger.kind == "price":
            below, fired = Decimal(new["amount"]) < Decimal(watch.trigger.limit), new.get("fired", False)
            new["fired"], seen = below and (fired or new["passes"]), new["price"]
            before = f" It was {old['price']}." if old else ""
            text = f"The price at {url} is {seen}, below the limit.{before}" * (new["fired"] and not fired)
        else:
            count = len(new["lines"])
            seen = counted(count, "line")
            text = (changes := _changes(old["lines"], new["lines"]) if old else "") and f"{url}\n{changes}"
        cause = Cause(self._watches.key(watch), text, UNTRUSTED) if text else None
        return self._watches.keep(watch, new, seen, cause)


def _period(watch: Watch) -> int:
    return (watch.trigger.minutes or PERIOD_MINUTES) * 60


def _changes(old: list[str], new: list[str]) -> str:
    """Lines that only moved do not count."""
    parts = []
    for title, these, those in (("New on the page:", new, old), ("No longer on it:", old, new)):
        if lines := list((Counter(these) - Counter(those)).elements()):
            parts += [title, *(_telling(line, those) for line in lines[:MOST_LINES])]
            parts += [f"And {len(lines) - MOST_LINES:,} more lines."] * (len(lines) > MOST_LINES)
    return "\n".join(parts)


def _telling(line: str, others: list[str]) -> str:
    """Of a long line, the part where it begins to differ from what it was."""
    twin = next((each for each in others if each[:40] == line[:40]), "") if len(line) > LONGEST_LINE else ""
    same = next(
        (at for at, pair in enumerate(zip(line, twin, strict=False)) if len(set(pair)) > 1), len(twin)
    )
    start = max(same - LONGEST_LINE // 4, 0)
    return "…" * bool(start) + brief(line[start:], LONGEST_LINE)
