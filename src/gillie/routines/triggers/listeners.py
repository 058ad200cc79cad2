"""A routine that waits for events, as those see it that record them only on demand."""

from gillie.core.events import Payload
from gillie.core.values import frozen
from gillie.routines.triggers import filters
from gillie.routines.triggers.watches import Watch, Watches


@frozen
class Listening:
    watch: Watch
    watches: Watches

    @property
    def since(self) -> int:
        return self.watch.since

    def may_hear(self, field: str, value: str) -> bool:
        return all(filters.meets({field: value}, e) for e in self.watch.trigger.where if e.field == field)

    def hears(self, payload: Payload) -> bool:
        return filters.admits(self.watch.trigger, "", payload.model_dump(mode="json"))

    def report(self, fault: str) -> None:
        self.watch.deaf = bool(fault)
        if fault:
            self.watches.fail(self.watch, fault)
        elif self.watch.fault or self.watch.looked is None:
            latest = self.watches.memory(self.watch) or ""
            self.watches.keep(self.watch, latest, latest)
