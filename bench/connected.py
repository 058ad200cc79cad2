"""The idle daemon's memory with mail, a calendar, the relay and one chat app connected.

Its argument is the kind of chat app. Mail is Dovecot's, the calendar is Radicale's, and the relay is real.
"""

import compileall
import contextlib
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import psutil

import gillie as package
from bench.report import report
from tests.channels.peers import PEERS
from tests.support.calendars import vcalendar, vevent
from tests.support.mail import PASSWORD, Dovecot, Mailbox, letter
from tests.support.product import Gillie, eventually
from tests.support.radicale import Radicale
from tests.support.relay import running_relay
from tests.support.scripted import Scripted, call
from tests.support.synapse import Synapse

MAILS, EVENTS = 200, 30
SETTLE_SECONDS, IDLE_SECONDS = 45, 15  # the first backup and health check fall in the former
TARGET = 80


def chat_service(kind, folder, stack):
    """A peer of the contract tests, which asks for its servers as it would ask pytest."""

    def synapse(name):
        (folder / name).mkdir()
        stack.callback((server := Synapse(folder / name)).stop)
        return server.start()

    [peer] = [each for each in PEERS if each.kind == kind]
    return peer(SimpleNamespace(getfixturevalue=synapse, addfinalizer=stack.callback))


def add_sources(gillie, folder, stack):
    box = Mailbox(stack.enter_context(contextlib.closing(Dovecot())))
    box.add(*(letter(f"Note {number}", "A few words. " * 50) for number in range(MAILS)))
    gillie.json("source", "add", "mail", box.url.replace("@", f":{PASSWORD}@"))
    calendar = stack.enter_context(Radicale(folder / "radicale"))
    calendar.make("work")
    for number in range(EVENTS):
        day = f"{datetime.now(UTC) + timedelta(number):%Y%m%d}"
        calendar.put(
            f"work/{number}.ics", vcalendar(vevent(f"Talk {number}", f"{day}T090000", f"{day}T100000"))
        )
    gillie.json("source", "add", "calendar", calendar.login)
    return box


def idle(name, daemon):
    """The highest of a look each second, over the daemon and all its children."""
    process, looks = psutil.Process(daemon.process.pid), []
    before = sum(process.cpu_times()[:2])
    for _ in range(IDLE_SECONDS):
        time.sleep(1)
        with contextlib.suppress(psutil.NoSuchProcess):
            looks.append([each.memory_full_info() for each in (process, *process.children(recursive=True))])
    yield f"{name}, PSS MiB", max(sum(each.pss for each in look) for look in looks) / 2**20, TARGET
    yield "  RSS MiB", max(sum(each.rss for each in look) for look in looks) / 2**20, None
    yield (
        "  of which no file backs, MiB",
        max(sum(e.rss - e.shared for e in look) for look in looks) / 2**20,
        None,
    )
    yield "  processes", max(map(len, looks)), None
    yield "  % of a core", 100 * (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS, None
    assert [each["state"] for each in daemon.get("/api/sources")] == ["fresh", "fresh"]
    assert [each["state"] for each in daemon.get("/api/channels")] == ["ok"]
    devices = daemon.get("/api/devices")
    assert (devices["paired"], devices["trouble"]) == (True, "")


def figures(kind="telegram"):
    compileall.compile_dir(Path(package.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        folder = Path(scratch)
        model = stack.enter_context(contextlib.closing(Scripted()))
        relay, peer = stack.enter_context(running_relay(folder / "relay")), chat_service(kind, folder, stack)
        gillie, other = (
            stack.enter_context(contextlib.closing(Gillie(folder / name, model.url))) for name in "ab"
        )

        def hears(words):
            eventually(lambda: any(words in each.text for each in peer.seen()), 90)

        box = add_sources(gillie, folder, stack)
        other.json(
            "device", "join", gillie.json("device", "invite", "--relay", relay.url)["code"], "--name", "b"
        )
        daemon = gillie.serve()
        added = daemon.http.post("/api/channels", json={"kind": kind, "values": peer.values})
        peer.write(added.raise_for_status().json()["code"])
        hears("Paired")
        time.sleep(SETTLE_SECONDS)
        yield from idle("idle", daemon)

        box.add(letter("A new one"))
        model.say(call("write_file", path="note.txt", content="Milk"), "**Written.**")
        peer.write("Note that we need milk")
        hears("Verified")
        daemon.get("/api/today")
        time.sleep(IDLE_SECONDS)
        yield from idle("after a mail, a request by chat and a brief", daemon)


if __name__ == "__main__":
    report(figures(*sys.argv[1:]))
