"""Asking the policy what it would say, granting in advance, and seeing who received what."""

from collections.abc import Sequence
from dataclasses import replace

from gillie.agent.thread import Thread
from gillie.app import App
from gillie.core.actions import Kind, Scope
from gillie.core.clients import is_device
from gillie.core.errors import GillieError, NotFound, ToolError
from gillie.core.events import Event, Payload
from gillie.core.gate import Scene
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.messages import ToolCall
from gillie.core.records import Json, new_id
from gillie.desk import views
from gillie.sentinel import grants, origins, recipients
from gillie.sentinel.approvals import check_hours


def explain(app: App, tool: str, arguments: Json, labels: Labels = NO_LABELS, conversation: str = "") -> Json:
    """The verdict that a call would get as the next one of a conversation, or of a new one."""
    scene = _scene(app, conversation)
    call = ToolCall(id="explain", name=tool, arguments=arguments, ref=new_id())
    try:
        case = app.sentinel.judge.case(call, replace(scene, labels=scene.labels | labels))
    except ToolError as error:
        raise GillieError(str(error)) from None
    action, verdict = case.action, case.verdict
    return verdict.model_dump(mode="json", include={"decision", "rule", "reason", "policy"}) | {
        "summary": action.summary,
        "warnings": list(action.warnings),
        "origins": origins.sentences(action),
        "reach": [grants.describe(reach) for reach in verdict.reach],
        "would_grant": [reach.model_dump(mode="json", exclude={"local"}) for reach in verdict.reach],
        "effects": [effect.model_dump(mode="json") for effect in action.effects],
    }


def _scene(app: App, conversation: str) -> Scene:
    found = [key for key, name in app.conversations.names().items() if conversation in (key, name)]
    if conversation and not found:
        raise NotFound(f"There is no conversation called {conversation}: gillie conversations lists them.")
    key = found[0] if conversation else new_id()
    if conversation and (thread := Thread(app.journal, key)).turns:
        return thread.scene(_record_nothing)
    return Scene(
        key, "", "", NO_LABELS, typed=(), untrusted=(), links=(), steered=False, record=_record_nothing
    )


def _record_nothing(
    payload: Payload, labels: Labels = NO_LABELS, sources: Sequence[str] = (), durable: bool = True
) -> Event:
    raise RuntimeError("Judging a call must record nothing.")


def grant(app: App, kind: Kind, target: str, hours: float | None = None) -> Json:
    """For good, or for some hours. A relative folder starts in the workspace."""
    check_hours(hours, "A grant")
    reach = grants.reach_for(kind, target, app.folders)
    expires = app.journal.now() + hours * 3600 if hours else None
    return views.grant(app, app.sentinel.grants.give(reach, Scope.ALWAYS, "", expires))


def received(app: App, limit: int = recipients.SHOWN) -> list[Json]:
    return [
        each.party._asdict()
        | ({"kind": "device"} if _is_device(app, each) else {})
        | {
            "requests": each.requests,
            "labels": each.labels,
            "secrets": each.secrets,
            "last": views.iso(app, each.last),
            "runs": each.runs,
        }
        for each in recipients.latest(app.journal, limit)
    ]


def _is_device(app: App, each: recipients.Recipient) -> bool:
    run = app.conversations.find_run(each.runs[0]) if each.party.kind == "client" and each.runs else None
    return bool(run and is_device(run.conversation))
