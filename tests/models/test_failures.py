"""Requests that fail: what is tried again, and what the owner is told."""

import logging
import traceback
from email.utils import formatdate
from time import time

import pytest

from gillie.core.errors import ContextOverflow, ModelError
from tests.support.providers import (
    DROP,
    HANG,
    STREAMS,
    Answer,
    Provider,
    anthropic_stream,
    chat_stream,
    chunk,
    events,
    plain,
    refusal,
)

OK = chat_stream("OK")
KEY = "sk-planted-0123456789"


async def failure(client):
    with pytest.raises(ModelError) as caught:
        await client.ask()
    assert not isinstance(caught.value, ContextOverflow)
    text = str(caught.value)
    assert text.endswith(".")
    assert "\n" not in text
    return text


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (plain({"error": "Slow down"}, 429, retry_after=7), 7),
        (
            refusal(
                "You exceeded your current quota, check your billing details. Please retry in 49.2s.", 429
            ),
            49.2,
        ),
        (refusal("Your quota will reset after 49s.", 429), 49),
        (refusal("Rate limit reached. Please try again in 1m30.5s. Add credits to raise it.", 429), 90.5),
        (refusal("Please try again in 820ms.", 429), 0.82),
        (plain([{"error": {"message": "Quota", "details": [{"retryDelay": "49s"}]}}], 429), 49),
    ],
)
async def test_a_rate_limit_is_waited_out(connect, provider, waits, answer, seconds):
    provider.will(answer, OK)
    client = connect()
    assert (await client.ask()).message.text == "OK"
    assert waits == [pytest.approx(seconds)]
    assert [bool(each.error) for each in client.records] == [True, False]


async def test_a_wait_may_be_a_date_and_is_shown(connect, provider, waits):
    provider.will(lambda _: plain({}, 429, retry_after=formatdate(time() + 60, usegmt=True)), OK)
    client = connect()
    await client.ask()
    assert 40 < waits[0] <= 60
    assert "trying again in" in client.shown("status")


async def test_retries_are_bounded_and_a_long_wait_is_reported_at_once(connect, provider, waits):
    provider.will(refusal("Busy", 429))
    assert "limiting requests" in await failure(connect())
    assert (len(provider.seen), waits) == (4, sorted(waits))
    provider.will(plain({}, 429, retry_after=7200))
    assert (await failure(connect())).endswith("try again in 2 hours.")
    assert len(provider.seen) == 5


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (refusal("You exceeded your current quota.", 429, code="insufficient_quota"), "out of credit"),
        (refusal("Add 10 credits to go on.", 429), "out of credit"),
        (refusal("Your credit balance is too low to access the API."), "out of credit"),
        (refusal("Your team has no credits.", 403), "out of credit"),
        (refusal("余额不足", 429), "out of credit"),
        (plain({}, 402), "out of credit"),
        (refusal("Bad input", input="What is my bank balance? " * 100), "refused the request"),
        (refusal(f"Incorrect API key provided: {KEY}.", 401), "refused the API key"),
        (
            plain([{"error": {"message": "API key not valid. Please pass a valid one."}}], 400),
            "refused the API key",
        ),
        (refusal("The model `m` does not exist.", 404), 'has no model "m"'),
        (refusal("model: m", 404, type="not_found_error"), 'has no model "m"'),
        (refusal("Model Not Exist"), 'has no model "m"'),
        (Answer([b"<html>Not here</html>"], 404), "ends in /v1"),
        (Answer([b"<html>Welcome</html>"]), "ends in /v1"),
        (Answer([], 307, {"Location": "/elsewhere"}), "ends in /v1"),
    ],
)
async def test_a_lasting_fault_is_one_sentence_and_one_request(connect, provider, answer, words):
    provider.will(answer)
    client = connect(api_key=KEY)
    text = await failure(client)
    assert (words in text, ". " in text, ": " in text) == (True, False, True)
    assert [(each.cost, each.error in text) for each in client.records] == [(0, True)]


async def test_an_unreachable_server_on_this_computer_is_not_waited_for(connect, closed_port, waits):
    text = await failure(connect(base_url=closed_port))
    assert closed_port.split("/")[2] in text
    assert text.endswith("start it or check its address, then try again.")
    assert sum(waits) < 0.5


@pytest.mark.parametrize(
    "answer",
    [
        plain({"error": {"message": "The GPU fell over"}}),
        plain({"error": "The GPU fell over"}),
        plain({"base_resp": {"status_code": 1013, "status_msg": "The GPU fell over"}}),
        events(chunk(content="Half"), {"error": {"message": "The GPU fell over"}}, "[DONE]"),
        events(chunk(content="Half"), {"choices": [{"error": {"message": "The GPU fell over"}}]}, "[DONE]"),
        refusal("Provider returned error", 502, metadata={"raw": "The GPU fell over"}),
    ],
)
async def test_an_error_inside_a_success_fails_with_the_providers_words(connect, provider, answer):
    provider.will(answer)
    client = connect()
    assert "The GPU fell over" in await failure(client)
    assert (client.shown(), len(client.records)) == ("", len(provider.seen))


