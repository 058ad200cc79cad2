"""All the tools of this package."""

from collections.abc import Callable

from gillie.core.settings import Settings
from gillie.core.tools import Tool
from gillie.hands.shell import shell_tool


def tools(settings: Callable[[], Settings]) -> list[Tool]:
    return [shell_tool(settings)]
