import asyncio
import json
import threading
import time

import pytest

from gillie.agent.feed import Piece
from gillie.agent.replay import request_before
from gillie.core.actions import Action, Risk
from gillie.core.errors import GillieError
from gillie.core.tools import Result, tool
from tests.support.kernel import outcomes, until
from tests.support.scripted import Say, call


def offered(request):
    return [each["function"]["name"] for each in request["tools"]]


def slow_tool(risk, log, release, **options):
    @tool(lambda context, name: Action(summary=f"Work on {name}", risk=risk), **options)
    async def work(context, name: str):
        """Work."""
        log.append(f"start {name}")
        await release()
        log.append(f"end {name}")
        return Result(name)

    return work


async def test_a_run_reads_writes_and_answers(kernel):
    kernel.put("in.txt", "the code is 4711")
    done = await kernel.ask(
        "copy it",
        call("read_file", path="in.txt"),
        call("write_file", path="out.txt", content="4711"),
        "Copied.",
    )
    assert (done["status"], done["reply"], done["notices"]) == ("done", "Copied.", [])
    assert outcomes(done) == [("read_file", "done"), ("write_file", "verified")]
    assert kernel.seen("tool")[0] == "the code is 4711"
    assert (kernel.workspace / "out.txt").read_text() == "4711"


async def test_words_arrive_before_the_reply_is_complete(kernel):
    hold = threading.Event()
    kernel.model.say(Say("Hello there", hold=hold))
    run = await kernel.say("hi")
    kernel.app.runner.start("main")
    async for item in kernel.app.runner.feed.follow(0):
        if isinstance(item, Piece) and item.delta.kind == "text":
            break
    assert (item.delta.text, kernel.events("model.replied")) == ("Hello", [])
    hold.set()
    assert (await kernel.finish(run))["reply"] == "Hello there"


async def test_the_prefix_never_changes_and_each_turn_has_its_time(kernel):
    await kernel.ask("first")
    kernel.skipped += 86_400
    await kernel.restart()
    await kernel.ask("second")
    first, second = kernel.model.requests
    assert json.dumps(first["tools"]) == json.dumps(second["tools"])
    assert first["messages"] == second["messages"][:2]
    stamps = [text.splitlines()[-1] for text in kernel.seen("user")]
    assert stamps[0] != stamps[1]
    assert all(stamp.endswith(" Europe/Berlin]") and "day 20" in stamp for stamp in stamps)


async def test_the_first_request_is_small(kernel):
    await kernel.ask("hi")
    [request] = kernel.model.requests
    assert len(json.dumps([request["messages"], request["tools"]], separators=(",", ":"))) <= 6_500


async def test_conversations_are_kept_apart(kernel):
    await kernel.ask("about tea", conversation="Drinks")
    await kernel.ask("about maps")
    assert "about tea" not in str(kernel.seen())
    await kernel.ask("more", conversation="drinks")
    assert "about tea" in str(kernel.seen())


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (call("read_file"), "path: Field required"),
        (call("read_fiel", path="a"), "Use one of: read_file"),
        (call("read_file", path="missing.txt"), "missing.txt"),
        (call("read_file", path="a\0b"), "not a path"),
        (
            Say(calls=[{"name": "write_file", "arguments": '{"path":"a","content":"hel'}], finish="length"),
            "Not run",
        ),
    ],
)
async def test_a_bad_call_goes_back_to_the_model(kernel, bad, told):
    done = await kernel.ask("go", bad, "Sorry.")
    assert (done["status"], done["receipts"][0]["outcome"]) == ("done", "failed")
    assert told in kernel.seen("tool")[0]
    assert not list(kernel.workspace.iterdir())


async def test_half_a_surrogate_pair_wedges_nothing(kernel):
    done = await kernel.ask("a \ud83d", call("write_file", path="a.txt", content="b \ud83d"), "c \ud83d")
    assert (done["status"], outcomes(done)) == ("done", [("write_file", "failed")])
    assert done["reply"] == "c \ufffd"


