"""What of an event goes to other devices. Every envelope does, so that each chain verifies everywhere."""

import json
from collections.abc import Callable

from gillie.core.charters import is_group
from gillie.core.clients import is_client
from gillie.core.records import Json
from gillie.core.sharing import STAYED

WHOLE = frozenset(
    """
    conversation.opened owner.message notice told pause.set approval.settled call.heard
    run.started run.waiting run.woken run.stopping run.ended
    memory.written memory.dropped memory.used memory.dismissed message.imported memory.forgetting
    content.erased
    todo.set routine.set task.set goal.set reminder.rang attention.decided attention.rule
    """.split()  # noqa: SIM905
)
# These go along with a task that is handed over, and otherwise in outline or not at all.
OF_A_TASK = frozenset(
    """
    model.replied call.intent call.detached call.receipt run.briefed context.summarised context.cleared
    context.recalled
    """.split()  # noqa: SIM905
)


def _only(fields: Json, names: str) -> Json:
    return {name: fields[name] for name in names.split() if name in fields}


def _reply(reply: Json) -> Json | None:
    """A call's arguments may be a whole file, and reasoning may quote a result."""
    message = reply["message"]
    if not any(message.get(name) for name in ("calls", "reasoning", "extra", "images")):
        return None
    calls = [_only(call, "id name ref") for call in message.get("calls", ())]
    return reply | {"message": _only(message, "role text model") | {"calls": calls}}


def _receipt(receipt: Json) -> Json:
    kept = "call tool outcome summary changed read seconds question caveat wait final rehearsed authority"
    return _only(receipt, kept) | {"text": STAYED}


# Each gives what may travel, or None where all of it may.
_OUTLINES: dict[str, Callable[[Json], Json | None]] = {
    "model.replied": _reply,
    "call.receipt": _receipt,
    "run.briefed": lambda brief: _only(brief, "text zone typed relayed"),  # its note has what a trigger saw
    "routine.due": lambda due: _only(due, "key beat rehearsal of"),
}


def travels(kind: str, conversation: str) -> bool:
    """In whole or in outline."""
    if kind == "pause.set" and not conversation:  # pausing everything is about one device
        return False
    return (kind in WHOLE or kind in _OUTLINES) and not (is_client(conversation) or is_group(conversation))


def outline(kind: str, body: str) -> str | None:
    """Of an event that travels. None where its whole content does."""
    fields = _OUTLINES[kind](json.loads(body)) if kind in _OUTLINES else None
    return None if fields is None else json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
