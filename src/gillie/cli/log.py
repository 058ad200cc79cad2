"""The journal, read in the terminal."""

import json as json_format
from collections.abc import Iterable
from typing import Annotated

from cyclopts import Parameter, validators

from gillie.app import App
from gillie.cli.terminal import FAILED, JsonFlag, one_line, opened, print_json, tell
from gillie.core import events as kinds
from gillie.core.events import Event
from gillie.desk import views
from gillie.journal.chain import verify as verify_chain

SHOWN = 50


async def log(
    *,
    verify: bool = False,
    run: str = "",
    limit: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=10**12))] = 0,
    json: JsonFlag = False,
) -> int:
    """Show what happened, oldest first.

    Parameters
    ----------
    verify
        Check the hash chain instead, and exit with 1 if it is broken.
    run
        Show just this run.
    limit
        Show the latest so many events. Without it, text has 50 and JSON has all.
    """
    async with opened() as app:
        if verify:
            return _verify(app, json)
        count = limit or (0 if json or run else SHOWN)
        if run:
            events: Iterable[Event] = app.conversations.events(app.conversations.run(run))[-count:]
        else:
            events = app.journal.after(app.journal.head() - count if count else 0)
        (_print_json if json else _print_lines)(app, events)
    return 0


def _verify(app: App, as_json: bool) -> int:
    result = verify_chain(app.journal.db)
    if as_json:
        found = {"ok": not result.fault, "events": result.events, "fault": result.fault}
        print_json([{"type": "verification", "time": views.iso(app, app.journal.now()), **found}])
    elif not result.fault:
        print(f"The chain verifies: {result.events:,} events.")
    if result.fault:
        tell(f"The journal is not intact ({result.fault}): restore the home from a copy.")
    return FAILED if result.fault else 0


def _print_json(app: App, events: Iterable[Event]) -> None:
    """An event at a time, since a journal may be larger than memory."""
    print("[", end="")
    for index, event in enumerate(events):
        print("," * bool(index) + json_format.dumps(views.event(app, event)), end="")
    print("]")


def _print_lines(app: App, events: Iterable[Event]) -> None:
    if not app.journal.head():
        tell("Nothing has happened yet: try gillie ask.")
    for event in events:
        time = views.iso(app, event.time)[:19].replace("T", " ")
        print(f"{time}  {event.type:<19} {one_line(_gist(event), 120)}".rstrip())
        if isinstance(event.payload, kinds.Receipt) and event.payload.authority:
            print(" " * 41 + one_line(event.payload.authority.sentence(), 200))


def _gist(event: Event) -> str:
    match event.payload:
        case None:
            return "(stays on its device, or is erased)" if event.afar else "(no content here)"
        case kinds.RunStarted():
            return event.run
        case kinds.ModelReplied(message=message):
            return " ".join((message.text, *(f"→ {call.name}" for call in message.calls)))
        case kinds.ModelCalled() as called:
            cost = f", ${called.cost:.4f}" if called.cost else ""
            used = f"{called.usage.input} tokens in, {called.usage.output} out{cost}"
            return f"{called.model}: {called.error or used}"
        case (
            kinds.Intent(action=action, verdict=verdict) | kinds.ApprovalAsked(action=action, verdict=verdict)
        ):
            return f"{action.summary} [{verdict.rule}]"
        case kinds.Receipt(outcome=outcome, summary=summary):
            return f"{outcome}: {summary}"
        case kinds.GrantGiven(grant=grant) | kinds.GrantEarned(grant=grant):
            return f"{grant.id} {grant.reach.kind} {grant.reach.target}"
        case payload:
            return " ".join(str(value) for name, value in payload if name in _TELLING and value != "")


_TELLING = ("text", "name", "status", "reason", "id", "answer", "paused")
