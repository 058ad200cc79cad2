"""A five-step task, with its process killed at every step."""

import contextlib
import os
import sys

import apsw
import pytest

from tests.support.work import worker

FIVE = [f"Note {word}" for word in ("one", "two", "three", "four", "five")]

# The real command, which sends itself SIGKILL at the nth commit that has an event, just before or after it.
KILLER = """
import contextlib, os, signal
from gillie.cli import main
from gillie.journal.database import Database

count, moment = os.environ["KILL_AT"].split()
left, real = int(count), Database.transaction

@contextlib.contextmanager
def transaction(db, durable=True):
    global left
    if db.connection.in_transaction or not db.value("SELECT 1 FROM sqlite_schema WHERE name = 'work'"):
        with real(db, durable):
            yield
        return
    head = db.value("SELECT max(position) FROM events")
    with real(db, durable):
        yield
        left -= (wrote := db.value("SELECT max(position) FROM events") != head)
        if wrote and not left and moment == "before":
            os.kill(os.getpid(), signal.SIGKILL)
    if wrote and not left:
        os.kill(os.getpid(), signal.SIGKILL)

Database.transaction = transaction
main()
"""


def last_event(gillie):
    with contextlib.closing(apsw.Connection(str(gillie.home / "journal.db"))) as db:
        return db.execute("SELECT type FROM events ORDER BY position DESC LIMIT 1").get


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    "points", ["2 after", pytest.param("3 after,2 before,1 after", marks=pytest.mark.alone)]
)
def test_it_finishes_and_repeats_no_effect(gillie, model, points):
    """A kill just before a receipt's commit comes after the effect, which then has no record."""
    model.otherwise, plain, points = worker(FIVE), gillie.program, points.split(",")
    name = gillie.json("task", "add", "Write the ledger", "--detach")["id"]
    gillie.program, kills = (sys.executable, "-c", KILLER), []
    while True:
        gillie.env["KILL_AT"] = points[len(kills) % len(points)]
        if gillie.run("task", "resume", name).returncode != -9:
            break
        ledger = gillie.workspace / "ledger"
        kills.append((len(ledger.read_text().split()) if ledger.exists() else 0, last_event(gillie)))
        assert len(kills) < 200, "it gets nowhere"

    gillie.program = plain
    ended = gillie.json("task", "show", name)
    assert (ended["state"], [each["state"] for each in ended["steps"]]) == ("verified", ["verified"] * 5)
    assert ledger.read_text().split() == [each[5:] for each in FIVE]
    assert {written for written, _ in kills} == set(range(6))
    assert len(gillie.json("outbox")) == 1
    assert gillie.json("log", "--verify")[0]["ok"]
    print(len(kills), "kills", sorted(set(kills)))
