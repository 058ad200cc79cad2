"""`gillie mcp serve`."""

import importlib.util
import json
import signal
import sys

from gillie.cli.terminal import opened, tell
from gillie.core.errors import GillieError
from gillie.home import extras

FAREWELL_SECONDS = 30  # for changes that are under way when the client leaves


async def serve(*, name: str = "", read_only: bool = False, settings: bool = False) -> None:
    """Offer Gillie's memory, agenda and tasks to another agent, over standard input and output.

    Parameters
    ----------
    name
        What the agent is called in Activity and in routes, in place of the name that it gives.
    read_only
        Offer only the tools that change nothing.
    settings
        Print what to put in the other agent's settings, and end.
    """
    if not importlib.util.find_spec("mcp"):
        raise GillieError(extras.needs("Serving other agents", "mcp"))
    async with opened() as app:
        if settings:
            from gillie.desk import offers

            print(json.dumps(offers.settings(app, name=name, read_only=read_only), indent=2))
            return
        from gillie.server import stdio

        if sys.stdin.isatty():
            tell("Another agent starts this itself: add --settings to see what to give it. Ctrl-C ends this.")
        # A thread reads the input and cannot be cancelled. Ending at once loses nothing that was answered.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        await stdio.serve(app, name, read_only=read_only)
        await app.runner.linger(FAREWELL_SECONDS)
