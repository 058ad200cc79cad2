"""The operator's model key, lent to members. These calls are the one thing that the relay can read.

A call is entered in the ledger at the most that it can cost before it goes out, and is lowered only by
the provider's own count. So neither many calls at once, nor hanging up, nor a crash gets anything for free.
"""

import contextlib
import json
import os
from collections import Counter
from collections.abc import AsyncIterator
from typing import Any

import httpx2
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from gillie.core.errors import GillieError
from gillie.relay.asking import Fields, Json, Refusal, body_of
from gillie.relay.calls import Call, Meter, allowed_call
from gillie.relay.door import Door
from gillie.relay.office import DAY, Office
from gillie.relay.store import BROKEN, Seat
from gillie.relay.tokens import derived, same
from gillie.wire.http import new_client

PATH = "/v1/model"
MOST_AT_ONCE = 8  # calls of one account

_VARIABLE = "GILLIE_RELAY_LEND_KEY"
_REQUESTS_FAULT = (400, 404, 413, 422)


class Lender:
    def __init__(self, office: Office, door: Door, secret: str) -> None:
        self._office, self._store, self._door, self._secret = office, office.store, door, secret
        self._options, self._prices = office.options, office.options.prices()
        self._key, self._running = os.environ.get(_VARIABLE, "").strip(), Counter[str]()
        if not (self._key.isascii() and self._key.isprintable()):
            raise GillieError(f"{_VARIABLE} has characters that no key has: paste it again.")
        self._url = f"{self._options.lend_url.rstrip('/')}/chat/completions"
        self._client = new_client(
            self._url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(600, connect=15),
        )

    async def lend(self, caller: Seat, fields: Fields) -> Json:
        return {
            "token": self._token(caller),
            "path": PATH,
            "models": list(self._prices),
            "allowance": self._options.lend_dollars or self._options.lend_tokens,
            "spent": await self._store.do(self._spent, caller.account),
            "unit": "dollars" if self._options.lend_dollars else "tokens",
            "days": self._options.lend_days,
        }

    async def models(self, request: Request) -> Json:
        self._door.by_seat.take((await self._borrower(request)).seat)
        return {"object": "list", "data": [{"id": name, "object": "model"} for name in self._prices]}

    async def complete(self, request: Request) -> Response:
        caller = await self._borrower(request)
        self._door.by_seat.take(caller.seat)
        call = allowed_call(Fields.parse(await body_of(request)), self._prices, self._options.lend_reply)
        async with contextlib.AsyncExitStack() as stack:
            loan = await self._reserve(caller, call, stack)
            answer = await self._open(call, loan, stack)
            if answer.status_code != 200:
                await self._store.do(self._store.cancel, loan)
                return self._refused(answer)
            pieces = self._metered(answer, call, loan)
            return _Passed(pieces, answer.headers.get("content-type", ""), stack.pop_all())

    def _token(self, seat: Seat) -> str:
        return f"{seat.seat}.{derived(self._secret, f'{seat.account} {seat.seat} {seat.key}')}"

    async def _borrower(self, request: Request) -> Seat:
        token = request.headers.get("authorization", "").partition(" ")[2].strip()
        seat = await self._store.do(self._store.seat, token.partition(".")[0])
        if not (seat and seat.key and same(token, self._token(seat))):
            self._door.by_address.take(self._door.address(request))
            raise Refusal("unknown", "This relay has not lent that key: run gillie device borrow again.")
        return seat

    def _spent(self, account: str) -> float:
        loans = self._store.ledger(self._office.now() - self._options.lend_days * DAY, account)
        return sum(each.cost if self._options.lend_dollars else each.input + each.output for each in loans)

    def _cost(self, model: str, read: int, wrote: int) -> float:
        reading, writing = self._prices[model] or (0, 0)
        return (read * reading + wrote * writing) / 1e6

    async def _reserve(self, caller: Seat, call: Call, stack: contextlib.AsyncExitStack) -> int:
        account, others = caller.account, self._running[caller.account]
        if others >= MOST_AT_ONCE:
            raise Refusal("rate", f"An account makes at most {MOST_AT_ONCE} calls at once: try again soon.")
        self._running[account] += 1
        stack.callback(self._running.subtract, [account])
        return await self._office.change(caller, lambda seats: self._enter(account, call, others))

    def _enter(self, account: str, call: Call, others: int) -> int:
        options, now = self._options, self._office.now()
        cost = self._cost(call.model, call.most_read, call.most_written)
        most = cost if options.lend_dollars else call.most_read + call.most_written
        allowance = options.lend_dollars or options.lend_tokens
        if self._spent(account) + most > allowance:
            if most <= allowance and (others or self._store.lends_elsewhere(account, now)):
                raise Refusal("rate", "Calls under way hold the rest of the allowance: try again soon.")
            raise Refusal(
                "allowance",
                f"What is left of this account's allowance for {options.lend_days:g} days does not cover "
                "that call: wait, or ask the relay's operator.",
            )
        return self._store.lend(account, now, call.model, call.most_read, call.most_written, cost)

    async def _open(self, call: Call, loan: int, stack: contextlib.AsyncExitStack) -> httpx2.Response:
        async def post(body: Json) -> httpx2.Response:
            kind = {"Content-Type": "application/json"}
            opening = self._client.stream("POST", self._url, content=json.dumps(body), headers=kind)
            answer = await stack.enter_async_context(opening)
            if answer.status_code != 200:
                await answer.aread()
            return answer

        try:
            if call.body.get("stream"):
                answer = await post(call.body | {"stream_options": {"include_usage": True}})
                # Some providers count unasked, and refuse to be asked.
                if answer.status_code not in _REQUESTS_FAULT or b"stream_options" not in answer.content:
                    return answer
            return await post(call.body)
        except httpx2.HTTPError as error:
            unsent = httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.PoolTimeout | httpx2.ProxyError
            if isinstance(error, unsent):
                await self._store.do(self._store.cancel, loan)
            raise Refusal("upstream", "The relay's model provider did not answer: try again.") from None

    def _refused(self, answer: httpx2.Response) -> Response:
        """Other refusals than those of the request itself may quote the operator's key or account."""
        status = answer.status_code
        if status in _REQUESTS_FAULT:
            said = answer.content.replace(self._key.encode(), b"***") if self._key else answer.content
            return Response(said, status, media_type="application/json")
        if status == 429:
            raise Refusal("rate", "The relay's model provider is busy: try again soon.")
        step = "try again" if status >= 500 else "tell the relay's operator"
        raise Refusal("upstream", f"The relay's model provider answered with HTTP {status}: {step}.")

    async def _metered(self, answer: httpx2.Response, call: Call, loan: int) -> AsyncIterator[bytes]:
        meter = Meter("event-stream" in answer.headers.get("content-type", ""))
        async for piece in answer.aiter_bytes():
            meter.feed(piece)
            yield piece
        if counted := meter.counted():
            with contextlib.suppress(*BROKEN):  # the estimate stands, and the reply is not lost over it
                await self._store.do(self._store.settle, loan, *counted, self._cost(call.model, *counted))


class _Passed(Response):
    """It reads to the end though the caller has gone, since the count comes last."""

    def __init__(self, pieces: AsyncIterator[bytes], kind: str, stack: contextlib.AsyncExitStack) -> None:
        self._pieces, self._stack = pieces, stack
        self._kind = b"text/event-stream" if "event-stream" in kind else b"application/json"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def tell(kind: str, **fields: Any) -> None:
            with contextlib.suppress(OSError):
                await send({"type": f"http.response.{kind}", **fields})

        async with self._stack:
            await tell("start", status=200, headers=[(b"content-type", self._kind)])
            try:
                async for piece in self._pieces:
                    await tell("body", body=piece, more_body=True)
            except httpx2.HTTPError:
                return  # unfinished, so the caller sees it break off too
        await tell("body", body=b"")
