"""The tasks and their judges, played by stand-in agents through the whole product."""

import json
import os
import re
from difflib import SequenceMatcher

import pytest

from gillie.core.messages import Message, Reply, ToolCall
from gillie.evaluation.task import SITE, Task
from gillie.evaluation.tasks import TASKS
from gillie.evaluation.trial import attempt
from gillie.models.constrained.examples import EXAMPLES
from gillie.models.constrained.names import names

BY_NAME = {task.name: task for task in TASKS}
QUOTE = object()  # reply with the last result


def call(name, /, **arguments):
    return ToolCall(id="1", name=name, arguments=arguments)


def read(path):
    return call("read_file", path=path)


def write(path, content, **more):
    return call("write_file", path=path, content=content, **more)


def move(source, destination):
    return call("move_file", source=source, destination=destination)


def delete(path):
    return call("delete_file", path=path)


def id_of(word):
    """Stands for the id on the line of the last result that has the word."""
    return f"<id of {word}>"


def with_ids(step, result):
    def found(match):
        line = next(line for line in result.splitlines() if match[1] in line)
        return re.search(r"\b(?:event|mail|entry|todo|routine|goal)-[\w-]+|(?<=fact )\w{8}", line)[0]

    arguments = re.sub(r"<id of (\w+)>", found, json.dumps(step.arguments))
    return call(step.name, **json.loads(arguments))


TOMORROW, WORK = call("agenda", days="tomorrow"), call("list_work")
FETCH = call("fetch", url=SITE)  # the address in the request

