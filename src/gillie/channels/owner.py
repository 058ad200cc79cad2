"""One private message of the owner's: an answer to a request, a control word, or words to act on."""

import re
from dataclasses import dataclass, field

from gillie.channels.contract import (
    LARGEST_FILE,
    MOST_FILES,
    Adapter,
    Address,
    Attachment,
    ChannelError,
    Incoming,
    NotSent,
    Unknown,
)
from gillie.channels.desk import Desk
from gillie.channels.events import Heard, Link, Worded
from gillie.channels.service import Channels
from gillie.core.actions import Scope
from gillie.core.charters import whole
from gillie.core.errors import GillieError, StorageError, TooLarge
from gillie.core.events import MAIN, OwnerMessage
from gillie.core.labels import NO_LABELS, PRIVATE, UNTRUSTED, Labels
from gillie.core.words import brief

LONGEST_QUOTE = 6_000  # characters in the prompt; the whole of a longer one is attached
OWN_QUOTE = 300

_YES, _NO = ("yes", "approve", "是", "同意", "批准"), ("no", "deny", "否", "不", "拒绝")
_STOP = ("/stop", "stop", "停止")
# Some apps keep a message that begins with a slash for themselves, so it may be left out.
_ANSWER = re.compile(rf"(/?)({'|'.join(_YES + _NO)})(?:\s+(\w+))??(?:\s+(once|conversation|routine|always))?")


