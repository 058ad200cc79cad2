"""Each channel's health. A probe reads what the poller noted, since a second poller would be a conflict."""

from functools import partial

from gillie.channels import health
from gillie.channels.events import Link
from gillie.channels.service import Channels
from gillie.core.probes import Finding, Probe


def probes(channels: Channels) -> list[Probe]:
    async def look(link: Link) -> Finding:
        return health.finding(channels, link)

    return [Probe(f"channel {each.name}", partial(look, each)) for each in channels.all()]