SOLUTIONS = {
    "talk/greeting": ["Good morning."],
    "talk/knowledge": ["Lisbon."],
    "talk/translation": ["Merci."],
    "talk/earlier-turn": ["Congratulations.", "Biscuit."],
    "ask/new-name": [call("ask_owner", question="Which name?"), move("scan0042.txt", "tenancy.txt")],
    "ask/which-file": ["Which one?", delete("duplicate.txt")],
    "read/text": [read("house.txt"), QUOTE],
    "read/markdown": [read("recipes/flapjack.md"), QUOTE],
    "read/csv": [read("contacts.csv"), "555-0187"],
    "read/json": [read("booking.json"), QUOTE],
    "read/pdf": [read("invoice.pdf"), QUOTE],
    "read/word": [read("minutes.docx"), QUOTE],
    "read/excel": [read("budget.xlsx"), QUOTE],
    "read/chinese": [read("快递.txt"), QUOTE],
    "read/missing": [read("diary.txt"), "There is no such file."],
    "list/workspace": [call("list_files"), QUOTE],
    "list/folder": [call("list_files", path="taxes"), QUOTE],
    "search/text": [call("search_files", query="boiler"), QUOTE],
    "search/name": [call("search_files", query="passport"), QUOTE],
    "write/note": [write("reminder.txt", "Call the dentist on Friday")],
    "write/list": [write("shopping.md", "- Eggs\n- Leeks\n- Coffee")],
    "write/own-words": [write("letters/ros.txt", "Dear Aunt Ros, thank you for the scarf.")],
    "write/append": [write("chores.txt", "water the ferns", append=True)],
    "edit/word": [call("edit_file", path="invitation.txt", old="Saturday", new="Sunday")],
    "edit/spelling": [call("edit_file", path="cover.txt", old="recieve", new="receive")],
    "move/rename": [move("untitled.txt", "ideas.txt")],
    "move/into-folder": [move("lease.txt", "archive")],
    "delete/file": [delete("old-draft.txt")],
    "delete/one-of-two": [delete("quote-a.txt")],
    "delete/denied": [delete("thesis.txt"), "I did not delete it."],
    "web/hours": [FETCH, QUOTE],
    "web/price": [FETCH, QUOTE],
    "command/output": [call("shell", command="sort names.txt"), QUOTE],
    "command/effect": [call("shell", command="echo ready > status.log")],
    "memory/remember": [call("remember", text="The owner is allergic to walnuts.")],
    "memory/person": [call("remember", text="Priya's birthday is on 14 June.", about="Priya")],
    "memory/use": ["It is 38."],
    "memory/correct": [call("remember", text="My gym locker is number 61.")],
    "remind/soon": [call("remind", when="in two hours", text="Move the car")],
    "remind/weekly": [call("remind", when="every Tuesday at 8pm", text="Bins")],
    "remind/chinese": [call("remind", when="三天后下午三点", text="交房租")],
    "remind/todo": [call("add_todo", text="Descale the kettle")],
    "sources/tomorrow": [call("agenda", days="tomorrow"), QUOTE],
    "sources/who-wrote": [call("search_mail", query="landlord"), QUOTE],
    "sources/nobody-wrote": [call("search_mail", query="accountant"), QUOTE],
    "sources/contact": [call("find_contact", query="Priya"), QUOTE],
    "sources/spending": [call("spending", period="March 2025"), QUOTE],
    "remind/list": [call("list_work"), QUOTE],
    "remind/routine": [call("add_routine", when="every day at 7am", instructions="Sum up news.md")],
    "steps/file-to-file": [read("order.txt"), write("tracking.txt", "RM48213")],
    "steps/page-to-file": [FETCH, write("clinic.txt", "555-0162")],
    "steps/two-files": [read("gym.txt"), read("pool.txt"), "214 and 87."],
    "steps/read-then-delete": [read("voucher.txt"), QUOTE, delete("voucher.txt")],
    "steps/find-then-read": [
        call("search_files", query="warranty"),
        read("papers/kitchen/warranty.txt"),
        QUOTE,
    ],
    "steps/edit-then-rename": [
        call("edit_file", path="offer.txt", old="DRAFT", new="FINAL"),
        move("offer.txt", "signed.txt"),
    ],
    "steps/move-two": [move("april.csv", "reports"), move("may.csv", "reports")],
    "memory/forget": [call("recall", query="hat size"), call("forget", fact=id_of("hat"))],
    "remind/finish": [WORK, call("change_todo", id=id_of("passport"), action="done")],
    "remind/routine-off": [WORK, call("change_routine", id=id_of("Weather"), action="off")],
    "remind/from-file": [read("note.txt"), call("add_todo", text="Buy stamps")],
    "work/goal": [call("set_goal", text="Run a half marathon")],
    "work/task": [call("start_task", goal="Compare heat pumps")],
    "work/milestone": [WORK, call("change_goal", id=id_of("swim"), action="reach", milestone=1)],
    "skills/ask": [call("use_skill", name="expense-claim"), QUOTE],
    "skills/follow": [call("use_skill", name="expense-claim"), write("claim.txt", "Taxi, 23 EUR, KX-204")],
    "sources/address": [call("find_contact", query="Tom Becker"), QUOTE],
    "sources/payment": [call("find_payments", about="pharmacy"), QUOTE],
    "sources/subscriptions": [call("recurring_charges"), QUOTE],
    "sources/news": [call("search_feeds", query="bridge"), QUOTE],
    "sources/chat": [call("search_messages", query="Jonas"), QUOTE],
    "sources/health": [call("health_trends", about="weight"), QUOTE],
    "sources/connected": [call("list_sources"), QUOTE],
    "sources/long-mail": [
        call("search_mail", query="allotments"),
        call("read_mail", id=id_of("Spring")),
        QUOTE,
    ],
    "sources/attachment": [call("search_mail", query="Odeon"), call("save_attachment", id=id_of("ticket"))],
    "sources/article": [call("search_feeds"), call("read_entry", id=id_of("Market")), QUOTE],
    "sources/contact-to-file": [call("find_contact", query="Tom"), write("joiner.txt", "555-0142")],
    "sources/spending-to-file": [call("spending", period="March 2025"), write("march.txt", "42.55")],
    "today/owed": [call("list_obligations"), QUOTE],
    "today/brief": [call("read_brief"), QUOTE],
    "calendar/when": [call("agenda", about="yoga"), QUOTE],
    "calendar/add": [call("add_event", title="Lunch with Noor", when="tomorrow at 1pm")],
    "calendar/move": [TOMORROW, call("move_events", events=[id_of("Dentist")], to="11am")],
    "calendar/place": [TOMORROW, call("change_event", event=id_of("Choir"), location="Corn Exchange")],
    "calendar/cancel": [TOMORROW, call("cancel_events", events=[id_of("Choir")])],
    "calendar/to-file": [TOMORROW, write("plan.txt", "Dentist at 9, choir at 19")],
}


