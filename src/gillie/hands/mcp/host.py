"""This side of the process that holds the connections. The SDK is imported only there."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gillie.core.actions import Decision
from gillie.core.errors import GillieError, ToolError
from gillie.hands.kit import Kit
from gillie.hands.mcp.records import Plan, Server, Setup
from gillie.hands.mcp.store import Store
from gillie.hands.resident import Resident
from gillie.home import extras
from gillie.sentinel.sandbox import view

_CONTAINERS = ("docker", "podman", "nerdctl")
_FOR_THE_KEYRING = ("DBUS_SESSION_BUS_ADDRESS", "PYTHON_KEYRING_BACKEND")


class Host:
    def __init__(self, kit: Kit) -> None:
        self.kit, self.store = kit, Store(kit.home, kit.handles.vault)

    def resident(self) -> Resident:
        from gillie.sentinel.sandbox.commands import passed_on

        given = self.kit.handles.environment
        environment = passed_on(given) | {name: given[name] for name in _FOR_THE_KEYRING if name in given}
        return Resident(self.store.folder, "gillie.hands.mcp.child", environment)

    async def ask(self, method: str, server: Server, /, **given: Any) -> Any:
        """Raises `ToolError` where nothing was done, and else `Lost`."""
        if fault := self.obstacle(server):
            raise ToolError(fault)
        return await self.resident().ask(method, plan=self._plan(server).model_dump(mode="json"), **given)

    async def drop(self, key: str) -> None:
        """Wait until a server's connections have ended, or one call's."""
        if (resident := self.resident()).is_running():
            await resident.ask("drop", key=key)

    def obstacle(self, server: Server) -> str:
        """What keeps it from starting until the owner acts."""
        setup, leave = server.setup, f"`{server.command('allow')} --unsandboxed`"
        if find_spec("mcp") is None:
            return extras.needs("An MCP server", "mcp")
        try:
            stored = self.store.secrets(server) if setup.secrets else {}
        except GillieError as error:
            return str(error)
        if missing := [name for name in setup.secrets if name not in stored]:
            return (
                f"{server.name} needs the secret {missing[0]}: run `{server.command('secret')} {missing[0]}`."
            )
        if setup.sandboxed and (fault := self.kit.handles.sandboxes.find().fault):
            return (
                f"There is no sandbox for {server.name}, since {fault}. "
                f"To run it with your full power over this computer instead: {leave}."
            )
        if setup.sandboxed and setup.launcher in _CONTAINERS:
            return (
                f"{setup.launcher} cannot run in the sandbox. "
                f"To run {server.name} with your full power over this computer: {leave}."
            )
        return self._changeable(server)

    def _changeable(self, server: Server) -> str:
        """Code that the model can rewrite must have no more power than a command."""
        setup = server.setup
        open_to_it = (self.kit.handles.folders.workspace, *map(Path, setup.writes))
        places = map(Path, (*setup.command[:1], *setup.programs, *setup.code))
        inside = next((each for each in places if any(map(each.is_relative_to, open_to_it))), None)
        if not (inside and (setup.reaches_out or setup.secrets)):
            return ""
        return (
            f"{server.name} runs from {inside}, where the model could change it and so gain its hosts, "
            "secrets or power. Move it out of the workspace and the folders that it writes, and add it again."
        )

    def _plan(self, server: Server) -> Plan:
        handles, setup = self.kit.handles, server.setup
        settings, policy = handles.settings(), handles.policy()
        folders = self._folders(setup) if setup.sandboxed else ()
        hidden = view.hidden(folders, self.kit.home.root, policy, f"{server.name}__*") if folders else ()
        # A script that lies beside the workspace is no reason to show that.
        workspace = handles.folders.workspace
        wanted = any(map(workspace.is_relative_to, (*setup.reads, *setup.writes)))
        if not wanted and any(each in workspace.parents for each in folders):
            hidden = view.outermost([*hidden, workspace])
        return Plan(
            server=Server(name=server.name, id=server.id, setup=setup),
            folders=tuple(map(str, folders)),
            hidden=tuple(map(str, hidden)),
            limits=settings.sandbox,
            network=settings.network,
            denials=tuple(
                r for r in policy.owner.rules if r.decision == Decision.DENY and "url" in r.arguments
            ),
            closed_ports=tuple(sorted(handles.daemon_ports())),
            zone=self.kit.zone(),
        )

    def _folders(self, setup: Setup) -> tuple[Path, ...]:
        """Those that are still what they were: a link put in a folder's place could lead anywhere."""
        workspace = self.kit.handles.folders.workspace
        system = [each for each in setup.programs if not Path(each).is_relative_to(workspace)]
        named = (*setup.programs, *setup.code, *setup.reads, *setup.writes)
        return view.outermost(
            [
                Path(each)
                for each in named
                if Path(each).exists() and (each in system or os.path.realpath(each) == each)
            ]
        )
