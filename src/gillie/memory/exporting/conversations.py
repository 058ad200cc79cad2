"""Conversations and work as Markdown pages. Nothing that was said can pass for a page's own markup."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from gillie.core.events import (
    Briefed,
    Event,
    ModelReplied,
    Notice,
    OwnerMessage,
    Receipt,
    RunEnded,
    Told,
    Woken,
)
from gillie.core.values import lazy_pattern
from gillie.core.work import Listed
from gillie.memory.events import MessageImported

LONGEST_NAME = 50  # characters, which have up to four bytes each

_WINDOWS_DEVICES = lazy_pattern(r"con|prn|aux|nul|(com|lpt).", re.IGNORECASE)


class Pages:
    def __init__(self, zone: ZoneInfo, agent: str, hide: Callable[[str], str]) -> None:
        self._zone, self._agent, self._hide = zone, agent, hide
        self._taken: dict[str, int] = {}

    def file_name(self, title: str, first: Event) -> str:
        """One that every system accepts, and that no other page has, in any case of its letters."""
        letters = unicodedata.normalize("NFC", self._hide(title))
        spaced = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in letters)
        stem = "-".join(spaced.split())[:LONGEST_NAME] or "untitled"
        stem += "-" * bool(_WINDOWS_DEVICES.fullmatch(stem))
        if isinstance(first.payload, MessageImported):
            stem = f"imported/{self._when(first.payload.time)[:10]}-{stem}"
        count = self._taken[stem.casefold()] = self._taken.get(stem.casefold(), 0) + 1
        return f"conversations/{stem}{f'_{count}' * (count > 1)}.md"

    def page(self, title: str, events: Iterable[Event]) -> Iterator[str]:
        yield f"# {self._plain(title)}\n"
        for event in events:
            match event.payload:
                case OwnerMessage(text=text, attachments=attachments, quoted=quoted):
                    yield self._said("You", event.time, text)
                    if quoted:
                        yield self._said("Quoted or forwarded", event.time, quoted)
                    yield from (self._aside(f"Attached: {path}") for path in attachments)
                case ModelReplied(message=message) if message.text.strip():
                    yield self._said(self._agent, event.time, message.text)
                case MessageImported(speaker=speaker, time=time, text=text):
                    yield self._said(speaker or "Someone", time, text)
                case Told(title=title, text=text):
                    yield self._said(self._agent, event.time, f"{title}\n{text}".strip())
                case Briefed(text=text):
                    yield self._said("Brief", event.time, text)
                case Woken(text=text):
                    yield self._aside(text)
                case Receipt(tool=tool, outcome=outcome, summary=summary):
                    yield self._aside(f"Tool {tool}, {outcome}: {summary}")
                case Notice(text=text) | RunEnded(reason=text) if text:
                    yield self._aside(f"Notice: {text}")

    def listing(self, title: str, entries: Iterable[Listed]) -> Iterator[str]:
        yield f"# {title}\n"
        for entry in entries:
            yield f"\n## {self._plain(entry.title)}\n\n"
            yield from (f"- {self._plain(detail)}\n" for detail in entry.details)
            yield self._quoted(entry.text) if entry.text else ""

    def _said(self, who: str, time: float, text: str) -> str:
        return f"\n## {self._plain(who)}, {self._when(time)}\n{self._quoted(text)}"

    def _quoted(self, text: str) -> str:
        text = self._hide(text)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"\n{fence}text\n{text}\n{fence}\n"

    def _aside(self, text: str) -> str:
        return f"\n> {self._plain(text)}\n"

    def _plain(self, text: str) -> str:
        return re.sub(r"[\\`*\[\]<>&#|~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(self._hide(text).split()))

    def _when(self, time: float) -> str:
        return datetime.fromtimestamp(time, self._zone).isoformat(" ", "minutes")
