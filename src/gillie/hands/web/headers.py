"""The headers that a model may add to a fetch.

A fetch is judged by its address alone, and one that the owner typed needs no yes. So a header must
have no room for anything that the model has read: it is made of fixed words and a stand-in.
"""

import re
from collections.abc import Mapping

from gillie.core.errors import ToolError
from gillie.core.handles import STAND_IN
from gillie.core.values import lazy_pattern

MOST_HEADERS = 3

_WORD = (
    "(x|access|api|apikey|apim|app|application|auth|authorization|client|dd|emby|figma|goog|id|key|ocp|plex"
    "|private|rapidapi|secret|shopify|subscription|token|vault)"
)
_NAME = lazy_pattern(rf"{_WORD}(-{_WORD}){{0,3}}", re.ASCII)
_SCHEMES = {each.lower(): each for each in ("Bearer", "Basic", "Token", "Bot", "Key", "ApiKey", "Api-Key")}
_SECRET = lazy_pattern(rf"\$\w+|\$\{{\w+\}}|{STAND_IN}[\w-]+", re.ASCII)  # the network refuses an unknown one
_TYPES = (
    "*/*",
    "application/json",
    "application/vnd.github+json",
    "application/xml",
    "text/csv",
    "text/plain",
)


def checked_headers(given: Mapping[str, str]) -> dict[str, str]:
    """In one spelling, since capitals and spaces could carry something too."""
    if len(given) > MOST_HEADERS:
        raise ToolError(f"fetch sends at most {MOST_HEADERS} headers. For more, use curl in the shell.")
    return dict(sorted(_header(name.strip().lower(), value.strip()) for name, value in given.items()))


def _header(name: str, value: str) -> tuple[str, str]:
    if name in ("accept", "content-type") and value in _TYPES:
        return name.title(), value
    scheme, _, secret = value.rpartition(" ")
    if _NAME.fullmatch(name) and _SECRET.fullmatch(secret) and (not scheme or scheme.lower() in _SCHEMES):
        return name.title(), f"{_SCHEMES[scheme.lower()]} {secret}" if scheme else secret
    raise ToolError(
        'fetch sends only headers that name a stored secret, such as {"Authorization": "Bearer $NAME"} or '
        '{"X-Api-Key": "$NAME"}. For others, use curl in the shell.'
    )