async def test_reads_run_side_by_side_and_writes_in_order(kernel):
    log = []
    await kernel.restart(slow_tool(Risk.READ, log, asyncio.Barrier(3).wait))
    await kernel.ask("go", [call("work", name=name) for name in "abc"])
    assert kernel.seen("tool") == ["a", "b", "c"]

    log.clear()
    await kernel.restart(slow_tool(Risk.WRITE, log, lambda: asyncio.sleep(0.01)))
    await kernel.ask("go", [call("work", name=name) for name in "ab"])
    assert log == ["start a", "end a", "start b", "end b"]


async def test_a_read_sees_the_write_before_it(kernel):
    await kernel.ask("go", [call("write_file", path="a", content="new"), call("read_file", path="a")])
    assert kernel.seen("tool")[1] == "new"


@pytest.mark.parametrize(("risk", "outcome"), [(Risk.READ, "failed"), (Risk.WRITE, "unknown")])
async def test_a_tool_that_hangs_runs_out_of_time(kernel, risk, outcome):
    await kernel.restart(slow_tool(risk, [], asyncio.Event().wait, timeout=0.05))
    done = await kernel.ask("go", call("work", name="a"))
    assert (done["status"], outcomes(done)) == ("done", [("work", outcome)])
    assert "ran out of time" in kernel.seen("tool")[0]


async def test_a_change_that_cannot_be_read_back_is_not_done(kernel):
    await kernel.restart(
        slow_tool(Risk.WRITE, [], lambda: asyncio.sleep(0), verify=lambda context, action: False)
    )
    assert outcomes(await kernel.ask("go", call("work", name="a"))) == [("work", "failed")]


async def test_a_group_opens_on_demand_and_a_closed_tool_can_be_called(kernel):
    await kernel.ask("go", call("open_tools", group="files"))
    assert ["edit_file" in offered(request) for request in kernel.model.requests] == [False, True]

    kernel.put("a", "old")
    done = await kernel.ask("go", call("edit_file", path="a", old="old", new="new"), conversation="other")
    assert "edit_file" not in offered(kernel.model.requests[-2])
    assert outcomes(done) == [("edit_file", "verified")]


async def test_a_question_waits_across_a_restart_for_the_next_message(kernel):
    waiting = await kernel.ask("book it", call("ask_owner", question="Which day?", choices=["Mon", "Tue"]))
    assert (waiting["status"], waiting["reply"]) == ("waiting", "Which day?")
    assert waiting["question"]["choices"] == ["Mon", "Tue"]
    await kernel.restart()
    done = await kernel.ask("Tue", "Tuesday it is.")
    assert (done["status"], done["run"]) == ("done", waiting["run"])
    assert kernel.seen()[-1].startswith("Tue")


async def test_a_message_mid_run_steers_and_holds_back_what_was_planned(kernel):
    hold = threading.Event()
    kernel.model.say(Say("Writing it", [call("write_file", path="a", content="1")], hold=hold), "Left alone.")
    run = await kernel.say("write a")
    kernel.app.runner.start("main")
    await until(lambda: kernel.model.requests)
    assert await kernel.say("no, leave it") == run
    hold.set()
    assert outcomes(await kernel.finish(run)) == [("write_file", "denied")]
    assert not (kernel.workspace / "a").exists()
    assert [m["role"] for m in kernel.model.requests[1]["messages"]] == [
        "system",
        "user",
        "assistant",
        "tool",
        "user",
    ]
    assert kernel.seen()[-1].startswith("no, leave it")


async def test_a_message_during_the_last_reply_is_answered_too(kernel):
    hold = threading.Event()
    kernel.model.say(Say("First answer", hold=hold), "Second answer")
    run = await kernel.say("one")
    kernel.app.runner.start("main")
    await until(lambda: kernel.model.requests)
    await kernel.say("two")
    hold.set()
    assert (await kernel.finish(run))["reply"] == "Second answer"


async def test_stop_cuts_into_a_reply_and_never_reaches_the_model(kernel):
    kernel.model.say(Say("Never ending", hold=threading.Event()))
    run = await kernel.say("talk")
    kernel.app.runner.start("main")
    await until(lambda: kernel.model.requests)
    await kernel.say("/stop")
    again = await kernel.ask("something else", "Fine.")
    assert (kernel.app.conversations.run(run).status, again["status"]) == ("stopped", "done")
    assert "The owner stopped" in str(kernel.seen())
    assert "/stop" not in str(kernel.seen())


