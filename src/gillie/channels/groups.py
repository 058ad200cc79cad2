"""Groups. What is said there is untrusted, the owner's words too, and is answered with nothing private."""

import json
from collections import defaultdict, deque
from collections.abc import Sequence

from gillie.channels.contract import Adapter, Incoming
from gillie.channels.desk import Desk
from gillie.channels.events import Heard, Link
from gillie.channels.people import Group
from gillie.channels.service import Channels
from gillie.core.charters import Charter
from gillie.core.events import Briefed
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.words import brief

MOST_INVITED = 20  # that are listed for the owner to decide on
MOST_AN_HOUR = 30  # answers in one group, since anyone there can ask for them
LATELY = 15  # messages that go to the model with one that is for it
LONGEST = 2_000  # characters of each
FEED_SECONDS = 300  # between two notes that a quiet group's source is up to date

CHARTER = Charter(post="group", tools=())
NOTE = "From a group chat. The last message is for you."


class Groups:
    def __init__(self, channels: Channels, desk: Desk, link: Link, adapter: Adapter) -> None:
        self._channels, self._desk, self._link, self._adapter = channels, desk, link, adapter
        self._people, self._journal = channels.people, channels.journal
        # What is not for Gillie is never journalled.
        self._lately: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=LATELY))
        self._unfed: dict[str, list[Incoming]] = defaultdict(list)
        self._fed = 0.0

    async def invited(self, invitation: Incoming, owner: bool) -> None:
        """While a code is open, whoever invites may be the owner, who needs a chat to send it in."""
        link, people = self._link, self._people
        if owner:
            if not await self._adapter.join(invitation):
                people.set_group(link, invitation.chat, invitation.chat_name, "joined")
        elif people.open_code(link) and people.is_allowed(invitation.sender):
            if not await self._adapter.join(invitation):
                await self._adapter.leave(invitation.chat)
        elif not invitation.private:
            self._list(invitation)

    def left(self, message: Incoming) -> None:
        if group := self._people.group(self._link, message.chat):
            self._people.set_group(self._link, group.chat, group.name, "left")

    def hear(self, message: Incoming, heard: Heard, owner: bool) -> None:
        group, name = self._people.group(self._link, message.chat), self._link.name
        if not (group and group.state == "joined"):
            self._list(message, owner)
            if owner:
                how = "Others are in it, and you have not let Gillie in: see gillie channel groups."
                self._tell(f"Gillie does not read a chat on {name} in which you wrote", how, heard)
        elif message.kind == "unreadable":
            self._tell(f"Gillie cannot read a group on {name}", message.text, heard)
        elif message.kind == "message":
            self._unfed[group.chat].append(message)
            self._lately[group.chat].append(_line(message))
            if message.addressed or self._channels.queue.sent_as(self._link, group.chat, message.reply_to):
                self._answer(group, heard)

    def feed(self) -> None:
        """Before the cursor moves."""
        due = abs(self._journal.now() - self._fed) >= FEED_SECONDS
        for group in self._people.groups(self._link) if due or self._unfed else ():
            if group.state == "joined" and (due or group.chat in self._unfed):
                self._desk.feed(self._link, group, self._unfed.get(group.chat, ()))
        self._unfed.clear()
        self._fed = self._journal.now() if due else self._fed

    def _answer(self, group: Group, heard: Heard) -> None:
        runner, journal = self._channels.runner, self._journal
        query = "SELECT count(*) FROM channel_heard WHERE channel = ? AND chat = ? AND time > ?"
        if journal.db.value(query, (group.channel, group.chat, journal.now() - 3600)) >= MOST_AN_HOUR:
            return
        # In UTC, since even the owner's zone is private.
        said = Briefed(text="\n".join(self._lately.pop(group.chat)), note=NOTE, zone="UTC")
        with journal.db.transaction():
            under_way = runner.conversations.open_run(group.id)
            run = under_way.id if under_way else runner.begin(group.id, CHARTER)
            journal.append(heard.model_copy(update={"done": True, "run": run}), PRIVATE)
            journal.append(said, UNTRUSTED, conversation=group.id, run=run)
        runner.start(group.id)

    def _list(self, message: Incoming, owner: bool = False) -> None:
        groups = self._people.groups(self._link)
        room = owner or sum(each.state == "invited" for each in groups) < MOST_INVITED
        if room and all(each.chat != message.chat for each in groups):
            self._people.set_group(self._link, message.chat, message.chat_name, "invited")

    def _tell(self, title: str, text: str, heard: Heard) -> None:
        """Once for a chat, and never there."""
        self._channels.outbox.post("failure", title, text, key=f"{title} {heard.channel} {heard.chat}")


def words(message: Incoming) -> str:
    """Nothing is fetched from a group, so its files are only named."""
    files: Sequence[str] = [f"[{each.kind} {brief(each.name)}]" for each in message.attachments]
    quoted = message.quoted and f"[quoting: {brief(message.quoted, 300)}]"
    return " ".join(filter(None, (quoted, *files, message.text)))


def _line(message: Incoming) -> str:
    """Quoted, so that nobody can write a line in another's name."""
    said = (brief(message.sender_name or message.sender), words(message)[:LONGEST])
    return ": ".join(json.dumps(each, ensure_ascii=False) for each in said)
