"""What the daemon does by itself. With nothing to do, each round only looks: no write, no model call."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable, Coroutine
from functools import cache
from typing import TYPE_CHECKING, Any

from gillie.app import App
from gillie.attention.editions import Editions
from gillie.channels.tables import any_set_up
from gillie.core.errors import GillieError
from gillie.hands.home import tools as home_tools
from gillie.memory.tending import Tending
from gillie.server.doctor import Watch
from gillie.server.push import Unanswered

if TYPE_CHECKING:
    from gillie.devices.exchange import Handler
    from gillie.server.tunnel import Tunnel

ROUND_SECONDS = 1
ROUNDS_BETWEEN_TIDYING = 1_800
UPKEEP_SECONDS = 3600
UPKEEP_LOOK_SECONDS = 30
TRIM_PAUSE_SECONDS = 0.02

log = logging.getLogger(__name__)


def rounds(app: App) -> list[Coroutine[Any, Any, None]]:
    """Each in a task of its own, so that a slow site or push holds up nothing else."""
    return [
        *lending_rounds(app, _phones(app)),
        channels_round(app),
        _repeat(app.work.triggers.tend),
        _repeat(home_tools.following(app.kit, app.work.triggers.listeners)),
        _repeat(Unanswered(app).tend),
        _repeat(Editions(app.attention).tend),
        _repeat(Watch(app).tend),
        Tending(app.memory, app.models, app.spent_today).run(),
    ]


def lending_rounds(
    app: App, on_live: "Handler" = lambda member, letter: None
) -> list[Coroutine[Any, Any, None]]:
    """Those that a device needs which only lends its tools."""

    async def stay_connected() -> None:
        if app.peers() is not None:
            app.devices.exchange.on_live = on_live
            await app.devices.exchange.keep()

    steps = (_tending(app), stay_connected, app.outbox.deliver, app.sources.syncing.tend)
    return [*map(_repeat, steps), _keep_up(app)]


def channels_round(app: App) -> Coroutine[Any, Any, None]:
    async def listen() -> None:
        if any_set_up(app.journal):
            from gillie.desk import channel_hub

            await channel_hub.keep(app)

    return _repeat(listen)


def _phones(app: App) -> "Handler":
    @cache
    def tunnel() -> "Tunnel":
        from gillie.server.tunnel import Tunnel

        return Tunnel(app)

    return lambda member, letter: tunnel().hear(member.seat, letter) if member.kind == "phone" else None


async def _repeat(step: Callable[[], Awaitable[None]]) -> None:
    loop, fault = asyncio.get_running_loop(), ""
    while True:
        try:
            await step()
            fault = ""
        except Exception as error:  # one fault must not end all reminders for good
            if fault != (fault := repr(error)):
                log.warning("%s", error, exc_info=not isinstance(error, GillieError))
        await asyncio.sleep(
            ROUND_SECONDS - loop.time() % ROUND_SECONDS
        )  # all wake together, which is cheaper


def _tending(app: App) -> Callable[[], Awaitable[None]]:
    numbers = itertools.count()

    async def tend() -> None:
        app.sentinel.approvals.expire()
        app.work.tend()
        app.work.heartbeat.sync()
        if next(numbers) % ROUNDS_BETWEEN_TIDYING == 2:
            app.undo.tidy()

    return tend


async def keep_up(app: App) -> None:
    """Apply the retention periods, then back up if that is due."""
    from gillie.journal import retention

    retention.clear_caches(app.home, app.config().retention, app.journal.now())
    while True:
        open_runs = [run.id for run in app.conversations.open_runs()]
        if not retention.trim_some(app.journal, app.config().retention, open_runs):
            break
        await asyncio.sleep(TRIM_PAUSE_SECONDS)
    if app.backups.is_due():
        await app.backups.take("daily")


async def _keep_up(app: App) -> None:
    """By the wall clock, which goes on while the computer sleeps."""
    last = 0.0
    while True:
        await asyncio.sleep(UPKEEP_LOOK_SECONDS)
        if abs(app.journal.now() - last) >= UPKEEP_SECONDS:
            last = app.journal.now()
            try:
                await keep_up(app)
            except GillieError as error:
                log.warning("%s", error)
