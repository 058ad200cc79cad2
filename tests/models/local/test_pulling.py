import asyncio
import random

import pytest

from gillie.core.errors import GillieError, ModelError, NotFound
from gillie.models import local
from gillie.models.local import catalogue, children, pulling
from gillie.models.local.catalogue import GIB, find
from gillie.models.local.store import Store
from tests.support.hub import COMMIT, Hub

NAME = "Qwen3.5-4B"
ENTRY = find(NAME)
WEIGHTS = random.Random(1).randbytes(600_000)


@pytest.fixture
def hub():
    hub = Hub()
    hub.publish(ENTRY, WEIGHTS)
    yield hub
    hub.close()


@pytest.fixture
def environment(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(pulling, "memory_bytes", lambda: 16 * GIB)
    return hub.environment(tmp_path)


async def pull(environment, name=NAME):
    return await local.pull(name, environment, lambda progress: None)


def installed(environment):
    return Store(environment).locate(NAME).path.read_bytes()


def starts(hub):
    return [first for name, first in hub.ranges if name == ENTRY.weights]


async def cancel_half_way(hub, environment):
    hub.stall_after = 300_000
    task = asyncio.create_task(pull(environment))
    folder = Store(environment).folder(ENTRY)
    while sum(path.stat().st_size for path in folder.glob("download/*")) < 200_000:
        assert not task.done()
        await asyncio.sleep(0.02)
    with pytest.raises(ModelError, match="already being downloaded"):
        await pull(environment)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    hub.stall_after = None


@pytest.mark.parametrize(
    ("gib", "name"),
    [
        (2, "Qwen3.5-2B"),
        (7.6, "Qwen3.5-4B"),
        (15.3, "Qwen3.5-9B"),
        (32, "Qwen3.5-9B"),
        (62, "Qwen3.5-35B-A3B"),
    ],
)
def test_the_offer_follows_the_memory(environment, monkeypatch, gib, name):
    monkeypatch.setattr(pulling, "memory_bytes", lambda: int(gib * GIB))
    offer = local.offer(environment)
    assert (offer["available"], offer["name"], offer["installed"]) == (True, name, [])
    assert 0 < offer["download_bytes"] < gib * GIB


def test_this_computer_has_a_believable_memory():
    assert GIB / 2 < catalogue.memory_bytes() < 100_000 * GIB


@pytest.mark.parametrize(
    "name",
    ["smollm2-1.7b", "local:SmolLM2-1.7B", "SmolLM2-1.7B-Instruct", "HuggingFaceTB/SmolLM2-1.7B-Instruct"],
)
def test_a_model_is_found_by_any_of_its_names(name):
    assert find(name).name == "SmolLM2-1.7B"


async def test_a_pull_reports_progress_and_installs_once(hub, environment):
    seen = []
    pulled = await local.pull("qwen3.5-4b", environment, seen.append)
    assert (pulled.model, pulled.notices) == ("local:Qwen3.5-4B", ())
    assert installed(environment) == WEIGHTS
    assert Store(environment).locate(NAME).projector.read_bytes() == b"projector"
    done = [each.done_bytes for each in seen if each.state == "downloading"]
    assert done == sorted(done)
    assert (done[0], done[-1]) == (0, len(WEIGHTS) + len(b"projector"))
    assert local.offer(environment)["installed"] == [NAME]
    hub.files.clear()
    assert await pull(environment) == pulled


async def test_a_cancelled_pull_carries_on_where_it_was(hub, environment):
    await cancel_half_way(hub, environment)
    assert local.offer(environment)["installed"] == []
    await pull(environment)
    assert starts(hub)[-1] >= 200_000
    assert installed(environment) == WEIGHTS


@pytest.mark.parametrize("change", ["a new version", "no ranges"])
async def test_a_part_that_cannot_be_continued_is_started_again(hub, environment, change):
    await cancel_half_way(hub, environment)
    hub.ignores_ranges = change == "no ranges"
    content = WEIGHTS if hub.ignores_ranges else WEIGHTS[::-1]
    hub.publish(ENTRY, content)
    await pull(environment)
    assert installed(environment) == content


async def test_a_connection_that_breaks_is_taken_up_again(hub, environment):
    hub.break_after = 250_000
    await pull(environment)
    assert starts(hub) == [0, 250_000, 500_000]
    assert installed(environment) == WEIGHTS


async def test_a_connection_that_never_delivers_is_given_up(hub, environment):
    hub.break_after = 0
    with pytest.raises(ModelError, match=r"keeps breaking.*pull again"):
        await pull(environment)


async def test_a_damaged_download_is_not_installed(hub, environment):
    hub.damage = True
    with pytest.raises(ModelError, match="damaged"):
        await pull(environment)
    assert local.offer(environment)["installed"] == []
    hub.damage = False
    await pull(environment)
    assert installed(environment) == WEIGHTS


async def test_a_model_that_does_not_fit_on_the_disk_is_not_begun(hub, environment):
    hub.claimed_size = 10**15
    with pytest.raises(GillieError, match=r"needs [\d.]+ GB .* free: .*GILLIE_MODELS"):
        await pull(environment)
    assert hub.ranges == []


async def test_a_copy_in_the_hubs_own_cache_is_used(hub, environment, tmp_path):
    snapshot = tmp_path / "hf/hub/models--unsloth--Qwen3.5-4B-GGUF/snapshots" / COMMIT
    snapshot.mkdir(parents=True)
    (snapshot / ENTRY.weights).write_bytes(WEIGHTS)
    await pull(environment)
    assert starts(hub) == []
    assert installed(environment) == (snapshot / ENTRY.weights).read_bytes()


async def test_without_a_name_a_refusal_leads_down_the_list_and_says_so(hub, environment):
    hub.files.clear()
    Store(environment).folder(find("SmolLM2-1.7B")).mkdir(parents=True)
    (Store(environment).root / "SmolLM2-1.7B" / "model.gguf").write_bytes(b"pulled before")
    pulled = await pull(environment, "")
    assert pulled.name == "SmolLM2-1.7B"
    assert "refused Qwen3.5-9B, Qwen3.5-4B, Qwen3.5-2B, so Gillie took SmolLM2-1.7B" in pulled.notices[0]
    assert "weak" in pulled.notices[1]


async def test_without_a_name_the_best_that_can_be_had_is_taken(environment):
    pulled = await pull(environment, "")
    assert pulled.name == NAME
    assert pulled.notices == ("The model hub refused Qwen3.5-9B, so Gillie took Qwen3.5-4B instead.",)


async def test_a_named_model_that_is_refused_is_not_replaced(environment):
    with pytest.raises(ModelError, match=r"refused unsloth/Qwen3.5-9B-GGUF \(403\)"):
        await pull(environment, "Qwen3.5-9B")
    assert local.offer(environment)["installed"] == []


async def test_a_hub_in_trouble_is_no_reason_for_a_weaker_model(hub, environment):
    hub.refusal = 500
    with pytest.raises(ModelError, match="answered 500"):
        await pull(environment, "")
    hub.close()
    with pytest.raises(ModelError, match="cannot be reached"):
        await pull(environment, "")


async def test_an_unknown_name_lists_the_known_ones(environment):
    with pytest.raises(NotFound, match=r"SmolLM2-1.7B"):
        await pull(environment, "../nonsense")


async def test_a_missing_extra_names_the_command_that_installs_it(environment, monkeypatch):
    monkeypatch.setattr(children, "find_spec", lambda name: None)
    offer = local.offer(environment)
    assert not offer["available"]
    assert "extra “local”" in offer["detail"]
    with pytest.raises(ModelError, match="pip install"):
        await pull(environment)
