"""Setting channels up, and what every other part of this package works with."""

import asyncio
import contextlib
import logging
import re
import traceback
from collections.abc import AsyncIterator, Callable, Mapping
from fnmatch import fnmatchcase

from gillie.agent.runner import Runner
from gillie.channels import phrases
from gillie.channels.contract import Account, Adapter, NotSent
from gillie.channels.events import ChannelRemoved, ChannelSet, Link
from gillie.channels.kinds import Kinds
from gillie.channels.people import People
from gillie.channels.queue import Queue
from gillie.channels.tables import PREFIX
from gillie.core.errors import GillieError, NotFound
from gillie.core.labels import PRIVATE
from gillie.core.records import new_id, well_formed
from gillie.core.settings import Settings
from gillie.core.words import brief
from gillie.journal.store import Journal
from gillie.outbox.service import Outbox
from gillie.sentinel.approvals import Approvals
from gillie.sentinel.scrubbing import Scrubber
from gillie.sentinel.vault import Vault

MOST = 20
LONGEST_VALUE = 4_000
CHECK_SECONDS = 60
RESERVED = ("app", "api", "terminal", "phone", "device")  # receipts name these as where the owner answered

log = logging.getLogger(__name__)


class Channels:
    def __init__(
        self,
        journal: Journal,
        vault: Vault,
        outbox: Outbox,
        settings: Callable[[], Settings],
        runner: Runner,
        approvals: Approvals,
        kinds: Kinds,
    ) -> None:
        self.journal, self.outbox, self.settings = journal, outbox, settings
        self.runner, self.approvals, self._vault = runner, approvals, vault
        self.people, self.queue = People(journal, settings), Queue(journal, settings)
        self.kinds = kinds

    @property
    def say(self) -> phrases.Say:
        return phrases.in_language(self.settings().channels.language)

    def all(self) -> list[Link]:
        events = self.journal.select("position IN (SELECT position FROM channels)")
        links = (each.payload.link for each in events if isinstance(each.payload, ChannelSet))
        return sorted(links, key=lambda link: link.name)

    def find(self, channel: str) -> Link | None:
        return next((each for each in self.all() if each.id == channel), None)

    def get(self, name: str) -> Link:
        for link in self.all():
            if link.name == name.strip().lower():
                return link
        raise NotFound(f"There is no channel {brief(name, 40)}: gillie channel list names them.")

    async def add(
        self, kind: str, values: Mapping[str, str], name: str = "", notify: bool | None = None
    ) -> Link:
        """Try it, and only then save it."""
        adapter, name = self.kinds.load(kind), (name or kind).strip().lower()
        self._admit(name)
        options, secrets, account = await _tried(adapter, values)
        wanted = adapter.traits.notifies if notify is None else notify
        link = Link(
            id=new_id(), name=name, kind=kind, identity=account.identity, options=options, notify=wanted
        )
        try:
            self._keep(link, secrets)
            with self.journal.db.transaction():
                self._admit(name, (kind, account.identity))
                self.journal.append(ChannelSet(link=link, cursor=account.cursor), PRIVATE)
        except BaseException:
            self._keep(link, {})
            raise
        return link

    async def sign_in(self, link: Link, values: Mapping[str, str]) -> Link:
        """With its pairings and its place. The old secrets stay unless the new ones work."""
        options, secrets, account = await _tried(self.kinds.load(link.kind), {**link.options, **values})
        if account.identity != link.identity:
            raise GillieError(f"That is another account than {link.identity}: add it as a new channel.")
        self._keep(link, secrets)
        return self.change(link, options=options)

    def change(self, link: Link, **changes: object) -> Link:
        with self.journal.db.transaction():
            link = self.get(link.name).model_copy(update=changes)
            self.journal.append(ChannelSet(link=link), PRIVATE)
        return link

    def remove(self, link: Link) -> None:
        """A crash leaves it listed, to remove again."""
        self._keep(link, {})
        self.journal.append(ChannelRemoved(channel=link.id))

    @contextlib.asynccontextmanager
    async def opened(self, link: Link) -> AsyncIterator[Adapter]:
        adapter = self.kinds.load(link.kind)({**link.options, **self._secrets(link)}, link.identity)
        try:
            yield adapter
        finally:
            await adapter.close()

    def may_approve(self, link: Link) -> bool:
        listed = any(fnmatchcase(link.name, each) for each in self.settings().channels.approvers)
        return listed and self.can_approve(link)

    def can_approve(self, link: Link) -> bool:
        return link.kind in self.kinds and self.kinds.load(link.kind).traits.approves

    def explain(self, link: Link, error: Exception) -> str:
        return _explained(error, self._secrets(link))

    def _admit(self, name: str, account: tuple[str, str] | None = None) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,29}", name) or name in RESERVED:
            raise GillieError(
                "A channel's name has up to 30 letters, digits and hyphens, begins with a letter, "
                f"and is none of {', '.join(RESERVED)}: choose another."
            )
        if len(known := self.all()) >= MOST:
            raise GillieError(f"There are {MOST} channels already: remove one first.")
        for each in known:
            if each.name == name:
                raise GillieError(f"There is a channel {name} already: choose another name.")
            if (each.kind, each.identity) == account:
                raise GillieError(f"That account is connected already, as {each.name}: use another.")

    def _secrets(self, link: Link) -> dict[str, str]:
        start, stored = f"{PREFIX}{link.id}:", self._vault.all()
        return {name.removeprefix(start): stored[name].value for name in stored if name.startswith(start)}

    def _keep(self, link: Link, secrets: Mapping[str, str]) -> None:
        for name, value in secrets.items():
            self._vault.set(f"{PREFIX}{link.id}:{name}", value)
        for name in self._secrets(link).keys() - secrets.keys():
            self._vault.delete(f"{PREFIX}{link.id}:{name}")


