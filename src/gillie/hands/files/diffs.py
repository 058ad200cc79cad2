"""The diff that an approval shows, made quickly however large the file."""

from collections.abc import Iterator

CONTEXT = 3
MOST_COMPARED = 1_000  # lines; comparing takes time in the square of their number
LONGEST = 100_000


def diff(name: str, before: str, after: str) -> str:
    old, new = _lines(before), _lines(after)
    if old == new:
        return ""
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    head, tail = max(head - CONTEXT, 0), max(tail - CONTEXT, 0)
    hunks = _hunks(old[head : len(old) - tail], new[head : len(new) - tail], head)
    text = "\n".join([f"--- {name}", f"+++ {name}", *hunks])
    if len(text) > LONGEST:
        return f"{text[:LONGEST]}\n[The diff goes on for {len(text) - LONGEST:,} more characters.]"
    return text


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def _shared(old: list[str], new: list[str]) -> int:
    unlike = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(unlike, min(len(old), len(new)))


def _hunks(old: list[str], new: list[str], skipped: int) -> Iterator[str]:
    from difflib import SequenceMatcher

    groups = (
        SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT)
        if max(len(old), len(new)) <= MOST_COMPARED
        else [[("replace", 0, len(old), 0, len(new))]]
    )
    for group in groups:
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"@@ -{_span(skipped, old_start, old_end)} +{_span(skipped, new_start, new_end)} @@"
        for change, a, b, c, d in group:
            yield from (f"{' ' if change == 'equal' else '-'}{line}" for line in old[a:b])
            if change != "equal":
                yield from (f"+{line}" for line in new[c:d])


def _span(skipped: int, start: int, end: int) -> str:
    return f"{skipped + start + (end > start)},{end - start}"