async def test_stop_cuts_into_a_tool_and_leaves_whole_pairs(kernel):
    log = []
    await kernel.restart(slow_tool(Risk.WRITE, log, asyncio.Event().wait))
    kernel.model.say([call("work", name="a"), call("work", name="b")])
    run = await kernel.say("go")
    kernel.app.runner.start("main")
    await until(lambda: log)
    kernel.app.runner.stop("main")
    assert outcomes(await kernel.finish(run)) == [("work", "unknown"), ("work", "denied")]
    assert log == ["start a"]
    await kernel.ask("next")
    assert len(kernel.seen("tool")) == 2


async def test_pause_holds_everything_across_a_restart(kernel):
    kernel.model.say(Say("Cut off", hold=threading.Event()))
    run = await kernel.say("one")
    work = kernel.app.runner.start("main")
    await until(lambda: kernel.model.requests)
    kernel.app.runner.set_paused(True)
    await work
    await kernel.restart()
    held = await kernel.ask("two", conversation="side")
    assert (held["status"], len(kernel.model.requests)) == ("waiting", 1)
    assert "paused" in held["notices"][0]
    kernel.app.runner.set_paused(False)
    assert [(await kernel.finish(each))["status"] for each in (run, held["run"])] == ["done", "done"]


@pytest.mark.parametrize(
    "stuck",
    [call("list_files"), call("read_file", path="missing"), call("no_such_tool")],
    ids=lambda c: c["name"],
)
async def test_repeating_one_call_ends_the_run_and_says_what_was_tried(kernel, stuck):
    kernel.model.otherwise = lambda request: stuck
    ended = await kernel.ask("go")
    assert (ended["status"], len(kernel.model.requests)) == ("failed", 4)
    assert f"tried {stuck['name']} ×4" in ended["error"]


async def test_ever_new_failures_end_the_run(kernel):
    kernel.model.otherwise = lambda request: call(f"tool_{len(request['messages'])}")
    assert "8 steps in a row failed" in (await kernel.ask("go"))["error"]


async def test_the_step_limit_is_on_by_default(kernel):
    kernel.model.otherwise = lambda request: call(
        "write_file", path="a", content=str(len(request["messages"]))
    )
    ended = await kernel.ask("go")
    assert (ended["status"], len(ended["receipts"])) == ("failed", 60)
    assert ended["error"].startswith("Unfinished, since it reached the limit of 60 steps")


async def test_spending_is_capped_for_a_run_and_for_a_day(kernel):
    kernel.set(models__prices={"custom:scripted": {"input": 15_000, "output": 0}}, limits__day_dollars=4)
    kernel.model.otherwise = lambda request: call(
        "write_file", path="a", content=str(len(request["messages"]))
    )
    assert "the limit of $2" in (await kernel.ask("go"))["error"]
    assert (len(kernel.model.requests), kernel.app.spent_today()) == (2, 3)
    assert "today's spending reached $4" in (await kernel.ask("go on"))["error"]
    assert len(kernel.model.requests) == 3
    kernel.skipped += 90_000
    assert (await kernel.ask("go on", "Fine."))["status"] == "done"


async def test_a_model_without_a_price_is_capped_by_tokens(kernel):
    ended = await kernel.ask("go", Say(calls=[call("list_files")], usage=(3_000_000, 1)))
    assert "3,000,000 tokens" in ended["error"]


async def test_an_empty_reply_is_retried_and_then_reported(kernel):
    assert (await kernel.ask("go", call("list_files"), "", "Nothing there."))["reply"] == "Nothing there."
    ended = await kernel.ask("again", "", " ", "")
    assert (ended["status"], "3 empty replies" in ended["error"]) == ("failed", True)


async def test_a_reply_cut_off_at_the_output_limit_is_unfinished(kernel):
    ended = await kernel.ask("write an essay", Say("It was a", finish="length"))
    assert (ended["status"], ended["reply"]) == ("failed", "It was a")


@pytest.mark.parametrize(
    "claim", ["I've sent it.", "Sent.", "Doing it now", "The file has been deleted.", "已经帮你删除了"]
)
async def test_a_claim_without_a_receipt_is_contradicted(kernel, claim):
    done = await kernel.ask("do it", claim)
    assert (done["receipts"], done["notices"]) == ([], ["Nothing was changed or sent in this run."])


