"""The kinds of channel. Each is imported only once it is set up, or its form is asked for."""

import pkgutil

from gillie.channels.contract import Adapter
from gillie.core.errors import NotFound

KINDS = {
    "telegram": "gillie.channels.telegram.adapter:Telegram",
    "matrix": "gillie.channels.matrix.adapter:Matrix",
    "feishu": "gillie.channels.feishu.adapter:Feishu",
}


def load(kind: str) -> type[Adapter]:
    if kind not in KINDS:
        raise NotFound(f"There is no kind of channel called {kind[:40]}: choose one of {', '.join(KINDS)}.")
    found: type[Adapter] = pkgutil.resolve_name(KINDS[kind])
    return found
