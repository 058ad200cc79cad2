"""The vault's file, encrypted with AES-256-GCM. The key is in the system's keyring, or else in a file."""

import json
import os

from gillie.core.errors import StorageError
from gillie.core.records import new_id
from gillie.home import keychain
from gillie.home.files import storing, write_atomically
from gillie.home.folder import Home

FORMAT = 1
_KEY_FILE = "file"


class VaultFile:
    def __init__(self, home: Home) -> None:
        self._path, self._key_file = home.vault, home.vault.with_suffix(".key")
        self._key, self._key_place = b"", ""

    def key_place(self) -> str:
        """In words, once the file has been read."""
        return {"": "", _KEY_FILE: str(self._key_file)}.get(self._key_place, "the system's keyring")

    def read(self) -> bytes:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        try:
            sealed = json.loads(self._path.read_bytes())
            if sealed["format"] > FORMAT:
                raise StorageError(
                    f"{self._path} was written by a newer Gillie: upgrade this one to open it."
                )
            if sealed["key"] != self._key_place:
                self._key, self._key_place = self._fetch_key(sealed["key"]), sealed["key"]
            nonce, data = bytes.fromhex(sealed["nonce"]), bytes.fromhex(sealed["data"])
            return AESGCM(self._key).decrypt(nonce, data, None)
        except (OSError, ValueError, KeyError, TypeError, InvalidTag) as error:
            self._key_place = ""
            raise StorageError(
                f"The vault {self._path} cannot be opened: unlock the system's keyring, or move "
                "that file aside and enter your keys again."
            ) from error

    def write(self, plain: bytes) -> None:
        """A file that is there has to be read first, which fetches its key."""
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        with storing(self._path):
            if not self._path.exists():
                self._make_key()
            nonce = os.urandom(12)
            data = AESGCM(self._key).encrypt(nonce, plain, None)
            sealed = {"format": FORMAT, "key": self._key_place, "nonce": nonce.hex(), "data": data.hex()}
            write_atomically(self._path, json.dumps(sealed).encode())

    def _make_key(self) -> None:
        self._key, self._key_place = os.urandom(32), f"vault-{new_id()}"
        if keychain.store(self._key_place, self._key.hex()):
            return
        # A key file that is there already may belong to a vault that was moved aside.
        if not self._key_file.exists():
            write_atomically(self._key_file, self._key.hex().encode())
        self._key, self._key_place = self._fetch_key(_KEY_FILE), _KEY_FILE

    def _fetch_key(self, place: str) -> bytes:
        return bytes.fromhex(self._key_file.read_text() if place == _KEY_FILE else keychain.fetch(place))
