"""Which note a fact belongs in."""

import json
import re
from datetime import date

from gillie.core.values import lazy_pattern
from gillie.memory import wording
from gillie.memory.lines import Line, Lines
from gillie.memory.search.index import all_of
from gillie.text.terms import tokens

_THE_OWNER = lazy_pattern(r"(?:the |my )?(?:owner|user)|me|i|you|myself|self|我|主人|用户", re.IGNORECASE)
_OF_THE_OWNER = lazy_pattern(r"(?:I|my|(?:the |my )?(?:owner|user))\b|我|主人|用户", re.IGNORECASE)
_PROJECT = lazy_pattern(r"(?:project\b|项目)[\s:：/]*(.+)|(.+?)(?: project|项目)", re.IGNORECASE)
_ALIASES = lazy_pattern(
    r"(?:alias(?:es)?|also known as|aka|nickname|别名|昵称)\s*[:：]?\s*(.+)", re.IGNORECASE
)
# The lines of some notes, and those on any person that have some words.
_MAY_NAME = (
    "note >= 'people/' AND note < 'people0' AND gone IS NULL "
    "AND (note IN (SELECT value FROM json_each(?)) OR position IN (SELECT rowid FROM search_facts_index(?)))"
)


def place(lines: Lines, text: str, about: str, today: date, old: Line | None = None) -> tuple[str, str]:
    """The note, and the title that it gets if it is new. No model writes into SOUL.md."""
    about = " ".join(about.split())[: wording.LONGEST_NAME]
    if old and old.note != wording.SOUL:
        return old.note, ""
    if about.casefold() in ("diary", "日记"):
        return f"{wording.DIARY}{today}.md", ""
    if _THE_OWNER.fullmatch(about):
        return wording.USER, ""
    if (project := _PROJECT.fullmatch(about)) and _is_name(name := project[1] or project[2]):
        return wording.note_for(wording.PROJECTS, name), wording.one_fact(name)
    if _is_name(about) and (known := _known_as(lines, about)):
        return known, ""
    # A word in lower case is a topic, such as "food", and no person.
    if _is_name(about) and not about[0].islower():
        return wording.note_for(wording.PEOPLE, about), wording.one_fact(about)
    return (wording.USER if _OF_THE_OWNER.match(text) else wording.MEMORY), ""


def _is_name(text: str) -> bool:
    return any(map(str.isalnum, text))


def _known_as(lines: Lines, name: str) -> str:
    """The note of the one person or project with this name, first name or alias."""
    notes = [*lines.notes_in(wording.PEOPLE), *lines.notes_in(wording.PROJECTS)]
    stem = wording.note_for("", name)[:-3]
    if exact := [note for note in notes if note.casefold().endswith(f"/{stem}.md") and lines.has(note)]:
        return exact[0]
    namesakes = [note for note in notes if note.casefold().startswith(f"{wording.PEOPLE}{stem}-")]
    found = set()
    for line in lines.where(_MAY_NAME, (json.dumps(namesakes), all_of(tokens(name) or [""]))):
        aliases = _ALIASES.fullmatch(line.text) if line.said.fact else None
        names = map(wording.folded, re.split("[,，、;]", aliases[1]) if aliases else ())
        # A note's title is cited with its facts, so one that only a page has named must not draw them.
        if (line.note in namesakes or wording.folded(name) in names) and not line.unconfirmed:
            found.add(line.note)
    return found.pop() if len(found) == 1 else ""
