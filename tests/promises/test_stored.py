"""What each release has left on a disk is still read. `storing.py` made it, and says what is in it."""

import contextlib
import json
import tarfile
import time

import pytest

from gillie.wire import sealing
from gillie.wire.relay import Relay
from tests.promises.storing import SECRET, STORED
from tests.support.kernel import outcomes
from tests.support.relay import Member, running_relay
from tests.support.scripted import call
from tests.support.servers import Server

pytestmark = pytest.mark.timeout(300)

FACTS = ["Ann drinks 乌龙茶 in the morning.", "Ann lives in Leith."]


@pytest.fixture(params=sorted({"0.1.0.tar.gz", *(each.name for each in STORED.iterdir())}))
def stored(request, tmp_path):
    with tarfile.open(STORED / request.param) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path / "stored")
    return tmp_path / "stored"


def keys(stored):
    return json.loads((stored / "keys.json").read_text())


def rows(listed, *names):
    return [tuple(each[name] for name in names) for each in listed]


def has_her_history(gillie):
    """What a home, a backup and an export all hold."""
    assert rows(gillie.json("log", "--verify"), "ok", "fault") == [(True, "")]
    log = gillie.json("log")
    asked = [each["data"]["text"] for each in log if each["type"] == "owner.message"]
    assert asked == ["Write a packing list", "Delete the draft", "Remember that my boat is called Selkie"]
    receipts = [each["data"] for each in log if each["type"] == "call.receipt"]
    assert rows(receipts, "summary", "outcome")[:3] == [
        ("Create ledger", "verified"),
        ("Create packing.txt", "verified"),
        ("Delete draft.txt", "denied"),
    ]
    assert "Ann lives in Perth." in json.dumps(log)  # it was corrected, and the next was forgotten
    assert "marmalade" not in json.dumps(log)
    assert [each["text"] for each in gillie.json("memory", "show")] == FACTS
    assert rows(gillie.json("todo", "list", "--done"), "text", "state", "when") == [
        ("Renew the passport", "open", "2025-06-02 09:00"),
        ("Put the bins out", "open", "every Sunday at 18:00"),
        ("Buy stamps", "done", ""),
    ]
    assert rows(gillie.json("skill", "list"), "name", "state") == [("tides", "ok")]


def test_a_home_opens_with_all_that_it_held(gillie, stored):
    gillie.env["GILLIE_HOME"] = str(stored / "home")
    has_her_history(gillie)
    assert rows(gillie.json("conversations"), "name", "status") == [("main", "done"), ("sailing", "waiting")]
    assert rows(gillie.json("grants"), "kind", "target") == [("fetch", "https://tides.example")]
    assert rows(gillie.json("memory", "search", "ferry"), "id", "text") == [
        ("m1", "The ferry leaves from Oban.")
    ]
    assert rows(gillie.json("routine", "list"), "name", "state", "when", "instructions") == [
        ("Tides", "on", "every weekday at 07:30", "Look up the tide.")
    ]
    [goal], [task] = gillie.json("goal", "list"), gillie.json("task", "list")
    assert (goal["text"], rows(goal["milestones"], "text")) == ("Run a marathon", [("Run 10 km",)])
    assert (task["goal"], rows(task["steps"], "text", "state")) == (
        "Keep the ledger",
        [("Note one", "verified")],
    )
    assert gillie.json("config")["addresses"] == ["ann@home.test"]
    assert gillie.json("source", "set", "people", "--location", stored / "files/contacts.vcf")["items"] == 1
    assert rows(gillie.json("contacts"), "name", "emails") == [("Sam Lee", ["sam@work.test"])]


def test_a_home_goes_on_where_it_stopped(gillie, model, stored):
    gillie.env |= {"GILLIE_HOME": str(stored / "home"), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    [waiting] = gillie.json("approvals")
    assert outcomes(gillie.json("approve", waiting["id"])) == [("remember", "verified")]

    with contextlib.closing(Server(lambda seen: (200, {}, b"High at noon."))) as tides:
        model.say(call("fetch", url=f"{tides.url}/", headers={"X-Api-Key": "$TIDES_TOKEN"}), "At noon.")
        assert gillie.json("ask", f"When is the tide? See {tides.url}/")["reply"] == "At noon."
    assert [seen.headers["X-Api-Key"] for seen in tides.requests] == [SECRET]
    prompt = json.dumps(model.requests[-1])
    assert [each for each in ("Morag", "The list is written.", SECRET) if each in prompt] == [
        "Morag",
        "The list is written.",
    ]
    assert gillie.json("log", "--verify")[0]["ok"]


def test_an_encrypted_home_opens(gillie, stored):
    gillie.env["GILLIE_HOME"] = str(stored / "encrypted")
    assert b"Leith" not in (stored / "encrypted/journal.db").read_bytes()
    assert [each["text"] for each in gillie.json("memory", "show")] == FACTS
    assert gillie.json("log", "--verify")[0]["ok"]


def test_a_backup_is_restored(gillie, stored):
    gillie.json("restore", stored / "ann.backup", "--recovery-key", keys(stored)["recovery_key"])
    has_her_history(gillie)
    assert rows(gillie.json("secret", "list"), "name", "lent") == [("TIDES_TOKEN", True)]
    assert gillie.json("config")["policy"]["always_ask"] == ["remember"]


def test_an_export_is_imported(gillie, stored):
    gillie.json("import", "gillie", stored / "export")
    has_her_history(gillie)


async def test_a_relay_still_has_the_seat_and_the_letter_of_a_device_that_was_away(stored):
    with running_relay(stored / "relay") as relay:
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback((client := Relay(relay.url, time.time)).close)
            away = Member(client)
            away.seat, away.key = keys(stored)["seat"], sealing.data(keys(stored)["seat_key"])
            assert await away.bodies() == [b"a sealed letter"]
        assert relay.token == keys(stored)["relay_token"]
