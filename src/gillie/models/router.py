"""Sends each request to the model for its role, and to the fallbacks, as far as its labels allow."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gillie.core.errors import ContextOverflow, GillieError, ModelError
from gillie.core.events import ModelCalled
from gillie.core.handles import Secrets
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.messages import Image, OnDelta, Reply, Request, Role
from gillie.core.settings import Settings
from gillie.models import routes
from gillie.models.explain import Unanswered, for_role
from gillie.models.failures import Cause
from gillie.models.windows import ASSUMED

if TYPE_CHECKING:
    from gillie.models.local.encoding import Encoder
    from gillie.models.reach import Reach

# A model that is down goes to the back of the line for this long, so that each step does not wait for it.
REST_SECONDS = 120
_OUTAGES = (Cause.UNREACHABLE, Cause.SILENT, Cause.STALLED, Cause.BUSY, Cause.BROKEN, Cause.CREDIT)


class Models:
    """A `core.messages.Model`. `record` is called once for every request that is sent."""

    def __init__(
        self,
        settings: Callable[[], Settings],
        secrets: Secrets,
        environment: Mapping[str, str],
        folder: Path,
        record: Callable[[ModelCalled, Request], None],
    ) -> None:
        self.settings, self.secrets, self.environment = settings, secrets, environment
        self.folder, self.record = folder, record
        self._resting: dict[str, float] = {}
        self._tight: dict[str, float] = {}  # fallbacks that a prompt was too long for
        self._told: set[tuple[str, str]] = set()

    @cached_property
    def reach(self) -> "Reach":
        from gillie.models.reach import Reach

        return Reach(self.settings, self.secrets, self.environment, self.folder, self.record)

    @cached_property
    def encoder(self) -> "Encoder":
        from gillie.models.local.encoding import Encoder

        return Encoder(self.environment)

    async def window(self, role: Role = "chat", labels: Labels = NO_LABELS, model: str = "") -> int:
        """Where the model cannot be reached this assumes one, and leaves it to `reply` to say why."""
        try:
            names = self._by_health(self.line(role, labels, model))
            due = [names[0], *(name for name in names[1:] if _holds(self._tight, name))]
            return min([await self.reach.window(name) for name in due])
        except GillieError:
            return ASSUMED

    async def reply(self, request: Request, on_delta: OnDelta) -> Reply:
        names, errors = self.line(request.role, request.labels, request.model), dict[str, GillieError]()
        for name in self._by_health(names):
            try:
                reply = await self.reach.reply(name, request, on_delta)
            except ContextOverflow:
                self._tight[name] = time.monotonic() + REST_SECONDS
                raise
            except ModelError as error:
                errors[name] = error
                if isinstance(error, Unanswered) and error.cause in _OUTAGES:
                    self._resting[name] = time.monotonic() + REST_SECONDS
            else:
                self._resting.pop(name, None)
                return self._with_notices(reply, request, [_fell_back(e, name) for e in errors.values()][:1])
        first = errors[names[0]]
        if routes.routed(self.settings(), request.labels) and isinstance(first, Unanswered):
            content = routes.content(self.settings(), request.labels)
            raise ModelError(
                f"{first.what}, and no other model that may see {content} answered: {first.step}.",
                lasting=first.lasting,
            )
        if len(names) > 1 and isinstance(first, Unanswered):
            raise ModelError(
                f"{first.what}, and no fallback model answered: {first.step}.", lasting=first.lasting
            )
        raise first

    async def embed(self, texts: Sequence[str], labels: Labels = NO_LABELS) -> list[list[float]]:
        """One vector a text. There is no fallback, since another model's vectors would not compare."""
        name = self.only("embeddings", labels)
        if name.startswith("local:"):
            return await self.encoder.embed(name, texts)
        from gillie.models import media

        return await media.embed(await self.reach.caller(name), texts, labels)

    def check_embeddings(self, labels: Labels) -> None:
        """Raise whatever would stop `embed` that can be known without asking the model."""
        if (name := self.only("embeddings", labels)).startswith("local:"):
            self.encoder.locate(name)

    async def draw(
        self, prompt: str, labels: Labels = NO_LABELS, conversation: str = "", run: str = ""
    ) -> Image:
        from gillie.models import media

        if (name := self.only("images", labels)).startswith("local:"):
            raise ModelError("No local model draws: name a provider's in the setting `models.images`.")
        request = Request(prompt, (), role="images", labels=labels, conversation=conversation, run=run)
        try:
            return await media.draw(await self.reach.caller(name), request)
        except Unanswered as error:
            raise for_role(error, "images") from None

    async def close(self) -> None:
        if "reach" in vars(self):
            await self.reach.close()
        if "encoder" in vars(self):
            await self.encoder.close()

    def name(self, role: Role) -> str:
        settings = self.settings()
        own = "" if role == "chat" else str(getattr(settings.models, role))
        if not own and role in ("embeddings", "images"):
            raise ModelError(f"No model is set for {role}: name one in the setting `models.{role}`.")
        if not own and role in ("transcription", "speech"):
            raise ModelError(
                f"No model is set for {role}: run `gillie model pull {role}`, "
                f"or name a provider's in the setting `models.{role}`."
            )
        if not (own or settings.model):
            raise ModelError("No model is set: run `gillie setup` to choose one.", lasting=True)
        return own or settings.model

    def only(self, role: Role, labels: Labels) -> str:
        """A role that no other model can stand in for."""
        settings, name = self.settings(), self.name(role)
        if not routes.allows(settings, labels, name):
            raise ModelError(
                f"{name} may not see {routes.content(settings, labels)}, so nothing was sent: "
                f"add it to the setting `models.routes`, or choose another for `models.{role}`."
            )
        return name

    def line(self, role: Role, labels: Labels, model: str = "") -> list[str]:
        """The model to ask and its fallbacks. The labels allow each of them."""
        settings = self.settings()
        usual = model if model and not settings.models.only else self.name(role)
        first = [usual] if routes.allows(settings, labels, usual) else routes.listed(settings, labels)[:1]
        if not first:
            raise routes.nowhere(settings, labels)
        names = dict.fromkeys(filter(None, [*first, settings.model, *settings.models.fallbacks]))
        return [name for name in names if routes.allows(settings, labels, name)]

    def _by_health(self, names: list[str]) -> list[str]:
        return sorted(names, key=lambda name: _holds(self._resting, name))

    def _with_notices(self, reply: Reply, request: Request, news: list[str]) -> Reply:
        """What holds for every step, such as a tool that is left out, is said once in a conversation."""
        if not (news or reply.notices):
            return reply
        fresh = [each for each in reply.notices if (request.conversation, each) not in self._told]
        self._told.update((request.conversation, each) for each in fresh)
        return reply.model_copy(update={"notices": (*news, *fresh)})


def _holds(until: Mapping[str, float], name: str) -> bool:
    return name in until and until[name] > time.monotonic()


def _fell_back(error: GillieError, name: str) -> str:
    what = error.what if isinstance(error, Unanswered) else str(error).partition(": ")[0].rstrip(".")
    return f"{what}, so {name} answered instead."
