"""A budget holds only if every call has a price."""

import tempfile
from pathlib import Path

from gillie.core.errors import GillieError
from gillie.home.config import Config
from gillie.home.folder import Home
from gillie.hosted.brain import environment_with
from gillie.models.catalogue import facts


def check_model() -> None:
    with tempfile.TemporaryDirectory() as empty:
        settings = Config(Home(Path(empty)), environment_with({}))()
    models = settings.models
    if not settings.model:
        raise GillieError("A worker needs a model: set GILLIE_MODEL, and its key in GILLIE_API_KEY.")
    for name in filter(None, (settings.model, models.light, models.embeddings, *models.fallbacks)):
        if name.startswith(("local:", "chatgpt:")):
            raise GillieError(f"A worker cannot use {name}: name a provider's model, or a server's.")
        if not (facts(name) or {name, name.partition(":")[2]} & models.prices.keys()):
            raise GillieError(
                f"{name} has no known price, so no budget would hold: set GILLIE_MODELS_PRICES to "
                f'{{"{name}": {{"input": 1, "output": 4}}}}, in dollars for a million tokens.'
            )
