"""What is forgotten leaves the disk, the chain still verifies, and the rest stays."""

import contextlib
from unittest.mock import Mock

import pytest

from gillie.core.errors import GillieError, NotFound
from gillie.desk import memory as desk
from gillie.home.folder import Home
from gillie.journal.chain import verify
from gillie.journal.store import Journal
from gillie.memory import history
from tests.support.kernel import outcomes
from tests.support.memory import Notes, holding, remember
from tests.support.scripted import call

FACT = "My therapist is Quillfeather"


@pytest.fixture
async def notes(kernel):
    await kernel.ask("Good morning, remind me of nothing.", "Morning to you.")
    await remember(kernel, FACT, said="Remember: Quillfeather's my therapist")
    await remember(kernel, "The loft has a skylight")
    return Notes(kernel)


def gone(kernel, *words):
    assert verify(kernel.app.journal.db).fault == ""
    return holding(kernel.app.home.root, *words) == []


def forget(kernel, notes):
    return desk.forget(kernel.app, notes.fact("Quill", "USER.md")["id"])


async def test_a_fact_goes_with_all_that_told_or_repeated_it(kernel, notes):
    await kernel.ask("Who do I see on Fridays?", "You see Dr. QUILLFEATHER.", conversation="other")
    await kernel.ask(
        "And the name?", call("recall", query="therapist"), "It begins with Q.", conversation="other"
    )
    await kernel.ask("What is two and two?", "It is four.", conversation="other")
    assert not gone(kernel, "Quillfeath")
    assert forget(kernel, notes)["status"] == "forgotten"
    assert gone(kernel, "Quillfeath")
    assert await desk.search(kernel.app, "Quillfeather", 10) == []
    assert notes.everything() == ["The loft has a skylight"]
    await kernel.ask("Thanks", "Welcome.", conversation="other")
    assert "It is four." in kernel.seen("assistant")
    # The question whose answer was erased is history, not a new request.
    assert kernel.events("model.replied")[-1].payload.heard == (kernel.events("owner.message")[-1].id,)


async def test_summaries_go_and_the_conversation_goes_on(kernel, notes):
    kernel.set(models__window=4_000)
    kernel.model.otherwise = lambda request: "They mentioned a counsellor."
    while not kernel.events("context.summarised"):
        await kernel.ask("Filler words. " * 150)
    forget(kernel, notes)
    assert [event.payload for event in kernel.events("context.summarised")] == [None]
    assert (await kernel.ask("Still there?"))["status"] == "done"


async def test_earlier_versions_copies_and_an_emptied_note_go_too(kernel):
    notes = Notes(kernel)
    await remember(kernel, "Was in Wormwood prison", about="Xavier Oddly")
    old = notes.fact("prison", "people/xavier-oddly.md")
    new = notes.add("Was in Pentonville prison", replaces=old["id"])
    notes.write("- Was in Pentonville prison\n")
    desk.forget(kernel.app, new["id"])
    assert gone(kernel, "Wormwood", "Pentonvill", "Xavier")
    assert not notes.path("people/xavier-oddly.md").exists()


async def test_an_old_copy_of_the_note_does_not_bring_it_back_but_the_owner_can(kernel, notes):
    own = notes.add("Owes Thrumbold money")
    copies = {note: notes.read(note) for note in ("USER.md", "MEMORY.md")}
    forget(kernel, notes)
    desk.forget(kernel.app, own["id"])
    for note, text in copies.items():
        notes.write(text, note)
    assert notes.everything() == ["The loft has a skylight"]
    assert gone(kernel, "Quillfeath", "Thrumbold")
    notes.write(notes.read() + "- Owes Thrumbold money\n")
    assert "Owes Thrumbold money" in notes.texts()


async def test_a_conversation_goes_with_its_name_facts_snapshots_and_quotes(kernel, notes):
    kernel.put("plan.txt", "Vexillology notes")
    steps = (
        call("write_file", path="plan.txt", content="new"),
        call("remember", text="Flies Zeppelins"),
        "Marzipan it is.",
    )
    await kernel.ask("My codeword is Marzipan", *steps, conversation="Skulduggery")
    await kernel.ask("What was it?", call("recall", query="codeword"), "It was Marzipan.")
    assert not gone(kernel, "Vexillolog")
    report = desk.forget(kernel.app, conversation="skulduggery")
    assert (report["facts"], report["status"]) == (["Flies Zeppelins"], "forgotten")
    assert [
        word for word in ("Marzipan", "Zeppelin", "Skuldugg", "Vexillolog") if not gone(kernel, word)
    ] == []
    assert (notes.everything(), kernel.app.conversations.find("Skulduggery")) == (
        [FACT, "The loft has a skylight"],
        None,
    )
    kernel.app.journal.db.run("DELETE FROM projections")
    await kernel.restart()
    assert (await kernel.ask("hi", "Hello."))["status"] == "done"


