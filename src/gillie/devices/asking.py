"""Approvals across devices. The device that acts keeps each one, and alone settles it."""

from fnmatch import fnmatchcase

from pydantic import Field

from gillie.agent import clients
from gillie.core.actions import Scope
from gillie.core.authority import PERSON, via
from gillie.core.clients import is_client
from gillie.core.errors import TooLarge
from gillie.core.events import ApprovalAsked
from gillie.core.labels import NO_LABELS
from gillie.core.records import Json, Record
from gillie.devices.members import Member
from gillie.devices.parts import Parts, fingerprint
from gillie.devices.tables import DevicesChanged
from gillie.sentinel.approvals import MOST_HOURS, Approval, check_hours

MOST_SHOWN = 50


class _Open(Record):
    asked: ApprovalAsked
    conversation: str
    run: str
    digest: str
    caller: str = ""


class _Opens(Record):
    open: list[_Open] = Field(max_length=MOST_SHOWN)
    read: int  # the number of the reader's last letter that this list takes into account


class _Answer(Record):
    id: str
    digest: str
    approved: bool
    scope: Scope
    hours: float | None = Field(default=None, gt=0, le=MOST_HOURS)
    phone: str = ""  # the seat of the one on which the owner answered
    person: str = Field(default="", pattern=r"^[\w.-]{0,40}$")  # who was signed in to a hosted brain


class Asking:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._journal = parts, parts.journal
        self._db, self._roster = parts.journal.db, parts.roster
        self._approvals = parts.sentinel.approvals
        parts.exchange.handlers["approvals"] = ("computer", "hands"), self._take
        parts.exchange.handlers["answer"] = ("computer",), self._settle
        parts.exchange.before_sending.append(self.tend)

    def may_approve(self, member: Member) -> bool:
        """For this device. A hosted brain may only if its id is listed, since its operator could answer."""
        patterns = self._parts.settings().devices.approvers
        fits = not member.hosted and any(fnmatchcase(member.name, each.casefold()) for each in patterns)
        named = fits or member.seat in patterns
        return member.active and member.kind != "hands" and named

    def open(self) -> list[Approval]:
        """What waits on other devices, and may be answered here."""
        found = []
        for seat, body in self._db.run(
            "SELECT seat, body FROM device_asks WHERE expires > ? AND answered IS NULL",
            (self._journal.now(),),
        ):
            each, member = _Open.model_validate_json(body), self._roster.find(seat)
            assert member
            found.append(
                Approval(each.asked, each.conversation, each.run, each.digest, None, member.name, each.caller)
            )
        return found

    def answer(
        self,
        approval: Approval,
        approved: bool,
        scope: Scope,
        hours: float | None,
        phone: str = "",
        person: str = "",
    ) -> None:
        name = approval.asked.id
        check_hours(hours)
        given = _Answer(
            id=name,
            digest=approval.digest,
            approved=approved,
            scope=scope,
            hours=hours,
            phone=phone,
            person=person,
        )
        with self._db.transaction():
            for (seat,) in self._db.run("SELECT seat FROM device_asks WHERE id = ?", (name,)):
                self._parts.post.queue(seat, {"type": "answer", **given.model_dump(mode="json")})
                marked = (self._roster.link(seat).sent, seat, name)
                self._db.run("UPDATE device_asks SET answered = ? WHERE seat = ? AND id = ?", marked)
            self._journal.append(DevicesChanged())

    def tell_again(self, member: Member) -> None:
        with self._roster.changing(member.seat) as link:
            link.asked_of = ""

    def tend(self) -> None:
        if self._db.value("SELECT 1 FROM device_asks WHERE expires <= ?", (self._journal.now(),)):
            self._db.run("DELETE FROM device_asks WHERE expires <= ?", (self._journal.now(),))
        waiting = self._approvals.open()[:MOST_SHOWN]
        for member in self._roster.others("computer"):
            shown = [each for each in waiting if self._may_see(member, each)]
            mark = fingerprint([each.asked.id for each in shown])
            if self._roster.link(member.seat).asked_of != mark:
                with self._db.transaction():
                    with self._roster.changing(member.seat) as link:
                        link.asked_of = mark
                    self._send(member, shown)

    def _may_see(self, member: Member, approval: Approval) -> bool:
        where = "position = (SELECT position FROM approvals WHERE id = ?)"
        labels = NO_LABELS.union(
            *(e.labels for e in self._journal.select(where, (approval.asked.id,), blank="1"))
        )
        return self.may_approve(member) and not labels & self._parts.barred(member, raw=True)

    def _send(self, member: Member, shown: list[Approval]) -> None:
        """One that cannot be shown whole is answered where it waits."""
        try:
            opens = [self._shown(each).model_dump(mode="json") for each in shown]
            read = self._roster.link(member.seat).got
            self._parts.post.queue(member.seat, {"type": "approvals", "open": opens, "read": read})
        except TooLarge:
            self._send(member, sorted(shown, key=lambda each: len(each.asked.model_dump_json()))[:-1])

    def _shown(self, approval: Approval) -> _Open:
        """Another device's call is shown in the conversation that it came from."""
        conversation, run, caller = approval.conversation, approval.run, ""
        if is_client(conversation):
            caller = clients.name_of(self._journal, conversation)
            conversation, run = clients.behalf(self._journal, conversation) or (conversation, run)
        return _Open(
            asked=approval.asked, conversation=conversation, run=run, digest=approval.digest, caller=caller
        )

    def _take(self, member: Member, body: Json) -> None:
        """A list that crossed an answer on its way does not bring that request back."""
        letter = _Opens.model_validate(body)
        shown = "SELECT id FROM device_asks WHERE seat = ? AND answered IS NULL ORDER BY id"
        with self._db.transaction():
            before = self._db.run(shown, (member.seat,))
            self._db.run(
                "DELETE FROM device_asks WHERE seat = ? AND coalesce(answered, 0) <= ?",
                (member.seat, letter.read),
            )
            for each in letter.open:
                row = (member.seat, each.asked.id, each.asked.expires, each.model_dump_json())
                self._db.run("INSERT OR IGNORE INTO device_asks VALUES (?, ?, ?, ?, NULL)", row)
            if self._db.run(shown, (member.seat,)) != before:
                self._journal.append(DevicesChanged())

    def _settle(self, member: Member, body: Json) -> None:
        given = _Answer.model_validate(body)
        self.tell_again(member)  # it has taken the request off its list, also if this answer does not count
        found = (e for e in self._approvals.open() if (e.asked.id, e.digest) == (given.id, given.digest))
        approval, where = next(found, None), self._roster.find(given.phone) if given.phone else member
        if not (approval and where and self.may_approve(member) and self.may_approve(where)):
            return
        warned = given.approved and approval.asked.action.warnings
        if given.phone and warned and not self._parts.settings().devices.phone_warnings:
            return
        by = via(PERSON + given.person, where.name) if given.person else f"device:{where.name}"
        self._approvals.settle(given.id, given.approved, given.scope, by, given.hours)
        if self._parts.exchange.attending:
            self._parts.runner.start(approval.conversation)
