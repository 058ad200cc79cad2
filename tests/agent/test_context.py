import json
import re

from gillie.agent import prompts
from gillie.agent.thread import Thread
from tests.support.scripted import Say, call


def size(request):
    """In tokens, by a stand-in tokenizer that is harsher than real ones on English."""
    return len(json.dumps([request["messages"], request.get("tools")], ensure_ascii=False).encode()) / 3.3


def is_summary(request):
    return not request.get("tools")


def assert_whole_pairs(request):
    calls = [c["id"] for message in request["messages"] for c in message.get("tool_calls") or ()]
    assert calls == [message["tool_call_id"] for message in request["messages"] if message["role"] == "tool"]


def read_on(request):
    """A model that follows the note of a cut."""
    note = re.search(r'read_more\(id="(.+?)", offset=(\d+)\)', request["messages"][-1]["content"])
    return call("read_more", id=note[1], offset=note[2]) if note else "Read it all."


async def test_a_big_result_is_cut_and_paged_to_its_end(kernel):
    text = "".join(f"第{number}行 line {number}\n" for number in range(14_000))
    kernel.put("big.txt", text)
    kernel.set(models__window=1_000_000)
    kernel.model.otherwise = read_on
    done = await kernel.ask("read it", call("read_file", path="big.txt"))
    pages = [page.split("\n\n[Cut at")[0] for page in kernel.seen("tool")]
    assert (done["status"], "".join(pages)) == ("done", text)
    assert max(map(len, pages)) <= 24_000


async def test_results_that_fit_singly_are_capped_together(kernel):
    kernel.set(models__window=16_000)
    for name, length in (("a", 40_000), ("b", 150_000), ("c", 20), ("d", 90_000)):
        kernel.put(name, name * length)
    await kernel.ask("read them", [call("read_file", path=name) for name in "abcd"])
    assert size(kernel.model.requests[-1]) < 16_000 * 0.7
    assert ["[Cut at" in result for result in kernel.seen("tool")] == [True, True, False, True]
    assert sum(len(event.payload.text) for event in kernel.events("call.receipt")) == 280_020


async def test_paging_cannot_reach_another_conversation(kernel):
    kernel.put("a", "private words")
    await kernel.ask("read", call("read_file", path="a"))
    await kernel.ask(
        "page", call("read_more", id=kernel.events("call.receipt")[0].payload.call), conversation="other"
    )
    assert "private words" not in str(kernel.seen())


async def test_a_long_conversation_stays_in_budget_and_in_the_journal(kernel):
    kernel.set(models__window=6_000)
    kernel.model.otherwise = lambda request: "THE NOTES" if is_summary(request) else "words " * 150
    for number in range(30):
        assert (await kernel.ask(f"message {number} " + "text " * 100))["status"] == "done"
    chats = [request for request in kernel.model.requests if not is_summary(request)]
    assert max(map(size, chats)) <= 6_000 * 0.7
    assert {request["messages"][0]["content"] for request in chats} == {prompts.SYSTEM}
    assert "THE NOTES" in kernel.seen()[1]
    assert "message 0 " not in str(kernel.seen())
    assert len(kernel.events("owner.message")) == 30
    summarised = str([request for request in kernel.model.requests if is_summary(request)])
    assert all(f"message {number} " in summarised + str(kernel.seen()) for number in range(30))
    assert 2 <= len(kernel.events("context.summarised")) <= 10


async def test_only_what_follows_the_last_summary_is_read(kernel):
    kernel.set(models__window=4_000)
    for number in range(40):
        await kernel.ask(f"message {number} " + "text " * 150)
    assert len(Thread(kernel.app.journal, "main").runs) < 12


async def test_the_open_task_and_its_labels_survive_summaries(kernel):
    kernel.set(models__window=5_000)
    for number in range(15):
        kernel.put(f"f{number}", f"file {number} " * 400)
    reads = iter([*(call("read_file", path=f"f{number}") for number in range(15)), "All read."])
    kernel.model.otherwise = lambda request: "notes" if is_summary(request) else next(reads)
    assert (await kernel.ask("THE TASK, word for word"))["reply"] == "All read."
    for step, request in enumerate(request for request in kernel.model.requests if not is_summary(request)):
        assert "THE TASK, word for word" in str(request["messages"])
        assert not step or f"file {step - 1} " in request["messages"][-1]["content"]
        assert_whole_pairs(request)
    assert kernel.events("context.summarised")[-1].labels == {"private"}


async def test_a_smaller_window_is_adopted_and_history_is_summarised_in_pieces(kernel):
    kernel.set(models__window=200_000)
    for number in range(12):
        await kernel.ask(f"fact {number} " + "text " * 800)
    kernel.set(models__window=None)
    refusal = {
        "type": "exceed_context_size_error",
        "message": "the request exceeds the context",
        "n_ctx": 4096,
    }

    def small_model(request):
        if size(request) + request.get("max_tokens", 0) > 4096:
            return Say(status=400, error=refusal)
        return "notes" if is_summary(request) else "It fits."

    kernel.model.otherwise = small_model
    assert (await kernel.ask("and now?"))["reply"] == "It fits."
    assert sum(map(is_summary, kernel.model.requests)) > 3
    before = len(kernel.model.requests)
    await kernel.ask("and again?")
    assert len(kernel.model.requests) == before + 1


