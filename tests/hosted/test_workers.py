"""Real workers on real PostgreSQL and Temporal, while one thing after another goes away."""

import asyncio
import threading

import pytest
from temporalio.client import Client

from tests.support.devices import homes_in
from tests.support.hosting import LONG
from tests.support.product import eventually
from tests.support.scripted import Say, call

pytestmark = pytest.mark.timeout(600)

PHRASE = "heliotrope-marmalade-4417"
STEPS = ("--step", "Read it", "--step", "Write it")


def ask(host, home, what, **fields):
    return asyncio.run(host.homes.ask(home, what, **fields))


def names(host, home):
    return {each["name"] for each in ask(host, home, "look")["devices"]}


def pair(host, gillie):
    home = host.homes.create()
    made = gillie.json("device", "invite", "--brain", "--yes", "--relay", host.relay.url, "--name", "laptop")
    ask(host, home, "join", code=made["code"])
    return home


def furnished(host):
    home = host.homes.create()
    ask(host, home, "found")
    eventually(lambda: "sandbox" in names(host, home), LONG)
    return home


def ended(host, home):
    return eventually(lambda: (run := ask(host, home, "look")["runs"][-1])["status"] == "done" and run, LONG)


def add_line(word):
    return call("shell", command=f"echo {word} >> lines.txt")


def results(request):
    return sum(each["role"] == "tool" for each in request["messages"])


def until_asked(host, after):
    """For the request that follows so many results."""
    eventually(lambda: after in map(results, host.model.requests), LONG)


def by_results(*replies):
    """The same answer to the same prompt, since a worker that takes over asks again."""
    return lambda request: replies[results(request)]


def histories(temporal):
    async def fetch():
        client = await Client.connect(temporal.address)
        found = [each async for each in client.list_workflows().map_histories()]
        return b"".join(event.SerializeToString() for each in found for event in each.events)

    return asyncio.run(fetch())


def state(gillie, task):
    gillie.json("sync")
    return gillie.json("task", "show", task)["state"]


def test_a_task_begun_on_a_laptop_finishes_after_the_laptop_goes_away(host, gillie, model, temporal):
    host.sandboxes(), host.worker()
    home, laptop = pair(host, gillie), gillie.serve()
    eventually(
        lambda: {"brain", "sandbox"} < {e["name"] for e in laptop.get("/api/devices")["devices"]}, LONG
    )
    eventually(lambda: "sandbox" in names(host, home), LONG)
    (gillie.workspace / "order.txt").write_text(f"Order {PHRASE}")
    hold, gone = threading.Event(), threading.Event()
    model.say(call("read_file", path="order.txt"), Say("I have it.", hold=hold))
    writes = Say("I write.", [call("write_file", path="sheet.csv", content=PHRASE)], gone)
    host.model.otherwise = by_results(None, writes, "Written.")

    task = gillie.json("task", "add", "Note the order", *STEPS, "--detach")["id"]
    eventually(lambda: len(model.requests) == 2, LONG)
    laptop.http.post("/api/devices/moves", json={"work": task, "device": "brain"}).raise_for_status()
    hold.set()
    eventually(lambda: host.model.requests, LONG)
    laptop.kill()
    gone.set()

    eventually((host.workspace(home) / "sheet.csv").exists, LONG)
    eventually(lambda: state(gillie, task) == "verified", LONG)
    assert f"Order {PHRASE}" in str(host.model.requests[0])
    assert ((host.workspace(home) / "sheet.csv").read_text(), len(model.requests)) == (PHRASE, 2)
    assert gillie.run("log", "--verify").returncode == 0
    eventually(lambda: home.encode() in histories(temporal), LONG)
    everything = host.stored() + histories(temporal)
    assert (PHRASE.encode() in everything, b"Note the order" in everything) == (False, False)


