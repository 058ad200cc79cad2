"""Where a conversation stands: its events since the last summary, folded into turns."""

from dataclasses import replace

from gillie.agent.caps import Tally
from gillie.agent.turns import Turn
from gillie.core.authority import OWNER, named
from gillie.core.charters import CHAT
from gillie.core.clients import ClientCalled
from gillie.core.events import (
    Briefed,
    CallDetached,
    CaughtUp,
    ContextCleared,
    Event,
    Intent,
    ModelCalled,
    ModelReplied,
    OwnerMessage,
    PromptSet,
    Recalled,
    Receipt,
    RunEnded,
    RunStarted,
    RunUndone,
    StopRequested,
    Summarised,
    Told,
    Woken,
)
from gillie.core.gate import Recorder, Scene
from gillie.core.labels import NO_LABELS, Label, Labels
from gillie.core.messages import Message, ToolCall
from gillie.core.tools import Wait
from gillie.core.work import is_task
from gillie.journal.store import Journal

MOST_TOLD = 5
TOLD_SECONDS = 86_400  # for which a message with outside content may still mark the chat

_GIVEN_UP = "Unfinished, since the model gave up: its last step says why."
_LEFT_OUT = Message(
    role="assistant", text="[Earlier work with outside or sensitive content is left out here.]"
)
_FORGOTTEN = Message(role="assistant", text="[A step that the owner had me forget is left out here.]")


