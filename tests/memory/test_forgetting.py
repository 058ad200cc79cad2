"""What is forgotten leaves the disk, the chain still verifies, and the rest stays."""

import pytest

from gillie.core.errors import GillieError, NotFound
from gillie.desk import memory as desk
from gillie.journal.chain import verify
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
