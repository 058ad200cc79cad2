import socket

import pytest

from tests.support.providers import Client, Provider


@pytest.fixture
async def provider():
    async with Provider() as running:
        yield running


@pytest.fixture
def closed_port():
    """An address of our own at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


@pytest.fixture
def waits(monkeypatch):
    """The pauses before retries, which are noted and not sat out."""
    noted = []

    async def note(seconds):
        noted.append(seconds)

    monkeypatch.setattr("gillie.models.retries.sleep", note)
    return noted


@pytest.fixture
async def connect(provider, tmp_path, waits):
    """Makes a client of the scripted provider. Each one is like a new start of Gillie in the same home."""
    clients = []

    def make(model="custom:m", **settings):
        clients.append(Client(tmp_path / "models", model=model, **{"base_url": provider.url} | settings))
        return clients[-1]

    yield make
    for client in clients:
        await client.models.close()