async def test_a_message_goes_with_its_run_and_what_was_learnt_from_it(kernel, notes):
    [hit] = [
        hit for hit in await desk.search(kernel.app, "Quillfeather", 10) if hit["text"].startswith("Rem")
    ]
    desk.forget(kernel.app, hit["id"])
    assert gone(kernel, "Quillfeath")
    assert not gone(kernel, "Morning to you")


async def test_a_preview_changes_nothing_and_names_what_would_stay(kernel, notes):
    await kernel.ask("Quillfeather, the therapist, has a dog", "Nice.", conversation="other")
    head = kernel.app.journal.head()
    report = desk.forget(kernel.app, notes.fact("Quill", "USER.md")["id"], preview=True)
    assert (report["facts"], report["messages"], kernel.app.journal.head()) == ([FACT], 2, head)
    assert [each["text"] for each in report["mentions"]] == ["Quillfeather, the therapist, has a dog"]


async def test_an_editors_backup_is_named(kernel, notes):
    notes.write(notes.read("USER.md"), "USER.md~")
    assert forget(kernel, notes)["leftovers"] == [str(notes.path("USER.md~"))]


async def test_erasing_waits_for_an_open_run_that_has_seen_it(kernel, notes):
    kernel.put("old.txt")
    waiting = await kernel.ask(
        "Delete old.txt", call("delete_file", path="old.txt"), "Gone, Quillfeather fan."
    )
    report = forget(kernel, notes)
    assert (report["status"], report["waits_for"]) == ("waiting", ["main"])
    assert notes.texts("USER.md") == []
    await kernel.restart()
    await kernel.answer(waiting)
    assert gone(kernel, "Quillfeath")


async def test_a_model_forgets_only_after_a_fresh_yes(kernel, notes):
    kernel.set(mode="hands-off", policy__always_allow=["forget"])
    fact = notes.fact("Quill", "USER.md")["id"]
    asked = await kernel.ask("Forget about Quillfeather", call("forget", fact=fact), "I forgot Quillfeather.")
    assert (asked["approvals"][0]["preview"], asked["approvals"][0]["reach"]) == (FACT, [])
    done = await kernel.answer(asked)
    assert (done["status"], outcomes(done)) == ("done", [("forget", "verified")])
    assert gone(kernel, "Quillfeath")


async def test_what_is_not_there_is_an_error(kernel):
    with pytest.raises(NotFound, match="memory search"):
        desk.forget(kernel.app, "nothing")
    with pytest.raises(NotFound, match="no conversation"):
        desk.forget(kernel.app, conversation="nothing")
    with pytest.raises(GillieError, match="one thing"):
        desk.forget(kernel.app)


def test_the_bytes_go_while_the_daemon_has_the_journal_open(gillie, model):
    daemon = gillie.serve()
    model.say(call("remember", text=FACT), "Noted.")
    daemon.settled(daemon.send(f"{FACT}, remember"))
    [fact] = gillie.json("memory", "show", "USER.md")
    assert gillie.json("memory", "forget", fact["id"])["status"] == "forgotten"
    assert holding(gillie.home, "Quillfeath") == []
    assert gillie.run("log", "--verify").returncode == 0
    assert daemon.get("/api/memory/search?q=therapist") == []
    assert daemon.settled(daemon.send("hi"))["status"] == "done"


async def test_everyday_words_of_a_fact_take_nothing_with_them(kernel):
    notes = Notes(kernel)
    fact = notes.add("I like to work at Quillfeather on long days")
    kernel.put("a.txt", "It does not work on long days.")
    await kernel.ask("Hello", "Would you like some help?")
    await kernel.ask("Read a.txt", call("read_file", path="a.txt"), "That will work.")
    await kernel.ask("Where am I?", "At Quillfeather.")
    report = desk.forget(kernel.app, fact["id"])
    assert (report["messages"], gone(kernel, "Quillfeath")) == (1, True)
    assert kernel.events("call.receipt")[0].payload


async def test_a_result_that_quotes_an_erased_message_goes_too(kernel):
    await remember(kernel, "Has a rash", said="Note: eczema's flaring")
    await kernel.ask("Skin?", call("recall", query="flaring"), "Yes.", conversation="other")
    assert "eczema" in kernel.seen("tool")[-1]
    desk.forget(kernel.app, Notes(kernel).fact("rash")["id"])
    assert gone(kernel, "eczema")


