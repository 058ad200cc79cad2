"""The latest messages and articles of all sources, as `Said`."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from gillie.attention import quoting
from gillie.attention.said import Said, Stance, key_of
from gillie.sources.contract import Source
from gillie.sources.feeds import reading as feeds
from gillie.sources.mail import account
from gillie.sources.mail import reading as mail
from gillie.sources.mail.storing import TICKS
from gillie.sources.messages import reading as chats
from gillie.sources.service import Sources

DAY = 86_400
MOST = 5_000  # messages of one mail source, and of all chats
MOST_ARTICLES = 500
NEWS_SEEN, NEWS_MADE = 2 * DAY, 7 * DAY
AT_ONCE = 50  # after which other work gets a turn

NO_ADDRESS = "There is no telling which mail is to you: run gillie config set addresses YOUR-ADDRESS."

_STANCES: dict[str, Stance] = {"to_me": "to me", "copied": "copied", "from_me": "from me", "bulk": "bulk"}
_PREFIXES = r"(?i)^(?:\s*(?:re|aw|fwd?|wg|回复|答复|转发)\s*[:：])+\s*"


@dataclass
class Gathered:
    said: list[Said] = field(default_factory=list)  # the oldest first
    names: set[str] = field(default_factory=set)  # under which the owner writes
    called: set[str] = field(default_factory=set)  # what exports and several senders call the owner
    notes: list[str] = field(default_factory=list)  # of what was not read
    limits: list[str] = field(default_factory=list)  # of what is too old to be read


async def gather(sources: Sources, days: float) -> Gathered:
    """Each source's days count back from its newest message, so that an export has some too."""
    found, mails = Gathered(), list[tuple[mail.Mail, bool]]()
    for source in sources.all("mail"):
        for batch in _mail(sources, source, days, found):
            mails += batch
            await asyncio.sleep(0)
    mine = sources.addresses()
    mails.sort(key=lambda each: each[0].number)
    threads = _threads([each for each, _ in mails], mine)
    # Of one mail in two accounts, the copy that was sent is the one that counts.
    mails.sort(key=lambda each: each[0].relation == "from_me")
    firsts = {each.head.message_id: each.number for each, _ in reversed(mails)}
    said = [_of_mail(_after(each, firsts), threads[each.id], recent, mine) for each, recent in mails]
    if sources.all("mail") and not mine:
        found.notes.append(NO_ADDRESS)
    said += [*_chats(sources, days, found), *_articles(sources)]
    found.said = sorted({each.key: each for each in said}.values(), key=lambda each: each.time)
    found.names |= {each.sender for each in found.said if each.stance == "from me" and each.sender}
    callers = {(each.called, each.party) for each in found.said if each.called and each.stance != "bulk"}
    # One sender may call the owner anything.
    found.called |= {name for name, count in Counter(name for name, _ in callers).items() if count > 1}
    return found


def topic(subject: str) -> str:
    return re.sub(_PREFIXES, "", subject)


def _mail(
    sources: Sources, source: Source, days: float, found: Gathered
) -> Iterator[list[tuple[mail.Mail, bool]]]:
    shown = "FROM copies WHERE role NOT IN ('junk', 'trash', 'drafts') AND message"
    now, mine = sources.journal.now(), sources.addresses()
    with sources.cache(source) as cache:
        # A mail with no date, or with one years ahead, says nothing of when an export was made.
        dated = f"IN (SELECT n FROM messages WHERE n = message AND made < seen + {DAY})"
        last = cache.value(f"SELECT message {shown} {dated} ORDER BY message DESC LIMIT 1")
        newest = last / TICKS if last else now
        first = min(newest, now) - days * DAY
        if cache.value(f"SELECT 1 {shown} < ? LIMIT 1", (first * TICKS,)):
            found.limits.append(_too_old(sources, source.name, first))
        keeps_sent = account.is_account(source) and cache.value(
            "SELECT 1 FROM copies WHERE role = 'sent' LIMIT 1"
        )
        query = f"SELECT DISTINCT message {shown} >= ? ORDER BY message DESC LIMIT ?"
        numbers = [each for (each,) in cache.run(query, (first * TICKS, MOST + 1))]
        if len(numbers) > MOST:
            found.notes.append(f"Only the newest {MOST:,} messages of {source.name} were read.")
        for start in range(0, min(len(numbers), MOST), AT_ONCE):
            batch = mail.loaded(cache, source, numbers[start : start + AT_ONCE], mine)
            batch = [_doubted(each) if keeps_sent else each for each in batch]
            yield [(_slim(each), _is_recent(each.number / TICKS, each.seen, newest, now)) for each in batch]


def _too_old(sources: Sources, name: str, first: float) -> str:
    day = datetime.fromtimestamp(max(first, 0), sources.zone()).date()
    return f"What is in {name} from before {day} was not read: the setting attention.days says how far back."


