"""The `shell` tool."""

import asyncio
from collections.abc import Callable

from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE
from gillie.core.settings import Settings
from gillie.core.tools import Result, Tool, tool

FULL_POWER = "This command runs outside any sandbox, with your full power over this computer."


def describe_command(context: Context, command: str) -> Action:
    if not command.strip():
        raise ToolError("The command is empty. Give a command to run.")
    if "\0" in command:
        raise ToolError("A command cannot hold a NUL character. Leave it out.")
    line = " ".join(command.split())
    return Action(
        summary=f"Run {line if len(line) <= 80 else line[:79] + '…'}",
        risk=Risk.DANGEROUS,
        effects=(Effect(kind=Kind.RUN, target=command),),
        preview=command,
        preview_kind="command",
        warnings=(FULL_POWER,),
    )


def shell_tool(settings: Callable[[], Settings]) -> Tool:
    # The limit is a setting that may change while Gillie runs, so the tool keeps the time itself.
    @tool(describe_command, timeout=float("inf"))
    async def shell(context: Context, command: str) -> Result:
        """Run a shell command in the workspace. Use it only when no other tool fits."""
        # The gate records a time-out as an unknown outcome: the command may have done part of its work.
        async with asyncio.timeout(settings().limits.command_seconds):
            finished = await context.commands.run(command)
        lines = [finished.output.rstrip() or "(no output)"]
        if finished.cut:
            lines.append("[The output was cut. To see all of it, send it to a file and read that.]")
        if finished.code:
            lines.append(f"[Exit code {finished.code}]")
        return Result("\n".join(lines), PRIVATE, failed=finished.code != 0)

    return shell
