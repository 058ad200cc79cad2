"""The JSON shapes that users script against."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from gillie.agent import clients
from gillie.agent.conversations import Run
from gillie.app import App
from gillie.core.actions import Grant
from gillie.core.charters import whole
from gillie.core.clients import is_client, is_device
from gillie.core.events import (
    Briefed,
    CallHeard,
    Event,
    FilesChanged,
    FilesRestored,
    ModelCalled,
    ModelReplied,
    Notice,
    OwnerMessage,
    Receipt,
    RunEnded,
)
from gillie.core.messages import Request
from gillie.core.records import Json
from gillie.core.settings import Settings
from gillie.core.work import is_work
from gillie.desk import approvals
from gillie.desk.secrets import KEPT_ELSEWHERE
from gillie.devices.tables import is_awaited
from gillie.sentinel import grants, origins
from gillie.sentinel.approvals import Approval

LONGEST_RESULT = 4_000


def iso(app: App, time: float) -> str:
    return _iso(time, app.zone())


def _iso(time: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(time, zone).isoformat(timespec="milliseconds")


def event(app: App, each: Event) -> Json:
    return {
        "position": each.position,
        "id": each.id,
        "type": each.type,
        "time": iso(app, each.time),
        "conversation": each.conversation,
        "run": each.run,
        "labels": sorted(each.labels),
        "device": home(app, each.device) if each.afar else "",
        "data": _data(each),
    } | ({"withheld": True} if _is_withheld(app, each) else {})


def _is_withheld(app: App, each: Event) -> bool:
    """Its content stayed on another device, and so is neither here nor forgotten."""
    query = "SELECT state = 'withheld' FROM contents WHERE position = ?"
    return each.afar and each.payload is None and bool(app.journal.db.value(query, (each.position,)))


def home(app: App, journal: str) -> str:
    """The name of another device, by its journal's id."""
    return app.devices.handing.name_of(journal)


def _data(each: Event) -> Json | None:
    match each.payload:
        case None:
            return None
        case Receipt(text=text, images=images) as receipt:
            rest = receipt.model_dump(mode="json", exclude={"text", "images", "picture", "sight"})
            counts = {"length": len(text), "images": len(images), "picture": receipt.picture is not None}
            return rest | {"text": text[:LONGEST_RESULT], **counts}
        case ModelReplied() as reply:
            return reply.model_dump(
                mode="json", exclude={"message": {"extra": True, "calls": {"__all__": {"extra"}}}}
            )
        case FilesChanged() | FilesRestored() as part:
            return {"snapshot": part.snapshot, "changes": len(part.changes)}
        case payload:
            return payload.model_dump(mode="json")


def approval(app: App, each: Approval) -> Json:
    action, verdict = each.asked.action, each.asked.verdict
    return {
        "id": each.asked.id,
        "summary": action.summary,
        "tool": action.tool,
        "conversation": each.conversation,
        "run": each.run,
        "post": each.asked.post,
        "for": each.caller or _work_name(app, each.conversation),
        "device": each.device,
        "caller": _caller(app, each),
        "shown_in": _shown_in(app, each),
        "reason": verdict.reason,
        "warnings": list(action.warnings),
        "origins": origins.sentences(action),
        "preview": action.preview,
        "reach": [grants.describe(reach) for reach in verdict.reach],
        "expires": iso(app, each.asked.expires),
    }


def _caller(app: App, each: Approval) -> str:
    """The device whose call it is, if any. From afar, such a call comes under the caller's conversation."""
    if is_client(each.conversation) and not is_device(each.conversation):
        return ""
    return each.caller or (_work_name(app, each.conversation) if is_device(each.conversation) else "")


def _shown_in(app: App, each: Approval) -> Json | None:
    """The conversation and the run that wait for it, unless this device knows no such conversation."""
    behalf = None if each.device else clients.behalf(app.journal, each.conversation)
    conversation, run = map(whole, behalf or (each.conversation, each.run))
    known = not is_client(conversation) and app.conversations.find(conversation)
    return {"conversation": conversation, "run": run} if known else None


def grant(app: App, each: Grant) -> Json:
    standing = app.sentinel.grants.standing(each.id)
    return {
        "id": each.id,
        "summary": grants.summary(each),
        "kind": each.reach.kind,
        "target": each.reach.target,
        "identity": each.reach.identity,
        "scope": each.scope,
        "conversation": each.conversation,
        "for": _work_name(app, each.conversation),
        "expires": iso(app, each.expires) if each.expires else None,
        "earned": each.terms and each.terms.model_dump(mode="json"),
        "suspended": iso(app, standing.suspended.time) if standing and standing.suspended else None,
    }


def conversations(app: App, limit: int | None = None) -> list[Json]:
    """The main one, then the others by their last use. One with an open run is there beyond the limit."""
    zone = app.zone()
    return [
        {
            "id": key,
            "name": name,
            "status": _status(app, last) if last else "",
            "elsewhere": bool(last and not last.here),
            "updated": last and _iso(last.started, zone),
        }
        for key, name, last in app.conversations.latest(limit)
    ]


