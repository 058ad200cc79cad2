"""What has been said and done in a conversation, to hold a proposed call against."""

import re
from collections.abc import Sequence

from gillie import times
from gillie.core.messages import Message, ToolCall
from gillie.models.constrained import remembering, wishes
from gillie.models.constrained.names import names
from gillie.models.constrained.prompt import steps
from gillie.text.terms import STOP_WORDS

_GROUNDED = 0.75  # of a fact's words


class Heard:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.made: list[tuple[ToolCall, Message]] = []  # since the owner last spoke, each with its result
        self.ever: list[ToolCall] = []
        self.request = self.typed = ""  # the last one, with and without its note
        self.earlier = ""  # what the owner typed before, if it may still be open
        known, still_open = [], False
        for call, message in steps(messages):
            if call:
                self.made.append((call, message))
                self.ever.append(call)
                still_open = call.name == "ask_owner"
            elif message.role == "assistant":
                still_open = not self.made or message.text.endswith(("?", "？"))
            elif message.text or names(message.note):
                self.earlier = self.typed * still_open
                self.made, self.request, self.typed = [], message.content, message.text
            known.append(remembering.simplified(message).content)
        self.wish = wishes.read(self.typed)
        self.known = "\n".join(known)
        self.words = words(self.known)
        self.said = words("\n".join(each.text for each in messages if each.role == "user"))
        self.names_a_time = any(times.find(each.text) for each in messages[-6:] if each.role == "user")

    @property
    def calls(self) -> list[ToolCall]:
        return [call for call, _ in self.made]

    def has(self, value: str) -> bool:
        """Whether it was said, or is made of words that were."""
        bare = re.sub(r"^https?://(www\.)?|\.[a-z0-9]{1,5}$", "", value, flags=re.IGNORECASE)
        return value.casefold() in self.known.casefold() or words(bare) <= self.words

    def was_told(self, fact: str) -> bool:
        """By the owner just now, unless something has been read since. A number has to be theirs."""
        own, typed = words(fact) - _FILLING, words(self.typed)
        numbers = {word for word in own if word.isdigit()}
        return bool(self.made) or (numbers <= typed and len(own & typed) >= _GROUNDED * len(own))


def words(text: str) -> set[str]:
    """Without their plural endings. In Chinese, each character counts as one."""
    found = re.findall(r"[\u3400-\u9fff]|\d+|[^\W\d_\u3400-\u9fff]+", text.casefold())
    return {word.removesuffix("s") for word in found}


_FILLING = words(" ".join(STOP_WORDS)) | {"owner"}
