"""From a model's name to a reply: where it is, its key, its window, and how it calls tools."""

import time
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gillie.core.errors import ContextOverflow
from gillie.core.events import ModelCalled
from gillie.core.handles import Secrets
from gillie.core.messages import OnDelta, Reply, Request
from gillie.core.settings import Settings
from gillie.models.draft import prompt_tokens
from gillie.models.endpoint import Endpoint, provider_of, resolve
from gillie.models.explain import Unanswered
from gillie.models.failures import Cause, Failure
from gillie.models.quirks import Lessons
from gillie.models.windows import loaded_window, window_of

if TYPE_CHECKING:
    from gillie.models.caller import Caller
    from gillie.models.chatgpt import Plan
    from gillie.models.transport import Transport

_LOOK_AGAIN_SECONDS = 60  # at the size that Ollama has loaded a model with


def _quietly(_delta: object) -> None:
    pass


class Reach:
    def __init__(
        self,
        settings: Callable[[], Settings],
        secrets: Secrets,
        environment: Mapping[str, str],
        folder: Path,
        record: Callable[[ModelCalled, Request], None],
    ) -> None:
        self._settings, self._secrets, self._environment = settings, secrets, environment
        self._folder, self._record = folder, record
        self.lessons = Lessons(folder)
        self._loaded: dict[Endpoint, tuple[int, float]] = {}

    @cached_property
    def transport(self) -> "Transport":
        from gillie.models.transport import Transport

        return Transport()

    @cached_property
    def plan(self) -> "Plan":
        from gillie.models.chatgpt import Plan

        return Plan(self._secrets, self._environment, self._folder)

    async def endpoint(self, name: str, on_delta: OnDelta = _quietly) -> Endpoint:
        provider, model = provider_of(name), name.partition(":")[2]
        if provider.id == "chatgpt":
            return Endpoint(provider, model, self.plan.base_url, await self.plan.access_token())
        if provider.id != "local":
            return resolve(name, self._settings(), self._secrets, self._environment)
        from gillie.models.local import serve

        served = await serve(model, self._environment, on_delta)
        endpoint = Endpoint(provider, model, served.base_url, served.api_key)
        self.lessons.know(
            endpoint, window=served.window, native_tools=served.native_tools, vision=served.vision
        )
        return endpoint

    async def caller(self, name: str, on_delta: OnDelta = _quietly) -> "Caller":
        from gillie.models.caller import Caller

        endpoint = await self.endpoint(name, on_delta)
        return Caller(endpoint, self._settings().models, self.transport, self.lessons, self._record)

    async def window(self, name: str) -> int:
        return await self._window(await self.endpoint(name))

    async def reply(self, name: str, request: Request, on_delta: OnDelta) -> Reply:
        caller = await self.caller(name, on_delta)
        try:
            return await self._reply(caller, request, on_delta)
        except Unanswered as error:
            if error.cause is not Cause.KEY or caller.endpoint.provider.id != "chatgpt":
                raise
        await self.plan.access_token(refused=caller.endpoint.key)
        return await self._reply(await self.caller(name), request, on_delta)

    async def close(self) -> None:
        if "transport" in vars(self):
            await self.transport.close()

    async def _reply(self, caller: "Caller", request: Request, on_delta: OnDelta) -> Reply:
        endpoint, mode = caller.endpoint, caller.settings.tool_calls
        quirks = self.lessons.quirks(endpoint)
        if endpoint.wire != "chat" or mode == "native" or (mode == "auto" and quirks.native_tools):
            if quirks.cuts_silently and prompt_tokens(request) > await self._window(endpoint):
                raise ContextOverflow(str(Unanswered(Failure(Cause.OVERFLOW), endpoint)))
            try:
                return await caller.reply(request, on_delta)
            except Unanswered as error:
                if not (error.cause is Cause.NO_TOOLS and mode == "auto" and endpoint.wire == "chat"):
                    raise
            self.lessons.learn(endpoint, native_tools=False)
        from gillie.models.constrained import constrained_reply

        return await constrained_reply(request, on_delta, caller.reply, await self._window(endpoint))

    async def _window(self, endpoint: Endpoint) -> int:
        quirks, settings = self.lessons.quirks(endpoint), self._settings()
        if not quirks.cuts_silently:
            return window_of(endpoint, settings, quirks.window)
        size, until = self._loaded.get(endpoint, (0, 0))
        if until <= time.monotonic():
            size = await loaded_window(self.transport, endpoint, settings.models.first_token_seconds)
            self._loaded[endpoint] = size, time.monotonic() + (_LOOK_AGAIN_SECONDS if size else 0)
        return window_of(endpoint, settings, size or quirks.window)
