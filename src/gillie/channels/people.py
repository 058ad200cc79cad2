"""Who counts as the owner on a channel, how they prove it, and which groups they let Gillie into."""

import hashlib
import hmac
import re
from collections.abc import Callable
from typing import NamedTuple

from gillie.channels.contract import Incoming
from gillie.channels.events import GroupSet, Link, Membership, Paired
from gillie.core.charters import GROUP_PREFIX
from gillie.core.errors import NotFound
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.records import as_id, new_id
from gillie.core.settings import Settings
from gillie.core.words import brief
from gillie.journal.store import Journal

CODE_SECONDS = 900
MOST_GUESSES = 10  # by all senders together, after which the code is void

_CODE = r"(?:/?(?:pair|start)\s+)?([0-9a-z]{4})[ -]?([0-9a-z]{4})"


class Owner(NamedTuple):
    sender: str
    name: str
    chat: str


class Group(NamedTuple):
    channel: str
    chat: str
    name: str  # others' words
    state: Membership

    @property
    def id(self) -> str:
        """Also that of its conversation."""
        return GROUP_PREFIX + as_id(hashlib.sha256(f"{self.channel} {self.chat}".encode()).digest()[:12])


class People:
    def __init__(self, journal: Journal, settings: Callable[[], Settings]) -> None:
        self._journal, self._db, self._settings = journal, journal.db, settings

    def is_allowed(self, sender: str) -> bool:
        allowed = self._settings().channels.allowed
        return not allowed or sender in allowed

    def paired(self, link: Link) -> list[Owner]:
        query = "SELECT sender, name, chat FROM channel_owners WHERE channel = ?"
        return [Owner(*row) for row in self._db.run(query, (link.id,))]

    def owners(self, link: Link) -> list[Owner]:
        """A pairing never widens the owner's own list."""
        return [each for each in self.paired(link) if self.is_allowed(each.sender)]

    def is_owner(self, link: Link, sender: str) -> bool:
        return any(each.sender == sender for each in self.owners(link))

    def begin_pairing(self, link: Link) -> tuple[str, float]:
        """A code in place of any earlier one, and its end. Only its hash is kept."""
        code, until = new_id(8), self._journal.now() + CODE_SECONDS
        with self._db.transaction():
            self._db.run(
                "UPDATE channels SET code = ?, code_until = ?, guesses = 0 WHERE id = ?",
                (_hashed(link, code), until, link.id),
            )
        return f"{code[:4]}-{code[4:]}".upper(), until

    def open_code(self, link: Link) -> str:
        """The hash of the code, while there is one."""
        query = "SELECT code FROM channels WHERE id = ? AND code_until - ? BETWEEN 0 AND ? AND guesses < ?"
        values = (link.id, self._journal.now(), 2 * CODE_SECONDS, MOST_GUESSES)
        return str(self._db.value(query, values) or "")

    def try_code(self, link: Link, message: Incoming) -> bool:
        """Pair the sender if the message is the code. It joins the caller's transaction."""
        said = re.fullmatch(_CODE, message.text.strip().lower())
        if not (said and self.is_allowed(message.sender) and (code := self.open_code(link))):
            return False
        if not hmac.compare_digest(code, _hashed(link, said[1] + said[2])):
            if not self.is_owner(link, message.sender):
                self._db.run("UPDATE channels SET guesses = guesses + 1 WHERE id = ?", (link.id,))
            return False
        self._db.run("UPDATE channels SET code = '' WHERE id = ?", (link.id,))
        name = brief(message.sender_name)
        self._journal.append(
            Paired(channel=link.id, sender=message.sender, name=name, chat=message.chat), PRIVATE
        )
        return True

    def unpair(self, link: Link, sender: str = "") -> None:
        """Without a sender: all of them, and an open code."""
        senders = [each.sender for each in self.paired(link) if sender in ("", each.sender)]
        if sender and not senders:
            raise NotFound(
                f"{brief(sender)} is not paired with {link.name}: gillie channel list says who is."
            )
        with self._db.transaction():
            if not sender:
                self._db.run("UPDATE channels SET code = '' WHERE id = ?", (link.id,))
            for each in senders:
                self._journal.append(Paired(channel=link.id, sender=each), PRIVATE)

    def groups(self, link: Link) -> list[Group]:
        query = "SELECT * FROM channel_groups WHERE channel = ? ORDER BY name"
        return [Group(*row) for row in self._db.run(query, (link.id,))]

    def group(self, link: Link, chat: str) -> Group | None:
        rows = self._db.run("SELECT * FROM channel_groups WHERE channel = ? AND chat = ?", (link.id, chat))
        return Group(*rows[0]) if rows else None

    def has_joined(self, link: Link, chat: str) -> bool:
        group = self.group(link, chat)
        return bool(group and group.state == "joined")

    def set_group(self, link: Link, chat: str, name: str, state: Membership) -> None:
        changed = GroupSet(channel=link.id, chat=chat, name=brief(name or chat), state=state)
        self._journal.append(changed, PRIVATE | UNTRUSTED)


def _hashed(link: Link, code: str) -> str:
    """Letters that look like digits count as those."""
    plain = code.translate(str.maketrans("oil", "011"))
    return hashlib.sha256(f"{link.id} {plain}".encode()).hexdigest()
