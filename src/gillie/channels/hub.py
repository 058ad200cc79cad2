"""The daemon's round for channels: one line for each, and replies for the runs that began on them."""

import asyncio
import contextlib
import logging
from collections.abc import Iterable

from gillie.channels import answering, followups, health, line
from gillie.channels.desk import Desk
from gillie.channels.events import ChannelSet, Link
from gillie.channels.service import Channels
from gillie.core.errors import GillieError, StorageError
from gillie.home.locks import try_lock
from gillie.journal.store import pause

log = logging.getLogger(__name__)


class Hub:
    def __init__(self, channels: Channels, desk: Desk) -> None:
        self._channels, self._desk, self._journal = channels, desk, channels.journal
        self._lines: dict[int, asyncio.Task[None]] = {}  # by the position of the channel's settings
        self._links: dict[int, Link] = {}
        self._answered, self._fault = -1, ""

    async def keep(self) -> None:
        """Until no channel is left, or it is cancelled."""
        try:
            with self._journal.watch() as flag:
                while await self._follow_settings():
                    self._answer()
                    await pause(flag, line.LOOK_SECONDS)
        finally:
            await self._end(list(self._lines))

    async def _follow_settings(self) -> bool:
        wanted = {position for (position,) in self._journal.db.run("SELECT position FROM channels")}
        for position in wanted - self._links.keys():
            if found := self._journal.payload(position, ChannelSet):
                self._links[position] = found.link
        self._links = {position: link for position, link in self._links.items() if position in wanted}
        # A plugin's line ends as soon as the plugin is disabled.
        able = {position for position, link in self._links.items() if link.kind in self._channels.kinds}
        await self._end(self._lines.keys() - able)
        for position in able - self._lines.keys():
            self._lines[position] = asyncio.create_task(self._hold(self._links[position]))
        return bool(wanted)

    def _answer(self) -> None:
        """A fault here must not end the lines, which would cut off what they are sending."""
        if (head := self._journal.head()) == self._answered:
            return
        try:
            answering.answer(self._channels, self._desk)
            followups.tell(self._channels)
            self._answered, self._fault = head, ""
        except Exception as error:
            if self._fault != repr(error):
                log.warning("%s", error, exc_info=not isinstance(error, GillieError))
            self._fault = repr(error)

    async def _hold(self, link: Link) -> None:
        while True:
            try:
                with try_lock(self._journal.home.lock(f"channel-{link.id}")) as alone:
                    if alone:
                        async with self._channels.opened(link) as adapter:
                            await line.Line(self._channels, self._desk, link, adapter).run()
            except Exception as error:
                cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
                with contextlib.suppress(StorageError):
                    health.note_fault(self._channels, link, cause)
                await asyncio.sleep(line.LONGEST_PAUSE)
            await asyncio.sleep(line.LOOK_SECONDS)

    async def _end(self, positions: Iterable[int]) -> None:
        tasks = [self._lines.pop(each) for each in positions]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
