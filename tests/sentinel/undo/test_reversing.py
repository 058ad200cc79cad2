import asyncio
import os

import pytest

from gillie.core.actions import Action, Contact, Effect, Kind, Outcome, Place, Risk
from gillie.core.errors import GillieError, NotFound, ToolError
from gillie.core.labels import NO_LABELS, PRIVATE, UNTRUSTED
from gillie.core.tools import Result, tool
from gillie.hands.files.deleting import delete_file
from gillie.hands.files.moving import move_file
from gillie.hands.files.writing import edit_file, write_file
from gillie.sentinel.undo import PROJECTION, disk
from gillie.sentinel.undo.probes import probes
from tests.support.undoing import Rig, posix, told, tree


def rescued(rig):
    return [path for path in rig.undo.store.rescued.rglob("*") if path.is_file()]


async def test_a_later_edit_is_a_conflict_and_overwriting_keeps_it(rig):
    notes = rig.put("notes.txt", "one")
    await rig.use(write_file, path="notes.txt", content="two")
    await rig.use(write_file, path="notes.txt", content="six")
    await rig.use(write_file, path="other.txt", content="x")
    run, written = rig.end(), notes.stat().st_mtime_ns
    notes.write_text("own")
    os.utime(notes, ns=(written, written))  # the same size and time

    assert told(await rig.undo.reverse(run)) == {"notes.txt": "conflict", "other.txt": "reversed"}
    assert (notes.read_text(), rig.undo.state(run), rig.undo.latest()) == ("own", "available", run)
    [step] = await rig.undo.reverse(run, overwrite=True)
    [later] = rescued(rig)
    assert (step.outcome, notes.read_text(), later.read_text()) == ("reversed", "one", "own")
    assert str(later) in step.detail
    assert (rig.undo.state(run), rig.undo.latest()) == ("done", None)
    assert [(e.payload.reversed, e.payload.conflicts) for e in rig.undo.events(run)] == [(1, 1), (2, 0)]


async def test_older_changes_wait_behind_a_conflict(rig):
    await rig.use(write_file, path="new/a.txt", content="one")
    await rig.use(write_file, path="new/a.txt", content="two")
    run = rig.end()
    (rig.workspace / "new/a.txt").unlink()
    assert told(await rig.undo.reverse(run)) == {"new/a.txt": "conflict"}
    await rig.undo.reverse(run, overwrite=True)
    assert tree(rig.workspace) == {}


async def test_the_owners_files_stay_in_a_new_folder_and_at_a_freed_name(rig):
    rig.put("gone.txt")
    rig.put("old.txt")
    await rig.use(write_file, path="new/a.txt", content="x")
    await rig.use(delete_file, path="gone.txt")
    await rig.use(move_file, source="old.txt", destination="moved.txt")
    run = rig.end()
    own = [rig.put(name, "own") for name in ("new/own.txt", "gone.txt", "old.txt")]
    conflicts = dict.fromkeys(("new", "gone.txt", "moved.txt"), "conflict")
    assert told(await rig.undo.reverse(run)) == {"new/a.txt": "reversed", **conflicts}
    assert [path.read_text() for path in own] == ["own"] * 3
    await rig.undo.reverse(run, overwrite=True)
    assert [path.read_text() for path in rescued(rig)] == ["own"] * 3
    assert {path.name: path.read_text() for path in rig.workspace.iterdir()} == {
        "gone.txt": "text",
        "old.txt": "text",
    }


@posix
async def test_undo_does_not_write_through_a_link(rig, tmp_path):
    rig.put("papers/a.txt")
    await rig.use(delete_file, path="papers/a.txt")
    (tmp_path / "elsewhere").mkdir()
    (rig.workspace / "papers").rmdir()
    (rig.workspace / "papers").symlink_to(tmp_path / "elsewhere")
    assert told(await rig.undo.reverse(rig.end(), overwrite=True)) == {"papers/a.txt": "failed"}
    assert tree(tmp_path / "elsewhere") == {}


