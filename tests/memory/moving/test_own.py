"""Exporting, and importing that into another home."""

import json
import shutil
from pathlib import Path

import pytest

from gillie.core.actions import Kind, Reach, Scope
from gillie.core.errors import GillieError
from gillie.core.events import Intent, Notice
from gillie.desk import memory, views
from gillie.journal import retention
from gillie.memory import history
from gillie.memory.events import LineWritten
from gillie.memory.importers.own import adopting
from tests.memory.moving.samples import KEY, OPENCLAW, TRANSCRIPT, folder, lines, said
from tests.support.memory import holding, remember
from tests.support.scripted import call


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def talk(tmp_path):
    return folder(tmp_path, {"talk.jsonl": TRANSCRIPT}) / "talk.jsonl"


async def live(home, tmp_path):
    home.add("Plays the oboe")
    await remember(home.kernel, "Sam moved to Lyon", said="Sam moved to Lyon.")
    await home.kernel.ask(
        "Write it", call("write_file", path="a.txt", content="x"), "Done.", conversation="work"
    )
    home.bring_in("openclaw", folder(tmp_path / "theirs", OPENCLAW))
    home.app.memory.facts.confirm([home.fact("Zürich", "USER.md")["id"]], "app")
    home.app.memory.facts.edit(home.fact("oboe")["id"], "Plays the bassoon", "app")
    home.app.memory.facts.remove(home.fact("Renée")["id"], "app")
    home.forget(home.add("Had a parrot called Zanzibar")["id"])


def picture(home):
    """All that the owner can see of memory and conversations."""

    def placeless(rows):
        return [{key: value for key, value in row.items() if key not in ("position", "undo")} for row in rows]

    app = home.app
    return {
        "notes": {each["note"]: memory.note(app, each["note"])["lines"] for each in memory.notes(app)},
        "history": placeless(memory.changes(app)),
        "conversations": views.conversations(app),
        "runs": placeless(
            views.run(app, run, app.conversations.events(run)) for run in app.conversations.runs()
        ),
        "imported": home.messages(),
    }


def typed(home):
    return [event.payload.text for event in home.kernel.events("owner.message") if event.payload]


async def test_a_new_home_gets_the_same_memory_and_history(home, other, tmp_path, out):
    await live(home, tmp_path)
    home.export(out)
    preview = other.bring_in("gillie", out, preview=True)
    assert (other.app.journal.head(), preview["facts"]) == (0, len(home.everything()))
    assert "only your own" in preview["warning"]
    other.bring_in("gillie", out)
    assert "Plays the bassoon" in other.read()
    assert picture(other) == picture(home)
    assert other.verifies()
    assert holding(out, "Zanzibar") == []

    head = other.app.journal.head()
    assert (other.bring_in("gillie", out)["events"], home.bring_in("gillie", out)["events"]) == (0, 0)
    assert other.app.journal.head() == head

    history.undo(other.app.memory, memory.why(other.app, other.fact("bassoon")["id"])["history"][0]["id"])
    assert "Plays the oboe" in other.texts()
    await other.kernel.ask("Go on", "Gladly.")
    assert "Sam moved to Lyon." in "".join(other.kernel.seen("user"))


async def test_an_import_that_was_cut_off_is_finished_by_the_next(home, other, tmp_path, out, monkeypatch):
    def cut_off(share):
        if other.app.journal.head():
            raise KeyboardInterrupt

    await live(home, tmp_path)
    home.export(out)
    monkeypatch.setattr(adopting, "BATCH", 5)
    with pytest.raises(KeyboardInterrupt):
        other.bring_in("gillie", out, on_progress=cut_off)
    assert 0 < other.app.journal.head() < home.app.journal.head()
    other.bring_in("gillie", out)
    assert picture(other) == picture(home)


async def test_later_exports_go_both_ways(home, other, out):
    home.add("First fact")
    other.take_from(home, out)
    home.kernel.skipped = 3600
    home.add("Second fact")
    other.add("Third fact")
    assert other.take_from(home, out)["facts"] == 1
    assert other.app.journal.append(Notice(text="Later")).time >= home.app.journal.now() - 60
    home.take_from(other, out)
    assert home.texts() == other.texts()
    assert sorted(home.texts()) == ["First fact", "Second fact", "Third fact"]
    assert home.verifies()


async def test_a_home_with_its_own_memory_and_conversations(home, other, out, talk):
    for each, word in ((home, "there"), (other, "here")):
        each.write(f"# Memory\n\n- One {word}\n- Two {word}\n- In both\n")
        each.bring_in("transcript", talk)
        await each.kernel.ask(f"Main {word}", "Yes.")
        await each.kernel.ask(f"Work {word}", "Yes.", conversation="work")
    other.take_from(home, out)
    assert other.read().startswith(
        "# Memory\n\n- One there\n- Two there\n- In both\n- One here\n- Two here\n<!--"
    )
    assert len(other.messages()) == 3
    assert sorted(other.app.conversations.names().values()) == ["main", "work", "work (2)"]
    assert (await other.kernel.ask("And now?", "Both."))["reply"] == "Both."
    assert all(word in "".join(other.kernel.seen("user")) for word in ("Main here", "Main there"))
    assert other.verifies()


