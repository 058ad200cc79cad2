"""Commands that move a run on, and wait until it ends or needs the owner."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from itertools import islice
from pathlib import Path
from typing import Annotated

from cyclopts import CycloptsError, Parameter

from gillie.agent.feed import Fault, Piece
from gillie.app import App
from gillie.cli.screen import Screen, card, is_receipt
from gillie.cli.terminal import (
    FAILED,
    WAITING,
    JsonFlag,
    interactive,
    opened,
    print_json,
    read_input,
    tell,
    warn_of_no_daemon,
)
from gillie.core.actions import Scope
from gillie.core.charters import CHAT, whole
from gillie.core.errors import GillieError
from gillie.core.events import MAIN, Event
from gillie.core.records import Json
from gillie.core.work import is_work
from gillie.desk import actions, approvals, devices, views

BY = "terminal"

Conversation = Annotated[str, Parameter(name=("--conversation", "-c"), help="The conversation's name.")]

_FOR_THE_DAEMON = ("remind", "add_routine", "start_task")
_EXITS = {"done": 0, "failed": FAILED, "waiting": WAITING}


async def ask(
    text: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *more: Annotated[str, Parameter(show=False)],
    conversation: Conversation = MAIN,
    attach: tuple[Path, ...] = (),
    audio: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    json: JsonFlag = False,
) -> int:
    """Ask for something. The exit status is 0 when done, 3 when waiting for you, and 1 when failed.

    Parameters
    ----------
    text
        What you want, or - to read it from standard input.
    attach
        A file to go with it.
    audio
        A recording of what you want. Its words count as your own, and come after any text.
    """
    if text is None and not audio:
        raise CycloptsError(msg="Say what you want, as TEXT or with --audio FILE.")
    typed = read_input(4 * actions.LONGEST_MESSAGE + 4) if text == "-" else " ".join((text or "", *more))
    files = [str(path.absolute()) for path in attach]

    async def begin(app: App) -> str:
        words = typed
        if audio:
            from gillie.cli.voice import heard

            tell(f"Heard: {(spoken := await heard(app, audio))}")
            words = f"{typed}\n\n{spoken}".lstrip()
        return await actions.say(app, app.conversations.open(conversation), words, BY, files)

    return await command(begin, json)


async def approve(
    id: str,  # noqa: A002
    /,
    *,
    scope: Scope = Scope.ONCE,
    hours: float | None = None,
    json: JsonFlag = False,
) -> int:
    """Say yes to a request, and carry on.

    Parameters
    ----------
    id
        As gillie approvals lists it.
    scope
        How far the yes reaches.
    hours
        When a lasting yes expires.
    """

    async def say_yes(app: App) -> str:
        approval, got = approvals.settle(app, id, True, scope, BY, hours)
        if got != scope:
            tell("That can be allowed only once, so this yes does not last.")
        return whole(approval.run)

    return await command(say_yes, json)


async def deny(id: str, /, *, json: JsonFlag = False) -> int:  # noqa: A002
    """Say no to a request, and carry on.

    Parameters
    ----------
    id
        As gillie approvals lists it.
    """

    async def say_no(app: App) -> str:
        return whole(approvals.settle(app, id, False, by=BY)[0].run)

    return await command(say_no, json)


async def stop(*, conversation: Conversation = MAIN, json: JsonFlag = False) -> int:
    """Stop a conversation's run at once, and withdraw what it asked for."""
    async with opened() as app:
        after = app.journal.head()
        run = actions.stop(app, app.conversations.named(conversation))
        if run and not app.conversations.run(run).here:
            _nothing("It runs on another device, which is told to stop.", json)
        elif run:
            await _see_through(app, run, after, json)
        else:
            _nothing("Nothing is running in that conversation.", json)
            if not json and app.home.has_daemon():
                tell("To end the daemon itself: Ctrl-C where it runs, or gillie service uninstall.")
    return 0


async def resume(*, conversation: Conversation = "", json: JsonFlag = False) -> int:
    """Carry on every run that a crash cut off. If the latest run found no model to answer, try it again."""
    async with opened() as app:
        app.sentinel.approvals.expire()
        only = app.conversations.named(conversation) if conversation else None
        chats = (
            run for run in app.conversations.runs(only, limit=200) if app.conversations.charter(run) is CHAT
        )
        for latest in islice(chats, 1):
            app.runner.retry(latest.conversation)
        app.work.catch_up()
        runs = [
            run
            for run in app.conversations.open_runs()
            if only in (None, run.conversation) and run.id == whole(run.id)
        ]
        if not runs:
            _nothing("There is nothing to carry on.", json)
            return 0
        outcomes = [await follow(app, run.id, app.journal.head(), json) for run in runs]
        worst = max(
            reversed(outcomes), key=lambda outcome: ("done", "waiting", "failed").index(outcome["status"])
        )
        if json:
            print_json(worst | {"runs": outcomes})
        return _EXITS[worst["status"]]


