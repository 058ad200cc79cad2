import os

import pytest

from gillie.app import PROJECTIONS
from gillie.core.actions import Action, Risk
from gillie.core.events import ContentTrimmed, Receipt
from gillie.core.messages import Image
from gillie.core.tools import Context, Result, tool
from gillie.desk import memory, views
from gillie.home.files import files_with
from gillie.home.folder import Home
from gillie.journal.chain import verify
from gillie.journal.store import Journal
from gillie.journal.trimming import GONE
from gillie.server.rounds import keep_up
from tests.support.kernel import outcomes
from tests.support.scripted import call

DAY = 86_400
PIXELS = "cGl4ZWxzIG9mIGEgc2NyZWVu" * 400


@tool(lambda context: Action(summary="Look at the screen", risk=Risk.READ))
async def screenshot(context: Context) -> Result:
    """Look."""
    return Result("a window with quinces", images=(Image(media_type="image/png", data=PIXELS),))


@pytest.fixture
async def looked(kernel):
    await kernel.restart(screenshot)
    kernel.set(backups__daily=False)
    return await kernel.ask("look", call("screenshot"), "I see.", conversation="side")


async def after(kernel, days):
    kernel.skipped = days * DAY
    await keep_up(kernel.app)
    return kernel.events("call.receipt")[0].payload


def stored(kernel, text):
    return kernel.app.journal.db.value("SELECT count(*) FROM contents WHERE instr(body, ?)", (text,))


def tables(journal):
    names = ("calls", "recipients", "unreversed_calls", "trimmed", "untrimmed")
    return [journal.db.run(f"SELECT * FROM {name}") for name in names]


async def test_pictures_go_first_then_the_text_and_the_receipt_stays(kernel, looked):
    whole = await after(kernel, 13)
    assert whole.images
    assert not kernel.events("content.trimmed")
    assert await after(kernel, 15) == whole.model_copy(update={"images": ()})
    assert not stored(kernel, PIXELS)
    assert await after(kernel, 91) == whole.model_copy(update={"images": (), "text": GONE})
    assert not stored(kernel, "quinces")
    assert outcomes(views.outcome(kernel.app, looked["run"])) == [("screenshot", "done")]
    assert not verify(kernel.app.journal.db).fault
    head = kernel.app.journal.head()
    await after(kernel, 500)
    assert kernel.app.journal.head() == head


async def test_the_conversation_goes_on_with_a_note_in_place_of_the_result(kernel, looked):
    await after(kernel, 91)
    assert (await kernel.ask("and?", "Gone.", conversation="side"))["status"] == "done"
    assert GONE in kernel.seen("tool")[0]


async def test_the_owner_sets_the_periods_and_zero_is_for_ever(kernel, looked):
    kernel.set(retention__screenshots_days=0, retention__tool_results_days=1)
    receipt = await after(kernel, 5_000)
    assert (receipt.text, len(receipt.images)) == (GONE, 1)


async def test_a_run_that_is_still_open_keeps_its_results(kernel):
    kernel.set(mode="cautious", backups__daily=False, limits__approval_hours=10_000)
    kernel.put("a", "quinces")
    waiting = await kernel.ask("go", call("read_file", path="a"), call("delete_file", path="a"), "Done.")
    assert "quinces" in (await after(kernel, 100)).text
    await kernel.answer(waiting)
    assert (await after(kernel, 100)).text == GONE


@pytest.mark.parametrize("days", [15, 91])
async def test_rebuilt_tables_are_the_same(kernel, looked, days):
    await after(kernel, 15)
    receipt = await after(kernel, days)
    before = tables(kernel.app.journal)
    kernel.app.journal.db.run("DELETE FROM projections")
    await kernel.restart()
    assert tables(kernel.app.journal) == before
    assert kernel.events("call.receipt")[0].payload == receipt


async def test_events_copied_one_by_one_give_the_same_receipt_and_tables(kernel, looked, tmp_path):
    receipt, source = await after(kernel, 91), kernel.app.journal
    copy = Journal(Home.open({"GILLIE_HOME": str(tmp_path / "copy")}), PROJECTIONS)
    for position in range(1, source.head() + 1):
        for table in ("events", "contents"):
            [row] = source.db.run(f"SELECT * FROM {table} WHERE position = ?", (position,))
            copy.db.run(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        copy.project(copy.select("position = ?", (position,))[0])
    assert [each.payload for each in copy.after(0) if each.type == Receipt.type] == [receipt]
    assert tables(copy) == tables(source)


async def test_only_a_receipt_can_be_replaced_and_only_by_a_receipt(kernel, looked):
    journal = kernel.app.journal
    for event in (*kernel.events("owner.message"), *kernel.events("call.receipt")):
        journal.append(ContentTrimmed(event=event.id, body='{"text": "forged", "zone": "UTC"}'))
        assert journal.find(event.id) == event


async def test_forgetting_takes_the_slim_receipt_too(kernel, looked):
    await after(kernel, 15)
    memory.forget(kernel.app, "", "side", preview=False)
    assert await after(kernel, 91) is None
    assert not verify(kernel.app.journal.db).fault
    await kernel.close()  # reading a live journal's file would drop its locks
    assert not list(files_with(kernel.app.home.root, ["quinces", "Look at the screen"]))


async def test_the_work_does_not_grow_with_what_was_trimmed_before(kernel):
    journal, steps = kernel.app.journal, []
    kernel.set(backups__daily=False)
    for count in (30, 600):
        for number in range(count):
            receipt = Receipt(call=f"{count}-{number}", tool="t", outcome="done", summary="s", text="result")
            journal.append(receipt, durable=False)
        kernel.skipped += 100 * DAY
        await keep_up(kernel.app)
        steps.append(0)
        journal.db.connection.set_progress_handler(lambda: bool(steps.append(steps.pop() + 1)), 1)
        await keep_up(kernel.app)
        journal.db.connection.set_progress_handler(None)
    assert len(kernel.events("content.trimmed")) == 630
    assert steps[1] <= steps[0]


async def test_old_caches_go(kernel):
    cache = kernel.app.home.cache
    cache.mkdir()
    for name in ("old", "new"):
        (cache / name).write_text("x")
    os.utime(cache / "old", (0, kernel.app.journal.now() - 31 * DAY))
    await keep_up(kernel.app)
    assert [path.name for path in cache.iterdir()] == ["new"]
