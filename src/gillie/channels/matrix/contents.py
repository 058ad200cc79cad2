"""Between the contents of Matrix events and the contract's messages."""

from dataclasses import replace
from functools import cache
from itertools import dropwhile
from typing import TYPE_CHECKING, Literal

from gillie.channels.contract import Attachment, File, Incoming, Part
from gillie.core.records import Json

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

BUTTONS = "gillie.buttons"  # in a message of Gillie's: what each reaction to it means
ENCRYPTED = (
    "This room is end-to-end encrypted, which Gillie cannot read. "
    "Make a new room with encryption switched off, and invite Gillie to that."
)

_FILES: dict[str, Literal["picture", "file"]] = {
    "m.image": "picture",
    "m.file": "file",
    "m.audio": "file",
    "m.video": "file",
}


def of_text(part: Part) -> Json:
    # Nobody is pinged, and clients that know the field fetch no preview of a link that a model wrote.
    content: Json = {"msgtype": "m.text", "body": part.text, "m.mentions": {}, "com.beeper.linkpreviews": []}
    if part.markup:
        content |= {"format": "org.matrix.custom.html", "formatted_body": _markdown().render(part.text)}
    if part.buttons:
        content[BUTTONS] = {bare(each.symbol): each.value for each in part.buttons}
    return content


def of_file(file: File, uri: str) -> Json:
    kind = file.media_type.partition("/")[0]
    return {
        "msgtype": f"m.{kind}" if kind in ("image", "audio", "video") else "m.file",
        "body": file.name,
        "url": uri,
        "info": {"mimetype": file.media_type, "size": len(file.data)},
    }


def bare(symbol: str) -> str:
    """Clients differ in whether an emoji has its variation selector."""
    return symbol.replace("\ufe0f", "")


def message(blank: Incoming, content: Json, me: str) -> Incoming | None:
    """Anyone can send any JSON, so this may raise what a wrong shape does."""
    relation, kind = content.get("m.relates_to") or {}, content.get("msgtype")
    if kind in (None, "m.notice"):  # redacted, or another bot's, which must get no answer
        return None
    if relation.get("rel_type") == "m.replace":  # marked, so that no edit is a control word
        text, quoted = _apart(str(content["m.new_content"]["body"]), "")
        return replace(blank, text=f"(corrected) {text}", quoted=quoted)
    body, name = str(content["body"]), str(content.get("filename") or content["body"])
    # In a thread, clients mark every message as a reply to the last one, which the sender did not choose.
    reply = {} if relation.get("is_falling_back") else relation.get("m.in_reply_to") or {}
    text, quoted = _apart("" if kind in _FILES and body == name else body, me if reply else "")
    mentions = tuple(map(str, (content.get("m.mentions") or {}).get("user_ids") or ()))
    return replace(
        blank,
        text=f"{text} {content.get('geo_uri')}" if kind == "m.location" else text,
        quoted=quoted,
        attachments=(_attachment(name, content),) if kind in _FILES else (),
        reply_to=str(reply.get("event_id", "")),
        mentions=mentions,
        addressed=me in mentions or me in text or f"/{me}" in str(content.get("formatted_body")),
    )


def _attachment(name: str, content: Json) -> Attachment:
    info = content.get("info") or {}
    kind = "voice" if "org.matrix.msc3245.voice" in content else _FILES[content["msgtype"]]
    size = info["size"] if isinstance(info.get("size"), int) else 0
    return Attachment(kind, name, str(content.get("url")), str(info.get("mimetype", "")), size)


def _apart(body: str, me: str) -> tuple[str, str]:
    """The sender's words and the quoted ones. Older clients begin a reply with a copy of what it answers."""
    lines = body.split("\n")
    if me and body.startswith(f"> <{me}>"):
        lines = list(dropwhile(lambda line: line.startswith(">"), lines))
    own = "\n".join(line for line in lines if not line.startswith(">"))
    return own.strip(), "\n".join(line[1:].strip() for line in lines if line.startswith(">"))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"html": False, "breaks": True}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable("image")
