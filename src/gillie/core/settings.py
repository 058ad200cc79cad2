"""Everything that `config.toml` can say, with its default. The docstrings become the manual's reference."""

import re
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from gillie.core.actions import Decision
from gillie.core.labels import Label
from gillie.core.records import Record

Mode = Literal["cautious", "balanced", "hands-off"]


def _known_zone(name: str) -> str:
    try:
        if name:
            ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("should be a time zone such as Europe/Berlin") from None
    return name


def _model_name(name: str) -> str:
    provider, _, model = name.partition(":")
    if name and not (provider and model):
        raise ValueError("should be provider:model, such as ollama:qwen3")
    return name


def _hours(text: str) -> str:
    time = r"([01]?\d|2[0-3]):[0-5]\d"
    if text and not re.fullmatch(f"{time} ?[-–] ?{time}", text, re.ASCII):
        raise ValueError("should be two times such as 22:00-07:00")
    return text


def _time_of_day(text: str) -> str:
    if text and not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", text, re.ASCII):
        raise ValueError("should be a time such as 07:30, or empty")
    return text


def _topic(url: str) -> str:
    if url and not re.fullmatch(r"https?://[^\s/?#@]+(/[\w.~-]+)*/[\w-]{1,64}", url, re.ASCII):
        raise ValueError("should be a topic's address, such as https://ntfy.sh/a-long-random-name")
    return url


def _language(code: str) -> str:
    if code and not re.fullmatch("[a-z]{2,3}", code):
        raise ValueError("should be a language's code such as en or zh, or empty")
    return code


ModelName = Annotated[str, AfterValidator(_model_name)]
Count = Annotated[int, Field(gt=0, le=10**12)]
Amount = Annotated[float, Field(gt=0, le=1_000_000)]
Period = Annotated[float, Field(ge=0, le=1_000_000)]  # in days; 0: for ever


class Price(Record):
    """US dollars for a million tokens, or by another measure."""

    input: float = 0
    output: float = 0
    cached: float | None = None
    minute: float | None = None  # of a recording
    characters: float | None = None  # a million that are spoken
    picture: float | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        given = self.model_fields_set
        if not (given >= {"input", "output"} or given & {"minute", "characters", "picture"}):
            raise ValueError("should have input and output, or one of minute, characters and picture")
        return self


class ModelSettings(Record):
    light: ModelName = ""
    """The model for small jobs."""
    screen: ModelName = ""
    """The model that operates a screen or a phone."""
    embeddings: ModelName = ""
    """The model for search by meaning."""
    images: ModelName = ""
    """The model that draws."""
    transcription: ModelName = ""
    """The model that turns speech into text."""
    speech: ModelName = ""
    """The model that speaks."""
    only: bool = False
    """A routine or a specialist cannot name another model."""
    fallbacks: tuple[ModelName, ...] = ()
    """Tried in order when a model fails."""
    window: Annotated[int, Field(ge=0)] = 0
    """The context window, in tokens. 0: ask the server, or look it up."""
    tool_calls: Literal["auto", "native", "constrained"] = "auto"
    """The provider's own tool calls, or replies held to a grammar for a small model."""
    first_token_seconds: Amount = 600
    """How long a reply may take to begin."""
    gap_seconds: Amount = 120
    """How long a reply may then be silent."""
    routes: dict[Label, tuple[str, ...]] = Field(default_factory=dict)
    """For a label, who alone may see it."""
    prices: dict[str, Price] = Field(default_factory=dict)
    """A model's price, in US dollars."""


class Limits(Record):
    steps: Count = 60
    """Model replies in one run."""
    repeats: Count = 4
    """The same call with the same result. Twice as many failed steps in a row end a run too."""
    stuck_steps: Count = 6
    """Gestures in a row that show nothing new, after which a run ends."""
    run_tokens: Count = 3_000_000
    """The cap that holds where a model's price is not known."""
    run_dollars: Amount = 2
    """For one run. It is checked before each step, so the last one can go over."""
    day_dollars: Amount = 10
    """For one day, checked in the same way."""
    command_seconds: Amount = 300
    """For one shell command."""
    approval_hours: Amount = 24
    """Until an unanswered approval expires."""
    quiet_minutes: Amount = 30
    """The gap after which untrusted content leaves the prompt."""


class Rule(Record):
    # A mistyped key would make the rule wider than it was meant to be.
    model_config = ConfigDict(extra="forbid")

    tool: str  # this and the values of `arguments` are patterns with * and ?
    decision: Decision
    arguments: dict[str, str] = Field(default_factory=dict)
    reason: str = ""


