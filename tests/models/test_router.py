"""Names, keys, roles, fallbacks and the bill."""

import base64
import dataclasses

import pytest

from gillie.core.errors import ContextOverflow, ModelError
from gillie.models.catalogue import PROVIDERS
from tests.support.providers import (
    Provider,
    Secrets,
    anthropic_stream,
    chat_stream,
    chunk,
    events,
    plain,
    refusal,
    responses_stream,
)

OK = chat_stream("OK")


@pytest.fixture
async def groq(monkeypatch):
    """A second provider, at what Gillie takes to be its own address."""
    async with Provider() as running:
        monkeypatch.setitem(PROVIDERS, "groq", dataclasses.replace(PROVIDERS["groq"], base_url=running.url))
        running.will(chat_stream("From Groq"))
        yield running


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"model": ""}, "No model is set: run `gillie setup`"),
        ({"model": "opnai:m"}, 'no provider "opnai"'),
        ({"model": "groq:m", "base_url": ""}, "no key for Groq: get one at https://console.groq.com/keys"),
        ({"base_url": ""}, "set GILLIE_BASE_URL"),
        ({"base_url": "localhost:8080"}, "not a web address"),
        ({"base_url": "http://127.0.0.1:port/v1"}, "not a web address"),
        ({"model": "chatgpt:m"}, "not signed in to ChatGPT"),
    ],
)
async def test_what_is_missing_is_named_and_nothing_is_sent(connect, groq, settings, words):
    client = connect(**settings)
    assert await client.models.window() > 0
    with pytest.raises(ModelError, match=words):
        await client.ask()
    assert client.records == []


@pytest.mark.parametrize(
    ("ending", "path"),
    [("/", ""), ("/chat/completions", ""), ("?api-version=1", "?api-version=1")],
)
async def test_a_base_url_is_taken_as_people_paste_it(connect, provider, ending, path):
    provider.will(OK)
    await connect("custom:org/m:7b", base_url=f" {provider.url}{ending} ").ask()
    assert (provider.seen[0].path, provider.last["model"]) == (f"/v1/chat/completions{path}", "org/m:7b")
    assert "authorization" not in provider.seen[0].headers


async def test_a_key_comes_from_the_settings_the_environment_or_the_vault(connect, groq):
    vault, environment = Secrets(GROQ_API_KEY="vault"), {"GROQ_API_KEY": "variable\n"}
    await connect("groq:m", base_url="", secrets=vault, environment=environment, api_key="setting").ask()
    await connect("groq:m", base_url="", secrets=vault, environment=environment).ask()
    client = connect("groq:m", base_url="", secrets=vault)
    await client.ask()
    vault.set("GROQ_API_KEY", "changed")
    await client.ask()
    keys = [seen.headers["authorization"].removeprefix("Bearer ") for seen in groq.seen]
    assert keys == ["setting", "variable", "vault", "changed"]


async def test_a_saved_key_does_not_follow_the_base_url_elsewhere(connect, provider, groq):
    provider.will(OK)
    await connect("groq:m", secrets=Secrets(GROQ_API_KEY="vault")).ask()
    assert "authorization" not in provider.seen[0].headers


async def test_a_wrong_key_names_the_variable_that_it_came_from(connect, groq):
    groq.will(refusal("No", 401))
    with pytest.raises(ModelError, match=r"^Groq refused the API key: .*keys, then correct GROQ_API_KEY\.$"):
        await connect("groq:m", base_url="", environment={"GROQ_API_KEY": "k"}).ask()


def with_fallback(connect):
    return connect(api_key="main", environment={"GROQ_API_KEY": "own"}, models={"fallbacks": ["groq:b"]})


async def test_a_fallback_answers_after_the_retries_with_its_own_key_and_a_notice(connect, provider, groq):
    provider.will(refusal("Down", 503))
    client = with_fallback(connect)
    reply = await client.ask()
    assert (reply.message.text, reply.message.model) == ("From Groq", "groq:b")
    assert reply.notices == (f'The server at {provider.host} failed ("Down"), so groq:b answered instead.',)
    assert groq.seen[0].headers["authorization"] == "Bearer own"
    assert [each.model for each in client.records] == ["custom:m"] * 4 + ["groq:b"]


async def test_a_model_that_is_down_rests_and_is_still_the_last_resort(connect, provider, groq):
    provider.will(refusal("No credit", 402), OK)
    client = with_fallback(connect)
    await client.ask()
    await client.ask()
    assert (len(provider.seen), len(groq.seen)) == (1, 2)
    groq.will(refusal("No", 401))
    assert (await client.ask()).message.model == "custom:m"


async def test_a_refused_request_puts_no_model_to_rest(connect, provider, groq):
    provider.will(refusal("Unexpected tool result"), OK)
    client = with_fallback(connect)
    assert [(await client.ask()).message.model for _ in range(2)] == ["groq:b", "custom:m"]


async def test_when_all_fail_the_main_models_fault_is_told(connect, provider, groq):
    provider.will(refusal("No credit", 402))
    groq.will(refusal("No", 401))
    with pytest.raises(ModelError, match="out of credit, and no fallback model answered: add some"):
        await with_fallback(connect).ask()


