"""How far a grant reaches, and what a lasting yes would grant."""

from collections.abc import Sequence
from pathlib import PurePath

from gillie.core.actions import Effect, Grant, Kind, Place, Reach
from gillie.core.authority import OWNER
from gillie.sentinel.addresses import site

_PATHS = (Kind.READ, Kind.WRITE, Kind.DELETE)


def grant_for(effect: Effect | None, grants: Sequence[Grant], identity: str = OWNER) -> Grant | None:
    """Leave to write to someone as Gillie is no leave to write in the owner's name, nor the reverse."""
    fitting = (grant for grant in grants if grant.reach.identity == identity)
    return next((grant for grant in fitting if effect and _covers(grant.reach, effect)), None)


def _covers(reach: Reach, effect: Effect) -> bool:
    # Leave to upload to a site is leave to download from it, and never the other way round.
    fits = reach.kind == effect.kind or (reach.kind, effect.kind) == (Kind.SEND, Kind.FETCH)
    if not fits or (effect.place == Place.LOCAL_NETWORK and not reach.local):
        return False
    if effect.kind in _PATHS:
        return PurePath(effect.target).is_relative_to(reach.target)
    return reach.target == (site(effect.target) or effect.target)


def reach_of(concerns: Sequence[Effect | None], identity: str = OWNER) -> list[Reach]:
    """What to grant so that none of these comes up again, or nothing if one of them always will."""
    effects = [effect for effect in concerns if effect and effect.kind != Kind.RUN]
    if len(effects) < len(concerns):
        return []
    reaches = (
        Reach(kind=e.kind, target=_widened(e), local=e.place == Place.LOCAL_NETWORK, identity=identity)
        for e in effects
    )
    return list(dict.fromkeys(reaches))


def _widened(effect: Effect) -> str:
    parts = PurePath(effect.target).parts
    if effect.kind == Kind.WRITE and len(parts) == 3 and parts[0] == "calendar:":
        return effect.target.rpartition("/")[0]  # its calendar, since the next event has another id
    if effect.kind not in _PATHS:
        return site(effect.target) or effect.target
    folder = PurePath(effect.target).parent
    # A yes for one file never opens a folder as high up as /etc or /home/ann.
    return str(folder) if effect.place == Place.WORKSPACE or len(folder.parts) > 3 else effect.target
