"""How many tokens fit in a request."""

import contextlib
from typing import TYPE_CHECKING

from gillie.core.settings import Settings
from gillie.models.catalogue import facts
from gillie.models.endpoint import Endpoint
from gillie.models.failures import Failure

if TYPE_CHECKING:
    from gillie.models.transport import Transport

ASSUMED = 128_000  # a server with less says so in its first refusal
MOST_BY_DEFAULT = 200_000  # every step pays for the whole prompt, and longer ones cost more a token
_OLLAMA_DEFAULT = 4_096


def window_of(endpoint: Endpoint, settings: Settings, stated: int) -> int:
    """The owner's setting, else what the server stated, else the catalogue. Never above what was stated."""
    chosen = settings.models.window if endpoint.name == settings.model else 0
    if chosen:
        return min(chosen, stated or chosen)
    known = facts(endpoint.name)
    return min(stated or (known.window if known else ASSUMED), MOST_BY_DEFAULT)


async def loaded_window(transport: "Transport", endpoint: Endpoint, patience: float) -> int:
    """The size that Ollama has loaded a model with, which is not the one that it advertises. 0: not known."""
    names = (endpoint.model.lower(), f"{endpoint.model.lower()}:latest")

    async def look() -> int:
        loaded = (await transport.ask(endpoint, "/api/ps")).get("models") or ()
        sizes = (m.get("context_length") or _OLLAMA_DEFAULT for m in loaded if m["name"].lower() in names)
        return int(next(sizes, 0))

    # Whatever is wrong with the server, the request itself will report it.
    with contextlib.suppress(Failure, LookupError, TypeError, ValueError, AttributeError):
        if size := await look():
            return size
        load = {"model": endpoint.model, "stream": False}  # with no prompt, this only loads the model
        await transport.ask(endpoint, "/api/generate", load, patience)
        return await look()
    return 0
