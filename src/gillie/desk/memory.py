"""Memory as the terminal and the app show it."""

from gillie.app import App
from gillie.core.errors import GillieError, TooLarge
from gillie.core.events import Event
from gillie.core.records import Json, well_formed
from gillie.desk.views import iso
from gillie.memory import history, markdown, tidying, wording, work_traces
from gillie.memory.events import ForgetAsked, MessageImported, Via
from gillie.memory.facts import Draft
from gillie.memory.forgetting import Forgetting
from gillie.memory.glances import RECENT_DAYS
from gillie.memory.lines import Line
from gillie.memory.placing import place
from gillie.memory.search.finding import Hit
from gillie.memory.search.tables import text_of
from gillie.memory.service import Memory
from gillie.text.terms import terms

MOST_RESULTS = 1_000
LONGEST_QUERY = 2_000
MOST_REVIEWED = 200


def fact(app: App, line: Line) -> Json:
    said, until = line.said, wording.until(line.text)
    return {
        "id": line.id,
        "text": line.text,
        "note": line.note,
        "fact": said.fact,
        "author": said.author,
        "by": said.by,
        "time": iso(app, said.noted),
        "confidence": said.confidence,
        "source": said.source,
        "confirmed": said.confirmed,
        "unconfirmed": line.unconfirmed,
        "labels": sorted(line.labels),
        "scope": wording.scope(line.text),
        "until": until and until.isoformat(),
    }


def add(app: App, text: str, via: Via, note: str = "", about: str = "", replaces: str = "") -> Json:
    memory, text = app.memory, app.memory.facts.checked(text)
    memory.notes.glance()
    today = memory.today()
    old = memory.lines.get(replaces) if replaces else None
    note, title = (note, "") if note else place(memory.lines, text, about, today, old)
    added = memory.facts.add(Draft(text, note, title, replaces=replaces), via)
    return fact(app, added.line) | {"outcome": added.outcome}


def introduce(app: App, folder: str, name: str, text: str, via: Via) -> Json:
    """A fact about a person or a project. Unlike `about`, the name is never taken for a topic."""
    if not any(map(str.isalnum, name)) or len(name) > wording.LONGEST_NAME:
        raise GillieError(f"A name has 1 to {wording.LONGEST_NAME} letters or digits: choose another.")
    added = app.memory.facts.add(Draft(text, wording.note_for(folder, name), wording.one_fact(name)), via)
    return fact(app, added.line) | {"outcome": added.outcome}


async def search(app: App, query: str, limit: int) -> list[Json]:
    if len(query) > LONGEST_QUERY:
        raise TooLarge(f"A query has up to {LONGEST_QUERY:,} characters: use fewer words.")
    if not 0 < limit <= MOST_RESULTS:
        raise GillieError(f"The limit is a number from 1 to {MOST_RESULTS:,}: choose another.")
    hits, asked = await app.memory.find(well_formed(query), limit), set(terms(query))
    matching = [any(term.startswith(tuple(asked)) for term in terms(hit.text[:4_000])) for hit in hits]
    # Such as the answer to a question that matches. Unmarked, it would look like a mistake.
    return [
        _hit(app, hit) | {"related": any(matching) and not own}
        for hit, own in zip(hits, matching, strict=True)
    ]


def _hit(app: App, hit: Hit) -> Json:
    if hit.line:
        return fact(app, hit.line) | {"kind": "fact"}
    own = {"id": hit.id, "text": hit.text, "speaker": hit.speaker, "time": iso(app, hit.time)}
    return own | _whereabouts(app, hit.event) | {"kind": "message"}


def _whereabouts(app: App, event: Event) -> Json:
    imported = event.payload if isinstance(event.payload, MessageImported) else None
    return {
        "event": event.id,
        "conversation": event.conversation,
        "title": imported.title if imported else app.conversations.name(event.conversation),
        "run": event.run,
        "origin": imported.origin if imported else "",
        "labels": sorted(event.labels),
    }


def notes(app: App, *, recent: bool = False) -> list[Json]:
    """With `recent`, the diary has only its latest days, and any that cannot be read."""
    memory = app.memory
    memory.notes.glance()
    if recent:
        return memory.digests.of("notes", lambda: _recent_notes(memory), key=dict(memory.notes.faults))
    return _listed(memory, {name: _summary(memory, name) for name in memory.lines.notes()})


def _recent_notes(memory: Memory) -> list[Json]:
    names = [*wording.TITLES, *memory.lines.notes_outside_diary(), *memory.lines.last_days(RECENT_DAYS)]
    return _listed(memory, memory.digests.of_each("notes", names, lambda name: _summary(memory, name)))


def _summary(memory: Memory, name: str) -> Json:
    return {
        "note": name,
        "title": memory.lines.title(name),
        "facts": memory.lines.facts_in(name),
        "fault": "",
    }


def _listed(memory: Memory, shown: dict[str, Json]) -> list[Json]:
    for name, (_, fault) in memory.notes.faults.items():
        shown[name] = _summary(memory, name) | {"fault": fault}
    return [shown[name] for name in (*wording.TITLES, *sorted(shown.keys() - wording.TITLES.keys()))]


