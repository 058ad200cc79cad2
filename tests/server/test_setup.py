"""The routes for choosing a model, on the real daemon."""

import asyncio

import pytest

from gillie.models.local.catalogue import find
from tests.support.chatgpt import ChatGpt
from tests.support.hub import Hub
from tests.support.product import Gillie, eventually
from tests.support.providers import Provider

NAME = "Qwen3.5-4B"


@pytest.fixture
def fresh(tmp_path):
    product = Gillie(tmp_path)
    yield product
    product.close()


def test_a_found_server_is_listed_tried_saved_and_used(fresh, model):
    fresh.env["GILLIE_LOCAL_SERVERS"] = f"vllm={model.url}"
    daemon = fresh.serve()
    (server,) = daemon.get("/api/setup")["servers"]
    place = {"base_url": server["base_url"], "api_key": "sk-planted"}
    assert daemon.http.post("/api/setup/models", json={"provider": "vllm"} | place).json() == ["scripted"]

    for bad in ({"model": "vllm"}, {"model": "nobody:m"}, {"model": "custom:m", "base_url": "x"}, {}):
        refused = daemon.http.post("/api/setup", json=bad)
        assert (refused.status_code, ": " in refused.json()["error"]) == (400, True)
    assert daemon.get("/api/state")["model"] == ""

    chosen = daemon.http.post("/api/setup", json={"model": "vllm:scripted"} | place).json()
    assert chosen == {"model": "vllm:scripted", "notices": []}
    assert daemon.settled(daemon.send("hi"))["status"] == "done"
    assert model.headers[-1]["Authorization"] == "Bearer sk-planted"


def test_a_download_shows_progress_can_be_interrupted_and_ends_as_the_default(fresh, tmp_path, request):
    hub = Hub()
    request.addfinalizer(hub.close)
    hub.publish(find(NAME), bytes(600_000))
    hub.stall_after = 300_000
    fresh.env |= hub.environment(tmp_path)
    daemon = fresh.serve()

    def start(name):
        return daemon.http.post("/api/setup/local", json={"name": name}).raise_for_status().json()

    def reached(condition):
        return eventually(lambda: condition(now := daemon.get("/api/setup/local")) and now)

    assert daemon.get("/api/setup/local")["state"] == "idle"
    start("No-Such-Model")
    assert "No-Such-Model" in reached(lambda now: now["state"] == "failed")["error"]
    assert start(NAME)["state"] == "downloading"
    assert reached(lambda now: now["total_bytes"])["total_bytes"] >= 600_000
    assert daemon.http.delete("/api/setup/local").json()["state"] == "idle"
    assert daemon.get("/api/state")["model"] == ""
    hub.stall_after = None
    start(NAME)
    assert reached(lambda now: now["state"] in ("done", "failed"))["error"] == ""
    assert daemon.get("/api/state")["model"] == f"local:{NAME}"


async def test_signing_in_to_chatgpt_shows_a_failure_and_then_success(fresh):
    async with Provider() as provider:
        service = ChatGpt(provider)
        fresh.env |= service.environment
        daemon = fresh.serve()

        async def post(path, **body):
            return (await asyncio.to_thread(daemon.http.post, path, json=body)).raise_for_status().json()

        async def sign_in(**changes):
            await service.approve((await post("/api/setup/chatgpt"))["url"], **changes)
            await asyncio.to_thread(eventually, lambda: any(daemon.get("/api/setup")["chatgpt"].values()))
            return daemon.get("/api/setup")["chatgpt"]

        assert "access_denied" in (await sign_in(error="access_denied"))["error"]
        assert await sign_in() == {"signed_in": True, "error": ""}
        assert await post("/api/setup/models", provider="chatgpt") == ["gpt-x"]
        assert (await post("/api/setup", model="chatgpt:gpt-x"))["model"] == "chatgpt:gpt-x"