async def test_shrinking_is_bounded(kernel):
    refusal = {"code": "context_length_exceeded", "message": "too long"}
    kernel.model.otherwise = lambda request: Say(status=400, error=refusal)
    assert (await kernel.ask("hi"))["status"] == "failed"
    assert len(kernel.model.requests) == 4


async def test_a_failed_summary_drops_nothing_and_says_so(kernel):
    kernel.set(models__window=8_000)
    refusal = Say(status=400, error={"message": "no summaries today"})
    kernel.model.otherwise = lambda request: refusal if is_summary(request) else "Fine."
    for number in range(5):
        done = await kernel.ask(f"fact {number} " + "text " * 640)
    assert done["status"] == "done"
    assert "could not be summarised, so nothing was dropped" in done["notices"][0]
    assert all(f"fact {number} " in str(kernel.seen()) for number in range(5))


async def test_a_message_beyond_the_window_is_paged_and_wedges_nothing(kernel):
    kernel.set(models__window=8_000)
    done = await kernel.ask("start " + "x" * 150_000, read_on, "Enough.")
    assert (done["status"], done["receipts"][0]["outcome"]) == ("done", "done")
    assert "more than this model reads at once" in done["notices"][0]
    assert (await kernel.ask("hello"))["status"] == "done"
    assert max(map(size, kernel.model.requests)) <= 8_000 * 0.7
    assert len(kernel.events("owner.message")[0].payload.text) == 150_006


async def test_untrusted_content_leaves_the_prompt_after_a_quiet_gap(kernel, new_site):
    url = new_site().page("/", "WORDS OF A STRANGER")
    await kernel.ask("about tea", "Tea is good.")
    await kernel.ask(f"read {url}", call("fetch", url=url), "It says A DERIVED THING.")
    kernel.skipped += 29 * 60
    await kernel.ask("and?")
    assert "STRANGER" in str(kernel.seen())
    assert kernel.events("model.replied")[-1].labels == {"untrusted"}

    kernel.skipped += 31 * 60
    await kernel.restart()
    await kernel.ask("good morning")
    assert not re.search("STRANGER|DERIVED", str(kernel.seen()))
    assert all(kept in str(kernel.seen()) for kept in ("Tea is good.", f"read {url}", "left out here"))
    assert kernel.events("model.replied")[-1].labels == set()


async def test_a_late_retry_keeps_its_work_and_a_new_request_is_told_of_changes(kernel, new_site):
    url = new_site().page("/", "WORDS OF A STRANGER")
    append = call("write_file", path="a", content="x", append=True)
    await kernel.ask(f"note {url}", call("fetch", url=url), append, Say(status=401, error={"message": "no"}))
    kernel.skipped += 3_600
    kernel.app.runner.retry("main")
    await kernel.app.runner.advance("main")
    assert len(kernel.seen("tool")) == 2

    kernel.skipped += 3_600
    for text in ("go on", "and on"):
        await kernel.ask(text)
        assert (kernel.seen("tool"), "write_file verified ×1" in str(kernel.seen())) == ([], True)


async def test_the_owners_words_do_not_fade_with_a_page_summarised_beside_them(kernel, new_site):
    kernel.set(models__window=4_000)
    url = new_site().page("/", "STRANGER")

    def keep_capitals(request):
        return " ".join({"notes", *re.findall("STRANGER|NEVER MAIL BOB", str(request))})

    kernel.model.otherwise = lambda request: keep_capitals(request) if is_summary(request) else "Fine."
    await kernel.ask(f"NEVER MAIL BOB, and read {url}", call("fetch", url=url))
    for _ in range(10):
        await kernel.ask("filler " * 150)
    assert "STRANGER" in str(kernel.seen())
    assert url not in str(kernel.seen())
    kernel.skipped += 3_600
    await kernel.ask("good morning")
    assert ("NEVER MAIL BOB" in str(kernel.seen()), "STRANGER" in str(kernel.seen())) == (True, False)


async def test_messages_that_piled_up_are_heard_within_the_budget(kernel):
    kernel.set(models__window=8_000)
    for number in range(3):
        await kernel.ask(f"long {number} " + "text " * 1_400, Say(status=401, error={"message": "no"}))
    assert (await kernel.ask("hi"))["status"] == "done"
    assert max(map(size, kernel.model.requests)) <= 8_000 * 0.7
    assert all(text in str(kernel.model.requests[3:]) for text in ("long 0", "long 1", "long 2", "hi\\n"))
