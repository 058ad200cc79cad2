"""What is worth knowing: what matches the interests, projects and people that the owner has confirmed.

A `Notable` has no due date and no next step, and nothing turns one into an entry of the ledger.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from gillie.attention.quoting import sentences
from gillie.attention.said import Said, key_of
from gillie.core.values import frozen, lazy_pattern
from gillie.core.words import brief
from gillie.memory import wording
from gillie.memory.lines import Line
from gillie.memory.service import Memory
from gillie.text.terms import is_unspaced, stem, terms, words

MOST = 500

_INTEREST = lazy_pattern(
    r"(?:(?:my )?(?:interests?|hobbies|hobby|兴趣|爱好|关注)\s*(?:[:：]|are|is|include)|(?:i"
    r"|the owner)(?: am|'m|’m| is)?"
    r"(?: really| very| also)? (?:interested in|follows?|cares? about|keen on|into)|interested in|我?(?:很"
    r"|在)?关注)\s*(.+)"
    r"|我?对(.+)(?:很|特别)?(?:感|有)兴趣",
    re.IGNORECASE,
)
_PROJECT = lazy_pattern(
    r"(?:(?:project|项目)\s*[:：]|(?:i am|i'm|the owner is) working on)\s*(.+)", re.IGNORECASE
)
_OTHER_NAMES = lazy_pattern(r"(?:alias(?:es)?|e-?mail|别名|昵称|邮箱)\s*[:：]\s*(.+)", re.IGNORECASE)


@frozen
class Interest:
    kind: Literal["person", "project", "interest"]
    name: str
    phrases: tuple[str, ...]
    fact: str = ""  # the id of the line in memory

    @property
    def key(self) -> str:
        return key_of(self.kind, self.name.casefold())


@frozen
class Notable:
    said: Said
    interest: Interest
    quote: str

    @property
    def id(self) -> str:
        return f"news-{self.said.key}"

    @property
    def title(self) -> str:
        return brief(self.quote if self.said.kind == "chat" else self.said.subject or self.quote)


def confirmed(memory: Memory) -> list[Interest]:
    """Only lines that the owner wrote or confirmed, so no page or mail can plant one."""
    notes = memory.lines.notes_outside_diary()
    by_note = memory.digests.of_each("interests", notes, lambda note: _of_note(memory, note))
    found = (each for _, some in sorted(by_note.values(), key=lambda each: each[0]) for each in some)
    return list({(each.kind, each.name.casefold()): each for each in found}.values())[:MOST]


def _of_note(memory: Memory, note: str) -> tuple[int, list[Interest]]:
    """With the position of the owner's oldest fact in it."""
    today = memory.today()
    facts = [each for each in memory.lines.having("owners AND note = ?", (note,)) if not each.expired(today)]
    if not facts:
        return 0, []
    if not note.startswith((wording.PEOPLE, wording.PROJECTS)):
        return facts[0].event.position, [each for line in facts for each in _stated(line)]
    others = (more[1] for each in facts if (more := _OTHER_NAMES.fullmatch(each.text)))
    names = (name := memory.lines.title(note), *(one for each in others for one in _listed(each)))
    return facts[0].event.position, [
        Interest("person" if note.startswith(wording.PEOPLE) else "project", name, names)
    ]


def notable(said: Said, interests: Sequence[Interest]) -> Notable | None:
    pieces = [each for each, *_ in sentences(said.text[:2_000])]
    whole = _stems(f"{said.subject * (said.kind != 'chat')} {said.text[:2_000]}")
    for interest in interests:
        if interest.kind == "person":
            if _is_from(said, interest) and (quote := next((e for e in pieces if len(terms(e)) > 3), "")):
                return Notable(said, interest, quote)
        elif wanted := [each for each in map(_stems, interest.phrases) if each.strip() and each in whole]:
            quoted = (each for each in pieces if any(one in _stems(each) for one in wanted))
            return Notable(said, interest, next(quoted, said.subject))
    return None


def _is_from(said: Said, person: Interest) -> bool:
    """A note that has only a first name goes by that."""
    sender = words(said.sender)
    by_name = any(sender[: len(name)] == name for each in person.phrases if (name := words(each)))
    return said.stance != "bulk" and (by_name or said.address.casefold() in map(str.casefold, person.phrases))


def _stated(line: Line) -> Iterator[Interest]:
    text = re.sub(r"\s*\((?:until|only in)[^)]*\)", "", line.text).rstrip(".。!")
    if found := _PROJECT.fullmatch(text):
        yield Interest("project", found[1], (found[1],), line.id)
    elif (found := _INTEREST.fullmatch(text)) or line.note.casefold() == "interests.md":
        for name in _listed(found[1] or found[2] if found else text):
            yield Interest("interest", name, (name,), line.id)


def _listed(text: str) -> Iterable[str]:
    names = (
        re.sub(r"(?i)^(?:and|the) ", "", each.strip())
        for each in re.split(r"[,;，、；]| and |(?<=..)和(?=..)", text)
    )
    return (each for each in names if terms(each))


def _stems(text: str) -> str:
    """So that a phrase is a part of a text. Without spaces, each character counts as a word."""
    return f" {' '.join(' '.join(each) if is_unspaced(each) else stem(each) for each in words(text))} "
