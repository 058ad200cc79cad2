"""What Gillie writes to others as itself. Until `begun` is on disk nothing has gone; after it, no retry."""

import asyncio
import contextlib
import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from gillie.channels.contract import Adapter, NotSent, Refused, Unknown
from gillie.channels.events import Link, Stage, Wrote
from gillie.channels.service import Channels
from gillie.core.actions import Action
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.labels import UNTRUSTED
from gillie.core.tools import Result

PREFIX = "followup-"  # of the conversation in which answers are dealt with; then comes the first call's id
OPEN_SECONDS = 30 * 86_400  # for which an answer is followed up

A = TypeVar("A", bound=Adapter)
T = TypeVar("T")


class Errand(NamedTuple):
    call: str
    first: str  # the call that began the exchange


class Errands:
    def __init__(self, channels: Channels) -> None:
        self.channels, self._journal = channels, channels.journal

    def link(self, context: Context, usual: Link) -> Link:
        """A follow-up goes on under the identity that was answered."""
        first = context.conversation.removeprefix(PREFIX)
        channel = self._journal.db.value("SELECT channel FROM channel_errands WHERE call = ?", (first,))
        link = (channel and self.channels.find(channel)) or usual
        if why := self.channels.queue.barred(link, context.labels):
            raise ToolError(f"Not sent. {why}")
        return link

    @contextlib.asynccontextmanager
    async def opened(self, link: Link, kind: type[A]) -> AsyncIterator[A]:
        async with self.channels.opened(link) as adapter:
            assert isinstance(adapter, kind)
            yield adapter

    async def send(self, context: Context, link: Link, thread: str, post: Callable[[], Awaitable[T]]) -> T:
        """`thread` is what an answer will have in its own. Raises `Unknown` where it may have gone."""
        await asyncio.sleep(context.action.grace if context.action else 0)
        if self._stage(context) not in ("", "refused"):
            raise Unknown("It was begun before.")
        follows = context.conversation.startswith(PREFIX)
        first = context.conversation.removeprefix(PREFIX) if follows else context.key
        begun = Wrote(
            call=context.key, stage="begun", channel=link.id, thread=_hashed(link, thread), first=first
        )
        self._journal.append(begun)
        try:
            return await post()
        except (NotSent, Refused) as error:
            self.record(context, "refused")
            failure = ToolError(f"Not sent, to anyone. {self.channels.explain(link, error)}")
            failure.labels = UNTRUSTED  # a server's words
            raise failure from None

    def record(self, context: Context, stage: Stage) -> None:
        self._journal.append(Wrote(call=context.key, stage=stage))

    def confirm(self, context: Context) -> None:
        self.record(context, "confirmed")

    def is_confirmed(self, context: Context, action: Action) -> bool:
        return self._stage(context) == "confirmed"

    def is_untouched(self, context: Context, action: Action) -> bool:
        return self._stage(context) in ("", "refused")

    def unknown(self, to: str) -> Result:
        told = (
            f"The connection broke while the message to {to} was being sent. "
            "It may have gone, so it is sent again only with your yes. Should it be?"
        )
        return Result(f"{told} Ask the owner.", unknown=True, caveat=told)

    def answered_by(self, link: Link, thread: Sequence[str]) -> Errand | None:
        query = (
            "SELECT call, first FROM channel_errands WHERE thread = ? AND stage != 'refused' AND time > ? "
            "ORDER BY time DESC LIMIT 1"
        )
        for each in reversed(thread):
            for row in self._journal.db.run(query, (_hashed(link, each), self._journal.now() - OPEN_SECONDS)):
                return Errand(*row)
        return None

    def _stage(self, context: Context) -> str:
        query = "SELECT stage FROM channel_errands WHERE call = ?"
        return str(self._journal.db.value(query, (context.key,)) or "")


def _hashed(link: Link, thread: str) -> str:
    return hashlib.sha256(f"{link.id} {thread}".encode(errors="replace")).hexdigest()[:32]