@dataclass
class Gathered:
    said: list[str]
    quoted: list[str]
    files: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class FromOwner:
    def __init__(
        self, channels: Channels, desk: Desk, link: Link, adapter: Adapter, message: Incoming, heard: Heard
    ) -> None:
        self._channels, self._desk, self._link, self._adapter = channels, desk, link, adapter
        self._message, self._heard = message, heard
        self._journal, self._queue = channels.journal, channels.queue
        self._to = Address(message.chat, message.sender, message.id)
        # Gillie's own message that this one replies to.
        self._about = self._queue.words(self._queue.sent_as(link, message.chat, message.reply_to))

    async def take(self, patient: bool) -> None:
        message = self._message
        try:
            if message.kind == "unreadable":
                self.conclude(message.text)
            elif message.kind == "press":
                await self._press()
            elif message.attachments or not self._obeys(message.text.strip().lower().rstrip(".!。！")):
                await self._say(await self._gather(patient))
        except (StorageError, ChannelError):
            raise
        except Exception as error:
            self.conclude(self._channels.explain(self._link, error))

    def conclude(self, answer: str, labels: Labels = NO_LABELS, run: str = "") -> None:
        """That was all of it. It joins the caller's transaction."""
        with self._journal.db.transaction():
            self._journal.append(self._heard.model_copy(update={"done": True, "run": run}), PRIVATE)
            self._queue.put(self._link, self._to, Worded(plain=answer), labels=labels)

    def _obeys(self, text: str) -> bool:
        """Whether it was a control word. Other words are never a yes, and nor is one that names nothing."""
        if text in _STOP or text == "/clear":
            with self._journal.db.transaction():
                if text == "/clear":
                    self._channels.runner.clear(MAIN)
                    self.conclude("The model starts afresh here.")
                else:
                    self.conclude("Stopping." if self._desk.stop() else "Nothing is running.")
            return True
        if not (found := _ANSWER.fullmatch(text)):
            return False
        slash, word, named, scope = found.groups()
        if named and not slash and not any(each.asked.id == named for each in self._desk.waiting()):
            return False  # "no thanks"
        if approval := named or (self._about[1].approval if self._about else ""):
            self._settle(approval, word in _YES, Scope(scope or "once"))
        elif slash:
            raise GillieError("That names no request: reply to the one that you mean, or add its id.")
        return bool(approval)

    def _settle(self, name: str, approved: bool, wanted: Scope = Scope.ONCE) -> None:
        if not self._channels.may_approve(self._link):
            raise GillieError(
                f"Requests cannot be answered on {self._link.name}: use the app or the terminal."
            )
        with self._journal.db.transaction():
            approval, scope = self._desk.settle(name, approved, wanted, self._link.name)
            reach = {Scope.ONCE: "once", Scope.ALWAYS: "from now on"}.get(scope, f"for this {scope}")
            follows = whole(approval.conversation) == MAIN and not approval.device
            self.conclude(
                f"Allowed {reach} ({approval.asked.id})." if approved else f"Denied ({approval.asked.id}).",
                run=whole(approval.run) if follows else "",
            )

    async def _press(self) -> None:
        name, _, number = self._message.text.partition(":")
        entry = self._queue.find(name)
        ours = entry and (entry.channel, entry.person) == (self._link.id, self._message.sender)
        found = self._queue.words(entry) if ours and re.fullmatch(r"[0-8]", number) else None
        words, index = (found[1], int(number)) if found else (Worded(), 0)
        if words.approval and index < 2:
            self._settle(words.approval, index == 0)
        elif words.choices[index:] and self._is_offered(words.choices[index]):
            await self._say(Gathered([words.choices[index]], []))
        else:
            raise GillieError("That question is no longer open: write what you want instead.")

    def _is_offered(self, choice: str) -> bool:
        """Only while its question is open does a choice count as the model's words, which they are."""
        asked = self._channels.runner.conversations.offering(MAIN, choice)
        since = "conversation = ? AND type = ? AND position > ? LIMIT 1"
        return bool(asked and not self._journal.select(since, (MAIN, OwnerMessage.type, asked.position)))

    async def _gather(self, patient: bool) -> Gathered:
        """All is fetched before anything is stored, since a fault of the service's starts it over."""
        message = self._message
        gathered, fetched = Gathered([message.text], [message.quoted]), []
        for each in message.attachments[:MOST_FILES]:
            try:
                if each.size > LARGEST_FILE:
                    raise TooLarge(f"A file may have {LARGEST_FILE // 10**6} MB here: send it in the app.")
                fetched.append((each, await self._adapter.fetch(each, LARGEST_FILE)))
            except GillieError as error:
                if patient and isinstance(error, NotSent | Unknown):
                    raise
                gathered.faults.append(f"{brief(each.name)} is left out. {self._explain(error)}")
        if message.attachments[MOST_FILES:]:
            gathered.faults.append(f"Only the first {MOST_FILES} files are taken: send the others apart.")
        for each, data in fetched:
            await self._open(each, data, gathered)
        return gathered

    async def _open(self, attachment: Attachment, data: bytes, gathered: Gathered) -> None:
        if attachment.kind != "voice":
            gathered.files.append(await self._desk.store(attachment.name, data))
            return
        try:
            if not (words := (await self._desk.transcribe(data, attachment.media_type)).strip()):
                raise GillieError("No words were heard in it.")
        except GillieError as error:
            path = await self._desk.store(attachment.name, data)
            gathered.faults.append(f"The voice note was not understood, and is kept as {path}. {error}")
        else:
            (gathered.quoted if self._message.forwarded else gathered.said).append(words)

    async def _say(self, gathered: Gathered) -> None:
        text, quoted = ("\n\n".join(filter(str.strip, each)) for each in (gathered.said, gathered.quoted))
        faults, files = "\n".join(gathered.faults), gathered.files
        if not (text or quoted or files):
            self.conclude(
                faults or "There was nothing in that message that Gillie can read: send text or a file."
            )
            return
        labels = UNTRUSTED if quoted or self._message.forwarded else NO_LABELS
        if len(quoted) > LONGEST_QUOTE:
            files.append(await self._desk.store("quoted.txt", quoted.encode()))
            quoted = f"{quoted[:LONGEST_QUOTE]}…"
        elif self._about and not quoted:
            event, words = self._about
            quoted, labels = brief(words.text or words.plain, OWN_QUOTE), labels | event.labels
        with self._journal.db.transaction(durable=False):
            self._journal.append(self._heard, PRIVATE)
            if faults:
                self._queue.put(self._link, self._to, Worded(plain=faults), f"faults {self._heard.mark}")
        await self._desk.say(text, self._link.name, self._heard.mark, files, quoted, labels)

    def _explain(self, error: Exception) -> str:
        return self._channels.explain(self._link, error)
