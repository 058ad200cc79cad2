"""The base of everything that is stored, and the ids that name it."""

import os
import re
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


def well_formed(text: str) -> str:
    """Half a surrogate pair, from a model, a client or a file name, has no form in UTF-8."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
