"""The `shell` tool."""

from collections.abc import Callable

from gillie.core.actions import Action, Effect, Kind, Place, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.settings import Settings
from gillie.core.tools import Result, Tool, tool

LONGEST = 100_000  # bytes; systems take little more as one argument


def describe_command(
    context: Context, command: str, background: bool = False, unsandboxed: bool = False
) -> Action:
    if not command.strip():
        raise ToolError("The command is empty. Give a command to run.")
    if "\0" in command or len(command.encode()) > LONGEST:
        raise ToolError(
            "That command is too long, or holds a NUL character. Write a script file and run that."
        )
    missing = "" if unsandboxed else context.commands.no_sandbox()
    outside, line = unsandboxed or bool(missing), " ".join(command.split())
    return Action(
        summary=f"Run {line if len(line) <= 80 else line[:79] + '…'}",
        risk=Risk.DANGEROUS if outside else Risk.WRITE,
        effects=(Effect(kind=Kind.RUN, target=command, place=Place.OUTSIDE if outside else Place.WORKSPACE),),
        preview=command,
        preview_kind="command",
        warnings=(f"There is no sandbox, since {missing}.",) if missing else (),
        background=background,
    )


def shell_tool(settings: Callable[[], Settings]) -> Tool:
    # The limit is a setting that may change while Gillie runs, so the handle keeps the time.
    @tool(describe_command, timeout=float("inf"))
    async def shell(
        context: Context, command: str, background: bool = False, unsandboxed: bool = False
    ) -> Result:
        """Run a command in a sandbox that sees the workspace and the web. With background, you hear when
        it ends. Use unsandboxed only if it cannot work otherwise."""
        seconds = settings().sandbox.background_seconds if background else settings().limits.command_seconds
        finished = await context.commands.run(command, seconds)
        lines = [finished.output.rstrip() or "(no output)"]
        if finished.cut:
            lines.append("[The output was cut. To see all of it, send it to a file and read that.]")
        if finished.limit:
            rest = (
                "Outcome unknown, so check before you repeat it"
                if finished.traces
                else "Its changes were dropped"
            )
            lines.append(f"[Ended at the limit of {finished.limit}. {rest}.]")
        elif finished.code:
            lines.append(f"[Exit code {finished.code}]")
        failed, unknown = bool(finished.code or finished.limit), bool(finished.limit) and finished.traces
        return Result("\n".join(lines), finished.labels, failed=failed, unknown=unknown)

    return shell
