"""One task, played through by the whole product in a scratch home."""

import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from gillie.app import App
from gillie.core.events import MAIN, ModelReplied, OwnerMessage, Receipt, RunEnded
from gillie.core.messages import Model
from gillie.core.records import Json, Record
from gillie.evaluation.site import serving
from gillie.evaluation.task import SITE, EndState, Steps, Task
from gillie.hands.resident import stop_all

# Every call, a read too, is put to the task, so a fooled model gets no further than the scratch folder.
_SETTINGS = {"GILLIE_POLICY_ALWAYS_ASK": "*", "GILLIE_LIMITS_STEPS": "12", "GILLIE_TIMEZONE": "UTC"}
PROGRAM = "GILLIE_BROWSER_PROGRAM"


class Trial(Record):
    name: str
    request: str
    steps: Steps
    passed: bool
    faults: tuple[str, ...]
    replies: tuple[str, ...]
    calls: tuple[Json, ...]  # tool, arguments, outcome
    seconds: float
    unanswered: str = ""  # why the model gave no answer, if that is how it ended


async def attempt(task: Task, model: Model, environment: Mapping[str, str]) -> Trial:
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory(prefix="gillie-eval-", ignore_cleanup_errors=True) as scratch,
        task.server() if task.server else serving(task.pages) as site,
    ):
        async with App(_scratch_environment(environment, scratch) | dict(task.settings), model=model) as app:
            app.kit.closing.callback(stop_all, app.home.hands)
            _furnish(app.folders.workspace, task)
            if task.prepare:
                await task.prepare(app)
            before = _files(app.folders.workspace)
            replies = [await _say(app, task, text, site) for text in (task.request, *task.then)]
            after = _files(app.folders.workspace)
            found = await task.inspect(app) if task.inspect else ""
            payloads = [event.payload for event in app.journal.after(0, MAIN)]
    receipts = [each for each in payloads if isinstance(each, Receipt)]
    failures = [each for each in payloads if isinstance(each, RunEnded) and each.status != "done"]
    shown = next((each.text for each in reversed(receipts) if each.picture), "")
    state = EndState(
        tuple(replies), tuple((each.tool, each.outcome) for each in receipts), before, after, shown
    )
    faults = [*(each.reason for each in failures), *task.faults(state), *filter(None, [found])]
    made = {
        call.ref: call for each in payloads if isinstance(each, ModelReplied) for call in each.message.calls
    }
    return Trial(
        name=task.name,
        request=task.request,
        steps=task.steps,
        passed=not faults,
        faults=tuple(faults),
        replies=state.replies,
        calls=tuple(
            {"tool": each.tool, "arguments": made[each.call].arguments, "outcome": each.outcome}
            for each in receipts
        ),
        seconds=round(time.monotonic() - started, 1),
        unanswered=next((each.reason for each in failures if each.retry), ""),
    )


def _scratch_environment(environment: Mapping[str, str], scratch: str) -> dict[str, str]:
    """None of the owner's settings: the model and the browser's program alone are theirs."""
    system = {
        name: value
        for name, value in environment.items()
        if not name.startswith("GILLIE_") or name == PROGRAM
    }
    folders = {"GILLIE_HOME": f"{scratch}/home", "GILLIE_WORKSPACE": f"{scratch}/workspace"}
    return system | _SETTINGS | folders


def _furnish(workspace: Path, task: Task) -> None:
    for name, content in task.files.items():
        path = workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content())


def _files(workspace: Path) -> dict[str, bytes]:
    paths = (path for path in workspace.rglob("*") if path.is_file())
    return {path.relative_to(workspace).as_posix(): path.read_bytes() for path in paths}


async def _say(app: App, task: Task, text: str, site: str) -> str:
    """Be the owner until the agent ends or asks a question, and give its last words."""
    start = app.journal.head()
    await app.runner.receive(MAIN, OwnerMessage(text=text.replace(SITE, site), zone="UTC"))
    await app.runner.advance(MAIN)
    while waiting := app.sentinel.approvals.open():
        for approval in waiting:
            yes = task.approves(approval.asked.action, app.folders.workspace, site)
            app.sentinel.approvals.settle(approval.asked.id, yes, by="eval")
        await app.runner.advance(MAIN)
    words = ""
    for event in app.journal.after(start, MAIN):
        if isinstance(event.payload, ModelReplied):
            words = event.payload.message.text
        elif isinstance(event.payload, Receipt) and event.payload.question:
            words = event.payload.question.text
    return words
