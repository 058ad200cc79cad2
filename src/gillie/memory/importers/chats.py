"""What the exports of ChatGPT and Claude have in common."""

import re
from collections.abc import Iterator

from gillie.core.errors import GillieError, NotFound
from gillie.core.records import Json
from gillie.memory.importers.bundle import Bundle
from gillie.memory.importers.found import PassedOver, Place

CONVERSATIONS = r"conversations(?:[-_ ]?\(?\d+\)?)?\.json"
NOT_TEXT = "it is a picture or an attachment, or has no text"
NOT_SPEECH = "it is a tool's work or the model's reasoning"

_TELLTALES = {"chatgpt": "mapping", "claude": "chat_messages", "transcript": "speaker"}


def named(bundle: Bundle, pattern: str) -> list[str]:
    return [name for name in bundle.names() if re.fullmatch(f"(?:.*/)?(?:{pattern})", name, re.IGNORECASE)]


def missing(bundle: Bundle) -> NotFound:
    inner = named(bundle, r".*\.zip")
    step = f"import the ZIP in it, {inner[0]}, by itself" if inner else "give the export's ZIP or its folder"
    return NotFound(f"{bundle.name} has no conversations.json: {step}.")


def unread(bundle: Bundle, read: list[str]) -> Iterator[PassedOver]:
    """Among them are the account's details, which are never opened."""
    for name in sorted(bundle.files.keys() - set(read)):
        if name.lower().endswith(".zip"):
            yield PassedOver(Place(name), "it is a ZIP within the export: import it by itself")
        else:
            yield PassedOver(Place(name), "it is no file of conversations or memories")


def stranger(place: Place, record: Json, kind: str) -> PassedOver:
    """For a record that is not of this kind of export."""
    for other, key in _TELLTALES.items():
        if other != kind and key in record:
            raise GillieError(f"{place.file} is of another kind: import it with gillie import {other}.")
    return PassedOver(place, "it is not a conversation")
