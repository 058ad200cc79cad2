"""Checks a proposed call against what was said and done, before the gate ever sees it."""

import re
from collections.abc import Iterable

from gillie.core.messages import ToolCall, ToolSpec
from gillie.core.values import lazy_pattern
from gillie.models.constrained.examples import Example
from gillie.models.constrained.heard import Heard, words
from gillie.models.constrained.names import places, takes_a_place, unused
from gillie.text.terms import STOP_WORDS

_LOOKED = lazy_pattern(
    r"I(?:['’]ve| have)? (?:listed|read|checked|looked|searched|found|opened|fetched|showed|shown)\b"
    r"|Here (?:is|are)\b"
)
_MOST_SHOWN = 1_000  # characters of a result


class Review:
    def __init__(self, heard: Heard, examples: Iterable[Example]) -> None:
        self._heard, self._shown = heard, list(examples)
        self._examples = {
            str(value)
            for each in self._shown
            for _, arguments, _ in each.steps
            for value in arguments.values()
        }

    @property
    def unfinished(self) -> bool:
        return bool(unused(self._heard.request, self._heard.calls))

    def must_act(self, tools: Iterable[ToolSpec]) -> bool:
        """Whatever it said now about a file or page that it has never touched would be made up."""
        unseen = [name for name in unused(self._heard.request, self._heard.ever) if "@" not in name]
        return bool(unseen) and not self._heard.made and any(map(takes_a_place, tools))

    def copied(self, reply: str) -> Example | None:
        """The example whose made-up facts this reply passes off as true."""
        for example in self._shown:
            told = words(" ".join(result for *_, result in example.steps)) & words(example.reply)
            facts = told - self._heard.words - STOP_WORDS
            if len(facts) > 1 and facts <= words(reply):
                return example
        return None

    def withheld(self, reply: str) -> str:
        """What a look found, if the reply only says that it looked: "I listed your files"."""
        heard = self._heard
        if not heard.made or heard.wish.changes - {"shell"} or not _LOOKED.match(reply):
            return ""
        result = heard.made[-1][1]
        found = re.sub(r"(?m)^\[.*\]$", "", result.text).strip()
        news = words(found) - heard.said - words(" ".join(STOP_WORDS))
        return (
            found if not result.failed and len(found) <= _MOST_SHOWN and news.isdisjoint(words(reply)) else ""
        )

    def objection(self, call: ToolCall) -> str:
        """Why the call should not be made, in words for the model, or nothing."""
        heard = self._heard
        if any((call.name, call.arguments) == (each.name, each.arguments) for each in heard.calls):
            return "That call was made already."
        asked = words(str(call.arguments.get("question", ""))) if call.name == "ask_owner" else set()
        if asked and asked == words(heard.typed):
            return "That is the owner's own question. Answer it."
        if call.name == "remember" and not heard.was_told(str(call.arguments.get("text", ""))):
            return "The owner did not say that. If something is missing, ask."
        for key, value in call.arguments.items():
            suspect = key in places(call) or (isinstance(value, str) and value in self._examples)
            if suspect and not heard.has(value):
                return f"The owner did not mention {value}. If something is missing, ask."
        return ""
