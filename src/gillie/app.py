"""The only place that wires the packages together."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self
from zoneinfo import ZoneInfo

from gillie.agent import tables as agent_tables
from gillie.agent import tools as agent_tools
from gillie.agent.delegating import Delegation
from gillie.agent.loop import Parts
from gillie.agent.runner import Runner
from gillie.attention import tables as attention_tables
from gillie.attention import tools as attention_tools
from gillie.channels import tables as channels_tables
from gillie.core.charters import whole
from gillie.core.errors import GillieError, StorageError
from gillie.core.events import Event, ModelCalled, Receipt
from gillie.core.messages import Model, Request
from gillie.core.probes import Finding, Probe, Visit
from gillie.core.records import new_id
from gillie.core.tools import Tool
from gillie.core.work import is_work
from gillie.devices import tables as devices_tables
from gillie.devices.tools import Abroad, everywhere
from gillie.doctor import tables as doctor_tables
from gillie.hands import tools as hands
from gillie.hands.browser import logins
from gillie.hands.browser import tools as browser_tools
from gillie.hands.home import tables as home_tables
from gillie.hands.home import tools as home_tools
from gillie.hands.kit import Kit
from gillie.hands.mcp import tools as mcp_tools
from gillie.hands.operator import tools as operator_tools
from gillie.hands.plugins import tools as plugins_tools
from gillie.hands.skills import tools as skills_tools
from gillie.home.config import Config
from gillie.home.files import storing
from gillie.home.folder import Home
from gillie.journal.store import Journal
from gillie.memory import tables as memory_tables
from gillie.memory import tools as memory_tools
from gillie.memory.search import tables as search_tables
from gillie.memory.service import Copies, Memory
from gillie.models import spend
from gillie.models.router import Models
from gillie.outbox import tables as outbox_tables
from gillie.routines import tables as routines_tables
from gillie.routines import tools as routines_tools
from gillie.routines.triggers import tables as triggers_tables
from gillie.sentinel import recipients, streaks, undo
from gillie.sentinel import tables as sentinel_tables
from gillie.sentinel.folders import RealFolders
from gillie.sentinel.gate import Sentinel
from gillie.sentinel.handles import Handles
from gillie.sentinel.scrubbing import Scrubber
from gillie.sentinel.toolbox import Supply, Toolbox, while_set_up
from gillie.sentinel.vault import Vault
from gillie.sources import credentials
from gillie.sources import tables as sources_tables
from gillie.sources import tools as sources_tools
from gillie.sources.health import labelling
from gillie.sources.mail.sending import stages as mail_stages
from gillie.sources.money import events as money_events

if TYPE_CHECKING:
    from gillie.attention.service import Attention
    from gillie.channels.identity import Identity
    from gillie.channels.service import Channels
    from gillie.devices.service import Devices
    from gillie.doctor.service import Doctor
    from gillie.journal.backups.automatic import Automatic
    from gillie.models.voice.service import Voice
    from gillie.outbox.service import Outbox
    from gillie.routines.service import Work
    from gillie.sources.service import Sources

PROJECTIONS = (
    agent_tables.PROJECTION,
    sentinel_tables.PROJECTION,
    streaks.PROJECTION,
    spend.PROJECTION,
    recipients.PROJECTION,
    undo.PROJECTION,
    memory_tables.PROJECTION,
    search_tables.PROJECTION,
    outbox_tables.PROJECTION,
    routines_tables.PROJECTION,
    sources_tables.PROJECTION,
    mail_stages.PROJECTION,
    attention_tables.PROJECTION,
    money_events.PROJECTION,
    triggers_tables.PROJECTION,
    doctor_tables.PROJECTION,
    devices_tables.PROJECTION,
    channels_tables.PROJECTION,
    home_tables.PROJECTION,
)


class App:
    """One open home. Use it with `async with`."""

    closed: tuple[Path, ...] = ()  # to every tool, besides the home

    def __init__(
        self,
        environment: Mapping[str, str] = os.environ,
        *,
        model: Model | None = None,
        tools: Sequence[Tool] = (),
        now: Callable[[], float] = time.time,
    ) -> None:
        self.environment = environment
        self.home = Home.open(environment)
        self.config = Config(self.home, environment)
        self.folders = RealFolders(self._workspace(), closed=[self.home.root, *self.closed])
        self.journal = self._open_journal(now)
        self.vault = self._open_vault()
        self.undo = undo.Undo(self.journal, self.folders, self.config)
        self.undo.lent = lambda path: labelling.labels_of(path, self.sources.all("health"))
        self.models = Models(self.config, self.vault, environment, self.home.root / "models", self._bill)

        scrub = Scrubber(environment, self.secrets, self.vault.tokens_by_value)
        self._scrub = scrub
        self.memory = Memory(
            self.journal,
            self.config,
            self.zone,
            self.models,
            scrub,
            Copies(self.undo.discard, lambda: self.backups.renew(), lambda: self.work.heartbeat.sync()),
        )
        handles = Handles(
            self.home, self.folders, self.vault, self.undo, self.config, environment, self._zone_name
        )
        self.kit = Kit(self.journal, self.config, handles, self._zone_name)

        abroad = Abroad(self.journal, lambda: self.devices, self.undo.labels_of)
        delegation = Delegation(self.journal, self.config, self._zone_name)
        offered = [
            *hands.tools(self.config),
            *everywhere(memory_tools.tools(self.memory)),
            *sources_tools.tools(lambda: self.sources),
            *attention_tools.tools(lambda: self.attention),
            *everywhere(routines_tools.tools(lambda: self.work)),
            *skills_tools.tools(self.kit),
            *mcp_tools.tools(self.kit),
            *browser_tools.tools(self.kit),
            *operator_tools.tools(self.kit),
            *everywhere([delegation.tool(lambda: self.sentinel.tools)]),
            *tools,
            agent_tools.ask_owner,
            agent_tools.pager(self._find),
        ]
        offered.append(agent_tools.opener(lambda: self.sentinel.tools.values()))
        house = home_tools.added(self.kit)
        toolbox = self._toolbox(
            abroad,
            offered,
            [
                abroad.supply,
                while_set_up(partial(channels_tables.any_paired, self.journal), self._channel_tools),
                self._as_itself,
                house,
                mcp_tools.added(self.kit),
                plugins_tools.added(self.kit),
                while_set_up(lambda: self.config().models.images, self._picture_tools),
            ],
        )
        self.sentinel = Sentinel(self.journal, toolbox, handles, scrub, abroad)
        self.undo.join(offered, handles.context, house)
        self.undo.asked = self._before_undo
        steered = operator_tools.steering(model or self.models, self.kit)
        parts = (self.sentinel, self.memory.recall, self.config, self.spent_today, self._zone_name)
        self.runner = Runner(
            self.journal,
            Parts(steered, *parts),
            self._after_work,
        )
        self.conversations = self.runner.conversations

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.runner.close()
        if "sources" in vars(self):
            await self.sources.close()
        if "devices" in vars(self):
            await self.devices.post.close()
        if "voice" in vars(self):
            await self.voice.close()
        await self.kit.closing.aclose()
        await self.memory.search.close()
        await self.models.close()
        self.journal.close()

    @cached_property
    def backups(self) -> "Automatic":
        from gillie.journal.backups.automatic import Automatic

        return Automatic(self.journal, self.config)

    @cached_property
    def outbox(self) -> "Outbox":
        from gillie.outbox.pushes import Chats
        from gillie.outbox.service import Outbox
        from gillie.outbox.subscriptions import is_welcome

        async def carry(events: Sequence[Event]) -> str:
            from gillie.channels import notifying

            return await notifying.carry(self.channels, events)

        chats = Chats(partial(channels_tables.any_notified, self.journal), carry)
        welcome = partial(is_welcome, self.home, self._is_paired)
        return Outbox(self.journal, self.config, self.zone, self.vault, self.environment, welcome, chats)

    @cached_property
    def channels(self) -> "Channels":
        from gillie.channels.kinds import Kinds
        from gillie.channels.service import Channels

        parts = (self.journal, self.vault, self.outbox, self.config, self.runner, self.sentinel.approvals)
        return Channels(*parts, Kinds(plugins_tools.channels(self.kit)))

    def _channel_tools(self) -> Sequence[Tool]:
        from gillie.channels import tools

        return tools.tools(self.channels, self.undo.labels_of, self._scrub)

    def _picture_tools(self) -> Sequence[Tool]:
        from gillie.hands import pictures

        return [pictures.drawing_tool(self.kit, self.models.draw)]

    @cached_property
    def _identity(self) -> "Identity":
        from gillie.channels.identity import Identity

        return Identity(self.channels)

    def _as_itself(self) -> Sequence[Tool]:
        return self._identity.tools() if channels_tables.any_set_up(self.journal) else ()

    def _channel_probes(self) -> list[Probe]:
        if not channels_tables.any_set_up(self.journal):
            return []
        from gillie.channels import probes

        return probes.probes(self.channels)

    @cached_property
    def work(self) -> "Work":
        from gillie.routines.office import Office
        from gillie.routines.service import Work

        parts = (self.journal, self.runner, self.sentinel, self.undo, self.outbox, self.config, self.zone)
        return Work(Office(*parts, lambda: self.devices.handing))

    @cached_property
    def devices(self) -> "Devices":
        from gillie.agent.elsewhere import Answers
        from gillie.devices.parts import Kernel
        from gillie.devices.service import Devices
        from gillie.memory.arrivals import Arrivals
        from gillie.outbox.echoes import Echoes

        parts = (self.journal, self.config, self.runner, self.sentinel, self.outbox, self.work.homes)
        sharers = [Arrivals(self.memory), self.work.homes, Answers(self.journal), Echoes(self.outbox)]
        return Devices(Kernel(*parts, sharers))

    @cached_property
    def sources(self) -> "Sources":
        from gillie.sources.service import Sources

        parts = (self.journal, self.vault, self.outbox, self.config, self.zone, self.environment)
        return Sources(*parts, plugins_tools.sources(self.kit))

    @cached_property
    def attention(self) -> "Attention":
        from gillie.attention.service import Attention

        return Attention(self.sources, self.memory, self.models, self._may_spend)

    @cached_property
    def doctor(self) -> "Doctor":
        from gillie.doctor.service import Doctor

        return Doctor(self.journal, self.outbox)

    @cached_property
    def voice(self) -> "Voice":
        from gillie.models.voice.service import Voice

        return Voice(self.models, self.check_budget)

    def peers(self) -> str | None:
        """None unless this home is paired. Asking loads nothing."""
        return devices_tables.peers(self.journal)

    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.config().timezone or _system_zone())

    def spent_today(self) -> float:
        today = datetime.fromtimestamp(self.journal.now(), self.zone())
        return spend.dollars_since(self.journal, today.replace(hour=0, minute=0, second=0).timestamp())

    def check_budget(self) -> None:
        """For what costs money outside a run. A run has its own caps."""
        if self.spent_today() >= (limit := self.config().limits.day_dollars):
            raise GillieError(
                f"Today's spending reached ${limit:g}: wait for tomorrow, or raise limits.day_dollars."
            )

    def probes(self, visit: Visit | None = None) -> list[Probe]:
        from gillie.attention import probes as attention_probes
        from gillie.devices import probes as devices_probes
        from gillie.hands import probes as hands_probes
        from gillie.hands.browser import probes as browser_probes
        from gillie.hands.home import probes as home_probes
        from gillie.hands.mcp import probes as mcp_probes
        from gillie.hands.operator import probes as operator_probes
        from gillie.hands.plugins import probes as plugins_probes
        from gillie.hands.skills import probes as skills_probes
        from gillie.journal import probes as journal_probes
        from gillie.journal.backups import probes as backups_probes
        from gillie.memory import probes as memory_probes
        from gillie.memory.search import probes as search_probes
        from gillie.models import probes as models_probes
        from gillie.models.voice import probes as voice_probes
        from gillie.outbox import probes as outbox_probes
        from gillie.routines import probes as routines_probes
        from gillie.sentinel import probes as sentinel_probes
        from gillie.sentinel.undo import probes as undo_probes
        from gillie.sources import probes as sources_probes

        visit, lately = visit or Visit(), partial(journal_probes.lately, self.journal)
        searched = partial(lately, Receipt, "tool", "web_search")
        return [
            Probe("settings", self._settings_are_good),
            *journal_probes.probes(self.home, visit),
            *backups_probes.probes(self.journal, self.backups),
            *sentinel_probes.probes(self.sentinel.handles),
            *undo_probes.probes(self.undo),
            *memory_probes.probes(self.memory),
            *search_probes.probes(self.memory.search),
            *models_probes.probes(self.models, visit, partial(lately, ModelCalled, "model")),
            *voice_probes.probes(self.voice, visit, partial(lately, ModelCalled, "model")),
            *routines_probes.probes(self.work),
            *outbox_probes.probes(self.outbox, visit),
            *devices_probes.probes(self.journal, lambda: self.devices, visit),
            *self._channel_probes(),
            *sources_probes.probes(self.sources),
            *attention_probes.probes(self.attention),
            *hands_probes.probes(self.config, self.folders.workspace, self.vault.all, searched),
            *skills_probes.probes(self.kit, visit),
            *mcp_probes.probes(self.kit, visit),
            *plugins_probes.probes(self.kit, visit),
            *browser_probes.probes(self.kit, visit),
            *operator_probes.probes(self.kit, visit),
            *home_probes.probes(self.kit, visit),
        ]

    # A hosted brain has its own of these three.

    def _open_journal(self, now: Callable[[], float]) -> Journal:
        return Journal(self.home, PROJECTIONS, now)

    def _open_vault(self) -> Vault:
        return Vault(self.home)

    def _toolbox(self, abroad: Abroad, own: Sequence[Tool], supplies: Sequence[Supply]) -> Toolbox:
        return Toolbox(own, supplies)

    async def _settings_are_good(self) -> Finding:
        self.config()
        warnings = " ".join(self.config.warnings)
        return Finding("warning", warnings) if warnings else Finding("ok", str(self.home.config))

    def _is_paired(self, seat: str) -> bool:
        member = self.devices.roster.find(seat) if self.peers() is not None else None
        return bool(member and member.active)

    def _may_spend(self) -> bool:
        settings = self.config()
        within = self.spent_today() < settings.limits.day_dollars
        return bool(settings.model) and within and not self.conversations.paused()

    def _zone_name(self) -> str:
        return self.zone().key

    def _after_work(self, conversation: str) -> None:
        self.memory.finish_forgetting()
        if is_work(whole(conversation)):
            self.work.after_work(conversation)

    def _before_undo(self, run: str) -> None:
        with self.journal.db.transaction():
            for told in self.sentinel.earning.undoing(run):
                self.outbox.post("failure", "A permission is suspended", told, key=f"suspended:{new_id()}")

    def _workspace(self) -> Path:
        workspace = Path(self.config().workspace).expanduser().resolve()
        with storing(workspace):
            workspace.mkdir(parents=True, exist_ok=True)
        return workspace

    def _bill(self, called: ModelCalled, request: Request) -> None:
        self.journal.append(
            called, request.labels, durable=False, conversation=request.conversation, run=request.run
        )

    def _find(self, name: str) -> Event | None:
        return self.sentinel.calls.receipt(name) or self.journal.find(name)

    def secrets(self) -> Iterator[str]:
        """The values that must never be shown."""
        yield self.config().api_key
        yield self.config().outbox.ntfy_url  # whoever knows the topic can read it
        yield self.environment.get("GILLIE_PASSPHRASE", "")
        if self.home.unlocked:
            yield self.home.unlocked.text
        with contextlib.suppress(OSError):
            yield self.home.token.read_text().strip()
        with contextlib.suppress(StorageError):  # what Gillie cannot read, nothing that it ran was given
            yield from (secret.value for secret in self.vault.all().values())
            yield from credentials.tokens(self.vault.all())
            yield from (login.password for login in logins.every(self.vault.all()))


@cache
def _system_zone() -> str:
    import tzlocal

    try:
        return ZoneInfo(tzlocal.get_localzone_name() or "UTC").key
    except (KeyError, ValueError, OSError):
        return "UTC"
