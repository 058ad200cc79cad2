"""Secrets by name, each with the host that it belongs to."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from gillie.core.errors import GillieError, StorageError
from gillie.core.records import well_formed
from gillie.home.folder import Home
from gillie.home.locks import lock
from gillie.home.sealed import VaultFile
from gillie.sentinel.lending import StandIn, check_name, clean_host, new_token

LONGEST_SECRET = 20_000


class Secret(NamedTuple):
    value: str
    host: str  # the only host that it may be sent to


class Vault:
    def __init__(self, home: Home) -> None:
        self._home, self._file = home, VaultFile(home)
        self._stamp: tuple[int, int] | None = None
        self._secrets: dict[str, Secret] = {}
        self._tokens: dict[str, str] = {}  # of the lent ones

    def get(self, name: str) -> str | None:
        secret = self.all().get(name)
        return secret.value if secret else None

    def all(self) -> Mapping[str, Secret]:
        try:
            status = self._home.vault.stat()
        except FileNotFoundError:
            return {}
        if (stamp := (status.st_mtime_ns, status.st_ino)) != self._stamp:
            (self._secrets, self._tokens), self._stamp = self._read(), stamp
        return self._secrets

    def stand_ins(self) -> dict[str, StandIn]:
        """What the model and commands hold in place of the lent secrets, by name."""
        return {
            name: StandIn(self._tokens[name], secret.host)
            for name, secret in self.all().items()
            if name in self._tokens
        }

    def tokens_by_value(self) -> dict[str, str]:
        """For scrubbing. What Gillie cannot read, nothing that it ran was given."""
        try:
            return {self._secrets[name].value: each.token for name, each in self.stand_ins().items()}
        except StorageError:
            return {}

    def set(self, name: str, value: str, host: str = "", *, lent: bool = False) -> None:
        """A lent secret keeps its stand-in when its value changes, so that scripts go on working."""
        if not re.fullmatch(r"[A-Za-z_][\w.:-]{0,99}", name, re.ASCII):
            raise GillieError(
                "That name will not do for a secret: use letters, digits and _, as in MY_TOKEN."
            )
        if not 0 < len(value) <= LONGEST_SECRET:
            raise GillieError(f"A secret has 1 to {LONGEST_SECRET:,} characters: give its value again.")
        if value != well_formed(value):
            raise GillieError("That secret is not text in UTF-8: give its value again.")
        if lent:
            check_name(name)
        secret = Secret(value, clean_host(host) if lent or host else "")
        with lock(self._home.lock("vault")):
            tokens = {other: each.token for other, each in self.stand_ins().items() if lent or other != name}
            if lent:
                tokens.setdefault(name, new_token(name))
            self._write({**self.all(), name: secret}, tokens)

    def delete(self, name: str) -> None:
        with lock(self._home.lock("vault")):
            if name in self.all():
                others = {other: secret for other, secret in self.all().items() if other != name}
                self._write(others, self._tokens)

    def key_place(self) -> str:
        self.all()
        return self._file.key_place()

    def _read(self) -> tuple[dict[str, Secret], dict[str, str]]:
        entries = json.loads(self._file.read()).items()  # value, host and, if it is lent, the stand-in
        return (
            {name: Secret(*entry[:2]) for name, entry in entries},
            {name: entry[2] for name, entry in entries if entry[2:] and entry[2]},
        )

    def _write(self, secrets: Mapping[str, Secret], tokens: Mapping[str, str]) -> None:
        entries = {name: [*secret, tokens.get(name, "")] for name, secret in secrets.items()}
        self._file.write(json.dumps(entries).encode())
        self._stamp = None
