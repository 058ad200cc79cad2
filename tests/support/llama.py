"""Real models for tests, pulled by the product itself into the user's ordinary cache."""

import asyncio
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from gillie.core.errors import ModelError
from gillie.models import local
from gillie.models.local.children import missing_extra
from gillie.models.local.store import Store

# Taken before any fixture points the environment at a scratch folder.
_MACHINE = dict(os.environ)
MODELS = Store(_MACHINE).root


@dataclass(frozen=True)
class LlamaServer:
    base_url: str  # without /v1
    api_key: str
    window: int


def _wait(coroutine):
    """Fixtures may be set up while a test's event loop is running."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def pulled(name):
    """The path of a catalogue model's weights. Skips where the model cannot be had."""
    if reason := missing_extra():
        pytest.skip(reason)
    try:
        _wait(local.pull(name, _MACHINE, lambda progress: None))
    except ModelError as error:
        pytest.skip(f"{name} cannot be had: {error}")
    return Store(_MACHINE).locate(name).path


@pytest.fixture(scope="session")
def llama_server(tmp_path_factory) -> Iterator[LlamaServer]:
    """SmolLM2-135M on llama.cpp's server, which answers on all three wires."""
    weights = pulled("SmolLM2-135M")
    # A folder of its own makes it a server of its own, which no other test session stops.
    environment = {
        "GILLIE_MODELS": str(tmp_path_factory.mktemp("llama")),
        "GILLIE_LOCAL_IDLE_SECONDS": "1800",
        "GILLIE_LOCAL_THREADS": "1",
        "GILLIE_LOCAL_WINDOW": "8192",
    }
    served = _wait(local.serve(str(weights), environment, lambda delta: None))
    yield LlamaServer(served.base_url.removesuffix("/v1"), served.api_key, served.window)
    _wait(local.stop(environment))


@pytest.fixture(scope="session")
def small_model() -> Iterator[dict[str, str]]:
    """The environment entries that select SmolLM2-1.7B as the embedded model."""
    name = "SmolLM2-1.7B"
    pulled(name)
    environment = {"GILLIE_MODEL": f"local:{name}", "GILLIE_MODELS": str(MODELS)}
    ran_before = name in local.running(environment)
    yield environment
    if not ran_before:
        _wait(local.stop(environment, name))
