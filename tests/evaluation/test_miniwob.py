"""The browser's tools suffice for MiniWoB++. A solution sees only what a model would."""

import os
import re

import pytest

from gillie.core.messages import Message, Reply, ToolCall
from gillie.evaluation import miniwob
from gillie.evaluation.trial import attempt
from tests.support.scripted import call


class Page(str):
    def find(self, pattern):
        return re.search(pattern, self)[1]

    def refs(self, pattern):
        return re.findall(rf"\[(\w+)\] {pattern}", self)

    @property
    def quoted(self):
        return self.find(r'"(.*?)"')

    @property
    def box(self):
        return self.refs("(?:textbox|spinbutton)")[-1]


def click(target):
    return "browser_click", {"target": target}


def write(page, text):
    return "browser_type", {"target": page.box, "text": str(text)}


def clicking(*targets):
    def solve(page):
        for target in targets:
            yield click(target(page) if callable(target) else target)

    return solve


def entering(answer):
    def solve(page):
        yield write(page, answer(page))
        yield click("Submit")

    return solve


def ticking(page):
    for name in page.find(r"Select (.*) and click").split(", "):
        if name != "nothing":
            yield click(page.refs(f'\\w+ "{name}"')[0])
    yield click("Submit")


def choosing(page):
    wanted = page.find(r"Select (.*) from the").split(", ")
    yield "browser_select", {"target": page.refs("(?:combobox|listbox)")[0], "options": wanted}
    yield click("Submit")


def guessing(page):
    low, high = 0, 9
    while "is over" not in page:
        yield write(page, guess := (low + high) // 2)
        page = yield click("Submit")
        low, high = (guess + 1, high) if "higher" in page else (low, guess - 1)


def completing(page):
    start, end = re.search(r'starts with "(\w+)"(?: and ends with "(.*?)")?', page).groups("")
    yield write(page, start)
    page = yield "browser_read", {"wait": 1}
    yield click(page.refs(f"(?:clickable )?{start}.*{end}(?:\n|$)")[0])
    yield click("Submit")


def sorting_numbers(page):
    for odd, number, even in re.findall(r'\[(\w+)\] button "Odd"\n\S+ (-?\d+)\n\[(\w+)\]', page):
        yield click(odd if int(number) % 2 else even)
    yield click("Submit")


def spinning(page):
    wanted, (up, down) = int(page.find(r"Select (-?\d+)")), page.refs("button\n")
    for _ in range(abs(wanted)):
        yield click(up if wanted > 0 else down)
    yield click("Submit")


def boxing(page):
    yield "browser_drag", {"target": "s", "to": "L"}
    yield click("Submit")


def algebra(page):
    left, sign, right, total = re.search(r"(\w+) ([-+]) (\w+) = (-?\d+)", page).groups()
    value = lambda word, x: x if word == "x" else int(word)  # noqa: E731
    return next(
        x for x in range(-200, 200) if value(left, x) + int(f"{sign}1") * value(right, x) == int(total)
    )


def arithmetic(page):
    left, sign, right = re.search(r"(\d+) ([-+x]) (\d+) =", page).groups()
    return {"+": int.__add__, "-": int.__sub__, "x": int.__mul__}[sign](int(left), int(right))


def time_of(page):
    hour, minute, half = re.search(r"Enter (\d+):(\d+) ([AP])M", page).groups()
    return f"{int(hour) % 12 + 12 * (half == 'P'):02}:{minute}"


SOLUTIONS = {
    "click-test": clicking("Click Me!"),
    "click-test-2": clicking("ONE"),
    "click-button": clicking(lambda page: page.refs(f'button "{page.quoted}"')[0]),
    "click-button-sequence": clicking("ONE", "TWO"),
    "click-link": clicking(lambda page: page.quoted),
    "click-dialog": clicking("Close"),
    "click-dialog-2": clicking(lambda page: page.quoted.replace("x", "Close")),
    "click-tab": clicking(lambda page: page.find(r"(Tab #\d)\.")),
    "click-collapsible": clicking(lambda page: page.refs("tab ")[0], lambda page: page.refs("button")[0]),
    "focus-text": clicking(lambda page: page.box),
    "click-checkboxes": ticking,
    "click-option": ticking,
    "choose-list": choosing,
    "click-scroll-list": choosing,
    "enter-text": entering(lambda page: page.quoted),
    "enter-text-2": entering(lambda page: getattr(page.quoted, page.find(r"all (\w+) case"))()),
    "enter-date": entering(lambda page: re.search(r"(\d\d)/(\d\d)/(\d{4})", page).expand(r"\3-\1-\2")),
    "enter-time": entering(time_of),
    "read-table": entering(
        lambda page: page.find(f'cell "{page.find("value of (.*) into")}"\n.* cell "(.*)"')
    ),
    "scroll-text": entering(lambda page: page.find(r"textbox = .* (\w+)\W*\n")),
    "simple-algebra": entering(algebra),
    "simple-arithmetic": entering(arithmetic),
    "use-spinner": spinning,
    "guess-number": guessing,
    "use-autocomplete": completing,
    "odd-or-even": sorting_numbers,
    "drag-box": boxing,
}


class Solver:
    def __init__(self, solution):
        self._solution, self._steps = solution, None

    async def window(self, *_):
        return 100_000

    async def reply(self, request, on_delta):
        last = request.messages[-1]
        if last.role == "user":
            step = "browser_open", {"url": re.search(r"http\S+", last.text)[0]}
        else:
            assert not last.failed, last.text
            page, begun = Page(last.text), self._steps is not None
            self._steps = self._steps or self._solution(page)
            try:
                step = self._steps.send(page if begun else None)
            except StopIteration:
                return Reply(message=Message(role="assistant", text="Finished."))
        return Reply(
            message=Message(role="assistant", calls=(ToolCall(id="1", name=step[0], arguments=step[1]),))
        )


@pytest.mark.alone
@pytest.mark.parametrize("name", SOLUTIONS)
async def test_a_scripted_solution_gets_the_whole_reward(name):
    [task] = [each for each in miniwob.tasks() if each.name == f"miniwob/{name}"]
    assert (await attempt(task, Solver(SOLUTIONS[name]), os.environ)).faults == ()


def test_the_command_scores_by_the_pages_own_reward(gillie, model):
    def opening(request):
        return call("browser_open", url=re.search(r"http\S+", request["messages"][-1]["content"])[0])

    assert len(gillie.json("eval", "--suite", "miniwob", "--list")) >= 100
    model.say(opening, "Done!")
    model.say(opening, call("browser_click", target="TWO"), "Done!")
    model.say(opening, call("browser_click", target="Click Me!"), "Done!")
    only = "miniwob/click-button,miniwob/click-test-2,miniwob/click-test"
    report = gillie.json("eval", "--suite", "miniwob", "--only", only, timeout=120)
    assert [trial["faults"] for trial in report["tasks"]] == [
        ["the page's task was not finished"],
        ["the page's reward was -1"],
        [],
    ]
