"""Who the members are, as this device knows it."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gillie.core.errors import GillieError, NotFound
from gillie.core.handles import Secrets
from gillie.core.records import Json
from gillie.devices import keys
from gillie.devices.keys import Keys
from gillie.devices.members import Link, Member, joined, plain_name
from gillie.devices.tables import DevicesChanged
from gillie.journal.store import Journal
from gillie.wire import sealing

UNPAIRED = "This device is not paired: run gillie device invite here, or gillie device join with a code."


class Pairing(NamedTuple):
    relay: str
    seat: str
    trouble: str  # with the relay, when it was last tried


class Roster:
    def __init__(self, journal: Journal, vault: Secrets) -> None:
        self._journal, self._db, self._vault = journal, journal.db, vault

    def pairing(self) -> Pairing | None:
        rows = self._db.run(
            "SELECT relay, seat, trouble FROM pairing WHERE device = ?", (self._journal.device,)
        )
        return Pairing(*rows[0]) if rows else None

    def paired(self) -> Pairing:
        if pairing := self.pairing():
            return pairing
        raise GillieError(UNPAIRED)

    @property
    def me(self) -> Member:
        member = self.find(self.paired().seat)
        assert member
        return member

    def keys(self) -> Keys:
        return keys.needed(self._vault, self.paired().seat)

    def members(self) -> list[Member]:
        """With this device, and the invited and the revoked ones."""
        rows = self._db.run("SELECT member FROM members ORDER BY rowid") if self.pairing() else ()
        return [Member.model_validate_json(text) for (text,) in rows]

    def others(self, *kinds: str) -> list[Member]:
        """The active ones."""
        seat = self.paired().seat
        return [e for e in self.members() if e.active and e.seat != seat and (not kinds or e.kind in kinds)]

    def find(self, seat: str) -> Member | None:
        text = self._db.value("SELECT member FROM members WHERE seat = ?", (seat,))
        return Member.model_validate_json(text) if text else None

    def named(self, name: str) -> Member:
        """By its name or its id. An open invitation has only an id."""
        self.paired()
        living = [each for each in self.members() if not each.revoked]
        found = [each for each in living if name == each.seat or (each.name or None) == plain_name(name)]
        if len(found) > 1:
            raise GillieError(f"{len(found)} devices have that name: use an id, such as {found[0].seat}.")
        if not found:
            names = ", ".join(each.name for each in living if each.name)
            raise NotFound(f"There is no device called {plain_name(name)}: use one of {names}.")
        return found[0]

    def at_home(self, journal: str) -> Member | None:
        """A device that was paired again has had several seats."""
        found = (each for each in self.members() if each.journal == journal)
        return max(found, key=lambda each: each.active, default=None)

    def link(self, seat: str) -> Link:
        return Link.model_validate_json(
            self._db.value("SELECT link FROM members WHERE seat = ?", (seat,)) or "{}"
        )

    @contextlib.contextmanager
    def changing(self, seat: str) -> Iterator[Link]:
        """Nothing inside may change the same link."""
        with self._db.transaction():
            link = self.link(seat)
            yield link
            self._db.run("UPDATE members SET link = ? WHERE seat = ?", (link.model_dump_json(), seat))

    def begin(self, relay: str, me: Member, members: Sequence[Member]) -> None:
        with self._db.transaction():
            self.end()
            self._db.run(
                "INSERT INTO pairing VALUES (?, ?, ?, '', '')", (self._journal.device, relay, me.seat)
            )
            self.put(me)
            self.merge(members, vouched=True)

    def end(self) -> None:
        with self._db.transaction():
            self._db.run(
                "DELETE FROM pairing; DELETE FROM members; DELETE FROM letters; DELETE FROM device_asks"
            )
            self._db.run("UPDATE sent_calls SET state = 'over' WHERE state != 'over' AND closed")
            self._journal.append(DevicesChanged())

    def note_trouble(self, sentence: str) -> None:
        if (pairing := self.pairing()) and pairing.trouble != sentence:
            with self._db.transaction(durable=False):
                self._db.run("UPDATE pairing SET trouble = ?", (sentence,))

    def take(self, sender: Member, records: Sequence[Json]) -> None:
        """A computer speaks for all members, and any other for itself."""
        told = [Member.model_validate(each) for each in records]
        own = sender.kind != "computer"
        self.merge([each for each in told if not own or each.seat == sender.seat], vouched=True)

    def merge(self, told: Sequence[Member], *, vouched: bool) -> None:
        """Unless it is `vouched` for, only what a known member has signed itself counts."""
        with self._db.transaction():
            for each in told:
                known = self.find(each.seat)
                if known is None and not (vouched and sealing.seat_of(each.invite) == each.seat):
                    continue
                member = self._apart((known or _bare(each)).merged(each), known)
                if vouched and each.revoked and each.seat != self.paired().seat:
                    member = member.model_copy(update={"revoked": True})
                if member != known:
                    self.put(member)

    def put(self, member: Member) -> None:
        with self._db.transaction():
            before, mine = self.find(member.seat), self.find(self.paired().seat)
            # It has what its inviter had, and what this device's had. If not, it will say so.
            link = Link(known=joined(member.since, mine.since if mine else {}), asks=True)
            self._db.run(
                "INSERT INTO members VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET member = ?2",
                (member.seat, member.model_dump_json(), link.model_dump_json()),
            )
            if member.journal not in ("", self._journal.device):
                self._db.run("INSERT OR IGNORE INTO others VALUES (?)", (member.journal,))
            if member.revoked:
                self._shut_out(member, was_active=bool(before and before.active))
            names = " ".join(each.name for each in self.others("computer", "hands"))
            self._db.run("UPDATE pairing SET names = ?", (names,))
            self._journal.append(DevicesChanged())

    def describe_me(self, name: str) -> None:
        self.put(with_profile(self.me, self.keys(), name, self._journal.device))

    def _apart(self, member: Member, known: Member | None) -> Member:
        """Settings trust names, so none is taken over. A newcomer may have a revoked one's of its kind."""
        if not member.name or (known and known.name == member.name):
            return member
        successor = not (known and known.name)
        rivals = (each for each in self.members() if each.name == member.name and each.seat != member.seat)
        if all(each.revoked and successor and each.kind == member.kind for each in rivals):
            return member
        return member.model_copy(update={"name": f"{member.name}-{member.seat[:4]}"})

    def _shut_out(self, member: Member, *, was_active: bool) -> None:
        self._db.run(
            "DELETE FROM letters WHERE seat = ?1; DELETE FROM device_asks WHERE seat = ?1", (member.seat,) * 2
        )
        with self.changing(member.seat) as link:
            link.errands = []
        if was_active and member.seat != self.paired().seat:
            keys.store(self._vault, self.keys().renewed())
            self.describe_me(self.me.name)


def with_profile(member: Member, own: Keys, name: str, journal: str) -> Member:
    said = {
        "version": member.version + 1,
        "name": name,
        "box": sealing.box_key(own.boxes[0]),
        "journal": journal,
    }
    return member.merged(
        member.model_copy(update={"profile": sealing.statement(own.signing, "profile", said)})
    )


def _bare(told: Member) -> Member:
    return Member(
        seat=told.seat, invite=told.invite, kind=told.kind, hosted=told.hosted, by=told.by, since=told.since
    )
