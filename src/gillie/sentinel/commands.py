"""Running a command that the owner approved, with none of Gillie's secrets around it."""

import asyncio
import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from gillie.core.actions import Effect, Kind
from gillie.core.handles import Finished
from gillie.sentinel.egress import Permit
from gillie.text.decoding import decode

MOST_OUTPUT_BYTES = 1_000_000
LINGER_SECONDS = 0.2  # for output still on its way when the shell has ended

_PASSED_ON = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|DISPLAY|WAYLAND_DISPLAY|XDG_\w+"
    r"|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|TEMP|TMP|USERNAME|USERPROFILE|(LOCAL)?APPDATA|PROGRAM\w+",
    re.IGNORECASE,
)


class _Output(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.data = bytearray()
        self.exited, self.closed = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if len(self.data) <= MOST_OUTPUT_BYTES:
            self.data += data

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.closed.set()

    def process_exited(self) -> None:
        self.exited.set()


class HostCommands:
    def __init__(self, permit: Permit, workspace: Path, environment: Mapping[str, str]) -> None:
        self._permit, self._workspace, self._environment = permit, workspace, environment

    async def run(self, command: str) -> Finished:
        self._permit(Effect(kind=Kind.RUN, target=command))
        process, output = await asyncio.get_running_loop().subprocess_shell(
            _Output,
            command,
            executable=None if sys.platform == "win32" else shutil.which("bash"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self._workspace,
            env={name: value for name, value in self._environment.items() if _PASSED_ON.fullmatch(name)},
            start_new_session=True,
        )
        try:
            await output.exited.wait()
            # A program that it left running may hold the pipe open for ever.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(output.closed.wait(), LINGER_SECONDS)
        except asyncio.CancelledError:
            _end_tree(process.get_pid())
            await output.exited.wait()
            raise
        finally:
            process.close()
        cut = len(output.data) > MOST_OUTPUT_BYTES
        return Finished(process.get_returncode() or 0, decode(bytes(output.data[:MOST_OUTPUT_BYTES])), cut)


def _end_tree(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
