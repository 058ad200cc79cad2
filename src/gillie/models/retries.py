"""Whether to send the same request again, and when."""

import random
from asyncio import sleep

from gillie.core.messages import Delta, OnDelta
from gillie.models.endpoint import Endpoint
from gillie.models.failures import Cause, Failure
from gillie.models.transport import is_nearby

LONGEST_WAIT = 120

# Seconds before each further try. A kept connection that turns out to be closed is no reason to wait.
_WAITS: dict[Cause, tuple[float, ...]] = {
    Cause.DROPPED: (0, 0.5, 2),
    Cause.BROKEN: (0.5, 1, 4),
    Cause.BUSY: (2, 8, 20),
    Cause.UNREACHABLE: (0.5, 2),
    Cause.STALLED: (0,),
}
_NEARBY_UNREACHABLE = (0.2,)  # a server on this computer is either running or not


async def wait_to_retry(failure: Failure, retries: int, endpoint: Endpoint, on_delta: OnDelta) -> bool:
    nearby = failure.cause is Cause.UNREACHABLE and is_nearby(endpoint)
    waits = _NEARBY_UNREACHABLE if nearby else _WAITS.get(failure.cause, ())
    if retries >= len(waits):
        return False
    seconds = waits[retries] * random.uniform(0.8, 1) if failure.wait is None else failure.wait
    if seconds > LONGEST_WAIT:
        return False
    if seconds >= 1:
        why = "is limiting requests" if failure.cause is Cause.BUSY else "did not answer"
        on_delta(Delta("status", f"{endpoint.who} {why}; trying again in {seconds:.0f} s"))
    await sleep(seconds)
    return True
