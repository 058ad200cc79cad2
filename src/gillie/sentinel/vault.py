"""Secrets, encrypted with AES-256-GCM. The key is in the system's keyring, or else in a file."""

import json
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from gillie.core.errors import GillieError, StorageError
from gillie.core.records import new_id, well_formed
from gillie.home.files import storing, write_atomically
from gillie.home.folder import Home
from gillie.home.locks import lock
from gillie.sentinel.lending import StandIn, check_name, clean_host, new_token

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
        return {"": "", _KEY_FILE: str(self._key_file)}.get(self._key_place, "the system's keyring")

    def _read(self) -> tuple[dict[str, Secret], dict[str, str]]:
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
        entries = json.loads(plain).items()  # value, host and, if it is lent, the stand-in
        return (
            {name: Secret(*entry[:2]) for name, entry in entries},
            {name: entry[2] for name, entry in entries if entry[2:] and entry[2]},
        )

    def _write(self, secrets: Mapping[str, Secret], tokens: Mapping[str, str]) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        with storing(self._home.vault):
            if not self._home.vault.exists():
                self._make_key()
            nonce = os.urandom(12)
            entries = {name: [*secret, tokens.get(name, "")] for name, secret in secrets.items()}
            data = AESGCM(self._key).encrypt(nonce, json.dumps(entries).encode(), None)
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
