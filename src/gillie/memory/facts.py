"""Adding, correcting, confirming and removing facts, by the rules of who may do what."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from gillie.core.errors import GillieError
from gillie.core.labels import PRIVATE, UNTRUSTED, Label, Labels
from gillie.core.records import new_id
from gillie.core.values import frozen, lazy_pattern
from gillie.memory import rivals, traits, wording
from gillie.memory.events import Author, LineWritten, Via
from gillie.memory.lines import ID_LENGTH, Change, Line, between
from gillie.memory.notes import Notes

DEFAULT_NAME = "Gillie"
SECRET = (
    "That looks like a password, a key, or a card or ID number, so it is not remembered: "
    "keep it in the vault, with gillie secret set."
)

_NAME = lazy_pattern(r"\W*(?:Name|名字)\W*[:：][\s*_]*(.{1,40}?)[\s.。*_]*", re.IGNORECASE)


@frozen
class Draft:
    text: str
    note: str = wording.MEMORY
    title: str = ""  # for the note, if it is new
    author: Author = "owner"
    by: str = ""
    labels: Labels = PRIVATE
    confidence: float = 1
    source: str = ""  # the event of the message that it comes from
    said: str = ""  # that message's words, which tell whether it corrects something
    replaces: str = ""
    noted: float = 0  # if not now
    mark: str = ""


class Added(NamedTuple):
    line: Line
    # A dispute leaves the old line as it is, for the owner to decide.
    outcome: Literal["new", "known", "corrected", "disputed"]
    old: Line | None = None


class Facts:
    def __init__(self, notes: Notes, is_secret: Callable[[str], bool]) -> None:
        self._notes, self._lines, self._is_secret = notes, notes.lines, is_secret

    def checked(self, text: str) -> str:
        text = wording.one_fact(text)
        if self._is_secret(text):
            raise GillieError(SECRET)
        return text

    def add(self, draft: Draft, via: Via, name: str = "") -> Added:
        """`name` is the id that the change is to have."""
        with self._notes.changing(via, name) as change:
            return self.add_in(change, draft)

    def add_in(self, change: Change, draft: Draft) -> Added:
        draft = replace(draft, text=self.checked(draft.text), note=self._notes.named(draft.note))
        if draft.author == "import":
            draft = replace(draft, labels=draft.labels | UNTRUSTED)
        neighbours = self._neighbours(draft)
        old = self._lines.get(draft.replaces) if draft.replaces else _corrected(draft, neighbours)
        known = next((line for line in neighbours if _repeats(draft, line)), None)
        if known and (old is None or old.id == known.id):
            return Added(self._raised(change, known, draft), "known")
        if old and not draft.replaces and 0 < draft.noted < old.said.noted:
            return Added(old, "known")  # learnt late, from a message that has been overtaken
        line = self._raised(change, known, draft) if known else self._append(change, draft, old)
        if old is None:
            return Added(line, "new")
        if not _may_replace(draft, old):
            if line.said.replaces != old.id and not line.owners:
                line = change.rewrite(line, replaces=old.id)
            return Added(line, "disputed", old)
        change.drop(old, successor=line.id)
        return Added(line, "corrected", old)

    def repeated(self, text: str) -> bool:
        """Whether a fact in force says this."""
        return bool(self._lines.count("words = ?", (traits.words(text),)))

    def edit(self, line: str, text: str, via: Via) -> Line:
        with self._notes.changing(via) as change:
            old, text = self._lines.get(line), self.checked(text)
            return old if text == old.text else change.reword(old, text)

    def confirm(self, lines: Sequence[str], via: Via) -> list[Line]:
        with self._notes.changing(via) as change:
            return [change.confirm(self._lines.get(line)) for line in lines]

    def remove(self, line: str, via: Via) -> str:
        """It stays in the history. Gives the id of the change."""
        with self._notes.changing(via) as change:
            change.drop(self._lines.get(line))
        return change.id

    def naming(self) -> Line | None:
        lines = (line for line in self._lines.of(wording.SOUL) if line.owners and _NAME.fullmatch(line.text))
        return next(lines, None)

    def name(self) -> str:
        """What the owner calls their agent. Empty until they have said."""
        line = self.naming()
        return found[1] if line and (found := _NAME.fullmatch(line.text)) else ""

    def rename(self, name: str, via: Via) -> None:
        text = f"Name: {wording.one_fact(name.strip() or DEFAULT_NAME)}"
        if not _NAME.fullmatch(text):
            raise GillieError("A name has up to 40 characters: choose a shorter one.")
        with self._notes.changing(via) as change:
            if (old := self.naming()) is None:
                self._append(change, Draft(text, wording.SOUL), None)
            elif old.text != text:
                change.reword(old, text)

    def _neighbours(self, draft: Draft) -> list[Line]:
        """The facts that it might repeat or correct, newest first."""
        if draft.author == "import":  # of which there are many at once
            return [line for line in self._lines.saying(draft.text) if line.note == draft.note]
        alike = self._lines.having("words = ? OR gist = ? OR topic = ?", traits.of(draft.text, draft.note))
        return [line for line in reversed(alike) if traits.subject(line.note) == traits.subject(draft.note)]

    def _raised(self, change: Change, known: Line, draft: Draft) -> Line:
        """A repeat changes nothing, unless it comes from a better source."""
        if draft.author == "owner":
            return change.confirm(known)
        better = known.unconfirmed or draft.confidence > known.said.confidence
        if known.owners or not better or Label.UNTRUSTED in draft.labels:
            return known
        origin = {
            name: getattr(draft, name) for name in ("text", "author", "by", "confidence", "source", "noted")
        }
        return change.write(known.said.model_copy(update=origin), (known.labels - UNTRUSTED) | draft.labels)

    def _append(self, change: Change, draft: Draft, old: Line | None) -> Line:
        end = self._lines.last_of(draft.note)
        last = end.said.order if end else None
        for text in () if end else (f"# {draft.title or wording.title(draft.note)}", ""):
            last = between(last, None)
            kept = LineWritten(
                line=new_id(ID_LENGTH), note=draft.note, order=last, text=text, fact=False, lead=""
            )
            change.write(kept.model_copy(update={"author": draft.author}), draft.labels)
        said = LineWritten(
            line=new_id(ID_LENGTH),
            note=draft.note,
            order=between(last, None),
            text=draft.text,
            author=draft.author,
            by=draft.by,
            noted=draft.noted,
            confidence=draft.confidence,
            source=draft.source,
            replaces=old.id if old else "",
            mark=draft.mark,
        )
        return change.write(said, draft.labels)


def _repeats(draft: Draft, line: Line) -> bool:
    if wording.folded(draft.text) == wording.folded(line.text):
        return True
    return draft.author == "model" and rivals.restates(draft.text, line.text)


def _corrected(draft: Draft, neighbours: list[Line]) -> Line | None:
    if draft.author != "model" or draft.note.startswith(wording.DIARY):
        return None
    # One message may list several of a kind.
    earlier = (line for line in neighbours if not draft.source or line.said.source != draft.source)
    return next((line for line in earlier if rivals.corrects(draft.text, line.text, draft.said)), None)


def _may_replace(draft: Draft, old: Line) -> bool:
    if draft.author == "owner":
        return True
    return not old.owners and (old.unconfirmed or Label.UNTRUSTED not in draft.labels)
