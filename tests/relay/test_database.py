"""The real command on a real PostgreSQL, which goes away and comes back."""

import asyncio
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import httpx2
import psutil
import pytest

from gillie.core.errors import GillieError
from gillie.relay.places import token_at
from gillie.wire.relay import Relay, Unreachable
from scripts.engines import free_port
from tests.support.relay import Member, at, running_relay, until

pytestmark = pytest.mark.timeout(300)


async def test_two_processes_outlast_their_database_and_each_other(tmp_path, gillie, postgres, database):
    password = database.split(":")[2].partition("@")[0]
    with ExitStack() as stack:
        here = stack.enter_context(
            running_relay(tmp_path / "here", signup="token", env={"GILLIE_RELAY_DATABASE": database})
        )
        there = stack.enter_context(running_relay(tmp_path / "there", "--database", database))
        here.client, there.client = Relay(here.url, time.time), Relay(there.url, time.time)
        token = gillie.json("relay", "token", "--database", database)["token"]
        assert httpx2.get(f"{there.url}/metrics", auth=("", token), trust_env=False).status_code == 200
        if sys.platform != "win32":
            assert password not in " ".join(psutil.Process(there.process.pid).cmdline())
        first = await Member(here.client).sign_up(token)
        second, third = at(there, await first.add()), at(there, await first.add())
        await first.send(first, b"before")
        polls = [asyncio.create_task(patiently(each)) for each in (second, third)]
        for each in (second, third):
            await until(first.sees, each, True)

        postgres.stop()
        try:
            with pytest.raises(Unreachable, match="database"):
                await first.send(second, b"refused")
            health = httpx2.get(f"{here.url}/health", trust_env=False, timeout=60)
            assert (health.status_code, health.json()["code"]) == (503, "storage")
        finally:
            postgres.start()

        assert await first.bodies() == [b"before"]
        await until(first.sees, third, True)
        await first.send(second, b"after")
        assert await asyncio.wait_for(polls[0], 60) == [b"after"]

        polls[1].cancel()
        poll = asyncio.create_task(at(there, first).ask("receive", done=await ids(first), wait=100))
        watcher = at(here, second)
        await until(watcher.sees, first, True)
        there.stop()
        with pytest.raises(Unreachable):
            await poll
        await until(watcher.sees, first, False)
        for each in (here, there):
            await each.client.close()
    assert not here.data.exists()
    assert password not in here.log.read_text() + there.log.read_text()


async def patiently(member):
    """A poll that had not begun to wait when the database went is refused, and a device asks again."""
    while True:
        try:
            return await member.bodies(wait=120)
        except Unreachable:
            await asyncio.sleep(0.05)


async def ids(member):
    return [each["id"] for each in (await member.ask("receive"))["letters"]]


def test_a_bad_url_is_named_and_never_quoted(postgres):
    right = postgres.url()
    password = right.split(":")[2].partition("@")[0]
    for url, words in (
        ("mysql://me:hunter2@127.0.0.1/relay", "no PostgreSQL URL"),
        ("postgresql://me:hunter2%zz@127.0.0.1/relay", "no PostgreSQL URL"),
        (f"postgresql://me:hunter2@127.0.0.1:{free_port()}/relay", "connection refused"),
        (right.replace(password, "hunter2"), "wrong user or password"),
        (postgres.url("hunter2"), "no such database"),
        (right, "No relay has run"),
    ):
        with pytest.raises(GillieError, match=words) as caught:
            token_at(url)
        assert "hunter2" not in str(caught.value)


def test_a_relay_that_cannot_start_says_why_in_a_line(gillie):
    url = f"postgresql://me:hunter2@127.0.0.1:{free_port()}/relay"
    done = gillie.run("relay", "serve", "--port", 0, "--database", url)
    assert (done.returncode, done.stderr.count("\n"), "hunter2" in done.stderr) == (1, 1, False)
    assert "connection refused" in done.stderr
    assert "--data" in gillie.run("relay", "serve", "--port", 0).stderr


def test_a_missing_extra_is_named():
    hide = "import runpy, sys; sys.modules['psycopg'] = None; runpy.run_module('gillie.relay')"
    command = [sys.executable, "-X", "utf8", "-c", hide, "", '{"port": 0}']
    env = os.environ | {"GILLIE_RELAY_DATABASE": "postgresql://127.0.0.1:1/relay"}
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr.count("\n"), "extra “postgres”" in done.stderr) == (1, 1, True)
