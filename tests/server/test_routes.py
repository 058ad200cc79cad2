import json
import threading

import pytest

from tests.support.product import eventually
from tests.support.scripted import Say, call


def listen(daemon, until, **headers):
    """Each (kind, data) of the stream, up to the first that `until` likes."""
    seen = []
    with daemon.http.stream("GET", "/api/stream?after=0", headers=headers) as response:
        for line in response.iter_lines():
            if line.startswith("event: "):
                kind = line.removeprefix("event: ")
            elif line.startswith("data: "):
                seen.append((kind, json.loads(line.removeprefix("data: "))))
                if until(*seen[-1]):
                    return seen
    raise AssertionError("the stream ended")


def ended(kind, data):
    return data.get("type") == "run.ended"


def test_a_reconnecting_client_misses_nothing(daemon, model):
    hold = threading.Event()
    model.say(Say("Hello there", hold=hold))
    daemon.send("hi")
    for _ in range(2):
        before = listen(daemon, lambda kind, data: data.get("kind") == "text")
        assert before[-1][1]["text"] == "Hello"
    cursor = max(data.get("position", 0) for _, data in before)
    hold.set()
    after = [
        data for kind, data in listen(daemon, ended, **{"Last-Event-ID": str(cursor)}) if kind == "journal"
    ]
    assert after[0]["position"] == cursor + 1
    assert after[-2]["data"]["message"]["text"] == "Hello there"


def test_sending_again_with_the_same_key_adds_nothing(daemon, model):
    run = daemon.send("hi", key="k")
    daemon.settled(run)
    assert (daemon.send("hi", key="k"), len(daemon.get("/api/runs")), len(model.requests)) == (run, 1, 1)


def test_the_terminal_and_the_app_share_one_state(gillie, daemon, model):
    (gillie.workspace / "a").write_text("")
    model.say(call("delete_file", path="a"), "Gone.")
    waiting = gillie.json("ask", "delete a", status=3)
    assert daemon.get("/api/approvals") == waiting["approvals"]
    daemon.http.post(f"/api/approvals/{waiting['approvals'][0]['id']}", json={"approved": True})
    assert daemon.settled(waiting["run"])["receipts"][0]["outcome"] == "verified"
    assert listen(daemon, ended)[1][1]["data"]["text"] == "delete a"


def test_each_process_can_stop_the_run_of_the_other(gillie, daemon, model):
    model.say(Say("Held up", hold=threading.Event()), Say("Held up", hold=threading.Event()))
    run = daemon.send("one")
    eventually(lambda: model.requests)
    assert gillie.json("stop")["run"] == run

    asking = gillie.start("ask", "two")
    eventually(lambda: len(model.requests) == 2)
    daemon.http.post("/api/conversations/main/stop")
    assert asking.wait(20) == 1
    assert [each["status"] for each in daemon.get("/api/runs")] == ["stopped", "stopped"]


def test_a_message_from_the_terminal_steers_the_run_of_the_daemon(gillie, daemon, model):
    hold = threading.Event()
    model.say(Say("First answer", hold=hold), "Second answer")
    run = daemon.send("one")
    eventually(lambda: model.requests)
    asking = gillie.start("ask", "two", "--json")
    eventually(
        lambda: "two" in [each["data"].get("text") for each in daemon.get(f"/api/runs/{run}")["events"]]
    )
    assert len(model.requests) == 1
    hold.set()
    answer = json.loads(asking.communicate(timeout=20)[0])
    assert (answer["run"], answer["reply"]) == (run, "Second answer")


def test_the_daemon_carries_on_when_a_pause_ends_elsewhere(gillie, daemon, model):
    gillie.json("pause")
    run = daemon.send("hi")
    assert (daemon.get("/api/state")["paused"], model.requests) == (True, [])
    gillie.json("pause", "--off")
    assert daemon.settled(run)["status"] == "done"


def test_history_comes_in_pages_of_whole_runs(daemon):
    runs = [daemon.settled(daemon.send(f"message {number}"))["id"] for number in range(3)]
    page = daemon.get("/api/conversations/main/events?limit=7")
    earlier = daemon.get(f"/api/conversations/main/events?before={page['events'][0]['position']}")
    assert (page["more"], earlier["more"]) == (True, False)
    assert [
        each["run"] for each in earlier["events"] + page["events"] if each["type"] == "run.started"
    ] == runs