def run(app: App, each: Run, events: Sequence[Event]) -> Json:
    calls = [e.payload for e in events if isinstance(e.payload, ModelCalled)]
    costs = [call.cost for call in calls if call.cost is not None]
    return {
        "id": each.id,
        "position": each.position,
        "conversation": each.conversation,
        "request": next(
            (e.payload.text[:500] for e in events if isinstance(e.payload, OwnerMessage | Briefed)), ""
        ),
        "for": _work_name(app, each.conversation),
        "status": _status(app, each),
        "started": iso(app, each.started),
        "seconds": round(events[-1].time - each.started, 3),
        "tokens": sum(call.usage.input + call.usage.output for call in calls),
        "cost": sum(costs) if costs else None,
        "device": "" if each.here else home(app, events[0].device),
        "undo": app.undo.state(each.id),
        "receipts": _receipts(events),
    }


def outcome(app: App, run_id: str) -> Json:
    """How a run stands, for a caller that waited for it. A paused run waits and a stopped one failed."""
    each = app.conversations.run(run_id)
    events = app.conversations.events(each)
    ended = events[-1].payload if isinstance(events[-1].payload, RunEnded) else None
    question = _question(events) if each.status == "waiting" else None
    return {
        "status": {"running": "waiting", "stopped": "failed"}.get(each.status, each.status),
        "run": each.id,
        "reply": question["text"] if question else _reply(events),
        "approvals": [
            approval(app, a)
            for a in approvals.waiting(app, each.conversation)
            if each.id in (a.run, whole(a.run))
        ],
        "receipts": _receipts(
            app.conversations.all_events(each) if app.conversations.parts(each.id) else events
        ),
        "question": question,
        "notices": [e.payload.text for e in events if isinstance(e.payload, Notice)],
        "error": ended.reason if ended else "",
    }


def nothing(error: str = "") -> Json:
    """The shape of `outcome` where there is no run."""
    empty: Json = {"run": "", "reply": "", "approvals": [], "receipts": [], "question": None, "notices": []}
    return {"status": "failed" if error else "done", **empty, "error": error}


def prompt(request: Request) -> Json:
    return {
        "system": request.system,
        "tools": [spec.name for spec in request.tools],
        "messages": [
            {
                "role": message.role,
                "text": message.content,
                "calls": [{"name": call.name, "arguments": call.arguments} for call in message.calls],
                "images": len(message.images),
            }
            for message in request.messages
        ],
    }


def settings(current: Settings) -> Json:
    return current.model_dump(mode="json", exclude={"api_key"})


def secrets(app: App) -> list[Json]:
    lent = app.vault.stand_ins()
    own = {name: each for name, each in app.vault.all().items() if not name.startswith(tuple(KEPT_ELSEWHERE))}
    return [{"name": name, "host": each.host, "lent": name in lent} for name, each in own.items()]


def _status(app: App, each: Run) -> str:
    """A run that waits only for its sub-agents, or for another device, does not wait for the owner."""
    parts = app.conversations.parts(each.id) if each.status == "waiting" else []
    if not (awaits_device(app, each) or any(not part.reported for part in parts)):
        return each.status
    events = app.conversations.events(each)
    heard = [e.payload.state for e in events if isinstance(e.payload, CallHeard)]
    asks = heard[-1:] == ["waiting"] or any(whole(e.run) == whole(each.id) for e in approvals.waiting(app))
    return each.status if asks or _question(events) else "running"


def awaits_device(app: App, run: Run) -> bool:
    """Of another device's run, only its events tell: it has an alarm, and a call that has no receipt."""
    if run.status != "waiting":
        return False
    if run.here:
        return is_awaited(app.journal, run.conversation)
    payloads = [each.payload for each in app.conversations.events(run)] if run.alarm is not None else []
    calls = {call.ref for each in payloads if isinstance(each, ModelReplied) for call in each.message.calls}
    return bool(calls - {each.call for each in payloads if isinstance(each, Receipt)})


def _work_name(app: App, conversation: str) -> str:
    if is_client(conversation):
        return clients.name_of(app.journal, conversation)
    return app.work.name_of(whole(conversation)) if is_work(conversation) else ""


def _receipts(events: Sequence[Event]) -> list[Json]:
    receipts = (e.payload for e in events if isinstance(e.payload, Receipt))
    return [
        {"tool": each.tool, "outcome": each.outcome, "summary": each.summary}
        | (each.authority.model_dump() if each.authority else {})
        | ({"asked": True} if each.question else {})
        for each in receipts
    ]


def _reply(events: Sequence[Event]) -> str:
    return next((e.payload.message.text for e in reversed(events) if isinstance(e.payload, ModelReplied)), "")


def _question(events: Sequence[Event]) -> Json | None:
    for each in reversed(events):
        if isinstance(each.payload, ModelReplied | OwnerMessage):
            break
        if isinstance(each.payload, Receipt) and (question := each.payload.question):
            return {"id": each.payload.call, "text": question.text, "choices": list(question.choices)}
    return None
