"""When an automatic backup is due. A child process makes it, which keeps the daemon small and answering."""

import asyncio
import contextlib
import os
import subprocess
from collections.abc import Callable

from gillie import children
from gillie.core.errors import StorageError
from gillie.core.settings import Settings
from gillie.home.files import storing
from gillie.home.locks import lock
from gillie.journal.backups import contents, shelf
from gillie.journal.store import Journal

DAY_SECONDS = 86_400
LOCK_SECONDS = 1800

# How the child finds the system's keyring.
_FOR_KEYRING = (
    *("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PATH", "DISPLAY"),
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_", "PYTHON_KEYRING_BACKEND", "KEYRING_"),
)


class Automatic:
    def __init__(self, journal: Journal, settings: Callable[[], Settings]) -> None:
        self._journal, self._home, self._settings = journal, journal.home, settings

    def is_due(self) -> bool:
        if (self._home.backups / shelf.OUTDATED).exists():
            return True
        if not (self._settings().backups.daily and self._journal.head()):
            return False
        newest = next(iter(shelf.listed(self._home)), None)
        if newest is None:
            return True
        # In either direction, or a clock that was once wrong would put backups off for years.
        if abs(self._journal.now() - newest.time) < DAY_SECONDS:
            return False
        with storing(self._home.root):
            return newest.state != contents.state(self._home, self._journal.db)

    async def take(self, reason: shelf.Reason) -> None:
        await asyncio.to_thread(self._run, self._command(reason))

    def renew(self) -> list[str]:
        """After forgetting, one fresh backup replaces all. Gives the places that may still hold the data."""
        left = list(map(str, shelf.set_aside(self._home)))
        # Under the lock, since a backup that is under way has what was forgotten too.
        with lock(self._home.lock("backups"), LOCK_SECONDS), storing(self._home.backups):
            if not (old := shelf.listed(self._home)):
                return left
            (self._home.backups / shelf.OUTDATED).touch()
        try:
            self._run(self._command("forgetting"))
        except StorageError:  # they are all that there is, so they go only once another has been made
            left += [str(each.path) for each in old]
        return left

    def _command(self, reason: shelf.Reason) -> list[str]:
        arguments = (self._home.root, reason, self._journal.now(), self._settings().backups.keep)
        return children.command("gillie.journal.backups.shelving", *map(str, arguments))

    def _run(self, command: list[str]) -> None:
        passed_on = {name: value for name, value in os.environ.items() if name.startswith(_FOR_KEYRING)}
        key = self._home.unlocked
        given = key.text if key else self._home.environment.get("GILLIE_RECOVERY_KEY", "")
        with storing(self._home.backups):
            done = subprocess.run(
                command,
                input=given.encode(errors="replace"),
                stdout=subprocess.PIPE,
                env=children.bare_environment() | passed_on,
            )
        if done.returncode:
            why = done.stdout.decode() or "The backup was cut off: try gillie backup FILE, to see why."
            with contextlib.suppress(OSError):  # the disk may well be full
                self._home.backups.mkdir(mode=0o700, exist_ok=True)
                (self._home.backups / shelf.FAILURE).write_text(why, encoding="utf-8")
            raise StorageError(why)
