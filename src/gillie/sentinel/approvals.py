"""Requests for the owner's yes. Each is bound to one exact action, expires, and settles once."""

from collections.abc import Sequence
from typing import Any, Literal

from gillie.core.actions import Action, Kind, Scope
from gillie.core.charters import whole
from gillie.core.errors import GillieError, NotFound
from gillie.core.events import ApprovalAsked, ApprovalSettled
from gillie.core.values import frozen
from gillie.journal.store import Journal
from gillie.sentinel.addresses import site
from gillie.sentinel.grants import Grants

MOST_HOURS = 100_000

Answer = Literal["approved", "denied", "expired", "withdrawn"]


@frozen
class Approval:
    asked: ApprovalAsked
    conversation: str
    run: str
    digest: str
    answer: Answer | None
    device: str = ""  # where it waits, unless that is here
    caller: str = ""  # then the device or the agent whose call it is, if any


def check_hours(hours: float | None, what: str = "A yes") -> None:
    if hours is not None and not 0 < hours <= MOST_HOURS:
        raise GillieError(
            f"{what} can last from above 0 to {MOST_HOURS:,} hours: give a number in that range."
        )


class Approvals:
    def __init__(self, journal: Journal, grants: Grants) -> None:
        self._journal, self._grants = journal, grants

    def open(self, conversation: str | None = None) -> list[Approval]:
        """With those of the conversation's sub-agents."""
        found = self._select("answer IS NULL AND expires > ?", (self._journal.now(),))
        return [each for each in found if conversation in (None, each.conversation, whole(each.conversation))]

    def latest(self, call: str) -> Approval | None:
        return next(reversed(self._select("call = ?", (call,))), None)

    def answered_by(self, approval: Approval) -> str:
        """Where the answer was given."""
        asked = "(SELECT position FROM approvals WHERE id = ?3)"
        where = f"conversation = ?1 AND type = ?2 AND position > {asked}"
        events = self._journal.select(where, (approval.conversation, ApprovalSettled.type, approval.asked.id))
        settled = (each.payload for each in events if isinstance(each.payload, ApprovalSettled))
        return next((each.by for each in settled if each.id == approval.asked.id), "")

    def was_refused(self, action: Action, run: str) -> bool:
        """Whether this run has had a no, or no answer, for the same call or a command's same host."""
        refused = self._select("run = ? AND answer IN ('denied', 'expired')", (run,))
        return any(_subject(each.asked.action) == _subject(action) for each in refused)

    def approved_since(self, time: float, run: str) -> list[Approval]:
        return self._select("run = ? AND answer = 'approved' AND settled >= ?", (run, time))

    def settle(
        self,
        approval_id: str,
        approved: bool,
        scope: Scope = Scope.ONCE,
        by: str = "",
        hours: float | None = None,
    ) -> tuple[Approval, Scope]:
        """Record the owner's answer, and give the scope that it got: a warned action has only once."""
        check_hours(hours)
        self.expire()
        with self._journal.db.transaction():
            approval = self._still_open(approval_id)
            reach = approval.asked.verdict.reach
            scope = scope if approved and reach else Scope.ONCE
            if scope in (Scope.CONVERSATION, Scope.ROUTINE):
                scope = Scope.ROUTINE if approval.asked.post == "routine" else Scope.CONVERSATION
            self._close(approval, "approved" if approved else "denied", scope, by)
            expires = self._journal.now() + hours * 3600 if hours else None
            for each in reach if scope != Scope.ONCE else ():
                self._grants.give(each, scope, approval.conversation, expires)
        return approval, scope

    def withdraw(self, call: str) -> None:
        self._close_all("call = ?", (call,), "withdrawn")

    def expire(self) -> None:
        """No answer is never a yes."""
        self._close_all("expires <= ?", (self._journal.now(),), "expired")

    def _still_open(self, approval_id: str) -> Approval:
        found = self._select("id = ?", (approval_id.strip().lower(),))
        if not found:
            raise NotFound(f"There is no approval {approval_id}: gillie approvals lists the open ones.")
        if answer := found[0].answer:
            was = "has expired" if answer == "expired" else f"was already {answer}"
            raise GillieError(f"Approval {approval_id} {was}: ask for it again if you still want it.")
        return found[0]

    def _close_all(self, where: str, values: Sequence[Any], answer: Answer) -> None:
        where = f"answer IS NULL AND {where}"
        if self._select(where, values):  # look first, so that an idle Gillie never writes
            with self._journal.db.transaction():
                for approval in self._select(where, values):
                    self._close(approval, answer)

    def _close(self, approval: Approval, answer: Answer, scope: Scope = Scope.ONCE, by: str = "") -> None:
        settled = ApprovalSettled(id=approval.asked.id, answer=answer, scope=scope, by=by)
        self._journal.append(settled, conversation=approval.conversation, run=approval.run)

    def _select(self, where: str, values: Sequence[Any]) -> list[Approval]:
        rows = self._journal.db.run(
            f"SELECT position, conversation, run, digest, answer FROM approvals WHERE {where} ORDER BY 1",
            values,
        )
        return [
            Approval(asked, *rest)
            for position, *rest in rows
            if (asked := self._journal.payload(position, ApprovalAsked))
        ]


def _subject(action: Action) -> str:
    """What an approval is really about. A command that was held asks for its last connection."""
    first, last = action.effects[:1], action.effects[-1:]
    if first and first[0].kind == Kind.RUN and (host := site(last[0].target)) and last[0].kind != Kind.RUN:
        return f"{last[0].kind} {host}"
    return action.signature()
