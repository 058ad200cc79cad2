"""What the index holds of a text. After a change, raise the index's version."""

from gillie.memory.terms import is_unspaced, pairs, stem, words

# No word has these characters, so a speaker or a day is never taken for something that was said.
SPEAKER, DAY = "§", "¤"


def tokens(text: str) -> list[str]:
    """Every word, since "Will" and "IT" are looked for too. Without spaces, each character and each pair."""
    found: list[str] = []
    for word in words(text):
        if is_unspaced(word):
            found += [*word, *pairs(word)]
        else:
            found.append(stem(word))
    return found


def spelling(text: str) -> str:
    """One piece after another between spaces, so that `in` tells whether a text has a phrase."""
    pieces = (" ".join(word) if is_unspaced(word) else stem(word) for word in words(text))
    return f" {' '.join(pieces)} "


def day_token(moment: float) -> str:
    """In UTC, since the owner's zone may change."""
    return f"{DAY}{int(moment // 86_400)}"
