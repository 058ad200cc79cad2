"""The owner's devices: how they stand, and waiting for them where no daemon does."""

import asyncio
import contextlib
import difflib
import re
from collections.abc import AsyncIterator, Callable
from typing import Literal

from pydantic import Field, ValidationError

from gillie.app import App
from gillie.core.errors import GillieError, NotFound
from gillie.core.records import Json, Record
from gillie.desk import approvals, views
from gillie.devices.tables import is_awaited
from gillie.journal.store import pause

LOOK_SECONDS = 0.1
LOOK_ON_SECONDS = 20
DAEMON_SECONDS = 30  # without progress, after which the daemon's exchange is no longer waited for
BRAIN_WARNING = (
    "A hosted brain is one of your computers, run by someone else. It gets your conversations, memory and "
    "tasks, and its operator can read them. It can ask your devices to use their tools, under their own "
    "rules, and can invite and revoke devices. Revoke it at any time to end that."
)


class _Loan(Record):
    token: str
    path: str = Field(pattern=r"^(/[\w-]+)+$")
    models: list[str] = Field(min_length=1)
    allowance: float
    spent: float
    unit: Literal["dollars", "tokens"]
    days: float


def names(app: App) -> Json | None:
    """Of this device, and of those that can be called on. It asks no relay."""
    if app.peers() is None:
        return None
    roster = app.devices.roster
    others = [{"id": e.seat, "name": e.name, "kind": e.kind} for e in roster.others("computer", "hands")]
    return {"name": roster.me.name, "others": others}


async def listed(app: App, *, look: bool = True) -> Json:
    """Without a `look` at the relay, or if that fails, nobody is known to be online."""
    devices, settings = app.devices, app.config().devices
    pairing, seats = devices.roster.pairing(), None
    trouble = pairing.trouble if pairing else ""
    if pairing and look:
        try:
            seats, trouble = await devices.post.seats(), ""
        except GillieError as error:
            trouble = str(error)
    living = (
        e for e in devices.roster.members() if not e.revoked and (e.card or seats is None or e.seat in seats)
    )
    return {
        "paired": bool(pairing),
        "relay": pairing.relay if pairing else "",
        "sync": settings.sync,
        "trouble": trouble,
        "devices": [_device(app, each.seat, seats) for each in living],
    }


def _device(app: App, seat: str, seats: dict[str, Json] | None) -> Json:
    devices = app.devices
    member, link = devices.roster.find(seat), devices.roster.link(seat)
    assert member
    this, there = seat == devices.roster.paired().seat, (seats or {}).get(seat)
    state = (
        "unknown"
        if seats is None
        else "gone"
        if not there
        else "online"
        if there.get("online")
        else "asleep"
        if member.hosted
        else "offline"
    )
    return {
        "id": seat,
        "name": member.name,
        "kind": member.kind,
        "hosted": member.hosted,
        "state": "this" if this else state if member.active else "invited",
        "heard": link.heard and views.iso(app, link.heard),
        "sync": member.kind == "computer" and (app.config().devices.sync if this else link.sync),
        "model": member.kind == "computer" and (bool(app.config().model) if this else link.model),
        "approves": this or devices.may_approve(member),
        "to_come": 0 if this else devices.syncing.to_come(link),
        "to_go": 0 if this else devices.syncing.to_go(member, link),
        "work": devices.parts.homes.counts().get(member.journal, 0),
        "faults": {name: link.faults.get(name, 0) for name in ("forged", "missing", "repeated")},
        "trouble": link.trouble,
    }


def progress(app: App) -> str:
    roster, syncing = app.devices.roster, app.devices.syncing
    links = [(e, roster.link(e.seat)) for e in roster.members() if not e.revoked and e != roster.me]
    if coming := max((syncing.to_come(link) for _, link in links), default=0):
        here = sum(app.journal.heads().values())
        return f"{here:,} of {here + coming:,} events are here"
    going = max((syncing.to_go(*each) for each in links), default=0)
    return f"events still to be sent: {going:,}" if going else ""


async def sync(app: App, show: Callable[[str], None] = lambda text: None) -> None:
    """Send all that there is, and take in all that waits. Raises `GillieError` if the relay fails."""

    def tell() -> None:
        if text := progress(app):
            show(text)

    try:
        if not await app.devices.exchange.visit(tell):
            await _until_taken_in(app, tell)
    except GillieError as error:
        app.devices.roster.note_trouble(str(error))
        raise
    app.devices.roster.note_trouble("")


