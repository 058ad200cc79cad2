"""What an approval shows of some edits: each change, who is told, and what it would overlap."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.records import Record
from gillie.core.words import brief, counted
from gillie.sources.calendar import edits, expanding, reading, wording
from gillie.sources.calendar.edits import Edit
from gillie.sources.calendar.model import Event, Part, Series

if TYPE_CHECKING:
    from gillie.sources.service import Sources

CHECKED_DAYS = 90  # of a series, for conflicts
MOST_CONFLICTS = 10  # that are named

# The app translates these by their exact text.
OVERLAPS = "It overlaps another event."
RESETS = "The calendar may drop the changes that were made to single occurrences of this series."


class Plan(Record):
    edits: list[Edit]  # each is replaced as it gets further
    summary: str
    lines: tuple[str, ...]  # one for each edit
    remarks: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join((*self.lines, *self.remarks))

    def action(self) -> Action:
        effects: dict[str, Effect] = {}
        for edit in self.edits:
            part = edit.after or edit.before
            assert part
            new = [n for n in edits.TEXTS if edit.after and getattr(part, n) != getattr(edit.before, n, "")]
            text = "\n".join(getattr(part, name) for name in new)
            target = f"calendar:/{brief(edit.calendar.name).replace('/', ' ')}/{edit.id}"
            kind = Kind.WRITE if edit.after else Kind.DELETE
            # A new event has no title yet by which the owner could have named it.
            effects[target] = Effect(
                kind=kind, target=target, known_as=edit.before.title if edit.before else "", text=text
            )
            for address, name in edit.told:
                effects[address] = Effect(kind=Kind.SEND, target=address, known_as=name, text=text)
        exact = [each.model_dump_json(exclude={"kept", "origin", "stage"}) for each in self.edits]
        return Action(
            summary=self.summary,
            risk=Risk.WRITE,
            effects=tuple(effects.values()),
            preview=self.text,
            warnings=self.warnings,
            facts={"edits": hashlib.sha256(ascii([exact, self.remarks]).encode()).hexdigest()[:24]},
        )


def plan(sources: "Sources", found: Sequence[Edit], now: datetime, quoting: bool = True) -> Plan:
    """Others write titles, and a summary has only the labels of its run: without `quoting`, it has none."""
    lines = [_line(sources, each) for each in found]
    overlaps = list(dict.fromkeys(_overlaps(sources, found, now)))
    remarks = overlaps[:MOST_CONFLICTS] + [f"And {len(overlaps) - MOST_CONFLICTS} more overlaps."] * (
        len(overlaps) > MOST_CONFLICTS
    )
    resets = any(
        sources.by_id()[each.source].signs_in in ("google", "microsoft")
        and each.before
        and (each.others or each.before.skipped)
        and (each.after is None or "time" in edits.differences(each.before, each.after, sources.zone()))
        for each in found
    )
    verb = lines[0].split()[0]
    alone = lines[0] if quoting else _line(sources, found[0], named=False)
    summary = alone.partition("\n")[0] if len(found) == 1 else f"{verb} {len(found)} events"
    summary += f", with {counted(len(overlaps), 'conflict')}" * bool(overlaps)
    warnings = (OVERLAPS,) * bool(overlaps) + (RESETS,) * resets
    return Plan(
        edits=list(found), summary=summary, lines=tuple(lines), remarks=tuple(remarks), warnings=warnings
    )


def placed(sources: "Sources", edit: Edit, slot: datetime | None, part: Part) -> Event:
    source, series = sources.by_id()[edit.source], Series(uid=edit.uid, parts=(part,))
    row = reading.Stored(source, edit.calendar, edit.id, edit.origin, series, 0)
    return reading.event(row, slot, part, sources.zone(), reading.own_addresses(sources, source))


def _line(sources: "Sources", edit: Edit, named: bool = True) -> str:
    def when(part: Part) -> str:
        repeats = "".join(f", {wording.repeats(rule)}" for rule in part.rules)
        return wording.when(placed(sources, edit, None, part)) + repeats

    before, after, part = edit.before, edit.after, edit.before or edit.after
    assert part
    name = "the series " * part.repeats + f"“{brief(part.title)}”"
    name = name if named or not before else "a series" if part.repeats else "an event"
    changed = edits.differences(before, after, sources.zone()) if after else set()
    if not (before and after):
        said = [
            f"Add {name}{f' to {brief(edit.calendar.name)}' * named}: {when(part)}"
            if after
            else f"Cancel {name}: {when(part)}"
        ]
    elif before.start != after.start:
        said = [f"Move {name} from {when(before)} to {when(after)}"]
    else:
        said = [f"Change {name}: {when(before)}", *[f"  Time: {when(after)}"] * ("time" in changed)]
    for field in (
        each for each in (*edits.TEXTS, "guests") if each in changed and (before or each != "title")
    ):
        value = getattr(after, field)
        said.append(
            f"  {field.title()}: {', '.join(value) if field == 'guests' else value}".replace("\n", "\n    ")
            + "(none)" * (not value)
        )
    if told := ", ".join(address for address, _ in edit.told):
        said.append(
            f"  Tells: {told}" + " (this calendar may send no invitations itself)" * (not edit.calendar.tells)
        )
    return "\n".join(said)


def _overlaps(sources: "Sources", found: Sequence[Edit], now: datetime) -> Iterator[str]:
    """With events that stay where they are. Those that move together keep their distances."""
    zone, moving, placements = sources.zone(), set[str](), list[Event]()
    for edit in found:
        if not (edit.after and "time" in edits.differences(edit.before, edit.after, zone)):
            continue
        part = edit.after.but(replaces="")
        others = [edits.followed(each, edit.before, edit.after) for each in edit.others if edit.before]
        move = part.start - edit.before.start if edit.before else timedelta()
        others = [
            each.but(replaces=part.stamp(part.slot(each.replaces, zone) + move, zone)) for each in others
        ]
        begin = max(part.span(zone)[0], now) if part.repeats else part.span(zone)[0]
        series = Series(uid="", parts=(part, *others))
        placements += (
            placed(sources, edit, None, p)
            for _, p in expanding.between(series, begin, begin + timedelta(CHECKED_DAYS), zone)
        )
        moving |= reading.names(edit.id, edit.slot)
    if placements:
        around = reading.between(
            sources, min(each.start for each in placements), max(each.end for each in placements)
        )
        staying = [
            each for each in around if each.busy and moving.isdisjoint((each.id, each.id[: len(found[0].id)]))
        ]
        for each in sorted(placements, key=lambda each: each.start):
            for other in (other for other in staying if reading.overlap(each, other)):
                theirs = f"“{wording.title(other)}”, {wording.when(other)}"
                yield f"Conflict: “{wording.title(each)}” would overlap {theirs}."
