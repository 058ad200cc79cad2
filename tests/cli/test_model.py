import shutil

import pytest

from gillie.models.local.catalogue import find
from tests.support.hub import Hub
from tests.support.llama import pulled


@pytest.fixture
def fresh(gillie, tmp_path):
    """No model is set, and the hub has two."""
    hub = Hub()
    for name in ("Qwen3.5-2B", "Qwen3.5-4B"):
        hub.publish(find(name), b"weights")
    del gillie.env["GILLIE_MODEL"], gillie.env["GILLIE_BASE_URL"]
    gillie.env |= hub.environment(tmp_path)
    yield gillie
    hub.close()


def having(gillie, state):
    return [row["name"] for row in gillie.json("model", "list") if row[state]]


def test_the_first_model_pulled_becomes_the_configured_one(fresh):
    first = fresh.json("model", "pull", "qwen3.5-2b")
    assert (first["model"], first["configured"]) == ("local:Qwen3.5-2B", True)
    assert "weak" in first["notices"][0]
    assert "gillie setup local:Qwen3.5-4B" in fresh.run("model", "pull", "Qwen3.5-4B").stdout
    assert having(fresh, "installed") == ["Qwen3.5-4B", "Qwen3.5-2B"]
    assert having(fresh, "configured") == ["Qwen3.5-2B"]


def test_a_refused_pull_says_why_and_configures_nothing(fresh):
    assert "refused" in fresh.json("model", "pull", "Qwen3.5-9B", status=1)["error"]
    assert fresh.json("config")["model"] == ""


def test_a_model_stays_loaded_after_a_command_until_it_is_stopped(fresh, tmp_path):
    (tmp_path / "models" / "SmolLM2-135M").mkdir(parents=True)
    shutil.copy(pulled("SmolLM2-135M"), tmp_path / "models" / "SmolLM2-135M")
    fresh.env |= {"GILLIE_MODEL": "local:SmolLM2-135M", "GILLIE_LIMITS_STEPS": "1"}
    fresh.env |= {"GILLIE_LOCAL_THREADS": "1", "GILLIE_POLICY_DISABLED": "*"}
    try:
        assert fresh.json("ask", "Say hello", timeout=100)["reply"]
        assert having(fresh, "running") == ["SmolLM2-135M"]
    finally:
        assert fresh.json("model", "stop") == ["SmolLM2-135M"]
    assert having(fresh, "running") == []
