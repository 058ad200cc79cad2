"""The answers that scripts rely on, with their values. Further fields may come."""

import contextlib

import pytest

from tests.promises import ann
from tests.support.product import Gillie
from tests.support.relay import running_relay
from tests.support.scripted import call
from tests.support.skills import write

pytestmark = pytest.mark.timeout(300)


@pytest.fixture
def gillie(tmp_path, model):
    with contextlib.closing(ann.on_her_day(tmp_path, model)) as product:
        product.env["GILLIE_ADDRESSES"] = "ann@home.test"
        yield product


def cut(found, shape):
    """Only the fields that the shape names. Where it has a type, a value of that type becomes the type."""
    if isinstance(shape, dict) and isinstance(found, dict):
        return {name: cut(found[name], shape[name]) for name in shape if name in found}
    if isinstance(shape, list) and isinstance(found, list) and len(shape) == len(found):
        return list(map(cut, found, shape))
    return shape if type(found) is shape else found


def has(found, shape):
    assert cut(found, shape) == shape
    return found


def run(status, reply, approvals=(), receipts=()):
    return {"status": status, "run": str, "reply": reply, "approvals": [*approvals], "receipts": [*receipts]}


def test_runs_and_oversight(gillie, model):
    def asks():
        model.say(call("delete_file", path="old.txt"), "So be it.")
        waiting = gillie.json("ask", "Delete it", "--conversation", "tidying", status=3)
        return has(waiting, run("waiting", "", [approval]))["approvals"][0]["id"]

    approval = {"id": str, "summary": "Delete old.txt"}
    write(gillie.workspace, {"old.txt": "old"})
    first = asks()
    has(gillie.json("approvals"), [approval])
    denied, verified = ([{"tool": "delete_file", "outcome": each}] for each in ("denied", "verified"))
    has(gillie.json("deny", first), run("done", "So be it.", receipts=denied))
    has(gillie.json("approve", asks(), "--scope", "once"), run("done", "So be it.", receipts=verified))
    has(gillie.json("resume"), {"status": "done", "approvals": [], "receipts": []})
    has(gillie.json("undo"), [{"target": str, "outcome": "reversed"}])
    has(gillie.json("ask", "", status=1), {"status": "failed", "approvals": [], "receipts": []})

    gillie.json("grant", "fetch", "tides.example")
    [grant] = has(gillie.json("grants"), [{"id": str, "summary": str}])
    assert gillie.json("revoke", grant["id"]) == []
    [last] = has(gillie.json("log", "--limit", 1), [{"type": "grant.revoked", "time": str}])
    assert (last["time"][:11], last["time"][-6:]) == ("2025-03-03T", "+01:00")


def test_sources_and_the_brief(gillie, tmp_path):
    files = write(tmp_path / "files", ann.FILES)
    kinds = {"calendar": "calendar.ics", "contacts": "contacts.vcf", "mail": "mail"}
    for kind, name in kinds.items():
        gillie.json("source", "add", kind, files / name, "--name", kind)
    has(gillie.json("source", "list"), [{"name": each, "kind": each, "state": "fresh"} for each in kinds])
    mail = {"id": str, "subject": "The lease", "from": "Pat Novak <pat@lettings.test>"}
    has(gillie.json("mail", "search", "lease", "--limit", 1), [mail | {"date": "2025-03-03T08:00:00+01:00"}])
    times = {"start": "2025-03-03T15:00:00+01:00", "end": "2025-03-03T16:00:00+01:00", "all_day": False}
    has(gillie.json("agenda", "--from", "2025-03-03", "--to", "2025-03-03"), [{"title": "Dentist"} | times])
    sam = {"name": "Sam Lee", "emails": ["sam@work.test"], "phones": ["+442079460000"]}
    has(gillie.json("contacts", "sam"), [sam])
    evidence = {"subject": "The lease", "quote": "Could you please send me the signed lease by Friday?"}
    has(gillie.json("obligations"), [{"id": str, "title": str, "evidence": [evidence]}])
    brief = has(gillie.json("brief"), {"items": list, "omitted": list, "sources": list})
    has(brief["items"][0], {"title": str})
    has(brief["omitted"][0], {"title": "Autumn sale", "reason": str})
    has(brief["sources"], [{"name": str, "state": "fresh"}] * 2)


def test_memory_times_and_health(gillie, tmp_path):
    gillie.json("import", "transcript", write(tmp_path / "files", ann.FILES) / "transcript.jsonl")
    ferry = [{"id": "m1", "text": "The ferry leaves from Oban."}]
    has(gillie.json("memory", "search", "ferry", "--limit", 1), ferry)
    times = gillie.json(
        "routine", "preview", "0 9 * * *", "--after", "2025-03-29T08:00:00+01:00", "--count", 2
    )
    assert times == ["2025-03-29T09:00:00+01:00", "2025-03-30T09:00:00+02:00"]
    write(gillie.home, {"hands/plugins.json": "damaged"})
    checks = gillie.json("doctor", status=1)
    has(checks, [{"check": str, "state": str, "detail": str}] * len(checks))
    assert {each["check"]: each["state"] for each in checks}["plugins"] == "failed"
    has(gillie.serve().get("/api/memory/search?q=ferry&limit=1"), ferry)


def test_an_invitation(model, tmp_path):
    with (
        running_relay(tmp_path / "relay") as relay,
        contextlib.closing(Gillie(tmp_path, model.url)) as gillie,
    ):
        has(gillie.json("device", "invite", "--relay", relay.url), {"code": str})
