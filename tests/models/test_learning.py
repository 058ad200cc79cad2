"""What a refusal teaches about an endpoint, and how long that holds."""

import json
import time

import pytest

from gillie.core.errors import ContextOverflow, ModelError
from gillie.core.messages import Image
from tests.support.providers import (
    anthropic_stream,
    called,
    chat_stream,
    chunk,
    events,
    plain,
    refusal,
    responses_stream,
    result,
    user,
)

OK = chat_stream("OK")
STEP = json.dumps({"read_file": {"path": "notes.txt"}})
USE_THE_OTHER = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."


def limits(body):
    return {name: value for name, value in body.items() if name.startswith("max_")}


@pytest.mark.parametrize(
    ("complaint", "wanted"),
    [
        (USE_THE_OTHER, {"max_completion_tokens": 100_000}),
        ("Range of max_tokens should be [1, 65536]", {"max_tokens": 65_536}),
        (
            "max_tokens: 100000 > 64,000, which is the maximum allowed for claude-x-20250514",
            {"max_tokens": 64_000},
        ),
        ("maxOutputTokens is supported from 1 (inclusive) to 65537 (exclusive)", {"max_tokens": 65_536}),
        (
            "`max_tokens` must be at most `8192`, which is less than the `context_window`",
            {"max_tokens": 8192},
        ),
        ("Unknown field max_tokens", {}),
    ],
)
async def test_a_refused_output_limit_is_changed_and_remembered(connect, provider, complaint, wanted):
    provider.will(refusal(complaint), OK)
    for _ in range(2):
        client = connect()
        await client.ask(max_output=100_000)
    assert [limits(seen.body) for seen in provider.seen] == [{"max_tokens": 100_000}, wanted, wanted]
    assert await client.models.window() == 128_000
    await connect("custom:other").ask(max_output=100_000)
    assert limits(provider.last) == {"max_tokens": 100_000}


