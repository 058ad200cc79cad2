"""A label's route names the only models that may see it."""

import dataclasses

import pytest

from gillie.core.errors import ModelError
from gillie.core.labels import PRIVATE, Label
from gillie.models.catalogue import PROVIDERS
from gillie.models.probes import probes
from tests.support.providers import Provider, chat_stream, plain
from tests.support.scripted import call

HEALTH = frozenset({Label.HEALTH})


@pytest.fixture
def place(monkeypatch):
    return lambda url: monkeypatch.setitem(
        PROVIDERS, "vllm", dataclasses.replace(PROVIDERS["vllm"], base_url=url)
    )


@pytest.fixture
async def near(place, provider):
    async with Provider() as running:
        place(running.url)
        running.will(chat_stream("Near"))
        provider.will(chat_stream("Far"))
        yield running


@pytest.mark.parametrize("role", ["chat", "light", "screen"])
@pytest.mark.parametrize(
    ("routes", "labels", "asked"),
    [
        ({"health": ["vllm:a"]}, PRIVATE, "custom:m"),
        ({"health": ["vllm:a", "vllm:b"]}, HEALTH, "vllm:a"),
        ({"health": ["vllm:a", "custom"]}, HEALTH, "custom:m"),
        ({"health": ["vllm"]}, HEALTH, "vllm:spare"),
        ({"health": ["vllm:a", "vllm:b"], "private": ["custom", "vllm:b"]}, HEALTH | PRIVATE, "vllm:b"),
    ],
)
async def test_a_request_goes_to_a_model_that_all_its_labels_allow(
    connect, near, role, routes, labels, asked
):
    client = connect(models={"routes": routes, "fallbacks": ["vllm:spare"]})
    await client.ask(labels=labels, role=role)
    assert [each.model for each in client.records] == [asked]


@pytest.mark.parametrize(
    "routes", [{"health": []}, {"health": ["local"]}, {"health": ["vllm:a"], "private": ["custom"]}]
)
async def test_with_no_allowed_model_nothing_is_sent_and_the_doctor_says_so(connect, near, provider, routes):
    client = connect(models={"routes": routes})
    with pytest.raises(ModelError, match=r"No model may see health.*models\.routes"):
        await client.ask(labels=HEALTH | PRIVATE)
    assert near.seen == provider.seen == []
    finding = await next(each for each in probes(client.models) if each.check == "routes").look()
    assert (finding.state != "ok", "No model may see health" in finding.detail) == (True, True)


async def test_an_allowed_model_that_is_down_has_no_forbidden_fallback(connect, provider, place, closed_port):
    place(closed_port)
    client = connect(models={"routes": {"health": ["vllm:a"]}, "fallbacks": ["custom:spare"]})
    for _ in range(2):  # the second time, it is resting
        with pytest.raises(ModelError, match="no other model that may see health content"):
            await client.ask(labels=HEALTH)
    assert provider.seen == []


async def test_the_window_is_that_of_the_model_that_will_be_asked(connect, near):
    models = connect(models={"routes": {"health": ["vllm:a"]}, "window": 900_000}).models
    assert await models.window("chat", HEALTH) == await models.reach.window("vllm:a") < await models.window()


async def test_embeddings_and_pictures_keep_to_the_routes(connect, provider):
    provider.will(plain({"data": [{"embedding": [1.0]}]}))
    settings = {
        "embeddings": "custom:e",
        "images": "custom:i",
        "routes": {"health": ["vllm"], "private": ["custom"]},
    }
    models = connect(models=settings).models
    for request in (models.embed(["pulse"], HEALTH), models.draw("pulse", HEALTH)):
        with pytest.raises(ModelError, match="may not see health content"):
            await request
    assert provider.seen == []
    assert await models.embed(["diary"], PRIVATE) == [[1.0]]


async def test_a_run_changes_model_when_it_reads_such_content(kernel):
    kernel.set(models__routes={"private": ["custom:trusted"]})
    kernel.put("diary", "4711")
    await kernel.ask("Read it", call("read_file", path="diary"), "Read.")
    seen = [(each["model"], "4711" in str(each["messages"])) for each in kernel.model.requests]
    assert seen == [("scripted", False), ("trusted", True)]
