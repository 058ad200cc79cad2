"""Against llama.cpp's real server, with SmolLM2-135M."""

import asyncio
import json
import subprocess
import sys

import httpx2
import psutil
import pytest

from gillie.core.errors import ModelError
from gillie.models import local
from tests.support.llama import pulled


@pytest.fixture(scope="module")
def weights():
    return str(pulled("SmolLM2-135M"))


@pytest.fixture
async def environment(tmp_path):
    environment = {"GILLIE_MODELS": str(tmp_path), "GILLIE_LOCAL_WINDOW": "2048", "GILLIE_LOCAL_THREADS": "1"}
    yield environment
    await local.stop(environment)


def serve(name, environment):
    return local.serve(name, environment, lambda delta: None)


async def complete(served, key=None, **options):
    body = {"messages": [{"role": "user", "content": "What is the capital of France?"}], "temperature": 0}
    headers = {"Authorization": f"Bearer {key or served.api_key}"}
    async with httpx2.AsyncClient(trust_env=False, timeout=100, headers=headers) as client:
        return await client.post(
            f"{served.base_url}/chat/completions", json=body | {"max_tokens": 12} | options
        )


def servers(environment):
    """The servers that this test has started."""
    children = [each for each in psutil.Process().children() if each.status() != psutil.STATUS_ZOMBIE]
    return [
        each for each in children if json.dumps(environment["GILLIE_MODELS"])[1:-1] in "".join(each.cmdline())
    ]


async def until_ended(environment):
    async with asyncio.timeout(30):
        while local.running(environment):
            await asyncio.sleep(0.1)


async def test_the_converted_model_answers_on_loopback_and_only_to_its_key(weights, environment):
    deltas = []
    served = await local.serve(weights, environment | {"OPENAI_API_KEY": "planted"}, deltas.append)
    assert [(delta.kind, delta.text) for delta in deltas] == [("status", "Loading model.gguf")]
    assert (served.window, served.native_tools, served.vision) == (2048, False, False)
    assert "Paris" in (await complete(served)).json()["choices"][0]["message"]["content"]
    assert (await complete(served, key="wrong")).status_code == 401
    (server,) = servers(environment)
    assert {each.laddr.ip for each in server.net_connections()} == {"127.0.0.1"}
    assert served.api_key not in "".join(server.cmdline())
    assert "planted" not in server.environ().values()


async def test_a_server_outlives_the_process_that_started_it(weights, environment):
    script = (
        "import asyncio, sys; from gillie.models import local;"
        f"print(asyncio.run(local.serve({weights!r}, {environment!r}, id)).base_url);"
        "assert not {'numpy', 'xllamacpp', 'huggingface_hub', 'gguf'} & set(sys.modules)"
    )
    first = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    deltas = []
    served = await local.serve(weights, environment, deltas.append)
    assert (served.base_url, deltas) == (first.stdout.strip(), [])
    assert await local.stop(environment) == ["model.gguf"]
    assert local.running(environment) == []


async def test_callers_at_the_same_moment_share_one_server(weights, environment):
    assert len(set(await asyncio.gather(*(serve(weights, environment) for _ in range(3))))) == 1


async def test_a_hard_kill_leaves_nothing_that_blocks(weights, environment):
    before = await serve(weights, environment)
    (server,) = servers(environment)
    server.kill()
    await until_ended(environment)
    after = await serve(weights, environment)
    assert after.api_key != before.api_key
    assert (await complete(after)).status_code == 200


async def test_a_server_ends_when_idle_but_not_during_a_reply(weights, environment):
    served = await serve(weights, environment | {"GILLIE_LOCAL_IDLE_SECONDS": "2"})
    long = await complete(served, max_tokens=200, ignore_eos=True)
    assert long.json()["usage"]["completion_tokens"] == 200
    await until_ended(environment)
    with pytest.raises(httpx2.TransportError):
        await complete(served)


@pytest.mark.parametrize(
    ("name", "advice"),
    [("local:smollm2-1.7b", "gillie model pull SmolLM2-1.7B"), ("nothing.gguf", "gillie model list")],
)
async def test_a_model_that_is_not_there_names_the_next_step(environment, name, advice):
    with pytest.raises(ModelError, match=advice):
        await serve(name, environment)


async def test_a_file_that_is_no_model_is_reported(environment, tmp_path):
    (tmp_path / "letter.gguf").write_text("Dear all")
    with pytest.raises(ModelError, match=r"letter.gguf could not be loaded"):
        await serve(str(tmp_path / "letter.gguf"), environment)


async def test_a_bad_setting_is_named(weights, environment):
    with pytest.raises(ModelError, match="GILLIE_LOCAL_THREADS should be a whole number"):
        await serve(weights, environment | {"GILLIE_LOCAL_THREADS": "many"})