def test_a_task_comes_back_to_the_laptop_and_uses_hands_in_a_private_network(host, gillie, model, tmp_path):
    host.worker()
    home, laptop = pair(host, gillie), gillie.serve()
    with homes_in(tmp_path) as make:
        nas, hold = make("nas", model=False), threading.Event()
        nas.json("device", "join", gillie.json("device", "invite", "--hands")["code"], "--name", "nas")
        (nas.workspace / "order.txt").write_text(PHRASE)
        assert "lends" in nas.start("hands", stderr=None).stdout.readline()
        eventually(lambda: "nas" in names(host, home), LONG)
        online = {"nas": "online", "brain": "asleep", "laptop": "this"}
        eventually(
            lambda: {e["name"]: e["state"] for e in laptop.get("/api/devices")["devices"]} == online, LONG
        )
        first, steps = threading.Event(), ("--step", "Think", *STEPS)
        model.say(
            Say("I have thought.", hold=first), call("write_file", path="sheet.csv", content="x"), "Written."
        )
        host.model.otherwise = by_results(call("read_file", path="order.txt"), Say("I have it.", hold=hold))

        task = gillie.json("task", "add", "Note the order", *steps, "--detach")["id"]
        eventually(lambda: model.requests, LONG)
        laptop.http.post("/api/devices/moves", json={"work": task, "device": "brain"}).raise_for_status()
        first.set()
        eventually(lambda: PHRASE in str(host.model.requests), LONG)
        laptop.http.post("/api/devices/moves", json={"work": task, "device": "laptop"}).raise_for_status()
        eventually(lambda: laptop.get(f"/api/tasks/{task}")["moving_to"], LONG)
        hold.set()

        eventually((gillie.workspace / "sheet.csv").exists, LONG)
    assert PHRASE in str(model.requests[1])


@pytest.mark.parametrize("fate", ["killed", "paused"])
def test_another_worker_carries_on_with_nothing_lost_or_repeated(host, fate):
    host.sandboxes()
    first, hold = host.worker(), threading.Event()
    home, stuck = furnished(host), Say("Now.", [add_line("two")], hold)
    host.model.otherwise = by_results(add_line("one"), stuck, "Both are there.")
    host.homes.post(home, "say", text="Add two lines", by="test")
    until_asked(host, 1)
    first.kill() if fate == "killed" else first.pause()
    hold.set()  # a paused worker will find this reply waiting
    host.worker()

    run = ended(host, home)
    if fate == "paused":
        first.wake()
        # The fence stops it, unless Temporal's word comes first.
        ends = [f'gillie_worker_shifts_total{{result="{each}"}}' for each in ("superseded", "cancelled")]
        eventually(lambda: any(map(first.metric, ends)), LONG)
        host.until_asleep()
        assert ended(host, home)["receipts"] == run["receipts"]
    assert [each["outcome"] for each in run["receipts"]] == ["done", "done"]
    assert (host.workspace(home) / "lines.txt").read_text() == "one\ntwo\n"


def test_restarts_of_the_database_and_of_temporal_are_survived(host, postgres, temporal):
    host.sandboxes(), host.worker()
    home, holds = furnished(host), [threading.Event(), threading.Event()]
    one, two = (Say("Now.", [add_line(word)], hold) for word, hold in zip(("one", "two"), holds, strict=True))
    host.model.otherwise = by_results(one, two, call("remind", when="in 3 seconds", text="tea"), "Done.")
    host.homes.post(home, "say", text="Add two lines", by="test")
    for count, (engine, hold) in enumerate(zip((postgres, temporal), holds, strict=True)):
        until_asked(host, count)
        engine.stop()
        try:
            answered = len(host.model.answered)
            hold.set()
            eventually(lambda answered=answered: len(host.model.answered) > answered, LONG)
        finally:
            engine.start()

    assert [each["outcome"] for each in ended(host, home)["receipts"]] == ["done", "done", "verified"]
    assert (host.workspace(home) / "lines.txt").read_text() == "one\ntwo\n"


def test_a_timer_wakes_a_home_which_holds_no_worker_until_then(host):
    worker, home = host.worker(), host.homes.create()
    routine = call("add_routine", when="in 8 seconds", instructions="Say that the kettle is on")
    sets = by_results(routine, "Set.")
    host.model.otherwise = lambda request: sets(request) if "Later" in str(request) else "The kettle is on."
    ask(host, home, "say", text="Later", by="test")

    eventually(lambda: any("Later" not in str(each) for each in host.model.requests), LONG)
    host.until_asleep()
    assert host.due(home) is None
    assert worker.metric('gillie_worker_opened_total{source="cache"}') >= 1  # so it was closed in between
