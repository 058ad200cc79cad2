"""JSON Lines of {id, conversation, speaker, time, text}."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from gillie.core.errors import NotFound
from gillie.core.records import Json
from gillie.memory import wording
from gillie.memory.importers import reading, times
from gillie.memory.importers.bundle import Bundle
from gillie.memory.importers.found import Found, Message, PassedOver, Place


def read(bundle: Bundle, zone: ZoneInfo) -> Iterator[Found]:
    endings = (".jsonl", ".ndjson", ".json")
    names = [name for name in bundle.names() if bundle.lone or name.lower().endswith(endings)]
    if not names:
        raise NotFound(f"{bundle.name} has no .jsonl file: name the transcript itself.")
    for name in bundle.expect(names):
        file = _File(name, zone)
        for record in reading.records(bundle, name):
            yield record if isinstance(record, PassedOver) else file.message(*record)


class _File:
    def __init__(self, name: str, zone: ZoneInfo) -> None:
        self._stem, self._zone = PurePosixPath(name).stem, zone
        self._latest: dict[str, float] = {}
        self._repeats: Counter[str] = Counter()

    def message(self, place: Place, record: Json) -> Found:
        fields = {key.strip().lower(): value for key, value in record.items()}
        name, conversation, speaker, text = (
            reading.scalar(fields.get(key)) for key in ("id", "conversation", "speaker", "text")
        )
        if not text.strip():
            return PassedOver(place, "it has no text")
        conversation, given = conversation or self._stem, fields.get("time")
        time = self._latest.get(conversation, 0) if given in (None, "") else times.seconds(given, self._zone)
        if time is None:
            return PassedOver(place, "its time is unclear: write it like 2025-03-01T14:30")
        self._latest[conversation] = time
        if not name:  # made from the message, not its line, so that it is the same in a longer file
            name = wording.mark(conversation, speaker, str(given), text)[:10]
            self._repeats[name] += 1
            name += f"-{self._repeats[name]}"
        return Message(name, conversation, conversation, speaker, time, text)
