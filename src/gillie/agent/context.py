"""Building each request within 70% of the window. Instructions and the open task always stay."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from gillie.agent import elsewhere, prompts
from gillie.agent.operating import OPERATOR
from gillie.agent.summaries import summarise
from gillie.agent.thread import Thread
from gillie.agent.tools import PAGING
from gillie.agent.turns import MESSAGE_SHARE, Turn
from gillie.core.errors import ModelError
from gillie.core.events import CaughtUp, ContextCleared, Notice, PromptSet, Recalled, Summarised
from gillie.core.gate import Gate
from gillie.core.labels import NO_LABELS, Labels
from gillie.core.memory import Recall, Recollection
from gillie.core.messages import Message, Model, Request, estimate_tokens
from gillie.core.values import frozen
from gillie.journal.leases import Lease

BUDGET_SHARE = 0.7  # of the window; the rest is for the reply
KEPT_SHARE = 0.35  # of the budget stays word for word after a summary, so that summaries are rare
PASSING_SHARE = 0.8  # of the basis: one message and one reply's results at their longest, with their notes
LONGEST_REPLY = 16_384  # tokens

# The whole instructions of those that learn nothing of the owner: no profile, no recall, no set-up.
_TOLD_NOTHING = {"operator": OPERATOR, "group": prompts.GROUP, "followup": prompts.FOLLOWUP}


@frozen
class Prepared:
    request: Request
    prompt: str
    heard: tuple[str, ...]
    budget: int
    sources: list[str]


def history(turns: Sequence[Turn], budget: int) -> tuple[Message, ...]:
    return tuple(message for turn in turns for message in turn.shown(budget).messages)


class Prompter:
    def __init__(self, thread: Thread, model: Model, gate: Gate, memory: Recall, lease: Lease) -> None:
        self._thread, self._model, self._gate, self._memory = thread, model, gate, memory
        self._profile: Recollection | None = None
        self._looked_up: set[str] = set()
        self._journal, self._record = lease.journal, lease.record
        self._measured: PromptSet | None = None  # what `_fixed_tokens` counts
        self._fixed_tokens = 0
        self._basis = 0  # of a message's and a result's share: the budget, or less where instructions fill it
        self._told: set[str] = set()

    def fade(self, quiet_minutes: float) -> None:
        """So that one long conversation is not marked for ever. Within a run, labels only grow."""
        thread = self._thread
        new_request = not thread.tally.steps and any(turn.run == thread.run for turn in thread.inbox)
        chat = thread.charter.post == "chat"  # a task's later steps build on what the earlier ones read
        fading = [turn for turn in thread.turns if turn.fades] if new_request and chat else []
        if fading and thread.quiet_seconds >= quiet_minutes * 60:
            # So that the model does not make a change again. These words are the kernel's own.
            receipts = [receipt for turn in fading for receipt in turn.receipts.values() if receipt.changed]
            changes = Counter(f"{receipt.tool} {receipt.outcome}" for receipt in receipts)
            self._record(
                ContextCleared(changes=tuple(f"{what} ×{n}" for what, n in changes.items())), durable=False
            )
            thread.catch_up()

    async def catch_up(self, quiet_minutes: float) -> None:
        """With a message of the owner's comes what was said on other devices since the last."""
        thread = self._thread
        new = [turn for turn in thread.inbox if turn.typed and turn.event not in self._looked_up]
        if not new or thread.charter.post != "chat":
            return
        if said := elsewhere.said(self._journal, thread.conversation, thread.caught_up, quiet_minutes):
            window = await self._model.window("chat", thread.labels)
            with self._journal.db.transaction(durable=False):
                for text, labels, sources in elsewhere.notes(said, window):
                    self._record(CaughtUp(message=new[0].event, text=text, facts=()), labels, sources)
            thread.catch_up()

    async def recollect(self) -> None:
        """Once for each message of the owner. In between, the start of the request stays as it is."""
        thread = self._thread
        if thread.charter.post in _TOLD_NOTHING:
            return
        new = [turn for turn in thread.inbox if turn.typed and turn.event not in self._looked_up]
        if new or self._profile is None:
            self._profile = self._memory.profile()
            thread.profile_labels = self._profile.labels
        for message in new if thread.charter.post != "agent" else ():
            self._looked_up.add(message.event)
            known = {fact for turn in (*thread.turns, *thread.inbox) for fact in turn.recalled}
            for text, labels, facts in await self._memory.relevant(message.typed, thread.conversation, known):
                self._record(Recalled(message=message.event, text=text, facts=facts), labels, facts, False)
                thread.catch_up()

    async def prepare(self, window: int) -> Prepared:
        thread, budget = self._thread, int(window * BUDGET_SHARE)
        prompt_id, prompt, groups = self._set_prompt(budget)
        if self._tokens() > budget:
            await self._shorten(budget, window)
            prompt_id, prompt, groups = self._set_prompt(budget)
        inbox = self._inbox()
        if any(turn.shown(self._basis).cut for turn in inbox):
            self._tell(
                "That message is more than this model reads at once, so it sees the start and can page "
                "through the rest; a model with a larger window would read it whole."
            )
        request = Request(
            system=prompt.system,
            messages=history((*thread.turns, *inbox), self._basis),
            tools=prompt.tools,
            closed_tools=partial(self._gate.specs, groups, thread.charter, opened=False),
            role=thread.charter.role,
            model=thread.charter.model,
            max_output=min(window - budget, LONGEST_REPLY),
            labels=thread.labels,
            conversation=thread.conversation,
            run=thread.run,
        )
        heard = tuple(turn.event for turn in inbox)
        # A reply derives from the turn before it, and through that from all the others.
        sources = [prompt_id, *heard, *_events(thread.turns[:2]), *_events(thread.turns[2:][-1:])]
        return Prepared(request, prompt_id, heard, self._basis, sources)

    def _set_prompt(self, budget: int) -> tuple[str, PromptSet, set[str]]:
        """A group of tools stays open for as long as what opened it is in the prompt."""
        thread = self._thread
        groups = {receipt.opens for turn in thread.turns for receipt in turn.receipts.values()}
        profile = self._profile or Recollection()
        system = "\n\n".join(filter(None, (prompts.SYSTEM + self._gate.briefing(), profile.text)))
        system = _TOLD_NOTHING.get(thread.charter.post, system)
        prompt = self._sized(system, groups, budget)
        if any(turn.shown(self._basis).cut for turn in (*thread.turns, *thread.inbox)):
            groups.add(PAGING)
            prompt = self._sized(system, groups, budget)
        if thread.prompt and _alike(thread.prompt[1], prompt):
            prompt_id = thread.prompt[0]
        else:
            prompt_id = self._record(prompt, profile.labels, profile.sources, durable=False).id
        thread.prompt = prompt_id, prompt
        return prompt_id, prompt, groups

    def _sized(self, system: str, groups: set[str], budget: int) -> PromptSet:
        tools, prompt = self._gate.specs(groups, self._thread.charter), self._measured
        if not (prompt and prompt.system == system and prompt.tools == tools):
            prompt = self._measured = PromptSet(system=system, tools=tools)
            self._fixed_tokens = estimate_tokens(prompt.model_dump_json())
        left = int((budget - self._fixed_tokens) / PASSING_SHARE)
        self._basis = max(min(left, budget), budget // 2)
        return prompt

    def _inbox(self) -> list[Turn]:
        """As many new messages as fit together. The others come in the next step."""
        inbox = self._thread.inbox
        sizes = accumulate(turn.shown(self._basis).tokens for turn in inbox)
        count = max(sum(size <= self._basis * MESSAGE_SHARE for size in sizes), 1)
        while count < len(inbox) and inbox[count - 1].leads:
            count += 1
        return inbox[:count]

    def _tokens(self) -> int:
        return self._fixed_tokens + self._size((*self._thread.turns, *self._inbox()))

    def _size(self, turns: Sequence[Turn]) -> int:
        return sum(turn.shown(self._basis).tokens for turn in turns)

    async def _shorten(self, budget: int, window: int) -> None:
        thread = self._thread
        old, kept = self._split(budget)
        if not old:
            return
        # The owner's words must not fade along with a page that was summarised beside them.
        lasting = [turn for turn in old if not turn.fades]
        parts = [part for part in (old if lasting != old else [], lasting) if part]
        try:
            notes = [await self._summarise(part, budget) for part in parts]
        except ModelError as error:
            self._tell(f"The earlier conversation could not be summarised, so nothing was dropped. {error}")
            if self._tokens() > window:
                raise
            return
        runs = {thread.run, *(turn.run for turn in (*kept, *thread.inbox))}
        since = min(runs & thread.runs.keys(), key=thread.runs.__getitem__)
        through = max(turn.clock for turn in old)
        with self._journal.db.transaction(durable=False):
            for part, text in zip(parts, notes, strict=True):
                self._record(
                    Summarised(text=text, through=through, since=since), _labels(part), _events(part)
                )
        thread.catch_up()

    async def _summarise(self, turns: Sequence[Turn], budget: int) -> str:
        thread = self._thread
        like = Request(
            "",
            (),
            model=thread.charter.model,
            labels=_labels(turns),
            conversation=thread.conversation,
            run=thread.run,
        )
        return await summarise(self._model, turns, budget, like)

    def _split(self, budget: int) -> tuple[list[Turn], list[Turn]]:
        """The turns to summarise and those to keep. The model has yet to see the latest results."""
        thread, turns = self._thread, self._thread.turns
        room = min(budget * KEPT_SHARE, (budget - self._fixed_tokens) / 2) - self._size(self._inbox())
        cut = len(turns)
        while cut and (room := room - turns[cut - 1].shown(self._basis).tokens) >= 0:
            cut -= 1
        if (
            cut == len(turns)
            and thread.reply
            and thread.reply.message.calls
            and self._size(turns[-1:]) < budget / 2
        ):
            cut -= 1
        through = max((turn.clock for turn in turns[:cut]), default=0)
        if cut < len(turns) and turns[cut].clock == through:  # a message and its reply go together
            through -= 1
        old = [turn for turn in turns if turn.clock <= through]
        gain = any(
            turn.message.role == "assistant" or (turn.typed and turn.run != thread.run) for turn in old
        )
        return (old if gain else []), [turn for turn in turns if turn.clock > through]

    def _tell(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self._record(Notice(text=text), durable=False)


def _alike(stored: PromptSet, new: PromptSet) -> bool:
    """Cues are not stored."""
    return stored is new or stored.model_dump() == new.model_dump()


def _labels(turns: Sequence[Turn]) -> Labels:
    return NO_LABELS.union(*(turn.labels for turn in turns))


def _events(turns: Sequence[Turn]) -> list[str]:
    return [event for turn in turns for event in (turn.event, *turn.sources)]
