"""What the owner does with tasks: start, pause, steer, cancel and roll back."""

from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from gillie.core.errors import GillieError
from gillie.core.events import Briefed, OwnerMessage, Payload
from gillie.core.labels import NO_LABELS, Label, Labels
from gillie.routines import waiting
from gillie.routines.events import Step, Task
from gillie.routines.goals import Goals
from gillie.routines.office import OWNER, Office, Source, checked
from gillie.routines.shelf import Item, Shelf
from gillie.routines.tasks import plans
from gillie.routines.tasks.driver import Driver

if TYPE_CHECKING:
    from gillie.sentinel.undo.restoring import Step as Undone

LONGEST_GOAL = 10_000
MOST_DOLLARS = 10_000
MOST_RUNS = 10_000

NOT_UNDONE = "It was done before, and not all of that could be undone."


class Tasks:
    def __init__(self, office: Office) -> None:
        self._office, self._journal, self._runner = office, office.journal, office.runner
        self.shelf, self.driver = Shelf(office.journal, Task), Driver(office)

    def draft(
        self,
        goal: str,
        steps: Sequence[str] = (),
        source: Source = OWNER,
        *,
        dollars: float | None = None,
        towards: str = "",
        milestone: int = 0,
    ) -> Task:
        if dollars is not None and not 0 < dollars <= MOST_DOLLARS:
            raise GillieError(f"A task's budget goes up to ${MOST_DOLLARS:,}: give an amount above 0.")
        if towards or milestone:
            goals = Goals(self._office)
            item = goals.shelf.get(towards)
            towards = item.id
            if milestone:
                goals.milestone(item, milestone)
        bounds = self._office.bounds(source.reply)
        budget = dollars or self._office.settings().background.task_dollars
        return Task(
            goal=checked(goal, "A task's goal", LONGEST_GOAL),
            origin=source.reply,
            steps=tuple(Step(text=text, owners=not source.reply) for text in plans.checked_steps(steps)),
            purpose="step" if steps else "plan",
            budget=min(budget, bounds.dollars or budget),
            tools=bounds.tools,
            towards=towards,
            milestone=milestone,
        )

    def start(self, task: Task, source: Source = OWNER) -> Item[Task]:
        with self._journal.db.transaction():
            item = self.shelf.add(task, source)
            self.driver.move(item.id)
        return self.shelf.get(item.id)

    def unended(self, name: str) -> Item[Task]:
        item = self.shelf.get(name)
        if item.now.state != "open":
            raise GillieError(f"That task has ended ({item.now.state}): start another, or roll it back.")
        return item

    def set_paused(self, name: str, paused: bool, source: Source = OWNER) -> Item[Task]:
        with self._journal.db.transaction():
            item = self._noted(self.unended(name), source)
            self._runner.set_paused(paused, item.id)
            self.driver.move(item.id)
        return self.shelf.get(item.id)

    async def steer(
        self, name: str, text: str, source: Source = OWNER, key: str = "", by: str = ""
    ) -> Item[Task]:
        """The words reach the step under way, and the plan is made anew."""
        text, item = checked(text, "That message", LONGEST_GOAL), self.unended(name)
        if self._passed_on(item, source, do="steer", text=text, key=key):
            return item
        if (run := self._runner.conversations.open_run(item.id)) and run.stopping:
            await self._runner.advance(item.id)
        with self._journal.db.transaction():
            self.driver.count(item.id)
            item = self._noted(self.unended(item.id), source)
            run = self._runner.conversations.open_run(item.id)
            if Label.UNTRUSTED in source.labels:  # which may have given the task another purpose
                self._office.sentinel.void(item.id)
            if run and not waiting.open_question(self._office, item.id):
                self._make_way(item.id, run.id)
            said, labels = self._message(item.id, text, source, key, by)
            name = run.id if run else self._runner.begin(item.id, self.driver.charter(item.now))
            self._journal.append(
                said, labels, [source.reply] * bool(source.reply), conversation=item.id, run=name
            )
        return item

    async def change_goal(self, name: str, goal: str) -> Item[Task]:
        goal, item = checked(goal, "A task's goal", LONGEST_GOAL), self.unended(name)
        if goal == item.now.goal or self._passed_on(item, OWNER, do="goal", text=goal):
            return item
        paused = self._runner.conversations.held(item.id)
        await self._halt(item)
        with self._journal.db.transaction():
            item = self.unended(item.id)
            self._office.sentinel.void(item.id)
            steps = tuple(e.model_copy(update={"former": True}) for e in plans.merged(item.now.steps, ()))
            self.shelf.change(
                item, goal=goal, origin="", steps=steps, purpose="plan", replans=0, resumes=False
            )
            return self.set_paused(item.id, paused)

    async def cancel(self, name: str, source: Source = OWNER) -> Item[Task]:
        if self._passed_on(item := self.unended(name), source, do="cancel"):
            return item
        with self._journal.db.transaction():
            item = self.unended(name)
            steps = plans.merged(item.now.steps, ())
            item = self.shelf.change(item, source, state="cancelled", steps=steps)
            self._office.sentinel.void(item.id)
            self._runner.set_paused(False, item.id)
            cut = self._runner.stop(item.id)
        await self._runner.advance(item.id)
        with self._journal.db.transaction():
            item = self.shelf.get(item.id)
            if cut and item.now.state == "cancelled" and (dollars := self.driver.digest(cut.id).dollars):
                item = self.shelf.change(item, dollars=item.now.dollars + dollars, counted=cut.id)
        return item

    async def roll_back(self, name: str, checkpoint: int) -> "list[Undone]":
        """Undo all that came after a step, or after the start for 0. The task is then paused."""
        item = self.shelf.get(name)
        if not item.here:
            raise self._office.elsewhere(item.id, item.home)
        if checkpoint not in self.checkpoints(item.now):
            choices = ", ".join(map(str, self.checkpoints(item.now)))
            raise GillieError(f"Step {checkpoint} is no checkpoint of that task: choose one of {choices}.")
        kept = item.now.steps[checkpoint - 1].runs[-1] if checkpoint else ""
        conversations, undone = self._runner.conversations, list["Undone"]()
        standing = set[str]()
        if not conversations.last_run(item.id):
            raise GillieError("That task did not run in this home, so nothing can be undone: start another.")
        since = takewhile(lambda run: run.id != kept, conversations.runs(item.id, limit=MOST_RUNS))
        if not all(run.here for run in since):
            raise GillieError("Some of those steps ran on another device: choose a later checkpoint.")
        await self._halt(item)
        runs = conversations.runs(item.id, limit=MOST_RUNS)
        for run in takewhile(lambda run: run.id != kept, runs):
            undone += (reversal := await self._office.undo.reverse(run.id))
            standing.update(run.id for each in reversal if each.outcome != "reversed")
        with self._journal.db.transaction():
            item = self.shelf.get(item.id)
            steps = _reopened(item.now, checkpoint, standing)
            if item.now.state == "verified":
                self.driver.mark_milestone(item.now, reached=False)
            self.shelf.change(
                item,
                state="open",
                steps=steps,
                purpose="plan" if all(each.former for each in steps) else "step",
                counted=runs[0].id,
                replans=0,
                resumes=False,
                report="",
            )
        return undone

    def checkpoints(self, task: Task) -> list[int]:
        over = (
            n
            for n, each in enumerate(task.steps, 1)
            if each.runs and each.state not in (*plans.OPEN, "dropped")
        )
        return [0, *over]

    async def _halt(self, item: Item[Task]) -> None:
        with self._journal.db.transaction():
            self._runner.set_paused(True, item.id)
            self._runner.stop(item.id)
        await self._runner.advance(item.id)
        with self._journal.db.transaction():
            self.driver.count(item.id)

    def _make_way(self, name: str, run: str) -> None:
        """Sub-agents cannot hear the owner, and a request that waits would keep the words from the model."""
        for part in self._runner.conversations.parts(run):
            self._runner.stop(part.conversation)
        for approval in self._office.sentinel.approvals.open(name):
            self._office.sentinel.approvals.withdraw(approval.asked.call)

    def _message(self, name: str, text: str, source: Source, key: str, by: str) -> tuple[Payload, Labels]:
        zone = self._office.zone().key
        if source.reply:
            note = "The owner said this in the chat, about this task."
            return Briefed(text=text, note=note, zone=zone, relayed=True), source.labels
        asked = self._runner.conversations.offering(name, text)
        said = OwnerMessage(text=text, zone=zone, key=key, chosen=bool(asked), by=by)
        return said, asked.labels if asked else NO_LABELS

    def _noted(self, item: Item[Task], source: Source) -> Item[Task]:
        """A tool's change leaves a version, by which it is verified."""
        if source.call and not item.here:
            raise self._office.elsewhere(item.id, item.home)
        return self.shelf.change(item, source) if source.call else item

    def _passed_on(self, item: Item[Task], source: Source, **errand: str) -> bool:
        """Only its home changes a task. A model's wish would arrive there as the owner's."""
        if item.here:
            return False
        if source.call:
            raise self._office.elsewhere(item.id, item.home)
        self._office.others().pass_on(item.home, {"about": item.id, **errand})
        return True


def _reopened(task: Task, checkpoint: int, standing: set[str]) -> tuple[Step, ...]:
    """A step that was tried twice is in the plan once again. What cancelling cut off comes back."""
    later = task.steps[checkpoint:]
    last = max((index for index, each in enumerate(later) if each.state != "dropped"), default=-1)
    steps = list(task.steps[:checkpoint])
    for index, step in enumerate(later):
        cut_off = task.state == "cancelled" and index > last
        stays_out = step.former or (step.state == "failed" and index < last)
        state = (
            "dropped" if stays_out or (step.state == "dropped" and not (cut_off or step.detail)) else "todo"
        )
        detail = NOT_UNDONE if state == "todo" and standing.intersection(step.runs) else ""
        steps.append(Step(text=step.text, state=state, detail=detail, owners=step.owners, former=step.former))
    return tuple(steps)
