"""Who a signed request comes from, and which of the office's routes it may take."""

import re
from typing import NamedTuple

from starlette.requests import Request

from gillie.relay.asking import Fields, Json, Refusal, body_of, hang_up
from gillie.relay.limits import Limit, Proxies
from gillie.relay.office import Office, spent_code, unknown_seat
from gillie.relay.store import Seat
from gillie.wire import sealing

SKEW_SECONDS = 300
LARGEST_UNSEATED = 4096  # bytes of a request from someone who has no seat yet
_HEADER = re.compile(r"Gillie ([0-9a-z]{20})\.(-?[0-9]{1,15})\.([A-Za-z0-9_-]{86})")


class _Claim(NamedTuple):
    seat: str
    time: int
    signature: bytes

    def check(self, key: str, request: Request, body: bytes) -> None:
        signed = sealing.request_text("POST", request.scope["path"], self.seat, self.time, body)
        try:
            sealing.verify(key, "request", signed, self.signature)
        except sealing.Forged:
            raise Refusal("signature", "That is not this device's signature: pair it again.") from None


class Door:
    def __init__(self, office: Office) -> None:
        options, self._office = office.options, office
        self.address = Proxies(options.proxy).address
        self.by_seat = Limit(options.seat_rate, "this device", office.now)
        self.by_address = Limit(options.address_rate, "this address", office.now)

    async def signup(self, request: Request) -> Json:
        self.by_address.take(self.address(request))
        claim, body = self._claim(request), await body_of(request, LARGEST_UNSEATED)
        fields = Fields.parse(body)
        if sealing.seat_of(fields.key("invite")) != claim.seat:
            raise Refusal("signature", "That seat is not the hash of the invitation: see docs/protocol.md.")
        claim.check(fields.key("invite"), request, body)
        return await self._office.signup(claim.seat, fields)

    async def join(self, request: Request) -> Json:
        self.by_address.take(self.address(request))
        claim, body = self._claim(request), await body_of(request, LARGEST_UNSEATED)
        if not (seat := await self._seat(claim)):
            raise spent_code()
        claim.check(seat.invite, request, body)
        fields = Fields.parse(body)
        return await self._office.join(seat, fields)

    async def receive(self, request: Request) -> Json:
        return await self._office.receive(*await self.member(request), lambda: hang_up(request))

    async def remove(self, request: Request) -> Json:
        claim = self._claim(request, counted=True)
        if await self._seat(claim):
            return await self._office.remove(*await self.member(request))
        self.by_address.take(self.address(request))
        # A device that has removed itself and lost the answer has no key here any more.
        if Fields.parse(await body_of(request, LARGEST_UNSEATED)).get("seat", "") != claim.seat:
            raise unknown_seat()
        return {}

    async def member(self, request: Request) -> tuple[Seat, Fields]:
        """Only failures count against the address, so a stranger behind it cannot lock a member out."""
        claim, store = self._claim(request, counted=True), self._office.store
        try:
            length = request.headers.get("content-length", "")
            if length.isdecimal() and float(length) <= LARGEST_UNSEATED:
                body = await body_of(request, LARGEST_UNSEATED)
            else:
                _joined(await store.do(store.seat, claim.seat))  # before more of a stranger's body is read
                body = await body_of(request)
            seat, key = _joined(await self._seat(claim))  # it may have been removed meanwhile
            claim.check(key, request, body)
        except Refusal:
            self.by_address.take(self.address(request))
            raise
        self.by_seat.take(seat.seat)
        self._office.presence.note(seat.seat)
        return seat, Fields.parse(body)

    def _claim(self, request: Request, counted: bool = False) -> _Claim:
        found, now = _HEADER.fullmatch(request.headers.get("authorization", "")), int(self._office.now())
        if found and abs(int(found[2]) - now) <= SKEW_SECONDS:
            return _Claim(found[1], int(found[2]), sealing.data(found[3]))
        if found:
            raise Refusal("clock", "This device's clock is over five minutes off: set it.", time=now)
        if counted:
            self.by_address.take(self.address(request))
        raise Refusal("signature", "That request is not signed: see docs/protocol.md.")

    async def _seat(self, claim: _Claim) -> Seat | None:
        store = self._office.store

        def work() -> Seat | None:
            store.expire(self._office.now(), claim.seat)
            return store.seat(claim.seat)

        return await store.do(work)


def _joined(seat: Seat | None) -> tuple[Seat, str]:
    if not seat or not seat.key:
        raise unknown_seat()
    return seat, seat.key
