"""Whether a channel hears. Only a completed poll proves it, and any process can read the proof."""

from gillie.channels.contract import Conflict, Unauthorized
from gillie.channels.events import Link
from gillie.channels.service import Channels
from gillie.core.probes import Finding

DEAF_SECONDS = 150  # without a completed poll
CONFLICT_SECONDS = 60  # the poll of a process that has just ended lingers for about half of that
LATE_SECONDS = 120  # for a reply to go out


def note_poll(channels: Channels, link: Link) -> None:
    with channels.journal.db.transaction(durable=False):
        channels.journal.db.run(
            "UPDATE channels SET polled = ?, fault = '', detail = '' WHERE id = ?",
            (channels.journal.now(), link.id),
        )


def note_fault(channels: Channels, link: Link, error: Exception) -> None:
    db, now, detail = channels.journal.db, channels.journal.now(), channels.explain(link, error)
    fault = "unauthorized" if isinstance(error, Unauthorized) else "unavailable"
    with db.transaction(durable=False):
        db.run("UPDATE channels SET fault = ?, detail = ? WHERE id = ?", (fault, detail, link.id))
        if isinstance(error, Conflict):  # two pollers take turns, so a good poll does not end a conflict
            db.run(
                "UPDATE channels SET first_conflict = iif(abs(?1 - last_conflict) < ?2, first_conflict, ?1), "
                "last_conflict = ?1 WHERE id = ?3",
                (now, DEAF_SECONDS, link.id),
            )
        if isinstance(error, Unauthorized):
            version = db.value("SELECT position FROM channels WHERE id = ?", (link.id,))
            title = f"Gillie is signed out of {link.name}"
            channels.outbox.post("failure", title, _sign_in(link), key=f"signed out {link.id} {version}")


def finding(channels: Channels, link: Link) -> Finding:
    if link.kind not in channels.kinds:
        off = f"The plugin for {link.name} is off or cannot load: see gillie plugin list."
        return Finding("failed", off, "unavailable")
    now = channels.journal.now()
    [(changed, polled, fault, detail, first, last)] = channels.journal.db.run(
        "SELECT changed, polled, fault, detail, first_conflict, last_conflict FROM channels WHERE id = ?",
        (link.id,),
    )
    if fault == "unauthorized":
        return Finding("failed", f"{detail} {_sign_in(link)}", "unauthorized")
    if last - first >= CONFLICT_SECONDS and abs(now - last) < DEAF_SECONDS:
        other = f"Another program takes the messages of {link.identity}: end it, or use an account apart."
        return Finding("failed", other, "stuck")
    if polled is None or abs(now - polled) >= DEAF_SECONDS:
        idle = "" if channels.journal.home.has_daemon() else "Only the daemon listens: run gillie."
        why = detail or idle or "Check the network and the service."
        if abs(now - changed) < DEAF_SECONDS and not fault:
            return Finding("unknown", f"{link.name} has not listened yet. {idle}".strip(), "untried")
        since = f" for {abs(now - polled) / 60:.0f} minutes" if polled else ""
        return Finding(
            "failed", f"{link.name} has heard nothing from its service{since}. {why}", "unavailable"
        )
    if fault:
        return Finding("warning", f"Its last poll failed, and it is trying again. {detail}", "unavailable")
    if not channels.people.owners(link):
        return Finding("warning", f"Nobody is paired: run gillie channel pair {link.name}.", "missing")
    if (entry := channels.queue.next(link)) and now - entry.time > LATE_SECONDS:
        return Finding("warning", f"It listens, but a reply is overdue. {entry.detail}".strip(), "partial")
    return Finding("ok", f"Listening as {link.identity}")


def _sign_in(link: Link) -> str:
    return f"Sign in again with gillie channel login {link.name}."
