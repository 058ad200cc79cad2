"""What Gillie itself costs: the first request, start-up, each step, and an idle daemon."""

import contextlib
import itertools
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from bench.report import report
from tests.support.product import Gillie
from tests.support.scripted import Scripted, call

STARTS, STEPS, RUNS, IDLE_SECONDS = 15, 20, 5, 20


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Scripted()) as model:
        installed = [Path(sys.executable).with_name("gillie")]
        with contextlib.closing(Gillie(Path(folder), model.url, program=installed)) as gillie:
            yield gillie, model


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def first_request():
    with scratch() as (gillie, model):
        for text in ("hi", "and again"):
            gillie.json("ask", text)
        first, second = model.requests
    prefixes = [compact([request["tools"], request["messages"][:2]]) for request in (first, second)]
    yield "request for “hi”, characters", len(compact(first["messages"]) + compact(first["tools"])), 6_500
    yield (
        "characters by which the prefix differs next turn",
        sum(a != b for a, b in itertools.zip_longest(*prefixes)),
        0,
    )


def start_up():
    """From starting the process to the request's arrival, each time in a home that does not exist yet."""
    seconds = []
    for _ in range(STARTS):
        with scratch() as (gillie, model):
            started = time.perf_counter()
            gillie.json("ask", "hi")
            seconds.append(model.arrived[0] - started)
    yield "start to first model request, median s", statistics.median(seconds), 0.5


def steps():
    """From the last byte of a reply to the arrival of the next request, over runs of twenty file reads."""
    gaps = []
    for _ in range(RUNS):
        with scratch() as (gillie, model):
            for number in range(STEPS):
                (gillie.workspace / f"{number}.txt").write_text(f"Line {number} of a short note.\n" * 20)
                model.say(call("read_file", path=f"{number}.txt"))
            assert [each["outcome"] for each in gillie.json("ask", "read them")["receipts"]] == [
                "done"
            ] * STEPS
            gaps += [1000 * (b - a) for a, b in zip(model.answered[:-1], model.arrived[1:], strict=True)]
    yield "reply to next request, median ms", statistics.median(gaps), 5
    yield "the same, 95th percentile", statistics.quantiles(gaps, n=20)[-1], None


def idle():
    with scratch() as (gillie, model):
        daemon = gillie.serve()
        process = psutil.Process(daemon.process.pid)
        yield "idle daemon, PSS MiB", pss(process), 60

        gillie.json("secret", "set", "KEY", "--host", "example.com", stdin="a stored key")
        (gillie.workspace / "note.txt").write_bytes("周五下午三点去看牙医，别忘了带医保卡。".encode("gbk"))
        model.say(call("read_file", path="note.txt"), call("write_file", path="copy.txt", content="x"))
        daemon.http.get("/").raise_for_status()
        assert daemon.settled(daemon.send("copy the note"))["status"] == "done"
        requests, before = len(model.requests), sum(process.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        yield "the same after a run with tools and the vault", pss(process), 60
        yield "idle daemon, % of a core", 100 * (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS, None
        yield "model calls while idle", len(model.requests) - requests, 0


def pss(process):
    time.sleep(2)
    return sum(each.memory_full_info().pss for each in (process, *process.children(recursive=True))) / 2**20


if __name__ == "__main__":
    report(itertools.chain(first_request(), start_up(), steps(), idle()))
