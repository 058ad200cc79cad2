"""Secrets, encrypted with AES-256-GCM. The key is in the system's keyring, or else in a file."""

import json
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from gillie.core.errors import GillieError, StorageError
from gillie.core.records import new_id
from gillie.home.files import storing, write_atomically
from gillie.home.folder import Home
from gillie.home.locks import lock

FORMAT = 1
LONGEST_SECRET = 20_000
_KEYRING_SERVICE = "gillie"
_KEY_FILE = "file"


class Secret(NamedTuple):
    value: str
    host: str  # the only host that it may be sent to


class Vault:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._key_file = home.vault.with_suffix(".key")
        self._key, self._key_place = b"", ""
        self._stamp: tuple[int, int] | None = None
        self._secrets: dict[str, Secret] = {}

    def get(self, name: str) -> str | None:
        secret = self.all().get(name)
        return secret.value if secret else None

    def all(self) -> Mapping[str, Secret]:
        try:
            status = self._home.vault.stat()
        except FileNotFoundError:
            return {}
        if (stamp := (status.st_mtime_ns, status.st_ino)) != self._stamp:
            self._secrets, self._stamp = self._read(), stamp
        return self._secrets

    def set(self, name: str, value: str, host: str = "") -> None:
        if not re.fullmatch(r"[A-Za-z_][\w.:-]{0,99}", name, re.ASCII):
            raise GillieError(
                "That name will not do for a secret: use letters, digits and _, as in MY_TOKEN."
            )
        if not 0 < len(value) <= LONGEST_SECRET:
            raise GillieError(f"A secret has 1 to {LONGEST_SECRET:,} characters: give its value again.")
        with lock(self._home.lock("vault")):
            self._write({**self.all(), name: Secret(value, host.lower())})

    def delete(self, name: str) -> None:
        with lock(self._home.lock("vault")):
            if name in self.all():
                self._write({other: secret for other, secret in self.all().items() if other != name})

    def key_place(self) -> str:
        self.all()
        return {"": "", _KEY_FILE: str(self._key_file)}.get(self._key_place, "the system's keyring")

    def _read(self) -> dict[str, Secret]:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        try:
            sealed = json.loads(self._home.vault.read_bytes())
            if sealed["key"] != self._key_place:
                self._key, self._key_place = self._fetch_key(sealed["key"]), sealed["key"]
            plain = AESGCM(self._key).decrypt(
                bytes.fromhex(sealed["nonce"]), bytes.fromhex(sealed["data"]), None
            )
        except (OSError, ValueError, KeyError, TypeError, InvalidTag) as error:
            self._key_place = ""
            raise StorageError(
                f"The vault {self._home.vault} cannot be opened: unlock the system's keyring, or move "
                "that file aside and enter your keys again."
            ) from error
        return {name: Secret(*entry) for name, entry in json.loads(plain).items()}

    def _write(self, secrets: Mapping[str, Secret]) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        with storing(self._home.vault):
            if not self._home.vault.exists():
                self._make_key()
            nonce = os.urandom(12)
            data = AESGCM(self._key).encrypt(nonce, json.dumps(secrets).encode(), None)
            sealed = {"format": FORMAT, "key": self._key_place, "nonce": nonce.hex(), "data": data.hex()}
            write_atomically(self._home.vault, json.dumps(sealed).encode())
        self._stamp = None

    def _make_key(self) -> None:
        self._key, self._key_place = os.urandom(32), f"vault-{new_id()}"
        if _keyring(self._key_place, self._key.hex()) == self._key.hex():
            return
        # A key file that is there already may belong to a vault that was moved aside.
        if not self._key_file.exists():
            write_atomically(self._key_file, self._key.hex().encode())
        self._key, self._key_place = self._fetch_key(_KEY_FILE), _KEY_FILE

    def _fetch_key(self, place: str) -> bytes:
        return bytes.fromhex(self._key_file.read_text() if place == _KEY_FILE else _keyring(place))


def _keyring(name: str, store: str = "") -> str:
    """Read an entry, after storing it if asked to. Empty where there is no keyring that works."""
    import keyring

    try:
        if store:
            keyring.set_password(_KEYRING_SERVICE, name, store)
        return keyring.get_password(_KEYRING_SERVICE, name) or ""
    except Exception:  # each backend has errors of its own, D-Bus's among them
        return ""
