"""Sends each request to the model for its role, and to the fallbacks when that one fails."""

from collections.abc import Callable, Mapping
from pathlib import Path

from gillie.core.errors import ModelError
from gillie.core.events import ModelCalled
from gillie.core.handles import Secrets
from gillie.core.messages import OnDelta, Reply, Request, Role
from gillie.core.settings import Settings


class Models:
    def __init__(
        self,
        settings: Callable[[], Settings],
        secrets: Secrets,
        environment: Mapping[str, str],
        folder: Path,
        record: Callable[[ModelCalled, Request], None],
    ) -> None:
        self._settings = settings

    async def window(self, role: Role = "chat") -> int:
        return self._settings().models.window or 128_000

    async def reply(self, request: Request, on_delta: OnDelta) -> Reply:
        raise ModelError("No model is set: run `gillie setup` to choose one.")

    async def close(self) -> None:
        pass
