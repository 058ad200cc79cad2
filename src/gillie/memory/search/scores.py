"""Putting the evidence for each text together."""

from collections.abc import Sequence
from dataclasses import dataclass

MEANING = 1.1  # against the best match by words
IN_PERIOD = 2.0
FITTING = 0.05  # the least for a text from the period or the speaker asked for


@dataclass(slots=True)
class Candidate:
    position: int
    time: float
    words: float = 0
    meaning: float = 0
    nearness: float = 0  # to the period asked for
    standing: float = 1  # of its speaker or its author
    fits: bool = False  # the period or the speaker is reason enough to show it


def best_first(candidates: Sequence[Candidate]) -> list[int]:
    """The positions of those that anything speaks for. Among equals, the newest is first."""
    top = max((each.words for each in candidates), default=0) or 1

    def score(each: Candidate) -> float:
        said = (each.words / top + MEANING * each.meaning) * each.standing * (1 + IN_PERIOD * each.nearness)
        return max(said, FITTING * each.fits * max(each.nearness, 1))

    ranked = sorted(((score(each), each.time, each.position) for each in candidates), reverse=True)
    return [position for points, _, position in ranked if points > 0]
