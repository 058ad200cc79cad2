"""What goes out is a history that the endpoint takes, whatever the journal holds."""

import random
import re
from itertools import pairwise

import pytest

from gillie.core.messages import Message, ToolCall, ToolSpec
from tests.support.providers import (
    READ,
    anthropic_stream,
    called,
    chat_stream,
    chunk,
    events,
    fragment,
    plain,
    refusal,
    result,
    user,
)

OK = chat_stream("OK")


def stored(message):
    """As it comes back from the journal after a restart."""
    return Message.model_validate_json(message.model_dump_json())


def sent(provider, role):
    return [message for message in provider.last["messages"] if message["role"] == role]


def pairs(provider):
    calls = [call for message in sent(provider, "assistant") for call in message.get("tool_calls", ())]
    results = sent(provider, "tool")
    assert [call["id"] for call in calls] == [each["tool_call_id"] for each in results]
    return [(each["tool_call_id"], each["content"]) for each in results]


async def test_a_reused_id_is_renamed_with_its_result_and_the_same_way_each_time(connect, provider):
    provider.will(OK)
    client = connect()
    history = [user("hi"), called("c0"), result("c0", "one"), called("c0", "c0"), result("c0", "two")]
    await client.ask(*history, result("c0", "three"))
    before = pairs(provider)
    assert [text for _, text in before] == ["one", "two", "three"]
    assert len(dict(before)) == 3
    await client.ask(*history, result("c0", "three"), called("c0"), result("c0"))
    assert pairs(provider)[:3] == before


async def test_mistral_gets_ids_of_nine_characters_and_no_user_turn_after_a_result(connect, provider):
    provider.will(OK)
    await connect("mistral:m").ask(user("hi"), called("call_abc123"), result("call_abc123"), user("Stop."))
    assert re.fullmatch(r"[A-Za-z0-9]{9}", pairs(provider)[0][0])
    assert [message["role"] for message in provider.last["messages"][-3:]] == ["tool", "assistant", "user"]


async def test_another_server_can_teach_the_rule_about_ids(connect, provider):
    provider.will(refusal("Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9."), OK)
    await connect().ask(user("hi"), called("call_1"), result("call_1"))
    assert re.fullmatch(r"[A-Za-z0-9]{9}", pairs(provider)[0][0])


async def test_stray_results_go_and_missing_ones_are_marked_interrupted(connect, provider):
    provider.will(OK)
    await connect().ask(
        result("gone", "stray"), user("hi"), called("a", "b"), user("Hurry."), result("b", "late")
    )
    (_, first), (_, second) = pairs(provider)
    assert ("interrupted" in first, second) == (True, "late")
    assert b"stray" not in provider.seen[0].raw
    assert provider.last["messages"][-1] == {"role": "user", "content": "Hurry."}


async def test_neighbours_merge_and_no_empty_text_is_sent(connect, provider):
    provider.will(OK)
    empty = Message(role="assistant", text=" \n")
    history = (user("one"), empty, user("two"), called("a"), result("a", ""))
    await connect().ask(*history)
    system, merged, calling, tool = provider.last["messages"]
    assert (system["role"], merged["content"], calling["content"]) == ("system", "one\n\ntwo", None)
    assert tool["content"]
    await connect("custom:mimo-v2").ask(*history)
    assert sent(provider, "assistant")[0]["content"] == " "


