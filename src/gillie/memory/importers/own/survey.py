"""The first pass over an export. It verifies all of it and works out what would happen, storing nothing."""

import contextlib
from collections.abc import Callable

from pydantic import ValidationError

from gillie.core import events as core
from gillie.core.events import PAYLOADS, Payload
from gillie.core.messages import Message
from gillie.core.work import BY_ARRIVAL, RANG, VERSIONS
from gillie.journal.merging import Chains, Entry, Refused
from gillie.memory import wording
from gillie.memory.events import ForgetAsked, Learnt, LineDropped, LineWritten, MessageImported
from gillie.memory.importers import times
from gillie.memory.importers.found import Place
from gillie.memory.importers.own.source import Source
from gillie.memory.importers.pacing import BATCH
from gillie.memory.importers.report import Report
from gillie.memory.service import Memory

# What gives power, or is true only where it happened. The chain keeps its envelope, and nothing else.
LOCAL = {
    core.GrantGiven.type: "a permission stays behind: grant it here if you want it",
    core.GrantRevoked.type: "",
    core.GrantEarned.type: "an earned permission stays behind: it has to be earned here",
    **dict.fromkeys(("grant.suspended", "grant.resumed", "grant.declined", "run.undoing"), ""),
    core.PauseSet.type: "",
    **dict.fromkeys((core.CallSent.type, core.CallHeard.type, "device.changed"), ""),
    core.CallChanged.type: "the snapshot for undoing a change to files stays behind",
    core.FileLabelled.type: "",
    core.FilesChanged.type: "",
    core.FilesRestored.type: "",
    Learnt.type: "",
    "source.set": "a connection stays behind, with its password: add it here if you want it",
    **dict.fromkeys(("attention.asked", "attention.refined", "attention.edition"), ""),
    "money.categorised": "a corrected spending category stays behind with its connection",
    **dict.fromkeys(("source.removed", "source.changed", "mail.arrived", "mail.posted", "event.coming"), ""),
    "channel.set": "a channel stays behind, with its secrets: add it here if you want it",
    **dict.fromkeys(("channel.removed", "channel.paired", "channel.group", "channel.moved"), ""),
    **dict.fromkeys(("channel.heard", "channel.reported", "channel.worded"), ""),
    **dict.fromkeys(("channel.addressed", "channel.sent", "channel.wrote", "channel.followup"), ""),
    **dict.fromkeys(("mailbox.received", "sms.received", "phone.missed", "phone.voicemail"), ""),
    "home.changed": "",
    # A routine's claims would start runs here, and the outbox would push again. `told` has what was said.
    **dict.fromkeys(("routine.due", "routine.started", "routine.settled", "routines.resumed"), ""),
    **dict.fromkeys(("outbox.queued", "outbox.routed", "outbox.released"), ""),
    **dict.fromkeys(("outbox.quieted", "outbox.settled", "outbox.postponed"), ""),
}


