"""Whether a home whose seat is missing at the relay was revoked. Erasing it cannot be undone."""

import logging
from typing import Literal

from gillie.hosted.brain import Brain

DOUBT_SECONDS = 7 * 86_400

_SINCE = "hosted:shut-out"  # in the vault

log = logging.getLogger(__name__)


async def standing(brain: Brain) -> Literal["seated", "revoked", "unknown"]:
    """It is unknown where the whole account is gone, as it also is while a database is being restored."""
    claim, roster, now = brain.claim, brain.devices.roster, brain.journal.now()
    pairing = roster.pairing()
    seats = claim.seated([each.seat for each in roster.members()]) if claim.is_revoked() else None
    if not pairing or seats is None or pairing.seat in seats:
        brain.vault.delete(_SINCE)
        return "seated"
    if not roster.others():  # so nobody has revoked it: a crash came while it was leaving
        await brain.devices.pairing.leave(force=True)
        return "seated"
    if seats:
        return "revoked"
    if not (since := brain.vault.get(_SINCE)):
        log.warning("The relay has no account for home %s, which is erased in a week.", claim.home)
        brain.vault.set(_SINCE, since := f"{now:.3f}")
    return "revoked" if now - float(since) > DOUBT_SECONDS else "unknown"