async def test_several_refused_parameters_are_dropped_one_after_another(connect, provider):
    provider.will(
        refusal("Unsupported value: 'temperature' does not support 0 with this model."),
        plain(
            {"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}]}, 422
        ),
        chat_stream('{"reply": "OK"}'),
    )
    await connect(models={"tool_calls": "constrained"}).ask()
    kept = [sorted({"temperature", "stream_options"} & seen.body.keys()) for seen in provider.seen[:3]]
    assert kept == [["stream_options", "temperature"], ["stream_options"], []]


async def test_the_other_wires_drop_what_is_refused_too(connect, provider):
    provider.will(refusal("Encrypted content is not supported with this model."), responses_stream("OK"))
    await connect("openai:m").ask()
    assert "include" not in provider.last
    provider.will(refusal("system.0.cache_control: Extra inputs are not permitted"), anthropic_stream("OK"))
    await connect("anthropic:m").ask()
    assert b"cache_control" not in provider.seen[-1].raw


async def test_a_change_that_did_not_help_is_not_remembered(connect, provider):
    provider.will(refusal(USE_THE_OTHER), refusal("No."), OK)
    client = connect()
    with pytest.raises(ModelError, match="No"):
        await client.ask()
    await client.ask()
    assert "max_tokens" in provider.last


@pytest.mark.parametrize(
    "answer",
    [
        refusal("the request exceeds the available size", type="exceed_context_size_error", n_ctx=32768),
        refusal("This model's maximum context length is 32768 tokens. However, you requested 40000 tokens."),
        refusal("'max_tokens' is too large: 4096. This model's maximum context length is 32768 tokens"),
        refusal("prompt is too long: 40000 tokens > 32768 maximum"),
        refusal("input length and `max_tokens` exceed context limit: 30000 + 4096 > 32768"),
        refusal("The input token count (40000) exceeds the maximum number of tokens allowed (32768)."),
        refusal("Prompt contains 40000 tokens, too large for model with 32768 maximum context length"),
        refusal("Your request exceeded model token limit: 32,768"),
        events({"error": {"code": 400, "type": "exceed_context_size_error", "n_ctx": 32768}}),
    ],
)
async def test_a_stated_window_is_adopted(connect, provider, answer):
    provider.will(answer)
    client = connect(models={"window": 64_000})
    assert await client.models.window() == 64_000
    with pytest.raises(ContextOverflow):
        await client.ask()
    assert (await client.models.window(), await connect().models.window()) == (32_768, 32_768)
    assert len(provider.seen) == 1


async def test_an_overflow_with_no_figure_leaves_the_window(connect, provider):
    provider.will(refusal("Your input is too much.", code="context_length_exceeded"))
    client = connect()
    with pytest.raises(ContextOverflow):
        await client.ask()
    assert await client.models.window() == 128_000


async def test_lessons_lapse_since_servers_change(connect, provider, monkeypatch):
    provider.will(refusal("maximum context length is 4096 tokens"))
    client, tomorrow = connect(), time.time() + 25 * 3600
    with pytest.raises(ContextOverflow):
        await client.ask()
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert await client.models.window() == 128_000


@pytest.mark.parametrize(
    "stored", ["", "[1]", '{"a": 1}', '{"KEY": {"until": 1e12, "quirks": {"window": "x"}}}']
)
async def test_a_broken_file_of_lessons_is_an_empty_one(connect, provider, tmp_path, stored):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/learned.json").write_text(stored.replace("KEY", f"custom:m at {provider.host}"))
    provider.will(refusal(USE_THE_OTHER), OK)
    client = connect()
    assert ((await client.ask()).message.text, await client.models.window()) == ("OK", 128_000)


def ollama(provider, size):
    """It loads a model on demand, and only then says with which window."""
    loaded = []
    provider.routes["/api/ps"] = lambda _: plain({"models": loaded})

    def load(seen):
        loaded.append({"name": f"{seen.body['model']}:latest", "context_length": size})
        return plain({"done": True})

    provider.routes["/api/generate"] = load


async def test_ollama_is_asked_what_it_loaded_and_never_sent_more(connect, provider):
    ollama(provider, 4096)
    provider.will(OK)
    client = connect("ollama:qwen3", models={"window": 128_000})
    assert await client.models.window() == 4096
    provider.seen.clear()
    with pytest.raises(ContextOverflow):
        await client.ask(user("word " * 7000))
    assert (await client.ask()).cost == 0
    assert [seen.path for seen in provider.seen] == ["/v1/chat/completions"]


async def test_ollama_is_recognised_behind_a_custom_address(connect, provider):
    ollama(provider, 4096)
    provider.will(events(chunk("stop", content="OK") | {"system_fingerprint": "fp_ollama"}))
    client = connect()
    await client.ask()
    assert await client.models.window() == 4096


def picture(data):
    return Image(media_type="image/png", data=data)


@pytest.mark.parametrize(
    "complaint",
    [refusal("messages.0.content.1.image.source.base64: image exceeds 5 MB maximum"), plain({}, 413)],
)
async def test_a_refused_image_becomes_a_note_and_others_still_go(connect, provider, complaint):
    history = (
        user("Look", images=(picture("GOOD"),)),
        called("a"),
        result("a", images=(picture("HUGEHUGE"),)),
    )
    provider.will(lambda seen: complaint if b"HUGE" in seen.raw else anthropic_stream("OK"))
    assert "refused an image" in (await connect("anthropic:m").ask(*history)).notices[0]
    await connect("anthropic:m").ask(*history, user("And", images=(picture("NEWER"),)))
    assert len(provider.seen) == 3
    assert all(part in provider.seen[-1].raw for part in (b"GOOD", b"NEWER", b"An image is left out"))


async def test_a_small_bad_image_is_found_too(connect, provider):
    images = [picture("BAD"), *(picture(f"FINE{number}") for number in range(20))]
    provider.will(lambda seen: refusal("Could not process image") if b"BAD" in seen.raw else OK)
    assert (await connect().ask(user("Look", images=images))).message.text == "OK"


async def test_a_model_that_cannot_see_gets_notes_from_then_on(connect, provider):
    provider.will(refusal("image input is not supported - hint: provide the mmproj", 500), OK)
    client = connect()
    assert "cannot see images" in (await client.ask(user("Look", images=(picture("ONE"),)))).notices[0]
    await client.ask(user("Look", images=(picture("TWO"),)))
    assert provider.last["messages"][1]["content"].endswith("this model cannot see images.]")


async def test_a_model_without_tools_gets_constrained_calls_and_that_is_remembered(connect, provider):
    no_tools = refusal("registry.ollama.ai/library/gemma:2b does not support tools")
    provider.will(lambda seen: no_tools if "tools" in seen.body else chat_stream(STEP))
    for requests in (2, 3):
        reply = await connect().ask(user("Read notes.txt"))
        assert [(call.name, call.arguments) for call in reply.message.calls] == [
            ("read_file", {"path": "notes.txt"})
        ]
        assert ("response_format" in provider.last, len(provider.seen)) == (True, requests)
    with pytest.raises(ModelError, match=r"cannot call tools: set `models\.tool_calls`"):
        await connect(models={"tool_calls": "native"}).ask()
