"""Lasting permissions, each for one named folder, site or recipient."""

from gillie.core.actions import Grant, Kind, Reach, Scope
from gillie.core.errors import NotFound
from gillie.core.events import GrantGiven, GrantRevoked
from gillie.core.records import new_id
from gillie.journal.store import Journal

_VERBS = {Kind.READ: "Read", Kind.WRITE: "Write to", Kind.FETCH: "Fetch from", Kind.SEND: "Send to"}


def describe(reach: Reach) -> str:
    return f"{_VERBS.get(reach.kind, reach.kind.capitalize())} {reach.target}"


class Grants:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def in_force(self, conversation: str | None = None) -> list[Grant]:
        """Those for one conversation, or all."""
        events = self._journal.select(
            "position IN (SELECT position FROM grants WHERE ?1 IS NULL OR conversation IN ('', ?1))",
            (conversation,),
        )
        grants = [event.payload.grant for event in events if isinstance(event.payload, GrantGiven)]
        return [grant for grant in grants if grant.expires is None or grant.expires > self._journal.now()]

    def give(self, reach: Reach, scope: Scope, conversation: str, expires: float | None = None) -> None:
        only_in = conversation if scope == Scope.CONVERSATION else ""
        grant = Grant(id=new_id(8), reach=reach, scope=scope, conversation=only_in, expires=expires)
        self._journal.append(GrantGiven(grant=grant))

    def revoke(self, grant_id: str) -> Grant:
        with self._journal.db.transaction():
            grant = next((each for each in self.in_force() if each.id == grant_id), None)
            if grant is None:
                raise NotFound(f"There is no grant {grant_id}: gillie grants lists them.")
            self._journal.append(GrantRevoked(id=grant_id))
        return grant
