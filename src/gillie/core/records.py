"""The base of everything that is stored, and the ids that name it."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict

Json = dict[str, Any]

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"


class Record(BaseModel):
    """An immutable value. Its validator is built on first use, which keeps start-up short."""

    # Pydantic would otherwise keep 16,384 of the short strings that it has read, such as ids.
    model_config = ConfigDict(frozen=True, defer_build=True, cache_strings="keys")


def new_id(length: int = 12) -> str:
    """A random id with five bits a character, and no letters that look like digits."""
    return as_id(os.urandom(length))


def as_id(data: bytes) -> str:
    """A character for each byte, as of a hash."""
    return "".join(_ALPHABET[byte % 32] for byte in data)


def as_object(content: str | bytes) -> Json | None:
    """None unless it is a JSON object. A proxy's or a hotel's page is not."""
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def objects_in(text: str) -> Iterator[Json]:
    """A model's flat JSON objects, wherever they stand: in a list, in a fence, or amid prose."""
    for found in re.finditer(r"\{[^{}]*\}", text):
        try:
            yield json.loads(found[0], strict=False)
        except ValueError:
            continue


def well_formed(text: str) -> str:
    """Half a surrogate pair, from a model, a client or a file name, has no form in UTF-8."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
