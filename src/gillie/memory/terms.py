"""Text as the terms that it is searched and compared by."""

import re
import unicodedata
from functools import cache, lru_cache

import apsw

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_COMMON = """
a about am an and any are as at be been but by can could d did do does for from had has have he her him
his how i if in into is it its ll m me my of on or our re s she should so t that the their them there
these they this those to us ve was we were what when where which who whom why will with would you your
"""
_STOP = frozenset(_COMMON.split())


def terms(text: str) -> list[str]:
    """Stems without the commonest words. Where there are no spaces, each pair of characters is a term."""
    found: list[str] = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if _IS_UNSPACED.match(word):
            found += [word[index : index + 2] for index in range(max(len(word) - 1, 1))]
        elif word not in _STOP:
            found += _stems(word)
    return found


@lru_cache(maxsize=20_000)
def _stems(word: str) -> list[str]:
    stems = _porter()(
        word.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False, include_colocated=False
    )
    return list(map(str, stems))


@cache
def _porter() -> apsw.FTS5Tokenizer:
    return apsw.Connection(":memory:").fts5_tokenizer("porter", ["unicode61", "remove_diacritics", "2"])
