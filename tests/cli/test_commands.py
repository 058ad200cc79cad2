import json
import re
import signal
import sys
import threading
from datetime import datetime

import apsw
import pytest

from gillie.cli import COMMANDS, commands
from gillie.cli.terminal import run
from tests.support.product import eventually
from tests.support.scripted import Say, call


def test_ask_approve_and_deny_have_their_shapes_and_statuses(gillie, model):
    for name in "ab":
        (gillie.workspace / name).write_text("x")
    model.say(call("delete_file", path="a"), call("delete_file", path="b"), "One is gone.")
    first = gillie.json("ask", "delete both", "--conversation", "chores", status=3)
    assert (first["status"], first["approvals"][0]["summary"]) == ("waiting", "Delete a")
    assert gillie.json("approvals") == first["approvals"]
    second = gillie.json("approve", first["approvals"][0]["id"], status=3)
    done = gillie.json("deny", second["approvals"][0]["id"])
    assert (done["status"], done["run"], done["reply"]) == ("done", first["run"], "One is gone.")
    assert [(each["tool"], each["outcome"]) for each in done["receipts"]] == [
        ("delete_file", "verified"),
        ("delete_file", "denied"),
    ]
    assert [path.name for path in gillie.workspace.iterdir()] == ["b"]
    assert "already denied" in gillie.json("approve", second["approvals"][0]["id"], status=1)["error"]
    assert [each["name"] for each in gillie.json("conversations")] == ["main", "chores"]


def test_in_a_pipe_the_reply_alone_is_the_output(gillie, model):
    model.say(call("write_file", path="a", content="1"), "Two words")
    done = gillie.run("ask", "write", "it")
    assert (done.stdout, done.stderr) == ("Two words\n", "✓ Create a (verified)\n")
    assert model.requests[0]["messages"][1]["content"].startswith("write it")


def test_without_a_terminal_nothing_prompts(gillie, model):
    model.say(call("shell", command="touch ran", unsandboxed=True))
    waiting = gillie.run("ask", "go", stdin="y\n")
    assert (waiting.returncode, "gillie approve" in waiting.stderr) == (3, True)
    assert not (gillie.workspace / "ran").exists()
    assert "needs a terminal" in gillie.run("chat").stderr


def test_a_model_cannot_draw_on_the_terminal(gillie, model):
    model.say(Say("a\x1b[2Jb", [call("shell", command="rm x\r\x1b[Kecho \u202eharmless")]))
    shown = [gillie.run(*command) for command in (["ask", "go"], ["approvals"], ["log"])]
    text = "".join(done.stdout + done.stderr for done in shown)
    assert "rm x" in text
    assert not set(text) & set("\x1b\r\u202e")


def test_a_narrow_code_page_loses_no_output(gillie, model):
    gillie.env["PYTHONIOENCODING"] = "ascii"
    model.say("牙医 at 3", "牙医 at 3")
    assert gillie.run("ask", "when?").stdout == "?? at 3\n"
    assert gillie.json("ask", "when?")["reply"] == "牙医 at 3"


def test_a_grant_is_listed_and_revoked(gillie, model):
    gillie.env["GILLIE_MODE"] = "cautious"
    model.say(call("write_file", path="a", content="1"))
    gillie.json("approve", gillie.json("ask", "go", status=3)["approvals"][0]["id"], "--scope", "always")
    [grant] = gillie.json("grants")
    assert (grant["summary"], grant["scope"]) == (f"Write to {gillie.workspace.resolve()}", "always")
    assert gillie.json("revoke", grant["id"]) == []


