"""The payments of all money sources: each once, with its category, in order of time."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from gillie.sources.contract import Source
from gillie.sources.money import corrections, overlaps, telling, words
from gillie.sources.money.entries import Entry, Statement
from gillie.sources.searching import short_id

if TYPE_CHECKING:
    from gillie.sources.service import Sources

Place = tuple[str, str, float]
Rows = dict[str, list[Any]]  # by source


@dataclass(slots=True)
class Payment:
    key: str  # the same in every export
    day: date
    amount: Decimal  # negative when money leaves
    currency: str
    payee: str
    memo: str
    merchant: str
    terms: str
    category: str  # money that comes in has that of spending only if it is a refund
    source: str
    origin: str

    @property
    def id(self) -> str:
        return short_id("payment", self.key)

    @property
    def is_spending(self) -> bool:
        return self.category not in (words.INCOME, words.TRANSFERS)

    def matches(self, text: str) -> bool:
        """By its id, or by having all the words."""
        wanted = _terms(text)
        if wanted is None:
            return text == self.id
        return all(each in self.terms for each in wanted) and wanted <= {*self.terms.split()}


@dataclass
class Ledger:
    sources: Sequence[Source]
    payments: list[Payment]
    notes: list[str]  # on how the files were read, as sentences

    def about(self, text: str) -> list[Payment]:
        """Those of a category, or else those that have the words."""
        if (wanted := _terms(text := text.strip().casefold())) is None:
            return [each for each in self.payments if each.id == text]
        if not wanted:
            return self.payments
        return [each for each in self.payments if wanted == _terms(each.category)] or [
            each for each in self.payments if each.matches(text) or wanted <= (_terms(each.category) or set())
        ]


def ledger(sources: "Sources", chosen: Sequence[Source] | None = None) -> Ledger:
    return _ledger(*_held(sources, sources.all("money") if chosen is None else chosen))


async def aside(sources: "Sources", chosen: Sequence[Source]) -> Ledger:
    """The same for the daemon, which goes on with other things meanwhile."""
    return await asyncio.to_thread(_ledger, *_held(sources, chosen))


def _held(
    sources: "Sources", chosen: Sequence[Source]
) -> tuple[Sequence[Source], Rows, list[str], dict[str, str]]:
    rows, notes = {}, []
    for source in chosen:
        with sources.cache(source) as cache:
            rows[source.name] = cache.run("SELECT * FROM entries ORDER BY rowid")
            remarks = cache.run("SELECT origin, remark FROM files WHERE remark != '' LIMIT 3")
        notes += [f"In {origin}, {remark}." for origin, remark in remarks]
    return chosen, rows, notes, corrections.current(sources.journal)


def _ledger(chosen: Sequence[Source], rows: Rows, notes: list[str], corrected: dict[str, str]) -> Ledger:
    statements, places = _statements(rows)
    payments, twins, repeats = [], Counter[str](), overlaps.repeats(statements)
    for statement, own, repeated in zip(statements, places, repeats, strict=True):
        for at, (entry, place) in enumerate(zip(statement.entries, own, strict=True)):
            if at not in repeated:
                twins[key := f"{entry.day} {entry.amount} {entry.merchant}"] += 1
                said = (entry.currency, entry.payee, entry.memo, entry.merchant, entry.terms, entry.guess)
                payments.append(Payment(f"{key} {twins[key]}", entry.day, entry.amount, *said, *place[:2]))
    payments.sort(key=lambda each: (each.day, each.amount))
    _settle(payments, corrected)
    if count := sum(map(len, repeats)):
        notes.append(f"Rows that are in more than one export count once ({count:,} left out).")
    if len({each.layout for each in statements if not each.entries[0].currency}) > 1:
        notes.append(
            "Files of several layouts name no currency, and are added up as one. If they differ, "
            "connect each with an option such as currency=EUR."
        )
    return Ledger(chosen, payments, notes)


def _statements(rows: Rows) -> tuple[list[Statement], list[list[Place]]]:
    statements: dict[tuple[str, str, int], Statement] = {}
    places: dict[tuple[str, str, int], list[Place]] = defaultdict(list)
    for source, own in rows.items():
        for origin, _, seen, number, account, layout, day, posted, amount, *texts in own:
            if (key := (source, origin, number)) not in statements:
                statements[key] = Statement(account, layout, [], (source, origin))
            entry = Entry(date.fromisoformat(day), date.fromisoformat(posted), Decimal(amount), *texts)
            statements[key].entries.append(entry)
            places[key].append((source, origin, seen))
    # Of two copies the first is kept: one that names its currency, and then the one that was seen first.
    order = sorted(
        places, key=lambda key: (len(statements[key].entries[0].currency) != 3, places[key][0][2], key)
    )
    return [statements[key] for key in order], [places[key] for key in order]


def _settle(payments: list[Payment], corrected: dict[str, str]) -> None:
    """Applies corrections, and tells refunds from income. A shop pays its staff more than they spend."""
    largest: dict[tuple[str, str], Payment] = {}
    by_words = {text: to for text, to in corrected.items() if not corrections.is_id(text)}
    for each in payments:
        own = corrected.get(each.id, "") if len(by_words) < len(corrected) else ""
        own = own or next((to for text, to in by_words.items() if each.matches(text)), "")
        key = (each.merchant, each.currency)
        bought = largest.get(key)
        if own:
            each.category = own
        elif each.category == "refund":
            each.category = bought.category if bought else words.category(each.payee) or words.OTHER
        elif not each.category:
            back = bought and bought.category != words.OTHER and each.amount <= -bought.amount
            each.category = bought.category if bought and back else words.INCOME
        if each.amount < (bought.amount if bought else 0):
            largest[key] = each


@lru_cache(maxsize=4_096)
def _terms(text: str) -> frozenset[str] | None:
    """None for an id."""
    return None if corrections.is_id(text) else frozenset(telling.terms(text).split())
