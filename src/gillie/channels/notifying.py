"""The outbox's way through channels. Its courier decides when, so quiet hours hold for every try."""

import asyncio
from collections.abc import Iterator, Sequence

from gillie.channels import answering
from gillie.channels.contract import Address, NotSent
from gillie.channels.events import Link, Worded
from gillie.channels.queue import Entry
from gillie.channels.sending import Sender
from gillie.channels.service import Channels
from gillie.core.charters import whole
from gillie.core.errors import GillieError
from gillie.core.events import Event
from gillie.core.labels import NO_LABELS, Label
from gillie.outbox import pushes
from gillie.outbox.events import Queued

TEST = "A test from Gillie. This is how it reaches you."


async def carry(channels: Channels, events: Sequence[Event]) -> str:
    """Raises as a push does, unless all of it has reached every channel. None gets any of it twice."""
    links = [each for each in channels.all() if each.notify and channels.people.owners(each)]
    if not links:
        raise pushes.Refused("No paired account is in the setting channels.allowed: add yours to it.")
    queued = {link.name: list(_queue(channels, link, events)) for link in links}
    ends = await asyncio.gather(*(_deliver(channels, link, queued[link.name]) for link in links))
    amiss = [(link, each) for link, entries in zip(links, ends, strict=True) for each in entries]
    amiss = [(link, each) for link, each in amiss if each.state != "delivered"]
    detail = " ".join(dict.fromkeys(f"{link.name}: {_why(each)}" for link, each in amiss))
    if any(each.state == "waiting" for _, each in amiss):
        raise pushes.Undelivered(detail)
    if amiss:
        raise pushes.Refused(detail)
    return f"To {', '.join(queued)}."


async def test(channels: Channels, link: Link) -> list[Entry]:
    if not (owners := channels.people.owners(link)):
        raise GillieError(f"Nobody is paired with {link.name} yet: run gillie channel pair {link.name}.")
    words = Worded(plain=channels.say(TEST), title=channels.say("A test from Gillie"))
    queued = [channels.queue.put(link, Address(e.chat, e.sender), words, attended=True) for e in owners]
    return await _deliver(channels, link, queued)


def _why(entry: Entry) -> str:
    return f"It may not have arrived. {entry.detail}" if entry.state == "unknown" else entry.detail


async def _deliver(channels: Channels, link: Link, messages: Sequence[str]) -> list[Entry]:
    fault = ""
    try:
        async with channels.opened(link) as adapter:
            for message in dict.fromkeys(messages):
                await Sender(channels, link, adapter).deliver(message)
    except GillieError as error:
        fault = str(error) if isinstance(error, NotSent) else channels.explain(link, error)
    entries = filter(None, map(channels.queue.find, messages))
    return [each._replace(detail=fault) if each.state == "waiting" else each for each in entries]


def _queue(channels: Channels, link: Link, events: Sequence[Event]) -> Iterator[str]:
    queue, posted = channels.queue, [(e, e.payload) for e in events if isinstance(e.payload, Queued)]
    for owner in channels.people.owners(link):
        to = Address(owner.chat, owner.sender)
        keys = {event.id: f"outbox {words.id} {link.id} {owner.sender}" for event, words in posted}
        if new := [event for event, _ in posted if not queue.known(keys[event.id])]:
            labels = NO_LABELS.union(*(each.labels for each in new))
            queue.put(
                link,
                to,
                _worded(new),
                *(keys[each.id] for each in new),
                labels=labels - {Label.HEALTH} if new[1:] else labels,  # a digest leaves those out
                sources=[each.id for each in new],
                conversation=new[0].conversation,
                attended=True,
            )
        yield from map(queue.known, keys.values())
        questions = [words for _, words in posted if words.kind == "question"]
        for each in channels.approvals.open() if questions and channels.may_approve(link) else ():
            if any(whole(each.conversation) == q.about or each.asked.id in q.text for q in questions):
                card = queue.find(answering.ask(channels, link, to, each, attended=True))
                yield from [card.id] if card and card.attended else []  # else the hub sends it


def _worded(events: Sequence[Event]) -> Worded:
    first = events[0].payload
    if len(events) == 1 and isinstance(first, Queued):
        if first.kind == "report":
            return Worded(text=f"{first.title}\n\n{first.text}".strip(), title=first.title)
        return Worded(plain=f"{first.title}\n{first.text}".strip(), title=first.title)
    digest = pushes.compose(events, leaves=True)
    return Worded(plain=f"{digest.title}\n{digest.text}", title=digest.title)
