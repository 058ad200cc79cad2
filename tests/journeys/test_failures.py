"""Each everyday failure gives one sentence with the next step, and loses nothing."""

import os
import re
import socket
import subprocess
import sys

import pytest

from tests.support.scripted import Say, call


def sentence(done, *parts):
    assert (done.returncode, done.stdout) == (1, ""), done
    [line] = done.stderr.splitlines()
    assert not re.search(r"\. [A-Z]", line), line
    assert all(part in line for part in parts), line


def assert_kept(gillie, model, text):
    model.say("Here again.")
    assert gillie.json("resume")["reply"] == "Here again."
    assert model.requests[-1]["messages"][-1]["content"].startswith(text)


def test_a_wrong_key(gillie, model):
    gillie.env["GILLIE_API_KEY"] = "sk-wrong-key-123"
    model.say(Say(status=401, error={"message": "Incorrect API key provided: sk-wrong-key-123"}))
    done = gillie.run("ask", "buy milk")
    sentence(done, "key")
    assert "sk-wrong" not in done.stderr + gillie.run("log", "--json").stdout
    assert_kept(gillie, model, "buy milk")


def test_an_unreachable_model(gillie, model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        gillie.env["GILLIE_BASE_URL"] = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        sentence(gillie.run("ask", "buy milk"), "127.0.0.1")
    gillie.env["GILLIE_BASE_URL"] = model.url
    assert_kept(gillie, model, "buy milk")


def test_no_model_at_all(gillie):
    del gillie.env["GILLIE_MODEL"]
    sentence(gillie.run("ask", "hi"), "gillie setup")


def test_a_bad_config(gillie):
    gillie.home.mkdir()
    (gillie.home / "config.toml").write_text("mode = cautious\n")
    sentence(gillie.run("ask", "hi"), "config.toml", "line 1", "correct it")
    assert gillie.json("ask", "hi", status=1)["status"] == "failed"
    assert gillie.json("doctor", status=1)[0]["state"] == "failed"
    assert (gillie.home / "config.toml").read_text() == "mode = cautious\n"


def test_a_config_that_goes_bad_does_not_stop_the_daemon(gillie):
    gillie.json("config", "set", "mode", "cautious")
    (gillie.home / "config.toml").write_text("mode = [")
    state = gillie.serve().get("/api/state")
    assert (state["mode"], "last good settings" in state["warnings"][0]) == ("cautious", True)


def test_an_oversized_message(gillie, model):
    sentence(gillie.run("ask", "-", stdin="x" * 300_000), "limit is 200,000", "attach")
    assert (gillie.json("ask", "hi")["status"], len(model.requests)) == ("done", 1)


@pytest.fixture
def small_disk(gillie):
    """A real 2 MB file system for the home, mounted in a namespace that only this test's processes see."""
    gillie.home.mkdir()
    script = 'mount -t tmpfs -o size=2m tmpfs "$0" && echo ready && exec cat'
    user = [] if sys.platform == "linux" and os.geteuid() == 0 else ["--map-root-user"]
    try:
        command = ["unshare", "--mount", *user, "sh", "-c", script, gillie.home]
        holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except FileNotFoundError:
        pytest.skip("needs unshare, for a small file system")
    with holder:
        if not holder.stdout.readline():
            pytest.skip("needs mount namespaces, for a small file system")
        inside = ["--user", "--preserve-credentials"] if user else []
        gillie.program = ("nsenter", "--target", str(holder.pid), "--mount", *inside, *gillie.program)
        yield f"/proc/{holder.pid}/root{gillie.home}/ballast"


def fill(path):
    with open(path, "wb", buffering=0) as file:  # noqa: PTH123
        while True:
            try:
                file.write(b"x" * 4096)
            except OSError:
                return


def test_a_full_disk(gillie, model, small_disk):
    gillie.json("ask", "before")
    fill(small_disk)
    sentence(gillie.run("ask", "refused"), "is full", "free some space")
    os.unlink(small_disk)  # noqa: PTH108

    model.say(lambda request: fill(small_disk) or call("write_file", path="a", content="1"))
    sentence(gillie.run("ask", "in mid-run"), "is full", "free some space")
    assert not (gillie.workspace / "a").exists(), "an effect ran without its intent on disk"
    os.unlink(small_disk)  # noqa: PTH108

    assert_kept(gillie, model, "in mid-run")
    assert "before" in str(model.requests[-1])
    assert gillie.json("log", "--verify")[0]["ok"]
