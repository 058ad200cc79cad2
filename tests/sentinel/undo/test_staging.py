import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gillie.core.labels import UNTRUSTED
from gillie.hands.files.writing import write_file
from tests.support.undoing import Rig, both, needs_overlays, posix, told, tree


@both
async def test_changes_say_what_happened(rig, overlay):
    for name in ("edited", "gone/inner", "same"):
        rig.put(name)
    async with rig.stage(overlay) as staging:
        await rig.execute(
            staging, "printf new > made; printf more >> edited; rm -r gone; : >> same; ln -s same link"
        )
        found = {c.path.name: (c.how, c.kind, c.read()) for c in await staging.changes()}
    assert found == {
        "made": ("created", "file", b"new"),
        "link": ("created", "link", b""),
        "edited": ("changed", "file", b"textmore"),
        "gone": ("removed", "folder", b""),
        "inner": ("removed", "file", b""),
    }


@both
async def test_an_edit_that_keeps_size_and_time_is_found(rig, overlay):
    notes = rig.put("notes", "one")
    await rig.sh("touch -r notes t; printf two > notes; touch -r t notes; rm t", overlay)
    assert notes.read_text() == "two"
    assert (told(await rig.undo.reverse(rig.end())), notes.read_text()) == ({"notes": "reversed"}, "one")


@both
async def test_times_and_modes_are_kept_without_set_uid(rig, overlay):
    await rig.sh("mkdir d; echo > d/f; chmod 6755 d/f; touch -t 200101010000 d/f d", overlay)
    file = rig.workspace / "d/f"
    assert file.stat().st_mode & 0o7777 == 0o755
    assert file.stat().st_mtime == file.parent.stat().st_mtime < 1e9
    assert told(await rig.undo.reverse(rig.end())) == {"d": "reversed"}


@both
async def test_locked_folders_and_files_are_no_obstacle(rig, overlay):
    rig.put("kept/old")
    (rig.workspace / "kept").chmod(0o555)
    before = tree(rig.workspace)
    await rig.sh("mkdir -p m/n; echo > m/n/f; chmod 0 m/n/f m/n; chmod 555 m; echo x > kept/old", overlay)
    await rig.sh("chmod 755 kept; rm -r kept", overlay)
    assert (rig.workspace / "m/n").stat().st_mode & 0o777 == 0
    assert told(await rig.undo.reverse(rig.end())) == {"kept": "reversed", "m": "reversed"}
    assert tree(rig.workspace) == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not text")
@both
async def test_names_that_are_not_text_come_back(rig, overlay):
    rig.put(os.fsdecode(b"caf\xe9"))
    before = tree(rig.workspace)
    await rig.sh(r"""ln -s caf* link; mv caf* "$(printf 'n\377w')" """, overlay, UNTRUSTED)
    assert rig.labels(os.fsdecode(b"n\xffw")) == UNTRUSTED
    await rig.undo.reverse(rig.end())
    assert tree(rig.workspace) == before


@both
async def test_many_files_make_one_small_event_in_the_conversation(rig, overlay):
    await rig.sh("mkdir lib; cd lib; seq 1200 | xargs touch", overlay)
    run = rig.end()
    assert max(len(event.payload.model_dump_json()) for event in rig.journal.after(0, "main")) < 500
    assert (told(await rig.undo.reverse(run)), tree(rig.workspace)) == ({"lib": "reversed"}, {})


@needs_overlays
async def test_the_owners_edit_during_a_command_is_rescued(rig):
    notes, other = rig.put("notes", "one"), rig.put("other", "one")
    async with rig.stage(overlay=True) as staging:
        await rig.execute(staging, "printf command > notes; printf command > other; mkfifo pipe")
        notes.write_text("own")
        [note] = await staging.keep("c", rig.scene(), UNTRUSTED)
    [copy] = rig.undo.store.rescued.glob("*/*")
    assert (notes.read_text(), other.read_text(), copy.read_text()) == ("command", "command", "own")
    assert str(copy.parent) in note
    assert [event.payload.text for event in rig.journal.select("type = 'notice'")] == [note]
    assert (sorted(tree(rig.workspace)), os.listxattr(notes)) == (["notes", "other"], [])


