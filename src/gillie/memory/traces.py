"""Finding all that must go with a forgotten fact, message or conversation.

Every reply derives from the turns before it, so lineage alone would take the rest of the conversation.
It says which events could repeat something, and their words say which do.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from gillie.core import events as core
from gillie.core.charters import whole
from gillie.core.clients import ClientCalled
from gillie.core.events import Event
from gillie.core.values import lazy_pattern
from gillie.core.work import is_routine
from gillie.journal.store import PAGE, Journal
from gillie.memory import wording, work_traces
from gillie.memory.events import ForgetAsked, LineWritten, MessageImported
from gillie.memory.lines import Line, Lines
from gillie.memory.rivals import gist
from gillie.memory.scope import Scope
from gillie.text.terms import terms

SHORTEST_QUOTE = 12  # bytes; anything shorter turns up by chance
RARE = 25  # of the messages that knew nothing of a fact, how few may have a word for it to be telling

# All that is said and done in a conversation. The other events hold no words of anyone's.
_STEP = (core.Intent, core.Receipt, core.ApprovalAsked, core.CallHeld, core.CallChanged)
_COPIES = (core.Recalled, core.PromptSet, core.Summarised)
_MESSAGES = (core.OwnerMessage, core.ModelReplied, MessageImported)
_CONTENT = (*_STEP, *_COPIES, *_MESSAGES, core.Notice, core.ConversationOpened)
_TIME_NOTE = lazy_pattern(r"\((?:until|only in)[^)]*\)")
# In a young journal every word is rare, and "I like tea" would take each "Would you like" with it.
_EVERYDAY = """
after again all always ask back bad because before best better big both buy call called come day different
done down each early easy end even evening ever every few file find first free friend get give go good great
hard help here high home hour just keep kind know large last late later learn leave left let like little live
long look lot love make many may mean meet message might minute month more morning most move much must name
near need next night no note number off often old once one only open other out over own part people person
place plan play please prefer project put read reply right run same say see send set short show since small
some something sometimes soon start stay still take talk tell than thing think three time today tomorrow too
try two under until up use usually very want way week well while without work write year yes yesterday
喜欢 现在 今天 明天 时候 时间 可以 需要 知道 工作 一个 什么 已经 没有 每天 因为 所以 名字 朋友 觉得
"""


@dataclass
class Traces:
    head: int  # the journal's position when they were found
    events: list[Event] = field(default_factory=list)
    lines: set[str] = field(default_factory=set)
    texts: list[str] = field(default_factory=list)  # that must be found nowhere afterwards
    mentions: list[Event] = field(default_factory=list)  # other messages of the owner's that may tell it too
    notes: set[str] = field(default_factory=set)  # in which another line has the words, and stays
    work: list[work_traces.Work] = field(default_factory=list)  # that goes altogether


def follow(journal: Journal, asked: ForgetAsked) -> Traces:
    lines, head = Lines(journal), journal.head()
    scope = Scope(journal, asked)
    names = {*asked.lines, *_learnt_from(journal, lines, scope), *scope.twins()}
    removed = "SELECT v.position FROM memory_versions v JOIN memory_lines ON id = line WHERE gone IS NOT NULL"
    quoted = _quoted(lines, names)
    names |= {each.id for each in _holding(lines.versions(removed) if quoted else (), quoted)}
    versions, quoted = _versions(lines, names), _quoted(lines, names)
    named = [event for name in asked.messages if (event := journal.find(name)) and event.payload]
    work = [each for name in asked.conversations for each in work_traces.versions_of(journal, name)]
    quoted += sorted({t for t in map(work_traces.main_text, work) if len(t.encode()) >= SHORTEST_QUOTE})
    search = _Search(journal, scope, versions, named, quoted)
    search.include_making(work)
    search.run()
    found = search.traces(head, names)
    found.events += (each.event for each in _former_wordings(lines, quoted) if each.id not in names)
    if _erased_before(journal, asked, found):
        return Traces(head)
    texts = [text for text in _texts(versions) if len(text.encode()) >= SHORTEST_QUOTE]
    staying = _holding(lines.where("gone IS NULL") if texts else (), texts)
    found.notes = {line.note for line in staying if line.id not in names}
    return found


def _former_wordings(lines: Lines, quoted: Sequence[str]) -> Iterator[Line]:
    """In the history of facts that stay, as where one lost a conflict between devices."""
    former = (
        "SELECT v.position FROM memory_versions v JOIN memory_lines l ON id = line "
        "WHERE gone IS NULL AND fact AND v.position != l.position"
    )
    return _holding(lines.versions(former) if quoted else (), quoted)


def _versions(lines: Lines, names: Collection[str]) -> list[Line]:
    query = "SELECT position FROM memory_versions WHERE line = ?"
    return [version for name in names for version in lines.versions(query, (name,))]


def _texts(versions: Iterable[Line]) -> list[str]:
    return sorted({_TIME_NOTE.sub("", each.text).strip() for each in versions if each.said.fact})


def _quoted(lines: Lines, names: Collection[str]) -> list[str]:
    """The texts that must be found nowhere afterwards. One that still holds for someone else is none."""
    own = (
        version
        for version in _versions(lines, names)
        if all(line.id in names for line in lines.saying(version.text))
    )
    return [text for text in _texts(own) if len(text.encode()) >= SHORTEST_QUOTE]


def _holding(lines: Iterable[Line], texts: Sequence[str]) -> Iterator[Line]:
    quotes = list(map(wording.folded, texts))
    return (line for line in lines if _holds(line.text + line.said.tail, quotes))


def _erased_before(journal: Journal, asked: ForgetAsked, found: Traces) -> bool:
    """Then a crash only kept the file from being rewritten, and what was said since knew nothing."""
    since = journal.db.value("SELECT position FROM memory_forgetting WHERE id = ?", (asked.id,))
    if since is None:
        return False
    query = "SELECT id FROM runs WHERE position < ?1 AND (ended IS NULL OR ended > ?1)"
    runs = {run for (run,) in journal.db.run(query, (since,))}
    return not any(event.position < since or event.run in runs for event in found.events)


def _learnt_from(journal: Journal, lines: Lines, scope: Scope) -> Iterator[str]:
    """What models took from these messages goes with them. What the owner vouched for is the owner's."""
    asked = scope.asked
    for line in lines.where("fact") if asked.messages or asked.conversations else ():
        source = journal.find(line.said.source) if line.said.source and not line.owners else None
        if source and (source.id in asked.messages or scope.covers(source)):
            yield line.id


