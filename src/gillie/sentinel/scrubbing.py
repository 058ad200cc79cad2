"""Taking known secrets out of whatever comes back, in the forms that they commonly travel in."""

import base64
import json
import re
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from functools import lru_cache
from urllib.parse import quote, quote_plus

from gillie.core.values import lazy_pattern

HIDDEN = "[secret]"
SHORTEST = 8  # anything shorter turns up in ordinary text

_SECRET_NAME = lazy_pattern(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_URL_SAFE = bytes.maketrans(b"+/", b"-_")


class Redactor:
    """Replaces each value with the text that it maps to."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._forms = {
            form: shown.encode() for value, shown in replacements.items() for form in _forms(value)
        }

    def __bool__(self) -> bool:
        return bool(self._forms)

    def __call__(self, data: bytes) -> bytes:
        return self._replace(data, len(data))[0]

    def text(self, text: str) -> str:
        return self(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    async def stream(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """Keeps back the end of each chunk, where a value may have begun.

        How much never depends on whether it looks like a value's beginning. If it did, the sizes of
        the pieces would let a command guess the value letter by letter.
        """
        margin = (max(map(len, self._forms), default=0) // 256 + 1) * 256
        by_line = not any(b"\n" in form for form in self._forms)  # so that events are not held up
        rest = b""
        async for chunk in chunks:
            data = rest + chunk
            clean, rest = self._replace(data, max(len(data) - margin, by_line * (data.rfind(b"\n") + 1)))
            if clean:
                yield clean
        if rest:
            yield self(rest)

    def _replace(self, data: bytes, until: int) -> tuple[bytes, bytes]:
        """The clean start of `data`, with all values that begin before `until`, and the rest."""
        # Looking for each form by itself is many times quicker than one pattern, and seldom finds any.
        present = sorted((form for form in self._forms if form in data), key=len, reverse=True)
        pieces, done = [], 0
        for found in re.finditer(b"|".join(map(re.escape, present)), data) if present else ():
            if found.start() >= until:
                break
            pieces += [data[done : found.start()], self._forms[found[0]]]
            done = found.end()
        end = max(done, until)
        return b"".join([*pieces, data[done:end]]), data[end:]


class Scrubber:
    """For tool results. `lent` maps the values of lent secrets to their stand-ins."""

    def __init__(
        self,
        environment: Mapping[str, str],
        stored: Callable[[], Iterable[str]],
        lent: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        self._inherited = [value for name, value in environment.items() if _SECRET_NAME.search(name)]
        self._stored, self._lent = stored, lent

    def __call__(self, text: str) -> str:
        known = {**dict.fromkeys((*self._inherited, *self._stored()), HIDDEN), **self._lent()}
        return Redactor({value: shown for value, shown in known.items() if len(value) >= SHORTEST}).text(text)


@lru_cache(maxsize=256)
def _forms(value: str) -> frozenset[bytes]:
    raw = value.encode(errors="surrogatepass")
    packed = _in_base64(raw)
    quoted = {quote(raw), quote(raw, safe=""), quote(raw, safe=":"), quote_plus(raw)}
    quoted |= {quote(form, safe="") for form in packed}
    quoted |= {re.sub("%..", lambda found: found[0].lower(), form) for form in quoted}
    escaped = json.dumps(value)[1:-1]
    texts = (*quoted, escaped, escaped.replace("/", "\\/"))
    return frozenset({raw, *packed, *(form.translate(_URL_SAFE) for form in packed), *map(str.encode, texts)})


def _in_base64(raw: bytes) -> set[bytes]:
    """By itself, and at each of the three offsets within longer data: the letters that it alone decides."""
    whole = base64.b64encode(raw)
    inner = (
        base64.b64encode(bytes(offset) + raw)[-(-offset * 8 // 6) : (offset + len(raw)) * 8 // 6]
        for offset in range(3)
    )
    return {whole, *(form for form in (whole.rstrip(b"="), *inner) if len(form) >= SHORTEST)}
