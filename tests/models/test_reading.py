"""Odd replies that must still be read rightly."""

import json
import random

import pytest

from gillie.core.messages import Usage
from tests.support.providers import (
    DROP,
    HANG,
    READ,
    STREAMS,
    chat_stream,
    chunk,
    events,
    fragment,
    plain,
    result,
    user,
)

A, B = '{"path": "a"}', '{"path": "b"}'
WRITTEN = '{"name": "read_file", "arguments": {"path": "a"}}'


def arguments(reply):
    return [call.problem or call.arguments for call in reply.message.calls]


def in_pieces(text, dice=None, finish="stop"):
    cuts = sorted(dice.choices(range(len(text)), k=4)) if dice else list(range(1, len(text)))
    pieces = (text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    return events(*(chunk(content=piece) for piece in pieces), chunk(finish), "[DONE]")


TWO_CALLS = {
    "no index": [fragment("read_file", A, id="1"), fragment("read_file", B, id="2")],
    "one index": [fragment("read_file", A, id="1", index=0), fragment("read_file", B, id="2", index=0)],
    "no ids": [fragment("read_file", A, index=0), fragment("read_file", B, index=0, id="")],
    "a bare fragment": [
        fragment("read_file", A, id="1"),
        fragment("read_file", B[:5], id="2"),
        fragment(None, B[5:]),
    ],
    "interleaved": [
        fragment("read_file", A[:5], id="1", index=0),
        fragment("read_file", B[:5], id="2", index=1),
        fragment(None, A[5:], index=0),
        fragment(None, B[5:], index=1),
    ],
    "id and name repeated": [
        fragment("read_file", A[:5], id="1", index=0),
        fragment("read_file", A[5:], id="1", index=0),
        fragment("read_file", B, id="2", index=0),
    ],
    "a placeholder and a repeat": [
        fragment("read_file", "{}", id="1", index=0),
        fragment(None, A, index=0),
        fragment("read_file", B, id="2", index=1),
        fragment("read_file", B, id="2", index=1),
    ],
    "one id twice": [fragment("read_file", A, id="1", index=0), fragment("read_file", B, id="1", index=1)],
    "one id and index": [
        fragment("read_file", A, id="1", index=0),
        fragment("read_file", B, id="1", index=0),
    ],
}


@pytest.mark.parametrize("shape", TWO_CALLS)
async def test_two_calls_stay_two_however_they_are_numbered(connect, provider, shape):
    provider.will(events(*TWO_CALLS[shape], chunk("stop"), "[DONE]"))
    reply = await connect().ask()
    assert arguments(reply) == [{"path": "a"}, {"path": "b"}]
    assert all(call.id and call.name == "read_file" for call in reply.message.calls)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ({"path": "a"}, {"path": "a"}),
        ("", {}),
        (None, {}),
        ("null", {}),
        (json.dumps(A), {"path": "a"}),
        ('{"n": "5", "text": "two\nlines"}', {"n": "5", "text": "two\nlines"}),
    ],
)
async def test_arguments_may_be_an_object_or_empty_or_encoded_twice(connect, provider, given, wanted):
    provider.will(events(fragment("read_file", given, id="1"), chunk("tool_calls")))
    assert arguments(await connect().ask()) == [wanted]


@pytest.mark.parametrize(
    "given", ['{"path": ', "[1]", '{"n": NaN}', '{"n": 1e999}', A + " and more", "[" * 100_000]
)
async def test_unreadable_arguments_are_a_problem_for_the_model(connect, provider, given):
    provider.will(chat_stream(calls=[("1", "read_file", given)]))
    (call,) = (await connect().ask()).message.calls
    assert (call.arguments, "valid JSON" in call.problem) == ({}, True)


@pytest.mark.parametrize("wire", STREAMS)
@pytest.mark.parametrize(
    "cut", ['{"path":"a","content":"hel', '{"commands":["a","b"', "", '{"content":"hel"}']
)
async def test_a_call_that_was_cut_off_never_runs_and_leaves_valid_history(connect, provider, wire, cut):
    provider.will(STREAMS[wire](calls=[("1", "read_file", A), ("2", "write_file", cut)], cut=True))
    client = connect(f"{wire}:m")
    reply = await client.ask()
    whole, broken = reply.message.calls
    assert (reply.cut_off, whole.problem, whole.arguments, broken.arguments) == (True, "", {"path": "a"}, {})
    assert "output limit" in broken.problem
    await client.ask(user("hi"), reply.message, result("1"), result("2"))
    assert b'"arguments":"{}"' in provider.seen[-1].raw or b'"input":{}' in provider.seen[-1].raw


@pytest.mark.parametrize(
    "text",
    [
        WRITTEN,
        f"\n<tool_call>\n{WRITTEN}\n</tool_call>\n",
        f"```json\n{WRITTEN}\n```",
        f"[{WRITTEN}]",
        f"<think>Hm.</think>\n{WRITTEN}",
        '{"name": "read_file", "parameters": "{\\"path\\": \\"a\\"}"}',
        "<function=read_file><parameter=path>a</parameter></function>",
        "<tool_call>\n<function=read_file>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>",
    ],
)
async def test_a_reply_that_is_nothing_but_a_written_call_is_a_call(connect, provider, text):
    provider.will(in_pieces(text))
    client = connect()
    reply = await client.ask()
    assert (reply.message.text, arguments(reply)) == ("", [{"path": "a"}])
    assert not [delta for delta in client.deltas if delta.kind == "text"]