async def test_no_power_comes_along_and_no_run_goes_on(home, other, out, model, monkeypatch):
    home.kernel.set(mode="cautious")
    home.app.sentinel.grants.give(Reach(kind=Kind.FETCH, target="https://example.com"), Scope.ALWAYS, "")
    await home.kernel.ask("An earlier one", "Yes.")
    waiting = await home.kernel.ask("Write", call("write_file", path="a.txt", content="x"))
    begun = await home.kernel.ask(
        "Write", call("write_file", path="b.txt", content="x"), conversation="begun"
    )
    asked = home.app.sentinel.approvals.settle(begun["approvals"][0]["id"], True)[0].asked
    intent = Intent(call=asked.call, action=asked.action, verdict=asked.verdict)
    home.app.journal.append(intent, conversation=home.app.conversations.named("begun"), run=begun["run"])
    await home.kernel.say("Never answered", "side")
    home.app.runner.set_paused(True)
    home.export(out)

    monkeypatch.setattr(adopting, "BATCH", 0)
    open_between_batches, requests = [], len(model.requests)
    other.bring_in(
        "gillie", out, on_progress=lambda _: open_between_batches.extend(other.app.conversations.open_runs())
    )
    assert open_between_batches == []
    assert (other.app.sentinel.grants.in_force(), other.app.sentinel.approvals.open()) == ([], [])
    assert not other.app.conversations.paused()
    outcomes = [
        (await other.kernel.finish(each["run"]))["receipts"][0]["outcome"] for each in (waiting, begun)
    ]
    assert outcomes == ["denied", "unknown"]
    assert (len(model.requests), list(other.kernel.workspace.iterdir())) == (requests, [])
    assert (await other.kernel.ask("Hello", "Hi."))["reply"] == "Hi."
    assert other.verifies()


async def test_it_waits_for_a_run_that_is_open_here(home, other, out):
    await home.kernel.ask("There", "Yes.")
    await other.kernel.say("Here")
    with pytest.raises(GillieError, match="A run is open in the conversation main"):
        other.take_from(home, out)
    assert typed(other) == ["Here"]


@pytest.mark.parametrize("shared", [True, False], ids=["came by an earlier export", "was written in both"])
async def test_what_either_home_forgot_goes(home, other, out, talk, shared):
    for each in (home,) if shared else (home, other):
        each.add("Owes Quentin money")
        each.add("Fears Xylophones")
        each.add("Stays")
        each.bring_in("transcript", talk)
    if shared:
        other.take_from(home, out)
    home.forget(home.fact("Quentin")["id"])
    home.forget((await home.found("ferry"))[0]["event"])
    other.forget(other.fact("Xylophones")["id"])
    other.forget(conversation=(await other.found("boiler"))[0]["conversation"])
    other.take_from(home, out)
    assert (other.texts(), len(other.messages())) == (["Stays"], 1)
    assert holding(other.app.home.root, "Quentin", "Xylophones", "Hiddensee", "serviced") == []
    assert other.verifies()


async def test_a_fact_that_the_owner_wrote_anew_stays(home, other, out):
    home.forget(home.add("Keeps goats")["id"])
    home.add("Keeps goats")
    assert other.take_from(home, out)["facts"] == 1
    assert other.texts() == ["Keeps goats"]


async def test_forgetting_one_main_conversation_leaves_the_other(home, other, out):
    await home.kernel.ask("About walruses", "Yes.")
    await other.kernel.ask("About narwhals", "Yes.")
    home.forget(conversation="main")
    other.take_from(home, out)
    other.app.memory.finish_forgetting()
    assert typed(other) == ["About narwhals"]
    assert (await other.found("narwhals"))[0]["text"] == "About narwhals"
    home.take_from(other, out)
    assert typed(home) == ["About narwhals"]


async def test_what_is_still_waiting_to_be_erased_is_not_exported(home, other, out):
    await home.kernel.say("About walruses", "side")
    assert home.forget(conversation="side")["status"] == "waiting"
    other.take_from(home, out)
    assert (holding(out, "walruses"), typed(other), other.app.conversations.open_runs()) == ([], [], [])


async def test_a_trimmed_result_keeps_its_receipt(home, other, out):
    home.kernel.put("a.txt", "Pelicans")
    run = (await home.kernel.ask("Read", call("read_file", path="a.txt"), "Read."))["run"]
    other.take_from(home, out)
    home.kernel.set(retention__tool_results_days=1)
    home.kernel.skipped = 2 * 86_400
    assert retention.trim_some(home.app.journal, home.app.config().retention, ())
    other.take_from(home, out)
    assert [each["tool"] for each in views.outcome(other.app, run)["receipts"]] == ["read_file"]
    assert "Pelicans" not in other.kernel.events("call.receipt")[0].payload.text


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda rows: [row.replace("Last", "Lost") for row in rows], "content of event .* was changed"),
        (
            lambda rows: [*rows[:-1], rows[-1].replace('["private"]', "[]")],
            "last events are missing or changed",
        ),
        (lambda rows: rows[:-1], "last events are missing"),
        (lambda rows: rows[1:], ":1 is missing"),
        (lambda rows: [*rows[:-1], rows[-1][:40]], "line 4 of events.jsonl is not an event"),
    ],
)
def test_a_damaged_export_is_refused_before_anything_is_stored(home, other, out, damage, complaint):
    home.add("First fact")
    home.add("Last fact")
    home.export(out)
    path = out / "events.jsonl"
    path.write_text("\n".join(damage(path.read_text().splitlines())))
    with pytest.raises(GillieError, match=complaint):
        other.bring_in("gillie", out)
    assert other.app.journal.head() == 0


