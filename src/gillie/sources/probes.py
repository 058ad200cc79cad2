"""Each source's state. A probe reads what the last sync found, and reaches no server."""

from functools import partial

from gillie.core.probes import Finding, Probe
from gillie.sources.contract import Source
from gillie.sources.service import Sources


def probes(sources: Sources) -> list[Probe]:
    async def look(source: Source) -> Finding:
        status = sources.status(source)
        if status.state == "fresh":
            return Finding("ok", f"Fresh, with {status.items:,} item{'s' * (status.items != 1)}")
        sentence = status.sentence(sources.zone())
        if status.tried is None and not status.progress:
            return Finding("unknown", sentence, "untried")
        return Finding(
            "warning" if status.state in ("stale", "partial") else "failed", sentence, status.state
        )

    # A source tells of its own outage.
    return [Probe(f"source {each.name}", partial(look, each), alarms=()) for each in sources.all()]