async def test_any_history_becomes_one_that_anthropic_takes(connect, provider):
    provider.will(anthropic_stream("OK"))
    client, dice = connect("anthropic:m"), random.Random(4)
    ids = ["a", "b", "functions.read_file:0", "", "x" * 90]
    makers = [
        lambda: user(dice.choice(["hi", "", " "])),
        lambda: Message(role="assistant", text=dice.choice(["Yes.", ""])),
        lambda: called(*dice.choices(ids, k=dice.randint(1, 3))),
        lambda: Message(role="assistant", calls=(ToolCall(id="a", name=dice.choice(["", "a.b c"])),)),
        lambda: result(dice.choice(ids), dice.choice(["text", ""])),
    ]
    for _ in range(150):
        await client.ask(*(dice.choice(makers)() for _ in range(dice.randrange(1, 10))))
        messages = provider.last["messages"]
        assert [m["role"] for m in messages] == ["user", "assistant"] * (len(messages) // 2) + ["user"]
        blocks = [block for message in messages for block in message["content"]]
        assert all(message["content"] for message in messages)
        assert all(block["text"].strip() for block in blocks if block["type"] == "text")
        calls = [block for block in blocks if block["type"] == "tool_use"]
        assert len({call["id"] for call in calls}) == len(calls)
        assert all(re.fullmatch(r"[\w-]{1,64}", call[key]) for call in calls for key in ("id", "name"))
        for before, after in pairwise([{"content": []}, *messages]):
            asked = [block["id"] for block in before["content"] if block["type"] == "tool_use"]
            assert [block.get("tool_use_id") for block in after["content"][: len(asked)]] == asked
            assert sum(block["type"] == "tool_result" for block in after["content"]) == len(asked)


@pytest.mark.parametrize("name", ["deepseek:m", "kimi:m"])
async def test_thinking_models_get_reasoning_back_and_a_space_where_there_was_none(connect, provider, name):
    provider.will(chat_stream(calls=[("b", "read_file", "{}")], thinking="Read b."))
    client = connect(name)
    own = stored((await client.ask()).message)
    await client.ask(user("hi"), called("a", model="openai:other"), result("a"), own, result("b"))
    assert [message["reasoning_content"] for message in sent(provider, "assistant")] == [" ", "Read b."]


@pytest.mark.parametrize(
    ("complaint", "wanted"),
    [
        ("thinking is enabled but reasoning_content is missing in assistant tool call message", ["Hm.", " "]),
        ("The `reasoning_content` in the thinking mode must be passed back to the API.", ["Hm.", " "]),
        ("property 'messages.2.assistant.reasoning_content' is unsupported", [None, None]),
    ],
)
async def test_an_unknown_endpoint_teaches_whether_it_wants_reasoning(connect, provider, complaint, wanted):
    history = (
        user("hi"),
        called("a", model="custom:m", reasoning="Hm."),
        result("a"),
        called("b"),
        result("b"),
    )
    provider.will(refusal(complaint), OK)
    for requests in (2, 3):
        await connect().ask(*history)
        assert [message.get("reasoning_content") for message in sent(provider, "assistant")] == wanted
        assert len(provider.seen) == requests


def signatures(provider):
    calls = [call for message in sent(provider, "assistant") for call in message["tool_calls"]]
    return [call.get("extra_content", {}).get("google", {}).get("thought_signature") for call in calls]


async def test_gemini_gets_its_signature_back_and_the_skip_mark_on_calls_of_others(connect, provider):
    signed = fragment("read_file", "{}", id="b", extra_content={"google": {"thought_signature": "c2ln"}})
    provider.will(events(signed, fragment("read_file", "{}", id="c"), chunk("stop")))
    own = stored((await connect("gemini:m").ask()).message)
    history = (user("hi"), called("a", model="openai:x"), result("a"), own, result("b"), result("c"))
    await connect("gemini:m").ask(*history)
    assert signatures(provider) == ["skip_thought_signature_validator", "c2ln", None]
    await connect("groq:m").ask(*history)
    assert signatures(provider) == [None] * 3


async def test_geminis_list_shaped_error_is_read(connect, provider):
    error = {"code": 400, "message": "Function call is missing a thought_signature in functionCall parts."}
    provider.will(plain([{"error": error}], 400), OK)
    await connect().ask(user("hi"), called("a"), result("a"))
    assert signatures(provider) == ["skip_thought_signature_validator"]


async def test_openrouters_signed_reasoning_goes_back_whole(connect, provider):
    pieces = [{"text": "Read "}, {"text": "it."}, {"signature": "sig"}]
    details = [chunk(reasoning_details=[{"type": "reasoning.text", "index": 0} | each]) for each in pieces]
    provider.will(events(*details, fragment("read_file", "{}", id="a"), chunk("tool_calls")))
    client = connect("openrouter:anthropic/claude")
    await client.ask(user("hi"), stored((await client.ask()).message), result("a"))
    whole = {"type": "reasoning.text", "index": 0, "text": "Read it.", "signature": "sig"}
    assert sent(provider, "assistant")[0]["reasoning_details"] == [whole]


async def test_thinking_blocks_go_back_in_place_and_never_unsigned(connect, provider):
    blocks = [
        {"type": "thinking", "thinking": " First.\n", "signature": "one"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "a", "name": "read_file", "input": {}},
        {"type": "redacted_thinking", "data": "two"},
        {"type": "thinking", "thinking": "", "signature": "three"},
        {"type": "tool_use", "id": "b", "name": "read_file", "input": {}},
    ]
    unsigned = {"type": "thinking", "thinking": "Lost.", "signature": ""}
    provider.will(anthropic_stream(blocks=[(block, []) for block in [*blocks, unsigned]]))
    client = connect("anthropic:m")
    history = (user("hi"), stored((await client.ask()).message), result("a"), result("b"))
    await client.ask(*history)
    assert sent(provider, "assistant")[0]["content"] == blocks
    await connect("anthropic:other").ask(*history)
    assert b"thinking" not in provider.seen[-1].raw


@pytest.mark.parametrize(("bad", "kept"), [("old", ["new"]), ("new", [])])
async def test_a_refused_signature_costs_finished_turns_their_thinking_first(connect, provider, bad, kept):
    client = connect("anthropic:m")
    provider.will(anthropic_stream("Done.", thinking="old"), anthropic_stream("", [("a", "x", "")], "new"))
    old, new = (await client.ask()).message, (await client.ask()).message
    history = (user("hi"), old, user("More."), new, result("a"))
    complaint = refusal("messages.1.content.0: Invalid `signature` in `thinking` block")
    provider.will(lambda seen: complaint if f"signed {bad}".encode() in seen.raw else anthropic_stream("OK"))
    await client.ask(*history)
    blocks = [block for message in sent(provider, "assistant") for block in message["content"]]
    assert [block["thinking"] for block in blocks if block["type"] == "thinking"] == kept
    provider.seen.clear()
    await connect("anthropic:m").ask(*history)
    assert len(provider.seen) == 1


def tool(name, **schema):
    return ToolSpec(name=name, description="Does it.", parameters=schema)


AWKWARD = tool(
    "awkward",
    **{"$schema": "https://json-schema.org/draft/2020-12/schema", "$defs": {"Size": {"enum": [1, 2]}}},
    type="object",
    additionalProperties=False,
    required=["tags", "absent"],
    properties={
        "tags": {"type": "array"},
        "options": {"type": ["object", "null"], "properties": {"title": {"const": "x"}}},
        "force": {"enum": [True]},
        "size": {"anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}], "description": "How big."},
        "either": {"oneOf": [{"type": "string", "format": "uri"}, {"type": "integer"}]},
    },
)
PLAIN = {
    "type": "object",
    "required": ["tags"],
    "properties": {
        "tags": {"type": "array", "items": {"type": "string"}},
        "options": {"type": "object", "properties": {"title": {"type": "string", "enum": ["x"]}}},
        "force": {"type": "boolean"},
        "size": {"type": "integer", "description": "How big. One of [1, 2]."},
        "either": {"anyOf": [{"type": "string"}, {"type": "integer"}]},
    },
}


async def test_gemini_gets_plain_schemas_and_a_tool_that_has_none_is_named_once(connect, provider):
    provider.will(OK)
    client = connect("gemini:m")
    tools = (READ, tool("tree", type="object", properties={"child": {"$ref": "#"}}), AWKWARD, tool("a b"))
    (notice,) = (await client.ask(tools=tools)).notices
    assert [each["function"]["parameters"] for each in provider.last["tools"]] == [READ.parameters, PLAIN]
    assert notice.endswith("left out: tree, a b.")
    assert (await client.ask(tools=tools)).notices == ()


async def test_others_get_the_schema_as_it_is_until_they_complain_like_gemini(connect, provider):
    provider.will(refusal("Unknown name \"$schema\" at 'tools[0].function_declarations[0].parameters'"), OK)
    await connect().ask(tools=(AWKWARD,))
    schemas = [seen.body["tools"][0]["function"]["parameters"] for seen in provider.seen]
    assert schemas == [AWKWARD.parameters, PLAIN]


async def test_a_choice_at_the_top_becomes_one_object(connect, provider):
    provider.will(anthropic_stream("OK"))
    text = {"type": "string"}
    branches = [
        {"properties": {"kind": text, name: text}, "required": ["kind", name]} for name in ("id", "url")
    ]
    await connect("anthropic:m").ask(tools=(tool("find", anyOf=branches),))
    merged = {"type": "object", "properties": {"kind": text, "id": text, "url": text}, "required": ["kind"]}
    assert provider.last["tools"][0]["input_schema"] == merged


async def test_a_tool_that_the_provider_refuses_is_left_out_and_the_others_work(connect, provider):
    provider.will(refusal("tools.1.custom.input_schema: JSON schema is invalid."), anthropic_stream("OK"))
    reply = await connect("anthropic:m").ask(tools=(READ, AWKWARD))
    assert [each["name"] for each in provider.last["tools"]] == ["read_file"]
    assert "awkward" in reply.notices[0]
