"""The real command."""

import asyncio
import re
import sys
import time
from pathlib import Path

import psutil
import pytest

from gillie.core.errors import GillieError
from gillie.relay.options import Options
from gillie.relay.site import site
from gillie.wire.relay import Relay, Unreachable
from tests.support.relay import Member, running_relay, until


async def test_letters_outlast_a_kill_and_a_dropped_poll_is_offline(tmp_path, gillie, refused):
    with running_relay(tmp_path / "relay", signup="token", env={"GILLIE_RELAY_SEATS": "2"}) as relay:
        client = Relay(relay.url, time.time)
        first = await Member(client).sign_up(gillie.json("relay", "token", "--data", relay.data)["token"])
        second = await first.add()
        await refused(first.reserve(), "quota")
        poll = asyncio.create_task(second.bodies(wait=100))
        await until(first.sees, second, True)
        poll.cancel()
        await until(first.sees, second, False)

        twin = gillie.run("relay", "serve", "--port", 0, "--data", relay.data)
        assert (twin.returncode, "already runs" in twin.stderr) == (1, True)
        if sys.platform == "linux":
            assert not re.search("pydantic|psycopg", Path(f"/proc/{relay.process.pid}/maps").read_text())
            assert {path.stat().st_mode & 0o077 for path in (relay.data, *relay.data.iterdir())} == {0}

        await first.send(second, b"kept")
        relay.stop()
        relay.start()
        assert await second.bodies() == [b"kept"]

        if sys.platform != "win32":
            poll = asyncio.create_task(first.bodies(wait=100))
            await until(second.sees, first, True)
            relay.process.terminate()
            assert await poll == []
        await client.close()
    assert relay.log.read_text() == ""


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
async def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    with running_relay(tmp_path) as relay:
        first = await Member(Relay(relay.url, time.time)).sign_up()
        await first.send(first, b"before")
        psutil.Process(relay.process.pid).rlimit(psutil.RLIMIT_FSIZE, (1_000_000, 1_000_000))
        with pytest.raises(Unreachable, match="disk"):
            await first.send(first, b"with it", bytes(3_000_000))
        await first.send(first, b"after")
        assert await first.bodies() == [b"before", b"after"]
        await first.client.close()


def test_a_folder_that_is_no_relay_s_is_named_and_left_alone(tmp_path, gillie):
    assert "No relay has run" in gillie.run("relay", "token", "--data", tmp_path).stderr
    (tmp_path / "relay.db").write_text("something else" * 99)
    done = gillie.run("relay", "serve", "--port", 0, "--data", tmp_path)
    assert (done.returncode, done.stderr.count("\n"), str(tmp_path) in done.stderr) == (1, 1, True)
    assert (tmp_path / "relay.db").read_text() == "something else" * 99


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"megabytes": float("nan")}, "--megabytes"),
        ({"seat_rate": -1}, "--seat-rate"),
        ({"proxy": "caddy"}, "--proxy"),
        ({"lend_models": "m"}, "--lend-url"),
        ({"lend_url": "https://models.test", "lend_models": "m"}, "allowance"),
        ({"lend_url": "https://models.test", "lend_models": "m", "lend_dollars": 1}, "prices"),
        ({"lend_url": "https://models.test", "lend_models": "m=2", "lend_dollars": 1}, "no price"),
    ],
)
def test_a_bad_option_is_named(tmp_path, options, words):
    with pytest.raises(GillieError, match=words):
        site(tmp_path, Options(**options))


async def test_the_token_may_come_from_the_environment(post, monkeypatch, refused):
    monkeypatch.setenv("GILLIE_RELAY_TOKEN", "a long token of my own")
    post.restart(signup="token")
    await refused(post.account(post.token), "token")
    await post.account("a long token of my own")
    monkeypatch.setenv("GILLIE_RELAY_TOKEN", "short")
    with pytest.raises(GillieError, match="GILLIE_RELAY_TOKEN"):
        site(post.database or post.folder)