async def test_a_message_that_no_model_answered_is_kept_for_the_next_try(kernel):
    failed = await kernel.ask("remember the milk", Say(status=401, error={"message": "bad key"}))
    assert failed["status"] == "failed"
    kernel.app.runner.retry("main")
    await kernel.app.runner.advance("main")
    assert kernel.seen()[-1].startswith("remember the milk")
    assert kernel.app.conversations.last_run("main").status == "done"


@pytest.mark.parametrize(
    ("text", "told"), [(" ", "empty"), ("x" * 200_001, "limit is 200,000: save it as a file")]
)
async def test_an_empty_or_oversized_message_is_refused_at_the_door(kernel, text, told):
    with pytest.raises(GillieError, match=told):
        await kernel.say(text)
    assert not kernel.app.journal.head()


async def test_a_replay_shows_exactly_what_the_model_was_sent(kernel):
    kernel.set(models__window=4_000, models__light="")
    kernel.put("big", "word " * 2_000)
    replies = iter([call("read_file", path="big"), "Read."] * 8)
    kernel.model.otherwise = lambda request: next(replies) if request.get("tools") else "notes"
    for number in range(8):
        await kernel.ask(f"question {number}")
    sent = [request for request in kernel.model.requests if request.get("tools")]
    assert kernel.events("context.summarised")
    for event, request in zip(kernel.events("model.replied"), sent, strict=True):
        again = request_before(kernel.app.journal, event.id)
        assert [spec.name for spec in again.tools] == offered(request)
        words = " ".join([again.system, *(message.content for message in again.messages)]).split()
        assert words == " ".join(message["content"] or "" for message in request["messages"]).split()


async def test_arguments_nested_beyond_reason_are_an_error_for_the_model(kernel):
    deep = {"name": "list_files", "arguments": '{"path":' + "[" * 220 + "]" * 220 + "}"}
    done = await kernel.ask("go", deep, "Sorry.")
    assert (outcomes(done), done["reply"]) == ([("list_files", "failed")], "Sorry.")


async def test_a_pattern_with_many_stars_is_answered(kernel):
    kernel.put("d/" * 12 + "zz")
    await kernel.ask("go", call("list_files", path="**/" * 30 + "zz"))
    assert "d/zz" in kernel.seen("tool")[0]


async def test_checking_after_each_new_change_is_no_repeat(kernel):
    steps = [(call("write_file", path=f"d/{n}", content=""), call("list_files")) for n in range(6)]
    assert (await kernel.ask("go", *(each for pair in steps for each in pair)))["status"] == "done"


async def test_an_unknown_outcome_is_not_repeated_unasked_in_a_later_run(kernel):
    log = []
    await kernel.restart(slow_tool(Risk.WRITE, log, asyncio.Event().wait, timeout=0.05))
    await kernel.ask("go", call("work", name="a"))
    waiting = await kernel.ask("go on", call("work", name="a"))
    assert ("may already have taken effect" in waiting["approvals"][0]["warnings"][0], log) == (
        True,
        ["start a"],
    )


async def test_a_run_is_not_stopped_until_its_tools_thread_is(kernel):
    log = []

    @tool(lambda context: Action(summary="Grind", risk=Risk.WRITE))
    def grind(context):
        """Grind."""
        log.append("start")
        context.stopping.wait(20)
        time.sleep(0.1)
        log.append("end")
        return Result("")

    await kernel.restart(grind)
    kernel.model.say(call("grind"))
    await kernel.say("go")
    kernel.app.runner.start("main")
    await until(lambda: log)
    await kernel.ask("/stop")
    assert log == ["start", "end"]


async def test_clear_frees_a_conversation_that_the_provider_refuses(kernel):
    kernel.put("a", "POISON")
    refusal = Say(status=400, error={"message": "Content Exists Risk"})
    kernel.model.otherwise = lambda request: refusal if "POISON" in str(request) else "Fine."
    await kernel.ask("read a", call("read_file", path="a"))
    assert "/clear" in (await kernel.ask("hi"))["error"]
    assert (await kernel.ask("/clear"))["status"] == "done"
    assert (await kernel.ask("hello"))["reply"] == "Fine."
    assert len(kernel.seen("user")) == 1
