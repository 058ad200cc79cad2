"""Cutting a long text into parts that each fit once formatted, with markup closed and opened again."""

import bisect
import re
from collections.abc import Callable, Iterator

_FENCE = re.compile(r" {0,3}(`{3,20}(?=[^`]*$)|~{3,20})([\w+#-]{0,20})(.*)")
_INLINE = re.compile(r"\\.|(?<!`)`{1,2}(?!`)|\*\*|~~")


def split(text: str, longest: int, measure: Callable[[str, bool], int], markup: bool) -> Iterator[str]:
    """A part fits as plain text too, which is how it goes if its markup is refused."""

    def fits(part: str) -> bool:
        return all(measure(part, way) <= longest for way in {False, markup})

    opening = ""
    while text.strip():
        if len(text) <= longest and fits(opening + text):
            yield opening + text
            return
        part, opening, text = _first(opening, text, longest, fits, markup)
        if part.strip():
            yield part


def _first(
    opening: str, text: str, longest: int, fits: Callable[[str], bool], markup: bool
) -> tuple[str, str, str]:
    """The next part, what the one after it opens with, and the text that is left."""

    def cut_at(end: int) -> tuple[str, str]:
        start = opening + text[:end]
        return _closed(start, text[end : end + longest]) if markup else (start, "")

    ends = range(1, min(len(text), longest) + 1)
    end = max(bisect.bisect_left(ends, True, key=lambda end: not fits(cut_at(end)[0])), 1)
    for gap in ("\n\n", "\n", "。", " "):
        if (found := text.rfind(gap, end // 2, end)) >= 0:
            end = found + len(gap)
            break
    while end > 1 and not fits(cut_at(end)[0]):  # formatting can make a shorter text the larger one
        end = end * 9 // 10
    return *cut_at(end), text[end:]


def _closed(start: str, rest: str) -> tuple[str, str]:
    fence, language, paragraph = "", "", list[str]()
    for line in start.removesuffix("\n").split("\n"):
        found = _FENCE.match(line)
        if found and not fence:
            fence, language, paragraph = found[1], found[2], []
        elif found and found[1].startswith(fence) and not (found[2] + found[3]).strip():
            fence = ""
        elif not fence:
            paragraph = [*paragraph, line] if line.strip() else []
    if fence:
        return start.removesuffix("\n") + f"\n{fence}", f"{fence}{language}\n"
    # A mark that nothing closes is only a character.
    marks = [each for each in _open_marks("\n".join(paragraph)) if each in rest.partition("\n\n")[0]]
    return (start.rstrip() + "".join(reversed(marks)) if marks else start), "".join(marks)


def _open_marks(paragraph: str) -> list[str]:
    marks: list[str] = []
    for mark in _INLINE.findall(paragraph):
        if mark in marks and (mark == marks[-1] or marks[-1][0] != "`"):
            marks.remove(mark)
        elif mark[0] != "\\" and not (marks and marks[-1][0] == "`"):
            marks.append(mark)
    return marks
