"""A home as it is after so many days of use, written through the real journal."""

import itertools
import random
from datetime import datetime

from gillie.core import events
from gillie.core.actions import Action, Decision, Outcome, Risk, Verdict
from gillie.core.charters import Charter
from gillie.core.labels import PRIVATE
from gillie.core.messages import Message, ToolCall, Usage
from gillie.core.records import new_id
from gillie.journal import retention
from gillie.memory import wording
from gillie.memory.events import Learnt, LineWritten
from gillie.memory.lines import Change
from gillie.outbox.events import Settled
from gillie.routines import events as work
from gillie.times.schedule import Schedule

DAY = 86_400
CHATS = 20  # a day, which with all the rest makes about 275 events
PEOPLE = 150

_spelling = random.Random(1)
WORDS = ["".join(_spelling.choices("etaoinshrdlu", k=_spelling.randint(3, 9))) for _ in range(20_000)]

# What each page of the app asks for when it opens.
PAGES = {
    "Every page": ["state", "conversations?limit=20", "approvals", "work"],
    "Chat": ["conversations/main/events"],
    "Today": ["today", "sources"],
    "To-dos": ["todos?done=1"],
    "Routines": ["routines"],
    "Tasks": ["tasks", "goals"],
    "Messages": ["outbox?held=0&limit=20"],
    "Spending": ["spending?days=30"],
    "Library": ["memory/notes?recent=1", "memory/review?limit=0"],
    "A note": ["memory/notes/people/person-1.md"],
    "Memory's history": ["memory/history?limit=20"],
    "Memory's search": [f"memory/search?q={WORDS[30]}+{WORDS[300]}&limit=30"],
    "Activity": ["runs?limit=20"],
    "Settings": ["settings", "tools", "grants", "recipients", "secrets", "doctor/history", "backups"],
}

_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
_USAGE = Usage(input=2_000, output=50)
_BILL = events.ModelCalled(role="chat", model="custom:scripted", usage=_USAGE, cost=0.001, seconds=1)


def words(chance, count):
    """Made up, and as unevenly common as a language's."""
    return " ".join(chance.choices(WORDS, cum_weights=_WEIGHTS, k=count))


def age(app, days, until, chats=CHATS):
    """The last days are the same at any age. The journal must be empty: its clock never goes back."""
    journal, life, now = app.journal, _Life(app, until - days * DAY, chats), app.journal.now
    journal.now = life.now
    for left in range(days, 0, -100):
        with journal.db.transaction(durable=False):
            for ago in range(left, max(left - 100, 0), -1):
                life.day(ago, until - ago * DAY)
    journal.now = now
    app.memory.notes.sync()


