"""What a line says that someone or something is called. After a change, raise the index's version."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from gillie.memory import wording
from gillie.memory.events import LineWritten

_LONGEST_LINE = 300

# The patterns are compiled on first use, which most starts never come to.
_ALIASES = r"(?i)(?:alias(?:es)?|also known as|aka|nicknames?|goes by|别名|昵称|小名)\b\s*[:：]?\s*(.+)"
_ADDRESSES = (
    r"(?i)(?:[\w-]+ )?(?:e-?mails?|mail|phone|mobile|tel|handle|address|邮箱|电话|手机)\s*[:：]\s*(.+)"
)
_RELATIONS = r"(?i)(?:relation(?:ship)?s?|关系)\s*[:：]\s*(.+)"
_MAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_NAME = r"(?:Dr\.? )?[^\W\da-z_][\w-]*(?: [^\W\da-z_][\w-]*){0,3}"
_ROLE = r"[^\W\dA-Z]+(?:[ -][^\W\dA-Z]+){0,2}?"
_MINE = r"(?:[Mm]y|(?:[Tt]he )?(?:[Oo]wner|[Uu]ser)['’]s)"
_WHOSE = rf"(?:{_MINE}|(?P<of>{_NAME})['’]s)"
_END = r"(?:[,.;(]| and | who |$)"
_SENTENCES = (
    rf"(?P<name>{_NAME}) is {_WHOSE} (?P<role>{_ROLE}){_END}",
    rf"(?P<name>{_NAME}) is the (?P<role>{_ROLE}) of (?P<of>{_NAME}){_END}",
    rf"{_WHOSE} (?P<role>{_ROLE})(?:['’]s name)? is (?:called |named )?(?P<name>{_NAME}){_END}",
    rf"{_MINE} (?P<role>[a-z]+),? (?P<name>{_NAME})\b",
    r"(?:我|主人|用户)的?(?P<role>\w{1,3}?)(?:是|叫)(?P<name>\w{2,12})(?:[，。]|$)",
    r"(?P<name>\w{2,12}?)是(?:(?:我|主人|用户)的?|(?P<of>\w{2,12}?)的)(?P<role>\w{1,3})(?:[，。]|$)",
)
_ROLES = (
    rf"(?i)(?:{_MINE} |我的?)(?P<role>.+)",
    r"(?i)(?:the )?(?P<role>.+?) (?:of|to) (?P<of>.+)",
    r"(?P<of>.+?)(?:['’]s |的)(?P<role>.+)",
    r"(?P<role>.+)",
)


class Name(NamedTuple):
    kind: Literal["title", "alias", "address", "relation"]
    phrase: str
    of: str = ""  # whose relation; empty for the owner's
    who: str = ""  # whom it means; empty for the one whose note the line is in


def names(line: LineWritten) -> Iterator[Name]:
    text = line.text.replace("**", "").strip()
    if len(text) > _LONGEST_LINE:
        return
    if line.fact:
        yield from _related(text)
    if line.note in wording.TITLES or line.note.startswith(wording.DIARY):
        return
    if line.fact:
        yield from _listed(text.rstrip(".。"))
    elif text.startswith("# "):
        yield Name("title", text[2:])


def _listed(text: str) -> Iterator[Name]:
    if found := re.fullmatch(_ALIASES, text):
        yield from (Name("alias", each) for each in _items(found[1]))
    elif found := re.fullmatch(_ADDRESSES, text):
        addresses = re.findall(_MAIL, found[1]) or [found[1].partition("(")[0]]
        yield from (Name("address", each) for each in addresses)
    elif found := re.fullmatch(_RELATIONS, text):
        for each in _items(found[1]):
            parts = next(filter(None, (re.fullmatch(form, each) for form in _ROLES))).groupdict("")
            of = parts.get("of", "")
            mine = re.fullmatch(r"(?i)me|mine|(?:the )?(?:owner|user)|主人|用户", of)
            yield Name("relation", parts["role"], "" if mine else of)


def _related(text: str) -> Iterator[Name]:
    for form in _SENTENCES:
        if found := re.match(form, text):
            parts = found.groupdict("")
            who = "" if parts["name"] in ("He", "She", "This") else parts["name"]
            yield Name("relation", parts["role"], parts.get("of", ""), who)
            return


def _items(text: str) -> list[str]:
    items = re.split(r"[,;，；、/]| and | or ", re.sub(r"[(（].*?[)）]", "", text))
    return [item.strip() for item in items if item.strip()]
