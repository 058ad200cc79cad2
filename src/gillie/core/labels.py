"""Labels say what a piece of content was made from. They follow it wherever it goes."""

from enum import StrEnum


class Label(StrEnum):
    PRIVATE = "private"
    UNTRUSTED = "untrusted"
    HEALTH = "health"


Labels = frozenset[Label]

NO_LABELS: Labels = frozenset()
PRIVATE: Labels = frozenset({Label.PRIVATE})
UNTRUSTED: Labels = frozenset({Label.UNTRUSTED})
