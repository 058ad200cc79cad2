"""A real relay process, and members that speak to one."""

import asyncio
import contextlib
import copy
import os
import re
import subprocess
import sys

from gillie.relay.places import token_at
from gillie.wire import sealing


def rows_of(database):
    """All that a relay's tables hold of accounts."""
    import psycopg

    with psycopg.connect(database) as connection:
        tables = ("accounts", "seats", "letters", "loans")
        rows = [row for table in tables for row in connection.execute(f"SELECT * FROM relay.{table}")]
    return b" ".join(each if isinstance(each, bytes) else str(each).encode() for row in rows for each in row)


class RunningRelay:
    """`url` stays the same over `stop` and `start`. All that it prints is in the file `log`."""

    def __init__(self, folder, arguments, env):
        self.data, self.log = folder / "data", folder / "relay.log"
        self.port, self._arguments = 0, arguments
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("GILLIE_")} | env
        self.database = env.get("GILLIE_RELAY_DATABASE")
        folder.mkdir(parents=True, exist_ok=True)

    def start(self):
        command = ["relay", "serve", "--port", self.port, "--data", self.data, *self._arguments]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "gillie", *map(str, command)],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )
        found = re.search(r"http://\S+:(\d+)", self.process.stdout.readline())
        assert found, f"the relay did not start: {self.log.read_text()}"
        self.url, self.port = found[0], int(found[1])

    def stop(self):
        """As by kill -9."""
        self.process.kill()
        self.process.wait()
        if not self.process.stdout.closed:
            with self.process.stdout as out, self.log.open("a") as log:
                log.write(out.read())

    @property
    def token(self):
        return self.env.get("GILLIE_RELAY_TOKEN") or token_at(self.database or self.data)

    def stored(self):
        """Every byte of its files or its rows, and of its log."""
        if self.database:
            return self.log.read_bytes() + rows_of(self.database)
        return b"".join(path.read_bytes() for path in (self.log, *self.data.iterdir()))


@contextlib.contextmanager
def running_relay(folder, *arguments, signup="open", env=None):
    relay = RunningRelay(folder, ("--signup", signup, *arguments), env or {})
    try:
        relay.start()
        yield relay
    finally:
        relay.stop()


class Member:
    """A device's seat and keys. `client` is a `gillie.wire.relay.Relay`."""

    def __init__(self, client):
        self.client, self.invitation, self.key = client, sealing.new_key(), sealing.new_key()
        self.invite = sealing.signing_key(self.invitation)
        self.seat = sealing.seat_of(self.invite)

    async def ask(self, what, **fields):
        return await self.client.ask(self.seat, self.key, what, fields, 60)

    async def sign_up(self, token=""):
        fields = {"invite": self.invite, "key": sealing.signing_key(self.key), "token": token}
        await self.client.ask(self.seat, self.invitation, "signup", fields)
        return self

    async def reserve(self, admin=True, seconds=600, welcome="welcome"):
        other = Member(self.client)
        await self.ask("invite", invite=other.invite, admin=admin, seconds=seconds, welcome=welcome)
        return other

    async def join(self):
        fields = {"key": sealing.signing_key(self.key)}
        return (await self.client.ask(self.seat, self.invitation, "join", fields))["welcome"]

    async def add(self, **options):
        other = await self.reserve(**options)
        await other.join()
        return other

    async def send(self, to, *bodies, number=1):
        letters = [{"to": to.seat, "number": number, "body": sealing.text(body)} for body in bodies]
        return (await self.ask("send", letters=letters))["results"]

    async def bodies(self, **fields):
        return [sealing.data(each["body"]) for each in (await self.ask("receive", **fields))["letters"]]

    async def seats(self):
        return {each["seat"]: each for each in (await self.ask("seats"))["seats"]}

    async def sees(self, other, online):
        return (await self.seats())[other.seat]["online"] == online


def at(instance, member):
    """The same device, sent by a load balancer to the instance that has this `client`."""
    moved = copy.copy(member)
    moved.client = instance.client
    return moved


async def until(holds, *arguments):
    async with asyncio.timeout(60):
        while not await holds(*arguments):
            await asyncio.sleep(0.01)
