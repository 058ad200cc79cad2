"""Explaining a verdict, granting in advance, and the list of recipients."""

import pytest

from gillie.core.actions import Kind
from gillie.core.errors import GillieError
from gillie.desk import policy
from tests.support.scripted import call


def test_explain_takes_arguments_in_three_forms_and_does_nothing(gillie):
    (gillie.workspace / "x").write_text("kept")
    log = gillie.json("log")
    lone = gillie.json("policy", "explain", "shell", "A=1 rm -rf x")
    assert (lone["decision"], lone["effects"][0]["target"]) == ("ask", "A=1 rm -rf x")
    named = gillie.json("policy", "explain", "write_file", "x", "content=a=b", "--mode", "cautious")
    assert named["rule"] == "mode:cautious"
    shown = gillie.run("policy", "explain", "fetch", '{"url": "x.test/?a=1"}', "--label", "private").stdout
    assert shown.startswith("Ask: Fetch https://x.test/?a=1\n")
    assert "rule labels:destination" in shown
    assert "in quotes" in gillie.json("policy", "explain", "shell", "ls", "-la", status=1)["error"]
    assert (gillie.json("log"), (gillie.workspace / "x").read_text()) == (log, "kept")


def test_a_grant_from_the_terminal_starts_in_the_current_folder(gillie, tmp_path):
    (tmp_path / "papers").mkdir()
    given = gillie.json("grant", "write", "papers", "--hours", "2")
    assert (given["target"], bool(given["expires"])) == (str(tmp_path.resolve() / "papers"), True)
    assert (
        gillie.json("policy", "explain", "write_file", f"{tmp_path}/papers/a", "content=")["rule"] == "grant"
    )


def test_the_api_explains_grants_and_lists_recipients(gillie):
    daemon = gillie.serve()
    asked = {"tool": "fetch", "arguments": {"url": "https://x.test/a"}, "labels": ["private"]}
    assert daemon.http.post("/api/policy/explain", json=asked).json()["reach"] == [
        "Fetch from https://x.test"
    ]
    assert daemon.http.post("/api/grants", json={"kind": "fetch", "target": "x.test"}).status_code == 200
    assert daemon.http.post("/api/policy/explain", json=asked).json()["rule"] == "grant"
    assert daemon.http.post("/api/grants", json={"kind": "pay", "target": "x.test"}).status_code == 400
    assert "no tool called" in daemon.http.post("/api/policy/explain", json={"tool": "fech"}).json()["error"]
    daemon.settled(daemon.send("Hello"))
    assert daemon.get("/api/recipients") == gillie.json("recipients")
    assert "custom:scripted  1 in all, local" in gillie.run("recipients").stdout


async def test_explain_knows_what_a_conversation_has_read_and_been_told(kernel):
    kernel.put("diary")
    await kernel.ask("I like x.test/a", call("read_file", path="diary"), "Read.")

    def decision(url, conversation):
        return policy.explain(kernel.app, "fetch", {"url": url}, conversation=conversation)["decision"]

    assert [decision("x.test/a", "main"), decision("x.test/b", "main"), decision("x.test/b", "")] == [
        "allow",
        "ask",
        "allow",
    ]
    with pytest.raises(GillieError, match="no conversation called"):
        decision("x.test", "other")


@pytest.mark.parametrize("written", ["X.test", " HTTPS://x.test:443/a?b ", "x.test/"])
async def test_a_site_is_granted_once_however_it_is_written(kernel, written):
    first = policy.grant(kernel.app, Kind.FETCH, "https://x.test")
    assert policy.grant(kernel.app, Kind.FETCH, written) == first


async def test_what_cannot_be_granted_is_refused(kernel):
    home = kernel.app.home.root
    (kernel.workspace / "link").symlink_to(home)
    for kind, target, words in [
        *(("read", str(path), "no grant may include") for path in (home, home.parent, "link")),
        ("write", "missing", "no folder"),
        ("write", str(kernel.put("file")), "no folder"),
        ("read", " ", "not a path"),
        *(
            ("send", each, "not one site")
            for each in ("", "*.x.test", "a@x.test", "ftp://x.test", "x.test:99999")
        ),
    ]:
        with pytest.raises(GillieError, match=words):
            policy.grant(kernel.app, Kind(kind), target)
    for hours in (0, float("nan"), 1e9):
        with pytest.raises(GillieError, match="hours"):
            policy.grant(kernel.app, Kind.FETCH, "x.test", hours)
    assert kernel.app.sentinel.grants.in_force() == []
