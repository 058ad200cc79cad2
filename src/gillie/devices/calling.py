"""Calls that this device makes on others. Waiting for one is a record, so it outlasts a restart."""

import contextlib
from collections.abc import Awaitable, Callable, Iterable
from typing import NoReturn

from gillie.core.actions import Outcome
from gillie.core.charters import whole
from gillie.core.clients import is_client
from gillie.core.errors import GillieError, NotFound, ToolError
from gillie.core.events import MAIN, CallHeard, CallSent
from gillie.core.handles import Context
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.records import Json
from gillie.core.sharing import Away, Returned
from gillie.core.tools import Result, Wait
from gillie.core.work import is_work
from gillie.devices.calls import Ask, Call, Word
from gillie.devices.members import Member
from gillie.devices.parts import Parts, refusal

ASK_SECONDS = 30 * 86_400  # for which a call of unknown outcome is asked about

_UNKNOWN = (
    "{}: outcome unknown. It may have taken effect, so do not repeat it. That device is asked about it, and "
    "the owner is told when it answers."
)


class Calling:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._journal = parts, parts.journal
        self._db, self._roster = parts.journal.db, parts.roster
        self.wake: Callable[[Member], Awaitable[None]] | None = None  # a device that sleeps between calls
        parts.exchange.handlers["word"] = ("computer", "hands"), self._hear
        parts.exchange.before_sending.append(self.tend)

    def callee(self, name: str, labels: Labels) -> Member:
        try:
            member = self._roster.named(name)
        except GillieError as error:
            raise ToolError(str(error)) from None
        if member.seat == self._roster.paired().seat:
            raise ToolError(f"{member.name} is this device. Call the tool itself.")
        if member.kind == "phone" or not member.active:
            raise ToolError(f"{member.name or name} has no tools. It only shows the app.")
        if barred := labels & self._parts.barred(member, raw=True):
            raise ToolError(f"Not sent. {refusal(barred, member.name)}")
        return member

    async def call(
        self,
        context: Context,
        member: Member,
        tool: str,
        arguments: Json,
        pieces: Iterable[Json] = (),
        labels: Labels = NO_LABELS,
    ) -> NoReturn:
        """`pieces` are letters that go before it."""
        post, reply = self._parts.post, self._journal.find(context.reply)
        assert reply
        if self.wake:
            await self.wake(member)
        if not (await post.seats()).get(member.seat, {}).get("online"):
            raise ToolError(f"Not sent: {member.name} is offline. Tell the owner, or try again later.")
        now, place = self._journal.now(), {"conversation": reply.conversation, "run": reply.run}
        call = Call(
            call=context.key,
            tool=tool,
            arguments=arguments,
            labels=context.labels | labels,
            time=now,
            **place,
        )
        with self._db.transaction():
            sent = CallSent(call=call.call, seat=member.seat, until=now + self._patience())
            self._journal.append(sent, conversation=reply.conversation, run=reply.run)
            for letter in (*pieces, call.model_dump(mode="json")):
                post.queue(member.seat, letter)
        with contextlib.suppress(GillieError):  # it stays queued
            await post.flush()
        raise Away

    def collect(self, call: str, *, last: bool = False) -> Returned | Wait | None:
        for seat, until, answer in self._db.run(
            "SELECT seat, until, answer FROM sent_calls WHERE call = ?", (call,)
        ):
            member = self._roster.find(seat)
            name = member.name if member else "the other device"
            if answer:
                me = self._roster.me if self._roster.pairing() else None
                return _returned(name, Word.model_validate_json(answer), me)
            if until > self._journal.now() and not last:
                return Wait(until=until)
            cause = (
                f"It was stopped while {name} had it" if last else f"There was no answer from {name} in time"
            )
            return Returned(Outcome.UNKNOWN, Result(_UNKNOWN.format(cause)))
        return None

    def tend(self) -> None:
        query = "SELECT call, seat, run FROM sent_calls WHERE state != 'over' AND closed AND NOT asked"
        for call, seat, run in self._db.run(query):
            with self._db.transaction():
                self._db.run("UPDATE sent_calls SET asked = 1 WHERE call = ?", (call,))
                self._ask(seat, Ask(call=call, ended=True, stop=self._was_stopped(run)))

    def ask_again(self, member: Member) -> None:
        query = "SELECT call, run, closed FROM sent_calls WHERE state != 'over' AND seat = ? AND until > ?"
        for call, run, closed in self._db.run(query, (member.seat, self._journal.now() - ASK_SECONDS)):
            self._ask(member.seat, Ask(call=call, ended=closed, stop=closed and self._was_stopped(run)))

    def _ask(self, seat: str, ask: Ask) -> None:
        if (member := self._roster.find(seat)) and member.active:
            self._parts.post.queue(seat, ask.model_dump(mode="json"))

    def _was_stopped(self, name: str) -> bool:
        with contextlib.suppress(NotFound):
            run = self._parts.runner.conversations.run(name)
            return run.stopping or run.status == "stopped"
        return False

    def _hear(self, member: Member, body: Json) -> None:
        word = Word.model_validate(body)
        query = (
            "SELECT conversation, run, closed FROM sent_calls WHERE call = ? AND seat = ? AND state != 'over'"
        )
        with self._db.transaction():
            rows = self._db.run(query, (word.call, member.seat))
            if not rows or (rows[0][2] and word.state != "over"):
                return
            [(conversation, run, closed)] = rows
            until = self._journal.now() + (word.state != "over") * (word.seconds + self._patience())
            heard = CallHeard(call=word.call, state=word.state, until=until)
            if closed:
                self._journal.append(heard)
                self._tell_late(member, word, whole(conversation))
                return
            self._journal.append(heard, conversation=conversation, run=run)
            if word.state == "waiting":
                self._tell_of_wait(member, word, conversation)
            if word.state == "over":
                self._db.run(
                    "UPDATE sent_calls SET answer = ? WHERE call = ?", (word.model_dump_json(), word.call)
                )
        if self._parts.exchange.attending:
            self._parts.runner.start(conversation)

    def _tell_of_wait(self, member: Member, word: Word, conversation: str) -> None:
        """In a chat the request shows by itself. Work that nobody watches has to speak up."""
        if is_work(conversation):
            self._parts.outbox.post(
                "question",
                f"{member.name} waits for you",
                f"A call of {whole(conversation)} needs your yes, in Tasks or with gillie approvals.",
                key=f"question {word.approval}",
                about=whole(conversation),
            )

    def _tell_late(self, member: Member, word: Word, conversation: str) -> None:
        chat = conversation in self._parts.runner.conversations.names() and not is_client(conversation)
        receipt = self._parts.sentinel.calls.receipt(word.call)
        if not (receipt and receipt.payload):  # it was forgotten
            return
        came = "did not run" if word.outcome == Outcome.DENIED or not word.summary else f"is {word.outcome}"
        self._parts.outbox.post(
            "failure" if word.outcome in (Outcome.FAILED, Outcome.UNKNOWN) else "report",
            f"{member.name} has answered late",
            f"{word.summary or getattr(receipt.payload, 'summary', '')}: unknown until now, it {came}.",
            key=f"late {word.call}",
            conversation=conversation if chat else MAIN,
            labels=receipt.labels | word.labels,
            sources=[receipt.id],
        )

    def _patience(self) -> float:
        return self._parts.settings().devices.answer_seconds


def _returned(name: str, word: Word, me: Member | None) -> Returned:
    result = Result(word.text, word.labels, word.images, sight=word.sight, card=word.card, caveat=word.caveat)
    authority = word.authority.seen_on(me.name) if word.authority and me else word.authority
    summary = word.summary and f"On {name}: {word.summary}"
    return Returned(word.outcome, result, summary, word.changed, authority)
