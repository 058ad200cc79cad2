import asyncio
import contextlib
import os

import pytest

from gillie.hosted.claims import CALLED
from gillie.hosted.options import Options
from gillie.hosted.worker import Worker
from tests.support.gateway import new_gateway
from tests.support.hosting import Hosting


@pytest.fixture
def host(tmp_path, postgres, temporal):
    """With workers as processes."""
    with contextlib.closing(Hosting(tmp_path / "host", postgres.new_database(), temporal)) as hosting:
        yield hosting


class Local(Hosting):
    """Without Temporal: the test itself says when a home wakes."""

    def new_worker(self, name="one"):
        sandboxes = self.variables.get("GILLIE_HOSTED_SANDBOXES", "")
        return Worker(self.database, Options(self.relay.url, sandboxes=sandboxes, cache=self.folder / name))

    async def settle(self, home, worker=None):
        while (seconds := await (worker or self.new_worker()).advance(home)) == 0:
            pass
        return seconds

    async def ask(self, home, what, worker=None, **fields):
        asking = asyncio.create_task(self.homes.ask(home, what, **fields))
        await asyncio.sleep(0)
        await self.settle(home, worker)
        return await asking

    async def say(self, home, text, *replies, worker=None):
        self.model.say(*replies)
        self.homes.post(home, "say", text=text, by="test")
        await self.settle(home, worker)

    async def last_run(self, home):
        return (await self.ask(home, "look"))["runs"][-1]

    async def pair(self, laptop):
        home = self.homes.create()
        made = await laptop.app.devices.pairing.invite(self.relay.url, name=laptop.name, hosted=True)
        await laptop.sync()
        await self.ask(home, "join", code=made.code)
        await self.exchange(home, laptop)
        return home

    async def exchange(self, home, laptop):
        for _ in range(3):
            await laptop.sync()
            await self.settle(home)
        await laptop.sync()


@pytest.fixture
def local(tmp_path, postgres, monkeypatch):
    with contextlib.closing(Local(tmp_path / "host", postgres.new_database())) as hosting:
        for name in [name for name in os.environ if name.startswith("GILLIE_")]:
            monkeypatch.delenv(name)
        for name, value in hosting.variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("gillie.hosted.homes.LOOK_SECONDS", 0.01)
        yield hosting


@pytest.fixture
async def laptop(tmp_path):
    from tests.support.devices import Device

    device = Device(tmp_path / "laptop", "laptop")
    yield device
    await device.close()


@pytest.fixture
def gateway(local):
    return new_gateway(local)


@pytest.fixture
async def working(local):
    """In Temporal's place, it wakes whichever home has been called."""

    async def wake():
        worker, query = local.new_worker(), f"SELECT id FROM hosted.homes h WHERE {CALLED}"
        while True:
            for (home,) in local.database.run(query):
                await local.settle(home, worker)
            await asyncio.sleep(0.01)

    task = asyncio.create_task(wake())
    yield
    task.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await task