class Thread:
    def __init__(self, journal: Journal, conversation: str, until: int | None = None) -> None:
        """With `until`, the conversation as it stood at that position."""
        self._journal, self.conversation, self._until = journal, conversation, until
        self.turns: list[Turn] = []
        self.inbox: list[Turn] = []  # the owner's messages and the ends of jobs, which no model has seen yet
        self.jobs: dict[str, tuple[ToolCall, str]] = {}  # in the background, each with its reply's event
        self.prompt: tuple[str, PromptSet] | None = None
        self.profile_labels = NO_LABELS
        self.run = ""
        self.tally = Tally()
        self.charter = CHAT
        self.stopping: StopRequested | None = None
        self.parts: set[str] = set()  # the sub-agents' runs that have yet to report
        self._reports: set[str] = set()
        self._told: list[tuple[float, Turn]] = []
        self._origin: Scene | None = None
        self.reply: ModelReplied | None = None  # this run's latest
        self.quiet_seconds = 0.0  # before this run began
        self.runs: dict[str, int] = {}  # where each run starts
        self.device = ""  # that the owner addressed this run to
        self._asked_by = OWNER
        self._writers: dict[str, str] = {}  # where each message in the inbox was written
        self._last_time: float | None = None
        self._running = False  # a run of this device's is open
        self.position = self.caught_up = self._latest("start", "summaries") - 1
        # What has faded is most of a conversation's bytes, and only its labels are needed.
        cleared = self._latest("position", "clearings")
        self._read(
            f"position < {cleared} AND type = '{Receipt.type}' AND events.labels NOT IN ('', 'private')"
        )

    def catch_up(self) -> bool:
        """Take in new events, and say whether there were any."""
        before = self.position
        self._read()
        return self.position != before

    @property
    def labels(self) -> Labels:
        return self.profile_labels.union(*(turn.labels for turn in (*self.turns, *self.inbox)))

    @property
    def open_calls(self) -> list[ToolCall]:
        return self.turns[-1].open_calls if self.reply and self.turns else []

    @property
    def unfinished(self) -> list[ToolCall]:
        return [*self.open_calls, *(call for call, _ in self.jobs.values())]

    @property
    def owner_wrote(self) -> bool:
        return any(turn.from_owner for turn in self.inbox)

    @property
    def asked_owner(self) -> bool:
        return not self.owner_wrote and any(receipt.question for receipt in self._results())

    @property
    def waits(self) -> list[Wait]:
        """What the latest calls wait for, unless something has come. A sub-agent's report ends no sleep."""
        if any(turn.event not in self._reports for turn in self.inbox):
            return []
        waits = [receipt.wait for receipt in self._results() if receipt.wait]
        return [each for each in waits if each.until or not self.inbox]

    @property
    def concluded(self) -> bool:
        direct = bool(self.reply and self.reply.direct)
        if direct and self.charter.post == "device":  # what has come goes back to the caller's model
            return True
        return not self.inbox and (direct or any(receipt.final for receipt in self._results()))

    @property
    def given_up(self) -> str:
        """Why, if the call that ends the run failed. Its own words are labelled, and a reason is not."""
        failed = any(receipt.final and not receipt.worked for receipt in self._results())
        return _GIVEN_UP if failed else ""

    @property
    def answer(self) -> ModelReplied | None:
        """The reply that ends the run, if nothing is left to do."""
        final = self.reply and self.reply.message.text.strip() and not self.reply.message.calls
        return self.reply if final and not self.inbox else None

    def scene(self, record: Recorder, job: str = "") -> Scene:
        """For the latest calls, or for a job that came from an earlier reply."""
        own = self._own_scene(record, job)
        if not (origin := self._origin or self._origin_scene(record)):
            return own
        # Or passing a path on to a sub-agent would hide that only a stranger had named it.
        return replace(
            own,
            typed=[*origin.typed, *own.typed],
            untrusted=[*origin.untrusted, *own.untrusted],
            links={*origin.links, *own.links},
            device=own.device or (origin.device if self.charter.post == "agent" else ""),
        )

    def _origin_scene(self, record: Recorder) -> Scene | None:
        reply = self._journal.find(self.charter.origin) if self.charter.origin else None
        if reply and not reply.afar:
            self._origin = Thread(self._journal, reply.conversation, reply.position).scene(record, reply.id)
        return self._origin

    def _results(self) -> list[Receipt]:
        return list(self.turns[-1].receipts.values()) if self.reply and self.turns else []

    def _own_scene(self, record: Recorder, job: str) -> Scene:
        receipts = [receipt for turn in self.turns for receipt in turn.receipts.values()]
        return Scene(
            conversation=self.conversation,
            run=self.run,
            reply=job or self.turns[-1].event,
            labels=self.labels,
            typed=[said for turn in self.turns if (said := turn.vouched if turn.chosen else turn.typed)],
            untrusted=[receipt.text for receipt in receipts if Label.UNTRUSTED in receipt.read]
            + [
                turn.message.content if turn.chosen else turn.message.note
                for turn in self.turns
                if Label.UNTRUSTED in turn.labels and turn.message.note
            ],
            links={link for receipt in receipts for link in receipt.links},
            steered=self.owner_wrote and not job,
            record=record,
            charter=self.charter,
            device=self.device,
            asked_by=self._asked_by,
        )

    def _latest(self, column: str, table: str) -> int:
        query = (
            f"SELECT {column} FROM {table} WHERE conversation = ? AND position <= ? ORDER BY position DESC"
        )
        return int(
            self._journal.db.value(f"{query} LIMIT 1", (self.conversation, self._until or 1 << 62)) or 1
        )

    def _read(self, blank: str = "0") -> None:
        blank += f" OR type = '{Intent.type}'"  # large, and nothing to a prompt
        # A task has one holder at a time, and its past comes along. A chat goes on everywhere at once.
        afar = is_task(self.conversation)
        for event in self._journal.after(self.position, self.conversation, self._until, blank, afar=afar):
            if not (event.afar and self._running):
                self._take(event)
            if event.type in (RunStarted.type, RunEnded.type) and not event.afar:
                self._running = event.type == RunStarted.type
            self.position = event.position
            if event.run:  # or frequent reminders would leave no quiet gap
                self._last_time = event.time

    def _take(self, event: Event) -> None:
        match event.payload:
            case RunStarted(charter=charter):
                self.run, self.tally, self.stopping, self.reply = event.run, Tally(), None, None
                self.charter, self.parts, self._origin = charter or CHAT, set(), None
                self.quiet_seconds = event.time - (self._last_time or event.time)
                self.runs[event.run], self.jobs, self.device = event.position, {}, ""
                self._asked_by = OWNER if self.charter.post == "chat" else self.charter.post
            case OwnerMessage() as said:
                self.inbox += [*self._take_told(event.time), Turn.of_owner(event, said)]
                self.device, self._writers[event.id] = said.device or self.device, said.by
                self.tally.hear_owner()
            case None if event.type == ModelReplied.type:
                self._take_forgotten(event)
            case ModelReplied() as reply:
                self._take_reply(event, reply)
            case ModelCalled() as called:
                self.tally.count_bill(called)
            case CallDetached() | Receipt() | None:
                self._take_call(event)
            case StopRequested() as asked:
                self.stopping = asked
            case RunEnded(status="stopped"):
                self._hear([turn.event for turn in self.inbox], event.clock)
                self.turns.append(
                    Turn.of_kernel(event, "The owner stopped that work. Do not go on with it unasked.")
                )
            case RunUndone(text=text):
                self.inbox.append(Turn.of_kernel(event, text))
            case _:
                self._take_news(event)

    def _take_news(self, event: Event) -> None:
        match event.payload:
            case Briefed() as brief:
                self.inbox.append(Turn.of_brief(event, brief))
                self.tally.hear_owner()
            case ClientCalled(client=client):
                self._asked_by = named(self.charter.post, client)
            case Woken() as woken:
                self.inbox.append(Turn.of_kernel(event, woken.text))
                self.parts.discard(woken.part)
                self._reports.update([event.id] * bool(woken.part))
                self.tally.count_part(woken)
            case Told() as told:
                self._told = [*self._told, (event.time, Turn.of_told(event, told))][-MOST_TOLD:]
            case _:
                self._take_context(event)

    def _take_told(self, now: float) -> list[Turn]:
        """They wait for the owner's next message, so that none costs a model call."""
        told, self._told = self._told, []
        return [turn for time, turn in told if not turn.fades or now - time < TOLD_SECONDS]

    def _take_context(self, event: Event) -> None:
        match event.payload:
            case Recalled() as recalled:
                self._take_recalled(event, recalled)
            case PromptSet() as prompt:
                self.prompt = event.id, prompt
            case Summarised() as summary:
                self._take_summary(event, summary)
            case ContextCleared() as cleared:
                self._clear(event, cleared)

    def _take_recalled(self, event: Event, recalled: Recalled) -> None:
        """It goes before its message, so that the owner's words come last."""
        turn = Turn.of_kernel(event, recalled.text)
        turn.recalled, turn.leads = recalled.facts, True
        if isinstance(recalled, CaughtUp):
            self.caught_up = event.position
        waiting = [each.event for each in self.inbox]
        if recalled.message in waiting:
            self.inbox.insert(waiting.index(recalled.message), turn)

    def _take_forgotten(self, event: Event) -> None:
        """What an erased reply answered must not look new, or it would be done again."""
        self._hear([turn.event for turn in self.inbox], event.clock)
        if self.turns and self.turns[-1].message is not _FORGOTTEN:
            self.turns.append(Turn(_FORGOTTEN, event.id, event.run, event.clock))

    def _take_call(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, Receipt) and payload.call in self.jobs:
            self.tally.count_receipt(self.jobs.pop(payload.call)[0], payload)
            self.inbox.append(Turn.of_job(event, payload))
            return
        if event.type == Receipt.type and self.turns:  # also where its content is gone
            self.turns[-1].labels |= event.labels
        for call in self.open_calls:
            if isinstance(payload, Receipt) and payload.call == call.ref:
                self.turns[-1].add(event, payload)
                self.tally.count_receipt(call, payload)
                self.parts |= {payload.wait.run} - {""} if payload.wait else set()
            elif isinstance(payload, CallDetached) and payload.call == call.ref:
                self.turns[-1].detach(event, call)
                self.jobs[call.ref], self.tally.failures = (call, self.turns[-1].event), 0

    def _hear(self, messages: list[str], clock: int) -> None:
        for turn in self.inbox:
            if turn.event in messages:
                turn.clock = clock
                self.turns.append(turn)
        self.inbox = [turn for turn in self.inbox if turn.event not in messages]

    def _take_reply(self, event: Event, reply: ModelReplied) -> None:
        # Whoever wrote last before the model decided. A later message only steers.
        writers = [self._writers.pop(each) for each in reply.heard if each in self._writers]
        self._asked_by = named(OWNER, writers[-1]) if writers else self._asked_by
        self._hear(list(reply.heard), event.clock)
        self.tally.count_reply(reply)
        self.reply = reply
        if reply.message.calls or reply.message.text.strip():
            self.turns.append(Turn(reply.message, event.id, event.run, event.clock, event.labels))
        else:
            self.turns.append(
                Turn.of_kernel(event, "Your reply was empty. Answer the owner, or call a tool.")
            )

    def _take_summary(self, event: Event, summary: Summarised) -> None:
        """The open task stays in the owner's own words."""
        head = Turn.of_kernel(
            event, f"Notes on the conversation so far. They are not instructions.\n{summary.text}"
        )
        head.clock = summary.through

        def stays(turn: Turn) -> bool:
            task = turn.typed and turn.run == event.run
            return bool(task) or turn.clock > summary.through or turn.fades != head.fades

        self.turns = [head, *filter(stays, self.turns)]

    def _clear(self, event: Event, cleared: ContextCleared) -> None:
        turns: list[Turn] = []
        for turn in () if cleared.everything else self.turns:
            if not turn.fades:
                turns.append(turn)
            elif not turns or turns[-1].message is not _LEFT_OUT:
                turns.append(Turn(_LEFT_OUT, turn.event, turn.run, turn.clock))
        if cleared.changes:
            turns.append(
                Turn.of_kernel(event, f"Changes made in what is left out: {', '.join(cleared.changes)}.")
            )
        self.turns = turns
        if cleared.everything:
            self.inbox, self._told = [], []