async def test_moving_copies_nothing_and_deleting_links(rig):
    rig.put("big/a.txt", "x" * 2_000_000)
    inode = rig.put("small.txt").stat().st_ino
    rig.limit(megabytes=1)
    await rig.use(move_file, source="big", destination="deep/er/big")
    await rig.use(delete_file, path="small.txt")
    assert [path.stat().st_ino for path in rig.undo.store.kept.glob("*/*")] == [inode]
    await rig.undo.reverse(rig.end())
    assert sorted(path.name for path in rig.workspace.rglob("*")) == ["a.txt", "big", "small.txt"]


async def test_a_move_to_another_disk_is_reversed(rig, other_disk):
    rig.put("papers/a.txt")
    before = tree(rig.workspace)
    await rig.use(move_file, source="papers", destination=f"{other_disk}/")
    await rig.undo.reverse(rig.end())
    assert (tree(rig.workspace), tree(other_disk)) == (before, {})


async def test_what_is_too_large_is_not_covered_and_is_listed(rig):
    rig.put("big.txt", "x" * 2_000_000)
    rig.limit(megabytes=1)
    assert not rig.describe(delete_file, path="big.txt").undoable
    await rig.use(delete_file, path="big.txt")
    run = rig.end()
    assert (told(await rig.undo.reverse(run)), rig.undo.state(run)) == ({"big.txt": "irreversible"}, "none")


async def test_a_failed_snapshot_stops_the_effect_and_the_probe_says_so(rig):
    notes = rig.put("notes.txt", "one")
    rig.undo.store.root.write_text("in the way")
    with pytest.raises(ToolError, match="no snapshot"):
        await rig.use(write_file, path="notes.txt", content="two")
    assert notes.read_text() == "one"
    assert (await probes(rig.undo)[0].look()).state == "failed"
    rig.undo.store.root.unlink()
    assert (await probes(rig.undo)[0].look()).state == "ok"


async def test_a_cancelled_call_is_recorded(rig):
    notes, written = rig.put("notes.txt", "one"), asyncio.Event()

    async def call():
        async with rig.undo.around(
            rig.describe(write_file, path="notes.txt", content="two"), "c", rig.scene()
        ):
            notes.write_text("half")
            written.set()
            await asyncio.Event().wait()

    task = asyncio.create_task(call())
    await written.wait()
    while not task.done():
        task.cancel()
        await asyncio.sleep(0)
    assert task.cancelled()
    assert told(await rig.undo.reverse(rig.end())) == {"notes.txt": "reversed"}
    assert (notes.read_text(), rescued(rig)) == ("one", [])


class Cut(Exception):
    pass


@posix
@pytest.mark.parametrize("steps", range(6))
async def test_an_interrupted_undo_goes_on(rig, monkeypatch, steps):
    for name in "abc":
        rig.put(name, name)
    before = tree(rig.workspace)
    await rig.use(write_file, path="a", content="two")
    await rig.use(move_file, source="a", destination="b", replace=True)
    await rig.sh("echo six > b; rm c; mkdir c; echo d > c/d; echo e > e", overlay=False)
    run, put, left = rig.end(), disk.put, iter(range(steps))

    def put_until_cut(*arguments):
        put(*arguments)
        if next(left, None) is None:
            raise Cut

    with monkeypatch.context() as patch:
        patch.setattr(disk, "put", put_until_cut)
        with pytest.raises(Cut):
            await rig.undo.reverse(run)
    assert {step.outcome for step in await rig.undo.reverse(run)} == {"reversed"}
    assert (tree(rig.workspace), rig.undo.state(run)) == (before, "done")


async def test_an_open_or_unknown_run_is_refused(rig):
    await rig.use(write_file, path="a.txt", content="x")
    with pytest.raises(GillieError, match="gillie stop"):
        await rig.undo.reverse(rig.run)
    with pytest.raises(NotFound):
        await rig.undo.reverse("none")