async def _until_taken_in(app: App, tell: Callable[[], None]) -> None:
    devices, loop = app.devices, asyncio.get_running_loop()
    last, since = None, loop.time()
    while waiting := (await devices.post.seats()).get(devices.roster.paired().seat, {}).get("waiting"):
        if waiting != last:
            last, since = waiting, loop.time()
        elif loop.time() - since > DAEMON_SECONDS:
            raise GillieError("The daemon is not taking in what other devices have sent: restart it.")
        tell()
        await asyncio.sleep(LOOK_SECONDS * 2)


async def borrow(app: App, model: str = "") -> Json:
    """Make a model that the relay lends the default, if it answers."""
    from gillie.models.setup import Setup

    try:
        loan = _Loan.model_validate(await app.devices.post.ask("lend", {}))
    except ValidationError:
        raise GillieError("The relay's offer cannot be read: check its version.") from None
    if (model := model.removeprefix("custom:") or loan.models[0]) not in loan.models:
        raise NotFound(f"The relay does not lend that model: choose one of {', '.join(loan.models)}.")
    address = app.devices.roster.paired().relay + loan.path
    notices = await Setup(app.models, app.config).choose(f"custom:{model}", address, loan.token)
    return loan.model_dump(exclude={"token", "path"}) | {"model": model, "notices": notices}


def addressee(app: App, text: str) -> str:
    """The other device that a message begins with, as in "@laptop …". Any other @word is only a word."""
    found = re.match(r"\s*[@＠]([\w-]{1,200})", text)
    if not (found and (names := (app.peers() or "").split())):
        return ""
    word, own = found[1].casefold(), app.devices.roster.me.name
    # Chinese has no space after the name.
    fitting = [each for each in (own, *names) if re.match(f"{re.escape(each)}(?![a-z0-9_-])", word)]
    if not fitting and (near := difflib.get_close_matches(word, names, n=1, cutoff=0.8)):
        raise GillieError(f"No device is called {word}: write @{near[0]}, or leave the @ out.")
    return "" if (name := max(fitting, key=len, default=own)) == own else name


def stop_elsewhere(app: App, conversation: str) -> str:
    """Ask the devices that have a run open in it to stop. Gives the latest such run."""
    runs = app.conversations.runs(conversation) if app.peers() else ()
    stopped = ""
    for run in (each for each in runs if each.ended is None and not each.here):
        [started] = app.journal.select("position = ?", (run.position,), blank="1")
        if (member := app.devices.roster.at_home(started.device)) and member.active:
            app.devices.handing.pass_on(started.device, {"about": conversation, "do": "stop", "run": run.id})
            stopped = stopped or run.id
    return stopped


def is_awaiting(app: App, conversation: str) -> bool:
    """Whether it waits for another device, and not for the owner."""
    away = is_awaited(app.journal, conversation)
    return away and not (approvals.waiting(app, conversation) or app.conversations.paused(conversation))


async def wait_for_word(app: App, conversation: str) -> None:
    """Until its run can go on, or needs the owner."""
    with app.journal.watch() as flag:
        while is_awaiting(app, conversation) and (run := app.conversations.open_run(conversation)):
            for each in (run, *app.conversations.parts(run.id)):
                due = each.status == "waiting" and each.alarm is not None and each.alarm <= app.journal.now()
                if due or each.status == "running":
                    await app.runner.advance(each.conversation)
                    return
            await pause(flag, LOOK_SECONDS)


async def look_on(app: App, name: str) -> None:
    """At a run of another device's, until it has ended or needs the owner again. That may never be."""
    with app.journal.watch() as flag, contextlib.suppress(TimeoutError):
        async with asyncio.timeout(LOOK_ON_SECONDS):
            while app.conversations.run(name).ended is None:
                outcome = views.outcome(app, name)
                if outcome["approvals"] or outcome["question"]:
                    return
                await pause(flag, LOOK_SECONDS)


@contextlib.asynccontextmanager
async def connected(app: App) -> AsyncIterator[None]:
    """For a command that waits for another device. A daemon's connection serves as well."""
    if app.peers() is None:
        yield
        return
    keeping = asyncio.create_task(app.devices.exchange.keep())
    try:
        yield
    finally:
        keeping.cancel()
        await asyncio.gather(keeping, return_exceptions=True)


async def send_off(app: App) -> None:
    """Before a command ends: what it queued must not wait for the next gillie sync."""
    if app.devices.post.has_queued and app.journal.db.value("SELECT 1 FROM letters"):
        await app.devices.exchange.send()


def qr_code(code: str) -> list[str]:
    """Rows of 1 for dark and 0 for light, without the quiet zone."""
    import segno

    return ["".join(map(str, row)) for row in segno.make_qr(code, error="m").matrix]
