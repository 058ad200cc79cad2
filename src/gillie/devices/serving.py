"""Calls that other devices make on this one. Each is a run of its own, through this device's gate."""

import math
from itertools import accumulate

from gillie.agent.conversations import Run
from gillie.agent.digest import Digest
from gillie.core import clients
from gillie.core.actions import Outcome
from gillie.core.charters import part_of
from gillie.core.clients import ClientAnswered, ClientCalled
from gillie.core.errors import TooLarge
from gillie.core.events import ModelReplied, Receipt, Woken
from gillie.core.labels import NO_LABELS, PRIVATE, Labels
from gillie.core.records import Json
from gillie.devices import files, tools
from gillie.devices.calls import IMAGE_BYTES, LONGEST_TEXT, Ask, Call, Word
from gillie.devices.members import Member
from gillie.devices.parts import Parts, refusal

LATEST_SECONDS = 900  # after which a call is not begun; it allows for clocks that differ a little

NEVER = "It never reached that device, so it did not run."
LATE = "Not run: it came over 15 minutes after it was sent, or the two devices' clocks differ by that much."


class Serving:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._journal, self._db = parts, parts.journal, parts.journal.db
        self._conversations = parts.runner.conversations
        handlers, callers = parts.exchange.handlers, ("computer", "hands")
        handlers["call"], handlers["ask"] = (callers, self._take), (callers, self._answer)
        handlers["piece"] = callers, self._take_piece
        parts.exchange.before_sending.append(self.tend)

    def tend(self) -> None:
        query = "SELECT conversation, seat, run, reported FROM taken_calls WHERE reported != 'over'"
        for conversation, seat, run, reported in self._db.run(query):
            member, found = self._parts.roster.find(seat), self._conversations.run(run)
            if not (member and member.active):
                self._parts.runner.stop(conversation)
                self._close(found, member, PRIVATE)
            elif (standing := self._standing(found)) != reported:
                self._report(member, found, standing)

    async def _take(self, member: Member, body: Json) -> None:
        """A coroutine, so that no crash brings it again: one that was refused must never run after all."""
        call = Call.model_validate(body)
        conversation = part_of(clients.id_of_device(member.seat, call.conversation), call.call)
        if self._run_of(member, call.call):
            return
        if why := self._objection(member, call):
            files.discard(self._journal.home, member.seat, call.call)
            self._parts.post.queue(member.seat, Word(call=call.call, text=why).model_dump(mode="json"))
            return
        called = ClientCalled(
            client=member.name,
            withheld=tuple(sorted(self._parts.barred(member, raw=True))),
            seat=member.seat,
            behalf=(call.conversation, call.run),
        )
        self._parts.runner.direct.take_call(conversation, called, call.tool, call.arguments, call.labels)
        self._parts.runner.start(conversation)

    def _objection(self, member: Member, call: Call) -> str:
        tool = self._parts.sentinel.tools.get(call.tool)
        if not self._parts.exchange.attending:
            return "Not run: Gillie's daemon is not running on that device."
        if self._conversations.paused():
            return "Not run: Gillie is paused on that device."
        if self._journal.now() - call.time > LATEST_SECONDS:
            return LATE
        if member.kind == "hands" and not (call.tool == files.RECEIVE and self._may_send(member)):
            return "Not run: a device that only lends its hands cannot call on others."
        if not (tool and tools.is_lent(tool)):
            return f"That device has no tool called {call.tool}. {tools.LIST} shows those that it has."
        return ""

    def _take_piece(self, member: Member, body: Json) -> None:
        piece = files.Piece.model_validate(body)
        if self._may_send(member):
            files.keep(self._journal.home, member.seat, piece)

    def _may_send(self, member: Member) -> bool:
        """Hands send a file only while this device has asked something of them."""
        query = "SELECT 1 FROM sent_calls WHERE state != 'over' AND seat = ? AND NOT closed"
        return member.kind == "computer" or bool(self._db.value(query, (member.seat,)))

    def _run_of(self, member: Member, call: str) -> Run | None:
        name = self._db.value("SELECT run FROM taken_calls WHERE seat = ? AND call = ?", (member.seat, call))
        return self._conversations.run(name) if name else None

    def _answer(self, member: Member, body: Json) -> None:
        """A call that is unknown here never comes later, since its letter had a lower number."""
        ask = Ask.model_validate(body)
        if not (run := self._run_of(member, ask.call)):
            files.discard(self._journal.home, member.seat, ask.call)
            self._parts.post.queue(member.seat, Word(call=ask.call, text=NEVER).model_dump(mode="json"))
        elif run.ended is None and (ask.stop or (ask.ended and not self._has_begun(run))):
            self._parts.runner.stop(run.conversation)
            self._parts.runner.start(run.conversation)
        else:
            self._db.run("UPDATE taken_calls SET reported = '' WHERE conversation = ?", (run.conversation,))

    def _has_begun(self, run: Run) -> bool:
        digest = Digest(self._conversations, run)
        return bool(digest.own(Receipt)) or self._parts.sentinel.calls.under_way(run.conversation)

    def _standing(self, run: Run) -> str:
        if run.ended is not None:
            return "over"
        asked = self._parts.sentinel.approvals.open(run.conversation)
        return f"waiting {asked[-1].asked.id}" if asked else "started"

    def _report(self, member: Member, run: Run, standing: str) -> None:
        call = run.conversation.partition(".")[2]
        with self._db.transaction():
            if standing == "over":
                self._report_end(member, run, call)
                return
            if asked := self._parts.sentinel.approvals.open(run.conversation):
                seconds = asked[-1].asked.expires - self._journal.now()
                word = Word(call=call, state="waiting", seconds=seconds, approval=asked[-1].asked.id)
            else:
                word = Word(call=call, state="started", seconds=self._seconds(run))
            self._parts.post.queue(member.seat, word.model_dump(mode="json"))
            self._db.run(
                "UPDATE taken_calls SET reported = ? WHERE conversation = ?", (standing, run.conversation)
            )

    def _report_end(self, member: Member, run: Run, call: str) -> None:
        word = self._outcome(member, Digest(self._conversations, run), call)
        try:
            self._parts.post.queue(member.seat, word.model_dump(mode="json"))
        except TooLarge:
            word = word.model_copy(update={"images": (), "card": None})
            self._parts.post.queue(member.seat, word.model_dump(mode="json"))
        self._close(run, member, word.labels)

    def _close(self, run: Run, member: Member | None, labels: Labels) -> None:
        answered = ClientAnswered(client=member.name if member else "")
        self._journal.append(answered, labels, conversation=run.conversation, run=run.id)
        if member:
            files.discard(self._journal.home, member.seat, run.conversation.partition(".")[2])

    def _seconds(self, run: Run) -> float:
        """Some tools have no time limit of their own, so the longest command's stands in."""
        calls = [
            call for each in Digest(self._conversations, run).own(ModelReplied) for call in each.message.calls
        ]
        tool = self._parts.sentinel.tools.get(calls[0].name) if calls else None
        own = tool.timeout if tool and math.isfinite(tool.timeout) else 0
        return max(own, self._parts.settings().limits.command_seconds)

    def _outcome(self, member: Member, digest: Digest, call: str) -> Word:
        if not (receipts := digest.own(Receipt)):
            return Word(
                call=call, outcome=Outcome.UNKNOWN, changed=True, text="What came of it is no longer kept."
            )
        receipt, labels = receipts[-1], digest.labels | PRIVATE
        known = {
            "outcome": receipt.outcome,
            "summary": receipt.summary,
            "changed": digest.took_effect or receipt.changed,
            "authority": receipt.authority,
        }
        read = NO_LABELS.union(*(each.read for each in digest.all(Receipt)))
        if barred := read & self._parts.barred(member, raw=True):
            return Word(call=call, text=f"The result stays there. {refusal(barred, member.name)}", **known)
        text = "\n".join([receipt.text, *(each.text for each in digest.own(Woken) if each.part)])
        cut = f"\n[Cut at {LONGEST_TEXT:,} of {len(text):,} characters.]" * (len(text) > LONGEST_TEXT)
        fitting = sum(size <= IMAGE_BYTES for size in accumulate(len(each.data) for each in receipt.images))
        shown = receipt.model_dump(include={"sight", "card", "caveat"}) | {"images": receipt.images[:fitting]}
        return Word(call=call, text=text[:LONGEST_TEXT] + cut, labels=labels, **known, **shown)
