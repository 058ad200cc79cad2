"""The real relay process: its memory when idle, and its memory and delay with 2,000 devices connected.

Each device holds a signed long poll on a connection of its own. The load speaks HTTP by hand, since it
shares the machine with the relay. With --postgres there are two instances on one database, each account has
devices at both, and memory and processor time are those of the two together, without the database.
"""

import asyncio
import contextlib
import json
import os
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import psutil

from bench.report import report
from gillie.wire import sealing
from gillie.wire.relay import Relay
from scripts.engines import Postgres
from tests.support.relay import Member, running_relay

ACCOUNTS, DEVICES_EACH = 500, 4
A_SECOND, SECONDS, LETTER_BYTES = 100, 60, 1000
WAIT = 25  # seconds of a poll, so that polls also run out and are renewed meanwhile


class Line:
    async def open(self, port):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        return self

    async def ask(self, member, what, **fields):
        body, now, path = json.dumps(fields).encode(), int(time.time()), f"/v1/{what}"
        signature = sealing.sign(
            member.key, "request", sealing.request_text("POST", path, member.seat, now, body)
        )
        head = (
            f"POST {path} HTTP/1.1\r\nHost: relay\r\nContent-Length: {len(body)}\r\n"
            f"Authorization: Gillie {member.seat}.{now}.{sealing.text(signature)}\r\n\r\n"
        )
        self.writer.write(head.encode() + body)
        answer = await self.reader.readuntil(b"\r\n\r\n")
        assert answer.startswith(b"HTTP/1.1 200"), answer
        size = int(answer.partition(b"content-length: ")[2].partition(b"\r")[0])
        return json.loads(await self.reader.readexactly(size))


async def listen(port, member, arrived):
    line, done = await Line().open(port), []
    while True:
        letters = (await line.ask(member, "receive", done=done, wait=WAIT))["letters"]
        arrived += [(each["number"], member.seat, time.perf_counter()) for each in letters]
        done = [each["id"] for each in letters]


async def send_steadily(ports, accounts):
    """Gives each letter's number, seat and the time when it was due, so that falling behind counts."""
    chance, free, due, sent = random.Random(1), [], time.perf_counter(), {}

    async def send(number, sender, to):
        line = free.pop() if free else await Line().open(ports[number % len(ports)])
        letter = {"to": to.seat, "number": number, "body": sealing.text(os.urandom(LETTER_BYTES))}
        assert await line.ask(sender, "send", letters=[letter]) == {"results": ["ok"]}
        free.append(line)

    async with asyncio.TaskGroup() as group:
        for number in range(1, A_SECOND * SECONDS + 1):
            due += chance.expovariate(A_SECOND)
            await asyncio.sleep(due - time.perf_counter())
            sender, to = chance.sample(chance.choice(accounts), 2)
            sent[number, to.seat] = due
            group.create_task(send(number, sender, to))
    return sent


def pss(processes):
    return sum(each.memory_full_info().pss for each in processes) / 2**20


async def measure(relays):
    processes, ports = [psutil.Process(each.process.pid) for each in relays], [each.port for each in relays]
    client = Relay(relays[0].url, time.time)
    await asyncio.sleep(2)
    figures = [("Idle, PSS in MiB", pss(processes), 45 if len(relays) == 1 else None)]
    figures.append(
        ("Idle, resident size in MiB", sum(each.memory_info().rss for each in processes) / 2**20, None)
    )
    accounts, arrived, listeners = [], [], []
    for _ in range(ACCOUNTS):
        first = await Member(client).sign_up()
        accounts.append([first, *[await first.add() for _ in range(DEVICES_EACH - 1)]])
    for member in (each for account in accounts for each in account):
        listeners.append(asyncio.create_task(listen(ports[len(listeners) % len(ports)], member, arrived)))
        await asyncio.sleep(WAIT / ACCOUNTS / DEVICES_EACH)
    await asyncio.sleep(1)  # instances tell each other who is online
    online = sum([each["online"] for account in accounts for each in (await account[0].seats()).values()])
    for each in processes:
        each.cpu_percent()
    sending, memory = asyncio.create_task(send_steadily(ports, accounts)), []
    while not sending.done():
        await asyncio.sleep(2)
        memory.append(await asyncio.to_thread(pss, processes))
    sent = sending.result()
    delays = sorted(1000 * (moment - sent[number, seat]) for number, seat, moment in arrived)
    await client.close()
    return [
        *figures,
        ("Devices online", online, None),
        (
            "Devices that were never online, or dropped",
            len(listeners) - online + sum(each.done() for each in listeners),
            0,
        ),
        (
            "Letters lost or doubled",
            len(sent.keys() - {each[:2] for each in arrived}) + max(0, len(arrived) - len(sent)),
            0,
        ),
        ("Under load, highest PSS in MiB", max(memory), 300),
        (f"Delivery of {A_SECOND} letters a second, median in ms", delays[len(delays) // 2], None),
        ("The same at the 99th percentile", delays[len(delays) * 99 // 100], 100),
        ("The slowest", delays[-1], None),
        ("The relay's share of a core, in percent", sum(each.cpu_percent() for each in processes), None),
    ]


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with contextlib.ExitStack() as stack:
        folder, envs = Path(stack.enter_context(tempfile.TemporaryDirectory())), [{}]
        if "--postgres" in sys.argv:
            postgres = stack.enter_context(contextlib.closing(Postgres())).start()
            envs = [{"GILLIE_RELAY_DATABASE": postgres.new_database()}] * 2
        # All devices pair from one address.
        running = [stack.enter_context(running_relay(folder, "--address-rate", 0, env=each)) for each in envs]
        measured = asyncio.run(measure(running))
    report(measured)
