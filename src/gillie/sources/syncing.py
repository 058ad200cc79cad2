"""When and how each source is synced. A fault becomes its state, and clears by itself with a later try."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gillie.core.errors import GillieError, NotFound
from gillie.core.records import Json, well_formed
from gillie.home.locks import try_lock
from gillie.sentinel.scrubbing import Scrubber
from gillie.sources import local, spawning, states
from gillie.sources.cache import module
from gillie.sources.contract import Source, SourceFault
from gillie.sources.credentials import in_turn
from gillie.sources.vendors import VENDORS

if TYPE_CHECKING:
    from gillie.sources.service import Sources

AT_ONCE = 3
SLOW_SECONDS = 10  # after which a source is partial until its sync is through
WATCH_SECONDS = 30  # between the daemon's looks at files and folders

Progress = Callable[[str], None]

log = logging.getLogger(__name__)


class Syncing:
    def __init__(self, sources: "Sources") -> None:
        self._sources, self._journal, self._db = sources, sources.journal, sources.journal.db
        self._syncs: dict[str, asyncio.Task[None]] = {}
        self._attending: dict[tuple[str, int], asyncio.Task[None] | None] = {}
        self._local: dict[tuple[str, int], Source] = {}
        self._broke: dict[str, float] = {}  # when a sync could not even record its end, as on a full disk
        self._watched = 0.0
        self._turns = asyncio.Semaphore(AT_ONCE)

    def start(self, source: Source, on_progress: Progress | None = None) -> asyncio.Task[None]:
        """Sync it in the background, or join the sync that is under way. A fault becomes its state."""
        return self._start(self._sources.id_of(source.name), on_progress)

    async def anew(self, source: Source) -> None:
        """After a change at the source, which a sync that began before it may have missed."""
        if running := self._syncs.get(self._sources.id_of(source.name)):
            await asyncio.wait([running])
        await asyncio.shield(self.start(source))

    def is_running(self, source_id: str) -> bool:
        """In any process."""
        with try_lock(self._lock(source_id)) as free:
            return source_id in self._syncs or not free

    async def check(self, source_id: str, source: Source, secret: str) -> None:
        ending = await self._run(source_id, source, secret, None)
        if ending["detail"]:
            raise SourceFault(ending["state"], ending["detail"])

    async def has_changed(self, source_id: str, source: Source) -> bool:
        """Whether its file or folder is known to be other than at the last sync."""
        stamp = await self._stamp(source)
        return bool(stamp) and stamp != self._db.value("SELECT stamp FROM sources WHERE id = ?", (source_id,))

    async def tend(self) -> None:
        """One round of the daemon's. With nothing due, it is one look-up."""
        now = self._journal.now()
        # A try that lies ahead means that the clock was set back.
        rows = self._db.run("SELECT id, position, due <= ?1 OR tried > ?1 + 60 FROM sources", (now,))
        for gone in self._attending.keys() - {(source_id, position) for source_id, position, _ in rows}:
            self._local.pop(gone, None)
            if task := self._attending.pop(gone):
                task.cancel()
        for source_id, position, due in rows:
            if (source_id, position) not in self._attending:
                self._take_on(source_id, position)
            if due and abs(now - self._broke.get(source_id, 0)) >= WATCH_SECONDS:
                self._start(source_id)
        if abs(now - self._watched) >= WATCH_SECONDS:
            self._watched = now
            for (source_id, _), source in self._local.items():
                if await self.has_changed(source_id, source):
                    self._start(source_id)

    async def close(self) -> None:
        tasks = [*self._syncs.values(), *filter(None, self._attending.values())]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _take_on(self, source_id: str, position: int) -> None:
        self._attending[source_id, position] = None
        if source := self._sources.by_id().get(source_id):
            if local.is_local(source):
                self._local[source_id, position] = source
            if attend := getattr(module(source.kind, "setup"), "attend", None):
                task = self._attending[source_id, position] = asyncio.create_task(
                    attend(self._sources, source)
                )
                task.add_done_callback(_log_fault)

    def _start(self, source_id: str, on_progress: Progress | None = None) -> asyncio.Task[None]:
        if source_id not in self._syncs:
            sync = self._sync(source_id, on_progress or (lambda text: None))
            task = self._syncs[source_id] = asyncio.create_task(sync)
            task.add_done_callback(lambda _: self._ended(source_id))
        return self._syncs[source_id]

    def _ended(self, source_id: str) -> None:
        if _log_fault(self._syncs.pop(source_id)):
            self._broke[source_id] = self._journal.now()

    async def _sync(self, source_id: str, on_progress: Progress) -> None:
        def follow() -> None:
            """While another process syncs it."""
            if text := self._db.value("SELECT progress FROM sources WHERE id = ?", (source_id,)):
                on_progress(text)

        def progress(text: str) -> None:
            first = self._db.value("SELECT as_of FROM sources WHERE id = ?", (source_id,)) is None
            counts = first or self._journal.now() - began >= SLOW_SECONDS
            if counts and not states.update(self._db, source_id, progress=well_formed(text)):
                raise NotFound("It was removed.")
            on_progress(text)

        async with in_turn(self._lock(source_id), follow):
            if source := self._sources.by_id().get(source_id):
                position = self._db.value("SELECT position FROM sources WHERE id = ?", (source_id,))
                began, stamp = self._journal.now(), await self._stamp(source)
                try:
                    ending = await self._look(source_id, source, stamp, progress)
                except GillieError as error:
                    ending = {"state": getattr(error, "state", "unavailable"), "detail": str(error)}
                except OSError as error:
                    ending = {"state": "unavailable", "detail": f"Its sync cannot start ({error.strerror})."}
                states.settle(self._sources, source_id, source, ending, stamp, began, position)
                self._afterwards(source_id, ending)

    async def _look(self, source_id: str, source: Source, stamp: str, progress: Progress) -> Json:
        self._sources.usable_cache(source_id, source)
        spent = self._sources.uploads.has(source.location) and not Path(source.location).exists()
        for state, detail, items, as_of, read in self._db.run(
            "SELECT state, detail, items, iif(as_of < tried, as_of, NULL), stamp FROM sources "
            "WHERE id = ? AND state IN ('fresh', 'partial')",
            (source_id,),
        ):
            if spent or (stamp and stamp == read):  # so no process is started
                return {"state": state, "detail": detail, "items": items, "as_of": as_of}
        if spent:
            raise SourceFault("unavailable", "Its file is gone: upload it again under Settings, Connections.")
        async with self._turns:
            secret = await self._sources.credentials.usable(source_id, source)
            ending = await self._run(source_id, source, secret, progress)
            if ending["state"] == "unauthorized" and source.signs_in in VENDORS:  # it may have ended early
                secret = await self._sources.credentials.usable(source_id, source, refused=secret)
                ending = await self._run(source_id, source, secret, progress)
            return ending

    async def _run(self, source_id: str, source: Source, secret: str, progress: Progress | None) -> Json:
        """With nobody to hear of progress, it only tries the connection."""
        sources = self._sources
        order = {
            "source": source.model_dump(mode="json"),
            "secret": secret,
            "cache": str(sources.usable_cache(source_id, source)),
            "key": sources.key(source_id).hex(),
            "now": self._journal.now(),
            "zone": sources.zone().key,
            "addresses": sources.addresses(),
            "only_check": progress is None,
        }
        if source.kind == "plugin":
            order["plugin"] = module("plugin", "setup").order(source, sources.plugins())
        ending = await spawning.run(order, sources.environment, progress or (lambda text: None))
        return ending | {"detail": Scrubber({}, lambda: [secret])(well_formed(ending["detail"]))}

    def _afterwards(self, source_id: str, ending: Json) -> None:
        if not (source := self._sources.by_id().get(source_id)):
            self._sources.clear(source_id)  # it was removed meanwhile
            return
        if source.kind == "health" and ending["state"] == "fresh" and self._is_current(source_id):
            self._sources.uploads.discard(source.location)  # only the encrypted store keeps it
        if after_sync := getattr(module(source.kind, "setup"), "after_sync", None):
            try:
                with self._sources.cache(source) as cache:
                    after_sync(self._sources, source, cache)
            except GillieError as error:
                log.warning("%s", error)

    def _is_current(self, source_id: str) -> bool:
        """The sync that has just ended was of the source as it is set now."""
        return bool(self._db.value("SELECT due FROM sources WHERE id = ?", (source_id,)))

    async def _stamp(self, source: Source) -> str:
        """Of its files, and of all else that decides how they are read."""
        if not (local.is_local(source) and (files := await asyncio.to_thread(local.stamp, source))):
            return ""
        return ascii([files, source.options, self._sources.zone().key, self._sources.addresses()])

    def _lock(self, source_id: str) -> Path:
        return self._journal.home.lock(f"source-{source_id}")


def _log_fault(task: asyncio.Task[None]) -> bool:
    if error := None if task.cancelled() else task.exception():
        log.warning("%s", error, exc_info=None if isinstance(error, GillieError) else error)
    return bool(error)
