"""What the words of a fact and the name of a note may be, and what plain code reads from them."""

import hashlib
import re
import unicodedata
from datetime import date
from functools import lru_cache

from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import well_formed
from gillie.core.values import lazy_pattern
from gillie.home.documents import HEARTBEAT

SOUL, USER, MEMORY = "SOUL.md", "USER.md", "MEMORY.md"
PEOPLE, PROJECTS, DIARY = "people/", "projects/", "diary/"
TITLES = {SOUL: "Who I am", USER: "About my owner", MEMORY: "Memory"}  # the notes that are always there

LONGEST_FACT = 2_000
LONGEST_NAME = 60

_INVISIBLE = lazy_pattern("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
# Whatever the reader of notes would take for a comment, even a damaged one.
_COMMENT = lazy_pattern(
    r"<!(?=\s*[-–—])|(?<=[-–—])>|gillie:(?=\s*(?:revision\b|[0-9a-z]{8}\b))", re.IGNORECASE
)
_BULLETS = lazy_pattern(r"^(?:(?:[-*•]|\[[ xX]\]) )+")
_HARMLESS = {"<!": "‹!", ">": "›"}
_UNTIL = lazy_pattern(r"[(（](?:until|有效期至)[:：]?\s*(\d{4}-\d\d-\d\d)[)）]", re.IGNORECASE)
_SCOPE = lazy_pattern(r"[(（](?:only in|仅限)[:：]\s*([^()（）]+)[)）]", re.IGNORECASE)
_DECISION = lazy_pattern(r"\b(?:because|decided|decision|chose)\b|因为|决定", re.IGNORECASE)
_PART = lazy_pattern(r'[^\x00-\x1f./\\:*?"<>|\ud800-\udfff][^\x00-\x1f/\\:*?"<>|\ud800-\udfff]{0,99}')
_WINDOWS_DEVICES = lazy_pattern(r"con|prn|aux|nul|com\d|lpt\d")


def one_fact(text: str) -> str:
    """One line, with nothing in it that is hidden or reads as Gillie's own comment."""
    if len(text) > LONGEST_FACT:
        raise TooLarge(
            f"A fact has up to {LONGEST_FACT:,} characters, and this has {len(text):,}: split it up."
        )
    text = " ".join(_INVISIBLE.sub("", " ".join(well_formed(text).split())).split())
    text = _COMMENT.sub(lambda found: _HARMLESS.get(found[0], found[0][:-1]), text)
    text = _BULLETS.sub("", text)
    if not any(map(str.isalnum, text)):
        raise GillieError("That fact has no words: write what to remember.")
    return text


def qualified(text: str, until: date | None = None, scope: str = "") -> str:
    """An expiry and a scope are part of the words, so that the owner sees and edits them."""
    scope = " ".join(re.sub("[()（）]", " ", scope).split())
    return text + (f" (only in: {scope})" if scope else "") + (f" (until {until})" if until else "")


def until(text: str) -> date | None:
    """The last day on which a fact holds."""
    try:
        return date.fromisoformat(found[1]) if (found := _UNTIL.search(text)) else None
    except ValueError:
        return None


def scope(text: str) -> str:
    return found[1].strip() if (found := _SCOPE.search(text)) else ""


def is_decision(text: str) -> bool:
    return bool(_DECISION.search(text))


def folded(text: str) -> str:
    """The same for texts that differ only in case, spacing and the full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。! ")


def mark(*parts: str) -> str:
    """A short hash, by which a repeat is known without keeping the words."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def fact_mark(text: str) -> str:
    return mark("fact", folded(text))


def imported_conversation(origin: str, name: str) -> str:
    """`name` is what the export knows the conversation by."""
    return f"import-{mark(origin, name)}"


def note_for(folder: str, name: str) -> str:
    """The note of a person or a project."""
    words = re.split(r"[\s!-/:-@\[-`{-~]+", unicodedata.normalize("NFC", one_fact(name)).casefold())
    stem = "-".join(filter(None, words))[:LONGEST_NAME]
    return f"{folder}{stem}{'-' if _WINDOWS_DEVICES.fullmatch(stem) else ''}.md"


def is_heartbeat(name: str) -> bool:
    return name.casefold() == HEARTBEAT.casefold()


@lru_cache(maxsize=1_024)  # each turn asks it of every note outside the diary
def is_note(name: str) -> bool:
    parts = name.split("/")
    if is_heartbeat(name):
        return False
    return name.lower().endswith(".md") and len(parts) <= 4 and all(map(_PART.fullmatch, parts))


def check_note(name: str) -> str:
    if is_heartbeat(name):
        raise GillieError(f"{HEARTBEAT} holds the routines, and is no note: see gillie routine.")
    if not is_note(name):
        raise GillieError(f"“{name[:80]}” is no name for a note: give one such as USER.md or people/sam.md.")
    return name


def title(note: str) -> str:
    """For a note that has no heading yet."""
    stem = note.rpartition("/")[2][:-3]
    return TITLES.get(note) or (stem if note.startswith(DIARY) else stem.replace("-", " ").title())
