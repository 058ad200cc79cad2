"""Accounts, seats and letters: the routes of docs/protocol.md, for callers who have proved who they are.

Other instances may share the store. So a rule is checked in the transaction that acts on it.
"""

import asyncio
import contextlib
import hashlib
import os
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from gillie.relay.asking import Fields, Json, Refusal, whole
from gillie.relay.options import Options
from gillie.relay.store import LETTER_OVERHEAD, Posted, Seat, Store, T
from gillie.relay.tokens import same
from gillie.wire import sealing

DAY = 86_400
LARGEST_LETTER = 4 << 20
LARGEST_WELCOME = 500_000
MOST_LETTERS = 10_000  # in one request or answer
LIVE_SECONDS = 60
LIVE_ROOM = 16_000_000  # past the quota, so that a sleeping laptop's backlog does not cut off a phone
LONGEST_WAIT = 120

HangUp = Callable[[], Coroutine[Any, Any, None]]


def unknown_seat() -> Refusal:
    return Refusal("unknown", "This device has no seat here, or it was removed: pair it again.")


def spent_code() -> Refusal:
    return Refusal(
        "unknown", "That code has been used or has expired: make a new one with gillie device invite."
    )


class Office:
    def __init__(self, store: Store, options: Options, token: str, now: Callable[[], float]) -> None:
        self.store, self.options, self.token, self.now = store, options, token, now
        self.presence = store.presence(now)
        self.letters = Counter[str]()  # by what `send` said of them

    async def signup(self, seat: str, fields: Fields) -> Json:
        invite, key = fields.key("invite"), fields.key("key")

        def work() -> None:
            with self.store.together(None):
                if there := self.store.seat(seat):
                    if there.key != key:
                        raise _taken()
                    return
                self._admit(fields)
                # Salted, so that a first device which was removed cannot sign up its way back in.
                account = hashlib.sha256(os.urandom(16) + seat.encode()).hexdigest()[:32]
                self.store.open_account(account, self.now())
                if not self.store.put_seat(Seat(seat, account, invite, key, True)):
                    raise _taken()

        await self.store.do(work)
        self.presence.note(seat)
        return {}

    async def invite(self, caller: Seat, fields: Fields) -> Json:
        _need_admin(caller)
        invite, admin = fields.key("invite"), fields.flag("admin")
        seconds, welcome = fields.seconds("seconds", DAY), fields.text("welcome", LARGEST_WELCOME)
        seat = Seat(sealing.seat_of(invite), caller.account, invite, None, admin)

        def work(seats: dict[str, Seat]) -> None:
            there = self.store.seat(seat.seat)
            if there and (there.key or there.account != caller.account):
                raise _taken()
            if not there and len(seats) >= self.options.seats:
                raise Refusal(
                    "quota",
                    f"An account here has at most {self.options.seats} devices and open invitations: "
                    "remove one first.",
                )
            if not self.store.put_seat(seat, self.now() + seconds, welcome):
                raise _taken()

        await self.change(caller, work)
        return {}

    async def join(self, caller: Seat, fields: Fields) -> Json:
        key = fields.key("key")

        def work() -> str:
            with self.store.together(caller.account):
                seat, welcome = self.store.seat(caller.seat), self.store.welcome(caller.seat)
                if (
                    not seat
                    or seat.account != caller.account
                    or welcome is None
                    or seat.key not in (None, key)
                ):
                    raise spent_code()
                if not seat.key:  # the welcome stays a day, in case this answer is lost
                    self.store.put_seat(seat._replace(key=key), self.now() + DAY, welcome)
                return welcome

        welcome = await self.store.do(work)
        self.presence.note(caller.seat)
        return {"welcome": welcome}

    async def send(self, caller: Seat, fields: Fields) -> Json:
        letters = [_letter(Fields(each, "A letter")) for each in fields.items("letters", MOST_LETTERS)]

        def work(seats: dict[str, Seat]) -> list[str]:
            states, results, taken = dict.fromkeys(seats, "ok"), [], []
            room = self.options.megabytes * 1e6 - self.store.used(caller.account)
            for to, number, body in letters:
                size = len(body) + LETTER_OVERHEAD
                if states.get(to) == "ok" and size > room + (0 if number else LIVE_ROOM):
                    states[to] = "full"
                results.append(states.get(to, "gone"))
                if results[-1] == "ok":
                    seconds = self.options.days * DAY if number else LIVE_SECONDS
                    taken.append(Posted(to, number, self.now() + seconds, body))
                    room -= size
            self.store.post(caller, taken)
            return results

        results = await self.change(caller, work)
        for (to, _, _), result in zip(letters, results, strict=True):
            if result == "ok":
                self.presence.wake(to)
        self.letters.update(results)
        return {"results": results}

    async def receive(self, caller: Seat, fields: Fields, hang_up: HangUp) -> Json:
        done = [whole(each, "An id") for each in fields.items("done", 10 * MOST_LETTERS)]
        if not (seconds := fields.seconds("wait", LONGEST_WAIT, 0)):
            return await self.store.do(self._fetch, caller, done)
        until, rung = asyncio.get_running_loop().time() + seconds, True
        # The bell is hung before the first look, so that no letter can come between the two.
        with self.presence.waiting(caller.seat) as bell:
            answer = await self.store.do(self._fetch, caller, done)
            while rung and not answer["letters"] and not self.presence.closing:
                if not await _wait(bell, until, hang_up):
                    return answer
                rung = bell.is_set()  # perhaps for a letter that was fetched already
                bell.clear()
                answer = await self.store.do(self._fetch, caller, ())
        self.presence.linger(caller.seat)
        return answer

    async def seats(self, caller: Seat, fields: Fields) -> Json:
        def work() -> tuple[list[tuple[Seat, int]], set[str]]:
            seats = [(each, self.store.waiting(each.seat)) for each in self.store.seats(caller.account)]
            return seats, self.store.online_elsewhere(caller.account, self.now())

        before = self.presence.seen  # it may be handed to the store just after the store was read
        seats, elsewhere = await self.store.do(work)
        return {
            "seats": [
                {
                    "seat": each.seat,
                    "joined": bool(each.key),
                    "online": self.presence.online(each.seat) or each.seat in elsewhere,
                    "seen": max(before.get(each.seat, 0), each.seen or 0) or None,
                    "waiting": waiting,
                }
                for each, waiting in seats
            ]
        }

    async def remove(self, caller: Seat, fields: Fields) -> Json:
        named = fields.text("seat", 100)
        if named != caller.seat:
            _need_admin(caller)

        def work(seats: dict[str, Seat]) -> list[str]:
            if not (leaving := seats.pop(named, None)):
                return []
            if not any(each.admin and each.key for each in seats.values()):
                return self._close(caller.account)
            if named != caller.seat:
                self.store.erase(leaving)
            self.store.remove_seat(named)
            return [named]

        await self._see_off(await self.change(caller, work))
        return {}

    async def erase(self, caller: Seat, fields: Fields) -> Json:
        await self.change(caller, lambda seats: self.store.erase(caller))
        await self.store.do(self.store.after_erasing)
        return {}

    async def close(self, caller: Seat, fields: Fields) -> Json:
        _need_admin(caller)
        await self._see_off(await self.change(caller, lambda seats: self._close(caller.account)))
        return {}

    async def delete(self, account: str) -> bool:
        """Whether there was such an account."""

        def work() -> list[str]:
            with self.store.together(account):
                return self._close(account)

        await self._see_off(gone := await self.store.do(work))
        return bool(gone)

    async def change(self, caller: Seat, work: Callable[[dict[str, Seat]], T]) -> T:
        """Does the work on the account's seats, in one transaction, unless the caller was just removed."""

        def held() -> T:
            with self.store.together(caller.account):
                seats = {each.seat: each for each in self.store.seats(caller.account)}
                _need_still(caller, seats.get(caller.seat))
                return work(seats)

        return await self.store.do(held)

    async def catch_up(self) -> None:
        """Brings the store up to this moment."""
        seen = dict(self.presence.seen)
        await self.store.do(self.store.expire, self.now())
        await self.store.do(self.store.note_seen, seen)
        self.presence.noted(seen)

    def _admit(self, fields: Fields) -> None:
        if self.options.signup != "open" and not same(str(fields.get("token", "")).strip(), self.token):
            cause = "That is not this relay's token" if fields.get("token", "") else "Sign-up needs a token"
            raise Refusal(
                "token", f"{cause}: ask the relay's operator, then run gillie device invite --token TOKEN."
            )
        if self.store.count("accounts") >= self.options.accounts:
            raise Refusal("quota", "This relay has no room for another account: ask its operator.")

    def _fetch(self, caller: Seat, done: Sequence[int]) -> Json:
        _need_still(caller, self.store.seat(caller.seat))
        if done:
            self.store.discard(caller.seat, done)
        letters = self.store.oldest(caller.seat, MOST_LETTERS, LARGEST_LETTER)
        return {
            "letters": [
                {"id": each.id, "from": each.sender, "number": each.number, "body": sealing.text(each.body)}
                for each in letters
            ],
            "waiting": self.store.waiting(caller.seat, letters[-1].id) if letters else 0,
        }

    def _close(self, account: str) -> list[str]:
        seats = [each.seat for each in self.store.seats(account)]
        self.store.close_account(account)
        return seats

    async def _see_off(self, seats: Sequence[str]) -> None:
        for seat in seats:
            self.presence.forget(seat)
        if seats:
            await self.store.do(self.store.after_erasing)


async def _wait(bell: asyncio.Event, until: float, hang_up: HangUp) -> bool:
    """Whether the caller is still there."""
    gone = asyncio.create_task(hang_up())
    gone.add_done_callback(lambda _: None if gone.cancelled() else bell.set())
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(until):
                await bell.wait()
        return not gone.done()
    finally:
        gone.cancel()


def _need_still(caller: Seat, there: Seat | None) -> None:
    if not there or (there.account, there.key) != (caller.account, caller.key):
        raise unknown_seat()


def _letter(fields: Fields) -> tuple[str, int, bytes]:
    body = fields.data("body")
    if len(body) > LARGEST_LETTER:
        raise Refusal("large", "A letter has at most 4 MB: split it.")
    return fields.text("to", 100), whole(fields.all.get("number"), "number"), body


def _need_admin(caller: Seat) -> None:
    if not caller.admin:
        raise Refusal("admin", "Only a computer of the account may do that: do it there.")


def _taken() -> Refusal:
    return Refusal("taken", "That invitation's seat is taken: make a new invitation.")
