"""Claude's export: conversations, and what it remembered in general and for each project."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.memory import wording
from gillie.memory.importers import chats, pages, reading, times
from gillie.memory.importers.bundle import Bundle
from gillie.memory.importers.found import Found, Message, PassedOver, Place
from gillie.memory.importers.naming import Ids
from gillie.memory.importers.reading import items, scalar, table

_MEMORIES = r"memories(?:-\d+|/[^/]+)?\.json"
_PROJECTS = r"projects(?:-\d+|/[^/]+)?\.json"


def read(bundle: Bundle, zone: ZoneInfo) -> Iterator[Found]:
    names = bundle.names() if bundle.lone else chats.named(bundle, f"{chats.CONVERSATIONS}|{_MEMORIES}")
    if not names:
        raise chats.missing(bundle)
    project_files = [] if bundle.lone else chats.named(bundle, _PROJECTS)
    bundle.expect(names + project_files)
    projects = dict(_project_names(bundle, project_files))
    for name in names:
        for record in reading.records(bundle, name, "conversations"):
            if isinstance(record, PassedOver):
                yield record
            elif isinstance(record[1].get("chat_messages"), list):
                yield from _conversation(*record, zone)
            elif record[1].keys() & {"conversations_memory", "project_memories", "memory_files"}:
                yield from _memories(*record, projects)
            else:
                yield chats.stranger(*record, "claude")
    yield from chats.unread(bundle, names)


def _project_names(bundle: Bundle, names: list[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        for record in reading.records(bundle, name):
            if not isinstance(record, PassedOver):
                yield scalar(record[1].get("uuid")), scalar(record[1].get("name"))


def _conversation(place: Place, record: Json, zone: ZoneInfo) -> Iterator[Found]:
    title, ids = scalar(record.get("name")).strip() or "Untitled", Ids()
    name = scalar(record.get("uuid")) or f"{title} {record.get('created_at')}"
    place, time = place._replace(name=title), times.seconds(record.get("created_at"), zone) or 0
    for message in map(table, record["chat_messages"]):
        time = times.seconds(message.get("created_at"), zone) or time
        sender, content = scalar(message.get("sender")), message.get("content")
        # `text` also has the model's reasoning, and a stand-in for each tool call.
        if text := reading.words(content) or reading.words(message.get("text")):
            key = scalar(message.get("uuid")) or ids.of(sender, text)
            yield Message(place, key, name, title, "user" if sender == "human" else sender, time, text)
        if not text or message.get("attachments") or message.get("files"):
            yield PassedOver(place, chats.NOT_TEXT)
        if any(table(part).get("type", "text") != "text" for part in items(content)):
            yield PassedOver(place, chats.NOT_SPEECH)


def _memories(place: Place, record: Json, projects: dict[str, str]) -> Iterator[Found]:
    yield from _memory(place, wording.MEMORY, record.get("conversations_memory"))
    yield from _memory(place, wording.MEMORY, record.get("memory_files"))
    by_project = record.get("project_memories")
    if not isinstance(by_project, dict):
        yield from _memory(place, wording.MEMORY, by_project)
    for key, text in table(by_project).items():
        try:
            note = wording.note_for(wording.PROJECTS, projects.get(key) or f"Claude project {key[:8]}")
        except GillieError:  # a name without words
            note = wording.MEMORY
        yield from _memory(place, note if wording.is_note(note) else wording.MEMORY, text)


def _memory(place: Place, note: str, value: object) -> Iterator[Found]:
    for each in value if isinstance(value, list) else [value]:
        if text := scalar(each) or scalar(table(each).get("content") or table(each).get("text")):
            yield from pages.facts(place, note, text)
        elif each:
            yield PassedOver(place, "it is a memory in a form that Gillie does not know")
