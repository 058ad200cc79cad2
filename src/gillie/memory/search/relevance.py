"""Which facts surface by themselves. Each one labels the run, so a word shared by chance must not do."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime

from gillie.journal.store import Journal
from gillie.memory import wording
from gillie.memory.lines import Line, Lines
from gillie.memory.search import facts, vocabulary
from gillie.memory.search.index import Index
from gillie.memory.search.query import Term, capitalised, follow_people, is_ideograph, rarity
from gillie.memory.search.tables import FACTS
from gillie.memory.search.tokens import spelling
from gillie.memory.terms import STOP_WORDS, is_unspaced, pairs, stem, terms, words

LEAST_CONFIDENCE = 0.7
ENDS = 1_000  # characters at each end of a long message; what is asked seldom stands amid a paste

_LONG = 40  # telling words, among which one is bound to be in some fact
_MOST_TERMS = 48
_LEAST_OF_BEST = 0.3
_OF_ONESELF = (
    r"(?i)\b(?:what|where|who|when|which|how|do|did|am)\b[^.?!]*\b(?:i|my|me|we|our)\b"
    r"|我[^。？]*(?:什么|哪|谁|多少|几|吗)"
)


def ends(said: str) -> str:
    return said if len(said) <= 2 * ENDS else f"{said[:ENDS]}\n{said[-ENDS:]}"


class Said:
    """An owner's message, with its words sorted by how much they tell."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.telling, self.everyday, self.letters = set[str](), set[str](), set[str]()
        self.runs = set[str]()  # of letters, long enough to be a word
        proper = capitalised(text) if not text.isupper() else set()
        for word in set(words(text)):
            if is_unspaced(word):
                self._take_unspaced(word)
            elif word not in STOP_WORDS and stem(word) not in vocabulary.routine():
                slight = len(word) == 1 or (word.isdigit() and len(word) <= 4)
                common = slight or (stem(word) in vocabulary.everyday() and word not in proper)
                (self.everyday if common else self.telling).add(stem(word))
        # "Will" and "May" tell something only if someone is called so.
        self.names = {stem(word) for word in proper} - self.telling
        self.of_oneself = bool(re.search(_OF_ONESELF, text[-ENDS:]))

    def _take_unspaced(self, word: str) -> None:
        for pair in pairs(word):
            if pair in vocabulary.routine() or vocabulary.GRAMMAR.intersection(pair):
                continue
            if all(is_ideograph(each) or each >= "\uac00" for each in pair):
                (self.everyday if pair in vocabulary.everyday() else self.telling).add(pair)
            else:
                self.letters.add(pair)
        spent = "".join(pair for pair in pairs(word) if pair in vocabulary.routine() | self.telling)
        self.everyday |= set(filter(is_ideograph, word)) - vocabulary.GRAMMAR - set(spent)
        self.runs |= {" ".join(run) for run in re.findall("(?=([\u0e00-\u17ff]{5}|[ァ-ー]{3}))", word)}

    def bears_on(self, fact: facts.Fact, shared: list[Term]) -> bool:
        tokens = {term.token for term in shared}
        telling = len(tokens & self.telling)
        if any(term.token in self.telling | self.names and fact.note in term.notes for term in shared):
            return True
        if telling >= (2 if len(self.telling) > _LONG else 1):
            return True
        if tokens & self.letters and any(run in fact.tokens for run in self.runs):
            return True
        common = len(tokens & self.everyday)
        mostly = common > 0 and common >= (len(self.everyday) + len(self.telling)) / 2
        return mostly and (self.of_oneself or common > 2)


def relevant(
    journal: Journal, said: Said, place: str, alike: Mapping[int, float], now: datetime
) -> Iterator[Line]:
    """Best first. `alike` has the facts that are close in meaning, by position."""
    wanted, scores = _terms(journal, said), {}
    positions = [*facts.matching(journal.db, wanted, facts.SEEDS), *alike]
    whole = max((term.weight for term in wanted), default=1)
    for fact in facts.load(journal.db, positions, now):
        shares = [(term, share) for term in wanted if (share := fact.share(term))]
        if fact.position in alike or said.bears_on(fact, [term for term, _ in shares]):
            weight = sum(term.weight * share for term, share in shares) / whole + alike.get(fact.position, 0)
            scores[fact.position] = weight * fact.standing
    named, best = spelling(f"{place}\n{said.text}"), 0.0
    for position in sorted(scores, key=lambda each: (-scores[each], -each)):
        if scores[position] < _LEAST_OF_BEST * best:
            return
        for line in Lines(journal).versions("?", (position,)):
            if _may_surface(line, named):
                best = best or scores[position]
                yield line


def _terms(journal: Journal, said: Said) -> list[Term]:
    tokens = said.telling | said.everyday | said.letters | said.names
    counts = Index(journal.db, FACTS).counts(tokens)
    among = journal.db.value("SELECT count(*) FROM search_facts")
    found = {
        token: Term(
            token, rarity(counts.get(token, 0), among) * (1 if token in said.telling else 0.5), {token: 1}
        )
        for token in tokens
    }
    follow_people(journal.db, said.text, found)
    held = [
        term
        for term in found.values()
        if term.notes or (term.token in counts and term.token not in said.names - said.everyday)
    ]
    return sorted(held, key=lambda term: (not term.notes, -term.weight, term.token))[:_MOST_TERMS]


def _may_surface(line: Line, named: str) -> bool:
    if line.note == wording.SOUL and line.text.startswith("Name:"):  # a greeting by name asks for nothing
        return False
    scope = wording.scope(line.text)
    in_scope = all(spelling(word) in named for word in words(scope) if terms(word) or not terms(scope))
    return in_scope and (line.owners or line.said.confidence >= LEAST_CONFIDENCE)
