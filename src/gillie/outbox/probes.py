"""Do messages reach the owner? Unless asked to, this sends nothing, and goes by real messages."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from functools import cache, partial

from gillie.core.events import Told
from gillie.core.probes import Finding, Probe, Visit
from gillie.core.records import new_id
from gillie.core.words import counted
from gillie.outbox.courier import LATELY_SECONDS, PUSH_CHANNELS
from gillie.outbox.events import Channel
from gillie.outbox.service import Outbox

LATE_SECONDS = 120


def probes(outbox: Outbox, visit: Visit | None = None) -> list[Probe]:
    visit = visit or Visit()
    test = cache(lambda: asyncio.ensure_future(outbox.test()))

    async def after_the_test(look: Callable[[], Awaitable[Finding]]) -> Finding:
        if visit.notice:
            await test()
        return await look()

    shown = [each for each in PUSH_CHANNELS if each != "chats" or each in outbox.switched_on()]
    looks = {each: partial(_last_result, outbox, each, visit) for each in shown}
    return [
        Probe("notice", partial(_reaches_the_chat, outbox)),
        Probe("outbox", partial(after_the_test, partial(_undelivered, outbox))),
        *(Probe(channel, partial(after_the_test, look)) for channel, look in looks.items()),
    ]


async def _reaches_the_chat(outbox: Outbox) -> Finding:
    """The real way, and then rolled back, so the owner never sees it."""
    journal = outbox.journal
    with journal.db.rehearsal():
        head, message = journal.head(), outbox.post("failure", "A trial", key=f"trial:{new_id()}")
        told = [each.payload for each in journal.after(head) if isinstance(each.payload, Told)]
        states = {each["channel"]: each["state"] for each in outbox.delivery(message)}
    routed = states.pop("app", "") == "delivered" and states.keys() == {*outbox.switched_on()}
    if routed and [each.message for each in told] == [message]:
        return Finding("ok", "A trial message reached the chat, and was taken back unseen")
    return Finding("failed", "A trial message was lost on its way: run gillie doctor --reindex.", "damaged")


async def _undelivered(outbox: Outbox) -> Finding:
    now = outbox.journal.now()

    def count(condition: str, time: float) -> int:
        query = "SELECT count(DISTINCT position) FROM outbox_deliveries CROSS JOIN events USING (position)"
        return int(outbox.journal.db.value(f"{query} WHERE {condition}", (int(time * 1000) << 16,)))

    if failed := count("state = 'failed' AND clock > ?", now - LATELY_SECONDS):
        return Finding(
            "warning",
            f"{counted(failed, 'message')} of the last week could not be pushed: "
            "see gillie outbox, and retry.",
        )
    if waiting := count("state = 'waiting' AND (tries > 0 OR clock < ?)", now - LATE_SECONDS):
        return Finding(
            "warning",
            f"{counted(waiting, 'message')} could not be pushed yet: "
            "see gillie outbox, and keep Gillie running.",
        )
    return Finding("ok", "No message is overdue")


async def _last_result(outbox: Outbox, channel: Channel, visit: Visit) -> Finding:
    if channel not in outbox.switched_on():
        return Finding("ok", "Switched off" if channel == "desktop" else "Not set up")
    query = "SELECT state, detail, worked FROM outbox_channels WHERE channel = ?"
    [(state, detail, worked)] = outbox.journal.db.run(query, (channel,))
    if state == "failed":
        return Finding("failed", f"{detail} Then run gillie outbox test.", "unavailable")
    if state == "unavailable":  # no fault on a server, as long as something reaches the owner
        return Finding("unknown" if len(outbox.switched_on()) > 1 else "warning", detail, "missing")
    lately = state == "delivered" and abs(outbox.journal.now() - worked) < LATELY_SECONDS
    if lately and (channel != "ntfy" or _to_this_topic(outbox, worked, visit)):
        return Finding("ok", "The last message was delivered")
    return Finding(
        "unknown", "No message has gone this way lately: `gillie doctor --notice` sends one.", "untried"
    )


def _to_this_topic(outbox: Outbox, worked: float, visit: Visit) -> bool:
    """A delivery proves nothing of a topic that was set after it."""
    topic = hashlib.sha256(outbox.settings().ntfy_url.encode()).hexdigest()[:4]  # too short to test a guess
    mark = visit.marks.get("ntfy")
    if not mark or mark["worked"] != worked:
        mark = visit.marks["ntfy"] = {"topic": topic, "worked": worked}
    return bool(mark["topic"] == topic)
