"""What a page or a turn costs must not grow with the home's age. It is counted, never timed."""

import contextlib
import os
import time
from datetime import timedelta

import httpx2
import pytest

from gillie.core import events
from gillie.desk import memory as desk
from gillie.desk import views
from gillie.memory import glances, rendering
from gillie.server.site import site
from gillie.server.tokens import read_token
from tests.support import aging
from tests.support.kernel import Kernel
from tests.support.scripted import call

# It ranks all that match, up to a bound that these homes are too young for.
GROWING = {*aging.PAGES["Memory's search"]}


@contextlib.asynccontextmanager
async def aged(folder, model, days):
    kernel = Kernel(folder / str(days), model)
    try:
        aging.age(kernel.app, days, time.time(), chats=2)
        for number in range(20):  # which fill the menu
            kernel.app.conversations.open(f"Side {number}")
        kernel.app.memory.notes.sync()  # the first made the diary's folder
        yield kernel
    finally:
        await kernel.close()


async def cost(kernel, work, monkeypatch, people=True):
    """SQLite's steps, and the notes whose files are looked at, when it is done a second time."""
    await work()
    steps, looks, stat, connection = [], [], os.stat, kernel.app.journal.db.connection
    connection.set_progress_handler(lambda: bool(steps.append(1)), 1)
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda path, **options: looks.append(str(path)) or stat(path, **options))
        await work()
    connection.set_progress_handler(None)
    return len(steps), len({path for path in looks if "diary" in path or (people and "people" in path)})


async def costs(kernel, monkeypatch):
    headers = {"Authorization": f"Bearer {read_token(kernel.app.home)}"}
    transport, found = httpx2.ASGITransport(site(kernel.app)), {}
    async with httpx2.AsyncClient(
        transport=transport, base_url="http://127.0.0.1", headers=headers
    ) as client:
        for route in sorted({route for routes in aging.PAGES.values() for route in routes} - GROWING):

            async def load(route=route):
                (await client.get(f"/api/{route}")).raise_for_status()

            found[route] = await cost(kernel, load, monkeypatch)
    facts = iter(("Keeps bees", "Plays the oboe"))

    async def remember():
        outcome = await kernel.ask("Thanks", call("remember", text=next(facts)), "Noted.")
        assert [each["outcome"] for each in outcome["receipts"]] == ["verified"]

    return found | {
        "a turn": await cost(kernel, remember, monkeypatch, people=False),  # it sees every edit of those
        "a round": await cost(kernel, kernel.tend, monkeypatch),
    }


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(glances, "DIARY_SECONDS", 3600)
    monkeypatch.setattr(glances, "OTHER_SECONDS", 3600)


async def test_pages_turns_and_rounds_cost_no_more_in_an_older_home(tmp_path, model, monkeypatch):
    async with aged(tmp_path, model, 32) as young, aged(tmp_path, model, 96) as old:
        before, after = await costs(young, monkeypatch), await costs(old, monkeypatch)
    grown = {
        name: (before[name], after[name])
        for name in before
        if any(later > 1.2 * first + 5 for first, later in zip(before[name], after[name], strict=True))
    }
    assert grown == {}


async def test_an_edit_of_an_old_day_is_never_lost_to_a_glance(tmp_path, model, monkeypatch):
    def append(note, text):
        with (app.home.memory / note).open("a") as file:
            file.write(f"- {text}\n")

    def texts(note):
        return [line.text for line in app.memory.lines.of(note)]

    async with aged(tmp_path, model, 36) as kernel:
        app = kernel.app
        days = [each["note"] for each in desk.notes(app) if each["note"].startswith("diary/")]
        recent = [each["note"] for each in desk.notes(app, recent=True) if each["note"].startswith("diary/")]
        assert days != recent == days[-31:]

        append(days[0], "Opened")
        assert desk.note(app, days[0])["lines"][-1]["text"] == "Opened"

        append(days[1], "On disk")
        desk.add(app, "In the app", "app", note=days[1])
        assert {"On disk", "In the app"} <= set(texts(days[1]))

        (app.home.memory / "diary/1999-01-01.md").write_text("- A new file\n")
        os.utime(app.home.memory / "diary", (1, 1))  # whatever the grain of the disk's clock
        desk.add(app, "Added to it", "app", note="diary/1999-01-01.md")
        assert {"A new file", "Added to it"} <= set(texts("diary/1999-01-01.md"))

        monkeypatch.setattr(glances, "DIARY_SECONDS", -1)
        app.memory.notes.sync()
        append(days[2], "A minute later")
        desk.notes(app)
        assert "A minute later" in texts(days[2])


