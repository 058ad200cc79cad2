"""What the owner does: messages, control words, and changes of settings."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from gillie.app import App
from gillie.core.actions import Scope
from gillie.core.charters import whole
from gillie.core.errors import GillieError, TooLarge, ToolError
from gillie.core.events import ControlWord, Notice, OwnerMessage
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.settings import Settings
from gillie.core.values import lazy_pattern
from gillie.desk import approvals, devices
from gillie.home.config import Config, variable
from gillie.sentinel.approvals import Approval

LONGEST_MESSAGE = 200_000
MOST_ATTACHMENTS = 20
LONGEST_KEY = 200

PAUSED = "Gillie is paused, and goes on once you switch it back on, in the app or with gillie pause --off."

CONTROL = lazy_pattern(
    r"/(stop|clear|approve|deny)(?:\s+(\w+))??(?:\s+(once|conversation|routine|always))?", re.IGNORECASE
)


async def say(
    app: App,
    conversation: str,
    text: str,
    by: str,
    attachments: Sequence[str] = (),
    key: str = "",
    *,
    quoted: str = "",
    labels: Labels = NO_LABELS,
    literal: bool = False,
) -> str:
    """Take the owner's words, and give the run that they went to. Control words never reach a model.

    A `literal` text, such as a transcript or a choice that a model worded, is never taken for one.
    """
    if len(text) > LONGEST_MESSAGE:
        raise TooLarge(
            f"That message has {len(text):,} characters and the limit is {LONGEST_MESSAGE:,}: "
            "save it as a file and attach that instead."
        )
    if not (text.strip() or attachments or quoted):
        raise GillieError("The message is empty: write what Gillie should do.")
    if len(attachments) > MOST_ATTACHMENTS or len(key) > LONGEST_KEY:
        raise TooLarge(
            f"A message takes {MOST_ATTACHMENTS} files and a key of {LONGEST_KEY} characters: send less."
        )
    if not literal and (control := CONTROL.fullmatch(text.strip())):
        return _control(app, conversation, control, by, key)
    files = tuple(_attached(app, path) for path in attachments)
    asked = app.conversations.offering(conversation, text)
    device = "" if asked else devices.addressee(app, text)
    message = OwnerMessage(
        text=text,
        zone=app.zone().key,
        attachments=files,
        key=key,
        chosen=bool(asked),
        device=device,
        by=by,
        quoted=quoted,
    )
    labels |= asked.labels if asked else NO_LABELS
    return await app.runner.receive(conversation, message, labels, _reminders(app, conversation))


def stop(app: App, conversation: str) -> str:
    """This device's run, or else those of other devices. Gives the run, if there was one."""
    run = app.runner.stop(conversation)
    return run.id if run else devices.stop_elsewhere(app, conversation)


def configure(config: Config, changes: Mapping[str, Any]) -> Settings:
    """Change settings, except where that would have no effect or leave a key in the open."""
    for name, value in changes.items():
        if name in config.fixed:
            raise GillieError(f"{variable(name)} in the environment overrides {name}: unset it first.")
        if name == "api_key" and value and not re.fullmatch(r"\$\{\w+\}", str(value)):
            raise GillieError("A key belongs in the vault, not in the settings: store it with gillie setup.")
    return config.update(changes)


def _attached(app: App, path: str) -> str:
    try:
        file = app.folders.resolve(path)
        if file.is_file() and not app.folders.off_limits(file):
            return app.folders.show(file)
    except (ToolError, OSError):
        pass
    raise GillieError(f"The attachment {path[:200]} is not a file that Gillie may read: attach it again.")


def _reminders(app: App, conversation: str) -> list[Notice]:
    """Words are never a yes, so say that the question still stands."""
    if waiting := [e for e in approvals.waiting(app, conversation) if _holds_up(app, e)]:
        what = "; ".join(approval.asked.action.summary for approval in waiting)
        return [
            Notice(text=f"Still waiting for you to approve or deny: {what}. Your message is read after that.")
        ]
    if app.conversations.paused():
        return [Notice(text=PAUSED)]
    return []


def _holds_up(app: App, approval: Approval) -> bool:
    """A run on another device does not keep this one from reading a message."""
    run = app.conversations.open_run(whole(approval.conversation))
    return not approval.device or bool(run and run.id == whole(approval.run))


def _control(app: App, conversation: str, control: re.Match[str], by: str, key: str) -> str:
    """Once for each key, or a yes that is sent again would go to the next request."""
    with app.journal.db.transaction():
        if key and (known := app.conversations.run_of_message(conversation, key)):
            return known
        run = _obey(app, conversation, control, by)
        if key:
            app.journal.append(
                ControlWord(word=control[1].lower(), key=key), conversation=conversation, run=run
            )
    return run


def _obey(app: App, conversation: str, control: re.Match[str], by: str) -> str:
    word, approval_id, scope = (part and part.lower() for part in control.groups())
    if word == "clear":
        return app.runner.clear(conversation)
    if word == "stop":
        if stopped := stop(app, conversation):
            return stopped
        if run := app.conversations.last_run(conversation):
            return run.id
        raise GillieError("Nothing is running here, so there is nothing to stop.")
    approval, _ = approvals.settle(
        app,
        approval_id or only_approval(app, conversation, word),
        word == "approve",
        Scope(scope or "once"),
        by,
    )
    return whole(approval.run)


def only_approval(app: App, conversation: str, word: str) -> str:
    """The one that /approve or /deny means where it names none."""
    waiting = [approval.asked.id for approval in approvals.waiting(app, conversation)]
    if not waiting:
        raise GillieError("No approval is open in this conversation: there is nothing to answer.")
    if len(waiting) > 1:
        which = f"say which, as in /{word} {waiting[0]}"
        raise GillieError(f"{len(waiting)} approvals are open in this conversation: {which}.")
    return waiting[0]
