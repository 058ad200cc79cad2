"""Gets one reply from one model: retries, adapts to refusals, and records every request."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from gillie.core.errors import ContextOverflow
from gillie.core.events import ModelCalled
from gillie.core.messages import OnDelta, Reply, Request
from gillie.core.records import Json
from gillie.core.settings import ModelSettings
from gillie.core.values import frozen
from gillie.models import wires
from gillie.models.draft import Draft
from gillie.models.endpoint import Endpoint
from gillie.models.explain import Unanswered
from gillie.models.failures import Cause, Failure
from gillie.models.prices import cost
from gillie.models.prompt import Prompt, adjust, encode, prepare
from gillie.models.quirks import Lessons
from gillie.models.remedies import remedy
from gillie.models.retries import wait_to_retry
from gillie.models.transport import Transport
from gillie.wire.hosts import is_loopback

_MOST_REMEDIES = 10

D = TypeVar("D", bound=Draft)


@frozen
class Caller:
    endpoint: Endpoint
    settings: ModelSettings
    transport: Transport
    lessons: Lessons
    record: Callable[[ModelCalled, Request], None]

    async def reply(self, request: Request, on_delta: OnDelta, options: Json | None = None) -> Reply:
        """`options` are merged into the body. With a `response_format`, the text is never read as calls."""
        wire, more = wires.load(self.endpoint.wire), options or {}
        draft, prompt = await self.persist(
            wire.PATH,
            request,
            on_delta,
            lambda prompt: wire.write(prompt) | more,
            lambda: wire.Reader(request, on_delta, plain="response_format" in more),
        )
        message, usage, notices = draft.finish(self.endpoint.name), draft.usage(), _notices(prompt, draft)
        if draft.filtered and not (message.text or message.calls):
            raise Unanswered(
                Failure(Cause.REFUSED, "its content filter stopped the reply", 200), self.endpoint
            )
        if draft.server == "fp_ollama" and not prompt.quirks.cuts_silently:
            self.lessons.learn(self.endpoint, cuts_silently=True)
        price = cost(self.endpoint, draft, usage, self.settings)
        return Reply(message=message, usage=usage, cost=price, cut_off=draft.cut_off, notices=notices)

    async def persist(
        self,
        path: str,
        request: Request,
        on_delta: OnDelta,
        write: Callable[[Prompt], Json],
        reader: Callable[[], D],
    ) -> tuple[D, Prompt]:
        """Send until a reply is whole. Only changes that led to one are remembered."""
        known = quirks = self.lessons.quirks(self.endpoint)
        retries = remedies = 0
        while True:
            prompt = prepare(self.endpoint, quirks, request)
            body, draft = adjust(write(prompt), quirks), reader()
            try:
                await self._send(path, body, draft)
            except Failure as failure:
                draft.speech.take_back()
                if remedies < _MOST_REMEDIES and (changed := remedy(failure, prompt, body)):
                    quirks, remedies = changed, remedies + 1
                elif await wait_to_retry(failure, retries, self.endpoint, on_delta):
                    retries += 1
                else:
                    raise self._giving_up(failure) from None
            else:
                if quirks != known:
                    self.lessons.learn_difference(self.endpoint, known, quirks)
                return draft, prompt

    async def _send(self, path: str, body: Json, draft: Draft) -> None:
        started = time.monotonic()

        def bill(error: str = "") -> None:
            usage = draft.usage()
            called = ModelCalled(
                role=draft.request.role,
                model=self.endpoint.name,
                usage=usage,
                cost=cost(self.endpoint, draft, usage, self.settings),
                seconds=time.monotonic() - started,
                error=error,
                local=is_loopback(urlsplit(self.endpoint.base_url).hostname or ""),
            )
            self.record(called, draft.request)

        try:
            await self.transport.exchange(self.endpoint, path, encode(body), draft, self.settings)
        except Failure as failure:
            bill(Unanswered(failure, self.endpoint).what)
            raise
        except asyncio.CancelledError:
            bill("Stopped")
            raise
        bill()

    def _giving_up(self, failure: Failure) -> Exception:
        error = Unanswered(failure, self.endpoint)
        if failure.cause is not Cause.OVERFLOW:
            return error
        if failure.window:
            self.lessons.learn(self.endpoint, window=failure.window)
        return ContextOverflow(str(error))


def _notices(prompt: Prompt, draft: Draft) -> tuple[str, ...]:
    name, notices = prompt.endpoint.name, []
    if prompt.left_out:
        notices.append(f"{name} cannot take these tools, so they are left out: {', '.join(prompt.left_out)}.")
    if prompt.images_left_out:
        why = "refused an image" if prompt.quirks.vision else "cannot see images"
        notices.append(f"{name} {why}, so it got a note in that place.")
    if draft.filtered:
        notices.append(f"The content filter of {name} stopped a reply before its end.")
    return tuple(notices)
