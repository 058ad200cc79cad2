"""Tells a model's answer from the thinking and the calls that it wrote into the same text."""

from gillie.core.messages import Delta, OnDelta
from gillie.core.values import lazy_pattern
from gillie.models.written import may_be_a_call

_OPEN, _CLOSE = "<think>", "</think>"
# In a sentence about the tag, it is quoted, or has words on both sides.
_CLOSING = lazy_pattern(r"(?<![`'\"“‘])</think>(?![`'\"”’,.;:)]| [a-z])|(?<=[.!?。\n])</think>")


def split_thinking(text: str, cut_off: bool) -> tuple[str, str]:
    """The thinking and the answer in a whole reply."""
    opened = text.lstrip().startswith(_OPEN)
    rest = text.lstrip().removeprefix(_OPEN) if opened else text
    if _CLOSE not in rest:
        mentioned = not opened or (rest.startswith(" ") and not cut_off)
        return ("", text) if mentioned else (rest.strip(), "")
    if opened and not rest.startswith(" "):
        thinking, _, answer = rest.partition(_CLOSE)
        return thinking.strip(), answer.lstrip()
    closing = _CLOSING.search(rest)
    thinking = rest[: closing.start()] if closing else ""
    if not closing or _OPEN in thinking or thinking.count("```") % 2:
        return "", text
    return thinking.strip(), rest[closing.end() :].lstrip()


def mend(text: str) -> str:
    """Join the halves of a character that came in two pieces, and replace a half that stayed alone."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Speech:
    """Shows text as it comes, and holds back a start that may turn out not to be the answer."""

    def __init__(self, on_delta: OnDelta, hold_calls: bool) -> None:
        self._on_delta = on_delta
        self._hold_calls = hold_calls
        self._held = ""
        self._thinking = False
        self._shown: list[str] = []
        self._thought = False

    def think(self, text: str) -> None:
        self._thought = True
        self._on_delta(Delta("reasoning", mend(text)))

    def say(self, text: str) -> None:
        if self._shown:
            return self._show(text)
        self._held += text
        if not self._thinking and self._held.lstrip().startswith(_OPEN):
            self._thinking, self._held = True, self._held.lstrip().removeprefix(_OPEN)
        if self._thinking:
            self._go_on_thinking()
        start = self._held.lstrip()
        if not (self._thinking or _OPEN.startswith(start) or (self._hold_calls and may_be_a_call(start))):
            self._show(start)
        return None

    def settle(self, answer: str) -> None:
        """Make what was shown add up to the answer."""
        shown = "".join(self._shown)
        if not answer.startswith(shown):
            self.take_back()
            shown = ""
        if answer != shown:
            self._show(answer[len(shown) :])

    def take_back(self) -> None:
        if self._shown or self._thought:
            self._shown, self._thought = [], False
            self._on_delta(Delta("reset"))

    def _go_on_thinking(self) -> None:
        thinking, closed, self._held = self._held.partition(_CLOSE)
        if closed:
            self._thinking = False
        elif (start := thinking.rfind("<")) >= 0 and _CLOSE.startswith(thinking[start:]):
            thinking, self._held = thinking[:start], thinking[start:]
        if thinking:
            self.think(thinking)

    def _show(self, text: str) -> None:
        self._shown.append(mend(text))
        self._on_delta(Delta("text", self._shown[-1]))
