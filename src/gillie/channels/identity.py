"""The tools with which Gillie acts as itself. Each exists only while its kind of channel is set up."""

import pkgutil
from collections.abc import Sequence

from gillie.channels.errands import Errands
from gillie.channels.service import Channels
from gillie.core.tools import Tool

_TOOLS = {"mailbox": "gillie.channels.mailbox.tools:tools", "sms": "gillie.channels.sms.tools:tools"}


class Identity:
    def __init__(self, channels: Channels) -> None:
        self._channels, self._version = channels, ""
        self._tools: Sequence[Tool] = ()

    def tools(self) -> Sequence[Tool]:
        """The same object until a channel changes. Of several of a kind, they use the first by name."""
        version = self._channels.journal.db.value("SELECT group_concat(position) FROM channels")
        if version != self._version:
            links = {each.kind: each for each in reversed(self._channels.all()) if each.kind in _TOOLS}
            errands = Errands(self._channels)
            made = (pkgutil.resolve_name(_TOOLS[kind])(errands, links[kind]) for kind in sorted(links))
            self._version, self._tools = version, tuple(each for some in made for each in some)
        return self._tools
