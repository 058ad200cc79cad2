import asyncio
import json
import os

import psutil
import pytest

from gillie.core.errors import ModelError
from gillie.memory.search.probes import probes
from gillie.models import local
from gillie.models.local.catalogue import ENCODERS, TOKENIZER
from tests.support.hub import Hub
from tests.support.kernel import until
from tests.support.llama import MODELS

[ENTRY] = ENCODERS
NAME = f"local:{ENTRY.name}"
TEXTS = ("I am allergic to peanuts", "My bicycle has a flat tyre", "We adopted a puppy", "周五下午去看牙医")


def encoders():
    children = psutil.Process().children()
    return [
        each for each in children if each.status() != "zombie" and "encoder_process" in str(each.cmdline())
    ]


@pytest.fixture
def hub():
    hub = Hub()
    hub.files = {(ENTRY.repository, ENTRY.weights): b"no model", (ENTRY.repository, TOKENIZER): b"{}"}
    yield hub
    hub.close()


@pytest.fixture
async def real(kernel):
    try:
        await local.pull_encoder(ENTRY, os.environ | {"GILLIE_MODELS": str(MODELS)}, lambda progress: None)
    except ModelError as error:
        pytest.skip(f"{ENTRY.name} cannot be had: {error}")
    kernel.env |= {"GILLIE_MODELS": str(MODELS), "GILLIE_MODELS_EMBEDDINGS": NAME}
    await kernel.restart()


def test_a_pull_sets_the_setting_and_a_broken_model_leaves_search_by_words(gillie, hub, tmp_path):
    gillie.env |= hub.environment(tmp_path)
    assert gillie.json("model", "pull", "embeddings")["configured"]
    assert gillie.json("config")["models"]["embeddings"] == NAME
    [row] = [row for row in gillie.json("model", "list") if row["configured"]]
    assert (row["name"], row["installed"], row["embeddings"]) == (ENTRY.name, True, True)
    gillie.json("memory", "add", TEXTS[0])
    searched = gillie.run("memory", "search", "peanut", "--json")
    assert [hit["text"] for hit in json.loads(searched.stdout)] == [TEXTS[0]]
    assert "could not be run" in searched.stderr


async def test_a_missing_model_or_extra_is_reported_with_its_command(shelf, monkeypatch):
    [probe] = probes(shelf.memory.search)
    assert "gillie model pull embeddings" in (await probe.look()).detail
    shelf.kernel.set(models__embeddings=NAME)
    assert f"gillie model pull {ENTRY.name}" in (await probe.look()).detail
    monkeypatch.setattr("gillie.models.local.children.find_spec", lambda name: None)
    assert "extra “embeddings”" in (await probe.look()).detail
    shelf.fact(TEXTS[0])
    assert await shelf.find("peanut") == [TEXTS[0]]


@pytest.mark.alone
def test_an_import_is_searched_by_meaning_without_a_daemon(real, gillie, tmp_path):
    gillie.env |= {"GILLIE_MODELS": str(MODELS), "GILLIE_MODELS_EMBEDDINGS": NAME}
    lines = [
        {"id": f"m{n}", "conversation": str(n), "speaker": "Ann", "text": text}
        for n, text in enumerate(TEXTS)
    ]
    (tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, lines)))
    gillie.json("import", "transcript", "talk.jsonl")
    assert gillie.json("memory", "search", "dog")[0]["id"] == "m2"
    assert gillie.json("memory", "search", "bike repair")[0]["id"] == "m1"
    assert gillie.json("memory", "search", "超市买菜") == []  # which the model cannot read


@pytest.mark.alone
async def test_automatic_recall_uses_the_model_only_once_it_is_loaded(real, shelf, monkeypatch):
    monkeypatch.setattr("gillie.memory.search.finding.SURFACING_SECONDS", 30)
    for text in TEXTS:
        shelf.fact(text)
    assert await shelf.surfaced("My bike has a puncture") == []
    assert encoders() == []
    await shelf.find("anything at all")
    assert await shelf.surfaced("My bike has a puncture") == [TEXTS[1]]
    assert await shelf.surfaced("What is the capital of Peru?") == await shelf.surfaced("hi") == []


@pytest.mark.alone
async def test_the_child_ends_when_idle_and_comes_back_after_that_or_a_crash(real, kernel):
    kernel.env["GILLIE_LOCAL_IDLE_SECONDS"] = "1"
    await kernel.restart()
    embed = kernel.app.models.embed
    first = await embed(TEXTS[:1])
    await until(lambda: not encoders())
    assert await embed(TEXTS[:1]) == first
    encoders()[0].kill()
    assert await embed(TEXTS[:1]) == first
    broken_off = asyncio.create_task(embed(TEXTS[1:] * 5))
    await asyncio.sleep(0)
    broken_off.cancel()
    assert await embed(TEXTS[:1]) == first
    await kernel.restart()
    assert encoders() == []
