"""Making the handles through which one call reaches files, the network and commands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from gillie.core.actions import Effect
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.settings import Settings
from gillie.sentinel.commands import HostCommands
from gillie.sentinel.egress import Egress, Permit, Resolver, resolve
from gillie.sentinel.folders import RealFolders
from gillie.sentinel.vault import Vault


def _not_yet(effect: Effect) -> None:
    raise ToolError("Nothing can be reached before the call is allowed.")


@dataclass(frozen=True)
class Handles:
    folders: RealFolders
    vault: Vault
    settings: Callable[[], Settings]
    environment: Mapping[str, str]
    resolver: Resolver = resolve

    def context(self, conversation: str, key: str, permit: Permit = _not_yet) -> Context:
        net = Egress(permit, self.vault, self.settings().network, self.resolver)
        return Context(
            self.folders,
            net,
            HostCommands(permit, self.folders.workspace, self.environment),
            conversation,
            key,
        )