@pytest.mark.parametrize(
    ("wire", "event"),
    [
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
        ("openai", {"type": "error", "code": "server_error", "message": "Overloaded"}),
        ("openai", {"type": "response.failed", "response": {"error": {"message": "Overloaded"}}}),
    ],
)
async def test_the_other_wires_have_their_own_error_events(connect, provider, wire, event):
    provider.will(events(event))
    assert "Overloaded" in await failure(connect(f"{wire}:m"))


@pytest.mark.parametrize(
    "answer",
    [
        events(b": working\n\n", b": working\n\n"),
        events(b": working\n\n", "[DONE]"),
        events(),
        plain({}),
        events(chunk(content="Half"), chunk("error"), "[DONE]"),
        events(chunk(content="Half"), '{"choices": [{"delta', chunk("stop")),
        events({"choices": "none"}),
        events(chunk(content=5), chunk("stop")),
    ],
)
async def test_a_stream_with_nothing_whole_in_it_is_no_answer(connect, provider, answer):
    provider.will(answer)
    await failure(connect())
    assert len(provider.seen) == 4


@pytest.mark.parametrize("wire", STREAMS)
@pytest.mark.parametrize("ending", [[], [DROP]])
async def test_a_reply_that_breaks_off_is_taken_back_and_asked_for_again(connect, provider, wire, ending):
    provider.will(Answer(STREAMS[wire]("First try").pieces[:-3] + ending), STREAMS[wire]("Second try"))
    client = connect(f"{wire}:m")
    assert (await client.ask()).message.text == client.shown() == "Second try"
    assert client.deltas[0].text == "Firs"
    assert [each.usage.estimated for each in client.records] == [True, False]


async def test_a_kept_connection_that_is_dropped_is_replaced_at_once(connect, provider, waits):
    provider.will(OK, DROP, OK)
    client = connect()
    await client.ask()
    assert (await client.ask()).message.text == "OK"
    assert waits == [0]


async def test_a_slow_start_and_long_thinking_are_not_a_stall(connect, provider):
    thinking = [piece for _ in range(8) for piece in (chunk(reasoning_content="hm "), 0.1)]
    provider.will(events(chunk(role="assistant"), 0.7, *thinking, chunk("stop", content="OK")))
    reply = await connect(models={"gap_seconds": 0.5}).ask()
    assert (reply.message.text, len(provider.seen)) == ("OK", 1)


async def test_hidden_thinking_in_the_middle_of_a_reply_is_not_a_stall(connect, provider):
    blocks = [({"type": "text", "text": "So."}, []), ({"type": "thinking", "thinking": ""}, [])]
    pieces = anthropic_stream(blocks=blocks).pieces
    provider.will(Answer([*pieces[:5], 0.5, *pieces[5:]]))
    await connect("anthropic:m", models={"gap_seconds": 0.2}).ask()
    assert len(provider.seen) == 1


async def test_a_stall_is_cut_short_even_while_comments_come(connect, provider):
    provider.will(events(*[chunk(content="a")] * 3, *[b": ping\n\n", 0.05] * 2000))
    assert "`models.gap_seconds`" in await failure(connect(models={"gap_seconds": 0.15}))
    assert len(provider.seen) == 2


async def test_the_first_token_has_its_own_limit(connect, provider):
    provider.will(events(chunk(role="assistant"), HANG))
    assert "`models.first_token_seconds`" in await failure(connect(models={"first_token_seconds": 0.3}))


async def test_a_content_filter_is_named(connect, provider):
    provider.will(events(chunk("content_filter")), events(chunk("content_filter", content="Well")))
    client = connect()
    assert "content filter" in await failure(client)
    assert "content filter" in (await client.ask()).notices[0]


@pytest.mark.parametrize("key", [KEY, f"{KEY}\nmore", f"{KEY}é"])
async def test_the_key_is_in_no_error_record_log_or_file(connect, provider, caplog, tmp_path, key):
    caplog.set_level(logging.DEBUG)
    provider.will(
        refusal("`temperature` and stream_options are unknown"), refusal(f"No luck with {KEY}", 500)
    )
    client = connect(api_key=key)
    with pytest.raises(ModelError) as caught:
        await client.ask()
    files = [path.read_text() for path in tmp_path.rglob("*.json")]
    told = [traceback.format_exception(caught.value), client.records, client.deltas, caplog.text, files]
    assert KEY not in repr(told)
    assert key != KEY or KEY not in repr(await client.models.reach.endpoint("custom:m"))


async def test_a_proxy_is_used_for_others_and_never_for_this_computer(connect, provider, monkeypatch):
    provider.will(chat_stream("direct"))
    async with Provider() as proxy:
        proxy.will(chat_stream("proxied"))
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, proxy.origin)
        monkeypatch.setenv("no_proxy", "other.invalid")
        assert (await connect().ask()).message.text == "direct"
        assert (await connect(base_url="http://model.invalid/v1").ask()).message.text == "proxied"
        assert [seen.path for seen in proxy.seen] == ["http://model.invalid/v1/chat/completions"]


async def test_no_proxy_is_honoured(connect, provider, monkeypatch):
    import socket

    find = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _host, *rest, **named: find("127.0.0.1", *rest, **named)
    )
    provider.will(chat_stream("direct"))
    async with Provider() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", ".lan.invalid")
        reply = await connect(base_url=provider.url.replace("127.0.0.1", "model.lan.invalid")).ask()
    assert (reply.message.text, proxy.seen) == ("direct", [])
