"""A home lives in PostgreSQL. A worker has only a copy."""

import asyncio
import contextlib
import shutil
import threading

import pytest

from gillie.core.errors import GillieError, StorageError
from gillie.desk import memory
from gillie.home.recovery import RecoveryKey
from gillie.hosted.cache import Cache
from gillie.hosted.claims import Claim, Superseded
from gillie.hosted.keys import MasterKey
from gillie.hosted.postgres import Postgres
from gillie.journal import chain
from gillie.journal.database import Database
from gillie.journal.recording import Recording, replay
from tests.support.kernel import until
from tests.support.scripted import Say, call

PHRASE = "heliotrope-marmalade-4417"


@contextlib.contextmanager
def copy_in(local, home, cache):
    local.database.run("UPDATE hosted.homes SET busy = true WHERE id = %s", (home,))
    claim = Claim.take(local.database, home)
    with (
        Cache(local.folder / cache).opened(claim, claim.sizes()[0]) as opened,
        contextlib.closing(Database(opened.journal, claim.key.recovery.for_journal)) as db,
    ):
        yield db


def rows(db):
    tables = db.run("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    return {name: db.run(f"SELECT * FROM {name}") for (name,) in tables}


async def live_a_little(local, home, worker=None):
    await local.say(
        home, f"Remember {PHRASE}", call("remember", text=f"My word is {PHRASE}"), "Noted.", worker=worker
    )
    await local.say(home, "Remind me", call("remind", when="in 3 hours", text="tea"), "Set.", worker=worker)
    await local.say(home, "What is my word?", call("recall", query="word"), "I know it.", worker=worker)


async def test_a_copy_from_the_snapshot_and_the_tail_equals_the_one_that_lived_through_it(local, laptop):
    await laptop.ask("Remember my street", call("remember", text="I live in Elm Street"), "Noted.")
    home = await local.pair(laptop)
    await live_a_little(local, home)
    await local.exchange(home, laptop)
    assert local.database.value("SELECT count(*) FROM hosted.changes") > 20

    with copy_in(local, home, "one") as lived, copy_in(local, home, "new") as rebuilt:
        assert rows(rebuilt) == rows(lived)
        assert rebuilt.run("PRAGMA integrity_check") == [("ok",)]
        assert not chain.verify(rebuilt).fault


async def test_workers_take_turns_with_stale_copies_and_none_and_all_is_ciphertext(local):
    home, one, two = local.homes.create(), local.new_worker("one"), local.new_worker("two")
    await live_a_little(local, home, one)
    await local.say(home, "second", worker=two)
    await local.say(home, "third", worker=one)
    assert PHRASE.encode() not in local.stored()
    shutil.rmtree(local.folder / "one")
    await local.say(home, "fourth")

    seen = str(local.model.requests[-1])
    assert all(word in seen for word in (PHRASE, "second", "third", "fourth"))
    assert local.due(home) == pytest.approx(3 * 3600, abs=600)


async def test_a_long_tail_gives_way_to_a_snapshot(local, monkeypatch):
    home = local.homes.create()
    await live_a_little(local, home)
    monkeypatch.setattr("gillie.hosted.worker.SHORTEST_TAIL", 1)
    monkeypatch.setattr("gillie.hosted.worker.TAIL_SHARE", 0)
    await local.say(home, "once more")

    assert local.database.value("SELECT count(*) FROM hosted.changes") == 0
    await local.say(home, "and again", worker=local.new_worker("new"))
    assert "once more" in str(local.model.requests[-1])


async def test_a_worker_that_was_replaced_can_record_nothing_and_start_no_effect(local, laptop, monkeypatch):
    monkeypatch.setattr("gillie.hosted.shift.LOOK_SECONDS", 3600)  # or it might notice before the reply
    home, hold = await local.pair(laptop), threading.Event()
    await laptop.connect()
    local.model.say(
        Say("I write.", [call("write_file", path="late.txt", content="x")], hold), "The other one."
    )
    local.homes.post(home, "say", text="Go", by="test")
    late = asyncio.create_task(local.new_worker("late").advance(home))
    await until(lambda: local.model.requests)
    await local.settle(home)
    hold.set()

    with pytest.raises(Superseded):
        await late
    run = await local.last_run(home)
    assert (run["reply"], run["receipts"]) == ("The other one.", [])
    assert laptop.events("client.called") == []
    assert local.database.value("SELECT sum(calls) FROM hosted.usage") == 2  # the money was spent


async def test_what_is_forgotten_on_the_laptop_leaves_the_snapshot_and_the_tail(local, laptop):
    home = await local.pair(laptop)
    await laptop.ask("Note it", call("remember", text=f"My word is {PHRASE}"), "Noted.")
    await local.exchange(home, laptop)
    with copy_in(local, home, "before") as db:
        assert PHRASE in str(rows(db))
    memory.forget(laptop.app, laptop.notes.fact(PHRASE, "USER.md")["id"])
    await local.exchange(home, laptop)

    with copy_in(local, home, "after") as db:
        assert PHRASE not in str(rows(db))
    local.database.run("UPDATE hosted.homes SET busy = true")
    claim = Claim.take(local.database, home)
    assert PHRASE.encode() not in b"".join(claim.tail(claim.sizes()[0]))


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM hosted.changes WHERE home = %(a)s AND seq = 3",
        "UPDATE hosted.changes SET body = (SELECT body FROM hosted.changes WHERE home = %(b)s AND seq = 3) "
        "WHERE home = %(a)s AND seq = 3",
        "UPDATE hosted.homes SET key = (SELECT key FROM hosted.homes WHERE id = %(b)s) WHERE id = %(a)s",
    ],
)
async def test_a_missing_row_or_another_homes_does_not_open(local, damage):
    homes = {name: local.homes.create() for name in "ab"}
    for home in homes.values():
        await local.say(home, "Hello")
    local.database.run(damage, homes)
    local.database.run("UPDATE hosted.homes SET busy = true")

    with pytest.raises(StorageError, match="does not open"):
        await local.new_worker("new").advance(homes["a"])


