"""Whether the daemon grows with use: python -m bench.soak [TURNS]."""

import random
import sys
import time

import psutil

from bench.overhead import scratch
from bench.report import report
from tests.support.aging import words
from tests.support.scripted import call

LOOKS = 10  # the first comes after the warm-up
WINDOW = 16_000  # tokens, so that there are many summaries


def script(number, chance):
    """What the model does before it answers. A command is a child process."""
    calls = {
        1: call("read_file", path="note.txt"),
        3: call("write_file", path=f"{number % 7}.txt", content=words(chance, 20)),
        5: call("recall", query=words(chance, 3)),
        17: call("remember", text=words(chance, 8), about=f"Person {number % 37}"),
        19: call("shell", command="echo hello"),
    }
    return [calls[kind]] if (kind := number % 20 if number % 20 > 10 else number % 10) in calls else []


def turn(daemon, stream, number, chance):
    run = daemon.send(f"{number}: {words(chance, 12)}", key=f"soak {number}")
    ended = next(
        line for line in stream if run in line and ('"run.ended"' in line or '"run.waiting"' in line)
    )
    assert '"done"' in ended, ended


def look(process):
    """Resident memory that no file backs, so that other processes and the disk's cache change nothing."""
    time.sleep(2)
    memory = process.memory_info()
    children = process.children(recursive=True)
    return (memory.rss - memory.shared) / 2**20, process.num_fds(), len(children), process.num_threads()


def figures(turns=10_000):
    chance, looks, script_of_turn = random.Random(1), [], []
    with scratch() as (gillie, model):
        (gillie.workspace / "note.txt").write_text(words(chance, 100))
        gillie.env |= {"GILLIE_MODE": "hands-off"}
        gillie.json("config", "set", "models.window", WINDOW)
        model.otherwise = lambda request: (
            script_of_turn.pop() if script_of_turn and request.get("tools") else words(chance, 30)
        )
        daemon = gillie.serve()
        process = psutil.Process(daemon.process.pid)
        with daemon.http.stream("GET", "/api/stream", timeout=300) as response:
            stream = response.iter_lines()
            for number in range(1, turns + 1):
                script_of_turn[:] = script(number, chance)
                turn(daemon, stream, number, chance)
                for kept in (model.requests, model.headers):
                    kept.clear()
                if number % (turns // LOOKS) == 0:
                    looks.append(look(process))
                    yield f"after {number:,} turns: memory, MiB", looks[-1][0], None
        yield "processor time of a turn, ms", 1000 * sum(process.cpu_times()[:2]) / turns, None
        outcomes = {each["outcome"] for run in daemon.get("/api/runs?limit=40") for each in run["receipts"]}
        assert outcomes == {"done", "verified"}, outcomes
    for name, first, last in zip(
        ("memory, MiB", "descriptors", "children", "threads"), looks[0], looks[-1], strict=True
    ):
        yield f"{name}: after the warm-up", first, None
        yield "  growth from then to the end", last - first, 0


if __name__ == "__main__":
    report(figures(*map(int, sys.argv[1:])))