@needs_overlays
async def test_a_layer_is_not_applied_through_a_link(rig, tmp_path):
    (rig.workspace / "d").mkdir()
    (tmp_path / "elsewhere").mkdir()
    async with rig.stage(overlay=True) as staging:
        await rig.execute(staging, "echo x > d/f")
        (rig.workspace / "d").rmdir()
        (rig.workspace / "d").symlink_to(tmp_path / "elsewhere")
        await staging.keep("c", rig.scene(), UNTRUSTED)
    assert (tree(tmp_path / "elsewhere"), (rig.workspace / "d/f").read_text()) == ({}, "x\n")


@posix
async def test_a_rollback_sets_aside_and_spares_other_calls(rig):
    notes = rig.put("notes", "one")
    async with rig.stage(overlay=False) as staging:
        notes.write_text("own")
        await rig.use(write_file, path="other.txt", content="x")
        [note] = await staging.discard()
    [copy] = rig.undo.store.discarded.glob("*/*")
    assert (notes.read_text(), copy.read_text(), sorted(tree(rig.workspace))) == (
        "one",
        "own",
        ["notes", "other.txt"],
    )
    assert str(copy.parent) in note


@posix
async def test_commands_in_place_take_turns(rig):
    await asyncio.gather(
        *(rig.sh("mkdir busy && sleep 0.05 && rmdir busy && echo >> count", False) for _ in range(3))
    )
    assert (rig.workspace / "count").read_text() == "\n" * 3


@posix
async def test_a_home_inside_the_workspace_is_left_out_of_the_mirror(tmp_path):
    rig = Rig(tmp_path, home=tmp_path / "workspace/home")
    assert rig.stage(overlay=True) is None
    await rig.sh("echo > a", overlay=False)
    assert told(await rig.undo.reverse(rig.end())) == {"a": "reversed"}


def test_a_folder_past_the_limit_gets_no_mirror(rig):
    rig.put("big", "x" * 2_000_000)
    assert rig.stage(overlay=False)
    rig.limit(megabytes=1)
    assert rig.stage(overlay=False) is None


KILLED = """
import asyncio, os, sys
from pathlib import Path
from gillie.core.labels import UNTRUSTED
from gillie.hands.files.writing import write_file
from gillie.sentinel.undo.snapshot import Snapshot
from tests.support.undoing import Rig

async def main(rig, how, when):
    setattr(Snapshot, when, lambda *_, **__: os._exit(9))
    scene = rig.scene(UNTRUSTED)
    print(rig.run, flush=True)
    if how == "tool":
        await rig.use(write_file, UNTRUSTED, path="notes", content="two")
    async with rig.stage(how == "overlay", call_ref="c", scene=scene) as staging:
        await rig.execute(staging, "printf two > notes")
        await staging.keep("c", scene, UNTRUSTED)

asyncio.run(main(Rig(Path(sys.argv[1])), *sys.argv[2:]))
"""


def kill(rig, how, when):
    command = [sys.executable, "-c", KILLED, rig.workspace.parent, how, when]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[3])
    assert done.returncode == 9, done.stderr
    rig.run = done.stdout.strip()


@pytest.mark.parametrize(
    ("how", "when"),
    [
        ("tool", "record"),
        ("tool", "close"),
        pytest.param("overlay", "record", marks=needs_overlays),
        pytest.param("mirror", "keep", marks=posix),
    ],
)
async def test_a_kill_before_the_record_loses_neither_the_file_nor_its_labels(rig, how, when):
    notes = rig.put("notes", "one")
    kill(rig, how, when)
    assert (notes.read_text(), rig.labels("notes")) == ("two", UNTRUSTED)
    assert told(await rig.undo.reverse(rig.end())) == {"notes": "reversed"}
    assert (notes.read_text(), rig.labels("notes")) == ("one", set())
    assert len(rig.journal.select("type = 'call.changed'")) == 1


@needs_overlays
def test_a_layer_that_a_crash_left_is_cleared(rig):
    notes, store = rig.put("notes", "one"), rig.undo.store
    kill(rig, "overlay", "begin")
    assert store.names(store.open)
    rig.undo.tidy()
    assert (notes.read_text(), store.names(store.open), store.names(store.kept)) == ("one", [], [])
