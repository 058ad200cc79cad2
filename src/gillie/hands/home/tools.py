"""What `app.py` and the daemon import. Until it is set up or waited for, nothing else of this package is."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from gillie.core.listening import Listeners
from gillie.core.tools import Tool
from gillie.hands.home.events import HomeChanged
from gillie.hands.kit import Kit
from gillie.sentinel.toolbox import Supply, while_set_up

if TYPE_CHECKING:
    from gillie.hands.home.following import Follower

TOKEN = "home-assistant:token"  # its name in the vault
PREFIX = "home:/"  # of an effect's target


def added(kit: Kit) -> Supply:
    def offered() -> Sequence[Tool]:
        from gillie.hands.home.offering import offer

        return offer(kit)

    return while_set_up(lambda: kit.config().home_assistant.url, offered)


def following(kit: Kit, listeners: Listeners) -> Callable[[], Awaitable[None]]:
    """A round of the daemon's, which lasts as long as the connection does."""
    follower: Follower | None = None

    async def tend() -> None:
        nonlocal follower
        if follower is None and listeners(HomeChanged.type):
            from gillie.hands.home import following

            follower = following.Follower(kit, listeners)
        if follower:
            await follower.tend()

    return tend
