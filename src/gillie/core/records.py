"""The base of everything that is stored, and the ids that name it."""

import os
from typing import Any

from pydantic import BaseModel, ConfigDict

Json = dict[str, Any]

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"


class Record(BaseModel):
    """An immutable value. Its validator is built on first use, which keeps start-up short."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def new_id(length: int = 12) -> str:
    """A random id with five bits a character, and no letters that look like digits."""
    return "".join(_ALPHABET[byte % 32] for byte in os.urandom(length))
