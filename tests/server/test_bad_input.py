"""The daemon's description, and a quick round of bad requests that are made from it."""

import asyncio
import random
import re
import subprocess
import sys
from pathlib import Path

import httpx2
import jsonschema
import pytest

from gillie.server.openapi import description
from gillie.server.site import ROUTES, site
from gillie.server.tokens import read_token
from gillie.wire import bodies
from tests.support import bad_requests

# Each starts a process or reads the owner's own folders, which the long run has time and walls for.
SLOW = re.compile(r"\w+ /api/(sources|imports|export|backups|face|setup|plugins|recovery-key)\b.*")


@pytest.fixture
async def http(kernel):
    headers = {"Authorization": f"Bearer {read_token(kernel.app.home)}"}
    transport = httpx2.ASGITransport(site(kernel.app))
    async with httpx2.AsyncClient(
        transport=transport, base_url="http://127.0.0.1", headers=headers
    ) as client:
        yield client


def parameters(method, path):
    found = description()["paths"][path][method]["parameters"]
    return {(each["in"], each["name"]): each["schema"]["type"] for each in found}


async def test_every_route_is_described_for_whoever_is_signed_in(http):
    assert (await http.get("/api/openapi.json", headers={"Authorization": ""})).status_code == 401
    served = (await http.get("/api/openapi.json")).json()
    every = {
        (method, path): each for path, methods in served["paths"].items() for method, each in methods.items()
    }
    assert len(every) == len(ROUTES)
    assert {("get", "/api/health"), ("post", "/api/hooks/{id}")} <= {
        k for k in every if not every[k]["security"]
    }
    todo = every["post", "/api/todos"]
    assert todo["security"] == [{"token": []}]
    shape = todo["requestBody"]["content"]["application/json"]["schema"] | {
        "components": served["components"]
    }
    fits = jsonschema.Draft202012Validator(shape).is_valid
    assert [fits(each) for each in ({"text": "a"}, {}, {"text": "a", "priority": "x"})] == [
        True,
        False,
        False,
    ]


def test_parameters_are_found_however_a_route_takes_them():
    assert parameters("get", "/api/routines/{id}") == {
        ("path", "id"): "string",
        ("query", "before"): "integer",
        ("query", "limit"): "integer",
    }
    assert parameters("get", "/api/stream") == {
        ("header", "last-event-id"): "integer",
        ("query", "after"): "integer",
    }
    assert parameters("post", "/api/sources/upload") == {
        **{("query", name): "string" for name in ("kind", "name", "filename")},
        ("query", "option"): "array",
    }
    assert ("query", "period") in parameters("get", "/api/money/payments")


def test_the_manual_names_no_query_that_the_code_does_not_take():
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    paths = {
        re.sub(r"\{(\w+)\}", lambda found: found[1].upper(), path): path for path in description()["paths"]
    }
    written = re.findall(r"`([A-Z]+) (/api/[^`? ]+)\?([^`]+)`", manual)
    assert written
    for method, path, query in written:
        taken = {name for _, name in parameters(method.lower(), paths[path])}
        assert set(re.findall(r"(?:^|&)(\w+)=", query)) <= taken, path


def test_the_descriptions_cost_nothing_at_start_up():
    code = "import sys, gillie.server.daemon, gillie.relay.serving; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "gillie.server.site" in loaded
    assert "openapi" not in loaded


async def test_each_stated_limit_is_held_before_the_body_is_read(http):
    async def never():
        raise AssertionError("it was read")
        yield

    limited = ["POST /api/todos", "POST /api/attachments", "PUT /api/face", "POST /api/voice/transcriptions"]
    limited += ["POST /api/hooks/{id}", "POST /api/sources/upload", "POST /api/imports/upload"]
    for method, path in map(str.split, limited):
        largest = description()["paths"][path][method.lower()]["requestBody"]["x-largest-bytes"]
        kind = {"kind": "claude" if "imports" in path else "health"}
        headers = {"Content-Length": str(largest + 1)}
        refusal = await http.request(
            method, path.format(id="a"), params=kind, content=never(), headers=headers
        )
        assert refusal.status_code == 413, path
        assert re.search(r"\d [MG]B", refusal.json()["error"])


async def test_a_body_that_stops_arriving_is_given_up_and_leaves_nothing(http, kernel, monkeypatch):
    async def stalling():
        yield b"half"
        await asyncio.Event().wait()

    monkeypatch.setattr(bodies, "STALL_SECONDS", 0.01)
    refusal = await http.post("/api/attachments?name=a.txt", content=stalling())
    assert (refusal.status_code, "stopped arriving" in refusal.json()["error"]) == (400, True)
    assert list(kernel.workspace.glob("attachments/*")) == []


@pytest.mark.parametrize("hours", ["NaN", "-Infinity", "1e999"])
async def test_a_number_that_json_cannot_give_back_is_refused(http, hours):
    refusal = await http.post("/api/grants", content=f'{{"kind": "read", "target": "a", "hours": {hours}}}')
    assert (refusal.status_code, "not finite" in refusal.json()["error"]) == (400, True)


async def test_milestone_zero_is_not_found_and_the_last_day_is_a_day(http):
    goal = (await http.post("/api/goals", json={"text": "Bees", "milestones": ["A hive"]})).json()["id"]
    refusal = await http.put(f"/api/goals/{goal}/milestones/0", json={"reached": True})
    assert (refusal.status_code, "and 1 in all" in refusal.json()["error"]) == (404, True)
    assert (await http.get("/api/feeds?when=9999-12-31")).status_code < 500


@pytest.mark.timeout(300)
async def test_no_odd_value_breaks_a_route(http, kernel, model, tmp_path):
    ids, fence = await bad_requests.furnish(http), bad_requests.Fence(model.url, tmp_path / "given")
    operations = sorted(bad_requests.operations(description()), key=lambda each: each[0].startswith("DELETE"))
    for name, operation in operations:
        every = (
            []
            if SLOW.fullmatch(name)
            else list(bad_requests.odd_requests(description(), name, operation, ids))
        )
        for request in random.Random(name).sample(every, min(len(every), 5)):
            answer = await bad_requests.send(http, fence, name, *request)
            fault = bad_requests.fault_in(
                answer.status_code, answer.headers.get("content-type", ""), answer.content
            )
            assert not fault, (name, request)
