"""A hosted home's secrets are a table of its encrypted journal, and commit with what they are for."""

from collections.abc import Mapping

from gillie.journal.store import Journal
from gillie.sentinel.vault import Secret, Vault


class KeptVault(Vault):
    """It lends nothing, since no command runs beside it."""

    def __init__(self, journal: Journal) -> None:
        super().__init__(journal.home)
        self._db = journal.db
        self._db.run("CREATE TABLE IF NOT EXISTS vault (name TEXT PRIMARY KEY, value TEXT, host TEXT)")

    def all(self) -> Mapping[str, Secret]:
        return {name: Secret(value, host) for name, value, host in self._db.run("SELECT * FROM vault")}

    def _write(self, secrets: Mapping[str, Secret], tokens: Mapping[str, str]) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM vault")
            for name, secret in secrets.items():
                self._db.run("INSERT INTO vault VALUES (?, ?, ?)", (name, *secret))
