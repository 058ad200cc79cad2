"""What an import did, or would do."""

from collections import Counter
from dataclasses import dataclass, field

from gillie.core.records import Json
from gillie.core.work import VERSIONS
from gillie.memory.importers.found import PassedOver, Place

MOST_LISTED = 1_000
SWITCHED_OFF = "Imported routines are switched off: read each one before you switch it on."


@dataclass(slots=True)
class Report:
    kind: str
    preview: bool
    warning: str = ""
    messages: int = 0
    conversations: set[str] = field(default_factory=set)
    notes: Counter[str] = field(default_factory=Counter)  # new facts, by note
    work: Counter[str] = field(default_factory=Counter)  # new to-dos, routines, goals and tasks, by kind
    skills: int = 0
    events: int = 0  # of a Gillie export
    known: int = 0  # here already, or brought before
    forgotten: int = 0
    change: str = ""  # that `memory undo` takes the new facts back by
    passed_over: list[PassedOver] = field(default_factory=list)
    reasons: Counter[str] = field(default_factory=Counter)

    def pass_over(self, place: Place, reason: str, count: int = 1) -> None:
        self.reasons[reason] += count
        # Each reason is listed at least once, however often another came before it.
        if len(self.passed_over) < MOST_LISTED or self.reasons[reason] == count:
            self.passed_over.append(PassedOver(place, reason))

    def as_json(self) -> Json:
        return {
            "status": "preview" if self.preview else "done",
            "kind": self.kind,
            "messages": self.messages,
            "conversations": len(self.conversations),
            "facts": self.notes.total(),
            "notes": dict(sorted(self.notes.items())),
            **{f"{kind}s": self.work[kind] for kind in VERSIONS.values()},
            "skills": self.skills,
            "notice": SWITCHED_OFF if self.work["routine"] else "",
            "events": self.events,
            "known": self.known,
            "forgotten": self.forgotten,
            "change": self.change,
            "warning": self.warning,
            "passed_over": [
                {"file": place.file, "line": place.line or None, "name": place.name[:200], "reason": reason}
                for place, reason in self.passed_over
            ],
            "passed_over_count": self.reasons.total(),
            "reasons": dict(self.reasons.most_common()),
        }
