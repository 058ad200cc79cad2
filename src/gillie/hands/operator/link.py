"""The way from any of the home's processes to the child that holds a screen."""

import contextlib
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from gillie.agent.conversations import Conversations
from gillie.core.errors import ToolError
from gillie.core.values import lazy_pattern
from gillie.hands.kit import Kit
from gillie.hands.operator.control import Control
from gillie.hands.operator.own import Own
from gillie.hands.operator.setup import Setup
from gillie.hands.operator.tools import GESTURE_TOOLS, Device, is_on
from gillie.hands.resident import Resident
from gillie.hands.screen import needs
from gillie.home import extras

IDLE_SECONDS = 600.0

OFF = {
    "computer": "The screen is off: turn it on in Settings, or with `gillie screen on`.",
    "phone": "The phone is off: turn it on in Settings, or with `gillie phone on`.",
}

_MODULES = {"computer": "gillie.hands.screen", "phone": "gillie.hands.phone"}
# What a desktop's programs and adb need, and none of the owner's keys.
_PASSED_ON = lazy_pattern(
    r"PATH|HOME|USER(?:NAME|PROFILE)?|LOGNAME|LANG(?:UAGE)?|TMP(?:DIR)?|TEMP|(?:LC|XDG|GDK|GTK|QT)_\w+"
    r"|DISPLAY|XAUTHORITY|XMODIFIERS|(?:DBUS_SESSION|AT_SPI)_BUS_ADDRESS|(?:LOCAL)?APPDATA|PROGRAMDATA|WINDIR"
    r"|ADBUTILS_ADB_PATH|ADB_VENDOR_KEYS|ANDROID_(?:USER|SDK)_HOME"
)


class Link:
    def __init__(self, kit: Kit, hand: Device) -> None:
        self._kit, self.hand = kit, hand
        self.resident = Resident(kit.home.hands / hand, _MODULES[hand])
        self.control = Control(self.resident.folder / "control", kit.journal)

    def obstacle(self) -> str:
        """What is known to be in the way without starting anything, with the next step."""
        settings = self._kit.config()
        if not is_on(settings, self.hand):
            return OFF[self.hand]
        if self.hand == "phone":
            return "" if find_spec("adbutils") else extras.needs("The phone", "phone")
        return needs.lacking(settings.screen.desktop == "virtual", self._kit.handles.environment)

    def is_operated(self) -> bool:
        """Whether a run is using it, or waits for a yes there."""
        conversations, tools = Conversations(self._kit.journal), (GESTURE_TOOLS[self.hand],)
        charters = map(conversations.charter, conversations.open_runs())
        return any(each.post == "operator" and each.tools == tools for each in charters)

    async def ask(self, method: str, /, **given: Any) -> Any:
        """Raises `ToolError` where nothing was done, and else `Lost`."""
        if obstacle := self.obstacle():
            raise ToolError(obstacle)
        return await self.resident.ask(method, setup=self._setup().model_dump(mode="json"), **given)

    def _setup(self) -> Setup:
        settings, home = self._kit.config(), self._kit.home
        ports = {settings.server.port}
        with contextlib.suppress(OSError, ValueError):
            ports.add(urlsplit(home.address.read_text()).port or 0)
        environment = self._kit.handles.environment
        return Setup(
            virtual=settings.screen.desktop == "virtual",
            phone=settings.phone,
            environment={name: value for name, value in environment.items() if _PASSED_ON.fullmatch(name)},
            own=Own(
                ports=tuple(ports - {0}),
                names=settings.server.names,
                home=str(home.root),
                tilde=environment.get("HOME", ""),
            ),
            workspace=str(self._kit.handles.folders.workspace),
            idle_seconds=IDLE_SECONDS,
            held_seconds=settings.limits.approval_hours * 3600,
        )