class _Life:
    def __init__(self, app, start, chats):
        self.app, self.journal, self.time, self.chats = app, app.journal, start, chats
        self.chance, self.orders, self.routines, self.side = random.Random(), {}, [], ""

    def now(self):
        return self.time

    def words(self, count):
        return words(self.chance, count)

    def add(self, conversation, run, *payloads):
        return [self.journal.append(each, PRIVATE, conversation=conversation, run=run) for each in payloads]

    def day(self, ago, start):
        self.chance.seed(ago)
        self.time = start
        if not self.side or ago % 7 == 0:
            self.side = self.app.conversations.open(f"Topic {ago}")
        self.routines = self.routines or [self.routine(number) for number in range(3)]
        for routine in self.routines:
            self.occurrence(routine, ago)
        self.reminder(ago)
        self.task()
        for number in range(self.chats):
            self.time += 1_800
            self.chat(self.side if number == 0 else "main", asks=number == 1, sums=number == self.chats // 2)
        self.learn(ago)
        while retention.trim_some(self.journal, self.app.config().retention, ()):
            pass

    def run(self, conversation, opening, charter=None, asks=False):
        """One that takes a tool call."""
        run, ref = new_id(), new_id(10)
        _, said = self.add(conversation, run, events.RunStarted(charter=charter), opening)
        call = ToolCall(
            id=f"call_{ref}", name="read_file", arguments={"path": f"{self.words(1)}.txt"}, ref=ref
        )
        action = Action(summary="Read a file", risk=Risk.READ, tool=call.name, arguments=call.arguments)
        decision = Decision.ASK if asks else Decision.ALLOW
        verdict = Verdict(decision=decision, rule="mode:read", reason="It only reads.", policy="1")
        self.add(conversation, run, _BILL, _replied((said.id,), calls=(call,)))
        if asks:
            asked = events.ApprovalAsked(
                id=new_id(), call=ref, action=action, verdict=verdict, expires=self.time + DAY
            )
            settled = events.ApprovalSettled(id=asked.id, answer="approved", by="app")
            self.add(conversation, run, asked, events.RunWaiting(), settled)
        receipt = events.Receipt(
            call=ref, tool=call.name, outcome=Outcome.DONE, summary=action.summary, text=self.words(100)
        )
        self.add(conversation, run, events.Intent(call=ref, action=action, verdict=verdict), receipt, _BILL)
        self.add(conversation, run, _replied((), text=self.words(40)))
        return said

    def chat(self, conversation, asks, sums):
        said = self.run(conversation, events.OwnerMessage(text=self.words(15), zone="UTC"), asks=asks)
        if sums:
            summary = events.Summarised(text=self.words(200), through=said.clock - 1, since=said.run)
            self.add(conversation, said.run, summary)
        self.add(conversation, said.run, events.RunEnded(status="done"))

    def errand(self, conversation, post):
        said = self.run(conversation, events.Briefed(text=self.words(20), zone="UTC"), Charter(post=post))
        self.add(conversation, said.run, events.RunEnded(status="done"))
        return said.run

    def tell(self, kind, about):
        message = self.app.outbox.post(kind, self.words(5), self.words(20), key=new_id(), about=about)
        for (channel,) in self.journal.db.run(
            "SELECT channel FROM outbox_deliveries WHERE state = 'waiting'"
        ):
            self.journal.append(Settled(channel=channel, messages=(message,), state="delivered"))
        return message

    def routine(self, number):
        """It is never due while it is measured."""
        name, schedule = f"routine-{new_id(6)}", Schedule.interval(DAY, self.time, "UTC")
        self.add(
            name,
            "",
            work.Routine(name=f"Look {number}", instructions="Look, and tell me.", schedule=schedule),
        )
        return name

    def occurrence(self, routine, ago):
        key = f"day {ago}"
        self.add(routine, "", work.RoutineDue(key=key, beat=work.Beat(due=self.time)))
        self.add(
            routine, "", work.RoutineStarted(key=key, run=self.errand(routine, "routine"), time=self.time)
        )
        message = self.tell("report", routine) if routine == self.routines[0] else ""
        outcome = "reported" if message else "quiet"
        self.add(routine, "", work.RoutineSettled(key=key, outcome=outcome, dollars=0.002, message=message))

    def reminder(self, ago):
        name, schedule = f"todo-{new_id(8)}", Schedule.once(self.time, "UTC")
        self.add(name, "", work.Todo(text=self.words(6), reminder=True, schedule=schedule, next=self.time))
        self.add(
            name, "", work.Rang(beat=work.Beat(due=self.time), message=self.tell("reminder", name), last=True)
        )

    def task(self):
        name, task = f"task-{new_id(8)}", work.Task(goal=self.words(12), budget=1)
        self.add(name, "", task)
        step = work.Step(text=self.words(8), state="verified", runs=(self.errand(name, "task"),))
        self.add(
            name,
            "",
            task.model_copy(update={"state": "verified", "steps": (step,), "report": self.words(30)}),
        )
        self.tell("report", name)

    def learn(self, ago):
        """Two lines of the diary a day, one on a person or a project, and fewer of the general kind."""
        diary = f"{wording.DIARY}{datetime.fromtimestamp(self.time, self.app.zone()):%Y-%m-%d}.md"
        person, project = (
            f"{wording.PEOPLE}person-{ago % PEOPLE}.md",
            f"{wording.PROJECTS}plan-{ago // 60}.md",
        )
        notes = [diary, diary, person if ago % 2 else project, person]
        notes += [wording.MEMORY] * (ago % 4 == 0) + [wording.USER] * (ago % 30 == 0)
        change = Change(self.journal, "learning")
        for note in notes:
            if note not in self.orders:
                self.orders[note] = itertools.count()
                self.write(change, note, text=f"# {wording.title(note)}", fact=False, lead="")
            self.write(change, note, text=self.words(10), author="owner" if ago % 3 == 0 else "model")
        self.journal.append(Learnt(through=int(self.time + 1) * 1000 << 16))

    def write(self, change, note, **fields):
        change.write(LineWritten(line=new_id(8), note=note, order=(next(self.orders[note]),), **fields))


def _replied(heard, **said):
    message = Message(role="assistant", **said)
    return events.ModelReplied(message=message, usage=_USAGE, cost=0.001, seconds=1, heard=heard)
