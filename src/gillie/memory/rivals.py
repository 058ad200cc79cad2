"""Whether two facts say the same, or cannot both hold, as far as plain code can tell. See also `traits`."""

import re
from functools import lru_cache

from gillie.core.values import lazy_pattern
from gillie.memory import wording
from gillie.text.terms import terms

_OWNER = lazy_pattern(r"\b(?:the )?(?:owner|user)(?:['’]s)?\b|主人的?|用户的?|我的?", re.IGNORECASE)
_CORRECTS = lazy_pattern(
    r"\b(?:actually|correction|instead|no longer|any ?more|changed?|moved|switched|wrong|mistake|i meant)\b"
    r"|^\W*no\b|, not\b|其实|不是|不对|错了|更正|改|换|搬|不再",
    re.IGNORECASE,
)
_IS_NEWS = lazy_pattern(r"\b(?:update|now)\b|现在", re.IGNORECASE)  # "my car is broken now" corrects nothing
_PLACE = lazy_pattern(r"(?:in|on|at|by|near|from|with|under|off|out|away)\b")
_ADDS = lazy_pattern(r"\b(?:also|too|as well|another|second)\b|也|还有|另", re.IGNORECASE)
# What comes before the value: "my dentist is", "Sam lives in".
_TOPIC = lazy_pattern(r"(.+?)(?:\b(?:is|are|lives? in|works? (?:at|for))\b|:\s|：|是|住在|叫)", re.IGNORECASE)
_HAS_ONE_VALUE = lazy_pattern(
    r"\b(?:favou?rite \w+|name|birthday|age|time ?zone) is\b|\blives? in\b|最喜欢的|住在|生日是|名字[是叫]",
    re.IGNORECASE,
)
_DENIES = lazy_pattern(r"\b(?:not|never|no longer|no more)\b|n['’]t\b|不|没", re.IGNORECASE)
_FILLERS = frozenset(terms("actually now currently new also really not never no longer don doesn isn"))


@lru_cache(maxsize=64)  # one comparison asks for it many times
def gist(text: str) -> frozenset[str]:
    """Its terms, whichever way it names the owner."""
    return frozenset(terms(_OWNER.sub(" ", text))) - _FILLERS


def restates(first: str, second: str) -> bool:
    """The same words in the same order, however the owner is named: "Ann owes Sam" is not "Sam owes Ann"."""
    return plain_words(first) == plain_words(second)


def plain_words(text: str) -> str:
    text = re.sub(r"\b(?:i|my|me|a|an|the)\b", " ", _OWNER.sub(" ", wording.folded(text)))
    words = re.findall(r"[^\s,]+", re.sub(r"\bam\b", "is", text))
    first = [word.removesuffix("s") for word in words[:1]]  # "I like" and "the owner likes"
    return " ".join([*first, *words[1:]])


def same(first: str, second: str) -> bool:
    return bool(gist(first)) and gist(first) == gist(second) and not _one_denies(first, second)


def rivals(first: str, second: str) -> bool:
    """They are about one thing, and differ in what they say of it."""
    if wording.scope(first) != wording.scope(second) or same(first, second):
        return False
    if gist(first) and gist(first) == gist(second):
        return True
    if gist(first) <= gist(second) or gist(second) <= gist(first):
        return False
    return bool(topic(first)) and topic(first) == topic(second)


def corrects(new: str, old: str, said: str) -> bool:
    """Whether the new fact takes the old one's place. `said` is the owner's message that it came from."""
    if _ADDS.search(said) or not rivals(new, old):
        return False
    if wording.until(new) and not wording.until(old):  # after that day, neither would be left
        return False
    if gist(new) == gist(old):  # one denies the other
        return bool(_CORRECTS.search(said) or _IS_NEWS.search(said) or _HAS_ONE_VALUE.search(new))
    if _DENIES.search(new) or _DENIES.search(old):  # "not in Köln" leaves "in Bonn" true
        return False
    if _HAS_ONE_VALUE.search(new) and _HAS_ONE_VALUE.search(old):
        return True
    kind = _kind_of_value(new)
    if kind != _kind_of_value(old):
        return False
    return bool(_CORRECTS.search(said) or (kind != "other" and _IS_NEWS.search(said)))


def _kind_of_value(text: str) -> str:
    """A sister may be both "Ann" and "pregnant", so only a value of the same kind takes another's place."""
    value = re.sub(
        r"^\W*(?:(?:now|actually|currently|called|named|the) )*", "", _TOPIC.sub("", text, count=1)
    )
    if re.search(r"\d", value):
        return "number"
    return "place" if _PLACE.match(value) else "name" if value[:1].isupper() else "other"


def topic(text: str) -> frozenset[str]:
    """What it gives a value for. "Sam is tall" has none, since Sam may be much else."""
    found = _TOPIC.match(text)
    if not found:
        return frozenset()
    bare_name = re.fullmatch(r"(?!(?:My|The|Our)\b)(?:[A-Z]\w* )+(?:is|are)", found[0])
    return frozenset() if bare_name or re.match(r"(?i)(the )?(owner|user) is\b", text) else gist(found[0])


def turns_around(fact: str, said: str) -> bool:
    """Whether the fact denies what the nearest clause of a message says, or the other way round."""
    clauses = re.split(r"[.,;!?。，；！？\n]|\b(?:but|and|because)\b", said)
    return _one_denies(fact, max(clauses, key=lambda clause: len(gist(clause) & gist(fact))))


def _one_denies(first: str, second: str) -> bool:
    return bool(_DENIES.search(first)) != bool(_DENIES.search(second))
