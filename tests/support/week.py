"""A scripted week of everyday work in one conversation. Each day has the same mix, with other content."""

import contextlib
import json
import os
import socket
import time
from collections import Counter
from unittest.mock import patch

from tests.support.kernel import Kernel
from tests.support.scripted import Scripted, call
from tests.support.sites import Site

TOPICS = ("bicycles", "lentils", "trains", "roofing", "chess", "ferns", "violins")


def day(number, kernel, web):
    """Each request: its minute of the day, what the owner types, and the calls that the model makes."""
    topic = TOPICS[number % len(TOPICS)]
    guide, more, news = (
        f"http://{topic}-{name}.example/{topic}-{name}" for name in ("guide", "more", "news")
    )
    data, notes = f"http://{topic}-data.example/{topic}.csv", f"notes/{number}.md"
    web.page("/search", json.dumps({"results": [{"title": topic, "url": guide, "content": "A guide."}]}))
    web.page(f"/{topic}-guide", f"All about {topic}. " * 300 + f"See also {more}")
    for path in (f"/{topic}-more", f"/{topic}-news", f"/{topic}.csv", "/forecast"):
        web.page(path, f"{topic},{number}\n" * 200)
    kernel.put("todo.md", f"- find out about {topic}\n")
    kernel.put(f"inbox/{topic}.csv", "b,2\na,1\n")
    kernel.put(f"draft-{number}.txt")
    return [
        (480, "Plan my day, and put the plan among my papers.", [
            call("read_file", path="todo.md"),
            call("write_file", path=str(kernel.outside / f"plan-{number}.md"), content=f"Today: {topic}"),
        ]),
        (485, "Will it rain?", [call("fetch", url=f"http://weather.example/forecast?day={number}")]),
        (600, f"Find out about {topic}, and take notes.", [
            call("web_search", query=topic),
            call("fetch", url=guide),
            call("write_file", path=notes, content=f"# {topic}\nFirst notes.\n"),
        ]),
        (610, "Follow that link too.", [
            call("fetch", url=more),
            call("edit_file", path=notes, old="First notes.", new="Fuller notes."),
        ]),
        (780, f"What does {news} say?", [call("fetch", url=news)]),
        (840, "Sort today's table and count its rows.", [
            call("list_files", path="inbox"),
            call("shell", command=f"sort inbox/{topic}.csv > sorted-{number}.csv"),
            call("shell", command=f"wc -l sorted-{number}.csv"),
        ]),
        (850, f"Download {data}", [call("shell", command=f"curl -fsS -o data-{number}.csv {data}")]),
        (1020, "What did we note this week?", [
            call("search_files", query="notes"),
            call("read_file", path=notes),
        ]),
        (1030, "File the table, and delete my draft.", [
            call("move_file", source=f"inbox/{topic}.csv", destination=f"done/{topic}.csv"),
            call("delete_file", path=f"draft-{number}.txt"),
        ]),
    ]  # fmt: skip


@contextlib.contextmanager
def stand_in_web():
    """One server on loopback is the proxy for every site, so they count as public and none is looked up."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *rest, **more):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "a stand-in")
        return look_up(host, *rest, **more)

    with contextlib.closing(Site()) as web:
        others = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        with (
            patch.dict(os.environ, others | {"http_proxy": web.url}, clear=True),
            patch("socket.getaddrinfo", only_loopback),
        ):
            yield web


async def live(folder, mode, days=7, **settings):
    """For each day, its questions by rule, and its number of calls. Every yes is for that once."""
    with stand_in_web() as web, contextlib.closing(Scripted()) as model:
        kernel, start, found = Kernel(folder.resolve(), model), time.time(), []
        kernel.set(mode=mode, search__provider="searxng", search__url="http://search.example", **settings)
        try:
            for number in range(days):
                rules, requests = Counter(), day(number, kernel, web)
                for minute, text, calls in requests:
                    kernel.skipped = start + (number * 1440 + minute) * 60 - time.time()
                    rules.update(await _questions(kernel, text, calls))
                found.append((rules, sum(len(calls) for *_, calls in requests)))
        finally:
            await kernel.close()
    return found


async def _questions(kernel, text, calls):
    left, rules = list(calls), []
    # Summaries come between the steps, and offer no tools.
    kernel.model.otherwise = lambda request: left.pop(0) if left and request.get("tools") else "That is all."
    outcome = await kernel.ask(text)
    while outcome["approvals"]:
        rules.append(kernel.app.sentinel.approvals.open()[0].asked.verdict.rule)
        outcome = await kernel.answer(outcome)
    done = [each for each in outcome["receipts"] if each["outcome"] in ("done", "verified")]
    assert len(done) == len(calls), (outcome, kernel.seen("tool")[-3:])
    return rules
