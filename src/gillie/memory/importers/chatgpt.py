"""ChatGPT's export: each conversation is a tree, of which one branch was on the screen."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

from gillie.core.records import Json
from gillie.memory import wording
from gillie.memory.importers import chats, pages, reading, times
from gillie.memory.importers.bundle import Bundle
from gillie.memory.importers.found import Found, Message, PassedOver, Place
from gillie.memory.importers.reading import items, scalar, table

_INSTRUCTIONS = {"about_user_message": wording.USER, "about_model_message": wording.SOUL}
_SPOKEN = ("", "text", "multimodal_text")


def read(bundle: Bundle, zone: ZoneInfo) -> Iterator[Found]:
    names = bundle.names() if bundle.lone else chats.named(bundle, chats.CONVERSATIONS)
    if not names:
        raise chats.missing(bundle)
    reader = _Reader(zone)
    for name in bundle.expect(names):
        for record in reading.records(bundle, name, "conversations"):
            yield from [record] if isinstance(record, PassedOver) else reader.conversation(*record)
    yield from chats.unread(bundle, names)


class _Reader:
    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone
        self._instructions: set[str] = set()  # every conversation repeats them

    def conversation(self, place: Place, record: Json) -> Iterator[Found]:
        if not isinstance(record.get("mapping"), dict):
            yield chats.stranger(place, record, "chatgpt")
            return
        nodes = {key: table(node) for key, node in record["mapping"].items()}
        title = scalar(record.get("title")).strip() or "Untitled"
        name = scalar(record.get("conversation_id") or record.get("id"))
        name, place = name or f"{title} {record.get('create_time')}", place._replace(name=title)
        time = times.seconds(record.get("create_time"), self._zone) or 0
        for key in _branch(nodes, scalar(record.get("current_node"))):
            if message := table(nodes.pop(key).get("message")):
                time = times.seconds(message.get("create_time"), self._zone) or time
                role = scalar(table(message.get("author")).get("role"))
                empty = Message(place, scalar(message.get("id")) or key, name, title, role, time, "")
                yield from self._custom_instructions(empty, message)
                yield from _said(empty, message)
        for node in nodes.values():
            if node.get("message"):
                yield PassedOver(place, "it is on a branch that was edited or regenerated away")

    def _custom_instructions(self, empty: Message, message: Json) -> Iterator[Found]:
        given = table(table(message.get("metadata")).get("user_context_message_data"))
        for key, note in _INSTRUCTIONS.items():
            if (text := scalar(given.get(key))) not in self._instructions:
                self._instructions.add(text)
                yield from pages.facts(empty.place, note, text, empty.time)


def _branch(nodes: dict[str, Json], current: str) -> list[str]:
    """From the root to the current node, or else to the last leaf."""
    if current not in nodes:
        parents = {scalar(node.get("parent")) for node in nodes.values()}
        current = next((key for key in reversed(nodes) if key not in parents), "")
    keys: dict[str, None] = {}
    while current in nodes and current not in keys:
        keys[current] = None
        current = scalar(nodes[current].get("parent"))
    return list(reversed(keys))


def _said(empty: Message, message: Json) -> Iterator[Found]:
    content, recipient = table(message.get("content")), scalar(message.get("recipient")) or "all"
    parts = items(content.get("parts"))
    text = reading.words(parts or content.get("text"))  # a part may also be the transcript of speech
    if empty.speaker == "system" or table(message.get("metadata")).get(
        "is_visually_hidden_from_conversation"
    ):
        return
    if empty.speaker == "assistant" and recipient == "bio":  # it saved this to its memory
        yield from pages.facts(empty.place, wording.MEMORY, text, empty.time)
    elif empty.speaker == "tool" or recipient != "all" or scalar(content.get("content_type")) not in _SPOKEN:
        yield PassedOver(empty.place, chats.NOT_SPEECH)
    else:
        if text:
            yield empty._replace(text=text)
        if any(isinstance(part, dict) and "text" not in part for part in parts):
            yield PassedOver(empty.place, chats.NOT_TEXT)
