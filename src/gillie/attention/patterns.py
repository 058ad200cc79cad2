"""Habits that the owner's decisions show. Each is only proposed, and holds once the owner accepts it."""

import statistics
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

from gillie.attention.events import DraftEdited, RuleSet
from gillie.attention.said import key_of
from gillie.attention.survey import Survey
from gillie.core.errors import NotFound
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.records import Json
from gillie.core.words import brief

if TYPE_CHECKING:
    from gillie.attention.service import Attention

REPEATS = 3
DAYS = 90
LEAST_DAYS = 8  # on which the owner wrote
LATEST_EDITS = 20


def proposals(attention: "Attention", survey: Survey) -> list[Json]:
    """With those that were accepted, which can be reversed. One that was declined does not come back."""
    answered = {each.id: each for each in attention.rules()}
    new = [(each, "proposed") for each in _seen(attention, survey) if each.id not in answered]
    return [
        {"id": each.id, "kind": each.kind, "text": each.text, "evidence": list(each.evidence), "state": state}
        for each, state in (*new, *((each, each.state) for each in answered.values()))
        if state != "declined"
    ]


def answer(attention: "Attention", survey: Survey, name: str, accepted: bool) -> None:
    for each in (*attention.rules(), *_seen(attention, survey)):
        if each.id == name:
            rule = each.model_copy(update={"state": "accepted" if accepted else "declined"})
            attention.journal.append(rule, PRIVATE | UNTRUSTED)
            return
    raise NotFound(f"There is no proposal {brief(name, 30)}: gillie proposals lists them.")


def _seen(attention: "Attention", survey: Survey) -> list[RuleSet]:
    return [*_dismissals(attention, survey), *_edits(attention), *_hours(attention, survey)]


def _rule(kind: Any, value: str, text: str, evidence: list[str]) -> RuleSet:
    name = f"habit-{key_of(kind, value)}"
    return RuleSet(id=name, kind=kind, state="declined", value=value, text=text, evidence=tuple(evidence))


def _day(attention: "Attention", time: float) -> str:
    return f"{datetime.fromtimestamp(time, attention.sources.zone()):%Y-%m-%d}"


def _dismissals(attention: "Attention", survey: Survey) -> Iterator[RuleSet]:
    """Of a sender or an interest that the owner has never acted on."""
    query = "SELECT cause, key, how, time FROM decided_causes WHERE time > ? ORDER BY time"
    made: dict[str, list[tuple[str, str, float]]] = {}
    for cause, *rest in attention.journal.db.run(query, (attention.journal.now() - DAYS * 86_400,)):
        made.setdefault(cause, []).append(tuple(rest))
    made = {
        cause: decisions
        for cause, decisions in made.items()
        if len(decisions) >= REPEATS and all(how == "dismissed" for _, how, _ in decisions)
    }
    if not made:
        return
    names = {
        each.said.party: f"from {brief(each.said.address or each.said.who, 80)}" for each in survey.judged
    }
    names |= {each.key: f"about {each.name}" for each in survey.interests}
    titles = {key: each.title for each in survey.entries for key in each.keys}
    titles |= {each.said.key: brief(each.said.subject) for each in survey.judged}
    answered = {each.latest.party for each in survey.entries if each.state == "closed"}
    for cause, decisions in made.items():
        if cause in names and cause not in answered:
            evidence = [
                f"{_day(attention, t)}: you dismissed “{titles.get(k, 'an item')}”." for k, _, t in decisions
            ]
            yield _rule("mute", cause, f"Leave items {names[cause]} out of the brief.", evidence[-10:])


def _edits(attention: "Attention") -> Iterator[RuleSet]:
    latest = f"position IN (SELECT position FROM draft_edits ORDER BY position DESC LIMIT {LATEST_EDITS})"
    made: dict[tuple[str, str], list[str]] = {}
    for event in attention.journal.select(f"{latest} ORDER BY position"):
        if isinstance(edit := event.payload, DraftEdited):
            changes = {"greeting": edit.greeting, "closing": edit.closing, "short": "short" * edit.shortened}
            for kind, value in changes.items():
                made.setdefault((kind, value), []).append(_day(attention, event.time))
    for (kind, value), days in made.items():
        if value and len(days) >= REPEATS:
            text, did = {
                "greeting": (f"Begin drafts with “{value}”.", "changed a draft's greeting to that"),
                "closing": (f"End drafts with “{value}”.", "changed a draft's closing to that"),
                "short": ("Keep drafts to one or two sentences.", "cut a draft by over a third"),
            }[kind]
            yield _rule(kind, value, text, [f"{day}: you {did}." for day in days])


def _hours(attention: "Attention", survey: Survey) -> Iterator[RuleSet]:
    """The morning's brief is of most use just before the owner starts to answer."""
    firsts: dict[str, int] = {}
    for each in (one.said for one in survey.judged if one.said.stance == "from me"):
        time = datetime.fromtimestamp(each.time, attention.sources.zone())
        if 4 <= time.hour < 14:
            firsts.setdefault(f"{time:%Y-%m-%d}", time.hour * 60 + time.minute)
    if len(firsts) < LEAST_DAYS or not (morning := attention.morning()):
        return
    usual = int(statistics.median(firsts.values()))
    near = {day: minute for day, minute in firsts.items() if abs(minute - usual) <= 60}
    best = (usual - 15) // 30 * 30
    if len(near) * 3 >= len(firsts) * 2 and abs(best - int(morning[:2]) * 60 - int(morning[3:])) >= 60:
        evidence = [f"{day}: you first wrote at {_clock(minute)}." for day, minute in near.items()]
        yield _rule("morning", _clock(best), f"Send the morning brief at {_clock(best)}.", evidence[-10:])


def _clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"
