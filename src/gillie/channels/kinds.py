"""The kinds of channel. Each is imported only once it is set up, or its form is asked for."""

import pkgutil
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from gillie.channels.contract import Adapter
from gillie.core.errors import NotFound

if TYPE_CHECKING:
    from gillie.core.plugins import Channel

KINDS = {
    "telegram": "gillie.channels.telegram.adapter:Telegram",
    "matrix": "gillie.channels.matrix.adapter:Matrix",
    "feishu": "gillie.channels.feishu.adapter:Feishu",
    "mailbox": "gillie.channels.mailbox.adapter:Mailbox",
    "sms": "gillie.channels.sms.adapter:Sms",
}


class Kinds:
    """Gillie's own, and those of the plugins that are enabled just now."""

    def __init__(self, plugged: Callable[[], Mapping[str, tuple[str, type["Channel"]]]]) -> None:
        self._plugged = plugged

    def __contains__(self, kind: str) -> bool:
        return kind in KINDS or kind in self._plugged()

    def names(self) -> list[str]:
        return [*KINDS, *self._plugged()]

    def load(self, kind: str) -> type[Adapter]:
        if kind in KINDS:
            found: type[Adapter] = pkgutil.resolve_name(KINDS[kind])
            return found
        if offered := self._plugged().get(kind):
            from gillie.channels.plugged import adapter_of

            return adapter_of(*offered)
        known = ", ".join(self.names())
        raise NotFound(f"There is no kind of channel called {kind[:40]}: choose one of {known}.")
