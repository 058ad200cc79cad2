"""Snapshots of what calls change, the labels that files carry, and reversing a whole run."""

from typing import TYPE_CHECKING

from gillie.sentinel.undo.service import Undo
from gillie.sentinel.undo.tables import PROJECTION

if TYPE_CHECKING:
    from gillie.sentinel.undo.staging import Change, Overlay, Staging

__all__ = ["PROJECTION", "Change", "Overlay", "Staging", "Undo"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(name)
    from gillie.sentinel.undo import staging

    return getattr(staging, name)
