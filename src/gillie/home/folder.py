"""Where things are in a home."""

from collections.abc import Mapping
from pathlib import Path

from gillie.home.files import storing


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.config = self.root / "config.toml"
        self.journal = self.root / "journal.db"
        self.memory = self.root / "memory"
        self.vault = self.root / "vault"
        self.token = self.root / "token"
        self.address = self.root / "address"  # where the daemon listens, while it holds its lock

    @classmethod
    def open(cls, environment: Mapping[str, str]) -> "Home":
        home = cls(Path(environment.get("GILLIE_HOME") or "~/.gillie"))
        with storing(home.root):
            home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if home.root.stat().st_mode & 0o077:
                home.root.chmod(0o700)
        return home

    @property
    def encrypted(self) -> bool:
        """Whether the journal is encrypted at rest. Memory then has no files."""
        return (self.root / "journal.key").exists()

    def lock(self, name: str) -> Path:
        return self.root / "locks" / name