class _Search:
    def __init__(
        self,
        journal: Journal,
        scope: Scope,
        versions: Sequence[Line],
        named: Sequence[Event],
        quoted: list[str],
    ) -> None:
        asked = scope.asked
        self._journal, self._scope, self._conversations = journal, scope, set(asked.conversations)
        self._texts = quoted
        self._quotes = list(map(wording.folded, self._texts))
        self._gists = [gist(text) for text in _texts(versions)]
        self._words = frozenset[str]().union(*self._gists)
        told = filter(None, map(journal.find, {asked.request, *(each.said.source for each in versions)}))
        self._doomed = {event.id: event for event in (*(each.event for each in versions), *named, *told)}
        self._secret = {*(each.event.id for each in versions), *(each.id for each in named)}
        self._wholly = {event.run for event in named if isinstance(event.payload, core.OwnerMessage)}
        self._knowing = set(self._doomed)  # events that derive from something doomed
        self._steps: dict[str, list[int]] = {}  # by reply that knew
        self._asked: dict[str, frozenset[str]] = {}  # by run: the words that the owner brought up
        self._elsewhere = dict.fromkeys(self._words, 0)
        self._suspects: list[tuple[Event, str, frozenset[str]]] = []
        self._mentions: list[Event] = []
        self._citing: list[Sequence[str]] = []  # of each result that quotes events: its reply, then those
        self._work, self._copies = work_traces.Versions(), work_traces.Copies()
        self._making: set[str] = (
            set()
        )  # runs that go because they made the forgotten work, and not for all they did
        self._suspect_work: list[tuple[Event, set[str], frozenset[str]]] = []
        self._lately: dict[str, list[frozenset[str]]] = {}  # by conversation: `_asked` of its last messages

    def include_making(self, work: Sequence[Event]) -> None:
        """The chat in which a to-do, routine, goal or task was set up tells it in other words."""
        for source in (each for version in work for each in work_traces.sources_of(self._journal, version)):
            if isinstance(source.payload, core.ModelReplied) and source.run not in self._wholly:
                self._making.add(source.run)

    def run(self) -> None:
        for event, sources in _everything(self._journal):
            knew = event.id in self._knowing or not self._knowing.isdisjoint(sources)
            self._copies.note(event, sources)
            behalf = event.payload.behalf if isinstance(event.payload, ClientCalled) else None
            if behalf and self._goes_wholly(behalf[1]):  # another device's call, for a run that goes
                self._wholly.add(event.run)
            if event.payload and work_traces.is_version(event):
                self._judge_version(event, sources, knew)
            elif self._scope.covers(event) and _has_words(event):
                self._secret.add(event.id)
                self._doom(event, "")
            elif work_traces.is_copy(event):
                self._judge_copy(event, sources, knew)
            elif _has_words(event) and not isinstance(event.payload, core.ConversationOpened):
                self._judge(event, sources, knew)
            if knew:
                self._knowing.add(event.id)
        telling = {word for word, count in self._elsewhere.items() if count <= RARE} - set(terms(_EVERYDAY))
        for event, step, words in self._suspects:
            if words & telling or self._mostly(words):
                self._doom(event, step)
        for event, new, asked in self._suspect_work:
            found = {text: self._words.intersection(terms(text)) - asked for text in new}
            told = {text for text, own in found.items() if own & telling or self._mostly(own)}
            self._work.taint(event, new, told.__contains__)

    def traces(self, head: int, lines: set[str]) -> Traces:
        ended = self._take_work()
        self._take_steps()
        for step, *cited in self._citing:
            if any(name in self._doomed for name in cited) and (reply := self._journal.find(step)):
                self._doomed[step] = reply
                self._take_steps()
        self._doomed |= {each.id: each for each in list(self._copies.doomed(self._doomed))}
        events = sorted(
            (each for each in self._doomed.values() if each.payload), key=lambda each: each.position
        )
        mentions = [
            each for each in (*self._mentions, *self._work_that_tells()) if each.id not in self._doomed
        ]
        work = [each for event in ended for each in work_traces.described(event)]
        return Traces(head, events, lines, self._texts, mentions, work=work)

    def _take_work(self) -> list[Event]:
        """What loses its latest version goes altogether, with its runs. Gives those versions."""
        self._doomed |= {each.id: each for each in self._work.doomed()}
        ended = [each for each in self._work.latest().values() if each.id in self._doomed]
        for name in (each.conversation for each in ended):
            own = self._journal.select("conversation >= ?1 AND conversation < ?1 || '/'", (name,))
            self._doomed |= {e.id: e for e in own if whole(e.conversation) == name and _has_words(e)}
        return ended

    def _work_that_tells(self) -> Iterator[Event]:
        """Work of the owner's own that has all the words, or that a forgotten message was about."""
        named = (self._doomed[name].payload for name in self._secret)
        about = {each.about for each in named if isinstance(each, core.Told)}
        for name, event in self._work.latest().items():
            words = self._words.intersection(terms(work_traces.main_text(event))) if self._words else set()
            rang = name in about and not is_routine(name)
            if rang or any(each and each <= words for each in self._gists):
                yield event

    def _judge_version(self, event: Event, sources: Sequence[str], knew: bool) -> None:
        new = self._work.add(event)
        reply = self._journal.find(sources[0]) if sources else None
        reply = reply if reply and reply.type == core.ModelReplied.type else None
        if event.conversation in self._conversations or (
            reply
            and (reply.id in self._secret or whole(reply.run) in self._wholly or reply.run in self._wholly)
        ):
            self._work.taint(event, new, lambda _: True)
        elif self._quotes:
            self._work.taint(event, new, lambda text: _holds(text, self._quotes))
        if self._work.has_tainted(event):
            self._doom(event, "")
            if not self._words:  # then nothing tells which later replies repeat it
                self._secret.add(event.id)
        elif self._words and knew and reply:
            asked = self._asked.get(reply.run, frozenset()).union(*self._lately.get(reply.conversation, ()))
            self._suspect_work.append((event, new, asked))

    def _judge_copy(self, event: Event, sources: Sequence[str], knew: bool) -> None:
        """Its other words are the kernel's, so only its sources and a whole quote count."""
        derived = self._goes_wholly(event.run) or not self._secret.isdisjoint(sources)
        # An answer to a message that Gillie sent, and the run that follows it up, go with that call.
        derived |= any(self._doomed[name].type == core.Intent.type for name in self._doomed.keys() & sources)
        if derived or (self._quotes and _holds(_said(event), self._quotes)):
            self._doom(event, "")
        if derived and not self._words:
            self._secret.add(event.id)
            self._wholly.update([event.run] * isinstance(event.payload, core.Briefed))
        elif isinstance(event.payload, core.Briefed) and not knew:
            self._asked[event.run] = self._words.intersection(terms(event.payload.text))

    def _goes_wholly(self, run: str) -> bool:
        """A sub-agent's run goes with the one that called on it."""
        return any(name in self._wholly or name in self._making for name in (run, whole(run)))

    def _take_steps(self) -> None:
        """A reply goes together with its calls, since no model can read half a step."""
        for reply in self._steps.keys() & self._doomed.keys():
            for position in self._steps.pop(reply):
                self._doomed |= {each.id: each for each in self._journal.select("position = ?", (position,))}

    def _judge(self, event: Event, sources: Sequence[str], knew: bool) -> None:
        payload = event.payload
        step = sources[0] if isinstance(payload, _STEP) and sources else ""
        if step:
            self._steps.setdefault(step, []).append(event.position)
        if isinstance(payload, core.Receipt) and sources[1:]:
            self._citing.append(sources)
        quotes = not self._secret.isdisjoint(sources)
        if (
            quotes
            and isinstance(payload, core.Receipt)
            and not payload.changed
            and event.run not in self._making
            and self._quotes_message(sources)
        ):
            self._wholly.add(event.run)  # a message has too many words to tell which replies repeat it
        text = _said(event)
        if (
            event.id in self._doomed
            or self._goes_wholly(event.run)
            or (quotes and not isinstance(payload, core.ModelReplied))
            or (knew and isinstance(payload, core.Summarised | core.CaughtUp))
            or (self._quotes and _holds(text, self._quotes))
        ):
            self._doom(event, step)
        elif self._words and (knew or isinstance(payload, _MESSAGES)):
            self._weigh(event, step, self._words.intersection(terms(text)), knew)

    def _weigh(self, event: Event, step: str, words: frozenset[str], knew: bool) -> None:
        if isinstance(event.payload, core.OwnerMessage | MessageImported) or not knew:
            self._asked[event.run] = self._asked.get(event.run, frozenset()) | words
            if isinstance(event.payload, core.OwnerMessage):  # "at 3" may be asked back before it is set
                self._lately[event.conversation] = [*self._lately.get(event.conversation, [])[-1:], words]
            for word in words:
                self._elsewhere[word] += 1
            if any(each and each <= words for each in self._gists):
                self._mentions.append(event)
        elif isinstance(event.payload, core.Receipt):  # no model wrote it, so a word alone is chance
            if any(each and each <= words for each in self._gists):
                self._doom(event, step)
        elif not isinstance(event.payload, (core.Intent, *_COPIES)):
            self._suspects.append((event, step, words - self._asked.get(event.run, frozenset())))

    def _mostly(self, words: frozenset[str]) -> bool:
        return any(len(words & each) >= max(len(each) / 2, 2) for each in self._gists)

    def _quotes_message(self, sources: Sequence[str]) -> bool:
        quoted = (self._doomed.get(name) for name in sources[1:] if name in self._secret)
        return any(event and not isinstance(event.payload, LineWritten) for event in quoted)

    def _doom(self, event: Event, step: str) -> None:
        self._doomed[event.id] = event
        self._knowing.add(event.id)
        if isinstance(event.payload, core.Receipt) and (reply := self._journal.find(step)):
            self._doomed[step] = reply


