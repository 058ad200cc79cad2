"""With a provider whose vectors say which topics a text has words of."""

import asyncio
import random

import pytest

from gillie.core.events import ModelReplied, RunStarted
from gillie.core.labels import PRIVATE, Label
from gillie.core.messages import Message, Usage
from gillie.memory.forgetting import Forgetting
from gillie.memory.search.probes import probes
from tests.support.kernel import until
from tests.support.providers import HANG, Answer, Provider, plain, refusal

TOPICS = (("dog", "puppy"), ("car", "vehicle"), ("pulse", "heart"))
HEALTH = PRIVATE | {Label.HEALTH}


def vector(text):
    topic = next((words for words in TOPICS if any(word in text for word in words)), text)
    general, own = random.Random(str(topic)), random.Random(text)
    return [general.gauss(0, 1) + own.gauss(0, 0.8) for _ in range(512)]


def vectors(seen):
    data = [{"index": index, "embedding": vector(text)} for index, text in enumerate(seen.body["input"])]
    return plain({"data": data, "usage": {"prompt_tokens": 1_000}})


@pytest.fixture
async def provider(kernel):
    async with Provider() as server:
        server.will(vectors)
        kernel.env |= {"GILLIE_BASE_URL": server.url}
        await kernel.restart()
        kernel.set(models__embeddings="custom:vectors", models__prices={"vectors": {"input": 1, "output": 0}})
        yield server


def sent(provider):
    return [text for seen in provider.seen for text in seen.body["input"]]


async def rounds(shelf, number=5):
    for _ in range(number):
        shelf.memory.search.catch_up()
        await asyncio.sleep(0.02)


async def health(shelf):
    [probe] = probes(shelf.memory.search)
    return await probe.look()


async def test_a_search_fills_in_the_vectors_finds_by_meaning_and_is_billed(shelf, provider):
    shelf.fact("The puppy is called Rex")
    shelf.said("We walked the puppy")
    for number in range(400):  # more than are compared exactly
        shelf.said(f"Nothing to see {number}")
    assert await shelf.find("dog", limit=2) == ["The puppy is called Rex", "We walked the puppy"]
    assert len(sent(provider)) == 403
    assert shelf.kernel.app.spent_today() == pytest.approx(len(provider.seen) / 1_000)
    await shelf.kernel.restart()
    await shelf.find("dog")
    assert sent(provider)[403:] == ["dog"]


async def test_the_daemons_rounds_read_each_text_once(shelf, provider):
    for text in ("The puppy", "The car"):
        shelf.fact(text)
        assert "Texts still to read: 1" in (await health(shelf)).detail
        shelf.memory.search.catch_up()
        await until(lambda: not shelf.memory.search.embedding.missing())
        await rounds(shelf)
    assert sent(provider) == ["The puppy", "The car"]
    assert (await health(shelf)).detail == "By words, and by meaning with custom:vectors."


async def test_automatic_recall_never_asks_the_provider(shelf, provider):
    shelf.fact("The puppy is called Rex")
    assert await shelf.surfaced("Feed the puppy") == ["The puppy is called Rex"]
    assert provider.seen == []


@pytest.mark.parametrize("answer", [refusal("Bad key", 401), plain({"data": [{"embedding": ["x"]}]})])
async def test_a_failing_provider_leaves_search_by_words_and_is_tried_again_later(shelf, provider, answer):
    shelf.fact("The puppy is called Rex")
    provider.will(answer)
    assert await shelf.find("puppy") == await shelf.find("Rex") == ["The puppy is called Rex"]
    await rounds(shelf)
    assert (len(provider.seen), (await health(shelf)).state) == (1, "warning")
    provider.will(vectors)
    shelf.kernel.skipped += 60
    assert await shelf.find("dog") == ["The puppy is called Rex"]
    assert (await health(shelf)).state == "ok"


async def test_a_silent_provider_holds_up_one_search_only(shelf, provider, monkeypatch):
    monkeypatch.setattr("gillie.memory.search.embedding.FILL_SECONDS", 0.05)
    monkeypatch.setattr("gillie.memory.search.embedding.QUERY_SECONDS", 0.2)
    shelf.fact("The puppy is called Rex")
    provider.will(Answer([HANG]))
    assert await shelf.find("puppy") == await shelf.find("Rex") == ["The puppy is called Rex"]
    assert "Rex" not in sent(provider)
    assert "did not answer in time" in (await health(shelf)).detail


async def test_routes_keep_labelled_texts_from_the_provider_until_they_allow_it(shelf, provider):
    shelf.kernel.set(models__routes={"health": ["local"]})
    shelf.fact("My pulse is 60", labels=HEALTH)
    shelf.said("My pulse was 70", labels=HEALTH)
    shelf.fact("The puppy is called Rex")
    assert await shelf.find("heart") == []
    assert sent(provider) == ["The puppy is called Rex", "heart"]
    shelf.kernel.set(models__routes={"health": ["custom"]})
    assert await shelf.find("heart") == ["My pulse is 60", "My pulse was 70"]


async def test_a_query_from_a_run_that_read_health_data_stays_here(shelf, provider):

    shelf.kernel.set(models__routes={"health": ["local"]})
    shelf.fact("The puppy is called Rex")
    journal, here = shelf.kernel.app.journal, {"conversation": "main", "run": "r"}
    journal.append(RunStarted(), **here)
    journal.append(
        ModelReplied(message=Message(role="assistant"), usage=Usage(), cost=0, seconds=0), HEALTH, **here
    )
    assert await shelf.find("puppy pulse", without_run="r") == ["The puppy is called Rex"]
    assert provider.seen == []


async def test_all_of_memory_counts_as_private(shelf, provider):
    shelf.kernel.set(models__routes={"private": ["local"]})
    shelf.said("We walked the puppy", labels=frozenset())
    await rounds(shelf)
    assert await shelf.find("puppy") == ["We walked the puppy"]
    assert provider.seen == []
    assert "may not see private content" in (await health(shelf)).detail


async def test_nothing_is_sent_past_the_days_spending_limit(shelf, provider):
    shelf.kernel.set(limits__day_dollars=0.001)
    for number in range(200):
        shelf.said(f"The puppy {number}")
    assert len(await shelf.find("puppy")) == 10
    assert len(provider.seen) == 1
    assert "limits.day_dollars" in (await health(shelf)).detail


async def test_another_model_reads_everything_anew(shelf, provider):
    shelf.said("We walked the puppy")
    await shelf.find("dog")
    shelf.kernel.set(models__embeddings="custom:other")
    assert await shelf.find("dog") == ["We walked the puppy"]
    assert [seen.body["model"] for seen in provider.seen] == ["vectors", "vectors", "other", "other"]


async def test_a_vector_goes_with_its_text_even_one_that_is_being_made(shelf, provider):
    forgetting, db = Forgetting(shelf.memory), shelf.kernel.app.journal.db
    first = shelf.said("We walked the puppy")
    await shelf.find("dog")
    second = shelf.said("We fed the puppy")

    def meanwhile(seen):
        for event in (first, second):
            forgetting.forget(forgetting.target(event.id))
        return vectors(seen)

    provider.will(meanwhile, vectors)
    assert await shelf.find("dog") == []
    assert db.run("SELECT * FROM search_vectors") == []
    assert not any(db.value("SELECT bits FROM search_signs"))
