"""Lasting permissions, each for one named folder, site or recipient. An earned one is also for one tool."""

import os
import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gillie.core.actions import Action, Grant, Kind, Origin, Place, Reach, Scope
from gillie.core.charters import whole
from gillie.core.errors import GillieError, NotFound, ToolError
from gillie.core.events import (
    Event,
    GrantEarned,
    GrantGiven,
    GrantRevoked,
    GrantSuspended,
    OfferDeclined,
    Setback,
)
from gillie.core.labels import Label, Labels
from gillie.core.records import new_id
from gillie.journal.store import Journal
from gillie.sentinel import habits
from gillie.sentinel.addresses import looks_private, site

if TYPE_CHECKING:
    from gillie.sentinel.folders import RealFolders

_VERBS = {Kind.READ: "Read", Kind.WRITE: "Write to", Kind.FETCH: "Fetch from", Kind.SEND: "Send to"}
_NAMED = {
    Origin.OWNER: ", where you named it yourself",
    Origin.MODEL: ", unless only what others wrote names it",
}

WHY = {
    "failed": "an action under it failed",
    "unknown": "an action under it has an unknown outcome",
    "undone": "you asked to undo an action of its kind",
}


class Standing(NamedTuple):
    """Of an earned grant."""

    given: GrantEarned
    suspended: Event | None


def describe(reach: Reach) -> str:
    own = reach.identity.partition(":")[2]
    return f"{_VERBS.get(reach.kind, reach.kind.capitalize())} {reach.target}{own and f' as {own}'}"


def summary(grant: Grant) -> str:
    if not (terms := grant.terms):
        return describe(grant.reach)
    barred = " or ".join(label for label in Label if label not in terms.labels)
    return (
        f"{describe(grant.reach)} with {terms.tool} ({', '.join(terms.arguments)}), in a chat"
        + (barred and f" that has read no {barred} content")
        + _NAMED.get(terms.origin, "")
    )


def reach_for(kind: Kind, target: str, folders: "RealFolders") -> Reach:
    """What the owner wrote, in the form that effects have: a real path, or `scheme://host`."""
    if kind in (Kind.READ, Kind.WRITE):
        return Reach(kind=kind, target=_folder(target, folders))
    target = target.strip()
    if re.fullmatch(r"app:(computer|phone)/\S.*", target):
        return Reach(kind=kind, target=target)
    address = target if "://" in target else f"https://{target}"
    if not (re.match(r"(?i)https?://(\w[\w.-]*|\[[\da-f:.]+\])(:\d+)?([/?#]|$)", address) and site(address)):
        raise GillieError(f"“{target[:100]}” is not one site: give one such as https://example.com.")
    return Reach(kind=kind, target=site(address), local=looks_private(address))


def _folder(target: str, folders: "RealFolders") -> str:
    try:
        path = folders.resolve(target)
    except ToolError:
        raise GillieError("That is not a path: give a folder such as ~/Documents.") from None
    if folders.place(path, changed=True) == Place.OFF_LIMITS:
        raise GillieError(
            f"{path} is or holds Gillie's home or a system folder, which no grant may include: "
            "choose another folder, or one further down."
        )
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise GillieError(f"There is no folder {path}: check the path, or make the folder first.")
    return str(path)


class Grants:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def in_force(self, conversation: str | None = None) -> list[Grant]:
        """Those for one conversation, or all. A sub-agent has its caller's, and none of its own.

        Earned grants are not among them, so that nothing can use one without its terms.
        """
        events = self._journal.select(
            "position IN (SELECT position FROM grants WHERE ?1 IS NULL OR conversation IN ('', ?1))",
            (conversation and whole(conversation),),
        )
        grants = [event.payload.grant for event in events if isinstance(event.payload, GrantGiven)]
        return [grant for grant in grants if grant.expires is None or grant.expires > self._journal.now()]

    def earned_for(self, action: Action, labels: Labels) -> list[Grant]:
        """The earned grant, if there is one, within whose terms this call of a chat lies."""
        if not (reach := habits.sole_reach(action)):
            return []
        found = self._earned("habit = ? AND suspended IS NULL", (habits.name(action.tool, reach),))
        grants = (each.given.grant for each in found)
        return [grant for grant in grants if grant.terms and habits.fits(action, labels, grant.terms)]

    def earned(self) -> list[Standing]:
        return self._earned("1", ())

    def standing(self, grant_id: str) -> Standing | None:
        return next(iter(self._earned("id = ?", (grant_id,))), None)

    def listed(self) -> list[Grant]:
        """All that the owner can take back, suspended ones too."""
        return [*self.in_force(), *(each.given.grant for each in self.earned())]

    def all_hold(self, names: Collection[str], conversation: str) -> bool:
        others = set(names) - {grant.id for grant in self.in_force(conversation)}
        return all((each := self.standing(name)) and not each.suspended for name in others)

    def suspend(self, names: Collection[str], why: Setback, call: str) -> list[str]:
        """Those of these grants that were earned. Gives a notice for each, which names no target."""
        held = [name for name in names if (each := self.standing(name)) and not each.suspended]
        for name in held:
            self._journal.append(GrantSuspended(id=name, why=why, call=call))
        return [
            f"I have suspended the permission {name}, since {WHY[why]}. I ask each time again, "
            "until you turn it back on: gillie proposals lists it."
            for name in held
        ]

    def give(self, reach: Reach, scope: Scope, conversation: str, expires: float | None = None) -> Grant:
        """The same grant twice is one, or revoking it would leave its twin in force."""
        only_in = whole(conversation) if scope in (Scope.CONVERSATION, Scope.ROUTINE) else ""
        grant = Grant(id=new_id(8), reach=reach, scope=scope, conversation=only_in, expires=expires)
        with self._journal.db.transaction():
            for each in self.in_force():
                if each.model_copy(update={"id": grant.id}) == grant:
                    return each
            self._journal.append(GrantGiven(grant=grant))
        return grant

    def revoke(self, grant_id: str) -> Grant:
        with self._journal.db.transaction():
            grant = next((each for each in self.listed() if each.id == grant_id), None)
            if grant is None:
                raise NotFound(f"There is no grant {grant_id}: gillie grants lists them.")
            self._journal.append(GrantRevoked(id=grant_id))
            if standing := self.standing(grant_id):
                self._journal.append(OfferDeclined(habit=standing.given.habit))
        return grant

    def _earned(self, where: str, values: Sequence[str]) -> list[Standing]:
        rows = self._journal.db.run(
            f"SELECT position, suspended FROM earned WHERE {where} ORDER BY 1", values
        )
        return [
            Standing(given, self._journal.select("position = ?", (suspended,))[0] if suspended else None)
            for position, suspended in rows
            if (given := self._journal.payload(position, GrantEarned))
        ]
