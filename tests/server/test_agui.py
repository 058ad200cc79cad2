import json
import subprocess
import threading
from pathlib import Path

import pytest
from ag_ui.core import Event
from deno import find_deno_bin
from pydantic import TypeAdapter

from tests.support.scripted import Say, call

CLIENT = Path(__file__).parent.parent / "support" / "agui"
OFFICIAL = TypeAdapter(Event)


def post(daemon, text="go", stop_at=None, headers=None, **more):
    """The events of one request, each checked by the official types, and the last cursor."""
    given = {
        "threadId": "t",
        "runId": "r",
        "messages": [{"id": text, "role": "user", "content": text}],
        **more,
    }
    events, cursor = [], None
    with daemon.http.stream("POST", "/api/agui", json=given, headers=headers) as response:
        for line in response.raise_for_status().iter_lines():
            if line.startswith("id: "):
                cursor = line[4:]
            elif line.startswith("data: "):
                OFFICIAL.validate_json(line[6:])
                events.append(json.loads(line[6:]))
                if events[-1]["type"] == stop_at:
                    break
    return events, cursor


def said(events):
    return "".join(each["delta"] for each in events if each["type"] == "TEXT_MESSAGE_CONTENT")


def resume(events, payload, status="resolved"):
    return [
        {"interruptId": events[-1]["outcome"]["interrupts"][0]["id"], "status": status, "payload": payload}
    ]


def test_the_official_client_completes_an_approval(gillie, daemon, model):
    (gillie.workspace / "old.txt").write_text("x")
    model.say(Say("Looking first", [call("list_files")]), call("delete_file", path="old.txt"), "It is gone.")
    permissions = [f"--allow-net=127.0.0.1:{daemon.port}", "--allow-env", "--allow-read"]
    command = [find_deno_bin(), "run", "--quiet", "--frozen", *permissions, "client.ts"]
    done = subprocess.run(
        [*command, f"{daemon.url}/api/agui", daemon.token, "delete old.txt"],
        cwd=CLIENT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert [(each["reason"], each["message"]) for each in seen["interrupts"]] == [
        ("tool_approval", "Delete old.txt")
    ]
    assert [each["role"] for each in seen["messages"]] == ["user", *["assistant", "tool"] * 2, "assistant"]
    assert (seen["left"], seen["messages"][-1]["content"]) == ([], "It is gone.")
    assert not (gillie.workspace / "old.txt").exists()


@pytest.mark.parametrize(
    ("status", "payload"),
    [
        ("cancelled", {"approved": True}),
        ("resolved", {"approved": False}),
        ("resolved", None),
        ("resolved", "yes"),
    ],
)
def test_anything_but_a_clear_yes_denies(gillie, daemon, model, status, payload):
    (gillie.workspace / "a").write_text("x")
    model.say(call("delete_file", path="a"), "Kept.")
    events, _ = post(daemon, resume=resume(post(daemon)[0], payload, status))
    assert (events[1]["metadata"]["outcome"], events[-1]["outcome"]) == ("denied", {"type": "success"})
    assert (gillie.workspace / "a").exists()


def test_a_question_is_an_interrupt(daemon, model):
    model.say(call("ask_owner", question="Which day?"), "Booked for Tuesday")
    asked, _ = post(daemon)
    assert asked[-1]["outcome"]["interrupts"][0]["message"] == "Which day?"
    assert said(post(daemon, resume=resume(asked, {"answer": "Tue"}))[0]) == "Booked for Tuesday"
    assert model.requests[-1]["messages"][-1]["content"].startswith("Tue")


def test_a_lost_connection_is_taken_up_at_its_cursor(daemon, model):
    hold = threading.Event()
    model.say(call("list_files"), Say("All done", hold=hold))
    _, cursor = post(daemon, stop_at="TEXT_MESSAGE_CONTENT")
    hold.set()
    rest, _ = post(daemon, headers={"Last-Event-ID": cursor})
    assert (said(rest), rest[-1]["type"]) == ("All done", "RUN_FINISHED")
    assert not any(each["type"].startswith("TOOL") for each in rest)
    assert (said(post(daemon)[0]), len(model.requests)) == ("All done", 2)


def test_a_failed_run_is_an_error(daemon, model):
    model.say(Say(status=401, error={"message": "no"}))
    last = post(daemon)[0][-1]
    assert (last["type"], "key" in last["message"]) == ("RUN_ERROR", True)
