"""All three wires against llama.cpp's own server, with a real model."""

import pytest

from gillie.core.errors import ContextOverflow, ModelError
from gillie.core.messages import Image, Message
from gillie.models import local
from tests.support.llama import llama_server, pulled  # noqa: F401
from tests.support.providers import called, result, user

pytestmark = [pytest.mark.alone, pytest.mark.timeout(600)]


@pytest.fixture(params=["custom", "openai", "anthropic"])
def real(request, connect, llama_server):  # noqa: F811
    settings = {"base_url": f"{llama_server.base_url}/v1", "api_key": llama_server.api_key}
    return lambda **more: connect(f"{request.param}:smol", **settings | more)


async def test_a_reply_streams_and_is_counted(real):
    client = real()
    reply = await client.ask(user("What is the capital of France?"), tools=(), max_output=24)
    assert reply.message.text.strip()
    assert (client.shown(), len(client.deltas) > 1) == (reply.message.text, True)
    assert (reply.usage.estimated, reply.usage.input > 10, 0 < reply.usage.output <= 24) == (
        False,
        True,
        True,
    )


async def test_the_output_limit_is_noticed(real):
    assert (await real().ask(user("Write a long story about a fox."), tools=(), max_output=2)).cut_off


async def test_a_history_with_tools_calls_and_gaps_is_taken(real):
    earlier = Message(role="assistant", text="Hello.")
    history = (user("hi"), earlier, user("Read both."), called("a", "b"), result("a"), user("Well?"))
    client = real()
    reply = await client.ask(*history, max_output=8)
    assert reply.usage.input > 30
    assert not [
        each.error for each in client.records if "closed the connection" not in each.error and each.error
    ]


async def test_the_true_window_is_adopted(real, llama_server):  # noqa: F811
    client = real()
    with pytest.raises(ContextOverflow):
        await client.ask(user("word " * 20_000))
    assert await client.models.window() == llama_server.window


async def test_an_image_becomes_a_note_for_a_model_that_cannot_see(real):
    dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
    reply = await real().ask(user("Look.", images=(Image(media_type="image/png", data=dot),)), max_output=2)
    assert "cannot see images" in reply.notices[0]


async def test_a_wrong_key_is_named(real):
    with pytest.raises(ModelError, match="refused the API key"):
        await real(api_key="wrong").ask()


async def test_the_embedded_model_starts_on_demand_and_gets_constrained_calls(connect, tmp_path):
    environment = {"GILLIE_MODELS": str(tmp_path), "GILLIE_LOCAL_THREADS": "1", "GILLIE_LOCAL_WINDOW": "4096"}
    client = connect(f"local:{pulled('SmolLM2-135M')}", environment=environment)
    try:
        reply = await client.ask(user("Read notes.txt"), max_output=48)
        assert await client.models.window() == 4096
    finally:
        await local.stop(environment)
    assert "Loading" in client.deltas[0].text
    assert reply.message.calls or not reply.message.text.startswith("{")
    assert {each.cost for each in client.records} == {0}
