"""What a stranger sent, where a kind of channel makes news of that. Nothing goes back from here."""

import re
from dataclasses import replace

from gillie.channels import followups
from gillie.channels.contract import Adapter, Incoming, NotSent, Unknown
from gillie.channels.desk import Desk
from gillie.channels.events import Heard, Link
from gillie.channels.service import Channels
from gillie.core.errors import GillieError
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.records import well_formed

MOST_A_DAY = 1_000  # so that nobody can fill the journal. Answers to what Gillie wrote always count
LARGEST_VOICEMAIL = 5_000_000  # bytes: five minutes of a telephone's WAV


class Strangers:
    def __init__(self, channels: Channels, desk: Desk, link: Link, adapter: Adapter) -> None:
        self._channels, self._desk, self._link, self._adapter = channels, desk, link, adapter

    async def hear(self, message: Incoming, heard: Heard, patient: bool) -> None:
        if message.kind == "call" and message.attachments:
            message = await self._transcribed(message, patient)
        if not (news := self._adapter.news(message)):
            return
        journal = self._channels.journal
        with journal.db.transaction():
            causes = followups.causes(self._channels, self._link, message)
            if not causes and self._is_flooded():
                return
            # Only the news names the sender, so that forgetting it leaves no address behind.
            journal.append(
                heard.model_copy(update={"done": True, "chat": "", "person": "", "message": ""}), PRIVATE
            )
            event = journal.append(news, PRIVATE | UNTRUSTED, causes)
            self._warn(message)
            conversation = followups.begin(self._channels, self._link, message, event)
        if conversation:
            self._channels.runner.start(conversation)

    def _is_flooded(self) -> bool:
        journal, link = self._channels.journal, self._link
        query = "SELECT count(*) FROM channel_heard WHERE channel = ? AND chat = '' AND time > ?"
        if journal.db.value(query, (link.id, journal.now() - 86_400)) < MOST_A_DAY:
            return False
        text = f"{MOST_A_DAY:,} came within a day. Further ones stay at the provider, and start no routine."
        key = f"flood {link.id} {int(journal.now() // 86_400)}"
        self._channels.outbox.post("failure", f"Strangers are flooding {link.name}", text, key=key)
        return True

    async def _transcribed(self, call: Incoming, patient: bool) -> Incoming:
        try:
            audio = await self._adapter.fetch(call.attachments[0], LARGEST_VOICEMAIL)
            words = await self._desk.transcribe(audio, call.attachments[0].media_type)
        except GillieError as error:
            if patient and isinstance(error, NotSent | Unknown):
                raise
            return replace(call, quoted=self._channels.explain(self._link, error))
        return replace(call, text=well_formed(words).strip())

    def _warn(self, message: Incoming) -> None:
        """Or an owner whose proof fails would get silence, and not know why."""
        channels, link = self._channels, self._link
        code = channels.people.open_code(link)
        pairing = code and re.search(r"\b\w{4}-\w{4}\b", message.text[:200])
        paired = channels.people.is_owner(link, message.sender)
        if message.doubt and not message.automatic and (paired or pairing):
            title = f"A message to {link.name} was not taken as yours"
            key = f"doubt {link.id} {code[:4]} {int(channels.journal.now() // 86_400)}"
            channels.outbox.post("failure", title, message.doubt, key=key, only="app")
