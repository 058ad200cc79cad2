"""From a plugin's name and its form to a source."""

from collections.abc import Mapping

from gillie.core.errors import GillieError
from gillie.core.plugins import OfferedSource
from gillie.core.records import Json
from gillie.sources import places
from gillie.sources.contract import Plan, Source, SourceFault


def plan(location: str, options: dict[str, str], offers: Mapping[str, OfferedSource]) -> Plan:
    offer = _offer(location, offers)
    places.only_options(options, *offer.made.fields)
    for name, label in offer.made.fields.items():
        if name not in options:
            raise GillieError(f"{offer.declaration.source} needs the option {name} ({label}): give it.")
    secret = next(iter(offer.made.secrets.values()), "")
    source = Source(
        name=location,
        kind="plugin",
        location=location,
        options=options,
        signs_in="password" if secret else "",
    )
    return Plan(source, advice=secret and f"{offer.declaration.source}: {secret}")


def order(source: Source, offers: Mapping[str, OfferedSource]) -> Json:
    """What the sync's process needs to find the plugin, and to know that it is the one that was enabled."""
    offer = _offer(source.location, offers)
    declared = offer.declaration.model_dump(mode="json")
    return {"module": offer.module, "attribute": offer.attribute, "declaration": declared}


def _offer(name: str, offers: Mapping[str, OfferedSource]) -> OfferedSource:
    if name not in offers:
        cause = f"No plugin called {name[:60]} is on and has a source"
        raise SourceFault("unavailable", f"{cause}: gillie plugin list says how each stands.")
    return offers[name]
