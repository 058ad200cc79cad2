"""What plain code reads from a fact, kept in `memory_traits` so that its like is found without reading all.

After a change here or in `rivals`, raise the version of memory's projection.
"""

from collections.abc import Iterable
from typing import NamedTuple

from gillie.memory import rivals, wording
from gillie.memory.events import LineWritten


class Traits(NamedTuple):
    """Marks, which facts share if they say the same, have the same terms, or give a value for one thing."""

    words: str
    gist: str | None = None
    topic: str | None = None


def of(text: str, note: str) -> Traits:
    """Nothing in the diary is corrected or tidied."""
    if note.startswith(wording.DIARY):
        return Traits(words(text))
    about, topic = subject(note), rivals.topic(text)
    return Traits(words(text), _mark(about, rivals.gist(text)), _mark(about, topic) if topic else None)


def words(text: str) -> str:
    return wording.mark("words", rivals.plain_words(text))


def subject(note: str) -> str:
    """A fact about Sam is none about Ann. The two general notes count as one."""
    return "" if note in (wording.USER, wording.MEMORY) else note


def proposal_id(*lines: LineWritten) -> str:
    """It changes with the words, so a no holds until one of the facts is edited."""
    return wording.mark(*sorted(f"{said.line} {said.noted}" for said in lines))[:10]


def _mark(about: str, terms: Iterable[str]) -> str:
    return wording.mark(about, *sorted(terms))
