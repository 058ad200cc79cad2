"""A note that both homes began by themselves becomes one note, where their lines would be shuffled."""

import itertools

from gillie.memory import wording
from gillie.memory.importers.own.source import Source
from gillie.memory.lines import Change, Line, between
from gillie.memory.service import Memory


def join_notes(memory: Memory, source: Source) -> None:
    with memory.notes.changing("import") as change:
        for note in memory.lines.notes():
            firsts = "SELECT min(position) FROM memory_versions WHERE note = ? GROUP BY line"
            brought = {line.id for line in memory.lines.versions(firsts, (note,)) if source.holds(line.event)}
            lines = memory.lines.of(note)
            theirs = [line for line in lines if line.id in brought]
            ours = [line for line in lines if line.id not in brought]
            if ours and theirs:
                _join(change, ours, theirs)


def _join(change: Change, ours: list[Line], theirs: list[Line]) -> None:
    dropped = _drop_repeats(change, ours, theirs)
    if ours[0].said.order != theirs[0].said.order:
        return
    # After sections of theirs, our title stays, or our lines would seem to belong to the last of those.
    if not any(line.text.startswith("#") for line in theirs[1:] if not line.said.fact):
        for line, _ in itertools.takewhile(lambda pair: _same_filler(*pair), zip(ours, theirs, strict=False)):
            change.drop(line)
            dropped.add(line.id)
    order = theirs[-1].said.order
    for line in ours:
        if line.id not in dropped:
            order = between(order, None)
            change.rewrite(line, order=order)


def _same_filler(line: Line, other: Line) -> bool:
    return not line.said.fact and line.text == other.text


def _drop_repeats(change: Change, ours: list[Line], theirs: list[Line]) -> set[str]:
    """Both homes choose alike, or each might drop the copy that the other kept."""
    said = {wording.folded(line.text): line for line in theirs if line.said.fact}
    dropped = set()
    for line in ours:
        if line.said.fact and (twin := said.pop(wording.folded(line.text), None)):
            keep, drop = sorted(
                (line, twin), key=lambda each: (not each.owners, each.unconfirmed, each.said.noted, each.id)
            )
            change.drop(drop, successor=keep.id)
            dropped.add(drop.id)
    return dropped