class Survey:
    def __init__(self, memory: Memory, source: Source, report: Report) -> None:
        self._memory, self._lines, self._source, self._report = memory, memory.lines, source, report
        self.withheld: set[str] = set()
        self.erased: list[str] = []  # there, and not yet here
        self.conversations: set[str] = set()  # to which it adds runs
        self.last_of_open_runs: set[str] = set()
        self.last_of_work: dict[str, str] = {}  # by to-do, routine, goal or task: its last version or ring
        self._versions: dict[str, list[str]] = {}
        self._work: dict[str, tuple[str, str]] = {}  # the kind, and the state unless it cannot be read
        self._open_runs: dict[str, str] = {}  # each with its latest event
        self._open_approvals: dict[str, str] = {}
        self._facts: dict[str, LineWritten] = {}

    def make(self, on_batch: Callable[[], None]) -> None:
        chains = Chains(self._memory.journal)
        for number, entry in enumerate(self._source.entries()):
            here = chains.check(entry)
            if here is None:
                self._take(entry)
            elif entry.state == "erased" and here == "present":
                self.erased.append(entry.id)
            self._report.known += here is not None
            if number % BATCH == 0:
                on_batch()
        if not self._source.ends_with(chains.heads):
            raise Refused("its last events are missing or changed")
        self._sum_up()

    def _take(self, entry: Entry) -> None:
        envelope = entry.envelope
        self._report.events += 1
        if envelope.type in LOCAL:
            self.withheld.add(entry.id)
            if LOCAL[envelope.type] and entry.state == "present":
                self._pass_over(LOCAL[envelope.type])
        payload = _payload(entry)
        if envelope.type in (*VERSIONS, RANG):
            self._take_work(entry, payload)
        if envelope.run:
            self.conversations.add(envelope.conversation)
        if envelope.run in self._open_runs or isinstance(payload, core.RunStarted):
            self._open_runs[envelope.run] = entry.id
        match payload:
            case core.RunEnded():
                self._open_runs.pop(envelope.run, None)
            case core.ApprovalAsked(id=approval):
                self._open_approvals[approval] = entry.id
            case core.ApprovalSettled(id=approval):
                self._open_approvals.pop(approval, None)
            case ForgetAsked(conversations=names) if core.MAIN in names and self._has_main():
                self.withheld.add(entry.id)  # it would be read as naming this home's main conversation too
            case _:
                self._take_words(entry, payload)

    def _take_work(self, entry: Entry, payload: Payload | None) -> None:
        name = entry.envelope.conversation
        if payload:
            self.last_of_work[name] = entry.id
        if kind := VERSIONS.get(entry.envelope.type):
            self._versions.setdefault(name, []).append(entry.id)
            if name in self._work or not getattr(payload, "call", "").startswith(BY_ARRIVAL):
                self._work[name] = kind, getattr(payload, "state", "")

    def _sum_up_work(self) -> None:
        for name, (kind, state) in self._work.items():
            # An older version must not arrive in place of one that is forgotten, or held a secret.
            if not state or self._lines.buried(name):
                self.withheld.update(self._versions[name])
                self._report.forgotten += bool(state)
            elif state not in ("removed", "dropped"):
                self._report.work[kind] += 1
                self._pass_over(
                    "a task was still open, and arrives as cancelled", (kind, state) == ("task", "open")
                )

    def _take_words(self, entry: Entry, payload: Payload | None) -> None:
        match payload:
            case LineWritten():
                # It becomes a path in the home.
                if not (wording.is_note(payload.note) or wording.is_heartbeat(payload.note)):
                    raise Refused(f"event {entry.id} names no note")
                self._facts[payload.line] = payload
            case LineDropped(line=line):
                self._facts.pop(line, None)
            case MessageImported(mark=mark, time=time):
                if not times.EARLIEST < time < times.LATEST:
                    raise Refused(f"event {entry.id} has no real time")
                if self._lines.buried(mark) or self._lines.buried(entry.envelope.conversation):
                    self._report.forgotten += 1
                    self.withheld.add(entry.id)
                elif self._lines.imported(mark):  # both homes imported the same file
                    self._report.known += 1
                    self.withheld.add(entry.id)
                else:
                    self._count_message(entry)
            case core.ModelReplied(backstage=True):
                pass
            case core.OwnerMessage(text=text) | core.ModelReplied(message=Message(text=text)) if text:
                self._count_message(entry)
            case core.Told():
                self._count_message(entry)

    def _has_main(self) -> bool:
        query = "SELECT 1 FROM events WHERE conversation = ? LIMIT 1"
        return bool(self._memory.journal.db.value(query, (core.MAIN,)))

    def _count_message(self, entry: Entry) -> None:
        self._report.messages += 1
        self._report.conversations.add(entry.envelope.conversation)

    def _sum_up(self) -> None:
        self._sum_up_work()
        self.withheld.update(self._open_approvals.values())
        self.last_of_open_runs.update(self._open_runs.values())
        self._pass_over("a request for your yes was still open, and stays behind", len(self._open_approvals))
        self._pass_over("a run was still open, and arrives as stopped", len(self._open_runs))
        for said in self._facts.values():
            if self._lines.buried(said.line) or self._lines.buried(wording.fact_mark(said.text)):
                self._report.forgotten += said.fact
            elif said.fact and not self._lines.find(said.line):
                self._report.notes[said.note] += 1

    def _pass_over(self, reason: str, count: int = 1) -> None:
        if count:
            self._report.pass_over(Place(self._source.file), reason, count)


def _payload(entry: Entry) -> Payload | None:
    kind = PAYLOADS.get((entry.envelope.type, entry.envelope.version))
    with contextlib.suppress(ValidationError):  # kept and passed over, like an event of an unknown type
        return kind.model_validate_json(entry.body) if kind and entry.body else None
    return None
