"""What a request cost."""

from gillie.core.messages import Usage
from gillie.core.settings import ModelSettings
from gillie.models.catalogue import facts
from gillie.models.draft import Draft
from gillie.models.endpoint import Endpoint

_CACHE_WRITE_SURCHARGE = 0.25  # of the input price, at both OpenAI and Anthropic


def cost(endpoint: Endpoint, draft: Draft, usage: Usage, settings: ModelSettings) -> float | None:
    """US dollars: by the owner's price, the provider's own figure or the catalogue, in that order."""
    own = settings.prices.get(endpoint.name) or settings.prices.get(endpoint.model)
    if not own and draft.cost is not None:
        return draft.cost
    if own and own.picture is not None:
        return own.picture if draft.whole else 0
    price = own or facts(endpoint.name)
    if not price:
        free = endpoint.provider.on_this_computer or endpoint.provider.id == "chatgpt"
        return 0 if free or not (draft.steps or draft.whole) else None
    cached = min(usage.cached, usage.input)
    fresh = usage.input - cached + draft.cache_writes * _CACHE_WRITE_SURCHARGE
    reread = cached * (price.input if price.cached is None else price.cached)
    return (fresh * price.input + reread + usage.output * price.output) / 1e6
