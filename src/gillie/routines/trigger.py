"""What starts a routine that has no schedule."""

from typing import Literal

from gillie.core.actions import Effect, Kind
from gillie.core.records import Record


class Condition(Record):
    """On one field of a webhook's JSON or of an event."""

    field: str  # with dots between its levels
    value: str  # a pattern with *
    equal: bool = True
    order: Literal["", "<", "<=", ">", ">="] = ""  # with one, the value is a number

    @property
    def words(self) -> str:
        return f"where {_word(self.field)} {self.order or ('=' if self.equal else '!=')} {_word(self.value)}"


class Trigger(Record):
    kind: Literal["webhook", "file", "page", "price", "event"]
    target: str = ""  # a real path, a URL, or a pattern of event types
    limit: str = ""  # a decimal number
    currency: str = ""  # of the limit: a code, or a sign that several share
    near: str = ""  # the words beside the price
    field: str = ""  # the price's place in JSON
    containing: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    minutes: int = 0  # between looks, where the owner chose that

    @property
    def words(self) -> str:
        """The one spelling, which reads back to an equal trigger."""
        parts = [
            self._subject(),
            self.near and f"near {quoted(self.near)}",
            self.field and f"field {_word(self.field)}",
            *(f"containing {quoted(text)}" for text in self.containing),
            *(f"without {quoted(text)}" for text in self.without),
            *(each.words for each in self.where),
            _period(self.minutes),
        ]
        return " ".join(filter(None, parts))

    def effects(self) -> tuple[Effect, ...]:
        """What watching it reads or fetches, for the gate to judge when a model sets it up."""
        kind = {"file": Kind.READ, "page": Kind.FETCH, "price": Kind.FETCH}.get(self.kind)
        return (Effect(kind=kind, target=self.target),) if kind else ()

    def _subject(self) -> str:
        if self.kind == "price":
            sum_ = f"{self.limit} {self.currency}" if self.currency.isalpha() else self.currency + self.limit
            return f"price at {_address(self.target)} below {sum_}"
        if self.kind in ("file", "page"):
            return f"{self.kind} {(_word if self.kind == 'file' else _address)(self.target)} changes"
        return f"{self.kind} {self.target}".strip()


def quoted(text: str) -> str:
    """A quote inside is doubled, so that a backslash can stay what it is in a Windows path."""
    return '"' + text.replace('"', '""') + '"'


def _word(text: str) -> str:
    plain = text and all(each.isascii() and (each.isalnum() or each in "/\\:._*-") for each in text)
    return text if plain else quoted(text)


def _address(url: str) -> str:
    return url if url.isascii() and not set(url) & set(' "<>') else quoted(url)


def _period(minutes: int) -> str:
    for unit, length in (("day", 1_440), ("hour", 60), ("minute", 1)):
        if minutes and minutes % length == 0:
            return f"every {unit}" if minutes == length else f"every {minutes // length} {unit}s"
    return ""
