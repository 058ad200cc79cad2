"""What the sandbox and its snapshot add to a command, in a workspace of 10,000 files."""

import asyncio
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import mock

from bench.report import report
from gillie.sentinel.handles import Handles
from tests.support.kernel import Kernel
from tests.support.scripted import Scripted, call

FOLDERS, FILES, COMMANDS = 200, 50, 30


def commands():
    return [f"echo {number} >> {number}/1.txt; echo {number} > new{number}.txt" for number in range(COMMANDS)]


async def measure(folder):
    """From the model's reply to the next request, so the gate, the parser and the journal count too."""
    kernel = Kernel(folder, model := Scripted())
    for number in range(FOLDERS * FILES):
        kernel.put(f"{number // FILES}/{number % FILES}.txt", f"A note, number {number}.\n" * 40)
    done = await kernel.ask("go", *(call("shell", command=command) for command in commands()))
    assert [receipt["outcome"] for receipt in done["receipts"]] == ["done"] * COMMANDS
    steps = [later - earlier for earlier, later in zip(model.answered[:-1], model.arrived[1:], strict=True)]
    bare = []
    for command in commands():
        started = time.perf_counter()
        subprocess.run(["bash", "-c", command], cwd=kernel.workspace, check=True)
        bare.append(time.perf_counter() - started)
    await kernel.close()
    model.close()
    return 1000 * (statistics.median(steps) - statistics.median(bare)), 1000 * steps[0]


def figures(name, most):
    with tempfile.TemporaryDirectory() as folder:
        added, first = asyncio.run(measure(Path(folder).resolve()))
    return [
        (f"{name}: added to a command, median ms", added, most),
        (f"{name}: a home's first command, ms", first, None),
    ]


if __name__ == "__main__":
    overlay = figures("overlay", 100)
    with mock.patch.object(Handles, "overlays", return_value=False):
        report(overlay + figures("mirror", 100))
