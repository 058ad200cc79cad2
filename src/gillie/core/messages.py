"""What goes to a model and what comes back, in no provider's format."""

from collections.abc import Callable
from typing import Literal, Protocol

from pydantic import Field

from gillie.core.labels import NO_LABELS, Labels
from gillie.core.records import Json, Record
from gillie.core.values import frozen

Role = Literal["chat", "light", "screen", "embeddings", "images", "transcription", "speech"]

IMAGE_TOKENS = 1_500


class Image(Record):
    media_type: str
    data: str  # base64


class ToolCall(Record):
    id: str  # the provider's, which need not be unique
    name: str
    arguments: Json = Field(default_factory=dict)
    problem: str = ""  # why the arguments could not be read; such a call never runs
    extra: Json = Field(default_factory=dict)  # what the wire needs back, such as a signature
    ref: str = ""  # the kernel's own id for the call, unique in the journal


class Message(Record):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    note: str = ""  # what the kernel adds to the words: the time, attachments, a cut
    images: tuple[Image, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""  # on a tool message, the `id` of the call that it answers
    failed: bool = False  # on a tool message
    reasoning: str = ""
    model: str = ""  # `provider:model` of an assistant message's author
    extra: Json = Field(default_factory=dict)  # what the wire needs back, such as thinking blocks

    @property
    def content(self) -> str:
        """All the text that the model reads."""
        return f"{self.text}\n\n{self.note}" if self.text and self.note else self.text or self.note


class ToolSpec(Record):
    name: str
    description: str
    parameters: Json
    # A pattern. A small model is shown the tool only once a message matches it.
    cues: str = Field(default="", exclude=True)
    labels: Labels = Field(default=NO_LABELS, exclude=True)  # of these very words


@frozen
class Request:
    system: str
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()
    # Tools of groups that are not open. They can be called, but a wire does not send them.
    closed_tools: Callable[[], tuple[ToolSpec, ...]] = tuple
    role: Role = "chat"
    model: str = ""  # in place of the role's
    max_output: int = 4_096
    labels: Labels = NO_LABELS
    conversation: str = ""
    run: str = ""


class Usage(Record):
    input: int = 0  # cached tokens included
    output: int = 0
    cached: int = 0
    estimated: bool = False


class Reply(Record):
    message: Message
    usage: Usage = Field(default_factory=Usage)
    cost: float | None = None  # US dollars; None where the price is not known
    cut_off: bool = False  # it reached the output limit
    notices: tuple[str, ...] = ()  # for the owner: a fallback answered, a tool was left out
    labels: Labels = NO_LABELS  # of closed tools that the model was shown all the same


@frozen
class Delta:
    """A piece of a reply on its way. `reset` takes back all pieces so far, as before a retry.

    `status` says what a wait is for, such as a model that is loading.
    """

    kind: Literal["text", "reasoning", "reset", "status"]
    text: str = ""


OnDelta = Callable[[Delta], None]


class Model(Protocol):
    async def window(self, role: Role = "chat", labels: Labels = NO_LABELS, model: str = "") -> int:
        """How many tokens fit in one request with these labels, its reply included."""

    async def reply(self, request: Request, on_delta: OnDelta) -> Reply:
        """Stream one reply, or raise `ModelError`. Cancelling closes the connection."""


def estimate_tokens(text: str) -> int:
    """Errs high for prose: three bytes a token, which is one token for a Chinese character."""
    return (len(text) if text.isascii() else len(text.encode(errors="replace"))) // 3 + 1


def message_tokens(message: Message) -> int:
    calls = sum(estimate_tokens(f"{call.name}{call.arguments}") + 8 for call in message.calls)
    words = estimate_tokens(message.content) + estimate_tokens(message.reasoning)
    return 4 + words + calls + IMAGE_TOKENS * len(message.images)
