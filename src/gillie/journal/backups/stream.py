"""The encryption of a backup: AES-256-GCM in the STREAM construction (Hoang and others, 2015).

    header   "GILLIE BACKUP\\n", format (2 bytes), salt (32), key check (16), SHA-256 of all that (8)
    chunks   64 KiB each and a tag, but the last, which is shorter

A chunk's nonce is its number and whether it is the last, so none can be moved, dropped or added.
Every later format keeps the header's layout, so that a newer file is told from a damaged one.
"""

import hashlib
import hmac
import io
import os
import struct
from pathlib import Path
from typing import Any, BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from gillie.core.errors import GillieError
from gillie.home.recovery import RecoveryKey

FORMAT = 1
MAGIC = b"GILLIE BACKUP\n"
CHUNK = 65_536
TAG = 16

_FIELDS = struct.Struct(f">{len(MAGIC)}sH32s16s")
HEADER = _FIELDS.size + 8


class BadBackup(GillieError):
    """Another copy may be better."""


class DamagedBackup(BadBackup):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged or cut short: copy it again, or use another backup.")


class Header:
    def __init__(self, salt: bytes, check: bytes) -> None:
        self._salt, self._check = salt, check
        self.data = _summed(_FIELDS.pack(MAGIC, FORMAT, salt, check))

    @classmethod
    def new(cls, key: RecoveryKey) -> "Header":
        salt = os.urandom(32)
        return cls(salt, _check(key, salt))

    @classmethod
    def read(cls, file: BinaryIO, path: Path) -> "Header":
        data = file.read(HEADER)
        if not data.startswith(MAGIC):
            raise BadBackup(f"{path} is not a Gillie backup, or its start is damaged: choose another file.")
        if len(data) < HEADER or data != _summed(data[: _FIELDS.size]):
            raise DamagedBackup(path)
        _, version, salt, check = _FIELDS.unpack_from(data)
        if version > FORMAT:
            raise GillieError(f"{path} was made by a newer Gillie: upgrade this one to restore it.")
        return cls(salt, check)

    def fits(self, key: RecoveryKey) -> bool:
        return hmac.compare_digest(self._check, _check(key, self._salt))

    def cipher(self, key: RecoveryKey) -> AESGCM:
        return AESGCM(key.derive(b"backup " + self._salt))


class Writer(io.RawIOBase):
    def __init__(self, file: BinaryIO, key: RecoveryKey) -> None:
        self._file, self._header = file, Header.new(key)
        self._cipher, self._number, self._waiting = self._header.cipher(key), 0, bytearray()
        file.write(self._header.data)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._waiting += data
        while len(self._waiting) >= CHUNK:
            self._seal(last=False)
        return len(data)

    def finish(self) -> None:
        """Not part of `close`, so that a file whose writing failed never looks whole."""
        self._seal(last=True)

    def _seal(self, *, last: bool) -> None:
        chunk = bytes(self._waiting[:CHUNK])
        self._file.write(self._cipher.encrypt(_nonce(self._number, last), chunk, self._header.data))
        del self._waiting[:CHUNK]
        self._number += 1


class Reader(io.RawIOBase):
    """It gives no byte before that byte's chunk has been authenticated."""

    def __init__(self, file: BinaryIO, path: Path, header: Header, key: RecoveryKey) -> None:
        self._file, self._path, self._header, self._cipher = file, path, header, header.cipher(key)
        self._number, self._ended, self._chunk = 0, False, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._chunk.readinto(buffer)) and not self._ended:
            self._open_next()
        return count

    def finish(self) -> None:
        """Only the last chunk proves that the file is whole."""
        while not self._ended:
            self._open_next()

    def _open_next(self) -> None:
        sealed = self._file.read(CHUNK + TAG)
        last = len(sealed) < CHUNK + TAG
        try:
            self._chunk = io.BytesIO(
                self._cipher.decrypt(_nonce(self._number, last), sealed, self._header.data)
            )
        except InvalidTag:
            raise DamagedBackup(self._path) from None
        self._number, self._ended = self._number + 1, last


def _nonce(number: int, last: bool) -> bytes:
    return number.to_bytes(11) + bytes([last])


def _check(key: RecoveryKey, salt: bytes) -> bytes:
    return key.derive(b"backup check " + salt)[:16]


def _summed(fields: bytes) -> bytes:
    return fields + hashlib.sha256(fields).digest()[:8]
