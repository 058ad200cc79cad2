"""What the hub asks of the layers above it. `gillie.desk.channels` has the one implementation."""

from collections.abc import Sequence
from typing import Protocol

from gillie.channels.contract import Incoming
from gillie.channels.events import Link
from gillie.channels.people import Group
from gillie.core.actions import Scope
from gillie.core.labels import Labels
from gillie.sentinel.approvals import Approval


class Desk(Protocol):
    async def say(
        self, text: str, by: str, key: str, attachments: Sequence[str], quoted: str, labels: Labels
    ) -> None:
        """In the main conversation, once for each key. The text is never taken for a control word."""

    async def store(self, name: str, data: bytes, labels: Labels) -> str:
        """A new file in the workspace. Whatever reads it later gains these labels."""

    async def transcribe(self, audio: bytes, media_type: str) -> str: ...

    def stop(self) -> bool:
        """Whether the main conversation had a run to stop."""

    def waiting(self) -> list[Approval]: ...

    def settle(self, approval: str, approved: bool, scope: Scope, by: str) -> tuple[Approval, Scope]: ...

    def feed(self, link: Link, group: Group, messages: Sequence[Incoming]) -> None:
        """If the group is a source, it gains these, and is up to date as of now."""
