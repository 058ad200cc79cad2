"""Whatever tools and commands do, undo gives back the very same tree."""

import contextlib
import random
import subprocess

import pytest

from gillie.core.errors import ToolError
from gillie.core.labels import UNTRUSTED
from gillie.hands.files.deleting import delete_file
from gillie.hands.files.moving import move_file
from gillie.hands.files.writing import write_file
from tests.support.undoing import Rig, both, needs_overlays, tree

NAMES = ["a", "b", "c", "a/a", "a/b", "a-b", "b/a", "b/b", "a/a/c", "c/%0041", "c/ü x"]
COMMANDS = [
    "echo {n} > '{p}'",
    "echo {n} >> '{p}'",
    "rm -rf '{p}'",
    "mkdir -p '{p}'",
    "rm -rf '{p}'; mkdir -p '{p}'; echo {n} > '{p}/b'",
    "rm -rf '{p}'; echo {n} > '{p}'",
    "mv '{p}' '{q}'",
    "cp -pR '{p}' copy; mv copy '{q}'; rm -rf copy",
    "chmod 7{n}0 '{p}'",
    "rm -rf '{p}'; ln -s 'nowhere{n}/x' '{p}'",
    "touch '{p}'",
]


def fill(rig):
    for name in ("a/a/c", "a/b", "b/a", "c/%0041", "a-b"):
        rig.put(name, name)
    (rig.workspace / "b/b").symlink_to("../a")


def script(dice):
    def one():
        return dice.choice(COMMANDS).format(p=dice.choice(NAMES), q=dice.choice(NAMES), n=dice.randrange(8))

    return f"({'; '.join(one() for _ in range(dice.randint(1, 4)))}) 2>/dev/null; true"


async def act(rig, dice, overlay):
    path, other = dice.choice(NAMES), dice.choice(NAMES)
    with contextlib.suppress(ToolError):
        match dice.randrange(6):
            case 0:
                await rig.use(write_file, UNTRUSTED, path=path, content=other, append=dice.random() < 0.5)
            case 1:
                await rig.use(delete_file, UNTRUSTED, path=path)
            case 2:
                await rig.use(move_file, UNTRUSTED, source=path, destination=other, replace=True)
            case _:
                await rig.sh(script(dice), overlay, UNTRUSTED)


async def round_trip(rig, seed, overlay):
    dice, runs = random.Random(seed), []
    fill(rig)
    for _ in range(2):
        before = tree(rig.workspace), [rig.labels(name) for name in NAMES]
        await rig.use(write_file, path=f"run{len(runs)}", content="")
        for _ in range(8):
            await act(rig, dice, overlay)
        runs.append((rig.end(), before))
    for run, before in reversed(runs):
        assert {step.outcome for step in await rig.undo.reverse(run)} == {"reversed"}
        assert (tree(rig.workspace), [rig.labels(name) for name in NAMES]) == before
        assert await rig.undo.reverse(run) == []
    assert not rig.undo.store.rescued.exists()


@both
@pytest.mark.parametrize("seed", range(10))
async def test_random_runs_are_reversed_with_their_labels(rig, seed, overlay):
    await round_trip(rig, seed, overlay)


@both
async def test_the_home_may_be_on_another_disk(tmp_path, other_disk, overlay):
    await round_trip(Rig(other_disk, home=tmp_path / "home"), 99, overlay)


@needs_overlays
@pytest.mark.parametrize("seed", range(6))
async def test_an_applied_layer_is_what_the_command_does_in_place(rig, tmp_path, seed):
    plain, dice = Rig(tmp_path / "plain"), random.Random(seed)
    fill(rig)
    fill(plain)
    for command in (script(dice) for _ in range(10)):
        await rig.sh(command, overlay=True)
        subprocess.run(command, shell=True, cwd=plain.workspace, check=True)
        assert tree(rig.workspace, times=False) == tree(plain.workspace, times=False), command


@both
@pytest.mark.parametrize("seed", range(4))
async def test_a_discarded_command_leaves_nothing(rig, seed, overlay):
    fill(rig)
    before, dice = tree(rig.workspace), random.Random(seed)
    for _ in range(5):
        async with rig.stage(overlay) as staging:
            await rig.execute(staging, f"echo new > new; {script(dice)}")
            assert await staging.changes()
        assert tree(rig.workspace) == before
    assert not rig.undo.store.names(rig.undo.store.open) + rig.undo.store.names(rig.undo.store.kept)
