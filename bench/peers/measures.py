"""The five figures of one agent. Each look at it has a home of its own."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from bench.overhead import compact, pss
from tests.support.scripted import Scripted

STEPS, SETTLING_SECONDS = 20, 28  # and two more in `pss`


class Scratch:
    def __init__(self, agent, home, model):
        self.agent, self.model, self.workspace = agent, model, home / "workspace"
        self.workspace.mkdir()
        basics = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self._environment = basics | agent.configure(home, model.url)
        self._log = home / "output.txt"

    @contextlib.contextmanager
    def started(self, arguments):
        with self._log.open("w") as log:
            process = subprocess.Popen(
                [self.agent.command(), *arguments],
                env=self._environment,
                cwd=self.workspace,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def ask(self, text):
        """The places of its turns among the requests. One without tools is for a title or the like."""
        before = len(self.model.requests)
        with self.started(self.agent.ask(text)) as process:
            process.wait(600)
        turns = [n for n, request in enumerate(self.model.requests) if n >= before and request.get("tools")]
        assert turns, self.failure("asked no model")
        return turns

    def failure(self, what):
        return f"{self.agent.name} {what}:\n{self._log.read_text()[-2000:]}"


@contextlib.contextmanager
def scratch(agent):
    with tempfile.TemporaryDirectory() as home, contextlib.closing(Scripted()) as model:
        yield Scratch(agent, Path(home), model)


def first_request(agent):
    """Its characters, and the seconds from the start of the process until it arrives."""
    with scratch(agent) as place:
        started = time.perf_counter()
        first = place.ask("hi")[0]
        request = place.model.requests[first]
        size = len(compact(request["messages"]) + compact(request["tools"]))
        return size, place.model.arrived[first] - started


def steps(agent):
    """The milliseconds from each reply that reads a file to the arrival of the next request."""
    with scratch(agent) as place:
        model, paths = place.model, [place.workspace / f"{number}.txt" for number in range(STEPS)]
        for number, path in enumerate(paths):
            path.write_text(f"Line {number} of a short note.\n" * 20)
        reads = map(agent.read, paths)
        model.otherwise = lambda request: next(reads, "OK.") if request.get("tools") else "OK."
        turns = place.ask("read them")[: STEPS + 1]
        seen = json.dumps(model.requests[turns[-1]])
        assert all(f"Line {n} of" in seen for n in range(STEPS)), place.failure("did not read every file")
        return [1000 * (model.arrived[b] - model.answered[a]) for a, b in itertools.pairwise(turns)]


def idle(agent):
    """MiB of PSS, with its children. No other agent runs meanwhile, to share its libraries."""
    with scratch(agent) as place, place.started(agent.serve) as process:
        time.sleep(SETTLING_SECONDS)
        assert process.poll() is None, place.failure("did not keep running")
        return pss(psutil.Process(process.pid))


def installed(agent):
    """MiB of files, without bytecode."""
    files = (path for path in agent.files().rglob("*") if path.is_file() and not path.is_symlink())
    return sum(path.stat().st_size for path in files if path.suffix != ".pyc") / 2**20
