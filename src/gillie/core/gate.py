"""The one door between a model's wishes and the world, as the loop sees it."""

from collections.abc import Collection, Sequence
from typing import Protocol

from gillie.core.authority import OWNER
from gillie.core.charters import CHAT, Charter
from gillie.core.events import Event, Payload
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.messages import ToolCall, ToolSpec
from gillie.core.values import frozen


class Recorder(Protocol):
    def __call__(
        self, payload: Payload, labels: Labels = NO_LABELS, sources: Sequence[str] = (), durable: bool = True
    ) -> Event:
        """Add an event to the run, if this process still holds the run's lease."""


@frozen
class Scene:
    """What the Sentinel needs to know about the prompt from which calls came."""

    conversation: str
    run: str
    reply: str  # the event that holds the calls
    labels: Labels
    typed: Sequence[str]  # the owner's own words
    untrusted: Sequence[str]  # what others wrote
    links: Collection[str]  # from the chosen search provider
    steered: bool  # the owner has written since the model decided on these calls
    record: Recorder
    charter: Charter = CHAT
    device: str = ""  # on which the owner wants the calls made
    asked_by: str = OWNER  # see `Authority`


class Gate(Protocol):
    def specs(
        self, groups: Collection[str], charter: Charter = CHAT, *, opened: bool = True
    ) -> tuple[ToolSpec, ...]:
        """The enabled tools that are shown while these groups are open, or all the others."""

    def briefing(self) -> str:
        """What a model should know of this home's set-up. It changes only when the owner changes that."""

    async def advance(self, calls: Sequence[ToolCall], scene: Scene) -> bool:
        """Take the next step with calls that have no receipt. It records nothing while all wait.

        True if it only waited for another run's change to end, and must be asked again.
        """

    def alarm(self, calls: Sequence[ToolCall]) -> float | None:
        """Until when one of them waits for another device."""

    def abandon(self, calls: Sequence[ToolCall], scene: Scene) -> None:
        """Give each call its receipt without running it, and withdraw its approval."""
