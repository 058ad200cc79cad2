import asyncio
import contextlib
import json

import httpx2
import psycopg
import pytest

from gillie.relay.options import Options
from gillie.relay.site import site
from gillie.relay.store import Outage
from gillie.wire import sealing
from gillie.wire.relay import Relay, Turned
from tests.support.relay import Member, rows_of


class Post:
    """A relay in this process, whose clock is `time`. With a database's URL, it leaves the folder empty."""

    def __init__(self, folder, database=None):
        self.folder, self.database, self.time, self.site = folder, database, 1_800_000_000, None
        self.client = Relay("http://relay.test", lambda: self.time, httpx2.ASGITransport(self))
        self.http = self.calling_from("192.0.2.1")
        self.restart()

    async def __call__(self, *request):
        await self.site(*request)

    def close(self):
        site, self.site = self.site, None
        if site:
            with contextlib.suppress(Outage):  # a test may have stopped the database
                site.close()

    def restart(self, **options):
        self.close()
        options = Options(**{"signup": "open"} | options)
        self.site = site(self.database or self.folder, options, now=lambda: self.time)
        self.token = self.site.office.store.secret("token")
        self.operator = {"Authorization": f"Bearer {self.token}"}

    def calling_from(self, address):
        transport = httpx2.ASGITransport(self, client=(address, 1))
        return httpx2.AsyncClient(transport=transport, base_url="http://relay.test")

    async def account(self, token=""):
        return await Member(self.client).sign_up(token)

    def signed(self, seat, key, what, body, time=None):
        time = self.time if time is None else time
        signature = sealing.sign(
            key, "request", sealing.request_text("POST", f"/v1/{what}", seat, time, body)
        )
        return {"Authorization": f"Gillie {seat}.{time}.{sealing.text(signature)}"}

    async def raw(self, seat, key, what, body):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        return await self.http.post(f"/v1/{what}", content=body, headers=self.signed(seat, key, what, body))

    def stored(self):
        if self.database:
            return rows_of(self.database)
        return b"".join(path.read_bytes() for path in self.folder.iterdir())

    async def polling(self, member, watcher):
        """A poll that has begun to wait."""
        task = asyncio.create_task(member.bodies(wait=100))
        while not (await watcher.seats())[member.seat]["online"]:
            await asyncio.sleep(0.001)
        return task


@pytest.fixture(scope="session")
def reused_database(postgres):
    return postgres.new_database()


@pytest.fixture
def database(reused_database):
    """The URL of a database without a relay. Dropping a schema costs less than making a database."""
    with psycopg.connect(reused_database, autocommit=True) as connection:
        connection.execute("DROP SCHEMA IF EXISTS relay CASCADE")
    return reused_database


@pytest.fixture
def posts(tmp_path, monkeypatch):
    """Opens relays, on the folder or on a database."""
    monkeypatch.delenv("GILLIE_RELAY_TOKEN", raising=False)
    opened = []

    def open_one(database=None):
        opened.append(Post(tmp_path / "relay", database))
        return opened[-1]

    yield open_one
    for each in opened:
        each.close()


@pytest.fixture(params=["sqlite", "postgres"])
def post(request, posts):
    return posts(request.getfixturevalue("database") if request.param == "postgres" else None)


@pytest.fixture
def refused():
    async def check(request, code, words=""):
        with pytest.raises(Turned) as caught:
            await request
        assert caught.value.code == code
        assert words in str(caught.value)

    return check
