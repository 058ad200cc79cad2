"""Commands for whoever runs Gillie for many people."""

from pathlib import Path
from typing import Annotated

import cyclopts

from gillie.cli import hosting_people, hosting_roles
from gillie.hosted.options import PREFIX, Options, prepare

_FROM_VARIABLES = cyclopts.config.Env(PREFIX, command=False)

worker = cyclopts.App(
    name="worker", help="Run hosted homes, as Temporal hands them out.", config=_FROM_VARIABLES
)
host = cyclopts.App(name="host", help="Run Gillie for a family or a team.")
for command in (*hosting_people.COMMANDS, hosting_roles.role):
    host.command(command)


@worker.default
async def work(*, options: Annotated[Options, cyclopts.Parameter(name="*")]) -> None:
    """Run hosted homes until interrupted.

    GILLIE_HOSTED_DATABASE, GILLIE_HOSTED_KEY and GILLIE_MODEL must be set.
    """
    prepare()
    from gillie.hosted.worker import serve

    await serve(options, lambda: print("The worker is ready (Ctrl-C stops it).", flush=True))


@host.command
def key() -> None:
    """Print a new master key, for GILLIE_HOSTED_KEY. Without it, no home opens."""
    from gillie.home.recovery import RecoveryKey

    print(RecoveryKey.new().text)


@host.command
async def sandboxes(
    *,
    data: Path,
    host: str = "127.0.0.1",
    port: int = 8752,
    idle: Annotated[float, cyclopts.Parameter(validator=cyclopts.validators.Number(gte=1))] = 300,
) -> None:
    """Keep a workspace and a sandbox for each hosted home. GILLIE_HOSTED_SANDBOX_TOKEN must be set.

    Parameters
    ----------
    data
        The folder of all workspaces.
    host
        The address to listen on. Only workers need to reach it.
    port
        The port to listen on.
    idle
        Seconds after which the process of an unused sandbox ends.
    """
    prepare()
    from gillie.hosted.options import sandbox_token
    from gillie.hosted.sandboxes.service import serve

    def announce(address: str) -> None:
        print(f"The sandboxes are at {address} (Ctrl-C stops them).", flush=True)

    await serve(data.expanduser().resolve(), host, port, sandbox_token(), idle, announce)