def test_an_attachment_lands_in_the_workspace_whatever_its_name(gillie, daemon, model):
    names = ["../../a.txt", "C:\\Users\\ann\\a.txt", "", ".envrc", "报告\n[1].pdf"]
    paths = [
        daemon.http.post("/api/attachments", params={"name": n}, content=b"x").json()["path"] for n in names
    ]
    assert paths == [f"attachments/{name}" for name in ("a.txt", "a-2.txt", "file", "envrc", "报告__1_.pdf")]
    daemon.settled(daemon.send("", attachments=paths[:1]))
    assert "[Attached file: attachments/a.txt]" in model.requests[0]["messages"][1]["content"]

    flood = daemon.http.post("/api/attachments?name=big", content=(b"x" * 1_000_000 for _ in range(51)))
    assert (flood.status_code, len(list((gillie.workspace / "attachments").iterdir()))) == (413, 5)


def test_settings_and_secrets_go_in_and_keys_never_come_out(gillie):
    gillie.env["GILLIE_API_KEY"] = "sk-planted"
    daemon = gillie.serve()
    assert daemon.http.patch("/api/settings", json={"limits.steps": 5}).json()["limits"]["steps"] == 5
    stored = daemon.http.put("/api/secrets/BRAVE_API_KEY", json={"value": "planted", "host": "a.test"})
    assert stored.json() == [{"name": "BRAVE_API_KEY", "host": "a.test", "lent": True}]
    assert "planted" not in str(
        [daemon.get(f"/api/{path}") for path in ("settings", "state", "secrets", "doctor")]
    )
    assert daemon.http.delete("/api/secrets/BRAVE_API_KEY").json() == []


@pytest.mark.parametrize(
    ("request_line", "content", "status", "told"),
    [
        ("POST /api/conversations/main/messages", b"{", 400, "not JSON"),
        ("POST /api/conversations/main/messages", b"\xff\xfe\x00", 400, "not JSON"),
        ("POST /api/conversations/main/messages", b"[" * 100_000, 400, "not JSON"),
        ("POST /api/conversations/main/messages", {"text": 5}, 400, "text"),
        ("POST /api/conversations/main/messages", {"text": "x" * 200_001}, 413, "attach"),
        ("POST /api/conversations/main/messages", {"text": "x" * 4_100_000}, 413, "attach"),
        ("POST /api/conversations/main/messages", {"attachments": ["../home/token"]}, 400, "attach it again"),
        ("POST /api/conversations/none/messages", {"text": "hi"}, 404, "no conversation"),
        ("POST /api/conversations", {"name": " "}, 400, "name"),
        ("POST /api/approvals/none", {"approved": True}, 404, "no approval"),
        ("POST /api/approvals/none", {"approved": "yes"}, 400, "approved"),
        ("PATCH /api/settings", {"mode": "wild"}, 400, "cautious"),
        ("PATCH /api/settings", {"timezone": "UTC"}, 400, "GILLIE_TIMEZONE"),
        ("PATCH /api/settings", {"api_key": "sk-1"}, 400, "vault"),
        ("PATCH /api/settings", [], 400, "not valid"),
        ("GET /api/runs?limit=-1", b"", 400, "whole number"),
        ("GET /api/runs/none", b"", 404, "no run"),
        ("GET /api/runs/none/undo", b"", 404, "no run"),
        ("GET /api/events/a:b/prompt", b"", 404, "not a model's reply"),
        ("DELETE /api/grants/none", b"", 404, "no grant"),
        ("GET /api/nothing", b"", 404, "no such route"),
        ("POST /api/agui", {"threadId": "main", "runId": "r", "messages": []}, 400, "nothing to answer"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_gets_a_sentence_and_changes_nothing(idle, request_line, content, status, told):
    data = content if isinstance(content, bytes) else json.dumps(content)
    response = idle.http.request(*request_line.split(), content=data)
    assert (response.status_code, told in response.json()["error"]) == (status, True), response.text
    assert idle.get("/api/state")["cursor"] == 0
