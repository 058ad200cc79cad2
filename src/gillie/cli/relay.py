"""Commands for whoever runs a relay."""

import dataclasses
import json as json_module
import os
import sys
from pathlib import Path
from typing import Annotated

import cyclopts

from gillie import children
from gillie.cli.terminal import JsonFlag, print_json
from gillie.core.errors import GillieError
from gillie.relay.options import Options

relay = cyclopts.App(
    name="relay",
    help="Run a meeting point for devices, which cannot read what they send.",
    config=cyclopts.config.Env("GILLIE_RELAY_", command=False),
)

Data = Annotated[Path | None, cyclopts.Parameter(help="The relay's folder.")]
Database = Annotated[
    str,
    cyclopts.Parameter(
        help="A PostgreSQL URL, in place of the folder. As a variable, it stays out of the shell's history.",
        show_default=False,
    ),
]


@relay.command
def serve(
    *,
    data: Data = None,
    database: Database = "",
    options: Annotated[Options | None, cyclopts.Parameter(name="*")] = None,
) -> None:
    """Run a relay until it is interrupted."""
    options, folder = options or Options(), _folder(data, database)
    options.check()
    if sys.platform == "win32":  # where a process cannot be replaced
        from gillie.relay import serving

        serving.serve(folder, database, options)
    else:
        command = children.command(
            "gillie.relay", str(folder or ""), json_module.dumps(dataclasses.asdict(options))
        )
        # Every user of the machine can read a command line, and the URL may hold a password.
        os.execve(sys.executable, command, os.environ | {"GILLIE_RELAY_DATABASE": database})


@relay.command
def token(*, data: Data = None, database: Database = "", json: JsonFlag = False) -> None:
    """Print the operator's token, for sign-ups, the operator's page and the metrics."""
    from gillie.relay.places import token_at

    folder = _folder(data, database)
    value = token_at(database or folder or "")
    if json:
        print_json({"token": value})
    else:
        print(value)


@relay.command
def move(*, data: Data = None, database: Database = "", json: JsonFlag = False) -> None:
    """Move a stopped relay from its folder to an empty PostgreSQL database."""
    if not (data and database):
        raise GillieError("A move needs both ends: give the folder in --data, and the URL in --database.")
    from gillie.relay.moving import move

    counts = move(data.expanduser(), database)
    if json:
        print_json({"already": counts is None, "moved": counts or {}})
    elif counts is None:
        print("That relay is in this database already, so nothing was changed.")
    else:
        print(f"Moved: {', '.join(f'{table} {count:,}' for table, count in counts.items())}.")
        print(f"Start the relay with --database at its old address. Once it works, delete {data}.")


def _folder(data: Path | None, database: str) -> Path | None:
    if not (data or database):
        raise GillieError(
            "A relay needs a place: give a folder in --data, or a PostgreSQL URL in --database."
        )
    return data.expanduser() if data else None
