"""Kills the daemon at seeded points of multi-step runs, and checks what must hold afterwards."""

import contextlib
import random
import re
import time
from collections import Counter

import apsw

from tests.support.product import Gillie
from tests.support.scripted import Scripted, call


def plan(task):
    """Each step leaves a mark that would show twice if it ran twice. The command cannot be read back."""
    return [
        call("write_file", path="ledger", content=f"{task}-1\n", append=True),
        [call("read_file", path="ledger"), call("list_files")],
        call("shell", command=f"echo {task}-2 >> commands", unsandboxed=int(task[4:]) % 2 == 0),
        [call("write_file", path="ledger", content=f"{task}-{step}\n", append=True) for step in (3, 4)],
    ]


def follow_plan(request):
    """A model with no memory of its own: it goes by the history, as a real one does."""
    messages = request["messages"]
    start, task = max(
        (i, m[0]) for i, each in enumerate(messages) if (m := re.search(r"task\d+", _typed(each)))
    )
    steps = sum(message["role"] == "assistant" for message in messages[start:])
    return [*plan(task), "Finished."][steps]


def _typed(message):
    return message["content"] if message["role"] == "user" else ""


class Trial:
    def __init__(self, folder, seed):
        self.random, self.model = random.Random(seed), Scripted()
        self.model.otherwise = follow_plan
        self.gillie = Gillie(folder, self.model.url)
        self.daemon = self.gillie.serve()
        self.tasks, self.kills = [], 0
        self.killed_after = Counter()  # by the type of the last event

    def run(self, kills):
        while self.kills < kills:
            self._one_task(kills)
        return self._check()

    def close(self):
        self.gillie.close()
        self.model.close()

    def _one_task(self, kills):
        task = f"task{len(self.tasks)}"
        conversation = self.daemon.http.post("/api/conversations", json={"name": task}).json()["id"]
        run = self.daemon.send(task, conversation)
        self.tasks.append((task, run))
        while self._advance(run, self.random.randrange(1, 14) if self.kills < kills else None):
            time.sleep(self.random.random() * 0.003)
            self.daemon.kill()
            self.kills += 1
            self.killed_after[self._last_event()] += 1
            self.daemon = self.gillie.serve()

    def _advance(self, run, events):
        """Approve what is asked. True once so many more events are there, and False when the run is over."""
        goal = events and self._query("SELECT max(position) FROM events") + events
        while self._query("SELECT ended IS NULL FROM runs WHERE id = ?", run):
            if goal and self._query("SELECT max(position) FROM events") >= goal:
                return True
            if approval := self._query("SELECT max(id) FROM approvals WHERE answer IS NULL"):
                self.daemon.http.post(
                    f"/api/approvals/{approval}", json={"approved": True}
                ).raise_for_status()
            time.sleep(0.0005)
        return False

    def _last_event(self):
        return self._query("SELECT type FROM events ORDER BY position DESC LIMIT 1")

    def _query(self, sql, *values):
        """Straight from the file, since asking the daemon would only ever see it between two steps."""
        with contextlib.closing(apsw.Connection(str(self.gillie.home / "journal.db"))) as db:
            db.set_busy_timeout(10_000)
            return db.execute(sql, values).get

    def _check(self):
        files = [self.gillie.workspace / name for name in ("ledger", "commands")]
        marks = Counter(mark for file in files if file.exists() for mark in file.read_text().split())
        assert max(marks.values()) == 1, f"an effect was repeated: {marks.most_common(3)}"
        outcomes = Counter()
        for task, run in self.tasks:
            found = self.daemon.get(f"/api/runs/{run}")
            assert (found["request"], found["status"]) == (task, "done"), found
            changes = [
                each["outcome"] for each in found["receipts"] if each["tool"] in ("write_file", "shell")
            ]
            outcomes.update(changes)
            for step, outcome in enumerate(changes, start=1):
                assert f"{task}-{step}" in marks or (step, outcome) == (2, "unknown"), found
            assert len(changes) == 4, found
        assert self.gillie.json("log", "--verify")[0]["ok"]
        assert self._query("PRAGMA integrity_check") == "ok"
        return {
            "kills": self.kills,
            "runs": len(self.tasks),
            "outcomes": outcomes,
            "after": self.killed_after,
        }
