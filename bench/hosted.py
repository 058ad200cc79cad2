"""1,000 hosted homes with 50 active at once, on one worker and on two: turns a second, waking, and memory.

PostgreSQL (on the disk, flushing), Temporal, the relay, the scripted model and this load share the machine.
Every home has an account at the relay and a timer in Temporal, and every turn wakes a sleeping home.

python -m bench.hosted [HOMES]
"""

import asyncio
import contextlib
import json
import random
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from bench.report import report
from scripts.engines import Postgres, Temporal
from tests.support.hosting import Hosting
from tests.support.scripted import Say, call

AT_ONCE, TURNS, WAKINGS = 50, 400, 40


class Load:
    def __init__(self, host):
        self.host, self.homes, self.random = host, [], random.Random(1)
        self._loop, self._waiting, self._turns = asyncio.get_running_loop(), {}, 0
        self.hold = None
        host.model.otherwise = self._reply

    def _reply(self, request):
        self.host.model.requests.clear()
        last = request["messages"][-1]
        if last["role"] == "tool":
            return "It is set."
        number = int(re.findall(r"Turn (\d+)", json.dumps(last))[-1])
        self._loop.call_soon_threadsafe(self._waiting[number].set)
        if "remind" in str(last).lower():
            return call("remind", when="in 20 days", text="water the plants")
        return Say("Here is my answer.", hold=self.hold)

    async def turn(self, home, text="How are you?"):
        """The seconds until its model is asked."""
        self._turns += 1
        self._waiting[self._turns] = asked = asyncio.Event()
        began = time.perf_counter()
        self.host.homes.post(home, "say", text=f"Turn {self._turns}. {text}", by="bench")
        async with asyncio.timeout(300):
            await asked.wait()
        return time.perf_counter() - began

    async def together(self, homes, text="How are you?"):
        """With 50 under way, until all of them sleep again."""
        room = asyncio.Semaphore(AT_ONCE)

        async def one(home):
            async with room:
                await self.turn(home, text)

        await asyncio.gather(*map(one, homes))
        await self.asleep()

    async def add(self, count):
        for start in range(0, count, AT_ONCE):
            homes = [self.host.homes.create() for _ in range(min(AT_ONCE, count - start))]
            for home in homes:
                self.host.homes.post(home, "found")
            await self.together(homes, "Remind me of the plants.")
            self.homes += homes

    async def asleep(self):
        async with asyncio.timeout(300):
            while not self.host.is_asleep():
                await asyncio.sleep(0.1)

    def some(self, count):
        return self.random.sample(self.homes, min(count, len(self.homes)))

    def done(self):
        return self.host.database.value("SELECT sum(calls) FROM hosted.usage")


def memory(*services):
    return sum(psutil.Process(each.process.pid).memory_info().rss for each in services) / 2**20


def processor(service):
    """With its children, also those that have ended."""
    top = psutil.Process(service.process.pid)
    return sum(sum(each.cpu_times()[:4]) for each in (top, *top.children(recursive=True)))


async def throughput(load, workers, engines, name):
    homes, parts = load.some(TURNS), {"the workers": workers, **engines}
    used = {part: sum(map(processor, each)) for part, each in parts.items()}
    before, began = load.done(), time.perf_counter()
    await load.together(homes)
    seconds = time.perf_counter() - began
    assert load.done() - before == len(homes), "a turn was lost or repeated"
    yield f"{name}: turns a second", len(homes) / seconds
    for part, each in parts.items():
        spent = sum(map(processor, each)) - used[part]
        yield f"{name}: processor ms a turn, in {part}", spent / len(homes) * 1000


async def waking(load, name, caches):
    for source in ("a cached copy", "a snapshot"):
        times = []
        for home in load.some(WAKINGS):
            for kept in caches.glob(f"*/kept/{home}") if source == "a snapshot" else ():
                shutil.rmtree(kept)
            times.append(await load.turn(home) * 1000)
            await load.asleep()
        yield f"{name}: waking from {source}, median ms", statistics.median(times)
        yield f"{name}: waking from {source}, slowest ms", max(times)


async def all_open(load, workers, name):
    load.hold = threading.Event()
    await asyncio.gather(*map(load.turn, load.some(AT_ONCE)))
    assert sum(each.metric("gillie_worker_open_homes") for each in workers) == AT_ONCE
    yield f"{name}: MiB with {AT_ONCE} homes open", memory(*workers)
    load.hold.set()
    await load.asleep()


async def measure(host, count, postgres, temporal):
    load, caches = Load(host), host.folder / "cache"
    engines = {"Temporal": [temporal], "PostgreSQL": [postgres], "the relay": [host.relay]}
    options = {"patience": 60, "cache": "shared"}  # as on one machine
    workers = [host.worker(**options)]
    yield "A new worker: MiB", memory(*workers)
    await load.add(count // 5)
    yield f"One worker: MiB after making {len(load.homes):,} homes", memory(*workers)
    await load.add(count - len(load.homes))
    yield f"One worker: MiB after making {count:,} homes", memory(*workers)
    size = host.database.value("SELECT pg_database_size(current_database())")
    yield "PostgreSQL: kB a home", size / count / 1000

    for name in ("One worker", "Two workers"):
        if name == "Two workers":
            workers.append(host.worker(**options))
            await asyncio.sleep(10)
            yield f"A new worker beside {count:,} sleeping homes: MiB", memory(workers[-1])
        for figures in (
            throughput(load, workers, engines, name),
            waking(load, name, caches),
            all_open(load, workers, name),
        ):
            async for figure in figures:
                yield figure


async def main(count):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = Postgres(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        temporal = Temporal(folder / "temporal")
        for engine in (postgres, temporal):
            stack.callback(engine.close)
            engine.start()
        host = stack.enter_context(contextlib.closing(Hosting(folder / "host", postgres.url(), temporal)))
        return [(*figure, None) async for figure in measure(host, count, postgres, temporal)]


if __name__ == "__main__":
    report(asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 1_000)))
