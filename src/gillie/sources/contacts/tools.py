"""`find_contact`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from gillie.core.actions import Action, Risk
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.tools import Result, Tool, tool
from gillie.core.words import brief

if TYPE_CHECKING:
    from gillie.sources.contacts.people import Person
    from gillie.sources.service import Sources

MOST_SHOWN = 15

_WAY = r"(?:e-?mail|address|number|phone|mobile|cell|birthday|details)\b"
_CUES = (
    r"\bcontacts?\b|\b(?:address|phone) ?book\b|\b(?:(?:tele)?phone|mobile|cell|whose|what|which) (?:number"
    r"|no)\b|\bwhich e-?mail (?:does|is)|\b(?:phone|mobile)\W*\?|\bdial\b|\bwhere does .{1,30} live\b"
    rf"|\be-?mail addr|(?:\w['’]s|\w\ws|\bher) {_WAY}|\b{_WAY} (?:for|of) (?!an?\b)"
    r"|\b(?:how|where) (?:do|can|would) I (?:reach|call|ring|phone|e-?mail|get hold of)\b|联系人|通讯录"
    r"|联系方式|电话号|手机号|的(?:电话|邮箱|地址|生日|号码)"
)


def tools(sources: Callable[[], "Sources"]) -> list[Tool]:
    def describe(context: Context, query: str = "") -> Action:
        return Action(summary=f"Look up “{brief(query)}” in the contacts", risk=Risk.READ)

    @tool(describe, group="contacts", cues=_CUES)
    async def find_contact(context: Context, query: str = "") -> Result:
        """Look up a person's phone, email, address or birthday. query: a name, a company or a number."""
        from gillie.sources.contacts.reading import search

        books = await sources().freshen("contacts")
        people = search(sources(), query)
        lines = [_line(person) for person in people[:MOST_SHOWN]] or [f"No contact matches “{brief(query)}”."]
        if len(people) > MOST_SHOWN:
            lines.append(f"[{len(people) - MOST_SHOWN:,} more match. Give more of the name.]")
        # Cards come from other people too.
        return sources().answer(books, "\n".join(lines), PRIVATE | UNTRUSTED)

    return [find_contact]


def _line(person: "Person") -> str:
    kinds = {"email": person.emails, "phone": person.phones, "address": person.addresses}
    facts = {
        kind: ", ".join(way.value + f" ({way.label})" * bool(way.label) for way in ways)
        for kind, ways in kinds.items()
    }
    facts |= {
        "also called": ", ".join(person.nicknames),
        "work": ", ".join(filter(None, (person.title, person.organisation))),
        "birthday": person.birthday.removeprefix("--"),
        "note": brief(person.note, 200),
    }
    return "; ".join([brief(person.name), *(f"{k}: {brief(said, 400)}" for k, said in facts.items() if said)])
