"""Deciding whose message it is. Each is dealt with once, however often the service gives it."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from gillie.channels.contract import Adapter, Incoming
from gillie.channels.desk import Desk
from gillie.channels.events import Heard, Link
from gillie.channels.groups import Groups
from gillie.channels.owner import FromOwner
from gillie.channels.service import Channels
from gillie.channels.strangers import Strangers
from gillie.channels.tables import PREFIX, is_done
from gillie.core.events import MAIN
from gillie.core.records import well_formed

PAIRED = "Paired. Write here to reach Gillie, and send stop to stop what it is doing."


class Hearing:
    def __init__(self, channels: Channels, desk: Desk, link: Link, adapter: Adapter) -> None:
        self._channels, self._desk, self._link, self._adapter = channels, desk, link, adapter
        self._people, self._journal = channels.people, channels.journal
        self.groups = Groups(channels, desk, link, adapter)

    async def take(self, message: Incoming, patient: bool = True) -> None:
        """While it is `patient`, a fault of the service's is raised, so that the message comes again."""
        message = _cleaned(message)
        owner = message.proven and self._people.is_owner(self._link, message.sender)
        if message.kind == "invitation":
            await self.groups.invited(message, owner)
        elif message.kind == "left":
            self.groups.left(message)
        elif self._is_done(heard := self._heard(message)):
            return
        elif not message.private or self._people.has_joined(self._link, message.chat):
            self.groups.hear(message, heard, owner)
        elif self._pairs(message, heard):
            return
        elif owner:
            await self._from_owner(message, heard).take(patient)
        else:
            await self._from_stranger(message, heard, patient)

    def hurry(self, messages: Sequence[Incoming]) -> None:
        """While one of them takes long: the owner's stop and answers to requests do not wait for it."""
        waiting: list[FromOwner] = []
        for message in map(_cleaned, messages):
            heard, people = self._heard(message), self._people
            owner = message.proven and people.is_owner(self._link, message.sender)
            private = message.private and not people.has_joined(self._link, message.chat)
            if owner and private and message.kind in ("message", "press") and not self._is_done(heard):
                each = self._from_owner(message, heard)
                if not each.overtake(waiting):
                    waiting.append(each)

    def _from_owner(self, message: Incoming, heard: Heard) -> FromOwner:
        heard = heard.model_copy(update={"person": message.sender})
        return FromOwner(self._channels, self._desk, self._link, self._adapter, message, heard)

    def _heard(self, message: Incoming) -> Heard:
        digest = hashlib.sha256(ascii((message.chat, message.id)).encode()).hexdigest()[:32]
        mark = f"{PREFIX}{self._link.id}:{digest}"
        return Heard(mark=mark, channel=self._link.id, chat=message.chat, person="", message=message.id)

    def _is_done(self, heard: Heard) -> bool:
        done = is_done(self._journal, heard.mark)
        return bool(done or self._channels.runner.conversations.run_of_message(MAIN, heard.mark))

    def _pairs(self, message: Incoming, heard: Heard) -> bool:
        if not (message.kind == "message" and message.proven and self._people.open_code(self._link)):
            return False
        with self._journal.db.transaction():
            if paired := self._people.try_code(self._link, message):
                self._from_owner(message, heard).conclude(PAIRED)
            elif not self._people.open_code(self._link):
                title, name = "A pairing code is void", self._link.name
                text = f"Too many wrong ones came to {name}: gillie channel pair {name} makes a new one."
                self._channels.outbox.post("failure", title, text, key=f"guesses {heard.mark}")
        return paired

    async def _from_stranger(self, message: Incoming, heard: Heard, patient: bool) -> None:
        """Nothing goes back."""
        if message.kind == "unreadable" and (code := self._people.open_code(self._link)):
            title = f"A message to {self._link.name} could not be read while you were pairing"
            self._channels.outbox.post(
                "failure", title, message.text, key=f"unreadable {code[:4]} {heard.channel}"
            )
        else:
            strangers = Strangers(self._channels, self._desk, self._link, self._adapter)
            await strangers.hear(message, heard, patient)


def _cleaned(message: Incoming) -> Incoming:
    return replace(
        message,
        id=well_formed(message.id),
        chat=well_formed(message.chat),
        sender=well_formed(message.sender),
        text=well_formed(message.text),
        quoted=well_formed(message.quoted),
        subject=well_formed(message.subject),
        reply_to=well_formed(message.reply_to),
        sender_name=well_formed(message.sender_name),
        chat_name=well_formed(message.chat_name),
    )