def _doubted(each: mail.Mail) -> mail.Mail:
    """Anybody can write the owner's address after From. What the owner wrote is not only in the inbox."""
    claimed = each.relation == "from_me" and "inbox" in each.roles and "sent" not in each.roles
    return replace(each, relation="bulk") if claimed else each


def _after(each: mail.Mail, numbers: Mapping[str, int]) -> mail.Mail:
    """The owner's reply comes after what it answers, whatever the other's clock said."""
    if each.relation != "from_me" or not each.head.references:
        return each
    return replace(each, number=max(each.number, numbers.get(each.head.references[-1], 0) + 1))


def _slim(each: mail.Mail) -> mail.Mail:
    return replace(each, text=each.text[: 2_000 if each.relation == "bulk" else 20_000])


def _is_recent(made: float, seen: float, newest: float, now: float) -> bool:
    return now - seen < NEWS_SEEN and min(newest, now) - made < NEWS_MADE


def _threads(mails: Sequence[mail.Mail], mine: Sequence[str]) -> dict[str, str]:
    """Across accounts. A reply that names no earlier message goes by its subject and the other party."""
    parents: dict[str, str] = {}

    def root(name: str) -> str:
        while (parent := parents.setdefault(name, name)) != name:
            name, parents[name] = parent, parents.get(parent, parent)
        return name

    latest: dict[tuple[str, str], str] = {}
    for each in mails:
        head = each.head
        others = {one.address.casefold() for one in (head.sender, *head.to[:5])}.difference(mine)
        matters = [(topic(head.subject).casefold(), other) for other in others]
        earlier = [*head.references, head.message_id]
        if not head.references and topic(head.subject) != head.subject:
            # Others do not get into a thread by naming one of its people in To.
            sender = head.sender.address.casefold()
            own = (one for one in matters if each.relation == "from_me" or one[1] == sender)
            earlier += [latest[matter] for matter in own if matter in latest]
        for name in filter(None, earlier):
            parents[root(name)] = root(each.id)
        latest |= dict.fromkeys(matters, each.id)
    return {each.id: root(each.id) for each in mails}


def _of_mail(each: mail.Mail, thread: str, recent: bool, mine: Sequence[str]) -> Said:
    head = each.head
    to, cc = (
        tuple(str(one) for one in some if one.address.casefold() not in mine) for some in (head.to, head.cc)
    )
    own, rest = quoting.own_words(each.text)
    return Said(
        id=each.id,
        key=key_of(head.sender.address.casefold(), head.message_id, head.subject, head.date),
        kind="mail",
        source=each.source.name,
        thread=thread,
        time=each.number / TICKS,
        recent=recent,
        sender=head.sender.name,
        address=head.sender.address,
        subject=head.subject,
        text=own,
        stance="bulk" if head.bulk else _STANCES.get(each.relation, "visible"),
        rest=rest,
        to=to,
        cc=cc,
        called=next((one.name for one in (*head.to, *head.cc) if one.address.casefold() in mine), ""),
        attached=bool(head.files),
    )


def _chats(sources: Sources, days: float, found: Gathered) -> Iterator[Said]:
    if not (latest := sources.all("messages") and chats.search(sources, limit=1)):
        return
    now, newest = sources.journal.now(), latest[0].made
    messages = chats.latest(sources, first := min(newest, now) - days * DAY, MOST)
    if chats.search(sources, period=(0, first), limit=1):
        found.limits.append(_too_old(sources, "the chats", first))
    found.notes += [f"Only the newest {MOST:,} chat messages were read."] * (len(messages) == MOST)
    found.notes += filter(None, [chats.doubt(sources)])
    found.called |= chats.own_names(sources)
    writers: dict[int, dict[str, None]] = {}
    for each in messages:
        writers.setdefault(each.chat_key, {}).update({} if each.role == "from me" else {each.sender: None})
    others = {key: tuple(names)[:50] for key, names in writers.items()}
    for each in reversed(messages):
        yield Said(
            id=each.id,
            key=key_of(each.id),
            kind="chat",
            source=each.source,
            thread=str(each.chat_key),
            time=each.made,
            recent=_is_recent(each.made, each.seen, newest, now),
            sender=each.sender,
            address="",
            subject=each.chat,
            text=each.text[:5_000],
            stance="visible" if each.role == "unknown" else each.role,
            to=others[each.chat_key] or (() if each.in_group else (each.chat,)),
            group=each.in_group,
        )


def _articles(sources: Sources) -> Iterator[Said]:
    now = sources.journal.now()
    entries = feeds.search(sources, since=now - NEWS_SEEN, limit=MOST_ARTICLES) if sources.all("feed") else []
    newest = {each.source: each.made or each.seen for each in reversed(entries)}
    for each in entries:
        if _is_recent(time := each.made or each.seen, each.seen, newest[each.source], now):
            key, text = key_of(each.id), each.text[:2_000]
            yield Said(
                each.id,
                key,
                "feed",
                each.source,
                key,
                time,
                True,
                each.feed,
                "",
                each.title,
                text,
                "bulk",
                link=each.link,
            )
