"""The recovery key: the one secret that a home's backups, and its encrypted journal, derive from."""

import hashlib
import hmac
import re
from dataclasses import field

from gillie.core.errors import GillieError
from gillie.core.records import new_id
from gillie.core.values import frozen

_RANDOM, _CHECK = 32, 4  # characters: 160 bits, and enough to tell a typing mistake from another key
_LOOK_ALIKES = str.maketrans("oil", "011")


@frozen
class RecoveryKey:
    secret: str = field(repr=False)

    @classmethod
    def new(cls) -> "RecoveryKey":
        return cls(new_id(_RANDOM))

    @classmethod
    def parse(cls, text: str) -> "RecoveryKey":
        """As it was copied from paper: in either case, and with any spaces or dashes."""
        plain = re.sub("[^0-9a-z]", "", text.lower()).translate(_LOOK_ALIKES)
        key = cls(plain[:_RANDOM])
        if len(plain) != _RANDOM + _CHECK or plain[_RANDOM:] != key._check():
            raise GillieError(
                "That recovery key is wrong or mistyped (it has 9 groups of 4 characters): "
                "compare it with your copy, and give it again."
            )
        return key

    @property
    def text(self) -> str:
        return "-".join(re.findall("....", (self.secret + self._check()).upper()))

    @property
    def fingerprint(self) -> str:
        return self.derive(b"fingerprint")[:8].hex()

    @property
    def for_journal(self) -> bytes:
        return self.derive(b"journal")

    def derive(self, purpose: bytes) -> bytes:
        """HMAC-SHA-256 as a key derivation function, which is sound since the secret is random."""
        return hmac.digest(self.secret.encode(), b"gillie " + purpose, "sha256")

    def _check(self) -> str:
        return hashlib.sha256(self.secret.encode()).hexdigest()[:_CHECK]
