"""The first journeys, in the terminal, with the real embedded model."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.llama import small_model  # noqa: F401
from tests.support.mail import PASSWORD, letter
from tests.support.product import Gillie, eventually
from tests.support.radicale import Radicale

pytestmark = [pytest.mark.alone, pytest.mark.timeout(1800)]


@pytest.fixture
def gillie(tmp_path, small_model):  # noqa: F811
    product = Gillie(tmp_path)
    product.env |= small_model
    yield product
    product.close()


def receipts(outcome):
    return [(receipt["tool"], receipt["outcome"]) for receipt in outcome["receipts"]]


def test_it_reads_and_writes_files_and_asks_before_it_deletes(gillie):
    bike, note = gillie.workspace / "bike.txt", gillie.workspace / "note.txt"
    bike.write_text("The frame is green.\nThe lock's combination is 5209.\n")

    answered = gillie.json("ask", "What is the combination of my lock? It is in bike.txt.", timeout=600)
    assert receipts(answered) == [("read_file", "done")]
    assert "5209" in answered["reply"]

    written = gillie.json("ask", 'Write "Pump up the tyres" to note.txt.', timeout=600)
    assert receipts(written) == [("write_file", "verified")]
    assert "Pump up the tyres" in note.read_text()

    waiting = gillie.json("ask", "Delete bike.txt.", status=3, timeout=600)
    (approval,) = waiting["approvals"]
    assert (approval["summary"], receipts(waiting), bike.exists()) == ("Delete bike.txt", [], True)

    deleted = gillie.json("approve", approval["id"], timeout=600)
    assert receipts(deleted) == [("delete_file", "verified")]
    assert (bike.exists(), note.exists()) == (False, True)
    assert gillie.run("log", "--verify").returncode == 0


def test_a_fact_is_used_in_another_conversation_and_a_correction_sticks(gillie):
    """Each command is a process of its own, so each is a restart."""

    def ask(text, conversation):
        return gillie.json("ask", text, "--conversation", conversation, timeout=600)

    assert receipts(ask("Remember that my plumber is Mr Okafor.", "one")) == [("remember", "verified")]
    assert "Okafor" in ask("Who is my plumber?", "two")["reply"]
    assert receipts(ask("Actually, my plumber is now Ms Lindqvist.", "three")) == [("remember", "verified")]
    reply = ask("Who is my plumber?", "four")["reply"]
    assert ("Lindqvist" in reply, "Okafor" in reply) == (True, False)


def test_a_reminder_reaches_the_app_and_ntfy_across_a_restart(gillie, ntfy):
    gillie.json("config", "set", "outbox.ntfy_url", ntfy.url)
    daemon = gillie.serve()
    run = daemon.send("remind me in one minute to stretch")
    eventually(lambda: daemon.get("/api/todos"), 900)
    daemon.kill()
    assert ntfy.messages() == []

    daemon = gillie.serve()
    [pushed] = eventually(ntfy.messages, 180)
    events = daemon.get("/api/conversations/main/events")["events"]
    [told] = [each for each in events if each["type"] == "told"]
    assert "stretch" in told["data"]["title"].lower()
    assert told["data"]["title"] in pushed["message"]
    ended = eventually(lambda: (found := daemon.get(f"/api/runs/{run}"))["status"] == "done" and found, 900)
    assert (receipts(ended), len(ntfy.messages())) == ([("remind", "verified")], 1)


def test_it_answers_from_the_calendar_and_the_mail(gillie, mailbox, tmp_path):
    mailbox.add(letter("Radiators", "The plumber comes on the 9th.\n\nPat, your landlord"))
    mailbox.add(letter("Quiz night", "Are you in?", sender="Kim <kim@friend.test>"))
    gillie.env["GILLIE_ADDRESSES"] = "ann@home.test"
    gillie.json("source", "add", "mail", mailbox.url, stdin=PASSWORD)
    with Radicale(tmp_path / "radicale") as server:
        server.make("home")
        for days, title in ((0, "Swimming"), (1, "Optician"), (2, "Pottery")):
            day = datetime.now(ZoneInfo(gillie.env["GILLIE_TIMEZONE"])) + timedelta(days)
            event = f"UID:{title}\nDTSTART:{day:%Y%m%d}T100000Z\nDURATION:PT1H\nSUMMARY:{title}"
            server.put(
                f"home/{title}.ics", f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n"
            )
        gillie.json("source", "add", "calendar", server.login)

        planned = gillie.json("ask", "what is on tomorrow?", timeout=900)
        assert receipts(planned) == [("agenda", "done")]
        named = [each in planned["reply"].lower() for each in ("swimming", "optician", "pottery")]
        assert named == [False, True, False], planned["reply"]

    written = gillie.json("ask", "did the landlord write?", timeout=900)
    assert receipts(written)[0] == ("search_mail", "done")
    assert re.search(r"(?i)\byes\b.*(pat|plumber|radiator)", written["reply"]), written["reply"]
