"""The triggers' round in the daemon. With nothing due, it is one look-up."""

import math
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from gillie.core.listening import Listener
from gillie.core.records import Json
from gillie.routines.events import Routine
from gillie.routines.firing import Firing
from gillie.routines.office import Office
from gillie.routines.routines import Routines
from gillie.routines.shelf import Item
from gillie.routines.triggers.watches import Watch, Watches

if TYPE_CHECKING:
    from gillie.routines.triggers.files import Files
    from gillie.routines.triggers.happenings import Happenings
    from gillie.routines.triggers.pages import Pages
    from gillie.routines.triggers.webhooks import Webhooks


class Triggers:
    """Each kind's code is imported once a routine needs it."""

    def __init__(self, office: Office, routines: Routines, firing: Firing) -> None:
        self._office, self._journal, self._routines, self._firing = office, office.journal, routines, firing
        self._watches = Watches(office, firing)
        self._on_files: list[Watch] = []
        self._on_pages: list[Watch] = []
        self._on_events: list[Watch] = []
        self._head, self._time, self._next = -1, 0.0, 0.0

    @cached_property
    def webhooks(self) -> "Webhooks":
        from gillie.routines.triggers.webhooks import Webhooks

        return Webhooks(self._office, self._routines, self._firing)

    @cached_property
    def pages(self) -> "Pages":
        from gillie.routines.triggers.pages import Pages

        return Pages(self._office, self._watches)

    @cached_property
    def _files(self) -> "Files":
        from gillie.routines.triggers.files import Files

        return Files(self._office, self._watches)

    @cached_property
    def _happenings(self) -> "Happenings":
        from gillie.routines.triggers.happenings import Happenings

        return Happenings(self._office, self._watches)

    async def tend(self) -> None:
        """One round of the daemon's, about once a second."""
        now, head, before = self._journal.now(), self._journal.head(), self._time
        self._time = now
        if head == self._head and before <= now < self._next:
            return
        for watch in self._watches.all.values() if now < before else ():  # the clock was set back
            watch.due -= before - now
        self._head, self._next = head, 0
        if self._watches.refresh(head):
            self._sort()
        if self._office.runner.conversations.paused():
            self._next = math.inf  # until the event that ends the pause
            return
        await self._look(now, head)
        behind = [watch for watch in self._on_events if watch.cursor < head]
        self._next = min((each.due for each in (*self._on_files, *self._on_pages, *behind)), default=math.inf)

    def listeners(self, kind: str) -> list[Listener]:
        """Those that name this very type of event. A pattern such as * asks nobody to record more."""
        if not (watches := [each for each in self._on_events if each.trigger.target == kind]):
            return []
        from gillie.routines.triggers.listeners import Listening

        return [Listening(each, self._watches) for each in watches]

    def state(self, item: Item[Routine]) -> Json | None:
        """{looked: time | None, fault: str, seen: str}, or None for a routine with a schedule."""
        if not item.now.trigger:
            return None
        rows = self._journal.db.run("SELECT looked, fault, seen FROM watches WHERE routine = ?", (item.id,))
        looked, fault, seen = rows[0] if rows else (None, "", "")
        # A look at files that finds nothing writes nothing, so only the daemon knows of it.
        if rows and (watch := self._watches.all.get(item.id)) and watch.version == item.event.position:
            looked = watch.looked
        time = looked and datetime.fromtimestamp(looked, self._office.zone()).isoformat(timespec="seconds")
        return {"looked": time, "fault": fault, "seen": seen}

    async def _look(self, now: float, head: int) -> None:
        for watch in self._on_events:
            if watch.cursor < head and watch.due <= now:
                self._happenings.follow(watch, head)
        if self._on_pages:
            self.pages.collect()
            self.pages.begin([watch for watch in self._on_pages if watch.due <= now])
        if due := [watch for watch in self._on_files if watch.due <= now]:
            await self._files.look(due)

    def _sort(self) -> None:
        def of(*kinds: str) -> list[Watch]:
            return [watch for watch in self._watches.all.values() if watch.trigger.kind in kinds]

        files, pages = of("file"), of("page", "price")
        if files or self._on_files:
            self._files.retain(files)
        if pages or self._on_pages:
            self.pages.retain(pages)
        self._on_files, self._on_pages, self._on_events = files, pages, of("event")
        if self._journal.db.value("SELECT 1 FROM keyed"):
            self.webhooks.drop_keys()