class PolicySettings(Record):
    disabled: tuple[str, ...] = ()
    """Tools that are off."""
    rules: tuple[Rule, ...] = ()
    """Your own rules, each with a `tool` and a `decision`, and perhaps `arguments` and a `reason`."""
    always_ask: tuple[str, ...] = ()
    """Tools that always ask."""
    always_allow: tuple[str, ...] = ()
    """Tools that you allow in advance."""
    confined: bool = False
    """No yes opens a private address, a path outside the workspace, or an unsandboxed command."""


class SearchSettings(Record):
    provider: Literal["duckduckgo", "searxng", "brave"] = "duckduckgo"
    """Who answers a web search."""
    url: str = ""
    """SearXNG's address. For the others, it replaces the usual one."""


class NetworkSettings(Record):
    fake_ip: bool = False
    """Treats names that resolve into 198.18.0.0/15 as public, for proxies in fake-IP mode."""


class SandboxSettings(Record):
    enabled: bool = True
    """Without the sandbox, every command asks first."""
    memory_mb: Count = 4_096
    """For each of a command's processes, and for all together."""
    processes: Count = 512
    """That one command may have."""
    background_seconds: Amount = 6 * 3600
    """For a command in the background."""


class UndoSettings(Record):
    days: Amount = 30
    """How long snapshots are kept."""
    megabytes: Count = 2_000
    """How much room they may take."""


class MemorySettings(Record):
    learn: bool = True
    """The light pass over your new messages, which picks out facts."""
    profile_characters: Annotated[int, Field(ge=0, le=100_000)] = 2_000
    """The room for `SOUL.md` and `USER.md` in every request."""


class BackupSettings(Record):
    daily: bool = True
    """Whether the daemon takes daily backups."""
    keep: Annotated[int, Field(ge=1, le=1_000)] = 3
    """How many of each kind stay."""


class RetentionSettings(Record):
    tool_results_days: Period = 90
    """How long tools' results are kept. 0: for ever."""
    screenshots_days: Period = 14
    """The same for screenshots."""
    caches_days: Period = 30
    """The same for caches."""


class OutboxSettings(Record):
    speak: Literal["rarely", "sometimes", "freely"] = "sometimes"
    """How readily Gillie speaks first."""
    quiet_hours: Annotated[str, AfterValidator(_hours)] = ""
    """Such as `22:00-07:00`. Only reminders are pushed then."""
    desktop: bool = True
    """Notifications on this computer."""
    ntfy_url: Annotated[str, AfterValidator(_topic)] = ""
    """The address of an ntfy topic."""
    ntfy_text: bool = True
    """Without the text, ntfy learns only that there is a message."""


class BackgroundSettings(Record):
    day_dollars: Amount = 2
    """For all routines together."""
    day_runs: Count = 200
    """Runs in a day, of all routines together."""
    at_once: Annotated[int, Field(ge=1, le=64)] = 4
    """Runs at the same time."""
    task_dollars: Amount = 5
    """A task's budget, unless it has its own."""


class MailSettings(Record):
    cancel_seconds: Annotated[float, Field(ge=0, le=60)] = 5
    """How long a mail waits for a cancel, up to 60."""


class AttentionSettings(Record):
    morning: Annotated[str, AfterValidator(_time_of_day)] = "08:00"
    """When the morning's brief is sent. Empty: never."""
    evening: Annotated[str, AfterValidator(_time_of_day)] = "18:00"
    """The same for the evening's."""
    budget: Annotated[int, Field(ge=1, le=100)] = 7
    """Items in a brief."""
    days: Annotated[int, Field(ge=1, le=3_650)] = 60
    """Days of messages that the ledger reads."""
    refine: bool = True
    """Whether the light model words the brief."""
    names: tuple[str, ...] = ()
    """Further names that people call you."""


class DoctorSettings(Record):
    every_minutes: Annotated[float, Field(ge=0, le=1_000_000)] = 60
    """How often the daemon runs the health check. 0: only when asked."""


class BrowserSettings(Record):
    program: str = ""
    """Which browser Gillie drives. Empty: the installed Chrome, Chromium or Edge."""
    window: bool = False
    """Show it on this computer's desktop."""
    idle_minutes: Amount = 10
    """After which a tab closes, and with the last one the browser."""


class ScreenSettings(Record):
    desktop: Literal["off", "mine", "virtual"] = "off"
    """Your own screen, or a desktop of Gillie's own."""
    points: Literal["auto", "grid", "pixels"] = "auto"
    """How a model names a place."""


