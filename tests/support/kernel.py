"""Gillie inside the test's own process, with a clock that the test can move."""

import asyncio
import time
from datetime import datetime

from gillie.app import App
from gillie.core.actions import Scope
from gillie.desk import actions, views
from gillie.hands.resident import stop_all
from tests.support.product import scratch_environment


class Kernel:
    def __init__(self, folder, model):
        self.env, self.model = scratch_environment(folder, model.url), model
        self.workspace, self.outside = folder / "workspace", folder / "outside" / "papers"
        self.outside.mkdir(parents=True, exist_ok=True)
        self.skipped, self.tools = 0, []
        self.app = App(self.env, now=self._now)

    def _now(self):
        return time.time() + self.skipped

    def set_clock(self, moment):
        self.skipped = datetime.fromisoformat(moment).timestamp() - time.time()

    async def tend(self):
        """The daemon's rounds, until nothing more moves."""
        while True:
            head = self.app.journal.head()
            await asyncio.gather(*self.app.work.tend())
            if self.app.journal.head() == head:
                return

    async def pass_to(self, moment):
        self.set_clock(moment)
        await self.tend()

    def told(self):
        """What Gillie said unasked."""
        return [event.payload for event in self.events("told") if event.payload]

    async def restart(self, *tools):
        await self.app.__aexit__()
        self.tools += tools
        self.app = App(self.env, tools=self.tools, now=self._now)

    async def close(self):
        await self.app.__aexit__()
        stop_all(self.app.home.hands)

    def set(self, **changes):
        self.app.config.update({name.replace("__", "."): value for name, value in changes.items()})

    def put(self, name, text="text"):
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    async def say(self, text, conversation="main"):
        return await actions.say(self.app, self.app.conversations.open(conversation), text, "test")

    async def finish(self, run):
        await self.app.runner.advance(self.app.conversations.run(run).conversation)
        return views.outcome(self.app, run)

    async def ask(self, text, *replies, conversation="main"):
        self.model.say(*replies)
        return await self.finish(await self.say(text, conversation))

    async def answer(self, outcome, approved=True, scope="once", index=0, hours=None):
        approval = outcome["approvals"][index]["id"]
        self.app.sentinel.approvals.settle(approval, approved, Scope(scope), "test", hours)
        return await self.finish(outcome["run"])

    def events(self, kind):
        return [event for event in self.app.journal.after(0) if event.type == kind]

    def seen(self, role=None, request=-1):
        """The text of each message that the model was sent."""
        messages = self.model.requests[request]["messages"]
        return [str(message["content"] or "") for message in messages if role in (None, message["role"])]


def outcomes(outcome):
    return [(receipt["tool"], receipt["outcome"]) for receipt in outcome["receipts"]]


async def until(condition, seconds=20):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)
