"""Proposals to merge, settle and clear out facts. Plain code finds them, and only the owner acts."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import combinations, pairwise
from typing import Literal

from gillie.core.errors import NotFound
from gillie.core.values import frozen
from gillie.memory import rivals, wording
from gillie.memory.events import ProposalDismissed
from gillie.memory.lines import Line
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
        """It changes with the words, so a no holds until one of the facts is edited."""
        lines = (line for line in (self.drop, self.keep) if line)
        return wording.mark(*sorted(f"{line.id} {line.said.noted}" for line in lines))[:10]


def proposals(memory: Memory) -> list[Proposal]:
    memory.notes.glance()
    dismissed = {name for (name,) in memory.journal.db.run("SELECT proposal FROM memory_dismissed")}
    facts = memory.lines.facts(diary=False)
    found: dict[str, Proposal] = {}
    for proposal in (*_disputes(facts), *_repeats(facts), *_rivals(facts), *_stale(memory, facts)):
        if proposal.id not in dismissed:
            found.setdefault(proposal.drop.id, proposal)
            dismissed.add(proposal.id)  # one pair is one question, whichever way round
    return list(found.values())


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


def _disputes(facts: Sequence[Line]) -> Iterator[Proposal]:
    """A correction that a model was not allowed to make."""
    by_id = {line.id: line for line in facts}
    for line in facts:
        if old := by_id.get(line.said.replaces):
            yield Proposal("contradiction", old, line)


def _repeats(facts: Sequence[Line]) -> Iterator[Proposal]:
    groups: dict[tuple[object, ...], list[Line]] = {}
    for line in facts:
        groups.setdefault((_subject(line), rivals.gist(line.text)), []).append(line)
    for group in groups.values():
        ranked = sorted(group, key=lambda line: (line.owners, not line.unconfirmed, line.said.noted))
        for worse, better in pairwise(ranked):
            if rivals.same(worse.text, better.text):
                yield Proposal("merge", worse, better)
            elif rivals.rivals(worse.text, better.text):
                yield _newer_wins(worse, better)


def _rivals(facts: Sequence[Line]) -> Iterator[Proposal]:
    groups: dict[tuple[object, ...], list[Line]] = {}
    for line in facts:
        if topic := rivals.topic(line.text):
            groups.setdefault((_subject(line), topic), []).append(line)
    for group in groups.values():
        for first, second in combinations(group, 2) if len(group) <= MOST_RIVALS else ():
            if rivals.rivals(first.text, second.text):
                yield _newer_wins(first, second)


def _newer_wins(*lines: Line) -> Proposal:
    older, newer = sorted(lines, key=lambda line: (not line.unconfirmed, line.said.noted))
    return Proposal("contradiction", older, newer)


def _subject(line: Line) -> str:
    return "" if line.note in (wording.USER, wording.MEMORY) else line.note


def _stale(memory: Memory, facts: Sequence[Line]) -> Iterator[Proposal]:
    now = memory.journal.now()
    today = datetime.fromtimestamp(now, memory.zone()).date()
    query = "SELECT id FROM memory_lines WHERE gone IS NULL AND used < ?"
    unused = {name for (name,) in memory.journal.db.run(query, (now - STALE_DAYS * 86_400,))}
    for line in facts:
        if line.expired(today):
            yield Proposal("expired", line)
        elif line.id in unused and not line.owners and line.note != wording.USER:
            yield Proposal("unused", line)
