"""Embeddings on this computer. The work itself is done by `encoder_process`."""

import asyncio
import contextlib
import json
from collections.abc import Mapping, Sequence

from gillie.core.errors import ModelError
from gillie.core.records import well_formed
from gillie.models.local.catalogue import Entry
from gillie.models.local.children import (
    IDLE_SECONDS,
    child_environment,
    command,
    number_setting,
    require_embeddings,
)
from gillie.models.local.store import Store

_BATCH = 16  # a search that comes meanwhile waits for one batch at most
_ANSWER_SECONDS = 120


class Encoder:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment, self._store = environment, Store(environment)
        self._turn = asyncio.Lock()
        self._child: asyncio.subprocess.Process | None = None

    async def embed(self, name: str, texts: Sequence[str]) -> list[list[float]]:
        """A text that the model cannot read gets an empty vector."""
        vectors: list[list[float]] = []
        for start in range(0, len(texts), _BATCH):
            request = json.dumps([well_formed(text) for text in texts[start : start + _BATCH]])
            async with self._turn:
                # The child may end for idleness just as it is asked.
                answer = await self._ask(name, request) or await self._ask(name, request)
            if not answer:
                raise ModelError(
                    f"{name} could not be run: delete {self._store.folder(self._store.encoder(name))}, "
                    "then run `gillie model pull embeddings`."
                )
            vectors += json.loads(answer)
        return vectors

    def locate(self, name: str) -> Entry:
        require_embeddings()
        return self._store.encoder(name)

    def is_ready(self) -> bool:
        """Whether a request would be answered at once."""
        return bool(self._child and self._child.returncode is None and not self._turn.locked())

    async def close(self) -> None:
        if child := self._child:
            self._child = None
            with contextlib.suppress(ProcessLookupError):
                child.kill()
            await child.communicate()

    async def _ask(self, name: str, request: str) -> bytes:
        child = self._child = self._child or await self._start(name)
        assert child.stdin
        assert child.stdout
        answer = b""
        try:
            with contextlib.suppress(ConnectionError, TimeoutError):
                async with asyncio.timeout(_ANSWER_SECONDS):
                    if child.returncode is None:
                        child.stdin.write(f"{request}\n".encode())
                        await child.stdin.drain()
                        answer = await child.stdout.readline()
        finally:
            if not answer.endswith(b"\n"):  # a late answer would be taken for that of the next request
                answer = b""
                await self.close()
        return answer

    async def _start(self, name: str) -> asyncio.subprocess.Process:
        entry = self.locate(name)
        idle = number_setting(self._environment, "GILLIE_LOCAL_IDLE_SECONDS", IDLE_SECONDS)
        try:
            return await asyncio.create_subprocess_exec(
                *command("encoder_process", str(self._store.folder(entry)), str(entry.window), str(idle)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=child_environment(self._environment),
                limit=2**22,
            )
        except OSError as error:
            raise ModelError(f"{name} could not be started ({error}): free some memory.") from error
