"""The routes behind the Library's memory pages."""

from typing import Any, Literal

from pydantic import StrictBool
from starlette.requests import Request

from gillie.app import App
from gillie.core.records import Record
from gillie.desk import memory as desk
from gillie.memory import history, tidying, wording
from gillie.server.routing import Routes, body, number

routes = Routes()


class Text(Record):
    text: str


class NewFact(Text):
    note: str = ""
    about: str = ""
    replaces: str = ""
    person: str | None = None
    project: str | None = None


class Chosen(Record):
    ids: tuple[str, ...]


class Judgement(Record):
    answer: Literal["accept", "other", "dismiss"]


class Forget(Record):
    id: str = ""
    conversation: str = ""
    preview: StrictBool = False


class Name(Record):
    name: str


@routes.add("GET", "/api/memory/search")
async def search(app: App, request: Request) -> Any:
    query = request.query_params
    return await desk.search(app, query.get("q", ""), number(query.get("limit"), 10))


@routes.add("GET", "/api/memory/notes")
async def notes(app: App, request: Request) -> Any:
    return desk.notes(app, recent=bool(request.query_params.get("recent")))


@routes.add("GET", "/api/memory/notes/{note:path}")
async def note(app: App, request: Request) -> Any:
    return desk.note(app, request.path_params["note"])


@routes.add("PUT", "/api/memory/notes/{note:path}")
async def save_note(app: App, request: Request) -> Any:
    app.memory.notes.save(request.path_params["note"], (await body(request, Text)).text, "app")
    return desk.note(app, request.path_params["note"])


@routes.add("POST", "/api/memory/facts")
async def add_fact(app: App, request: Request) -> Any:
    new = await body(request, NewFact)
    for folder, name in ((wording.PEOPLE, new.person), (wording.PROJECTS, new.project)):
        if name is not None:
            return desk.introduce(app, folder, name, new.text, "app")
    return desk.add(app, new.text, "app", new.note, new.about, new.replaces)


@routes.add("GET", "/api/memory/facts/{id}")
async def why(app: App, request: Request) -> Any:
    return desk.why(app, request.path_params["id"])


@routes.add("PATCH", "/api/memory/facts/{id}")
async def edit_fact(app: App, request: Request) -> Any:
    text = (await body(request, Text)).text
    return desk.fact(app, app.memory.facts.edit(request.path_params["id"], text, "app"))


@routes.add("DELETE", "/api/memory/facts/{id}")
async def remove_fact(app: App, request: Request) -> Any:
    return {"change": app.memory.facts.remove(request.path_params["id"], "app")}


@routes.add("POST", "/api/memory/confirm")
async def confirm(app: App, request: Request) -> Any:
    lines = app.memory.facts.confirm((await body(request, Chosen)).ids, "app")
    return [desk.fact(app, line) for line in lines]


@routes.add("GET", "/api/memory/history")
async def changes(app: App, request: Request) -> Any:
    query = request.query_params
    before, limit = number(query.get("before"), 1 << 62), number(query.get("limit"), 50, most=200)
    return desk.changes(app, query.get("note", ""), before, limit)


@routes.add("POST", "/api/memory/history/{id}/undo")
async def undo_change(app: App, request: Request) -> Any:
    return {"change": history.undo(app.memory, request.path_params["id"])}


@routes.add("GET", "/api/memory/review")
async def review(app: App, request: Request) -> Any:
    return desk.review(app, number(request.query_params.get("limit"), desk.MOST_REVIEWED))


@routes.add("POST", "/api/memory/review/{id}")
async def judge(app: App, request: Request) -> Any:
    answer, proposal = (await body(request, Judgement)).answer, request.path_params["id"]
    if answer == "dismiss":
        tidying.dismiss(app.memory, proposal)
    else:
        tidying.accept(app.memory, proposal, other=answer == "other")
    return desk.review(app)


@routes.add("POST", "/api/memory/forget")
async def forget(app: App, request: Request) -> Any:
    given = await body(request, Forget)
    return desk.forget(app, given.id, given.conversation, preview=given.preview)


@routes.add("PUT", "/api/name")
async def rename(app: App, request: Request) -> Any:
    app.memory.facts.rename((await body(request, Name)).name, "app")
    return {"name": app.memory.facts.name()}
