"""The owner's token, and what is derived from it: the app's cookie and one-time sign-in codes."""

import hmac
import time

from gillie.core.records import new_id
from gillie.home.files import storing, write_atomically
from gillie.home.folder import Home
from gillie.home.locks import lock

CODE_SECONDS = 600


def read_token(home: Home, *, renew: bool = False) -> str:
    with storing(home.token):
        if not renew and home.token.exists() and (token := home.token.read_text().strip()):
            return token
        with lock(home.lock("token")):
            if renew or not (home.token.exists() and home.token.read_text().strip()):
                write_atomically(home.token, new_id(52).encode())
            return home.token.read_text().strip()


def sign(token: str, purpose: str) -> str:
    return hmac.new(token.encode(), purpose.encode(), "sha256").hexdigest()[:40]


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def sign_in_link(address: str, token: str) -> str:
    """The code is in the fragment, which a browser sends to no server and no log."""
    claim = f"{int(time.time()) + CODE_SECONDS}.{new_id(8)}"
    return f"{address}/#code={claim}.{sign(token, f'code {claim}')}"


class Codes:
    def __init__(self) -> None:
        self._born = int(time.time())  # what an earlier daemon redeemed is not known to this one
        self._used: set[str] = set()

    def redeem(self, code: str, token: str) -> bool:
        claim, _, signature = code.rpartition(".")
        if not same(signature, sign(token, f"code {claim}")) or claim in self._used:
            return False
        self._used.add(claim)
        return int(claim.partition(".")[0]) >= max(time.time(), self._born + CODE_SECONDS)
