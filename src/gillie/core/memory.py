"""Memory, as the loop sees it."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from gillie.core.labels import NO_LABELS, Labels


class Recollection(NamedTuple):
    text: str = ""
    labels: Labels = NO_LABELS
    sources: tuple[str, ...] = ()  # the events that it quotes


class Recall(Protocol):
    def profile(self) -> Recollection:
        """Who the agent and its owner are, for the start of every request."""

    async def relevant(self, said: str, conversation: str, known: Collection[str]) -> list[Recollection]:
        """The facts that bear on a message, apart from the `known` events that the prompt has already."""
