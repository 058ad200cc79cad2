"""JSON Lines of {id, conversation, speaker, time, text}."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from gillie.core.errors import NotFound
from gillie.core.records import Json
from gillie.memory.importers import reading, times
from gillie.memory.importers.bundle import Bundle
from gillie.memory.importers.found import Found, Message, PassedOver, Place
from gillie.memory.importers.naming import Ids


def read(bundle: Bundle, zone: ZoneInfo) -> Iterator[Found]:
    endings = (".jsonl", ".ndjson", ".json")
    names = [name for name in bundle.names() if bundle.lone or name.lower().endswith(endings)]
    if not names:
        raise NotFound(f"{bundle.name} has no .jsonl file: name the transcript itself.")
    for name in bundle.expect(names):
        file = _File(name, zone)
        for record in reading.records(bundle, name, "messages"):
            yield record if isinstance(record, PassedOver) else file.message(*record)


class _File:
    def __init__(self, name: str, zone: ZoneInfo) -> None:
        self._stem, self._zone, self._ids = PurePosixPath(name).stem, zone, Ids()
        self._latest: dict[str, float] = {}

    def message(self, place: Place, record: Json) -> Found:
        fields = {key.strip().lower(): value for key, value in record.items()}
        name, conversation, speaker = (
            reading.scalar(fields.get(key)) for key in ("id", "conversation", "speaker")
        )
        if not (text := reading.words(fields.get("text"))):
            return PassedOver(place, "it has no text")
        conversation, given = conversation or self._stem, fields.get("time")
        time = self._latest.get(conversation, 0) if given in (None, "") else times.seconds(given, self._zone)
        if time is None:  # once stored, a guess could not be put right by importing again
            return PassedOver(place, "its time is unclear: write it like 2025-03-01T14:30")
        self._latest[conversation] = time
        name = name or self._ids.of(conversation, speaker, given, text)
        return Message(place, name, conversation, conversation, speaker, time, text)
