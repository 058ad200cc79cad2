"""The operator's token."""

import hmac
import os
import secrets
from collections.abc import Callable
from pathlib import Path

from gillie.core.errors import GillieError

VARIABLE = "GILLIE_RELAY_TOKEN"


def operator_token(kept: Callable[[], str], place: Path | str) -> str:
    given = os.environ.get(VARIABLE, "").strip()
    token = given or kept()
    if not 16 <= len(token) <= 200 or not token.isascii() or not token.isprintable():
        where = VARIABLE if given else place
        raise GillieError(
            f"The token in {where} must be 16 to 200 ASCII characters: change it, or remove it."
        )
    return token


def kept_secret(path: Path) -> str:
    """Made on first use."""
    if not path.exists():
        draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
        with open(draft, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secrets.token_hex(24))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return path.read_text("utf-8-sig", "replace").strip()


def same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode())


def derived(secret: str, purpose: str) -> str:
    return hmac.digest(secret.encode(), purpose.encode(), "sha256").hex()