async def _tried(
    kind: type[Adapter], given: Mapping[str, str]
) -> tuple[dict[str, str], Mapping[str, str], Account]:
    """The options and the secrets to keep, and whose account it is."""
    values = _filled(kind, given)
    secrets = {each.name: values[each.name] for each in kind.form if each.secret and values[each.name]}
    try:
        adapter = kind(values)
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                account = await adapter.check()
        except TimeoutError:
            raise NotSent(f"{kind.title} did not answer: check the address and the network.") from None
        finally:
            await adapter.close()
    except Exception as error:
        raise GillieError(_explained(error, secrets)) from None
    options = {each.name: values[each.name] for each in kind.form if not each.secret}
    return options, secrets if account.secrets is None else account.secrets, account


def _filled(kind: type[Adapter], given: Mapping[str, str]) -> dict[str, str]:
    names = [each.name for each in kind.form]
    if unknown := sorted(given.keys() - set(names)):
        raise GillieError(f"{kind.title} has no field {brief(unknown[0], 40)}: it has {', '.join(names)}.")
    values = {each.name: given.get(each.name, "").strip() or each.default for each in kind.form}
    for each in kind.form:
        value = values[each.name]
        if each.required and not value:
            raise GillieError(f"{kind.title} needs the field {each.name}. {each.help}".strip())
        if len(value) > LONGEST_VALUE or value != well_formed(value) or re.search(r"[\x00-\x1f]", value):
            raise GillieError(
                f"The field {each.name} is one line of up to {LONGEST_VALUE:,} characters: give it again."
            )
    return values


def _explained(error: Exception, secrets: Mapping[str, str]) -> str:
    """An adapter's error may quote an address with a token in it, and so may the traceback of a bug."""
    scrub = Scrubber({}, secrets.values)
    if isinstance(error, GillieError):
        return brief(scrub(well_formed(str(error))), 400)
    log.warning("A channel broke: %s", scrub("".join(traceback.format_exception(error))))
    return f"The channel broke on a fault of Gillie's own ({type(error).__name__}): please report it."
