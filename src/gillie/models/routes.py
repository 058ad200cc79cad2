"""Routing by label: the setting `models.routes` names the only models that may see each label."""

from gillie.core import clients, sharing
from gillie.core.errors import ModelError
from gillie.core.labels import Label, Labels
from gillie.core.settings import Settings

CHANNEL = "channel"  # in a route, as if it were the provider of each of them


def routed(settings: Settings, labels: Labels) -> list[Label]:
    """Those of the labels that have a route. An empty route is one that allows no model."""
    return [label for label in settings.models.routes if label in labels]


def allows(settings: Settings, labels: Labels, name: str) -> bool:
    forms = {name, name.partition(":")[0]}
    return all(forms.intersection(settings.models.routes[label]) for label in routed(settings, labels))


def listed(settings: Settings, labels: Labels) -> list[str]:
    """The models for conversation that every route allows, in the owner's order."""
    entries = [entry for label in routed(settings, labels) for entry in settings.models.routes[label]]
    others = _specialised(settings)
    names = dict.fromkeys(name for entry in entries for name in named(settings, entry) if name not in others)
    return [name for name in names if allows(settings, labels, name)]


def named(settings: Settings, entry: str) -> list[str]:
    """A provider alone stands for those of its models that the settings name elsewhere."""
    if ":" in entry:
        no_model = entry.partition(":")[0] in (clients.ROUTE, sharing.ROUTE, CHANNEL)
        return [] if no_model else [entry]
    models = settings.models
    known = (settings.model, *models.fallbacks, models.light, models.screen, *_specialised(settings))
    return [name for name in known if name and name.partition(":")[0] == entry]


def _specialised(settings: Settings) -> tuple[str, ...]:
    """The models that hold no conversation."""
    models = settings.models
    return models.embeddings, models.images, models.transcription, models.speech


def content(settings: Settings, labels: Labels) -> str:
    return f"{' and '.join(routed(settings, labels))} content"


def nowhere(settings: Settings, labels: Labels) -> ModelError:
    return ModelError(
        f"No model may see {content(settings, labels)}, so nothing was sent: "
        "name one as provider:model in the setting `models.routes`."
    )
