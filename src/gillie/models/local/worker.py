"""A child process that answers a line of JSON with another, and ends when it is idle.

It also ends when its parent does, since that closes its input. `answering` is the child's side.
"""

import asyncio
import contextlib
from collections.abc import Mapping

from gillie.core.errors import ModelError
from gillie.models.local.children import IDLE_SECONDS, child_environment, command, number_setting

_LONGEST_ANSWER = 2**26


class Worker:
    def __init__(self, module: str, environment: Mapping[str, str]) -> None:
        self._module, self._environment = module, environment
        self._turn = asyncio.Lock()
        self._child: asyncio.subprocess.Process | None = None
        self._arguments: tuple[str, ...] = ()

    async def ask(self, arguments: tuple[str, ...], request: str, seconds: float) -> bytes:
        """Empty where the child broke. Other arguments, as for another model, start another child."""
        async with self._turn:
            if arguments != self._arguments:
                await self.close()
                self._arguments = arguments
            # One that was there already may end for idleness just as it is asked.
            answer = await self._exchange(request, seconds) if self._child else b""
            return answer or await self._exchange(request, seconds)

    def is_ready(self) -> bool:
        """Whether a request would be answered at once."""
        return bool(self._child and self._child.returncode is None and not self._turn.locked())

    async def close(self) -> None:
        if child := self._child:
            self._child = None
            with contextlib.suppress(ProcessLookupError):
                child.kill()
            await child.communicate()

    async def _exchange(self, request: str, seconds: float) -> bytes:
        child = self._child = self._child or await self._start()
        assert child.stdin
        assert child.stdout
        answer = b""
        try:
            with contextlib.suppress(ConnectionError, TimeoutError):
                async with asyncio.timeout(seconds):
                    if child.returncode is None:
                        child.stdin.write(f"{request}\n".encode())
                        await child.stdin.drain()
                        answer = await child.stdout.readline()
        finally:
            if not answer.endswith(b"\n"):  # a late answer would be taken for that of the next request
                answer = b""
                await self.close()
        return answer

    async def _start(self) -> asyncio.subprocess.Process:
        idle = number_setting(self._environment, "GILLIE_LOCAL_IDLE_SECONDS", IDLE_SECONDS)
        try:
            return await asyncio.create_subprocess_exec(
                *command(self._module, *self._arguments, str(idle)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=child_environment(self._environment),
                limit=_LONGEST_ANSWER,
            )
        except OSError as error:
            raise ModelError(f"A local model could not be started ({error}): free some memory.") from error
