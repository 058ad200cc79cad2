"""Finding the browser that is installed. Gillie downloads none."""

import os
import shutil
from importlib.util import find_spec

from gillie.core.errors import ToolError
from gillie.home import extras

_NAMES = (
    *("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)


def program(chosen: str) -> str:
    """Raises `ToolError` with what the owner has to install."""
    if not find_spec("playwright"):
        raise ToolError(extras.needs("The browser", "browser"))
    for name in [os.path.expanduser(chosen)] if chosen else map(os.path.expandvars, _NAMES):  # noqa: PTH111
        if found := shutil.which(name):
            return found
    if chosen:
        raise ToolError(f"There is no program {chosen}: correct the setting browser.program, or remove it.")
    raise ToolError("No browser was found: install Chrome or Chromium, or name one in browser.program.")
