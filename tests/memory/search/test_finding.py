import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gillie.core.labels import UNTRUSTED

OTHERS = ("明天去超市买菜", "東京は晴れです", "วันหยุดไปทะเล", "The train leaves at noon")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("周五下午去看牙医", "牙医"),
        ("周五下午去看牙医", "牙"),
        ("周五下午去看牙医", "我什么时候看牙医？"),
        ("周五下午去看牙医", "牙医 appointment 价格"),
        ("用Python写了iPhone备份脚本", "python 备份"),
        ("用Python写了iPhone备份脚本", "ＩＰＨＯＮＥ"),
        ("金曜日に歯医者へ行く、コーヒーは飲まない", "歯医者"),
        ("金曜日に歯医者へ行く、コーヒーは飲まない", "ｺｰﾋｰ"),
        ("นัดหมอฟันวันศุกร์", "หมอฟัน"),
        ("금요일에 치과에 갑니다", "치과"),
        ("मुझे किताबें पसंद हैं", "किताबें"),
        ("Встреча с Иваном", "встреча"),
        ("Lunch at the Café Müller", "cafe muller"),
        ("I bought two bicycles", "buying a bicycle"),
        ("I sell photographs", "photo"),
        ("I write C and Go", "c"),
        ("Will works in IT", "will"),
    ],
)
async def test_text_in_any_script_is_found_in_facts_and_in_chat_history(shelf, text, query):
    for other in OTHERS:
        shelf.fact(other)
    shelf.fact(text)
    await shelf.kernel.ask(text, "Noted.")
    hits = await shelf.memory.find(query, 2)
    assert [(hit.text, hit.speaker) for hit in hits] == [(text, ""), (text, "owner")]


async def test_partial_matches_are_ranked_and_rare_words_count_more(shelf):
    for text in ("red apple pie", "red apple", "apple", "red car", "red door", "red hat", "blue sky"):
        shelf.said(text)
    found = await shelf.find("red apple pie with unicorns")
    assert found[:3] == ["red apple pie", "red apple", "apple"]
    assert set(found[3:]) == {"red car", "red door", "red hat"}
    assert await shelf.find("red apple pie", limit=1) == ["red apple pie"]


@pytest.mark.parametrize(
    "query",
    ['"dentist', "dentist*", "dentist AND", "NOT dentist", "NEAR(dentist", "tokens:dentist", "^dentist\0"],
)
async def test_search_syntax_is_plain_text(shelf, query):
    shelf.fact("My dentist is Dr. Okafor")
    assert await shelf.find(query) == ["My dentist is Dr. Okafor"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None, max_examples=60)
@given(text=st.text(max_size=30))
async def test_any_text_is_indexed_and_its_message_is_found_again(shelf, text):
    event = shelf.said(f"{text} zebra")
    assert event in [hit.event for hit in await shelf.memory.find(f"{text} zebra", 1_000)]
    assert await shelf.surfaced(text) == []


@pytest.mark.parametrize("query", ["", " ", "?!*", "unicorn", "§user ¤1", "31 February", "9999 years ago"])
async def test_a_query_that_nothing_matches_finds_nothing(shelf, query):
    shelf.fact("My dentist is Dr. Okafor")
    shelf.said("Hello there")
    assert await shelf.find(query) == []


async def test_an_answer_is_found_by_its_question_but_not_across_conversations_or_days(shelf):
    shelf.said("Which dentist do you go to?", "2025-03-01T10:00", conversation="a")
    shelf.said("Nice weather", "2025-03-01T10:00", conversation="b")
    shelf.said("Dr. Okafor", "2025-03-01T10:01", conversation="a")
    shelf.said("Good morning", "2025-03-05T09:00", conversation="a")
    assert await shelf.find("dentist") == ["Which dentist do you go to?", "Dr. Okafor"]


async def test_what_the_speaker_named_said_comes_first(shelf):
    shelf.said("I adopted a puppy", speaker="Ann Berg")
    shelf.said("Ann, I adopted a kitten", speaker="Tom")
    assert (await shelf.find("What did Ann adopt?"))[0] == "I adopted a puppy"
    assert (await shelf.find("What did Tom adopt?"))[0] == "Ann, I adopted a kitten"


async def test_the_agents_replies_are_found_and_a_run_can_be_left_out(shelf):
    await shelf.kernel.ask("Name a heron", "The goliath heron.")
    asking = await shelf.kernel.ask("Which heron was that?", "Let me see.", conversation="other")
    hits = await shelf.memory.find("heron", 10, without_run=asking["run"])
    assert {(hit.speaker, hit.text) for hit in hits} == {
        ("owner", "Name a heron"),
        ("agent", "The goliath heron."),
    }
    assert "Which heron was that?" in await shelf.find("heron")


async def test_the_owners_lines_outrank_the_models_and_unconfirmed_ones_come_last(shelf):
    shelf.fact("The boiler man comes from Leeds, I believe", "projects/a.md")
    shelf.fact("The boiler is grey", "projects/b.md", author="model", confidence=0.9)
    shelf.fact("The boiler is loud", "projects/c.md", author="model", confidence=0.5)
    shelf.fact("Boiler sale", "projects/d.md", author="model", labels=UNTRUSTED)
    assert [text.split()[-1] for text in await shelf.find("boiler")] == ["believe", "grey", "loud", "sale"]


async def test_a_fact_unused_for_90_days_ranks_lower(shelf):
    used = shelf.fact("The boiler stands in the cellar")
    shelf.fact("The boiler is grey")
    shelf.kernel.skipped += 80 * 86_400
    shelf.memory.recall.use([used])
    assert (await shelf.find("boiler"))[0] == "The boiler is grey"
    shelf.kernel.skipped += 11 * 86_400
    assert await shelf.find("boiler") == ["The boiler stands in the cellar", "The boiler is grey"]


async def test_only_facts_in_force_are_found(shelf):
    shelf.travel("2026-03-10T23:30")
    shelf.fact("The gym is in Elm Road", replaces=shelf.fact("The gym is in Oak Road").id)
    shelf.memory.facts.remove(shelf.fact("The gym has a sauna").id, "app")
    shelf.memory.facts.edit(shelf.fact("The gym opens at six").id, "It opens at seven", "app")
    shelf.fact("The gym is closed (until 2026-03-10)")
    shelf.note("projects/sport.md", "Sport", "Run daily\n## The gym")
    assert set(await shelf.find("gym")) == {"The gym is in Elm Road", "The gym is closed (until 2026-03-10)"}
    shelf.travel("2026-03-11T00:30")
    assert await shelf.find("gym") == ["The gym is in Elm Road"]


async def test_an_old_message_of_the_time_or_the_speaker_named_is_not_lost_among_newer_ones(shelf):
    shelf.said("The garden in spring", "2023-05-08T12:00")
    shelf.said("The garden is mine", speaker="Ann")
    for _ in range(200):
        shelf.said("Something else", "2023-05-20T12:00", speaker="Ann")
        shelf.said("The garden")
    assert await shelf.find("garden in May 2023", limit=1) == ["The garden in spring"]
    assert await shelf.find("What did Ann say of the garden?", limit=1) == ["The garden is mine"]


async def test_an_old_message_with_two_common_words_is_not_lost_among_newer_ones(shelf):
    with shelf.kernel.app.journal.db.transaction():
        shelf.said("garden party")
        for _ in range(6_500):
            shelf.said("garden")
            shelf.said("party")
    assert await shelf.find("garden party", limit=1) == ["garden party"]
