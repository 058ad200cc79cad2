"""Finding the export, and reading its events."""

from collections.abc import Iterator

from pydantic import ValidationError

from gillie.core.errors import GillieError, NotFound
from gillie.core.events import Event
from gillie.journal.merging import Entry, Head, Refused
from gillie.memory.exporting import layout
from gillie.memory.exporting.layout import Manifest
from gillie.memory.importers import chats, reading
from gillie.memory.importers.bundle import Bundle
from gillie.memory.importers.found import PassedOver


class Source:
    """Of several exports in one folder, it is the newest."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        names = bundle.expect(chats.named(bundle, layout.MANIFEST))
        if not names or bundle.lone:
            raise NotFound(
                f"{bundle.name} is no whole export, which has {layout.MANIFEST} and {layout.EVENTS}: "
                "name the folder that gillie export made, or its ZIP."
            )
        manifests = {name: _manifest(bundle, name) for name in names}
        *self.older, newest = sorted(manifests, key=lambda name: manifests[name].time)
        self._heads = manifests[newest].heads
        self.file = newest[: -len(layout.MANIFEST)] + layout.EVENTS
        if self.file not in bundle.files:
            raise NotFound(f"{bundle.name} lacks {self.file}: copy the whole export, or export again.")

    def entries(self) -> Iterator[Entry]:
        for record in reading.records(self._bundle, self.file):
            place = record[0]
            try:
                if isinstance(record, PassedOver):
                    raise ValueError(record.reason)
                entry = layout.from_record(record[1])
            except ValueError:
                raise Refused(f"line {place.line} of {place.file} is not an event") from None
            yield entry

    def ends_with(self, heads: dict[str, Head]) -> bool:
        return self._heads == {device: (head.seq, head.hash.hex()) for device, head in heads.items()}

    def holds(self, event: Event) -> bool:
        device, _, seq = event.id.partition(":")
        return device in self._heads and int(seq) <= self._heads[device][0]


def _manifest(bundle: Bundle, name: str) -> Manifest:
    record = next(reading.records(bundle, name), None)
    fields = {} if record is None or isinstance(record, PassedOver) else record[1]
    if isinstance(fields.get("format"), int) and fields["format"] > layout.FORMAT:
        raise GillieError(f"A newer Gillie wrote {bundle.name}: upgrade this one, then import again.")
    try:
        return Manifest.model_validate(fields)
    except ValidationError:
        raise GillieError(f"{name} is damaged: copy the export anew, or export again.") from None
