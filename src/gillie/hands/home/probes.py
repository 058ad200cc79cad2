"""The check of Home Assistant, once it is connected. A routine that waits for it tells of outages."""

from functools import partial

from gillie.core.errors import GillieError
from gillie.core.probes import Finding, Probe, Visit
from gillie.hands.kit import Kit


def probes(kit: Kit, visit: Visit) -> list[Probe]:
    connected = bool(kit.config().home_assistant.url)
    return [Probe("home assistant", partial(_examine, kit, visit.asked))] * connected


async def _examine(kit: Kit, asked: bool) -> Finding:
    from gillie.hands.home import link
    from gillie.hands.home.survey import survey

    try:
        to = link.saved(kit)
        if not asked:
            return Finding("unknown", "It is connected, and was not tried: run `gillie doctor`.", "untried")
        async with to.open() as line:
            count = len((await survey(line, services=True)).entities)
            await line.follow(wanted=lambda entity: False)
    except GillieError as error:
        cause = isinstance(error, link.Unauthorized)
        return Finding("failed", str(error), "unauthorized" if cause else "unavailable")
    if not count:
        return Finding("warning", "The token's user sees no entities: check its rights.", "blank")
    return Finding("ok", f"Home Assistant {line.version} has {count:,} entities, and reports their changes.")
