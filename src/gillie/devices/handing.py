"""Moving work to another device.

A task's holder releases it with an event. Its content follows in a parcel, which only the holder's own
letters can bring, and the new home begins when the last has come.
"""

import json

from gillie.core.errors import GillieError
from gillie.core.records import Json, Record
from gillie.core.work import is_task, is_work
from gillie.devices import outlines, packing
from gillie.devices.errands import Errands
from gillie.devices.members import Member
from gillie.devices.packing import Row
from gillie.devices.parts import Parts, refusal
from gillie.journal import merging


class _Parcel(Record):
    task: str
    rows: list[Row]
    part: int
    parts: int


class Handing:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._journal = parts, parts.journal
        self._roster, self._homes = parts.roster, parts.homes
        self.errands = Errands(parts, self._move_for)
        self._asked: set[str] = set()
        handlers = parts.exchange.handlers
        handlers["parcel"], handlers["fetch"] = (("computer",), self._unpack), (("computer",), self._fetch)
        parts.exchange.before_sending.append(self.tend)

    def name_of(self, home: str) -> str:
        member = self._roster.at_home(home)
        return member.name if member else "a device that is no longer paired"

    def pass_on(self, home: str, errand: Json) -> None:
        member = self._roster.at_home(home)
        if not (member and member.active):
            raise GillieError(
                f"Its home is no longer paired: take it with gillie device move {errand['about']} --force."
            )
        self.errands.send(member, errand)

    def move(self, name: str, device: str = "", *, now: bool = False, force: bool = False) -> Member:
        """To this device, unless another is named."""
        if force:
            return self._take(name, device)
        member = self._roster.named(device) if device else self._roster.me
        self._check(name, member)
        self._homes.move(name, member.journal, now=now)
        return member

    def send_parcels(self, member: Member, rows: list[Row]) -> None:
        """Right behind the release, since a laptop may close the next moment."""
        for device, _, _, kind, _, task, *_, body, _ in rows:
            own = kind == "task.set" and device == self._journal.device and isinstance(body, str)
            if own and json.loads(str(body))["released"]:
                self._fetch(member, {"task": task})

    def ask_again(self, member: Member) -> None:
        self._asked -= {task for task, holder in self._homes.awaited().items() if holder == member.journal}

    def tend(self) -> None:
        self._inherit()
        awaited = self._homes.awaited()
        self._asked &= awaited.keys()
        for task, holder in awaited.items():
            member = self._roster.at_home(holder)
            if member and member.revoked:  # its content will never come
                self._homes.take(task)
            elif task not in self._asked and member and member.active:
                self._asked.add(task)
                self._parts.post.queue(member.seat, {"type": "fetch", "task": task})

    def _inherit(self) -> None:
        """Work of a device that was revoked here may come to light only afterwards, by way of a third."""
        for home in self._homes.counts().keys() - {self._journal.device}:
            member = self._roster.at_home(home)
            if member and member.revoked and self._roster.link(member.seat).inherits:
                self._homes.take_all(home)

    def _take(self, name: str, device: str) -> Member:
        me = (
            self._roster.me
            if self._roster.pairing()
            else Member(seat="", invite="", kind="computer", name="here")
        )
        if device and self._roster.named(device).seat != me.seat:
            raise GillieError("Work is taken by force only to the device that you are on: run this there.")
        self._homes.take(name)
        return me

    def _check(self, name: str, member: Member) -> None:
        link, me = self._roster.link(member.seat), self._roster.me
        if member.kind != "computer" or not member.active:
            raise GillieError(f"{member.name} holds no work of its own: choose a computer.")
        if not (self._parts.settings().devices.sync and link.sync):
            raise GillieError("Work moves only while sync is on at both ends: run gillie device sync on.")
        if is_work(name.strip().lower()) and not link.model:
            raise GillieError(f"{member.name} has no model: run gillie setup there, and start Gillie.")
        barred = self._homes.labels_of(name) & self._parts.barred(member, raw=True)
        if barred and member.seat != me.seat:
            raise GillieError(refusal(barred, member.name))

    def _fetch(self, member: Member, body: Json) -> None:
        task = str(body.get("task"))
        known = is_task(task) and self._journal.db.value(
            "SELECT 1 FROM events WHERE conversation = ?", (task,)
        )
        if not known or self._homes.home_of(task) != member.journal:
            return
        barred, letters, size = self._parts.barred(member, raw=True), [list[Row]()], 0
        for each in packing.stored(self._journal, 0, "conversation = ?", (task,)):
            goes = each.entry.state == "present" and each.entry.envelope.type in outlines.OF_A_TASK
            if goes and packing.may_go(each, barred):
                if size > packing.LETTER_BYTES:
                    letters, size = [*letters, []], 0
                letters[-1].append(packing.row(each.entry))
                size += packing.size(letters[-1][-1])
        with self._journal.db.transaction():
            for part, rows in enumerate(letters, 1):
                parcel = {"type": "parcel", "task": task, "rows": rows, "part": part, "parts": len(letters)}
                self._parts.post.queue(member.seat, parcel)

    def _unpack(self, member: Member, body: Json) -> None:
        """How far it has come outlasts a restart, since its sender may be gone by then."""
        parcel = _Parcel.model_validate(body)
        task = parcel.task
        follows = parcel.part == 1 or self._roster.link(member.seat).parcel == (task, parcel.part - 1)
        if self._homes.awaited().get(task) != member.journal or not follows:
            return
        with self._journal.db.transaction():
            with self._roster.changing(member.seat) as link:
                link.parcel = (task, parcel.part) if parcel.part < parcel.parts else ("", 0)
            for entry, _ in map(packing.unpacked, parcel.rows):
                if entry.envelope.conversation == task and entry.envelope.type in outlines.OF_A_TASK:
                    merging.fill(self._journal, entry)
            if parcel.part < parcel.parts:
                return
            self._homes.receive(task)
        self._asked.discard(task)
        if self._parts.exchange.attending:
            self._parts.runner.start(task)

    def _move_for(self, name: str, home: str, now: bool) -> None:
        """This device's own routes decide whether the content may go."""
        if not (member := self._roster.at_home(home)):
            raise GillieError("It does not know that device yet: try again in a moment.")
        self.move(name, member.seat, now=now)
