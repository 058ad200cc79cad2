"""Where a home keeps its recovery key: in the system's keyring, under a passphrase, or in a file."""

import json
import os
import sys
import unicodedata
from typing import Literal

from gillie.core.errors import GillieError, StorageError
from gillie.core.records import Json, new_id
from gillie.home import keychain
from gillie.home.files import storing, write_atomically
from gillie.home.folder import Home
from gillie.home.locks import lock
from gillie.home.recovery import RecoveryKey

FORMAT = 1
SCRYPT_COST = 2**17  # 128 MB for a moment

Place = Literal["keyring", "passphrase", "file"]


class Locked(StorageError):
    """The home has a recovery key, and it is out of reach."""


class Keys:
    def __init__(self, home: Home) -> None:
        self._home = home

    def place(self) -> Place | None:
        place: Place | None = self._record().get("place")
        return place

    def entry(self) -> str:
        """Its name in the keyring, if it is there."""
        return str(self._record().get("entry", ""))

    def shown(self) -> bool:
        """Whether the owner has ever been given it."""
        return bool(self._record().get("shown"))

    def fingerprint(self) -> str:
        """Of the home's key, without opening it. Empty where there is none yet."""
        with storing(self._home.encryption):
            in_use = self._home.encryption.read_text().strip() if self._home.encrypted else ""
        return in_use or str(self._record().get("fingerprint", ""))

    def key(self) -> RecoveryKey:
        """It is made on first use, and opened once in a process."""
        if self._home.unlocked is None:
            with lock(self._home.lock("key"), seconds=120):
                if not (self._home.key.exists() or self._home.encrypted):
                    self.keep(RecoveryKey.new())
        self._home.unlocked = self._home.unlocked or self._open()
        return self._home.unlocked

    def show(self) -> str:
        key, record = self.key(), self._record()
        if record and not record.get("shown"):
            self._write(record | {"shown": True})
        return key.text

    def keep(
        self, key: RecoveryKey, place: Place | None = None, passphrase: str = "", *, shown: bool = False
    ) -> Place:
        """Without a place: the keyring, else under the passphrase if there is one, else the file."""
        record: Json = {"format": FORMAT, "fingerprint": key.fingerprint, "shown": shown or self.shown()}
        if place in (None, "keyring") and keychain.store(entry := f"recovery-{new_id()}", key.text):
            place, record = "keyring", record | {"entry": entry}
        elif place == "keyring":
            raise GillieError("This system has no keyring that works: choose --key passphrase or --key file.")
        elif place == "passphrase" or (place is None and passphrase):
            place, record = "passphrase", record | _wrap(key, passphrase)
        else:
            place, record = "file", record | {"key": key.text}
        self._write(record | {"place": place})
        self._home.unlocked = key
        return place

    def _open(self) -> RecoveryKey:
        record = self._record()
        given = self._home.environment.get("GILLIE_RECOVERY_KEY", "")
        if key := self._ours(given) or self._ours(record.get("key", "")):
            return key
        if record.get("place") == "passphrase":
            return self._by_passphrase(record)
        if self.entry() and (key := self._ours(keychain.fetch(self.entry()))):
            return key
        if key := self._ours(_ask("Gillie cannot find its key. Recovery key: ")):
            return key
        fault = (
            "The system's keyring does not give this home's key: unlock it, or"
            if record.get("place") == "keyring"
            else f"{self._home.key} is missing or damaged:"
        )
        anew = "" if self._home.encrypted else f", or move {self._home.key} aside to have a new key made"
        raise Locked(f"{fault} set GILLIE_RECOVERY_KEY to this home's recovery key{anew}.")

    def _by_passphrase(self, record: Json) -> RecoveryKey:
        given = self._home.environment.get("GILLIE_PASSPHRASE") or _ask("Passphrase, or recovery key: ")
        if not (given or self._home.environment.get("GILLIE_RECOVERY_KEY")):
            raise Locked(
                "This home is encrypted: set GILLIE_PASSPHRASE or GILLIE_RECOVERY_KEY, "
                "or run Gillie in a terminal to type the passphrase."
            )
        if key := self._ours(given) or self._ours(_unwrap(record, given)):
            return key
        raise Locked(
            "That passphrase or key does not open this home: try again, "
            "or set GILLIE_RECOVERY_KEY to its recovery key."
        )

    def _ours(self, text: str) -> RecoveryKey | None:
        try:
            key = RecoveryKey.parse(text)
        except GillieError:
            return None
        return key if key.fingerprint == self.fingerprint() else None

    def _record(self) -> Json:
        try:
            record = dict(json.loads(self._home.key.read_bytes()))
            newer = record["format"] > FORMAT
        except (OSError, ValueError, KeyError, TypeError):
            return {}
        if newer:
            raise StorageError(
                f"{self._home.key} was written by a newer Gillie: upgrade this one to open it."
            )
        return record

    def _write(self, record: Json) -> None:
        with storing(self._home.key):
            write_atomically(self._home.key, json.dumps(record).encode())


def _ask(prompt: str) -> str:
    """Without a terminal, nothing prompts."""
    if not all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        return ""
    import getpass

    try:
        return getpass.getpass(prompt)
    except EOFError:
        return ""


def _wrap(key: RecoveryKey, passphrase: str) -> Json:
    from cryptography.hazmat.primitives.keywrap import aes_key_wrap

    salt = os.urandom(16)
    wrapped = aes_key_wrap(_stretch(passphrase, salt, SCRYPT_COST), key.secret.encode())
    return {"salt": salt.hex(), "cost": SCRYPT_COST, "wrapped": wrapped.hex()}


def _unwrap(record: Json, passphrase: str) -> str:
    from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap

    try:
        stretched = _stretch(passphrase, bytes.fromhex(record["salt"]), record["cost"])
        return RecoveryKey(aes_key_unwrap(stretched, bytes.fromhex(record["wrapped"])).decode()).text
    except (InvalidUnwrap, ValueError, KeyError, TypeError):
        return ""


def _stretch(passphrase: str, salt: bytes, cost: int) -> bytes:
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    # Keyboards differ in how they compose an accented letter.
    typed = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogatepass")
    return Scrypt(salt, length=32, n=cost, r=8, p=1).derive(typed)
