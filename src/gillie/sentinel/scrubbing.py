"""Taking known secrets out of whatever a tool brings back."""

import re
from collections.abc import Callable, Iterable, Mapping

HIDDEN = "[secret]"
SHORTEST = 8  # anything shorter turns up in ordinary text

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)


class Scrubber:
    def __init__(self, environment: Mapping[str, str], stored: Callable[[], Iterable[str]]) -> None:
        self._inherited = [value for name, value in environment.items() if _SECRET_NAME.search(name)]
        self._stored = stored

    def __call__(self, text: str) -> str:
        for secret in sorted((*self._inherited, *self._stored()), key=len, reverse=True):
            if len(secret) >= SHORTEST:
                text = text.replace(secret, HIDDEN)
        return text