async def test_an_edit_of_one_person_among_many_counts_from_the_next_message(kernel, monkeypatch):
    def edit(number, text):
        with (app.home.memory / f"people/p{number}.md").open("a") as file:
            file.write(f"- {text}\n")

    def facts(number):
        return {each["note"]: each["facts"] for each in desk.notes(app, recent=True)}[f"people/p{number}.md"]

    app = kernel.app
    (app.home.memory / "people").mkdir(parents=True)
    for number in range(40):
        edit(number, "A neighbour")
    assert facts(0) == 1
    for number in range(40):
        os.utime(app.home.memory / f"people/p{number}.md", (number + 1, number + 1))
    app.memory.notes.sync()

    edit(39, "Changed lately")
    assert facts(39) == 2

    edit(0, "Opened")
    assert desk.note(app, "people/p0.md")["lines"][-1]["text"] == "Opened"

    edit(1, "Breeds alpacas")
    await kernel.ask("Who has alpacas?", "P1 does.")
    assert [each.payload.text for each in kernel.events("context.recalled") if "Breeds" in each.payload.text]

    monkeypatch.setattr(glances, "OTHER_SECONDS", -1)
    app.memory.notes.sync()
    edit(2, "Seconds later")
    assert facts(2) == 2


@pytest.mark.parametrize("name", ["Sam", "Sammy", "Big S", "老王"])
async def test_a_person_is_found_by_first_name_or_alias(kernel, name):
    desk.introduce(kernel.app, "people/", "Sam Reed", "Aliases: Sammy, Big S、老王", "app")
    desk.introduce(kernel.app, "people/", "Ann Lee", "Knows Sam, Sammy, Big S and 老王", "app")
    assert desk.add(kernel.app, "Is a vet", "app", about=name)["note"] == "people/sam-reed.md"


async def test_the_list_of_conversations_has_the_last_used_and_all_at_work(kernel):
    def listed(limit):
        return [each["name"] for each in views.conversations(app, limit)]

    app = kernel.app
    first, second, *_ = map(app.conversations.open, "ABCD")
    app.journal.append(events.RunStarted(), conversation=first, run="open")
    for payload in (events.RunStarted(), events.RunEnded(status="done")):
        app.journal.append(payload, conversation=second, run="ended")
    app.conversations.open("E")
    assert listed(None) == ["main", *"EBADC"]
    assert listed(1) == ["main", *"EA"]
    assert [each["status"] for each in views.conversations(app, 2)] == ["", "", "done", "running"]


async def test_the_file_of_a_long_note_follows_each_change(kernel):
    def rows():
        return (app.home.memory / "MEMORY.md").read_text().splitlines()[:-1]

    app, facts = kernel.app, [f"- Fact {number}" for number in range(rendering.LONG + 5)]
    app.memory.notes.save("MEMORY.md", "\n".join(facts), "app")
    first, second, third, *_ = app.memory.lines.of("MEMORY.md")
    app.memory.facts.edit(first.id, "Changed", "app")
    app.memory.facts.remove(second.id, "app")
    desk.forget(app, third.id)
    desk.add(app, "Added", "app", "MEMORY.md")
    assert rows() == ["- Changed", *facts[3:], "- Added"]


async def test_what_is_kept_of_memory_follows_each_change(kernel):
    def standing():
        counts = {each["note"]: each["facts"] for each in desk.notes(kernel.app, recent=True)}
        review = desk.review(kernel.app, limit=0)
        assert review["proposals"] == []
        return counts.get("people/ann.md"), review["proposal_count"]

    assert standing() == (None, 0)
    fact = desk.add(kernel.app, "Lives in Bonn (until 2001-01-01)", "app", about="Ann")
    assert standing() == (1, 1)
    desk.forget(kernel.app, fact["id"])
    assert standing() in ((None, 0), (0, 0))


async def test_what_is_kept_of_a_note_ends_with_its_facts(kernel):
    async def interests():
        return [each.name for each in (await app.attention.survey()).interests]

    app, tomorrow = kernel.app, kernel.app.memory.today() + timedelta(1)
    desk.add(app, f"Interest: skiing (until {tomorrow})", "app", "USER.md")
    sam = desk.add(app, "Is a vet", "app", about="Sam")
    assert await interests() == ["skiing", "Sam"]
    assert desk.note(app, "people/sam.md")["lines"][-1]["text"] == "Is a vet"
    app.memory.facts.edit(sam["id"], "Is a baker", "app")
    assert desk.note(app, "people/sam.md")["lines"][-1]["text"] == "Is a baker"
    later = app.journal.now() + 3 * aging.DAY
    app.journal.now = lambda: later
    assert await interests() == ["Sam"]
    desk.forget(app, sam["id"])
    assert await interests() == []