@pytest.mark.parametrize("folder", ["people", "diary"])
async def test_the_same_words_about_someone_else_stay_and_are_named(kernel, folder):
    notes, other = Notes(kernel), f"{folder}/ann.md"
    notes.add("Relation: colleague", note=other)
    await kernel.ask("Note for Ann, relation: colleague", "Ok.")
    report = desk.forget(kernel.app, notes.add("Relation: colleague", note=f"{folder}/sam.md")["id"])
    assert (len(report["facts"]), report["messages"], report["leftovers"]) == (1, 0, [str(notes.path(other))])
    notes.write(notes.read(other) + "- Keeps bees\n", other)
    assert notes.everything() == ["Keeps bees", "Relation: colleague"]


async def test_removed_lines_with_the_words_go_and_notes_that_keep_them_are_named(kernel, notes):
    before = notes.read()
    notes.write(f"{before}## {FACT}\n- {FACT}, since 2019\n")
    notes.facts()
    notes.write(before)
    assert forget(kernel, notes)["leftovers"] == []
    assert gone(kernel, "Quillfeath")
    notes.write(f"{notes.read()}- Everyone knows: I OWE THRUMBOLD money\n")
    report = desk.forget(kernel.app, notes.add("I owe Thrumbold")["id"])
    assert (report["leftovers"], len(notes.texts())) == ([str(notes.path())], 2)


async def test_the_owners_other_text_in_an_emptied_note_stays(kernel):
    notes = Notes(kernel)
    notes.write("- Owes Thrumbold money\n<!-- ask about the boat -->\n", "people/sam.md")
    desk.forget(kernel.app, notes.fact("Owes", "people/sam.md")["id"])
    assert "ask about the boat" in notes.read("people/sam.md")


async def test_a_linked_note_is_emptied_where_it_lies(kernel):
    notes, real = Notes(kernel), kernel.outside / "debts.md"
    real.write_text("- Owes Thrumbold money\n")
    notes.facts()
    notes.path("debts.md").symlink_to(real)
    desk.forget(kernel.app, notes.fact("Owes", "debts.md")["id"])
    assert (real.read_text(), notes.path("debts.md").is_symlink()) == ("", True)


async def test_a_draft_that_a_crash_left_goes_too(kernel, notes):
    notes.write(notes.read("USER.md"), ".gillie-k3w9x2ab.tmp")
    assert (forget(kernel, notes)["leftovers"], gone(kernel, "Quillfeath")) == ([], True)


async def test_undo_does_not_bring_back_what_waits_to_be_erased(kernel, notes):
    kernel.put("old.txt")
    await kernel.ask("Delete old.txt", call("delete_file", path="old.txt"))
    forget(kernel, notes)
    [change] = desk.changes(kernel.app, limit=1)
    with pytest.raises(GillieError, match="forgotten"):
        history.undo(kernel.app.memory, change["id"])
    assert (change["undoable"], notes.texts("USER.md")) == (False, [])


@pytest.mark.parametrize("step", ["erase", "purge"])
async def test_the_health_check_finishes_what_was_cut_off(kernel, notes, monkeypatch, step):
    monkeypatch.setattr(kernel.app.journal, step, Mock(side_effect=SystemExit))
    with pytest.raises(SystemExit):
        forget(kernel, notes)
    await kernel.restart()
    [probe] = [each for each in kernel.app.probes() if each.check == "memory"]
    assert ((await probe.look()).state, gone(kernel, "Quillfeath")) == ("ok", True)


async def test_what_is_said_after_a_cut_off_forgetting_stays(kernel, notes, monkeypatch):
    monkeypatch.setattr(kernel.app.journal, "purge", Mock(side_effect=SystemExit))
    with pytest.raises(SystemExit):
        desk.forget(kernel.app, conversation="main")
    await kernel.restart()
    assert (await kernel.ask("A fresh start", "Gladly."))["reply"] == "Gladly."
    assert gone(kernel, "Quillfeath")


def test_an_encrypted_home_keeps_no_name_of_an_emptied_note(gillie):
    fact = gillie.json("memory", "add", "Was in prison for a year", "--about", "Xavier Oddly")
    assert gillie.run("encrypt", "--key", "file").returncode == 0
    gillie.json("memory", "forget", fact["id"])
    with contextlib.closing(Journal(Home.open(gillie.env))) as journal:
        assert "xavier" not in str(journal.db.run("SELECT * FROM memory_files"))


def test_no_route_breaks_on_what_was_erased(gillie, model):
    daemon = gillie.serve()
    model.say([call("remember", text=FACT), call("write_file", path="a.txt", content=FACT)], "Noted.")
    run = daemon.settled(daemon.send(f"{FACT}, remember"))["id"]
    [fact] = gillie.json("memory", "show", "USER.md")
    for what in ([fact["id"]], ["--conversation", "main"]):
        gillie.json("memory", "forget", *what)
        paths = ("conversations", "conversations/main/events", "runs", f"runs/{run}", f"runs/{run}/undo")
        shown = [daemon.get(f"/api/{path}") for path in (*paths, "approvals", "state", "memory/history")]
        assert "Quillfeath" not in str(shown)
