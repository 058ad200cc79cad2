"""Undo without the gate around it: real tools, real commands and real bubblewrap in a scratch home."""

import asyncio
import contextlib
import functools
import os
import stat
import subprocess
import time

import pytest

from gillie.core.actions import Decision, Outcome, Verdict
from gillie.core.events import Intent, Receipt, RunEnded, RunStarted
from gillie.core.gate import Scene
from gillie.core.handles import Context
from gillie.core.labels import NO_LABELS
from gillie.core.records import new_id
from gillie.core.settings import Settings, UndoSettings
from gillie.home.folder import Home
from gillie.journal.store import Journal
from gillie.sentinel.folders import RealFolders
from gillie.sentinel.undo import PROJECTION, Undo

ALLOWED = Verdict(decision=Decision.ALLOW, rule="test", reason="", policy="")


@functools.cache
def has_overlays():
    with contextlib.suppress(OSError):
        return b"--overlay" in subprocess.run(["bwrap", "--help"], capture_output=True).stdout
    return False


needs_overlays = pytest.mark.skipif(not has_overlays(), reason="needs bubblewrap with --overlay")
posix = pytest.mark.skipif(os.name != "posix", reason="needs sh")
both = pytest.mark.parametrize(
    "overlay",
    [pytest.param(True, id="overlay", marks=needs_overlays), pytest.param(False, id="mirror", marks=posix)],
)


def tree(root, times=True):
    """All that undo promises to give back."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (os.path.join(folder, name) for name in folders + files):  # noqa: PTH118
            status, name = os.lstat(path), os.path.relpath(path, root)
            if stat.S_ISLNK(status.st_mode):
                found[name] = os.readlink(path)  # noqa: PTH115
            elif stat.S_ISREG(status.st_mode):
                with open(path, "rb") as file:  # noqa: PTH123
                    found[name] = (status.st_mode, file.read(), times and status.st_mtime_ns)
            else:
                found[name] = status.st_mode
    return found


def told(steps):
    return {step.target: step.outcome for step in steps}


class _Folders(RealFolders):
    def guarded(self, path, *, changed=False):
        return False


class Rig:
    def __init__(self, folder, home=None):
        self.workspace = folder.resolve() / "workspace"
        self.workspace.mkdir(parents=True, exist_ok=True)
        self.home = Home.open({"GILLIE_HOME": str(home or folder / "home")})
        self.folders = _Folders(self.workspace, [self.home.root])
        self.settings, self.skipped, self.run = Settings(), 0, ""
        self.journal = Journal(self.home, [PROJECTION], lambda: time.time() + self.skipped)
        self.undo = Undo(self.journal, self.folders, lambda: self.settings)

    def limit(self, **limits):
        self.settings = Settings(undo=UndoSettings(**limits))

    def put(self, name, text="text"):
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def labels(self, name):
        return self.undo.labels_of(self.workspace / name)

    def record(self, payload, *more, **options):
        return self.journal.append(payload, *more, **options, conversation="main", run=self.run)

    def scene(self, labels=NO_LABELS):
        if not self.run:
            self.run = new_id()
            self.record(RunStarted())
        return Scene("main", self.run, "", labels, (), (), (), False, self.record)

    def end(self):
        self.record(RunEnded(status="done"))
        run, self.run = self.run, ""
        return run

    def context(self, conversation="main", key=""):
        return Context(self.folders, None, None, conversation, key)

    def describe(self, tool, **arguments):
        action = tool.describe(self.context(), **arguments)
        action = action.model_copy(update={"tool": tool.name, "arguments": arguments})
        return action.model_copy(update={"undoable": self.undo.covers(action)})

    def called(self, action, outcome=Outcome.DONE, call="", **more):
        call = call or new_id()
        self.scene()
        self.record(Intent(call=call, action=action, verdict=ALLOWED))
        self.record(
            Receipt(call=call, tool=action.tool, outcome=outcome, summary="", text="", changed=True, **more)
        )

    async def use(self, tool, labels=NO_LABELS, **arguments):
        action, call = self.describe(tool, **arguments), new_id()
        async with self.undo.around(action, call, self.scene(labels)):
            tool.function(self.context(key=call), **arguments)
        self.called(action, call=call)

    def stage(self, overlay, **options):
        return self.undo.stage([self.workspace], overlay=overlay, **options)

    async def execute(self, staging, command):
        layers = [
            part
            for o in staging.overlays
            for part in ("--overlay-src", o.lower, "--overlay", o.upper, o.work, o.lower)
        ]
        box = ["bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", *layers]
        start = [*box, "--chdir", self.workspace] if layers else []
        process = await asyncio.create_subprocess_exec(*start, "sh", "-c", command, cwd=self.workspace)
        assert await process.wait() == 0, command

    async def sh(self, command, overlay, labels=NO_LABELS):
        async with self.stage(overlay) as staging:
            await self.execute(staging, command)
            return await staging.keep(new_id(), self.scene(), labels)
