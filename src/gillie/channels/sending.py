"""Taking a message to the service a part at a time, so that none is lost and none arrives twice."""

import asyncio
from dataclasses import replace

from gillie.channels import wording
from gillie.channels.contract import Adapter, Address, MarkupRefused, NotSent, Part, Refused, Unknown, Wait
from gillie.channels.events import Delivery, Link, PartSent, Worded
from gillie.channels.queue import Entry
from gillie.channels.service import Channels
from gillie.channels.splitting import split
from gillie.core.errors import StorageError

SEND_SECONDS = 120

CUT_OFF = "Gillie was ended while it sent a part."
UNWANTED = "Its words were forgotten, or its recipient is no longer paired."


def parts_of(message: str, words: Worded, adapter: Adapter) -> list[Part]:
    """Where it costs nothing, the kernel's words are a message of their own, which no model wrote."""
    traits, texts = adapter.traits, [(words.text, True), (words.plain, False)]
    if not traits.markup:
        texts = [("\n\n".join(filter(None, (words.text, words.plain))), False)]
    pieces = [
        (each, way) for text, way in texts for each in split(text, traits.longest, adapter.measure, way)
    ]
    parts = [Part(f"{message}-{n}", text, way, title=words.title) for n, (text, way) in enumerate(pieces)]
    if parts and traits.buttons:
        parts[-1] = replace(parts[-1], buttons=wording.buttons(message, words))
    return parts


class Sender:
    def __init__(self, channels: Channels, link: Link, adapter: Adapter) -> None:
        self._channels, self._link, self._adapter = channels, link, adapter
        self._journal, self._db, self._queue = channels.journal, channels.journal.db, channels.queue

    async def deliver(self, message: str) -> None:
        """Go on from the first part that is still to go. Raises `NotSent` where it must be tried again."""
        parts = None
        while (entry := self._queue.find(message)) and entry.state == "waiting":
            found = self._queue.words(entry)
            if found and parts is None:
                parts = parts_of(entry.id, found[1], self._adapter)
            if not (found and parts and entry.part < len(parts) and self._is_welcome(entry)):
                self._record(entry, "dropped", True, detail=UNWANTED)
            elif entry.sending and not self._adapter.traits.idempotent:
                self._record(entry, "unknown", entry.part == len(parts) - 1, detail=CUT_OFF)
            else:
                await self._try(entry, parts[entry.part], entry.part == len(parts) - 1)

    async def send(self, to: Address, part: Part) -> str:
        """One try, unless only its markup is refused. A pause that is asked for binds every process."""
        if (seconds := self.rest()) > 0:
            raise Wait(seconds)
        try:
            async with asyncio.timeout(SEND_SECONDS):
                try:
                    return await self._adapter.send(to, part)
                except MarkupRefused:
                    return await self._adapter.send(to, replace(part, key=f"{part.key}-plain", markup=False))
        except TimeoutError:
            raise Unknown(f"{self._adapter.title} did not answer in time.") from None
        except Wait as wait:
            until = self._journal.now() + wait.seconds
            self._db.run("UPDATE channels SET rest = ? WHERE id = ?", (until, self._link.id))
            raise

    def rest(self) -> float:
        """One that is longer than any pause was set by a clock that has since been put back."""
        until = self._db.value("SELECT rest FROM channels WHERE id = ?", (self._link.id,)) or 0
        return seconds if 0 < (seconds := float(until) - self._journal.now()) <= 86_400 else 0

    def give_up(self, entry: Entry) -> None:
        self._record(entry, "failed", True, detail=entry.detail)

    async def _try(self, entry: Entry, part: Part, last: bool) -> None:
        self._note(entry, True)
        try:
            remote = await self.send(entry.to, part)
        except StorageError:
            raise
        except Exception as error:
            detail = self._channels.explain(self._link, error)
            if isinstance(error, NotSent) or (isinstance(error, Unknown) and self._adapter.traits.idempotent):
                self._note(entry, False, detail)
                raise (error if isinstance(error, Wait) else NotSent(detail)) from None
            refused = isinstance(error, Refused)
            self._record(entry, "failed" if refused else "unknown", last or refused, detail=detail)
        else:
            self._record(entry, "delivered", last, remote)

    def _is_welcome(self, entry: Entry) -> bool:
        people, link = self._channels.people, self._link
        return people.is_owner(link, entry.person) if entry.person else people.has_joined(link, entry.chat)

    def _note(self, entry: Entry, sending: bool, detail: str = "") -> None:
        with self._db.transaction(durable=sending):
            self._db.run(
                "UPDATE channel_queue SET sending = ?1, detail = iif(?2 = '', detail, ?2) WHERE id = ?3",
                (sending, detail, entry.id),
            )

    def _record(self, entry: Entry, state: Delivery, last: bool, remote: str = "", detail: str = "") -> None:
        sent = PartSent(
            message=entry.id, part=entry.part, state=state, last=last, remote=remote, detail=detail
        )
        with self._db.transaction():
            self._journal.append(sent)
            if state in ("failed", "unknown") and not entry.attended:
                how = "did not reach" if state == "failed" else "may not have reached"
                title, text = f"A reply {how} {self._link.name}", f"{detail} It is not sent again."
                self._channels.outbox.post("failure", title, text, key=f"unsent {entry.id}", only="app")