class PhoneSettings(Record):
    enabled: bool = False
    """Whether Gillie may use an Android phone."""
    device: str = ""
    """Its serial number or `host:port`. Empty: the only one."""
    adb_port: Annotated[int, Field(ge=1, le=65535)] = 5037
    """The adb server's port."""


class VoiceSettings(Record):
    language: Annotated[str, AfterValidator(_language)] = ""
    """The language that you dictate in, such as `en`. Empty: any."""
    speaker: Annotated[str, Field(min_length=1, max_length=200)] = "alloy"
    """Which of a provider's voices speaks."""


class HomeAssistantSettings(Record):
    url: str = ""
    """Its address, which `gillie home connect` sets. Empty: not connected."""
    always_ask: tuple[str, ...] = ()
    """Patterns for entities that always ask, besides those that do by their nature."""


class DevicesSettings(Record):
    sync: bool = True
    """Share events with paired computers."""
    approvers: tuple[str, ...] = ("*",)
    """The devices that may approve for this one: names, patterns or ids."""
    phone_warnings: bool = False
    """An app that the relay served may answer a warning."""
    answer_seconds: Amount = 90
    """Without word of a call on another device, after which its outcome is unknown."""


class ChannelsSettings(Record):
    approvers: tuple[str, ...] = ("*",)
    """The channels on which you may approve: names or patterns."""
    allowed: tuple[str, ...] = ()
    """The only senders that can count as you. Empty: any that paired."""
    language: Literal["en", "zh"] = "en"
    """Of Gillie's fixed words on channels."""


class Specialist(Record):
    role: Annotated[str, Field(min_length=1, max_length=4_000)]
    tools: tuple[str, ...] = ()  # empty: all that whoever calls on it has
    model: ModelName = ""


class ServerSettings(Record):
    host: str = "127.0.0.1"
    """The address that the daemon listens on."""
    port: Annotated[int, Field(ge=0, le=65535)] = 7433
    """Its port. 0: any free one."""
    names: tuple[str, ...] = ()
    """Host names under which you open the app, besides `localhost` and IP addresses."""


class Settings(Record):
    model: ModelName = ""
    """`provider:model`."""
    base_url: str = ""
    """For the main model's provider, in place of its usual address."""
    api_key: str = Field(default="", repr=False)
    """For the main model's provider. `gillie setup` puts a key in the vault instead."""
    mode: Mode = "balanced"
    """How much Gillie does without asking."""
    timezone: Annotated[str, AfterValidator(_known_zone)] = ""
    """Such as `Europe/Berlin`. Empty: this computer's."""
    addresses: tuple[str, ...] = ()
    """Your own mail addresses, besides those of connected accounts."""
    workspace: str = "~/Gillie"
    """Where Gillie may work freely. It cannot be inside the home."""
    models: ModelSettings = Field(default_factory=ModelSettings)
    limits: Limits = Field(default_factory=Limits)
    policy: PolicySettings = Field(default_factory=PolicySettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    network: NetworkSettings = Field(default_factory=NetworkSettings)
    sandbox: SandboxSettings = Field(default_factory=SandboxSettings)
    undo: UndoSettings = Field(default_factory=UndoSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    backups: BackupSettings = Field(default_factory=BackupSettings)
    retention: RetentionSettings = Field(default_factory=RetentionSettings)
    outbox: OutboxSettings = Field(default_factory=OutboxSettings)
    background: BackgroundSettings = Field(default_factory=BackgroundSettings)
    mail: MailSettings = Field(default_factory=MailSettings)
    attention: AttentionSettings = Field(default_factory=AttentionSettings)
    doctor: DoctorSettings = Field(default_factory=DoctorSettings)
    browser: BrowserSettings = Field(default_factory=BrowserSettings)
    screen: ScreenSettings = Field(default_factory=ScreenSettings)
    phone: PhoneSettings = Field(default_factory=PhoneSettings)
    voice: VoiceSettings = Field(default_factory=VoiceSettings)
    home_assistant: HomeAssistantSettings = Field(default_factory=HomeAssistantSettings)
    devices: DevicesSettings = Field(default_factory=DevicesSettings)
    channels: ChannelsSettings = Field(default_factory=ChannelsSettings)
    specialists: dict[str, Specialist] = Field(default_factory=dict)
    """Named sub-agents, each with a `role` and perhaps `tools` and a `model`."""
    server: ServerSettings = Field(default_factory=ServerSettings)
