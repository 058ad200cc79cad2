"""Proposals to merge, settle and clear out facts. Plain code finds them, and only the owner acts."""

import json
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from typing import Literal

from gillie.core.errors import NotFound
from gillie.core.values import frozen
from gillie.memory import rivals, traits
from gillie.memory.events import ProposalDismissed
from gillie.memory.lines import Line, Lines
from gillie.memory.service import Memory

STALE_DAYS = 365
MOST_RIVALS = 5  # more facts than this with one topic are a list, such as "Milestone: …"


@frozen
class Proposal:
    kind: Literal["merge", "contradiction", "expired", "unused"]
    drop: Line
    keep: Line | None = None

    @property
    def id(self) -> str:
        return traits.proposal_id(*(line.said for line in (self.drop, self.keep) if line))


def proposals(memory: Memory, limit: int | None = None) -> list[Proposal]:
    memory.notes.glance()
    pairs, today = _pairs(memory), memory.today()
    stale, values = _stale(memory, pairs)
    alone = memory.lines.having(
        f"{stale} ORDER BY +position LIMIT ?", (*values, -1 if limit is None else limit)
    )
    return [*pairs, *(Proposal("expired" if line.expired(today) else "unused", line) for line in alone)][
        :limit
    ]


def count(memory: Memory) -> int:
    pairs = _pairs(memory)
    return len(pairs) + memory.lines.count(*_stale(memory, pairs))


def accept(memory: Memory, name: str, *, other: bool = False) -> None:
    """With `other`, the line that was to go stays, and the other one goes."""
    proposal = _named(memory, name)
    drop, keep = (proposal.keep, proposal.drop) if other and proposal.keep else (proposal.drop, proposal.keep)
    with memory.notes.changing("tidying") as change:
        if any(memory.lines.find(line.id) != line for line in (drop, keep) if line):
            raise NotFound("Those facts have just been changed: look at the proposals again.")
        change.drop(drop, keep.id if keep else "")
        if keep and (drop.owners or proposal.kind == "contradiction"):
            change.confirm(keep)


def dismiss(memory: Memory, name: str) -> None:
    memory.journal.append(ProposalDismissed(proposal=_named(memory, name).id))


def _named(memory: Memory, name: str) -> Proposal:
    if found := next((each for each in proposals(memory) if each.id == name), None):
        return found
    raise NotFound(f"There is no proposal {name[:40]}: gillie memory tidy lists them.")


def _pairs(memory: Memory) -> list[Proposal]:
    found: dict[str, Proposal] = {}
    asked: set[str] = set()  # one pair is one question, whichever way round
    for proposal in (*_disputes(memory.lines), *_repeats(memory.lines), *_rivals(memory.lines)):
        dismissed = memory.journal.db.value(
            "SELECT 1 FROM memory_dismissed WHERE proposal = ?", (proposal.id,)
        )
        if not dismissed and proposal.id not in asked:
            found.setdefault(proposal.drop.id, proposal)
            asked.add(proposal.id)
    return list(found.values())


def _disputes(lines: Lines) -> Iterator[Proposal]:
    """A correction that a model was not allowed to make."""
    old = "SELECT 1 FROM memory_traits old WHERE old.line = memory_traits.replaces AND old.gist IS NOT NULL"
    for line in lines.having(f"replaces IS NOT NULL AND EXISTS ({old})"):
        yield Proposal("contradiction", lines.get(line.said.replaces), line)


def _repeats(lines: Lines) -> Iterator[Proposal]:
    for group in _sharing(lines, "gist", "> 1"):
        ranked = sorted(group, key=lambda line: (line.owners, not line.unconfirmed, line.said.noted))
        for worse, better in pairwise(ranked):
            if rivals.same(worse.text, better.text):
                yield Proposal("merge", worse, better)
            elif rivals.rivals(worse.text, better.text):
                yield _newer_wins(worse, better)


def _rivals(lines: Lines) -> Iterator[Proposal]:
    for group in _sharing(lines, "topic", f"BETWEEN 2 AND {MOST_RIVALS}"):
        for first, second in combinations(group, 2):
            if rivals.rivals(first.text, second.text):
                yield _newer_wins(first, second)


def _sharing(lines: Lines, trait: str, size: str) -> Iterable[list[Line]]:
    """The groups of facts that have this trait in common."""
    shared = f"SELECT {trait} FROM memory_traits WHERE {trait} IS NOT NULL GROUP BY 1 HAVING count(*) {size}"
    groups: dict[str, list[Line]] = {}
    for line in lines.having(f"{trait} IN ({shared})"):
        groups.setdefault(getattr(traits.of(line.text, line.note), trait), []).append(line)
    return groups.values()


def _newer_wins(*lines: Line) -> Proposal:
    older, newer = sorted(lines, key=lambda line: (not line.unconfirmed, line.said.noted))
    return Proposal("contradiction", older, newer)


def _stale(memory: Memory, pairs: list[Proposal]) -> tuple[str, tuple[object, ...]]:
    """The condition for a fact that has expired or is long unused, and that nothing else is asked about."""
    asked = json.dumps([traits.proposal_id(each.drop.said) for each in pairs])
    return (
        "(last_day < ? OR used < ?) AND proposal NOT IN (SELECT proposal FROM memory_dismissed) "
        "AND proposal NOT IN (SELECT value FROM json_each(?))",
        (str(memory.today()), memory.journal.now() - STALE_DAYS * 86_400, asked),
    )