def test_the_log_has_times_in_the_owners_zone_and_notices_tampering(gillie):
    gillie.env["GILLIE_TIMEZONE"] = "Asia/Kathmandu"
    gillie.json("ask", "the true words")
    events = gillie.json("log")
    assert [events[0]["type"], events[-1]["type"]] == ["run.started", "run.ended"]
    assert {datetime.fromisoformat(each["time"]).strftime("%z") for each in events} == {"+0545"}
    assert gillie.json("log", "--limit", 2) == events[-2:]
    assert gillie.run("log", "--verify").returncode == 0

    apsw.Connection(str(gillie.home / "journal.db")).execute(
        "UPDATE contents SET body = replace(body, 'true', 'fake')"
    )
    assert "was changed" in gillie.json("log", "--verify", status=1)[0]["fault"]
    assert gillie.json("doctor", status=1)[1]["state"] == "failed"


def test_settings_and_secrets_are_set_from_the_terminal(gillie):
    assert gillie.json("config", "set", "policy.disabled", "shell, fetch")["policy"]["disabled"] == [
        "shell",
        "fetch",
    ]
    assert gillie.json("config", "unset", "policy.disabled")["policy"]["disabled"] == []
    assert gillie.json("secret", "set", "KEY", "--host", "a.test", stdin="value\n") == [
        {"name": "KEY", "host": "a.test", "lent": True}
    ]
    assert not gillie.json("secret", "set", "KEY", "--host", "a.test", "--no-lend", stdin="value\n")[0][
        "lent"
    ]
    assert gillie.json("secret", "delete", "KEY") == []
    assert {each["state"] for each in gillie.json("doctor")} <= {"ok", "warning", "unknown"}


def test_bad_usage_is_one_json_value_too(gillie):
    assert "scope" in gillie.json("approve", "x", "--scope", "forever", status=2)["error"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("stup", "gillie has no command “stup”. Did you mean gillie setup? See gillie --help."),
        ("status", "Did you mean gillie doctor?"),
        ("what is on today", 'To ask for something: gillie ask "TEXT".'),
        ("source lst", "Did you mean gillie source list? See gillie source --help."),
        ("relay x", "gillie relay has no command “x”, only move, serve, token."),
        ("memory why a b", "gillie memory why does not take “b”"),
        ("source add", "gillie source add needs KIND. One of mail, "),
        ("routine add tidy up", "needs --when and its value. A schedule such as"),
        ("routine on", "gillie routine on needs ID. gillie routine list shows the ids."),
        ("routine add tidy --when daily --dollars", "needs --dollars and its value."),
        ("--port", "gillie needs --port and its value."),
        ("token --renw", "Did you mean --renew? See gillie token --help."),
    ],
)
def test_a_mistyped_command_is_told_what_to_type(typed, said, capsys):
    assert run(commands(typed.split()[0]), typed.split()) == 2
    assert said in capsys.readouterr().err


def test_help_has_topics_and_only_the_defaults_that_say_something(capsys):
    assert run(commands(), ["help"]) == 0
    assert re.search(r"(?s)Start.*demo.*Talk.*ask.*Keep your data.*backup", capsys.readouterr().out)
    assert run(commands(), ["help", "ask"]) == 0
    assert re.findall(r"\[default:[^\]]*\]", capsys.readouterr().out) == ["[default: main]"]


def test_a_changed_setting_is_shown_and_a_mistyped_one_is_guessed(gillie):
    assert gillie.run("config", "set", "limits.steps", "7").stderr == "limits.steps = 7\n"
    assert "did you mean addresses?" in gillie.run("config", "set", "adresses", "a@b.test").stderr


def test_every_command_loads_and_has_help(capsys):
    for name, _, _ in COMMANDS:
        assert run(commands(), [name, "--help"]) == 0
        assert f"gillie {name}" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_the_run_for_good(gillie, model):
    model.say(Say("Held up", hold=threading.Event()))
    asking = gillie.start("ask", "go", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    eventually(lambda: model.requests)
    asking.send_signal(signal.SIGINT)
    assert (asking.wait(20), "Traceback" in asking.stderr.read()) == (130, False)
    assert json.loads(gillie.run("log", "--json").stdout)[-1]["data"]["status"] == "stopped"
