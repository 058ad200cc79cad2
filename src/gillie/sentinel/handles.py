"""Making the handles through which one call reaches files, the network and commands."""

import os
from collections.abc import Callable, Mapping

from gillie.core.actions import Effect
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.settings import Rule, Settings
from gillie.sentinel.commands import HostCommands
from gillie.sentinel.egress import Egress, Permit
from gillie.sentinel.folders import CallFolders, RealFolders
from gillie.sentinel.policy import Policy
from gillie.sentinel.vault import Vault


def _not_yet(effect: Effect) -> None:
    raise ToolError("Nothing can be reached before the call is allowed.")


class Handles:
    def __init__(
        self,
        folders: RealFolders,
        vault: Vault,
        settings: Callable[[], Settings],
        environment: Mapping[str, str],
    ) -> None:
        self.folders, self.vault, self.settings, self.environment = folders, vault, settings, environment
        self._policy: tuple[Settings, Policy] | None = None

    def policy(self) -> Policy:
        settings = self.settings()
        if self._policy is None or self._policy[0] is not settings:
            rules = tuple(map(_with_real_paths, settings.policy.rules))
            self._policy = (
                settings,
                Policy(settings.mode, settings.policy.model_copy(update={"rules": rules})),
            )
        return self._policy[1]

    def context(self, conversation: str, key: str, tool: str = "", permit: Permit = _not_yet) -> Context:
        return Context(
            CallFolders(self.folders, self.policy(), tool),
            Egress(permit, self.vault, self.settings().network),
            HostCommands(permit, self.folders.workspace, self.environment),
            conversation,
            key,
        )


def _with_real_paths(rule: Rule) -> Rule:
    """Targets are real paths, so a pattern has to be one too."""

    def real(pattern: str) -> str:
        expanded = os.path.expanduser(pattern)  # noqa: PTH111 (Path's raises for an unknown user)
        return os.path.realpath(expanded) if os.path.isabs(expanded) else pattern  # noqa: PTH117

    patterns = {
        name: pattern if name == "command" else real(pattern) for name, pattern in rule.arguments.items()
    }
    return rule.model_copy(update={"arguments": patterns})
