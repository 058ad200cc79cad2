"""Undoing a run's work in git must not break what the owner did there afterwards."""

import shutil
import subprocess
import time

import pytest

from tests.support.undoing import both, told, tree

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def commit(name):
    author = "-c user.name=Ann -c user.email=ann@example.com -c commit.gpgsign=false"
    return f"echo {name} > {name} && git add {name} && git {author} commit -qm {name}"


def own(folder, command):
    time.sleep(0.02)  # files get their times from a coarser clock than events
    return subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True, text=True).stdout


def history(folder):
    return own(folder, "git fsck --no-dangling && git log --format=%s").split()


@both
async def test_commits_that_nobody_built_on_are_taken_back_run_by_run(rig, overlay):
    own(rig.workspace, f"git init -q && {commit('first')}")
    before, runs = tree(rig.workspace), []
    for name in ("second", "third"):
        await rig.sh(commit(name), overlay)
        await rig.sh("git status -s", overlay)
        runs.append(rig.end())
    for run in reversed(runs):
        assert set(told(await rig.undo.reverse(run)).values()) == {"reversed"}
    assert tree(rig.workspace) == before


@both
@pytest.mark.parametrize("later", [commit("own"), "git branch own", "git add own"])
async def test_a_repository_that_was_used_since_is_left_whole(rig, overlay, later):
    own(rig.workspace, f"git init -q && {commit('first')} && echo > own")
    await rig.sh(commit("second"), overlay)
    run = rig.end()
    own(rig.workspace, later)
    repository = tree(rig.workspace / ".git")
    assert told(await rig.undo.reverse(run)) == {".git": "conflict", "second": "reversed"}
    assert tree(rig.workspace / ".git") == repository


@both
async def test_overwriting_takes_the_commit_back_and_spares_what_a_later_branch_needs(rig, overlay):
    own(rig.workspace, f"git init -q && {commit('first')}")
    await rig.sh(commit("second"), overlay)
    run = rig.end()
    own(rig.workspace, f"{commit('own')} && git branch later")
    assert set(told(await rig.undo.reverse(run, overwrite=True)).values()) == {"reversed"}
    assert (history(rig.workspace), rig.undo.state(run)) == (["first"], "done")
    assert own(rig.workspace, "git log --format=%s later").split() == ["own", "second", "first"]


@both
async def test_overwriting_sets_a_repository_that_the_run_made_aside_whole(rig, overlay):
    await rig.sh(f"git init -q new && cd new && {commit('first')}", overlay)
    run = rig.end()
    own(rig.workspace / "new", f"{commit('own')} && rm own")
    assert told(await rig.undo.reverse(run)) == {"new/.git": "conflict", "new/first": "reversed"}
    await rig.undo.reverse(run, overwrite=True)
    [rescued] = rig.undo.store.rescued.glob("*/new")
    assert (history(rescued), tree(rig.workspace)) == (["own", "first"], {})
