"""One look over all sources: each message judged, the ledger, and what is worth knowing."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gillie.attention import gate, gathering, interests, ledger
from gillie.attention.addressing import Owner
from gillie.attention.interests import Interest, Notable
from gillie.attention.ledger import Decision, Entry
from gillie.attention.said import Judged, Said
from gillie.attention.verdicts import Verdicts
from gillie.core.errors import NotFound
from gillie.core.words import brief

if TYPE_CHECKING:
    from gillie.attention.service import Attention


@dataclass
class Survey:
    judged: list[Judged]  # the oldest first
    entries: list[Entry]
    notables: list[Notable]
    interests: list[Interest]
    decisions: dict[str, Decision]
    names: list[str]  # the owner's
    notes: list[str]
    limits: list[str]

    def find(self, name: str) -> Entry | Notable:
        kind, _, key = name.strip().lower().partition("-")
        for each in self.entries if kind == "item" else ():
            if key in each.keys:
                return each
        for one in self.notables if kind == "news" else ():
            if key == one.said.key:
                return one
        raise NotFound(f"There is no item {brief(name, 30)}: gillie brief and gillie obligations list them.")

    def thread(self, said: Said) -> list[Said]:
        return [each.said for each in self.judged if each.said.thread == said.thread]


async def take(attention: "Attention") -> Survey:
    sources, memory, settings = attention.sources, attention.memory, attention.settings().attention
    gathered = await gathering.gather(sources, settings.days)
    names = [*settings.names, *sorted(gathered.names)]
    owner, zone = Owner.of([*names, *gathered.called], sources.addresses()), sources.zone()
    judged, kept = [], Verdicts(sources, (sorted(owner.names), zone))
    for number, each in enumerate(gate.judge_all(gathered.said, owner, zone, kept)):
        judged.append(each)
        if number % gathering.AT_ONCE == 0:
            await asyncio.sleep(0)
    kept.save()
    keys = [
        key for each in judged for key in (each.said.key, *(ledger.key(each.said, c) for c in each.claims))
    ]
    decisions = attention.decisions(keys)
    entries = ledger.entries(judged, decisions, attention.journal.now())
    attention.carry(entries, decisions)
    memory.notes.glance()
    known = memory.digests.of("interests", lambda: interests.confirmed(memory))
    news = (
        each.said for each in judged if each.said.recent and each.said.stance != "from me" and not each.claims
    )
    notables = [found for each in news if known and (found := interests.notable(each, known))]
    return Survey(judged, entries, notables, known, decisions, names, gathered.notes, gathered.limits)
