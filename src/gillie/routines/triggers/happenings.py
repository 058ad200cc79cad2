"""Triggers on the journal's own events."""

from gillie.core.events import Event, ModelCalled
from gillie.core.labels import PRIVATE
from gillie.routines.office import Office
from gillie.routines.triggers import chains, filters
from gillie.routines.triggers.watches import Cause, Watch, Watches, key_of

MOST_IN_A_ROUND = 500  # positions, and how far a restart may have to read again
RETRY_SECONDS = 10

_UNOWNED = "the routine's own runs could not be told from others"
SILENT = {
    "message.imported": "what is imported is old",
    "memory.used": _UNOWNED,
    "outbox.postponed": _UNOWNED,
}

# An event that was made on another device came by an import or a restore.
_NEW = "position > ? AND position <= ? AND type GLOB ? AND +device = ? ORDER BY position"


class Happenings:
    def __init__(self, office: Office, watches: Watches) -> None:
        self._journal, self._watches = office.journal, watches

    def follow(self, watch: Watch, head: int) -> None:
        start, end = watch.cursor, min(head, watch.cursor + MOST_IN_A_ROUND)
        for event in self._journal.select(_NEW, (start, end, watch.trigger.target, self._journal.device)):
            if cause := self._cause(watch, event):
                watch.cursor = event.position
                if not self._watches.keep(watch, event.type, event.type, cause):
                    watch.cursor, watch.due = event.position - 1, self._journal.now() + RETRY_SECONDS
                    return
        watch.cursor, watch.looked = end, self._journal.now()
        if not watch.deaf and (watch.fault or start // MOST_IN_A_ROUND != end // MOST_IN_A_ROUND):
            latest = self._watches.memory(watch) or ""
            self._watches.keep(watch, latest, latest)

    def _cause(self, watch: Watch, event: Event) -> Cause | None:
        upkeep = isinstance(event.payload, ModelCalled) and not event.conversation  # a run's notes cause it
        if event.payload is None or event.type in SILENT or upkeep:
            return None
        data = event.payload.model_dump(mode="json")
        if data.get("via") == "import" or not filters.admits(watch.trigger, "", data):
            return None
        if watch.routine in (via := chains.chain(self._journal, event)):
            return None
        filled = {name: value for name, value in data.items() if value not in ("", None, [], {})}
        text = f"The event {event.type}: {filters.written(filled)}"
        return Cause(key_of("event", event.id.encode(), via), text, event.labels | PRIVATE, [event.id])
