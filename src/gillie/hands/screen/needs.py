"""What a screen needs of this computer, and what to say where it is missing."""

import shutil
import sys
from collections.abc import Mapping
from importlib.util import find_spec

from gillie.home import extras

MANAGERS = ("openbox", "xfwm4", "fluxbox", "icewm", "jwm", "metacity")
LAUNCHERS = tuple(
    f"{folder}/at-spi-bus-launcher" for folder in ("/usr/libexec", "/usr/lib", "/usr/lib/at-spi2-core")
)

ONLY_LINUX = "A virtual desktop needs Linux: use your own screen, with `gillie screen on`."
WAYLAND = (
    "This is a Wayland session, where Gillie can neither see nor use other programs' windows: "
    "log in to an X11 session, or give it a desktop of its own with `gillie screen on --virtual`."
)
NO_DISPLAY = (
    "Gillie has no display here: start it from your desktop session, "
    "or give it a desktop of its own with `gillie screen on --virtual`."
)


def lacking(virtual: bool, environment: Mapping[str, str]) -> str:
    linux = sys.platform == "linux"
    if not all(map(find_spec, ("mss", "xcffib") if linux else ("xa11y",))):
        return extras.needs("The screen", "screen")
    if virtual:
        return _packages(environment.get("PATH")) if linux else ONLY_LINUX
    if linux and (environment.get("WAYLAND_DISPLAY") or environment.get("XDG_SESSION_TYPE") == "wayland"):
        return WAYLAND
    return NO_DISPLAY if linux and not environment.get("DISPLAY") else ""


def first(programs: tuple[str, ...], path: str | None) -> str:
    return next(filter(None, (shutil.which(each, path=path) for each in programs)), "")


def _packages(path: str | None) -> str:
    needed = {"xvfb": ("Xvfb",), "dbus": ("dbus-daemon",), "at-spi2-core": LAUNCHERS, "openbox": MANAGERS}
    missing = " ".join(package for package, programs in needed.items() if not first(programs, path))
    return missing and f"A virtual desktop needs more programs: on Debian, run `sudo apt install {missing}`."
