"""The same kernel, without hands: it thinks and remembers here, and acts only through other devices."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from gillie.app import PROJECTIONS, App
from gillie.core.errors import StorageError, ToolError
from gillie.core.events import ModelCalled
from gillie.core.messages import Request
from gillie.core.records import Json
from gillie.core.tools import Tool
from gillie.devices.tools import Abroad
from gillie.hands import tools as hands
from gillie.home.config import variable
from gillie.home.folder import Home
from gillie.hosted import metrics
from gillie.hosted.claims import Claim
from gillie.hosted.mirror import Mirror
from gillie.hosted.options import PREFIX
from gillie.hosted.vault import KeptVault
from gillie.journal.store import Journal
from gillie.models import spend
from gillie.sentinel.toolbox import Supply, Toolbox
from gillie.sentinel.vault import Vault

DAY = 86_400
SANDBOX = "hosted:sandbox"  # in the vault: its seat

# Whatever the operator or the home has set.
_FIXED: Json = {"models.only": True, "outbox.desktop": False, "backups.daily": False, "devices.sync": True}
_UNSHARED: Json = {"outbox.ntfy_url": ""}  # the operator's topic would get every home's messages


class Brain(App):
    closed = (Path("/"),)  # the worker's disk is nobody's

    def __init__(self, home: Home, claim: Claim) -> None:
        self.claim, self.mirror = claim, Mirror(claim)
        own = {
            "GILLIE_HOME": str(home.root),
            "GILLIE_WORKSPACE": str(home.root.with_name("workspace")),
            "GILLIE_RECOVERY_KEY": claim.key.recovery.text,
        }
        super().__init__(environment_with(claim.settings) | own)

    def hands(self) -> str:
        """Where a call goes that names no device: the sandbox, else other hands, else a computer."""
        roster, sandbox = self.devices.roster, self.vault.get(SANDBOX)
        others = roster.others("hands", "computer") if roster.pairing() else []
        if not others:
            raise ToolError("Not run: no device is paired that could do it. Tell the owner.")
        return min(others, key=lambda each: (each.seat != sandbox, each.kind != "hands")).seat

    def spent_today(self) -> float:
        """By the day in UTC, or each change of time zone would bring a new budget."""
        return spend.dollars_since(self.journal, self.journal.now() // DAY * DAY)

    async def leave(self) -> None:
        """An account with no other computer could never be closed, so it goes too."""
        devices = self.devices
        while await devices.exchange.receive():  # a computer may have joined or left
            self.mirror.flush()
        await (
            devices.pairing.leave if devices.roster.others("computer") else devices.pairing.close_account
        )()

    def _open_journal(self, now: Callable[[], float]) -> Journal:
        return Journal(self.home, PROJECTIONS, now, self.mirror.watch)

    def _open_vault(self) -> Vault:
        return KeptVault(self.journal)

    def _toolbox(self, abroad: Abroad, own: Sequence[Tool], supplies: Sequence[Supply]) -> Toolbox:
        """Only what is named here, so that a tool which Gillie gains later cannot run on a worker."""
        inner = {"ask_owner", "read_more", "open_tools"}
        kept = [each for each in own if each.everywhere or each.name in inner]
        abroad.has_files = False
        sent = [abroad.stand_in(each, self.hands) for each in hands.tools(self.config)]
        return Toolbox([*sent, *kept], [abroad.supply])

    def _bill(self, called: ModelCalled, request: Request) -> None:
        try:
            self.claim.bill(called)
        except StorageError as outage:
            self.journal.db.halt(outage)  # so that Temporal tries again soon, as after a failed commit
            raise
        metrics.DOLLARS.inc(called.cost or 0)
        super()._bill(called, request)


def environment_with(settings: Json) -> dict[str, str]:
    """The operator's, which names the model, and over that a home's own settings."""
    given = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    return given | {
        variable(name): value if isinstance(value, str) else json.dumps(value)
        for name, value in (_UNSHARED | settings | _FIXED).items()
    }