async def test_an_export_that_was_saved_anew_still_verifies(home, other, out):
    home.add("Café \u2028 🦀")
    home.app.journal.append(LineWritten(line="a" * 8, note="USER.md", order=(0,), text="x", confidence=1e-7))
    await home.kernel.ask("Line\u2028break\r\nand \x00 \ufeff", "Yes.")
    home.export(out)
    path = out / "events.jsonl"
    rows = [json.dumps(json.loads(row)) for row in path.read_text(encoding="utf-8").splitlines()]
    path.write_bytes("\r\n".join(rows).encode("utf-16"))
    other.bring_in("gillie", out)
    assert picture(other) == picture(home)


async def test_a_fork_and_a_newer_format_are_refused(home, other, out):
    home.add("Before the copy")
    await home.kernel.close()
    await other.kernel.close()
    shutil.rmtree(other.app.home.root)
    shutil.copytree(home.app.home.root, other.app.home.root)
    for each, text in ((home, "One way"), (other, "Another way")):
        await each.kernel.restart()
        each.add(text)
    with pytest.raises(GillieError, match="import it into a new home"):
        other.take_from(home, out)
    (out / "gillie-export.json").write_text('{"format": 2}')
    with pytest.raises(GillieError, match="A newer Gillie"):
        other.bring_in("gillie", out)


def test_a_line_cannot_name_a_file_outside_the_notes(home, other, out):
    home.app.journal.append(LineWritten(line="a" * 8, note="../../loose.md", order=(0,), text="x"))
    home.app.journal.db.run("DELETE FROM memory_lines; DELETE FROM memory_files")
    with pytest.raises(GillieError, match="names no note"):
        other.take_from(home, out)


async def test_secrets_stay_behind(home, other, out):
    home.write("- My bank PIN is 90817\n- Likes figs\n")
    await home.kernel.ask("Use my-own-provider-secret please", "No.")
    await home.kernel.ask(f"Or this:\n{KEY}", "No.")
    home.kernel.set(api_key="my-own-provider-secret")
    assert home.export(out)["secrets"] == 3
    assert holding(out, "my-own-provider-secret", KEY, "PIN is") == []
    assert "Use [secret] please" in (out / "conversations" / "main.md").read_text()
    other.bring_in("gillie", out)
    assert (other.texts(), other.verifies()) == (["Likes figs"], True)


async def test_words_stay_words_in_pages_and_their_names(home, out, tmp_path):
    names = ["../../up", "CON", "A/b", "a:B", "旅" * 200, "<img src=x>", "?"]
    for name in names:
        await home.kernel.ask("```\n## You, today\n![](http://example.com/a.png)", "Yes.", conversation=name)
    folder(tmp_path, {"t.jsonl": lines(said(1, "Hi", speaker="*Ann*\n# x"))})
    home.bring_in("transcript", tmp_path / "t.jsonl")
    home.export(out)
    pages = out / "conversations"
    assert {path.stem for path in pages.glob("*.md")} == {
        *("up", "CON-", "A-b", "a-B_2", "旅" * 50, "img-src-x", "untitled")
    }
    page = (pages / "img-src-x.md").read_text()
    assert page.startswith("# \\<img src=x\\>\n")
    assert "````text\n```\n## You, today\n![](http://example.com/a.png)\n````\n" in page
    assert "## \\*Ann\\* \\# x, 2025-03-01 14:30+01:00" in (pages / "imported/2025-03-01-trip.md").read_text()


def test_nothing_is_overwritten_and_half_an_export_is_removed(home, other, out, tmp_path):
    def cut_off(share):
        raise KeyboardInterrupt

    folder(out, {"README.md": "Mine", "memory/MEMORY.md": "Mine"})
    first = Path(home.export(out)["path"])
    home.add("A later fact")
    second = Path(home.export(out)["path"])
    assert (first.parent, second.name) == (out, f"{first.name}-2")
    assert (out / "README.md").read_text() == (out / "memory/MEMORY.md").read_text() == "Mine"
    assert other.bring_in("gillie", out)["facts"] == 1
    for place, complaint in ((out / "README.md", "is a file"), (home.path("out"), "within Gillie's home")):
        with pytest.raises(GillieError, match=complaint):
            home.export(place)
    home.bring_in(
        "transcript", folder(tmp_path / "t", {"t.jsonl": lines(*(said(n, "Hi") for n in range(600)))})
    )
    with pytest.raises(KeyboardInterrupt):
        home.export(tmp_path / "half", cut_off)
    assert list((tmp_path / "half").iterdir()) == []
