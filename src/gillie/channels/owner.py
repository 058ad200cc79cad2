"""One private message of the owner's: an answer to a request, a control word, or words to act on."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gillie.channels import tables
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
from gillie.core.labels import NO_LABELS, PRIVATE, UNTRUSTED
from gillie.core.words import brief

LONGEST_QUOTE = 6_000  # characters in the prompt; the whole of a longer one is attached
OWN_QUOTE = 300

OVERTAKEN = "What you sent before it was not read yet, and is left out: send it again if you want it."
_ALLOWED = {
    Scope.ONCE: "Allowed once ({}).",
    Scope.CONVERSATION: "Allowed for this conversation ({}).",
    Scope.ROUTINE: "Allowed for this routine ({}).",
    Scope.ALWAYS: "Allowed from now on ({}).",
}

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
        self._journal, self._queue, self._tell = channels.journal, channels.queue, channels.say
        # As a control word.
        self._word = "" if message.attachments else message.text.strip().lower().rstrip(".!。！")
        self._to = Address(message.chat, message.sender, message.id)
        # Gillie's own message that this one replies to.
        self._about = self._queue.words(self._queue.sent_as(link, message.chat, message.reply_to))

    async def take(self, patient: bool) -> None:
        with self._telling_faults():
            if self._message.kind == "unreadable":
                self.conclude(self._message.text)
            elif self._controls():
                return
            elif self._message.kind == "press":
                await self._choose()
            else:
                await self._say(await self._gather(patient))

    def overtake(self, earlier: "list[FromOwner]") -> bool:
        """Deal with it ahead of those, if it stops or answers a request. A stop ends them too."""
        if self._message.kind == "message" and self._word in _STOP and earlier:
            with self._journal.db.transaction():
                while earlier:
                    self._journal.append(earlier.pop()._heard.model_copy(update={"done": True}), PRIVATE)
                self._desk.stop()
                self.conclude(f"{self._tell('Stopping.')} {self._tell(OVERTAKEN)}")
            return True
        with self._telling_faults():
            return self._word != "/clear" and self._controls()
        return True

    @contextlib.contextmanager
    def _telling_faults(self) -> Iterator[None]:
        try:
            yield
        except (StorageError, ChannelError):
            raise
        except Exception as error:
            self.conclude(self._explain(error))

    def _controls(self) -> bool:
        if self._message.kind != "press":
            return self._obeys(self._word)
        words, index = self._pressed()
        if words.approval and index < 2:
            self._settle(words.approval, index == 0)
            return True
        return False

    def conclude(self, answer: str, run: str = "") -> None:
        """That was all of it. It joins the caller's transaction."""
        with self._journal.db.transaction():
            self._journal.append(self._heard.model_copy(update={"done": True, "run": run}), PRIVATE)
            self._queue.put(self._link, self._to, Worded(plain=self._tell(answer)))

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
            refusal = self._tell("Requests cannot be answered on {}: use the app or the terminal.")
            raise GillieError(refusal.format(self._link.name))
        with self._journal.db.transaction():
            approval, scope = self._desk.settle(name, approved, wanted, self._link.name)
            follows = whole(approval.conversation) == MAIN and not approval.device
            self.conclude(
                self._tell(_ALLOWED[scope] if approved else "Denied ({}).").format(approval.asked.id),
                run=whole(approval.run) if follows else "",
            )

    def _pressed(self) -> tuple[Worded, int]:
        name, _, number = self._message.text.partition(":")
        entry = self._queue.find(name)
        ours = entry and (entry.channel, entry.person) == (self._link.id, self._message.sender)
        found = self._queue.words(entry) if ours and re.fullmatch(r"[0-8]", number) else None
        return (found[1], int(number)) if found else (Worded(), 0)

    async def _choose(self) -> None:
        words, index = self._pressed()
        if words.choices[index:] and self._is_offered(words.choices[index]):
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
                    limit = self._tell("A file may have {} MB here: send it in the app.")
                    raise TooLarge(limit.format(LARGEST_FILE // 10**6))
                fetched.append((each, await self._adapter.fetch(each, LARGEST_FILE)))
            except GillieError as error:
                if patient and isinstance(error, NotSent | Unknown):
                    raise
                gathered.faults.append(
                    self._tell("{} is left out. {}").format(brief(each.name), self._explain(error))
                )
        if message.attachments[MOST_FILES:]:
            limit = self._tell("Only the first {} files are taken: send the others apart.")
            gathered.faults.append(limit.format(MOST_FILES))
        for each, data in fetched:
            if not self._is_overtaken():
                await self._open(each, data, gathered)
        return gathered

    async def _open(self, attachment: Attachment, data: bytes, gathered: Gathered) -> None:
        labels = UNTRUSTED if self._message.forwarded else NO_LABELS
        if attachment.kind != "voice":
            gathered.files.append(await self._desk.store(attachment.name, data, labels))
            return
        try:
            if not (words := (await self._desk.transcribe(data, attachment.media_type)).strip()):
                raise GillieError(self._tell("No words were heard in it."))
        except GillieError as error:
            path = await self._desk.store(attachment.name, data, labels)
            kept = self._tell("The voice note was not understood, and is kept as {}. {}")
            gathered.faults.append(kept.format(path, error))
        else:
            (gathered.quoted if self._message.forwarded else gathered.said).append(words)

    async def _say(self, gathered: Gathered) -> None:
        if self._is_overtaken():
            return
        text, quoted = ("\n\n".join(filter(str.strip, each)) for each in (gathered.said, gathered.quoted))
        faults, files = "\n".join(gathered.faults), gathered.files
        if not (text or quoted or files):
            self.conclude(
                faults or "There was nothing in that message that Gillie can read: send text or a file."
            )
            return
        labels = UNTRUSTED if quoted or self._message.forwarded else NO_LABELS
        if len(quoted) > LONGEST_QUOTE:
            files.append(await self._desk.store("quoted.txt", quoted.encode(), UNTRUSTED))
            quoted = f"{quoted[:LONGEST_QUOTE]}…"
        elif self._about and not quoted:
            event, words = self._about
            quoted, labels = brief(words.text or words.plain, OWN_QUOTE), labels | event.labels
        with self._journal.db.transaction(durable=False):
            self._journal.append(self._heard, PRIVATE)
            if faults:
                self._queue.put(self._link, self._to, Worded(plain=faults), f"faults {self._heard.mark}")
        await self._desk.say(text, self._link.name, self._heard.mark, files, quoted, labels)

    def _is_overtaken(self) -> bool:
        return tables.is_done(self._journal, self._heard.mark)

    def _explain(self, error: Exception) -> str:
        return self._channels.explain(self._link, error)