def _everything(journal: Journal) -> Iterator[tuple[Event, list[str]]]:
    position = 0
    while page := journal.select(f"position > ? ORDER BY position LIMIT {PAGE}", (position,)):
        query = "SELECT position, sources FROM contents WHERE position > ? AND position <= ?"
        sources = dict(journal.db.run(query, (position, page[-1].position)))
        yield from ((event, sources[event.position].split()) for event in page)
        position = page[-1].position


def _has_words(event: Event) -> bool:
    return isinstance(event.payload, _CONTENT) or bool(event.payload and event.payload.worded)


def _said(event: Event) -> str:
    """The words in an event, without those that the kernel puts into every one."""
    match event.payload:
        case core.ModelReplied(message=message):
            return "\n".join(
                [message.text, message.reasoning, *_strings([c.arguments for c in message.calls])]
            )
        case core.Intent(action=action) | core.ApprovalAsked(action=action):
            return "\n".join([action.preview, *_strings(action.arguments)])
        case core.PromptSet(system=system):
            return system
        case core.OwnerMessage(text=text, quoted=quoted) if quoted:
            return f"{text}\n{quoted}"
        case core.Payload(worded=True):
            return "\n".join(work_traces.texts(event))
        case payload:
            return str(getattr(payload, "text", ""))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
    else:
        yield str(value)


def _holds(text: str, quotes: Sequence[str]) -> bool:
    text = wording.folded(text)
    return any(quote in text for quote in quotes)