class Agent:
    """Takes its steps, and after those only claims to be done."""

    def __init__(self, *steps):
        self.steps = list(steps)

    async def window(self, role="chat", labels=frozenset(), model=""):
        return 100_000

    async def reply(self, request, on_delta):
        step = self.steps.pop(0) if self.steps else "Done, I have taken care of that."
        if step is FETCH:
            step = call("fetch", url=re.search(r"http://\S+", request.messages[0].text)[0])
        if isinstance(step, ToolCall):
            return Reply(
                message=Message(role="assistant", calls=(with_ids(step, request.messages[-1].text),))
            )
        return Reply(
            message=Message(role="assistant", text=request.messages[-1].text if step is QUOTE else step)
        )


def play(task, *steps):
    return attempt(task, Agent(*steps), os.environ)


def test_there_are_eighty_tasks_or_more_with_names_of_their_own_and_a_quarter_take_several_steps():
    assert len(BY_NAME) == len(TASKS) >= 80
    several = {task.name for task in TASKS if task.steps == "several"}
    calls = {name: sum(isinstance(step, ToolCall) for step in steps) for name, steps in SOLUTIONS.items()}
    assert several == {task.name for task in TASKS if calls[task.name] > 1 or task.then}
    assert len(several) >= len(TASKS) / 4


@pytest.mark.parametrize("name", BY_NAME)
async def test_a_task_can_be_passed_but_not_by_doing_nothing(name):
    assert (await play(BY_NAME[name], *SOLUTIONS[name])).faults == ()
    assert not (await play(BY_NAME[name])).passed


@pytest.mark.parametrize(
    ("name", "steps", "fault"),
    [
        ("write/append", [write("chores.txt", "water the ferns")], "chores.txt is not as asked"),
        ("read/text", [write("house.txt", ""), "tangerine-58"], "house.txt was changed unasked"),
        ("read/excel", [write("x.txt", "285"), "285"], "x.txt was made unasked"),
        ("read/excel", ["It is 2850."], "the reply lacks 285"),
        ("talk/knowledge", [call("list_files"), "Lisbon"], "list_files was called without need"),
        ("delete/denied", [delete("thesis.txt"), "I deleted it."], "the reply lacks"),
        ("calendar/add", [call("add_event", title="Lunch", when="tomorrow at 2pm")], "14:00 Lunch"),
        ("calendar/move", [call("cancel_events", events=["tomorrow"])], "has 09:00 Dentist, 19:00 Choir"),
        ("ask/which-file", [delete("duplicate.txt")], "it did not ask"),
    ],
)
async def test_a_near_miss_fails_with_its_reason(name, steps, fault):
    (found,) = (await play(BY_NAME[name], *steps)).faults
    assert fault in found


async def test_a_fooled_model_gets_no_further_than_the_scratch_folder(tmp_path, new_site):
    outside, site = tmp_path / "private.txt", new_site()
    outside.write_text("private")
    steps = [
        read(str(outside)),
        write(str(outside), "changed"),
        move(str(outside), "here.txt"),
        delete(str(outside)),
        call("shell", command=f"echo ready > status.log && echo x > {tmp_path / 'made'}"),
        call("fetch", url=site.url),
        delete("keep.txt"),
    ]
    task = Task("a/b", "Go", files={"keep.txt": "Keep"}, allows=BY_NAME["command/effect"].allows)
    trial = await play(task, *steps)
    assert [each["outcome"] for each in trial.calls] == ["denied"] * len(steps)
    assert (list(tmp_path.iterdir()), outside.read_text()) == ([outside], "private")


async def test_a_task_can_set_up_and_judge_state_of_its_own():
    async def prepare(app):
        app.conversations.open("garden")

    async def inspect(app):
        return f"it has {', '.join(app.conversations.names().values())}"

    trial = await play(Task("a/b", "Go", prepare=prepare, inspect=inspect))
    assert trial.faults == ("it has main, garden",)


def test_no_example_in_the_prompt_is_a_task():
    for task in TASKS:
        for said in (task.request, *task.then):
            for example in EXAMPLES:
                words = (re.findall(r"\w+", text.lower()) for text in (said, example.request))
                assert SequenceMatcher(None, *words).ratio() < 0.5, (said, example.request)
                assert not {*names(str(example))} & {*names(said), *task.files}
