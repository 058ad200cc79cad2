"""What all three wires do alike, and that the official SDKs read the test streams as Gillie does."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from gillie.core.messages import Image, Usage
from gillie.models.catalogue import PROVIDERS
from tests.support.providers import (
    HANG,
    READ,
    STREAMS,
    Answer,
    anthropic_stream,
    called,
    chat_stream,
    chunk,
    events,
    plain,
    responses_stream,
    result,
    user,
)

CALLS = [("call_1", "read_file", '{"path": "周五.txt"}'), ("call_2", "read_file", '{"path": "b"}')]
TEXT = "Let me look 👀 at both."
PICTURE = Image(media_type="image/png", data="aGVsbG8=")
every_wire = pytest.mark.parametrize("wire", STREAMS)


def read(reply):
    return reply.message.text, [(call.id, call.name, call.arguments) for call in reply.message.calls]


@every_wire
async def test_text_thinking_calls_and_usage_come_through(connect, provider, wire):
    provider.will(STREAMS[wire](TEXT, CALLS, thinking="Two files."))
    client = connect(f"{wire}:m")
    reply = await client.ask()
    assert read(reply) == (TEXT, [(given, name, json.loads(text)) for given, name, text in CALLS])
    assert (reply.message.reasoning, reply.message.model) == ("Two files.", f"{wire}:m")
    assert reply.usage == Usage(input=1000, output=50, cached=400)
    assert [delta.kind for delta in client.deltas] == ["reasoning"] * 2 + ["text"] * 2
    assert (client.shown(), client.shown("reasoning")) == (TEXT, "Two files.")
    assert [(each.model, each.usage, each.error) for each in client.records] == [
        (f"{wire}:m", reply.usage, "")
    ]


async def test_the_openai_sdk_reads_the_chat_stream_alike(connect, provider):
    import openai

    provider.will(chat_stream(TEXT, CALLS))
    async with (
        openai.AsyncOpenAI(base_url=provider.url, api_key="k") as sdk,
        sdk.chat.completions.stream(model="m", messages=[]) as stream,
    ):
        theirs = await stream.get_final_completion()
    message, ours = theirs.choices[0].message, await connect(api_key="k").ask()
    calls = [(c.id, c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls]
    assert read(ours) == (message.content, calls)
    assert (ours.usage.input, ours.usage.output) == (
        theirs.usage.prompt_tokens,
        theirs.usage.completion_tokens,
    )
    assert len({(seen.path, seen.headers["authorization"]) for seen in provider.seen}) == 1


async def test_the_openai_sdk_reads_the_responses_stream_alike(connect, provider):
    import openai

    provider.will(responses_stream(TEXT, CALLS, thinking="Two files."))
    async with (
        openai.AsyncOpenAI(base_url=provider.url, api_key="k") as sdk,
        sdk.responses.stream(model="m", input="hi") as stream,
    ):
        theirs = await stream.get_final_response()
    ours = await connect("openai:m", api_key="k").ask()
    calls = [(c.call_id, c.name, json.loads(c.arguments)) for c in theirs.output if c.type == "function_call"]
    assert read(ours) == (theirs.output_text, calls)
    assert ours.usage.cached == theirs.usage.input_tokens_details.cached_tokens
    assert len({(seen.path, seen.headers["authorization"]) for seen in provider.seen}) == 1


async def test_the_anthropic_sdk_reads_the_stream_alike_and_its_blocks_are_what_goes_back(
    connect, provider, monkeypatch
):
    import anthropic

    monkeypatch.setitem(PROVIDERS, "anthropic", replace(PROVIDERS["anthropic"], base_url=provider.origin))
    provider.will(anthropic_stream(TEXT, CALLS, thinking="Two files."))
    async with (
        anthropic.AsyncAnthropic(base_url=provider.origin, api_key="k") as sdk,
        sdk.messages.stream(model="m", messages=[], max_tokens=9) as stream,
    ):
        theirs = await stream.get_final_message()
    client = connect("anthropic:m", base_url=provider.origin, api_key="k")
    ours = await client.ask()
    await client.ask(user("hi"), ours.message, result("call_1"), result("call_2"))
    assert provider.last["messages"][1]["content"] == [
        b.model_dump(exclude_none=True) for b in theirs.content
    ]
    assert ours.usage.input == theirs.usage.input_tokens + theirs.usage.cache_read_input_tokens
    assert (
        len({(s.path, s.headers["authorization"], s.headers["anthropic-version"]) for s in provider.seen})
        == 1
    )


@every_wire
async def test_a_stream_may_be_cut_anywhere_and_lack_a_content_type(connect, provider, wire):
    whole = b"".join(STREAMS[wire](TEXT, CALLS).pieces)
    provider.will(Answer([whole[start : start + 7] for start in range(0, len(whole), 7)]))
    reply = await connect(f"{wire}:m").ask()
    assert (reply.message.text, reply.message.calls[0].arguments) == (TEXT, {"path": "周五.txt"})


CALL = {"name": "read_file", "arguments": '{"path": "a"}'}
WHOLE_BODIES = {
    "custom": {"choices": [{"message": {"content": "Hi", "tool_calls": [{"id": "c", "function": CALL}]}}]},
    "openai": {
        "status": "completed",
        "error": None,
        "output": [
            {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]},
            {"type": "function_call", "call_id": "c", **CALL},
        ],
    },
    "anthropic": {
        "type": "message",
        "content": [
            {"type": "text", "text": "Hi"},
            {"type": "tool_use", "id": "c", "name": "read_file", "input": {"path": "a"}},
        ],
    },
}


@every_wire
async def test_a_server_may_answer_with_one_plain_body(connect, provider, wire):
    provider.will(plain(WHOLE_BODIES[wire]))
    client = connect(f"{wire}:m")
    assert read(await client.ask()) == ("Hi", [("c", "read_file", {"path": "a"})])
    assert client.shown() == "Hi"


@every_wire
async def test_one_connection_serves_many_requests_and_nothing_is_probed_first(connect, provider, wire):
    provider.will(STREAMS[wire]("Hi"))
    client = connect(f"{wire}:m")
    for _ in range(3):
        await client.models.window()
        await client.ask()
    assert (provider.connections, [seen.method for seen in provider.seen]) == (1, ["POST"] * 3)


@every_wire
async def test_notes_are_sent_and_closed_tools_are_not(connect, provider, wire):
    provider.will(STREAMS[wire]("Hi"))
    closed = READ.model_copy(update={"name": "send_mail"})
    await connect(f"{wire}:m").ask(user("hi", note="It is Friday."), closed_tools=lambda: (closed,))
    assert b"hi\\n\\nIt is Friday." in provider.seen[0].raw
    assert b"read_file" in provider.seen[0].raw
    assert b"send_mail" not in provider.seen[0].raw


async def test_images_go_in_each_wires_own_form(connect, provider):
    history = (user("", images=(PICTURE,)), called("a"), result("a", images=(PICTURE,)), user("Well?"))
    url, bodies = "data:image/png;base64,aGVsbG8=", {}
    for wire, stream in STREAMS.items():
        provider.will(stream("A cat."))
        await connect(f"{wire}:m").ask(*history)
        bodies[wire] = provider.last
    _, first, _, tool, last = bodies["custom"]["messages"]
    assert first["content"] == [{"type": "image_url", "image_url": {"url": url}}]
    assert (tool["content"], last["role"]) == ("the file", "user")
    assert last["content"][1:] == [*first["content"], {"type": "text", "text": "Well?"}]

    first, _, output, _ = bodies["openai"]["input"]
    assert first["content"] == [{"type": "input_image", "image_url": url, "detail": "auto"}]
    assert output["output"] == [{"type": "input_text", "text": "the file"}, *first["content"]]

    first, _, last = bodies["anthropic"]["messages"]
    source = {"type": "base64", "media_type": "image/png", "data": "aGVsbG8="}
    assert first["content"][0]["source"] == last["content"][0]["content"][1]["source"] == source


async def test_anthropic_gets_cache_marks_on_the_system_prompt_and_the_last_two_user_turns(connect, provider):
    provider.will(anthropic_stream("Hi"))
    await connect("anthropic:m").ask(user("hi"), called("a"), result("a"), called("b"), result("b"))
    marked = ["cache_control" in message["content"][-1] for message in provider.last["messages"]]
    assert marked == [False, False, True, False, True]
    assert provider.last["system"][0]["cache_control"] == {"type": "ephemeral"}


async def test_responses_stores_nothing_and_hands_sealed_reasoning_back_to_its_author(connect, provider):
    provider.will(responses_stream(TEXT, CALLS[:1], thinking="Hm."))
    history = (user("hi"), (await connect("openai:m").ask()).message, result("call_1"))
    await connect("openai:m").ask(*history)
    _, reasoning, message, call, output = provider.last["input"]
    assert (provider.last["store"], provider.last["tools"][0]["strict"]) == (False, False)
    assert (reasoning["encrypted_content"], message["phase"]) == ("sealed Hm.", "commentary")
    assert call["call_id"] == output["call_id"] == "call_1"
    assert "id" not in reasoning | call
    await connect("openai:other").ask(*history)
    assert b"sealed" not in provider.seen[-1].raw


async def test_halves_of_characters_break_nothing(connect, provider):
    provider.will(events(chunk(content="a\ud83d"), chunk(content="\ude00 \ud83d"), chunk("stop")))
    client = connect()
    reply = await client.ask(user("x").model_copy(update={"text": "bad\udcffname"}))
    assert reply.message.text == client.shown() == "a😀 \ufffd"
    assert provider.last["messages"][1]["content"] == "bad?name"


async def test_cancelling_closes_the_connection_and_is_billed(connect, provider):
    provider.will(events(chunk(content="Once upon"), HANG))
    client = connect()
    asking = asyncio.create_task(client.ask())
    while not client.deltas:
        await asyncio.sleep(0.01)
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    async with asyncio.timeout(10):
        while provider.open:
            await asyncio.sleep(0.01)
    assert [(each.error, each.usage.estimated) for each in client.records] == [("Stopped", True)]


async def test_only_what_a_request_needs_is_imported(provider, tmp_path):
    provider.will(chat_stream("Hi"))
    script = f"""
import asyncio, pathlib, sys
from tests.support.providers import Client
async def main():
    client = Client(pathlib.Path({str(tmp_path)!r}), model="custom:m", base_url={provider.url!r})
    await client.models.window()
    print("httpx2" in sys.modules)
    await client.ask()
    await client.models.close()
    late = ("gillie.models.wires.", "gillie.models.local", "gillie.models.constrained", "cryptography")
    print([name for name in sys.modules if name.startswith(late)])
asyncio.run(main())
"""
    output = await asyncio.to_thread(subprocess.check_output, [sys.executable, "-c", script], text=True)
    assert output.split() == ["False", "['gillie.models.wires.chat']"]