def note(app: App, name: str) -> Json:
    memory = app.memory
    memory.notes.glance(memory.notes.named(name))
    name = memory.notes.named(name)
    # The app asks again for the note that is open: to edit it as text, or on coming back from a fact.
    shown = memory.digests.of("note", lambda: _note(app, name), key=(name, app.zone()))
    return shown | {
        "text": markdown.signed(shown["text"], app.journal.head()),
        "fault": memory.notes.faults.get(name, ("", ""))[1],
    }


def _note(app: App, name: str) -> Json:
    lines = app.memory.lines.of(name)
    return {
        "note": name,
        "title": app.memory.lines.title(name),
        "text": markdown.render(name, lines, app.zone()),
        "lines": [fact(app, line) for line in lines],
    }


def why(app: App, name: str) -> Json:
    memory = app.memory
    memory.notes.glance()
    line = memory.lines.get(name, gone=True)
    source = history.source(memory, line)
    [(gone, successor)] = app.journal.db.run("SELECT gone, successor FROM memory_lines WHERE id = ?", (name,))
    later = memory.lines.find(successor, gone=True)
    earlier = memory.lines.where("successor = ? AND successor != ''", (line.id,))
    return fact(app, line) | {
        "current": gone is None,
        "replaced": [fact(app, each) for each in earlier],
        "replaced_by": later and fact(app, later),
        "message": source and _message(app, source),
        "history": [change(app, entry) for entry in history.of_line(memory, name)],
    }


def _message(app: App, event: Event) -> Json:
    """Its text is null once it has been forgotten."""
    return {"text": _words(event), "time": iso(app, event.time)} | _whereabouts(app, event)


def _words(event: Event | None) -> str | None:
    payload = event and event.payload
    if not (event and payload):
        return None
    return work_traces.main_text(event) if work_traces.is_version(event) else text_of(event)


def change(app: App, entry: history.Entry) -> Json:
    steps = [
        {
            "what": step.what,
            "before": step.before and fact(app, step.before),
            "after": step.after and fact(app, step.after),
        }
        for step in entry.steps
        if any(line and line.text.strip() for line in (step.before, step.after))
    ]
    return {
        "id": entry.id,
        "position": entry.position,
        "time": iso(app, entry.time),
        "via": entry.via,
        "lines": entry.count,
        "steps": steps,
        "undoable": entry.undoable,
    }


def changes(app: App, name: str = "", before: int = 1 << 62, limit: int = 50) -> list[Json]:
    app.memory.notes.glance()
    return [change(app, entry) for entry in history.entries(app.memory, name, before, limit)]


def review(app: App, limit: int = MOST_REVIEWED) -> Json:
    """What waits for the owner's judgement: up to `limit` of each kind, and how many there are."""
    app.memory.notes.glance()
    limit = min(limit, MOST_REVIEWED)
    counts = app.memory.digests.of("review", lambda: _waiting(app.memory), anew=limit > 0)
    proposals = [
        {
            "id": each.id,
            "kind": each.kind,
            "drop": fact(app, each.drop),
            "keep": each.keep and fact(app, each.keep),
        }
        for each in (tidying.proposals(app.memory, limit) if limit else ())
    ]
    unconfirmed = app.memory.lines.having("unconfirmed ORDER BY +position LIMIT ?", (limit,))
    return {"proposals": proposals, "unconfirmed": [fact(app, line) for line in unconfirmed], **counts}


def _waiting(memory: Memory) -> Json:
    return {"proposal_count": tidying.count(memory), "unconfirmed_count": memory.lines.count("unconfirmed")}


def forget(app: App, name: str = "", conversation: str = "", *, preview: bool = False) -> Json:
    if bool(name) == bool(conversation):
        raise GillieError("Name one thing to forget: the id of a fact or a message, or a conversation.")
    app.work.heartbeat.sync()
    forgetting = Forgetting(app.memory)
    asked = forgetting.target(name) if name else forgetting.conversation(conversation)
    report = forgetting.preview(asked) if preview else forgetting.forget(asked)
    for each in () if preview else report.work:  # a task may sleep for days, and erasing would wait with it
        app.runner.stop(each.id)
    return {
        "status": "preview" if preview else "waiting" if report.waits_for else "forgotten",
        "subject": _subject(app, asked) if preview else "",
        "facts": report.facts,
        "messages": report.messages,
        "work": [each._asdict() for each in report.work],
        "others": report.others,
        "mentions": [_message(app, event) for event in report.mentions],
        "waits_for": report.waits_for,
        "leftovers": report.leftovers,
    }


def _subject(app: App, asked: ForgetAsked) -> str:
    """The words of the message, or the title of the conversation, so that a preview can be recognised."""
    for name in asked.messages:
        return _words(app.journal.find(name)) or ""
    for name in asked.conversations:
        if versions := work_traces.versions_of(app.journal, name):
            return work_traces.main_text(versions[-1])
        first = app.journal.select("conversation = ? AND body IS NOT NULL ORDER BY position LIMIT 1", (name,))
        return str(_whereabouts(app, first[0])["title"]) if first else ""
    return ""
