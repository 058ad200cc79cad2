"""Finding people in the caches. Nothing here touches the network."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gillie.core.errors import Quoting, ToolError
from gillie.core.values import frozen
from gillie.sources.contacts.people import Person, Way, digits, folded, squeezed
from gillie.text.mail.recipients import Written, mailbox, split
from gillie.text.terms import STOP_WORDS, is_unspaced

if TYPE_CHECKING:
    from gillie.sources.service import Sources

MOST_CANDIDATES = 8  # in one question
MOST_WORDS = 20  # of a query


@frozen
class Recipient:
    address: str
    name: str = ""
    known_as: str = ""  # a name by which the owner's own contacts give this address and no other


def search(sources: "Sources", query: str = "", *, since: float = 0) -> list[Person]:
    """Those with a word that starts as each of the query's does. Whoever is called so comes first.

    `since` leaves those whose card was first seen, or changed, after that time.
    """
    number = re.fullmatch(r"[\d\s()+./-]+", query) and digits(query).lstrip("0")
    wanted = [number] if number else folded(query).split()[:MOST_WORDS]
    if query.strip() and not wanted:
        return []
    parts = [word if is_unspaced(word) or word.isdigit() else f" {word}" for word in wanted]
    sql = "SELECT person FROM contacts WHERE seen > ?" + " AND instr(text, ?)" * len(parts)
    found: dict[str, None] = {}
    for source in sources.all("contacts"):
        with sources.cache(source) as cache:
            found |= dict.fromkeys(person for (person,) in cache.run(sql, (since, *parts)))
    people = map(Person.model_validate_json, found)
    return sorted(people, key=lambda one: (bool(wanted) and not one.answers_to(query), folded(one.name)))


def resolve(sources: "Sources", text: str) -> list[Recipient]:
    """One or several recipients, by name or by address. Raises `ToolError`, worded for the model."""
    written = split(text)
    if "@" not in text and len(written) == 2 and "," in text:  # as in "Lee, Sam" and "Acme, Inc."
        listed = (f"{one.family} {one.given}" if one.family else one.name for one in search(sources, text))
        written = [Written(text.strip())] if folded(text) in map(folded, listed) else written
    found: dict[str, Recipient] = {}
    for each in written:
        for one in [_by_address(sources, each)] if each.address else _by_name(sources, each.name):
            found.setdefault(one.address.casefold(), one)
    return list(found.values())


def _by_address(sources: "Sources", written: Written) -> Recipient:
    for person in search(sources, written.address):
        if written.address.casefold() in (way.value.casefold() for way in _mailboxes(person)):
            name = person.name if "@" not in person.name else ""
            return Recipient(written.address, name, _known_as(sources, person, written.address))
    return Recipient(written.address, written.name)


def _by_name(sources: "Sources", name: str) -> list[Recipient]:
    people = _called(sources, name)
    if address := _only_address(people):
        return [Recipient(address, people[0].name, _known_as(sources, people[0], address, name))]
    several = [each for each in re.split(r" (?:and|&) |(?<=..)和(?=..)", name) if each.strip()]
    if not people and len(several) > 1:
        return [one for each in several for one in _by_name(sources, each.strip())]
    raise (Quoting if sources.all("contacts") else ToolError)(_doubt(sources, name, people))


def _called(sources: "Sources", name: str) -> list[Person]:
    """Sam Lee is not Sam Lee Jr. where there are both, but Sam may be any Sam."""
    people = [one for one in search(sources, name) if one.answers_to(name)] if folded(name) else []
    exactly = [one for one in people if one.is_called(name)]
    return exactly if exactly and " " in folded(name) else people


def _mailboxes(person: Person) -> list[Way]:
    return [way.model_copy(update={"value": valid}) for way in person.emails if (valid := mailbox(way.value))]


def _only_address(people: Sequence[Person]) -> str:
    """One person may have a card in several books. Someone without an address may still be who is meant."""
    ways = [_mailboxes(one) for one in people]
    ranked = [(way.rank, way.value) for each in ways for way in each]
    if not ranked:
        return ""
    rank, address = min(ranked)
    best = address.casefold()
    if any(other.casefold() != best for other_rank, other in ranked if other_rank == rank):
        return ""
    names = {squeezed(one.name) for one, each in zip(people, ways, strict=True) if each}
    same = (
        best in (way.value.casefold() for way in each) if each else squeezed(one.name) in names
        for one, each in zip(people, ways, strict=True)
    )
    return address if all(same) else ""


def _known_as(sources: "Sources", person: Person, address: str, asked: str = "") -> str:
    """The first name where that is enough, since the owner may have typed no more than that."""
    is_firm = not person.given and person.organisation.startswith(person.name)
    first = person.given or ("" if is_firm or "@" in person.name else person.name.split()[0])
    last = person.family or ("" if is_firm or "@" in person.name else person.name.split()[-1])
    names = [first, *person.nicknames, *person.full_names(), last]
    if is_unspaced(person.family):
        names.insert(0, person.family + person.given)
    if asked:
        said = set(folded(asked).split())
        names = [name for name in names if set(folded(name).split()) <= said]
        names = [asked if set(folded(name).split()) == said else name for name in names]
        names += [asked] * (person.is_called(asked) or " " in folded(asked))
    for name in names:
        # One letter, a number or a common word would be among the owner's words by chance.
        by_chance = len(squeezed(name)) < 2 or squeezed(name).isdigit() or folded(name) in STOP_WORDS
        if not by_chance and _only_address(_called(sources, name)).casefold() == address.casefold():
            return name
    return ""


def _doubt(sources: "Sources", name: str, people: Sequence[Person]) -> str:
    books, quoted = sources.all("contacts"), f"“{name}”"
    if not books:
        return (
            f"{quoted} is not a mail address, and no contacts are connected. Ask the owner for the address."
        )
    if len(people) > 1:
        said = f"{len(people)} contacts are called {quoted}: {_listed(people)}. Ask the owner which is meant."
    elif people and _mailboxes(people[0]):
        said = f"There are several addresses for {_listed(people)}. Ask the owner which is meant."
    elif people:
        said = f"The contacts have no mail address for {people[0].name}. Ask the owner for it."
    else:
        near = search(sources, name)
        where = "what could be read of the contacts" if sources.caveats(books) else "the contacts"
        alike = f" The nearest: {_listed(near)}." if near else ""
        said = f"Nobody in {where} is called {quoted}.{alike} Ask the owner for the address."
    return " ".join([said, *sources.caveats(books)])


def _listed(people: Sequence[Person]) -> str:
    def line(person: Person) -> str:
        ways = [f"<{way.value}>" + f" ({way.label})" * bool(way.label) for way in _mailboxes(person)]
        return f"{person.name[:80]} {' or '.join(ways[:MOST_CANDIDATES]) or '(no mail address)'}"

    return "; ".join(map(line, people[:MOST_CANDIDATES])) + "; …" * (len(people) > MOST_CANDIDATES)
