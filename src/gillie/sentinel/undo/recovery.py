"""Finishing the snapshots that a crash cut off."""

import logging

from gillie.sentinel.undo import mirror
from gillie.sentinel.undo.snapshot import Plan, Snapshot

log = logging.getLogger(__name__)


def recover(snapshot: Snapshot) -> None:
    """Record what changed. Without a ticket nothing real did, or it is on record already."""
    with snapshot.store.hold(snapshot.id) as abandoned:
        if not abandoned:
            return
        ticket = snapshot.store.ticket(snapshot.id)
        if snapshot.recorded() or ticket is None:
            snapshot.close(None if snapshot.recorded() else [])
            return
        try:
            if (snapshot.work / "scans").exists():
                changes = mirror.left_by_crash(snapshot)
            else:
                snapshot.plan = Plan.model_validate_json((snapshot.work / "plan").read_bytes())
                changes = snapshot.compare()
            snapshot.kept.mkdir(parents=True, exist_ok=True)
        except OSError:
            log.exception("The snapshot %s cannot be finished yet", snapshot.id)
            return
        except (ValueError, EOFError):
            log.exception("The snapshot %s is damaged", snapshot.id)
            changes = []
        snapshot.record(ticket, changes, None)
        snapshot.close(changes)
