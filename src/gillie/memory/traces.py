"""Finding all that must go with a forgotten fact, message or conversation.

Every reply derives from the turns before it, so lineage alone would take the rest of the conversation.
It says which events could repeat something, and their words say which do.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gillie.core import events as core
from gillie.core.events import Event
from gillie.journal.store import PAGE, Journal
from gillie.memory import wording
from gillie.memory.events import ForgetAsked, LineWritten, MessageImported
from gillie.memory.lines import Line, Lines
from gillie.memory.rivals import gist
from gillie.memory.terms import terms

SHORTEST_QUOTE = 12  # bytes; anything shorter turns up by chance
RARE = 25  # of the messages that knew nothing of a fact, how few may have a word for it to be telling

# All that is said and done in a conversation. The other events hold no words of anyone's.
_STEP = (core.Intent, core.Receipt, core.ApprovalAsked, core.CallHeld, core.CallChanged)
_COPIES = (core.Recalled, core.PromptSet, core.Summarised)
_MESSAGES = (core.OwnerMessage, core.ModelReplied, MessageImported)
_CONTENT = (*_STEP, *_COPIES, *_MESSAGES, core.Notice, core.ConversationOpened)
_TIME_NOTE = re.compile(r"\((?:until|only in)[^)]*\)")


@dataclass
class Traces:
    head: int  # the journal's position when they were found
    events: list[Event] = field(default_factory=list)
    lines: set[str] = field(default_factory=set)
    texts: list[str] = field(default_factory=list)  # that must be found nowhere afterwards
    mentions: list[Event] = field(default_factory=list)  # other messages of the owner's that may tell it too


def follow(journal: Journal, asked: ForgetAsked) -> Traces:
    lines, head = Lines(journal), journal.head()
    names = {*asked.lines, *_learnt_from(journal, lines, asked)}
    versions = [
        version
        for name in names
        for version in lines.versions("SELECT position FROM memory_versions WHERE line = ?", (name,))
    ]
    named = [event for name in asked.messages if (event := journal.find(name)) and event.payload]
    texts = {_TIME_NOTE.sub("", each.text).strip() for each in versions if each.said.fact}
    search = _Search(journal, asked, versions, named, sorted(texts))
    search.run()
    return search.traces(head, names)


def _learnt_from(journal: Journal, lines: Lines, asked: ForgetAsked) -> Iterator[str]:
    """What models took from these messages goes with them. What the owner vouched for is the owner's."""
    for line in lines.where("fact") if asked.messages or asked.conversations else ():
        source = journal.find(line.said.source) if line.said.source and not line.owners else None
        if source and (source.id in asked.messages or source.conversation in asked.conversations):
            yield line.id


class _Search:
    def __init__(
        self,
        journal: Journal,
        asked: ForgetAsked,
        versions: Sequence[Line],
        named: Sequence[Event],
        texts: list[str],
    ) -> None:
        self._journal, self._conversations = journal, set(asked.conversations)
        self._texts = [text for text in texts if len(text.encode()) >= SHORTEST_QUOTE]
        self._quotes = list(map(wording.folded, self._texts))
        self._gists = [gist(text) for text in texts]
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

    def run(self) -> None:
        for event, sources in _everything(self._journal):
            knew = event.id in self._knowing or not self._knowing.isdisjoint(sources)
            if event.conversation in self._conversations and isinstance(event.payload, _CONTENT):
                self._secret.add(event.id)
                self._doom(event, "")
            elif isinstance(event.payload, _CONTENT) and not isinstance(
                event.payload, core.ConversationOpened
            ):
                self._judge(event, sources, knew)
            if knew:
                self._knowing.add(event.id)
        telling = {word for word, count in self._elsewhere.items() if count <= RARE}
        for event, step, words in self._suspects:
            if words & telling or self._mostly(words):
                self._doom(event, step)

    def traces(self, head: int, lines: set[str]) -> Traces:
        """A reply goes together with its calls, since no model can read half a step."""
        for reply in [name for name in self._steps if name in self._doomed]:
            for position in self._steps[reply]:
                self._doomed |= {each.id: each for each in self._journal.select("position = ?", (position,))}
        events = sorted(
            (each for each in self._doomed.values() if each.payload), key=lambda each: each.position
        )
        mentions = [each for each in self._mentions if each.id not in self._doomed]
        return Traces(head, events, lines, self._texts, mentions)

    def _judge(self, event: Event, sources: Sequence[str], knew: bool) -> None:
        payload = event.payload
        step = sources[0] if isinstance(payload, _STEP) and sources else ""
        if step:
            self._steps.setdefault(step, []).append(event.position)
        quotes = not self._secret.isdisjoint(sources)
        if (
            quotes
            and isinstance(payload, core.Receipt)
            and not payload.changed
            and self._quotes_message(sources)
        ):
            self._wholly.add(event.run)  # a message has too many words to tell which replies repeat it
        text = _said(event)
        if (
            event.id in self._doomed
            or event.run in self._wholly
            or (quotes and not isinstance(payload, core.ModelReplied))
            or (knew and isinstance(payload, core.Summarised))
            or (self._quotes and _holds(text, self._quotes))
        ):
            self._doom(event, step)
        elif self._words and (knew or isinstance(payload, _MESSAGES)):
            self._weigh(event, step, self._words.intersection(terms(text)), knew)

    def _weigh(self, event: Event, step: str, words: frozenset[str], knew: bool) -> None:
        if isinstance(event.payload, core.OwnerMessage | MessageImported) or not knew:
            self._asked[event.run] = self._asked.get(event.run, frozenset()) | words
            for word in words:
                self._elsewhere[word] += 1
            if any(each and each <= words for each in self._gists):
                self._mentions.append(event)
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
