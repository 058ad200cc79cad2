"""The proxy on loopback, with real programs as its clients and no sandbox."""

import asyncio
import contextlib
import os
import shutil
import socket
import subprocess

import pytest

from gillie.core.settings import NetworkSettings
from gillie.home.folder import Home
from gillie.sentinel.egress import Egress
from gillie.sentinel.execution import Held
from gillie.sentinel.proxy import Authority, environment, serve
from gillie.sentinel.vault import Vault
from tests.support.servers import PLAIN_GIT, PublicAuthority, Server


class Proxied:
    """Every name in `.test` is 127.0.0.1, and no other exists. `holds(effect)` says what needs a yes."""

    def __init__(self, folder, monkeypatch):
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        self.folder, self.asked, self.looked_up, self.closed, self._servers = folder, [], [], [], []
        self.holds = lambda effect: False
        self.vault = Vault(Home.open({"GILLIE_HOME": str(folder / "home")}))
        self.egress = Egress(self._permit, self.vault, NetworkSettings(), self._resolve, lambda: self.closed)
        self.authority = Authority(folder / "authority")
        self.public = PublicAuthority(folder / "public").trust(monkeypatch)
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        self.serving = asyncio.create_task(serve(listener, self.egress, self.authority))

    def _permit(self, effect):
        self.asked.append(effect)
        if self.holds(effect):
            raise Held(effect)

    async def _resolve(self, host):
        self.looked_up.append(host)
        if not host.endswith(".test"):
            raise OSError
        return ["127.0.0.1"]

    def server(self, respond=lambda seen: (200, {}, b"words"), host="own.test", tls=True):
        self._servers.append(Server(respond, self.public.context(host) if tls else None, host))
        return self._servers[-1]

    async def run(self, program, *arguments):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
        variables = {
            **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ},
            "HOME": str(self.folder),
            "PIP_CONFIG_FILE": os.devnull,
            "UV_NO_CONFIG": "1",
            **PLAIN_GIT,
            **environment(self.port, str(self.authority.certificate)),
        }
        return await asyncio.to_thread(
            subprocess.run,
            [program, *map(str, arguments)],
            env=variables,
            cwd=self.folder,
            capture_output=True,
            timeout=60,
        )

    async def curl(self, *arguments):
        done = await self.run("curl", "-sS", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    async def raw(self, data):
        """All that the proxy answers to these bytes."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        with contextlib.closing(writer):
            writer.write(data)
            return await reader.read()

    async def close(self):
        self.serving.cancel()
        try:
            with contextlib.suppress(asyncio.CancelledError, Held):
                await self.serving
        finally:
            for server in self._servers:
                server.close()


@contextlib.asynccontextmanager
async def proxied(folder, monkeypatch):
    running = Proxied(folder, monkeypatch)
    try:
        yield running
    finally:
        await running.close()
