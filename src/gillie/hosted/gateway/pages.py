"""The pages of one home."""

from collections.abc import AsyncIterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from starlette.responses import Response, StreamingResponse

from gillie.core.authority import PERSON
from gillie.core.errors import GillieError, StorageError
from gillie.core.records import Json, new_id
from gillie.desk.devices import qr_code
from gillie.hosted.gateway import reports
from gillie.hosted.gateway.people import BUDGET
from gillie.hosted.gateway.visits import Routes, Turned, Visit
from gillie.hosted.homes import Unanswered
from gillie.server.routing import number, respond

SHOWN_DAYS = 30

_HOME = "/homes/{home}"
_MEDIA = {"csv": "text/csv", "jsonl": "application/jsonl"}

routes = Routes()


@routes.add("GET", _HOME, "member")
async def chat(visit: Visit) -> Response:
    seen = await _read(visit, "look")
    entries = sorted([*seen["runs"], *seen["told"]], key=lambda each: each["position"])
    role = visit.gateway.roles.listed(visit.place.home) if visit.place.role else []
    return visit.page("chat", seen=seen, entries=entries, key=new_id(), role=next(iter(role), None))


@routes.add("GET", f"{_HOME}/version", "member")
async def version(visit: Visit) -> Response:
    """What an open page watches. It comes from the database, so a sleeping home sleeps on."""
    return respond({"version": visit.gateway.homes.version(visit.place.home)})


@routes.add("POST", f"{_HOME}/messages", "member")
async def say(visit: Visit) -> Response:
    text = visit.form.get("text", "").replace("\r\n", "\n")
    # In a role, "/approve always" would be a yes that outlasts its approver, and names nobody.
    literal = bool(visit.place.role) and text.strip().lower() not in ("/stop", "/clear")
    await _ask(
        visit, "say", text=text, by=PERSON + visit.person, key=visit.form.get("key", ""), literal=literal
    )
    return visit.go("#end")


@routes.add("POST", f"{_HOME}/answers", "member")
async def answer(visit: Visit) -> Response:
    if (given := visit.form.get("answer")) not in ("approve", "deny"):
        raise Turned(400, "stale_form")
    approval = visit.form.get("approval", "")[:40]
    try:
        await _ask(visit, "answer", approval=approval, approved=given == "approve", by=PERSON + visit.person)
    except GillieError as error:
        if isinstance(error, Turned | StorageError) or "approval" not in str(error).lower():
            raise
        raise Turned(409, "answered") from None
    return visit.go("#end")


@routes.add("GET", f"{_HOME}/tasks", "member")
async def tasks(visit: Visit) -> Response:
    return visit.page("tasks", **await _read(visit, "agenda"))


@routes.add("POST", f"{_HOME}/tasks", "member")
async def steer(visit: Visit) -> Response:
    task = visit.form.get("task", "")[:40]
    if visit.form.get("cancel"):
        await _ask(visit, "cancel", task=task)
    else:
        await _ask(visit, "steer", task=task, text=visit.form.get("text", ""), by=PERSON + visit.person)
    return visit.go("/tasks")


@routes.add("GET", f"{_HOME}/spending", "member")
async def spending(visit: Visit) -> Response:
    homes, home = visit.gateway.homes, visit.place.home
    since = datetime.now(UTC).date() - timedelta(days=SHOWN_DAYS - 1)
    rows = [row async for page in reports.usage(homes, home, since) for row in page]
    spent, budget = reports.spent_today(homes, home), homes.settings(home)[BUDGET]
    return visit.page("spending", rows=rows[::-1], spent=spent, budget=budget)


@routes.add("GET", f"{_HOME}/usage.{{format}}", "member")
async def export_usage(visit: Visit) -> Response:
    return await _file(visit, "usage", reports.usage(visit.gateway.homes, visit.place.home), reports.USAGE)


@routes.add("GET", f"{_HOME}/audit", "member")
async def audit(visit: Visit) -> Response:
    before = number(visit.request.query_params.get("before"), 0) or 1 << 62
    return visit.page("audit", **await _read(visit, "audit", before=before))


@routes.add("GET", f"{_HOME}/audit.{{format}}", "member")
async def export_audit(visit: Visit) -> Response:
    return await _file(visit, "audit", reports.audit(visit.gateway.homes, visit.place.home), reports.AUDIT)


@routes.add("GET", f"{_HOME}/devices", "owner")
async def devices(visit: Visit) -> Response:
    seen = await _read(visit, "look")
    return visit.page("devices", devices=seen["devices"], relay=seen["relay"])


@routes.add("POST", f"{_HOME}/join", "owner")
async def join(visit: Visit) -> Response:
    await _ask(visit, "join", code=visit.form.get("code", "")[:2_000])
    return visit.go("/devices")


@routes.add("POST", f"{_HOME}/found", "owner")
async def found(visit: Visit) -> Response:
    await _ask(visit, "found")
    return visit.go("/devices")


@routes.add("POST", f"{_HOME}/invitations", "owner")
async def invite(visit: Visit) -> Response:
    if (kind := visit.form.get("kind")) not in ("computer", "phone", "hands"):
        raise Turned(400, "stale_form")
    made = await _read(visit, "invite", kind=kind)
    rows = qr_code(made["code"])
    dark = (
        f"M{x} {y}h1v1h-1z" for y, row in enumerate(rows, 4) for x, bit in enumerate(row, 4) if bit == "1"
    )
    return visit.page("code", kind=kind, qr="".join(dark), size=len(rows) + 8, **made)


@routes.add("GET", f"{_HOME}/settings", "owner")
async def settings(visit: Visit) -> Response:
    zone = visit.gateway.homes.settings(visit.place.home).get("timezone", "")
    return visit.page("settings", zone=zone, zones=_zones(), saved="saved" in visit.request.query_params)


@routes.add("POST", f"{_HOME}/zone", "owner")
async def set_zone(visit: Visit) -> Response:
    if (zone := visit.form.get("zone")) not in _zones():
        raise Turned(400, "no_zone")
    visit.gateway.homes.configure(visit.place.home, {"timezone": zone})
    return visit.go("/settings?saved")


@routes.add("POST", f"{_HOME}/erase", "owner")
async def erase(visit: Visit) -> Response:
    if visit.form.get("name", "").strip().lower() != visit.person:
        raise Turned(400, "not_erased")
    visit.gateway.homes.erase(visit.place.home)
    return visit.page("erased", place=None)


async def _read(visit: Visit, what: str, **fields: Any) -> Json:
    return await visit.gateway.homes.read(visit.place.home, what, **fields)


async def _ask(visit: Visit, what: str, **fields: Any) -> Json:
    try:
        return await visit.gateway.homes.ask(visit.place.home, what, **fields)
    except Unanswered:
        visit.form = {}
        raise Turned(202, "kept") from None


async def _file(
    visit: Visit, name: str, pages: AsyncIterator[list[Json]], columns: Sequence[str]
) -> Response:
    """A fault in the first page gets a page that says so. A later one breaks the download off."""
    if (form := visit.request.path_params["format"]) not in _MEDIA:
        raise Turned(404, "no_page")
    pieces = reports.written(pages, columns, form)
    first = await anext(pieces)

    async def whole() -> AsyncIterator[str]:
        yield first
        async for piece in pieces:
            yield piece

    headers = {"Content-Disposition": f'attachment; filename="gillie-{name}.{form}"'}
    return StreamingResponse(whole(), media_type=_MEDIA[form], headers=headers)


@cache
def _zones() -> list[str]:
    return sorted(each for each in available_timezones() if "/" in each or each == "UTC")
