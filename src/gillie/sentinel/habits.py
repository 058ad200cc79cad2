"""What makes actions one kind, and how far an earned grant holds. Nothing here reads or writes."""

import hashlib
from collections.abc import Sequence

from gillie.core.actions import Action, Effect, Kind, Origin, Reach, Terms
from gillie.core.labels import Labels
from gillie.sentinel.reach import reach_of

_EARNABLE = (Kind.WRITE, Kind.SEND)
_BY_TRUST = (Origin.OWNER, Origin.MODEL, Origin.UNTRUSTED)
_ON = "=true"  # after a switch that every approval had on


def name(tool: str, reach: Reach) -> str:
    """A hash, so that the tables and a no can name a habit without naming a person."""
    return hashlib.sha256(ascii([tool, reach.kind.value, reach.target, reach.local]).encode()).hexdigest()[
        :32
    ]


def touched(action: Action) -> set[str]:
    """Every habit that the action has a part in, and that a no to it or its failure speaks against."""
    return {
        name(action.tool, _toward(effect, action)) for effect in action.effects if effect.kind in _EARNABLE
    }


def sole_reach(action: Action) -> Reach | None:
    """Where a plain action goes. One with a second target, an attachment, a link or a warning has none."""
    plain = all(e.kind in _EARNABLE and e.origin in _BY_TRUST and not e.links for e in action.effects)
    reaches = {_toward(e, action) for e in action.effects} if plain and not action.warnings else set()
    return reaches.pop() if len(reaches) == 1 else None


def terms_of(approved: Sequence[tuple[Action, Labels]]) -> Terms:
    """A label, or a target that the owner did not name, passes only if every approval had it."""
    always = set.intersection(*(_switches(action) for action, _ in approved))
    given = {each for action, _ in approved for each in _given(action)}
    return Terms(
        tool=approved[0][0].tool,
        labels=tuple(sorted(frozenset.intersection(*(labels for _, labels in approved)))),
        origin=_BY_TRUST[min(_distrust(action) for action, _ in approved)],
        arguments=tuple(sorted(each + _ON * (each in always) for each in given)),
    )


def fits(action: Action, labels: Labels, terms: Terms) -> bool:
    """For an action of the grant's own habit. Leaving out a switch such as `append` can do more, not less."""
    return (
        labels.issubset(terms.labels)
        and _distrust(action) <= _BY_TRUST.index(terms.origin)
        and _given(action) <= {each.removesuffix(_ON) for each in terms.arguments}
        and _switches(action) >= {each.removesuffix(_ON) for each in terms.arguments if each.endswith(_ON)}
    )


def _toward(effect: Effect, action: Action) -> Reach:
    return reach_of([effect], action.identity)[0]


def _distrust(action: Action) -> int:
    return max(_BY_TRUST.index(effect.origin) for effect in action.effects)


def _switches(action: Action) -> set[str]:
    return {each for each, value in action.arguments.items() if value is True}


def _given(action: Action) -> set[str]:
    return {each for each, value in action.arguments.items() if value}
