"""Adding, finding and reading sources. Every answer that is drawn from one carries its state."""

import asyncio
import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from gillie.core.errors import GillieError, NotFound, ToolError
from gillie.core.labels import PRIVATE, UNTRUSTED, Labels
from gillie.core.records import Json, well_formed
from gillie.core.settings import Settings
from gillie.core.tools import Result
from gillie.home.files import storing
from gillie.home.locks import lock
from gillie.journal.database import Damaged
from gillie.journal.store import Journal
from gillie.sentinel.vault import Vault
from gillie.sources import credentials, local, states
from gillie.sources.accounts import Accounts
from gillie.sources.cache import Cache, discard, module
from gillie.sources.contract import REPORTING, Kind, Plan, Source, Status
from gillie.sources.credentials import Credentials, Grant
from gillie.sources.events import SourceRemoved, SourceSet
from gillie.sources.syncing import Syncing

if TYPE_CHECKING:
    from gillie.core.plugins import OfferedSource
    from gillie.outbox.service import Outbox

KEY = credentials.name_of("caches")
RECENT_SECONDS = 60  # within which a tool does not look again
PATIENCE_SECONDS = 20  # of a tool, for a sync
FEW_FEEDS, FEEDS_SECONDS = 3, 5  # more feeds than so many are asked at their interval, with less patience
MOST_CAVEATS = 5  # in one answer


