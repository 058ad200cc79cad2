"""A long conversation, scrolled to its start and back in Chromium: python -m bench.scrolling [MESSAGES].

Also the size of the first load. Processor time is that of the page's main thread.
"""

import contextlib
import gzip
import statistics
import sys
import tempfile
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from bench.report import report
from tests.browser.talk import converse
from tests.browser.works import earlier
from tests.support.browser import PHONE, Tab, launch
from tests.support.product import Gillie
from tests.support.scripted import Scripted

STEP = 200  # pixels a frame, or 12,000 a second: a hard fling, kept up
FRAMES = 200  # between two readings

# Gives each frame's length, and whether the end was reached. A frame is blank if no text is in its middle.
SCROLL = """async ([step, count]) => {
    const scroller = document.querySelector(".scroller"), frames = [];
    const atEnd = () => step < 0 ? scroller.scrollTop < 1 && !document.querySelector(".earlier")
        : scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 1;
    let last = await new Promise(requestAnimationFrame), blank = 0;
    while (frames.length < count && !atEnd()) {
        scroller.scrollTop += step;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
        const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
        blank += middle.matches(".stretch:empty") || (step < 0 && scroller.scrollTop < 1 && !atEnd());
    }
    return { frames, blank, done: atEnd(), elements: document.querySelectorAll("*").length };
}"""
LONG_TASKS = """() => {
    window.longTasks = [];
    new PerformanceObserver((seen) => longTasks.push(...seen.getEntries().map((each) => each.duration)))
        .observe({ type: "longtask" });
}"""


def first_load(browser, daemon):
    tab, responses = Tab(browser, daemon, service_workers="block"), []
    tab.page.on("response", lambda response: responses.append(response))
    with tab.context:
        tab.sign_in("today").page.locator("main .page h2").first.wait_for()
        tab.page.evaluate("document.fonts.ready.then(() => true)")
        files = [each.body() for each in responses if "/api/" not in each.url]
    return f"first load, {len(files)} files gzipped, kB", sum(map(len, map(gzip.compress, files))) / 1000, 150


def scroll(page, name, step):
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def reading(metric):
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == metric)

    legs, costs = [], []
    while not (legs and legs[-1]["done"]):
        before = reading("TaskDuration")
        legs.append(page.evaluate(SCROLL, [step, FRAMES]))
        costs.append(1000 * (reading("TaskDuration") - before) / max(len(legs[-1]["frames"]), 1))
    frames, tenth = [frame for leg in legs for frame in leg["frames"]], max(len(legs) // 10, 1)
    long_tasks = page.evaluate("longTasks.splice(0)")
    session.send("HeapProfiler.collectGarbage")
    yield f"{name}: frames", len(frames), None
    yield "  processor ms a frame, first tenth", statistics.mean(costs[:tenth]), 8
    yield "  processor ms a frame, last tenth", statistics.mean(costs[-tenth - 1 : -1] or costs), 8
    yield "  median frame, ms", statistics.median(frames), None
    yield "  99th percentile, ms", statistics.quantiles(frames, n=100)[-1], 34
    yield "  frames that waited for messages", sum(leg["blank"] for leg in legs), None
    yield "  tasks over 50 ms", len(long_tasks), None
    yield "  the longest, ms", max(long_tasks, default=0), None
    yield "  most elements", max(leg["elements"] for leg in legs), 3_000
    yield "  script's memory after it, MB", reading("JSHeapUsedSize") / 1e6, None


def figures(messages=10_000):
    async def live(kernel):
        converse(kernel.app.journal, messages)

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        model = stack.enter_context(contextlib.closing(Scripted()))
        earlier(folder, model, live)
        daemon = stack.enter_context(contextlib.closing(Gillie(folder, model.url))).serve()
        browser = launch(stack.enter_context(sync_playwright()))
        yield first_load(browser, daemon)
        tab = Tab(browser, daemon, **PHONE).sign_in()
        tab.sees(f"No. {messages // 2 - 1}:")
        tab.page.evaluate(LONG_TASKS)
        yield from scroll(tab.page, "to the first message", -STEP)
        tab.sees("No. 0:")
        yield from scroll(tab.page, "back to the last", STEP)
        yield "errors on the page", len(tab.faults), 0
    yield "load average", psutil.getloadavg()[0], None


if __name__ == "__main__":
    report(figures(*map(int, sys.argv[1:])))
