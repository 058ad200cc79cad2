"""Whatever happens is an event: an envelope with no personal text, and a payload."""

from typing import Any, ClassVar, Literal

from gillie.core.actions import Action, Contact, Effect, Grant, Outcome, Scope, Verdict
from gillie.core.authority import Authority
from gillie.core.changes import FileChange
from gillie.core.charters import Charter, Post
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.messages import Image, Message, Role, ToolSpec, Usage
from gillie.core.records import Json, Record
from gillie.core.tools import Excerpt, Question, Wait
from gillie.core.values import frozen

MAIN = "main"  # the one conversation that every home has

MessageKind = Literal["reminder", "question", "failure", "report", "check-in"]

Setback = Literal["failed", "unknown", "undone"]

PAYLOADS: dict[tuple[str, int], type["Payload"]] = {}


class Payload(Record):
    """A field may be added with a default. Any other change needs a new `version`."""

    type: ClassVar[str]
    version: ClassVar[int] = 1
    worded: ClassVar[bool] = False  # it holds someone's words, so forgetting looks at all of its texts

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if cls.type:  # else it is only a base of others
            PAYLOADS[cls.type, cls.version] = cls


@frozen
class Event:
    position: int  # the order in this journal alone; never stored in a payload
    id: str  # "device:seq", the same on every device
    clock: int  # hybrid logical clock: milliseconds, shifted left by 16 bits for a counter
    type: str
    conversation: str
    run: str
    labels: Labels
    payload: Payload | None  # None where it is withheld, erased, or of an unknown type
    afar: bool = False  # it came by sync, so it starts nothing here

    @property
    def device(self) -> str:
        return self.id.partition(":")[0]

    @property
    def time(self) -> float:
        return (self.clock >> 16) / 1000


class ConversationOpened(Payload):
    type = "conversation.opened"
    name: str


class OwnerMessage(Payload):
    type = "owner.message"
    text: str
    zone: str  # where the owner was, so that the message's time always reads the same
    attachments: tuple[str, ...] = ()  # paths in the workspace
    key: str = ""  # chosen by the client, so that sending again adds nothing
    chosen: bool = False  # picked from a question's choices, so the words are the model's
    device: str = ""  # the name of the one that it is addressed to, with @
    by: str = ""  # where the owner wrote: terminal, app, api, or a channel
    quoted: str = ""  # what came with it that others wrote, such as a forwarded message


class ControlWord(Payload):
    """A message like /approve. It is kept for its key, and never reaches a model."""

    type = "owner.control"
    word: str
    key: str


class RunStarted(Payload):
    type = "run.started"
    charter: Charter | None = None  # None in a chat


class Briefed(Payload):
    """What a routine, a task or a sub-agent is to do. It is no message of the owner's."""

    type = "run.briefed"
    worded = True
    text: str
    note: str = ""
    zone: str
    typed: str = ""  # the owner's own words behind it
    relayed: bool = False  # the chat's model passes on what the owner said there


class RunWaiting(Payload):
    type = "run.waiting"
    until: float | None = None


class Woken(Payload):
    """What a run waited for has come: its time, or a sub-agent's end."""

    type = "run.woken"
    worded = True
    text: str
    part: str = ""  # the sub-agent's run, with whether it changed anything, and what it used
    changed: bool = False
    dollars: float = 0
    tokens: int = 0


class StopRequested(Payload):
    type = "run.stopping"
    failure: str = ""  # why, where the kernel asks for it and not the owner


class RunEnded(Payload):
    type = "run.ended"
    status: Literal["done", "failed", "stopped"]
    reason: str = ""
    retry: bool = False  # no model answered, or today's money is spent, so trying again may help
    lasting: bool = False  # but not before the owner has seen to a key or to credit


class Notice(Payload):
    """The kernel's own words to the owner."""

    type = "notice"
    text: str


class Told(Payload):
    """Gillie spoke first. It belongs to no run, and a model sees it with the owner's next message."""

    type = "told"
    worded = True
    message: str  # its id in the outbox
    kind: MessageKind
    title: str
    text: str = ""
    about: str = ""  # the id of the to-do, routine, task or goal


class PauseSet(Payload):
    """Of everything, or of the conversation that it is in."""

    type = "pause.set"
    paused: bool
    rank: int = 0


class ContentErased(Payload):
    """The contents of these events are gone for good. Their envelopes stay, so the chain verifies."""

    type = "content.erased"
    events: tuple[str, ...]


class ContentTrimmed(Payload):
    """An event's content is erased, and this slimmer one of the same type is read in its place."""

    type = "content.trimmed"
    event: str
    body: str  # the payload, as JSON


class Recalled(Payload):
    """What memory had to say to a message. The facts' events are its sources."""

    type = "context.recalled"
    message: str
    text: str
    facts: tuple[str, ...]


class CaughtUp(Recalled):
    """What was said on other devices since the last message here. Those events are its sources."""

    type = "context.caught_up"


class PromptSet(Payload):
    """The fixed start of the requests that follow."""

    type = "prompt.set"
    system: str
    tools: tuple[ToolSpec, ...]


class ModelReplied(Payload):
    type = "model.replied"
    message: Message
    usage: Usage
    cost: float | None
    seconds: float
    cut_off: bool = False
    backstage: bool = False  # in no chat, so the owner hears of it through the outbox or not at all
    direct: bool = False  # the owner made this call from a form: no model wrote it, and none comes after it
    # With the events before it, these three are enough to show again what the model saw.
    prompt: str = ""  # the `prompt.set` event
    heard: tuple[str, ...] = ()  # the owner's messages that were new to the model
    budget: int = 0


