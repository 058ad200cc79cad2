"""Offers of a narrow grant after a run of approved, verified actions. No tool leads here."""

import hashlib
from collections.abc import Iterator

from gillie.core.actions import Effect, Grant, Place, Scope
from gillie.core.errors import NotFound
from gillie.core.events import ApprovalAsked, GrantEarned, GrantResumed, OfferDeclined, UndoAsked
from gillie.core.labels import NO_LABELS
from gillie.journal.store import Journal
from gillie.sentinel import habits
from gillie.sentinel.grants import Grants
from gillie.sentinel.reach import grant_for
from gillie.sentinel.streaks import ENOUGH

_RIPE = (
    f"SELECT habit FROM streaks WHERE length >= {ENOUGH} "
    "AND habit NOT IN (SELECT habit FROM earned) AND habit NOT IN (SELECT habit FROM declined_offers)"
)
# Approvals from before a restore, or from another home, say nothing of the noes since.
_EVIDENCE = (
    "position IN (SELECT asked FROM habit_calls WHERE habit = ? AND counted IS NOT NULL "
    f"ORDER BY counted DESC LIMIT {ENOUGH}) AND +device = ? ORDER BY position"
)


class Earning:
    def __init__(self, journal: Journal, grants: Grants) -> None:
        self._journal, self._grants = journal, grants

    def offers(self) -> list[GrantEarned]:
        """Each as the event that accepting it would add."""
        return [offer for (habit,) in self._journal.db.run(_RIPE) for offer in self._offer(habit)]

    def answer(self, offer_id: str, accepted: bool) -> None:
        """A yes accepts an offer, or ends a suspension. A no declines it or takes it back, for good."""
        with self._journal.db.transaction():
            if standing := self._grants.standing(offer_id):
                if not accepted:
                    self._grants.revoke(offer_id)
                elif standing.suspended:
                    self._journal.append(GrantResumed(id=offer_id))
                return
            offer = next((each for each in self.offers() if each.grant.id == offer_id), None)
            if offer is None:
                raise NotFound(f"There is no offer {offer_id[:40]}: gillie proposals lists those that stand.")
            if accepted:
                self._accept(offer)
            else:
                self._journal.append(OfferDeclined(habit=offer.habit))

    def undoing(self, run: str) -> list[str]:
        """The owner wants a run undone, which tells against all that it did, even what cannot be reversed.

        Gives a notice for each grant that this suspends.
        """
        db = self._journal.db
        with db.transaction():
            if not db.value("SELECT 1 FROM habit_calls WHERE run = ?", (run,)):
                return []
            rows = db.run("SELECT id, call FROM earned JOIN habit_calls USING (habit) WHERE run = ?", (run,))
            self._journal.append(UndoAsked(), run=run)
            return [told for name, call in rows for told in self._grants.suspend([name], "undone", call)]

    def _accept(self, offer: GrantEarned) -> None:
        asked = [event for event in map(self._journal.find, offer.evidence) if event]
        self._journal.append(offer, NO_LABELS.union(*(event.labels for event in asked)), offer.evidence)

    def _offer(self, habit: str) -> Iterator[GrantEarned]:
        events = self._journal.select(_EVIDENCE, (habit, self._journal.device))
        approved = [(e.payload.action, e.labels) for e in events if isinstance(e.payload, ApprovalAsked)]
        if len(approved) < ENOUGH or not (reach := habits.sole_reach(approved[0][0])):
            return
        place = Place.LOCAL_NETWORK if reach.local else Place.OUTSIDE
        effect = Effect(kind=reach.kind, target=reach.target, place=place)
        if grant_for(effect, self._grants.in_force(""), reach.identity):
            return  # the owner has given more already
        terms = habits.terms_of(approved)
        latest = max((e for e in events if isinstance(e.payload, ApprovalAsked)), key=lambda e: e.position)
        if not latest.labels.issubset(terms.labels):
            return  # a conversation gains labels as it goes, and such a grant would be of no use there
        # The id follows the terms, so that a yes is to the very terms that were shown.
        name = hashlib.sha256(f"{habit} {terms.model_dump_json()}".encode()).hexdigest()[:10]
        grant = Grant(id=f"offer-{name}", reach=reach, scope=Scope.ALWAYS, terms=terms)
        yield GrantEarned(grant=grant, habit=habit, evidence=tuple(event.id for event in events))
