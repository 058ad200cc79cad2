"""One probe that hangs or breaks never hides the others."""

import asyncio
from collections.abc import Sequence

from gillie.core.errors import GillieError
from gillie.core.probes import Finding, Probe
from gillie.core.records import Json

PATIENCE_SECONDS = 60


async def examine(probes: Sequence[Probe]) -> list[Json]:
    findings = await asyncio.gather(*map(_look, probes))
    return [
        {"check": probe.check, "state": finding.state, "detail": finding.detail}
        for probe, finding in zip(probes, findings, strict=True)
    ]


async def _look(probe: Probe) -> Finding:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await probe.look()
    except TimeoutError:
        return Finding("warning", f"There was no answer in {PATIENCE_SECONDS} seconds: check again later.")
    except GillieError as error:
        return Finding("failed", str(error))
    except Exception as error:
        return Finding("failed", f"The check itself broke ({error!r}): please report this.")