class ModelCalled(Payload):
    """The bill for one request, whatever it was for."""

    type = "model.called"
    role: Role
    model: str
    usage: Usage
    cost: float | None
    seconds: float
    error: str = ""
    local: bool = False  # its server was on this computer


class Summarised(Payload):
    """Turns that will leave the prompt after a quiet gap are summarised apart from the others."""

    type = "context.summarised"
    text: str
    through: int  # the clock of the last turn that the summary stands for
    since: str  # the oldest run of which something stays in the prompt


class ContextCleared(Payload):
    """After a quiet gap, untrusted and health content leaves the prompt."""

    type = "context.cleared"
    changes: tuple[str, ...] = ()  # each change among what leaves, as its tool and outcome
    everything: bool = False  # the owner asked for a fresh start


class ApprovalAsked(Payload):
    type = "approval.asked"
    id: str
    call: str
    action: Action
    verdict: Verdict
    expires: float
    post: Post = "chat"


class ApprovalSettled(Payload):
    type = "approval.settled"
    id: str
    answer: Literal["approved", "denied", "expired", "withdrawn"]
    scope: Scope = Scope.ONCE
    by: str = ""  # where the owner answered: terminal, app, api


class GrantGiven(Payload):
    type = "grant.given"
    grant: Grant


class GrantRevoked(Payload):
    type = "grant.revoked"
    id: str


class GrantEarned(Payload):
    """The owner accepted an offer. It is forgotten with any of the approvals that earned it."""

    type = "grant.earned"
    worded = True
    grant: Grant
    habit: str  # a hash of the tool and the reach
    evidence: tuple[str, ...]  # the `approval.asked` events


class GrantSuspended(Payload):
    """An event of its own, so that forgetting the call that went wrong does not end the suspension."""

    type = "grant.suspended"
    id: str
    why: Setback
    call: str


class GrantResumed(Payload):
    type = "grant.resumed"
    id: str


class OfferDeclined(Payload):
    """Also when an earned grant is taken back."""

    type = "grant.declined"
    habit: str


class Intent(Payload):
    """On disk before the effect starts."""

    type = "call.intent"
    call: str
    action: Action
    verdict: Verdict


class CallHeld(Payload):
    """A running call came to something that it had no leave for, and stopped short of it."""

    type = "call.held"
    call: str
    effect: Effect
    contacts: tuple[Contact, ...] = ()


class CallDetached(Payload):
    """A call goes on in the background. Its receipt comes when it ends."""

    type = "call.detached"
    call: str


class CallSent(Payload):
    """A call has gone to another device. It is never sent again."""

    type = "call.sent"
    call: str
    seat: str
    until: float  # when its outcome counts as unknown, unless there is word of it


class CallHeard(Payload):
    """Word of that call. `waiting` is for the owner's yes."""

    type = "call.heard"
    call: str
    state: Literal["started", "waiting", "over"]
    until: float = 0


class CallChanged(Payload):
    """A call changed files. The whole list is in the `files.changed` events of its snapshot."""

    type = "call.changed"
    call: str
    snapshot: str
    count: int
    paths: tuple[str, ...] = ()  # the first few, as people write them
    undoable: bool = True  # all of it
    kept_bytes: int = 0


class HandGiven(Payload):
    """The owner took control of the browser, the screen or the phone in mid-run, or handed it back."""

    type = "hand.given"
    hand: str
    taken: bool


class FileLabelled(Payload):
    """A file that no call made has labels, as one has that the owner forwarded."""

    type = "file.labelled"
    path: str  # packed
    labels: Labels


class FilesChanged(Payload):
    """A part of that list. It belongs to no conversation, so reading one never pays for it."""

    type = "files.changed"
    snapshot: str
    changes: tuple[FileChange, ...]
    recovered: bool = False  # found after a crash, so some of it may be the owner's work


class FilesRestored(Payload):
    """These changes were reversed. It belongs to no conversation either."""

    type = "files.restored"
    snapshot: str
    changes: tuple[FileChange, ...]


class CallUndone(Payload):
    """A tool's own `undo` reversed this call."""

    type = "call.undone"
    call: str


class UndoAsked(Payload):
    """Before anything of a run that wrote or sent is reversed. It belongs to no conversation."""

    type = "run.undoing"


class RunUndone(Payload):
    """Comes after the end of the run that it names, and again if a later undo reverses more."""

    type = "run.undone"
    text: str  # it names no file, so it has no labels
    reversed: int = 0
    conflicts: int = 0
    irreversible: int = 0
    failed: int = 0
    rescued: str = ""  # the folder with the later versions that it overwrote


class Receipt(Payload):
    type = "call.receipt"
    call: str
    tool: str
    outcome: Outcome
    summary: str
    text: str  # the whole result, of which the model may see a part
    changed: bool = False  # the action was more than a read
    read: Labels = NO_LABELS  # of the result itself; the event also has those of the run
    seconds: float = 0
    verdict: Verdict | None = None
    images: tuple[Image, ...] = ()
    picture: Image | None = None
    sight: str = ""
    links: tuple[str, ...] = ()
    contacts: tuple[Contact, ...] = ()
    question: Question | None = None
    card: Json | None = None
    caveat: str = ""
    wait: Wait | None = None
    final: bool = False
    undoable: bool = True  # as its action was
    rehearsed: bool = False  # denied only since the run is a rehearsal
    opens: str = ""
    excerpt: Excerpt | None = None
    authority: Authority | None = None  # None in a receipt that no gate wrote

    @property
    def worked(self) -> bool:
        """As far as its model needs to know."""
        return self.rehearsed or self.outcome in (Outcome.VERIFIED, Outcome.DONE)

    def whole(self) -> Excerpt:
        """The result that this one is, or is a part of."""
        return self.excerpt or Excerpt(of=self.call, offset=0, total=len(self.text))
