"""What waits to be sent. Whether its words may leave is decided here, for every kind of message."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gillie.channels import phrases
from gillie.channels.contract import Address
from gillie.channels.events import Addressed, Link, Worded
from gillie.core.events import MAIN, Event
from gillie.core.labels import NO_LABELS, UNTRUSTED, Label, Labels
from gillie.core.records import new_id
from gillie.core.settings import Settings
from gillie.journal.store import Journal
from gillie.models import routes

_COLUMNS = "id, words, channel, chat, person, reply_to, attended, time, part, state, detail, sending"


class Entry(NamedTuple):
    id: str
    words: str
    channel: str
    chat: str
    person: str
    reply_to: str
    attended: bool
    time: float
    part: int  # the next one
    state: str
    detail: str
    sending: bool  # that part was begun, and nothing is known of its end

    @property
    def to(self) -> Address:
        return Address(self.chat, self.person, self.reply_to)


class Queue:
    def __init__(self, journal: Journal, settings: Callable[[], Settings]) -> None:
        self._journal, self._db, self._settings = journal, journal.db, settings

    def barred(self, link: Link, labels: Labels) -> str:
        """Why such content stays here, if it does. Unlike other labels, health needs a route to leave."""
        settings, name = self._settings(), f"{routes.CHANNEL}:{link.name}"
        kept = [
            label
            for label in sorted(labels)
            if not routes.allows(settings, frozenset({label}), name)
            or (label == Label.HEALTH and label not in settings.models.routes)
        ]
        what = f"It holds {' and '.join(kept)} content, which goes to {link.name} only"
        return f"{what} if the setting models.routes lists {name} for that." if kept else ""

    def put(
        self,
        link: Link,
        to: Address,
        words: Worded,
        *keys: str,
        labels: Labels = NO_LABELS,
        sources: Sequence[str] = (),
        conversation: str = MAIN,
        attended: bool = False,
    ) -> str:
        """Once for the first key. It joins the caller's transaction, and gives the message's id."""
        with self._db.transaction():
            if keys and (known := self.known(keys[0])):
                return known
            why = self.barred(link, labels)
            if not to.person and (why or not labels <= UNTRUSTED):  # a group learns not even that
                return ""
            if why:
                say = phrases.in_language(self._settings().channels.language)
                instead = say("There is a message for you in the app. {}").format(why)
                words, labels = Worded(plain=instead), NO_LABELS
            stored = self._journal.append(words, labels, sources, conversation=conversation)
            addressed = Addressed(
                id=new_id(),
                words=stored.id,
                keys=keys,
                channel=link.id,
                chat=to.chat,
                person=to.person,
                reply_to=to.reply_to,
                attended=attended,
            )
            self._journal.append(addressed)
        return addressed.id

    def known(self, key: str) -> str:
        return str(self._db.value("SELECT message FROM channel_keys WHERE key = ?", (key,)) or "")

    def find(self, message: str) -> Entry | None:
        return self._first("id = ?", (message,))

    def next(self, link: Link) -> Entry | None:
        return self._first("channel = ? AND state = 'waiting' AND NOT attended ORDER BY position", (link.id,))

    def sent_as(self, link: Link, chat: str, remote: str) -> Entry | None:
        among = "SELECT message FROM channel_sent WHERE channel = ? AND chat = ? AND remote = ?"
        return self._first(f"id = ({among})", (link.id, chat, remote))

    def words(self, entry: Entry | None) -> tuple[Event, Worded] | None:
        """Unless they were forgotten."""
        event = self._journal.find(entry.words) if entry else None
        return (event, event.payload) if event and isinstance(event.payload, Worded) else None

    def _first(self, where: str, values: Sequence[Any]) -> Entry | None:
        rows = self._db.run(f"SELECT {_COLUMNS} FROM channel_queue WHERE {where} LIMIT 1", values)
        return Entry(*rows[0]) if rows else None
