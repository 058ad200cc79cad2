"""Everything that `config.toml` can say, with its default."""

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
    screen: ModelName = ""
    embeddings: ModelName = ""
    images: ModelName = ""
    transcription: ModelName = ""
    speech: ModelName = ""
    only: bool = False  # a routine or a specialist cannot name another model
    fallbacks: tuple[ModelName, ...] = ()
    window: Annotated[int, Field(ge=0)] = 0  # 0: ask the server, or look it up
    tool_calls: Literal["auto", "native", "constrained"] = "auto"
    first_token_seconds: Amount = 600
    gap_seconds: Amount = 120
    routes: dict[Label, tuple[str, ...]] = Field(default_factory=dict)  # who alone may see a label
    prices: dict[str, Price] = Field(default_factory=dict)


class Limits(Record):
    steps: Count = 60
    repeats: Count = 4
    stuck_steps: Count = 6  # gestures in a row after which a page or a screen shows nothing new
    run_tokens: Count = 3_000_000
    run_dollars: Amount = 2
    day_dollars: Amount = 10
    command_seconds: Amount = 300
    approval_hours: Amount = 24
    quiet_minutes: Amount = 30


class Rule(Record):
    # A mistyped key would make the rule wider than it was meant to be.
    model_config = ConfigDict(extra="forbid")

    tool: str  # this and the values of `arguments` are patterns with * and ?
    decision: Decision
    arguments: dict[str, str] = Field(default_factory=dict)
    reason: str = ""


class PolicySettings(Record):
    disabled: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
    always_ask: tuple[str, ...] = ()
    always_allow: tuple[str, ...] = ()
    confined: bool = False  # no yes opens the local network, or a way out of the sandbox


class SearchSettings(Record):
    provider: Literal["duckduckgo", "searxng", "brave"] = "duckduckgo"
    url: str = ""  # SearXNG's address; for the others, it replaces the usual one


class NetworkSettings(Record):
    fake_ip: bool = False


class SandboxSettings(Record):
    enabled: bool = True
    memory_mb: Count = 4_096
    processes: Count = 512
    background_seconds: Amount = 6 * 3600


class UndoSettings(Record):
    days: Amount = 30
    megabytes: Count = 2_000


class MemorySettings(Record):
    learn: bool = True
    profile_characters: Annotated[int, Field(ge=0, le=100_000)] = 2_000


class BackupSettings(Record):
    daily: bool = True
    keep: Annotated[int, Field(ge=1, le=1_000)] = 3


class RetentionSettings(Record):
    tool_results_days: Period = 90
    screenshots_days: Period = 14
    caches_days: Period = 30


class OutboxSettings(Record):
    speak: Literal["rarely", "sometimes", "freely"] = "sometimes"  # how readily Gillie speaks first
    quiet_hours: Annotated[str, AfterValidator(_hours)] = ""
    desktop: bool = True
    ntfy_url: Annotated[str, AfterValidator(_topic)] = ""
    ntfy_text: bool = True  # else ntfy learns only that there is a message


class BackgroundSettings(Record):
    day_dollars: Amount = 2  # for all routines together
    day_runs: Count = 200
    at_once: Annotated[int, Field(ge=1, le=64)] = 4
    task_dollars: Amount = 5


class MailSettings(Record):
    cancel_seconds: Annotated[float, Field(ge=0, le=60)] = 5


class AttentionSettings(Record):
    morning: Annotated[str, AfterValidator(_time_of_day)] = "08:00"  # empty: never
    evening: Annotated[str, AfterValidator(_time_of_day)] = "18:00"
    budget: Annotated[int, Field(ge=1, le=100)] = 7
    days: Annotated[int, Field(ge=1, le=3_650)] = 60  # of messages that the ledger reads
    refine: bool = True
    names: tuple[str, ...] = ()  # what others call the owner


class DoctorSettings(Record):
    every_minutes: Annotated[float, Field(ge=0, le=1_000_000)] = 60  # 0: only when asked


class BrowserSettings(Record):
    program: str = ""  # empty: the installed Chrome, Chromium or Edge
    window: bool = False  # show it on this computer's desktop
    idle_minutes: Amount = 10  # after which a tab closes, and with the last one the browser


class ScreenSettings(Record):
    desktop: Literal["off", "mine", "virtual"] = "off"
    points: Literal["auto", "grid", "pixels"] = "auto"  # how the model names a place


class PhoneSettings(Record):
    enabled: bool = False
    device: str = ""  # a serial number or host:port; empty: the only one
    adb_port: Annotated[int, Field(ge=1, le=65535)] = 5037


class VoiceSettings(Record):
    language: Annotated[str, AfterValidator(_language)] = ""  # that is spoken to Gillie; empty: any
    speaker: Annotated[str, Field(min_length=1, max_length=200)] = "alloy"  # among a provider's voices


class HomeAssistantSettings(Record):
    url: str = ""  # empty: not connected
    always_ask: tuple[str, ...] = ()  # patterns for entities, besides those that ask by their nature


class DevicesSettings(Record):
    sync: bool = True
    approvers: tuple[str, ...] = ("*",)  # patterns for the names of those that may approve for this device
    phone_warnings: bool = False  # an app that the relay served may answer a warning
    answer_seconds: Amount = 90  # without word of a call, after which its outcome is unknown


class ChannelsSettings(Record):
    approvers: tuple[str, ...] = ("*",)  # patterns for the names of those on which the owner may approve
    allowed: tuple[str, ...] = ()  # the only senders that can count as the owner; empty: any that paired
    language: Literal["en", "zh"] = "en"  # of the kernel's fixed words there


class Specialist(Record):
    role: Annotated[str, Field(min_length=1, max_length=4_000)]
    tools: tuple[str, ...] = ()  # empty: all that whoever calls on it has
    model: ModelName = ""


class ServerSettings(Record):
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 7433
    names: tuple[str, ...] = ()  # host names, besides localhost, under which the app is opened


class Settings(Record):
    model: ModelName = ""
    base_url: str = ""
    api_key: str = Field(default="", repr=False)
    mode: Mode = "balanced"
    timezone: Annotated[str, AfterValidator(_known_zone)] = ""  # empty: this computer's
    addresses: tuple[str, ...] = ()
    workspace: str = "~/Gillie"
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
    server: ServerSettings = Field(default_factory=ServerSettings)
