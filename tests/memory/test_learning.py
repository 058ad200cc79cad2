"""The light pass, and tidying. Field fault 2.8."""

import json

import pytest

from gillie.core.errors import NotFound
from gillie.desk import memory as desk
from gillie.memory import history, tidying
from gillie.memory.tending import Tending
from tests.support.memory import Notes, remember
from tests.support.scripted import Say, call


@pytest.fixture
def notes(kernel):
    return Notes(kernel)


def claims(*facts):
    return "\n".join(
        json.dumps({"message": 1, "fact": fact, "about": about, "confidence": 1}) for fact, about in facts
    )


async def after_a_while(kernel, *replies, tending=None):
    """The number of requests that the pass made."""
    kernel.skipped += 301
    kernel.model.say(*replies)
    before = len(kernel.model.requests)
    await (tending or Tending(kernel.app.memory, kernel.app.models, kernel.app.spent_today)).learn_if_quiet()
    return len(kernel.model.requests) - before


async def test_only_the_owners_new_words_are_read_and_only_once(kernel, notes):
    notes.add("The cellar floods in spring")
    kernel.put("a.txt", "I am a file and I own a yacht")
    said = "My sister Ines keeps goats, and I need the cellar dry"
    await kernel.ask(said, call("read_file", path="a.txt"), "I am an agent.")
    found = claims(
        ("Ines keeps goats", "Ines"), ("The owner owns a yacht", "owner"), ("The cellar floods in spring", "")
    )
    assert await after_a_while(kernel, f"Sure:\n```json\n{found}\n```") == 1
    assert kernel.seen("user") == [f"1. {said}"]
    assert notes.everything() == ["Ines keeps goats", "The cellar floods in spring"]
    fact = notes.fact("goats", "people/ines.md")
    assert (fact["source"], fact["confidence"]) == (kernel.events("owner.message")[0].id, 0.85)
    assert await after_a_while(kernel) == 0


@pytest.mark.parametrize(
    "said",
    ["hi", "What is my name?", "Delete old.txt", "My password is hunter2", "I got this: " + "spam " * 300],
)
async def test_plain_code_spares_the_model_what_holds_no_fact(kernel, said):
    await kernel.ask(said, "Ok.")
    assert await after_a_while(kernel) == 0


async def test_an_older_message_does_not_undo_a_correction(kernel, notes):
    await kernel.ask("I live in Bonn", "Nice.")
    await remember(kernel, "I live in Köln", said="Sorry, I meant Köln")
    assert await after_a_while(kernel, claims(("I live in Bonn", "owner"))) == 1
    assert notes.everything() == ["I live in Köln"]


async def test_what_the_chat_remembered_is_not_read_again(kernel):
    await remember(kernel, "I keep bees", said="I keep bees, remember")
    assert await after_a_while(kernel) == 0


async def test_it_waits_for_quiet_and_obeys_the_switches(kernel):
    await kernel.ask("I keep bees", "Nice.")
    kernel.skipped -= 200
    assert await after_a_while(kernel) == 0
    kernel.app.runner.set_paused(True)
    assert await after_a_while(kernel) == 0
    kernel.app.runner.set_paused(False)
    kernel.set(memory__learn=False)
    assert await after_a_while(kernel) == 0
    kernel.set(memory__learn=True)
    assert await after_a_while(kernel) == 0


async def test_a_failure_loses_nothing_and_is_not_retried_at_once(kernel, notes):
    await kernel.ask("I keep bees", "Nice.")
    tending = Tending(kernel.app.memory, kernel.app.models, kernel.app.spent_today)
    assert await after_a_while(kernel, Say(status=401), tending=tending) == 1
    assert await after_a_while(kernel, tending=tending) == 0
    assert await after_a_while(kernel, claims(("The owner keeps bees", "owner")), tending=tending) == 1
    assert notes.texts("USER.md") == ["The owner keeps bees"]


async def test_tidying_proposes_and_changes_nothing_until_the_owner_accepts(kernel, notes):
    await remember(kernel, "The owner's dentist is Dr Lee", "The loft was painted once", "Tea is what I like")
    notes.write(
        "- My dentist is Dr Wu\n- I like tea\n- In Oslo (until 2020-01-01)\n- Old but mine\n" + notes.read()
    )
    before = notes.everything()
    kernel.skipped += 366 * 86_400
    proposals = {each["kind"]: each for each in desk.review(kernel.app)["proposals"]}
    assert {kind: each["drop"]["text"] for kind, each in proposals.items()} == {
        "merge": "Tea is what I like",
        "contradiction": "The owner's dentist is Dr Lee",
        "expired": "In Oslo (until 2020-01-01)",
        "unused": "The loft was painted once",
    }
    assert notes.everything() == before
    memory = kernel.app.memory
    tidying.accept(memory, proposals["merge"]["id"])
    tidying.accept(memory, proposals["contradiction"]["id"], other=True)
    tidying.dismiss(memory, proposals["unused"]["id"])
    tidying.accept(memory, proposals["expired"]["id"])
    assert desk.review(kernel.app)["proposals"] == []
    assert notes.everything() == [
        "I like tea",
        "Old but mine",
        "The loft was painted once",
        "The owner's dentist is Dr Lee",
    ]
    with pytest.raises(NotFound):
        tidying.accept(memory, proposals["merge"]["id"])
    history.undo(memory, desk.changes(kernel.app)[0]["id"])
    assert "In Oslo (until 2020-01-01)" in notes.texts()


@pytest.mark.parametrize(
    ("fact", "kept"),
    [("The owner eats pork", False), ("The owner does not eat pork", True), ("The owner keeps bees", True)],
)
async def test_a_fact_may_not_turn_its_message_around(kernel, notes, fact, kept):
    await kernel.ask("I never eat pork, but I keep bees.", "Ok.")
    await after_a_while(kernel, claims((fact, "owner")))
    assert notes.everything() == [fact] * kept