async def test_a_copy_of_what_a_restored_database_has_lost_is_not_used(local):
    home, one, two = local.homes.create(), local.new_worker("one"), local.new_worker("two")
    await local.say(home, "first", worker=one)
    backed_up = local.database.value("SELECT seq FROM hosted.homes")
    await local.say(home, PHRASE, worker=one)
    local.database.run("DELETE FROM hosted.changes WHERE seq > %s", (backed_up,))
    local.database.run("UPDATE hosted.homes SET seq = %s", (backed_up,))
    for text in ("second", "third"):
        await local.say(home, text, worker=two)
    await local.say(home, "fourth", worker=one)

    seen = str(local.model.requests[-1])
    assert [word in seen for word in (PHRASE, "first", "second", "fourth")] == [False, True, True, True]


async def test_a_copy_from_before_the_machine_started_is_not_used(local, monkeypatch, tmp_path):
    home, boot = local.homes.create(), tmp_path / "boot"
    await local.say(home, "first")
    [copy] = (local.folder / "one").rglob("*.db")
    copy.write_bytes(copy.read_bytes()[:4096])
    boot.write_text("another")
    monkeypatch.setattr("gillie.hosted.cache._BOOT", boot)
    await local.say(home, "second")

    assert "first" in str(local.model.requests[1])


def test_changes_fit_a_snapshot_whose_rows_have_gaps_and_no_key(tmp_path):
    with contextlib.closing(Database(tmp_path / "live.db")) as live:
        live.run(
            "CREATE TABLE t (word); INSERT INTO t VALUES ('a'), ('b'), ('c'); DELETE FROM t WHERE word = 'a'"
        )
        recording = Recording(live)
        live.copy_to(tmp_path / "copy.db", None)
        live.run("DELETE FROM t WHERE word = 'b'")
        with contextlib.closing(Database(tmp_path / "copy.db")) as copy:
            replay(copy, [recording.take()[1]])
            assert rows(copy) == rows(live) == {"t": [("c",)]}
        for reshaping in ("VACUUM", "PRAGMA user_version = 9"):
            live.run(reshaping)
            assert recording.take() == (True, b"")


def test_another_master_key_is_refused(local):
    with (
        contextlib.closing(Postgres(local.url, MasterKey(RecoveryKey.new()))) as other,
        pytest.raises(GillieError, match="not the key of this database"),
    ):
        other.migrate()


async def test_a_damaged_order_holds_up_no_other(local):
    home = local.homes.create()
    local.homes.post(home, "say", text="Lost", by="test")
    local.database.run("UPDATE hosted.orders SET body = 'damaged'")
    await local.say(home, "Hello", "Good day.")

    assert (await local.last_run(home))["reply"] == "Good day."


async def test_an_outage_that_only_a_bill_meets_fails_the_shift_so_that_it_is_tried_again(local, monkeypatch):
    def refuse(claim, called):
        raise StorageError("PostgreSQL is away.")

    home = local.homes.create()
    with monkeypatch.context() as outage:
        outage.setattr(Claim, "bill", refuse)
        with pytest.raises(StorageError, match="is away"):
            await local.say(home, "Hello", "Lost.", "Good day.")
    await local.settle(home)

    assert (await local.last_run(home))["reply"] == "Good day."
