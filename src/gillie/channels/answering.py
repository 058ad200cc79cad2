"""From a run that began on a channel to what is said back there. Done comes from its receipts."""

from collections.abc import Sequence
from typing import NamedTuple

from gillie.agent.conversations import Run
from gillie.agent.digest import Digest
from gillie.channels import wording
from gillie.channels.contract import Address
from gillie.channels.desk import Desk
from gillie.channels.events import Link, Reported, Worded
from gillie.channels.phrases import Say
from gillie.channels.service import Channels
from gillie.core.actions import Outcome
from gillie.core.charters import whole
from gillie.core.events import Event, ModelReplied, Notice, Receipt, RunEnded
from gillie.core.labels import NO_LABELS
from gillie.sentinel.approvals import Approval

MOST_RECEIPTS = 20


class Route(NamedTuple):
    run: str
    link: Link
    to: Address
    through: int


def routes(channels: Channels) -> list[Route]:
    """Of the runs whose end has not been told yet."""
    rows = channels.journal.db.run(
        "SELECT run, through, channel, chat, person, message "
        "FROM channel_runs CROSS JOIN channel_heard USING (mark) ORDER BY through"
    )
    return [
        Route(run, link, Address(*to), through)
        for run, through, channel, *to in rows
        if (link := channels.find(channel))
    ]


def answer(channels: Channels, desk: Desk) -> None:
    for route in routes(channels):
        with channels.journal.db.transaction(durable=False):
            _follow(channels, desk, route)


def ask(channels: Channels, link: Link, to: Address, approval: Approval, attended: bool = False) -> str:
    """Queue a request for a yes, once for each chat."""
    conversations = channels.runner.conversations
    run = None if approval.device else conversations.find_run(approval.run)
    digest = Digest(conversations, run) if run else None
    asked = (e.id for e in digest.events if e.payload == approval.asked) if digest else ()
    return channels.queue.put(
        link,
        to,
        wording.card(approval, channels.may_approve(link), channels.say),
        _key(link, to, approval),
        labels=digest.labels if digest else NO_LABELS,
        sources=list(asked),
        conversation=whole(approval.conversation) if run else "",
        attended=attended,
    )


def _key(link: Link, to: Address, approval: Approval) -> str:
    return f"approval {approval.asked.id} {link.id} {to.chat}"


def _follow(channels: Channels, desk: Desk, route: Route) -> None:
    """A run is told of when it rests, so that a mail or a text message has all of it at once."""
    conversations, link, to = channels.runner.conversations, route.link, route.to
    if not (run := conversations.find_run(route.run)):
        channels.journal.append(Reported(run=route.run, through=route.through, over=True))
        return
    waiting = [each for each in desk.waiting() if to.person and whole(each.run) == run.id]
    asks = [each for each in waiting if not channels.queue.known(_key(link, to, each))]
    if run.status == "running" and not asks and not conversations.paused(run.conversation):
        return
    digest = Digest(conversations, run)
    new = [each for each in digest.events if each.clock > route.through]
    words, sources = _words(run, new, channels.say, private=bool(to.person))
    if sources:
        channels.queue.put(
            link, to, words, labels=digest.labels, sources=sources, conversation=run.conversation
        )
    for each in asks:
        ask(channels, link, to, each)
    if run.status == "failed" and not to.person:
        key = f"group failure {run.conversation} {int(channels.journal.now() // 86_400)}"
        channels.outbox.post("failure", f"A group on {link.name} got no answer", digest.reason, key=key)
    if sources or run.ended:
        through = max((each.clock for each in new), default=route.through)
        channels.journal.append(Reported(run=run.id, through=through, over=run.ended is not None))


def _words(run: Run, events: Sequence[Event], say: Say, private: bool) -> tuple[Worded, list[str]]:
    """With the events that they come from. A group gets the model's words, and nothing of the kernel's."""
    said, done, noted, asked = (dict[str, str]() for _ in range(4))
    choices: tuple[str, ...] = ()
    went_well = set()
    for event in events:
        own = event.run == run.id
        match event.payload:
            case ModelReplied(message=message) if own and message.text.strip():
                said[event.id] = message.text.strip()
            case Receipt(question=question) if private and own and question:
                asked[event.id], choices = wording.question(question), question.choices
            case Receipt() as receipt if private and (line := wording.receipt(receipt, say)):
                done[event.id] = line
                if receipt.outcome in (Outcome.VERIFIED, Outcome.DONE):
                    went_well.add(line)
            case Notice(text=text) | RunEnded(reason=text) if private and own and text:
                noted[event.id] = say(text)
    lines = [*done.values()]
    if (more := len(lines) - MOST_RECEIPTS) > 0:  # what went wrong is not left out for what went well
        lines.sort(key=lambda line: line in went_well)
        lines[MOST_RECEIPTS:] = [say("And {} more, which the app lists.").format(more)]
    sections = ("\n".join(lines), *dict.fromkeys(noted.values()), *asked.values())
    words = Worded(
        text="\n\n".join(said.values()), plain="\n\n".join(filter(None, sections)), choices=choices
    )
    return words, [*said, *done, *noted, *asked]