def _nothing(sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(views.nothing())
    else:
        tell(sentence)


async def command(begin: Callable[[App], Awaitable[str]], as_json: bool) -> int:
    async with opened() as app:
        after = app.journal.head()
        return await _see_through(app, await begin(app), after, as_json)


async def _see_through(app: App, run: str, after: int, as_json: bool) -> int:
    if not app.conversations.find_run(run):
        _nothing("Your answer goes to that device.", as_json)
        return 0
    outcome = await follow(app, run, after, as_json)
    if as_json:
        print_json(outcome)
    if outcome["receipts"]:  # there may never be a daemon to do it
        app.undo.tidy()
    if any(each["tool"] in _FOR_THE_DAEMON and each["outcome"] == "verified" for each in outcome["receipts"]):
        warn_of_no_daemon(app)
    return _EXITS[outcome["status"]]


async def follow(app: App, run: str, after: int, as_json: bool, *, words: bool = True) -> Json:
    """In a terminal, approvals are asked on the spot. Elsewhere the run is left waiting."""
    conversation = app.conversations.run(run).conversation
    while True:
        screen = Screen(stream=interactive()) if words else Screen(stream=False, write=lambda text: None)
        await _advance(app, run, after, None if as_json else screen)
        if is_work(conversation):  # a task has a run for each step
            run = app.conversations.runs(conversation, limit=1)[0].id
        outcome, after = views.outcome(app, run), app.journal.head()
        if as_json:
            if outcome["error"]:
                tell(outcome["error"])
            return outcome
        if not (outcome["approvals"] and interactive() and await _put_to_owner(app, outcome["approvals"][0])):
            _say_what_next(outcome, app.conversations.paused(), chat=not is_work(conversation))
            return outcome


async def _advance(app: App, run: str, after: int, screen: Screen | None) -> None:
    conversation = app.conversations.run(run).conversation
    try:
        if not app.conversations.run(run).here:
            async with devices.connected(app):
                await devices.look_on(app, run)
        await _move_on(app, conversation, run, after, screen)
        if devices.is_awaiting(app, conversation):
            async with devices.connected(app):
                while devices.is_awaiting(app, conversation):
                    after = app.journal.head()
                    await devices.wait_for_word(app, conversation)
                    await _move_on(app, conversation, run, after, screen)
    except asyncio.CancelledError:  # Ctrl-C
        app.runner.stop(conversation)
        await app.runner.advance(conversation)
        tell("\nStopped before it was finished.")
        raise


async def _move_on(app: App, conversation: str, run: str, after: int, screen: Screen | None) -> None:
    await (_watch(app, conversation, run, after, screen) if screen else app.runner.advance(conversation))


async def _watch(app: App, conversation: str, run: str, after: int, screen: Screen) -> None:
    work = app.runner.start(conversation)
    async with contextlib.aclosing(app.runner.feed.follow(after)) as items:
        async for item in items:
            if isinstance(item, Fault):
                raise GillieError(item.text)
            if item and _belongs(item, conversation, run):
                screen.show(item)
            elif item is None and work.done():
                work.result()
                return


def _belongs(item: Event | Piece, conversation: str, run: str) -> bool:
    if item.conversation == conversation:
        return item.run == run or (is_work(conversation) and bool(item.run))
    return whole(item.conversation) == conversation and is_receipt(item)


async def _put_to_owner(app: App, approval: Json) -> bool:
    """False if the owner leaves it for later."""
    from prompt_toolkit import PromptSession

    print(card(approval))
    scopes = {"y": Scope.ONCE} | ({"c": Scope.CONVERSATION, "a": Scope.ALWAYS} if approval["reach"] else {})
    here = approval["post"] if approval["post"] in ("routine", "task") else "conversation"
    choices = f"y once, c this {here}, a always" if approval["reach"] else "y yes"
    try:
        typed: str = await PromptSession().prompt_async(f"Allow? ({choices}, n no, Enter later) ")
    except (EOFError, KeyboardInterrupt):
        return False
    word = typed.strip().lower()
    choice = word[:1] if word in ("yes", "no", "always", "conversation") else word
    if choice not in (*scopes, "n"):
        return False
    approvals.settle(app, approval["id"], choice != "n", scopes.get(choice, Scope.ONCE), BY)
    return True


def _say_what_next(outcome: Json, paused: bool, *, chat: bool) -> None:
    for approval in outcome["approvals"]:
        if not interactive():
            tell(card(approval))
        tell(f"  Answer with: gillie approve {approval['id']}, or gillie deny {approval['id']}")
    if outcome["question"] and chat:
        tell("Answer with gillie ask, in the same conversation.")
    elif paused and outcome["status"] == "waiting" and actions.PAUSED not in outcome["notices"]:
        tell(actions.PAUSED)
