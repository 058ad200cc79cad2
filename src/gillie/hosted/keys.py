"""Each home has a key of its own, which the database holds only under the operator's master key."""

import os
import zlib

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from gillie.core.errors import GillieError, StorageError
from gillie.home.recovery import RecoveryKey
from gillie.hosted.options import PREFIX, secret

_NONCE = 12


class HomeKey:
    """What it seals opens only for the same home and the same `place`, so no row can be swapped."""

    def __init__(self, home: str, key: RecoveryKey) -> None:
        self.home, self.recovery = home, key
        self._cipher = AESGCM(key.derive(b"hosted"))

    def seal(self, place: str, data: bytes, *, packed: bool = True) -> bytes:
        nonce, data = os.urandom(_NONCE), zlib.compress(data, 1) if packed else data
        return nonce + self._cipher.encrypt(nonce, data, f"{self.home} {place}".encode())

    def open(self, place: str, sealed: bytes, *, packed: bool = True) -> bytes:
        try:
            data = self._cipher.decrypt(sealed[:_NONCE], sealed[_NONCE:], f"{self.home} {place}".encode())
        except (InvalidTag, ValueError):
            raise StorageError(
                f"The {place} of home {self.home} does not open: check {PREFIX}KEY, or restore the database."
            ) from None
        return zlib.decompress(data) if packed else data


class MasterKey:
    def __init__(self, key: RecoveryKey) -> None:
        self._key, self.fingerprint = key, key.fingerprint

    @classmethod
    def from_environment(cls) -> "MasterKey":
        text = secret("KEY", "what gillie host key prints, and keep a copy")
        try:
            return cls(RecoveryKey.parse(text))
        except GillieError:
            raise GillieError(f"{PREFIX}KEY is mistyped: set it to what gillie host key printed.") from None

    def derive(self, purpose: bytes) -> bytes:
        return self._key.derive(purpose)

    def for_cookies(self) -> HomeKey:
        return HomeKey("gateway", self._key)

    def new(self, home: str) -> bytes:
        return HomeKey(home, self._key).seal("key", RecoveryKey.new().secret.encode())

    def unwrap(self, home: str, wrapped: bytes) -> HomeKey:
        return HomeKey(home, RecoveryKey(HomeKey(home, self._key).open("key", wrapped).decode()))
