"""Commands that make a backup, and show the key that opens it."""

import os
from pathlib import Path

from gillie.cli.terminal import JsonFlag, opened, plain, print_json, print_list, tell
from gillie.core.errors import GillieError
from gillie.home.folder import Home
from gillie.home.keys import Keys
from gillie.journal.backups import shelf
from gillie.text import documents

KEEP_THE_KEY = (
    "Write this recovery key down, away from this computer. No backup opens elsewhere without it, "
    "and whoever has both can read everything. gillie recovery-key shows it again."
)


async def backup(file: Path, /, *, json: JsonFlag = False) -> None:
    """Write the journal, memory, settings and secrets to one encrypted file. Gillie may be running.

    Parameters
    ----------
    file
        Outside the home. An earlier backup of that name is replaced.
    """
    from gillie.desk.views import iso
    from gillie.journal.backups.writing import back_up

    file = Path(os.path.expanduser(file)).absolute()  # noqa: PTH111 (Path's raises for an unknown user)
    async with opened() as app:
        app.memory.notes.sync()
        manifest = back_up(app.home, app.journal.db, file)
        keys, size = Keys(app.home), file.stat().st_size
        for warning in manifest.warnings:
            tell(warning)
        if json:
            made = {"file": str(file), "time": iso(app, manifest.time), "events": manifest.events}
            print_json(made | {"bytes": size, "recovery_key": keys.show(), "warnings": manifest.warnings})
            return
        print(plain(f"Backed up {manifest.events:,} events to {file} ({documents.size(size)})."))
        if keys.shown():
            tell("It opens with your recovery key, which gillie recovery-key shows.")
        else:
            show_key(keys)


def backups(*, json: JsonFlag = False) -> None:
    """List the automatic backups in the home, newest first. This works with a damaged journal too."""
    home = Home.open(os.environ)
    rows = [
        {
            "time": owner_time(home, each.time),
            "reason": each.reason,
            "bytes": each.size if json else documents.size(each.size),
            "file": str(each.path),
        }
        for each in shelf.listed(home)
    ]
    print_list(
        rows, ("time", "reason", "bytes", "file"), json, "There is none yet: the daemon takes one a day."
    )


def recovery_key(*, json: JsonFlag = False) -> None:
    """Print the key that opens this home's backups, and its journal if that is encrypted."""
    keys = Keys(Home.open(os.environ))
    if json:
        print_json({"recovery_key": keys.show()})
    else:
        print(keys.show())


def show_key(keys: Keys) -> None:
    print(f"Recovery key: {keys.show()}", flush=True)
    tell(KEEP_THE_KEY)


def owner_time(home: Home, time: float) -> str:
    """Without the journal, and whatever is wrong with the settings."""
    from datetime import datetime
    from zoneinfo import ZoneInfo

    from gillie.home.config import Config

    try:
        zone = Config(home, home.environment)().timezone
    except GillieError:
        zone = ""
    local = datetime.fromtimestamp(time, ZoneInfo(zone or "UTC"))
    return (local if zone else local.astimezone()).isoformat(timespec="seconds")
