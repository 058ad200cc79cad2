"""What only the owner does to a source: connect it, sign in again, and change it. Each is tried first."""

import asyncio
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gillie.core.errors import GillieError
from gillie.core.labels import PRIVATE
from gillie.core.records import new_id, well_formed
from gillie.sentinel.vault import LONGEST_SECRET
from gillie.sources import local
from gillie.sources.contract import Plan, Source
from gillie.sources.credentials import Grant
from gillie.sources.events import SourceSet
from gillie.sources.vendors import VENDORS

if TYPE_CHECKING:
    from gillie.sources.service import Sources
    from gillie.sources.signing import SignIn

MOST = 100
LONGEST_NAME = 60
MOST_MINUTES = 10 * 366 * 24 * 60


class Accounts:
    def __init__(self, sources: "Sources") -> None:
        self._sources = sources
        self.sign_ins: dict[str, SignIn] = {}

    def adjusted(
        self,
        source: Source,
        name: str | None = None,
        every_minutes: float | None = None,
        budget_minutes: float | None = None,
    ) -> Source:
        """With what the owner chose. The budget follows a longer interval, unless it is chosen too."""
        if name is not None and name.strip() != _plain(name):
            raise GillieError(
                f"A source's name has 1 to {LONGEST_NAME} characters and no slash: choose another."
            )
        if name and name.strip().casefold() in self._names():
            raise GillieError(f"There is a source {name} already: choose another name.")
        for minutes in (every_minutes, budget_minutes):
            if minutes is not None and not (math.isfinite(minutes) and 1 <= minutes <= MOST_MINUTES):
                raise GillieError(
                    "An interval or a budget is from a minute to ten years: give one such as 30m."
                )
        budget = budget_minutes or max(source.budget_minutes, 2 * (every_minutes or 0))
        every = every_minutes or min(source.every_minutes, max(budget / 2, 1))
        if every > budget:
            raise GillieError(
                "It would be stale before each sync: give a budget that is longer than the interval."
            )
        chosen = {"name": (name or source.name).strip(), "every_minutes": every, "budget_minutes": budget}
        return source.model_copy(update=chosen)

    async def add(self, source: Source, secret: str | Grant = "") -> Source:
        self.admit(source, secret)
        if source.signs_in == "password" and not secret:  # which some servers of one's own do without
            source = source.model_copy(update={"signs_in": ""})
        source_id = new_id()
        try:
            await self._try(source_id, source, secret)
            if source.signs_in:
                await self._sources.credentials.store(source_id, secret)
            with self._sources.journal.db.transaction():
                self.admit(source)  # another may have been added meanwhile
                names = (_plain(source.name) + f"-{number}" * (number > 1) for number in range(1, MOST + 2))
                taken = self._names()
                source = source.model_copy(
                    update={"name": next(n for n in names if n.casefold() not in taken)}
                )
                self._sources.journal.append(SourceSet(id=source_id, source=source), PRIVATE)
        except BaseException:
            self._sources.clear(source_id)
            raise
        return source

    def admit(self, source: Source, secret: str | Grant = "") -> None:
        """Refuse a new source that could not be saved, before the owner is asked for anything."""
        known = self._sources.by_id()
        if len(known) >= MOST:
            raise GillieError(f"There are {MOST} sources already: remove one first.")
        for source_id, each in known.items():
            same = (each.kind, each.location, each.user) == (source.kind, source.location, source.user)
            same &= source.kind != "plugin" or each.options == source.options
            if same and (source.signs_in != "link" or secret == self._link(source_id)):
                raise GillieError(f"That is connected already, as {each.name}: gillie sync reads it again.")
        if source.kind == "command":
            from gillie.sources.command.setup import refuse_within

            refuse_within(source, Path(self._sources.settings().workspace).expanduser().resolve())

    async def sign_in(self, name: str, secret: str | Grant, **changes: Any) -> Source:
        """A new password, private link or grant. The old one stays unless this one works."""
        source_id, source = self._sources.id_of(name), self._sources.get(name)
        if source.signs_in == "link" and isinstance(secret, str):
            plan = self._sources.plan(source.kind, secret, source.options)
            if plan.source.signs_in != "link":
                raise GillieError("That is no private link: paste the whole new address.")
            secret, changes["location"] = plan.secret, plan.source.location
        elif not source.signs_in:
            if not source.user:
                raise GillieError(f"{name} has no user to sign in as: remove it, and add it with one.")
            changes["signs_in"] = "password"
        if not secret:
            raise GillieError("The password is empty: give it again.")
        await self._try(source_id, source.model_copy(update=changes), secret)
        await self._sources.credentials.store(source_id, secret)
        return self._sources.change(name, **changes)

    async def replanned(self, source: Source, options: Mapping[str, str], location: str = "") -> Source:
        """With other options, of which an empty one goes, or with its file in another place. It is tried."""
        if location and not local.is_local(source):
            raise GillieError("Only a file or folder can be moved: remove this source, and add the new one.")
        merged = {name: value for name, value in (source.options | dict(options)).items() if value}
        planned = self.plan_of(source, merged, location).source
        if location and not local.is_local(planned):
            raise GillieError(f"There is no file or folder {location[:300]}: check its name.")
        if planned.signs_in != source.signs_in and {planned.signs_in, source.signs_in} & VENDORS.keys():
            raise GillieError("Its way of signing in cannot change: remove it, and add it again.")
        kept = {"options": planned.options, "user": planned.user or source.user}
        changed = source.model_copy(
            update=kept | {"location": planned.location if location else source.location}
        )
        await self._try(self._sources.id_of(source.name), changed, await self._sources.secret(source))
        return changed

    def plan_of(self, source: Source, options: Mapping[str, str] | None = None, location: str = "") -> Plan:
        """What its kind makes of a source that is connected."""
        link = self._link(self._sources.id_of(source.name)) if source.signs_in == "link" else ""
        known = {"user": source.user, "oauth": source.signs_in if source.signs_in in VENDORS else ""}
        given = {name: value for name, value in known.items() if value}
        given |= source.options if options is None else options
        return self._sources.plan(source.kind, location or link or source.location, given)

    def can_write(self, source: Source) -> bool:
        try:
            return source.writable or self.plan_of(source).can_write
        except GillieError:  # such as for a file that is gone
            return False

    def needs_wider_grant(self, source: Source) -> bool:
        """Whether OAuth has to be gone through again before it can write."""
        if not (vendor := VENDORS.get(source.signs_in)):
            return False
        grant = self._sources.credentials.grant(self._sources.id_of(source.name))
        wanted = vendor.writing.get(source.kind, ())
        return not set(wanted) <= set(grant.scopes if grant else ())

    async def close(self) -> None:
        for each in self.sign_ins.values():
            each.task.cancel()
        await asyncio.gather(*(each.task for each in self.sign_ins.values()), return_exceptions=True)

    async def _try(self, source_id: str, source: Source, secret: str | Grant) -> None:
        text = secret.access if isinstance(secret, Grant) else secret
        if len(text) > LONGEST_SECRET or text != well_formed(text) or re.search("[\0\r\n]", text):
            raise GillieError(
                f"A password is one line of up to {LONGEST_SECRET:,} characters: give it again."
            )
        await self._sources.syncing.check(source_id, source, text)

    def _names(self) -> set[str]:
        return {each.name.casefold() for each in self._sources.all()}

    def _link(self, source_id: str) -> str:
        return self._sources.credentials.stored(source_id)


def _plain(name: str) -> str:
    """One that can be typed, and be a part of a route and of a resource."""
    spaced = re.sub(r"[/\\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+", " ", well_formed(name))
    return spaced.lstrip("-. ")[:LONGEST_NAME].strip() or "source"