class Sources:
    def __init__(
        self,
        journal: Journal,
        vault: Vault,
        outbox: "Outbox",
        settings: Callable[[], Settings],
        zone: Callable[[], ZoneInfo],
        environment: Mapping[str, str],
        plugins: Callable[[], Mapping[str, "OfferedSource"]],
    ) -> None:
        self.journal, self.vault, self.outbox = journal, vault, outbox
        self.settings, self.zone, self.environment, self.plugins = settings, zone, environment, plugins
        self.credentials = Credentials(vault, journal.home, journal.now, environment)
        self.uploads = local.Uploads(journal.home)
        self.syncing, self.accounts = Syncing(self), Accounts(self)
        self._known: tuple[str | None, dict[str, Source]] = (None, {})

    def by_id(self) -> dict[str, Source]:
        """Read anew only after a change, by any process. Unlike a position, a salt is never used again."""
        query = "SELECT group_concat(hex(salt)) FROM sources JOIN contents USING (position)"
        if (salts := self.journal.db.value(query)) != self._known[0]:
            self._known = (salts, self._read())
        return dict(self._known[1])

    def _read(self) -> dict[str, Source]:
        events = self.journal.select("position IN (SELECT position FROM sources)")
        found = {
            each.payload.id: each.payload.source for each in events if isinstance(each.payload, SourceSet)
        }
        return dict(sorted(found.items(), key=lambda entry: entry[1].name))

    def all(self, *kinds: Kind) -> list[Source]:
        return [each for each in self.by_id().values() if not kinds or each.kind in kinds]

    def get(self, name: str) -> Source:
        return self.by_id()[self.id_of(name)]

    def id_of(self, name: str) -> str:
        for source_id, source in self.by_id().items():
            if source.name.casefold() == name.strip().casefold():
                return source_id
        raise NotFound(f"There is no source {name[:60]}: gillie source lists them.")

    def status(self, source: Source) -> Status:
        source_id = self.id_of(source.name)
        [(state, detail, as_of, tried, items, progress)] = self.journal.db.run(
            "SELECT state, detail, as_of, tried, items, progress FROM sources WHERE id = ?", (source_id,)
        )
        if as_of is not None and not self.path(source_id).exists():
            state, as_of, tried, items = "stale", None, None, 0
        if progress and as_of is None:
            state, detail = "partial", f"Its first sync has read {progress}."
        elif progress and state in ("fresh", "partial"):
            state, detail = "partial", f"Its latest sync has read {progress}. {detail}".strip()
        elif tried is None:
            detail = "It has not been synced: run gillie sync."
        elif state in ("fresh", "partial") and self.journal.now() - as_of > source.budget_minutes * 60:
            own = "export it again" if local.is_local(source) else "bring it up to date where it comes from"
            step = "run gillie sync" if tried - as_of <= source.budget_minutes * 60 else own
            state, detail = "stale", f"It is older than its budget: {step}. {detail}".strip()
        return Status(source, state, detail, as_of, tried, items, progress)

    def addresses(self) -> tuple[str, ...]:
        """The owner's."""
        accounts = (each.options.get("address", "") for each in self.all("mail"))
        return tuple(dict.fromkeys(a.casefold() for a in (*self.settings().addresses, *accounts) if a))

    def plan(self, kind: Kind, location: str, options: Mapping[str, str] | None = None) -> Plan:
        if not (location := location.strip()) or "\0" in location or location != well_formed(location):
            raise GillieError("That is no location: give an address, a URL, a file or a folder.")
        location = location if kind in REPORTING else local.found(location)
        offers = [self.plugins()] if kind == "plugin" else []
        plan: Plan = module(kind, "setup").plan(location, dict(options or {}), *offers)
        return plan

    async def add(self, source: Source, secret: str | Grant = "") -> Source:
        """Try it, and only then save it. It gets a free name."""
        return await self.accounts.add(source, secret)

    def change(self, name: str, /, **changes: Any) -> Source:
        source = Source.model_validate(dict(self.get(name)) | changes)
        self.journal.append(SourceSet(id=self.id_of(name), source=source), PRIVATE)
        return source

    def remove(self, name: str) -> None:
        """With its secret, and all that was read from it. A crash leaves it listed, to remove again."""
        source_id = self.id_of(name)
        self.uploads.discard(self.get(name).location)
        self.clear(source_id)
        self.journal.append(SourceRemoved(id=source_id))
        self.clear(source_id)  # what a sync in another process wrote in between

    async def secret(self, source: Source, refused: str = "") -> str:
        """With OAuth it is an access token, and not the one that a server has just `refused`."""
        return await self.credentials.usable(self.id_of(source.name), source, refused)

    @contextlib.contextmanager
    def cache(self, source: Source) -> Iterator[Cache]:
        source_id = self.id_of(source.name)
        with Cache.opened(self.usable_cache(source_id, source), self.key(source_id), source.kind) as cache:
            yield cache

    def path(self, source_id: str) -> Path:
        return self.journal.home.sources / f"{source_id}.db"

    def usable_cache(self, source_id: str, source: Source) -> Path:
        """One that is lost, damaged or of another version starts anew, and its source is no longer fresh."""
        path = self.path(source_id)
        with storing(path):
            path.parent.mkdir(mode=0o700, exist_ok=True)
            if path.exists():
                with (
                    contextlib.suppress(Damaged),
                    contextlib.closing(Cache(path, self.key(source_id))) as cache,
                ):
                    if cache.value("PRAGMA user_version") in (0, module(source.kind, "tables").VERSION):
                        return path
                discard(path)
        self.journal.db.run(
            "UPDATE sources SET state = 'stale', as_of = NULL, tried = NULL, items = 0, due = 0, stamp = '' "
            "WHERE id = ? AND as_of IS NOT NULL",
            (source_id,),
        )
        return path

    def key(self, source_id: str) -> bytes:
        if self.vault.get(KEY) is None:
            with lock(self.journal.home.lock("sources")):
                if self.vault.get(KEY) is None:
                    self.vault.set(KEY, os.urandom(32).hex())
        return hashlib.blake2b(
            source_id.encode(), key=bytes.fromhex(self.vault.get(KEY) or ""), digest_size=32
        ).digest()

    async def freshen(self, *kinds: Kind) -> list[Source]:
        """For a tool: the sources of these kinds, after a look at each. A slow one is read from its cache."""
        if not (found := self.all(*kinds)):
            raise ToolError(
                f"No {kinds[0]} source is connected, so there is no telling. "
                "The owner can connect one under Settings, Connections."
            )
        crowd = kinds == ("feed",) and len(found) > FEW_FEEDS
        due = [e for e in found if await self._is_due(e, e.every_minutes * 60 if crowd else RECENT_SECONDS)]
        if due and crowd:
            await asyncio.wait(list(map(self.syncing.start, due)), timeout=FEEDS_SECONDS)
        elif syncs := {self.syncing.start(each): each for each in due}:
            for slow in (await asyncio.wait(syncs, timeout=PATIENCE_SECONDS))[1]:
                if not slow.done() and not self.status(syncs[slow]).progress:
                    states.update(self.journal.db, self.id_of(syncs[slow].name), progress="nothing yet")
        return found

    async def _is_due(self, source: Source, seconds: float) -> bool:
        source_id, status = self.id_of(source.name), self.status(source)
        recent = 0 <= self.journal.now() - (status.tried or 0) < seconds
        unfinished = bool(status.progress) or self.syncing.is_running(source_id)
        return not recent or unfinished or await self.syncing.has_changed(source_id, source)

    def caveats(self, sources: Sequence[Source]) -> list[str]:
        """A sentence for each that is not fresh."""
        return [each.sentence(self.zone()) for each in map(self.status, sources) if each.state != "fresh"]

    def answer(
        self,
        sources: Sequence[Source],
        text: str,
        labels: Labels = PRIVATE | UNTRUSTED,
        card: Json | None = None,
    ) -> Result:
        """The kernel also tells the owner of a source that is not fresh, whatever the model makes of it."""
        if caveats := self.caveats(sources):
            more = len(caveats) - MOST_CAVEATS
            warning = " ".join(caveats[:MOST_CAVEATS]) + f" And {more} more are not fresh." * (more > 0)
            text = (
                f"[Could not look everywhere, so this may be incomplete. Tell the owner. {warning}]\n{text}"
            )
            return Result(text, labels, card=card, caveat=warning)
        return Result(f"{text}\n[Fresh: {', '.join(each.name for each in sources)}]", labels, card=card)

    def for_writing(self, source: Source) -> Source:
        if not source.writable:
            raise ToolError(f"The source {source.name} is read-only. Tell the owner.")
        return source

    async def close(self) -> None:
        await self.accounts.close()
        await self.syncing.close()
        await self.credentials.close()

    def clear(self, source_id: str) -> None:
        """Its secret and its cache."""
        self.vault.delete(credentials.name_of(source_id))
        with storing(self.path(source_id)):
            discard(self.path(source_id))