async def test_a_fallback_with_a_smaller_window_makes_the_window_smaller(connect, provider, groq):
    provider.will(refusal("Unexpected tool result"))
    groq.will(refusal("maximum context length is 16000 tokens"))
    client = with_fallback(connect)
    with pytest.raises(ContextOverflow):
        await client.ask()
    assert await client.models.window() == 16_000


async def test_roles_have_their_own_models_and_settings_may_change(connect, provider):
    provider.will(OK)
    client = connect(models={"light": "custom:small"})
    for role in ("chat", "light", "screen"):
        await client.ask(role=role)
    client.settings = client.settings.model_copy(update={"model": "custom:new"})
    await client.ask()
    assert [seen.body["model"] for seen in provider.seen] == ["m", "small", "m", "new"]
    assert [each.role for each in client.records] == ["chat", "light", "screen", "chat"]


async def test_windows_come_from_the_catalogue_and_the_setting_is_for_the_main_model(connect):
    assert await connect("groq:openai/gpt-oss-120b").models.window() == 131_072
    models = connect("openai:gpt-6-luna", models={"light": "openai:gpt-5.5", "window": 900_000}).models
    assert (await models.window(), await models.window("light")) == (900_000, 200_000)


@pytest.mark.parametrize(
    ("model", "prices", "cost"),
    [
        ("deepseek:deepseek-flash", {}, (600 * 0.3 + 400 * 0.006 + 50 * 1.2) / 1e6),
        ("deepseek:deepseek-flash", {"deepseek:deepseek-flash": {"input": 1, "output": 2}}, 1100 / 1e6),
        ("custom:m", {"m": {"input": 1, "output": 2, "cached": 0}}, 700 / 1e6),
        ("custom:m", {}, None),
        ("vllm:m", {}, 0),
    ],
)
async def test_cost_follows_the_price(connect, provider, model, prices, cost):
    provider.will(OK)
    client = connect(model, models={"prices": prices})
    assert (await client.ask()).cost == client.records[0].cost == pytest.approx(cost)


async def test_a_providers_own_figure_for_the_cost_is_used(connect, provider):
    provider.will(events(chunk("stop", content="OK") | {"usage": {"prompt_tokens": 5, "cost": 0.25}}))
    assert (await connect("openrouter:any/model").ask()).cost == 0.25


async def test_writing_to_the_cache_costs_more_and_a_dated_name_has_its_models_price(connect, provider):
    usage = {"input_tokens": 100, "cache_creation_input_tokens": 1000, "output_tokens": 10}
    provider.will(plain({"type": "message", "content": [], "usage": usage}))
    reply = await connect("anthropic:claude-haiku-4-5-20251001").ask()
    assert (reply.usage.input, reply.cost) == (1100, pytest.approx((100 + 1250 + 50) / 1e6))


async def test_opencode_is_spoken_to_in_each_makers_format(connect, provider):
    for model, stream in (
        ("claude-x", anthropic_stream),
        ("gpt-x", responses_stream),
        ("kimi-x", chat_stream),
    ):
        provider.will(stream("OK"))
        await connect(f"opencode:{model}").ask()
    assert [seen.path for seen in provider.seen] == ["/v1/messages", "/v1/responses", "/v1/chat/completions"]


async def test_embeddings_keep_their_order_over_batches_and_are_billed(connect, provider):
    def vectors(seen):
        data = [{"index": index, "embedding": [float(text)]} for index, text in enumerate(seen.body["input"])]
        return plain({"data": data[::-1], "usage": {"prompt_tokens": 1000}})

    provider.will(refusal("Busy", 429), vectors)
    client = connect("openai:m", models={"embeddings": "openai:text-embedding-3-small"})
    assert await client.models.embed([str(n) for n in range(100)]) == [[n] for n in range(100)]
    assert {seen.path for seen in provider.seen} == {"/v1/embeddings"}
    assert [(each.role, each.cost) for each in client.records[1:]] == [
        ("embeddings", pytest.approx(2e-5))
    ] * 2


async def test_a_picture_is_drawn_and_recorded(connect, provider):
    data = base64.b64encode(b"\xff\xd8\xff\xe0 and the rest of a JPEG").decode()
    provider.will(
        plain({"data": [{"b64_json": data}]}), plain({"data": [{"url": "https://example.invalid"}]})
    )
    client = connect(models={"images": "custom:painter"})
    image = await client.models.draw("A loch")
    assert (image.media_type, image.data, provider.last["prompt"]) == ("image/jpeg", data, "A loch")
    assert [(each.role, each.model) for each in client.records] == [("images", "custom:painter")]
    with pytest.raises(ModelError, match="sent no picture"):
        await client.models.draw("A loch")


async def test_embeddings_and_images_need_models_of_their_own(connect):
    with pytest.raises(ModelError, match=r"`models\.embeddings`"):
        await connect().models.embed(["a"])
    with pytest.raises(ModelError, match=r"`models\.images`"):
        await connect().models.draw("a")
