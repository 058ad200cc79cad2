"""`search_messages` and `read_chat`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gillie.core.actions import Action, Risk
from gillie.core.errors import NotFound
from gillie.core.handles import Context
from gillie.core.tools import Result, Tool, tool
from gillie.core.words import brief

if TYPE_CHECKING:
    from gillie.sources.contract import Source
    from gillie.sources.messages.reading import Message
    from gillie.sources.service import Sources

MOST_FOUND = 15
MOST_READ = 30

_CUES = (
    r"\bwhats ?app|\btelegram\b|\b(?:group|family|my|our|the|in)(?: \w+)? chats?\b|\b(?:in|the) \S+ group\b"
    r"|\bchat with\b|['’]s (?:message|text)\b|\b(?:messaged|texted)\b|\b(?:my|any|new|chat|the) (?:messages?"
    r"|texts)\b|\b(?:message|text) me\b|\bwhat did (?!I\b|you\b)\w+ say\b|聊天记录|群里|群聊|电报"
    r"|发.{0,4}消息"
)
_ROLES = {
    "to me": "to the owner",
    "from me": "the owner",
    "visible": "to the group",
    "unknown": "addressee unknown",
}


def tools(sources: Callable[[], "Sources"]) -> list[Tool]:
    @tool(
        lambda context, **_: Action(summary="Search the exported chats", risk=Risk.READ),
        group="messages",
        cues=_CUES,
    )
    async def search_messages(
        context: Context, query: str = "", when: str = "", to_me: bool = False
    ) -> Result:
        """Search the owner's WhatsApp and Telegram chats. query: a name or a word, or nothing for the newest.
        when: such as "last week". to_me: only what was said to the owner."""
        from gillie.sources import searching
        from gillie.sources.messages import reading

        period = searching.period(sources(), when)
        exports = await sources().freshen("messages")
        role: reading.Role | None = "to me" if to_me else None
        found = reading.search(sources(), query, role=role, period=period, limit=MOST_FOUND + 1)
        lines = _lines(sources(), found[:MOST_FOUND], query, 200)
        return _answer(sources(), exports, lines + ["[There are older ones.]"] * (len(found) > MOST_FOUND))

    @tool(
        lambda context, **_: Action(summary="Read an exported chat", risk=Risk.READ),
        group="messages",
        cues=r"\bmessage-\w{8}\b",
    )
    async def read_chat(context: Context, chat: str, when: str = "") -> Result:
        """Read a WhatsApp or Telegram chat. chat: its name, or the id of a message to read around."""
        from gillie.sources import searching
        from gillie.sources.messages import reading

        period = searching.period(sources(), when)
        exports = await sources().freshen("messages")
        try:
            if searching.keys_of("message", chat):
                found, earlier = reading.around(sources(), chat), False
            else:
                found = reading.search(sources(), chat=chat, period=period, limit=MOST_READ + 1)
                found, earlier = found[:MOST_READ][::-1], len(found) > MOST_READ
        except NotFound as error:  # it lists chats, which others name, so it needs an answer's labels
            return replace(_answer(sources(), exports, [str(error)]), failed=True)
        lines = _lines(sources(), found, "", 2000, whole=chat.strip().lower())
        return _answer(sources(), exports, ["[There are earlier ones.]"] * earlier + lines)

    return [search_messages, read_chat]


def _lines(
    sources: "Sources", found: Sequence["Message"], query: str, width: int, whole: str = ""
) -> list[str]:
    """One line each, so that no text can pass for another message."""
    from gillie.sources.searching import excerpt, shown

    return [
        f"{each.id} {shown(sources, each.made)} [{brief(each.chat, 40)}] {brief(each.sender, 40)} "
        f"({_ROLES[each.role]}): {excerpt(each.text, query, len(each.text) if each.id == whole else width)}"
        for each in found
    ]


def _answer(sources: "Sources", exports: Sequence["Source"], lines: Sequence[str]) -> Result:
    from gillie.sources.messages.reading import doubt
    from gillie.sources.searching import shown

    made = ", ".join(f"{each.name} {shown(sources, sources.status(each).as_of)}" for each in exports)
    notes = [f"Anything said after the export is not here: {made}.", doubt(sources)]
    text = "\n".join(lines) or "No message matches."
    return sources.answer(exports, f"{text}\n[{' '.join(notes).strip()}]")