@pytest.mark.parametrize(
    "text",
    [
        f"You would send {WRITTEN}",
        f"{WRITTEN} is what a call looks like.",
        f"The page says:\n<tool_call>{WRITTEN}</tool_call>",
        WRITTEN.replace("read_file", "launch"),
        '{"name": "read_file"}',
        '{"name": "read_file", "description": "Reads.", "parameters": {}}',
        "[]",
        "```python\nprint(1)\n```",
    ],
)
async def test_prose_that_quotes_a_call_stays_prose(connect, provider, text):
    provider.will(in_pieces(text))
    client = connect()
    reply = await client.ask()
    assert (reply.message.text, client.shown(), reply.message.calls) == (text, text, ())


async def test_a_written_call_may_name_a_closed_tool_but_needs_tools_on_offer(connect, provider):
    provider.will(chat_stream(WRITTEN.replace("read_file", "send_mail") + WRITTEN))
    client, closed = connect(), READ.model_copy(update={"name": "send_mail"})
    reply = await client.ask(closed_tools=lambda: (closed,))
    assert [call.name for call in reply.message.calls] == ["send_mail", "read_file"]
    assert (await client.ask(tools=())).message.calls == ()


async def test_a_written_call_that_was_cut_off_is_a_problem_too(connect, provider):
    provider.will(in_pieces(f"<tool_call>{WRITTEN[:-3]}", finish="length"))
    (call,) = (await connect().ask()).message.calls
    assert (call.name, call.arguments, "output limit" in call.problem) == ("read_file", {}, True)


@pytest.mark.parametrize(
    ("text", "answer", "thinking"),
    [
        ("<think>a < b</think>\n\nFour.", "Four.", "a < b"),
        ("\n<think>\nHm.\n</think>Use <think> or </think>.", "Use <think> or </think>.", "Hm."),
        ("<think> two and two </think> Four.", "Four.", "two and two"),
        ("Two and two.\n</think>\n\nFour.", "Four.", "Two and two."),
        ("two and two</think>four", "four", "two and two"),
        ("Models wrap it in <think> and </think> Tags.", None, ""),
        ("It ends at `</think>`, or a bare </think> tag.", None, ""),
        ("Like this:\n```\n</think>\n```", None, ""),
        ("<think> is a tag.", None, ""),
        ("<thead> holds the header.", None, ""),
        ("<", None, ""),
    ],
)
async def test_think_tags_are_cut_and_mentions_of_them_are_not(connect, provider, text, answer, thinking):
    client, dice = connect(), random.Random(9)
    for stream in (in_pieces(text), *(in_pieces(text, dice) for _ in range(5))):
        provider.will(stream)
        message = (await client.ask()).message
        assert (message.text, client.shown(), message.reasoning) == (answer or text, answer or text, thinking)


async def test_tagged_thinking_is_never_shown_as_text(connect, provider):
    provider.will(in_pieces("<think>secret</think>Four."), in_pieces("<think>on and on", finish="length"))
    client = connect()
    await client.ask()
    assert "".join(delta.text for delta in client.deltas if delta.kind == "text") == "Four."
    message = (await client.ask()).message
    assert (message.text, message.reasoning) == ("", "on and on")


async def test_empty_choices_missing_deltas_and_missing_usage_are_fine(connect, provider):
    odd = [{"choices": [], "prompt_filter_results": []}, {"choices": [{"index": 0}]}, {"usage": None}]
    odd.append({"choices": [{"delta": None}], "error": None})
    provider.will(events(*odd, fragment("read_file", A, id="1"), chunk("stop"), "[DONE]"))
    reply = await connect().ask(user("word " * 3000))
    assert (arguments(reply), reply.cut_off, reply.usage.estimated) == ([{"path": "a"}], False, True)
    assert 3000 <= reply.usage.input <= 6000
    assert 0 < reply.usage.output < 20


@pytest.mark.parametrize("ending", [["[DONE]"], [chunk("stop")], [chunk("stop"), DROP], ["[DONE]", HANG]])
async def test_either_finishing_event_is_enough(connect, provider, ending):
    provider.will(events(chunk(content="Hi"), *ending))
    assert (await connect().ask()).message.text == "Hi"
    assert len(provider.seen) == 1


async def test_thinking_that_is_counted_only_in_the_total_is_output(connect, provider):
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 112, "prompt_cache_hit_tokens": 4}
    provider.will(plain({"choices": [{"message": {"content": "Hi"}}], "usage": usage}))
    assert (await connect().ask()).usage == Usage(input=10, output=102, cached=4)


async def test_content_may_come_as_parts(connect, provider):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    provider.will(events(chunk(content=[thinking]), chunk("stop", content=[{"type": "text", "text": "Hi"}])))
    message = (await connect("mistral:m").ask()).message
    assert (message.text, message.reasoning) == ("Hi", "Hm.")


@pytest.mark.parametrize("wire", STREAMS)
async def test_an_empty_reply_is_handed_on_as_it_is(connect, provider, wire):
    provider.will(STREAMS[wire]())
    message = (await connect(f"{wire}:m").ask()).message
    assert (message.text, message.calls, len(provider.seen)) == ("", (), 1)