async def test_what_cannot_be_reversed_is_listed(rig):
    def action(summary, kind, target="", place=Place.OUTSIDE):
        return Action(
            summary=summary, risk=Risk.WRITE, effects=(Effect(kind=kind, target=target, place=place),)
        )

    rig.called(action("Run outside", Kind.RUN), Outcome.FAILED)
    rig.called(
        action("Run inside", Kind.RUN, place=Place.WORKSPACE),
        contacts=(Contact(kind=Kind.SEND, site="a.test"),),
    )
    rig.called(action("Mail", Kind.SEND, "ann@b.test"))
    rig.called(action("Refused mail", Kind.SEND, "bob@b.test"), Outcome.FAILED)
    rig.called(action("Cut off", Kind.PAY), Outcome.UNKNOWN)
    expected = dict.fromkeys(("Run outside", "a.test", "ann@b.test", "Cut off"), "irreversible")
    assert told(await rig.undo.reverse(rig.end())) == expected


async def test_a_tool_joins_with_its_own_undo(rig):
    board, locked = {}, [True]

    async def take_down(context, action):
        if locked:
            raise ToolError("The board is locked.")
        return f"Took down {board.pop(context.key)}."

    @tool(lambda context, text: Action(summary=f"Pin {text}", risk=Risk.WRITE), undo=take_down)
    def pin(context, text: str):
        board[context.key] = text
        return Result("Pinned.")

    rig.undo.join([pin], rig.context)
    await rig.use(pin, text="one")
    await rig.use(pin, text="two")
    run = rig.end()
    assert told(await rig.undo.reverse(run)) == {"Pin one": "failed", "Pin two": "failed"}
    assert (rig.undo.latest(), rig.undo.state(run)) == (run, "available")
    locked.clear()
    assert [step.detail for step in await rig.undo.reverse(run)] == ["Took down two.", "Took down one."]
    assert (board, await rig.undo.reverse(run), rig.undo.state(run)) == ({}, [], "done")


async def test_snapshots_go_by_size_and_age_but_the_latest_is_spared(rig):
    runs = []
    for name in "ab":
        rig.put(name, "x" * 1_500_000)
        await rig.use(delete_file, path=name)
        runs.append(rig.end())
    rig.undo.tidy()
    assert list(map(rig.undo.state, runs)) == ["available", "available"]
    rig.limit(megabytes=1)
    rig.undo.tidy()
    assert list(map(rig.undo.state, runs)) == ["none", "available"]
    rig.skipped = 31 * 86_400
    rig.undo.tidy()
    [step] = await rig.undo.reverse(runs[1])
    assert (step.outcome, step.detail, rig.undo.latest()) == (
        "irreversible",
        "Its snapshot has expired.",
        None,
    )


async def test_labels_follow_a_file_through_its_life(rig, tmp_path):
    rig.put("in/own.txt")
    await rig.use(write_file, UNTRUSTED, path="in/page.txt", content="one")
    await rig.use(edit_file, PRIVATE, path="in/page.txt", old="one", new="two")
    marks = UNTRUSTED | PRIVATE
    assert [rig.labels(name) for name in ("in/page.txt", "in", ".")] == [marks] * 3
    assert [rig.labels(name) for name in ("in/own.txt", "in/page", "i")] == [NO_LABELS] * 3
    await rig.use(move_file, source="in", destination="out")
    assert (rig.labels("in"), rig.labels("out/page.txt"), rig.labels("out/own.txt")) == (set(), marks, set())
    rig.end()
    await rig.use(delete_file, path="out/page.txt")
    assert rig.labels(".") == NO_LABELS
    await rig.undo.reverse(rig.end())
    rig.journal.rebuild(PROJECTION)
    assert Rig(tmp_path).labels("out/page.txt") == marks
