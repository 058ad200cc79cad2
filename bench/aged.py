"""A home of ten years beside a new one and one of a month: python -m bench.aged [FOLDER].

The homes are built once and kept in FOLDER. They take turns, so that other work slows all alike.
"""

import asyncio
import contextlib
import random
import shutil
import statistics
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import httpx2
import psutil

from bench.report import report
from gillie.app import App
from gillie.core.events import MAIN, ContextCleared
from gillie.desk import memory
from gillie.server.site import site
from gillie.server.tokens import read_token
from tests.support.aging import PAGES, age, words
from tests.support.kernel import Kernel
from tests.support.product import Gillie, scratch_environment
from tests.support.scripted import Scripted, call

DAYS = {"new": 0, "young": 31, "old": 3_653}
TARGET = 1.5
STARTS, LOOKS = 7, 15


async def build(folder, days):
    """A build that was cut short begins again, and so does the new home."""
    if not (days and (folder / "built").exists()):
        shutil.rmtree(folder, ignore_errors=True)
        async with App(scratch_environment(folder)) as app:
            age(app, days, time.time())
        (folder / "built").touch()


def compared(name, *homes):
    """Each is a list of wall and processor times."""
    for index, clock in enumerate(("wall", "processor")):
        new, young, old = (1000 * statistics.median(each[index] for each in times) for times in homes)
        yield f"{name}, {clock}: {young:,.1f} ms, then {old:,.1f}", old / young, TARGET
        yield f"  against the new one's {new:,.1f} ms", old / new, TARGET


def start_up(folder, model):
    """From starting the daemon until it listens and has answered, which is after its first round."""
    times = {name: [] for name in DAYS}
    for name in [*DAYS] * (STARTS + 1):
        with contextlib.closing(Gillie(folder / name, model.url)) as gillie:
            started, process = time.perf_counter(), gillie.start("serve", "--port", 0)
            address = "http://" + process.stdout.readline().partition("http://")[2].split()[0]
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}/api/health").close()
            times[name].append(
                (time.perf_counter() - started, sum(psutil.Process(process.pid).cpu_times()[:2]))
            )
    return compared("start-up", *(each[1:] for each in times.values()))


async def side_by_side(name, work, homes, before=lambda home: None):
    times = [[] for _ in homes]
    for number in range(LOOKS + 1):
        for home, taken in zip(homes, times, strict=True):
            before(home)
            wall, processor = time.perf_counter(), time.thread_time()
            await work(home, number)
            taken.append((time.perf_counter() - wall, time.thread_time() - processor))
    first = 1000 * times[-1][0][1]
    return [
        *compared(name, *(each[1:] for each in times)),
        ("  the old one's first, processor ms", first, None),
    ]


def turn(script):
    seed = random.random()  # or a kept home would know all that it is told

    async def ask(kernel, number):
        chance = random.Random(seed + number)
        outcome = await kernel.ask(words(chance, 15), *script(chance), words(chance, 40))
        assert outcome["status"] == "done", outcome
        assert all(each["outcome"] in ("done", "verified") for each in outcome["receipts"]), outcome

    return ask


def page(routes):
    async def load(client, number):
        for route in routes:
            (await client.get(f"/api/{route}")).raise_for_status()

    return load


def change(app):
    """A fact comes and goes, so that what is kept is out of date and the home does not grow."""
    fact = memory.add(app, words(random.Random(), 8), "app", "people/person-1.md")
    app.memory.facts.remove(fact["id"], "app")


async def in_use(folder, model):
    """In this process, where the processor time of each can be told apart."""
    async with contextlib.AsyncExitStack() as stack:
        kernels, clients = [Kernel(folder / name, model) for name in DAYS], []
        for kernel in kernels:
            stack.push_async_callback(kernel.close)
            kernel.put("note.txt")
            client = httpx2.AsyncClient(
                transport=httpx2.ASGITransport(site(kernel.app)),
                base_url="http://127.0.0.1",
                headers={"Authorization": f"Bearer {read_token(kernel.app.home)}"},
            )
            clients.append(await stack.enter_async_context(client))
        found = [
            (f"events in the {name} home", k.app.journal.head(), None)
            for name, k in zip(DAYS, kernels, strict=True)
        ]
        for name, routes in PAGES.items():
            found += await side_by_side(name, page(routes), clients)
        apps = {client: kernel.app for client, kernel in zip(clients, kernels, strict=True)}
        for name in ("Today", "Library", "A note"):
            found += await side_by_side(
                f"{name} after a change", page(PAGES[name]), clients, lambda client: change(apps[client])
            )
        for name, script in {
            "a turn": lambda chance: [call("read_file", path="note.txt")],
            "a turn that remembers": lambda chance: [call("remember", text=words(chance, 8))],
            "a turn that recalls": lambda chance: [call("recall", query=words(chance, 3))],
        }.items():
            for kernel in kernels:  # or the turns of earlier runs would weigh on all homes alike
                kernel.app.journal.append(ContextCleared(everything=True), conversation=MAIN)
            found += await side_by_side(name, turn(script), kernels)
    return found


def figures(folder):
    for name, days in DAYS.items():
        asyncio.run(build(folder / name, days))
    with contextlib.closing(Scripted()) as model:
        yield from asyncio.run(in_use(folder, model))
        yield from start_up(folder, model)
    yield "load average", psutil.getloadavg()[0], None


if __name__ == "__main__":
    report(
        figures(Path(sys.argv[1] if sys.argv[1:] else Path(tempfile.gettempdir(), "gillie-aged")).resolve())
    )
