"""Telegram's updates as the contract's messages."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from gillie.channels.contract import Attachment, Incoming
from gillie.core.records import Json

WANTED = ("message", "edited_message", "callback_query", "my_chat_member")

_OUTSIDE = ("left", "kicked")
_QUOTES = ("blockquote", "expandable_blockquote")
_UNREAD = {
    "poll",
    "dice",
    "story",
    "game",
    "checklist",
    "paid_media",
    "rich_message",
}  # sent by a person, who expects an answer
_FILES: dict[str, tuple[Literal["picture", "file", "voice"], str, str]] = {
    "photo": ("picture", "photo.jpg", "image/jpeg"),
    "voice": ("voice", "voice.ogg", "audio/ogg"),
    "document": ("file", "file", ""),  # an animation is one too
    "audio": ("file", "audio.mp3", ""),
    "video": ("file", "video.mp4", ""),
    "video_note": ("file", "video.mp4", "video/mp4"),
}


class Bot(NamedTuple):
    id: int
    name: str  # with its @


def read(update: Json, me: Bot) -> Iterator[Incoming]:
    if press := update.get("callback_query"):
        blank = _blank(f"press {press['id']}", press["message"]["chat"], press["from"])
        yield replace(blank, kind="press", text=str(press["data"]))
    elif change := update.get("my_chat_member"):
        yield from _membership(change)
    elif (sent := update.get("message")) and "migrate_to_chat_id" in sent:  # a supergroup has a new id
        old, new = _blank("", sent["chat"], sent["from"]), str(sent["migrate_to_chat_id"])
        yield from (replace(old, kind="left"), replace(old, kind="invitation", chat=new))
    elif sent:
        yield from _message(sent, me)
    elif (edited := update.get("edited_message")) and edited.keys() & {"text", "caption"}:
        for each in _message(edited, me):  # marked, so that no edit is a control word
            yield replace(each, text=f"(corrected) {each.text}", attachments=())


def _blank(name: str, chat: Json, sender: Json) -> Incoming:
    return Incoming(
        name,
        str(chat["id"]),
        str(sender["id"]),
        private=chat["type"] == "private",
        sender_name=_name(sender),
        chat_name=str(chat.get("title", "")),
    )


def _name(who: Json) -> str:
    return " ".join(str(who[each]) for each in ("title", "first_name", "last_name") if each in who)


def _membership(change: Json) -> Iterator[Incoming]:
    was, now = (
        change[each]["status"] not in _OUTSIDE and change[each].get("is_member", True)
        for each in ("old_chat_member", "new_chat_member")
    )
    if was != now and change["chat"]["type"] in ("group", "supergroup"):
        yield replace(_blank("", change["chat"], change["from"]), kind="invitation" if now else "left")


def _message(sent: Json, me: Bot) -> Iterator[Incoming]:
    sender = sent.get("sender_chat") or sent["from"]
    blank, (text, quoted) = _blank(_id(sent), sent["chat"], sender), _words(sent, me)
    # What an inline bot wrote only goes out in the sender's name.
    if forwarded := bool(sent.keys() & {"forward_origin", "via_bot"}):
        text, quoted = "", _joined(quoted, text)
    answered = sent.get("reply_to_message") or {}
    mine = answered.get("from", {}).get("id") == me.id
    if not mine:
        part = sent.get("quote", {}).get("text")
        quoted = _joined(part or answered.get("text") or answered.get("caption", ""), quoted)
    attachments = tuple(_attachments(sent))
    if not sender.get("is_bot") and (text or quoted or attachments or sent.keys() & _UNREAD):
        yield replace(
            blank,
            text=text,
            quoted=quoted,
            forwarded=forwarded,
            attachments=attachments,
            reply_to=str(answered["message_id"]) if mine else "",
            addressed=not forwarded and _names(sent, me),
            time=float(sent["date"]),
        )


def _id(sent: Json) -> str:
    """A reaction can come as an edit, which is then the same message. The sum is too short to tell words."""
    return f"{sent['message_id']} {zlib.crc32(_text(sent)[0]) & 0xFFFF:04x}"


def _words(sent: Json, me: Bot) -> tuple[str, str]:
    """The sender's own, and others'."""
    if place := sent.get("location"):
        venue = sent.get("venue", {})
        where = f"geo:{place['latitude']},{place['longitude']}"
        return where, _joined(venue.get("title", ""), venue.get("address", ""))
    if contact := sent.get("contact"):
        return "", f"{_name(contact)} {contact['phone_number']}"
    if sticker := sent.get("sticker"):
        return str(sticker.get("emoji", "[sticker]")), ""
    if rich := sent.get("rich_message"):  # as bots write them
        return "", _rich(rich)
    own, quoted = _apart(*_text(sent))
    return re.sub(rf"^(/\w+){re.escape(me.name)}\b", r"\1", own, flags=re.IGNORECASE), quoted


def _rich(value: object, worded: bool = False) -> str:
    """Blocks and their pieces nest, and all have their words under `text`."""
    if isinstance(value, dict):
        return _joined(*(_rich(each, name == "text") for name, each in value.items()))
    if isinstance(value, list):
        pieces = [_rich(each, worded) for each in value]
        return "".join(pieces) if worded else _joined(*pieces)
    return value if worded and isinstance(value, str) else ""


def _text(sent: Json) -> tuple[bytes, list[Json]]:
    """In UTF-16, by whose units its entities are placed."""
    text = str(sent.get("text") or sent.get("caption", ""))
    return text.encode("utf-16-le", "surrogatepass"), sent.get("entities") or sent.get("caption_entities", [])


def _cut(text: bytes, start: int, end: int) -> str:
    return text[2 * start : 2 * end].decode("utf-16-le", "replace")


def _apart(text: bytes, entities: list[Json]) -> tuple[str, str]:
    links = [(each["offset"] + each["length"], each["url"]) for each in entities if "url" in each]

    def piece(start: int, end: int) -> str:
        hidden = "".join(f" ({url})" for at, url in links if start < at <= end)
        return _cut(text, start, end).strip() + hidden

    own, quoted, at = [], [], 0
    for start, length in sorted((e["offset"], e["length"]) for e in entities if e["type"] in _QUOTES):
        own.append(piece(at, start))
        quoted.append(piece(start, at := start + length))
    return _joined(*own, piece(at, len(text))), _joined(*quoted)


def _names(sent: Json, me: Bot) -> bool:
    text, entities = _text(sent)
    named = (
        _cut(text, each["offset"], each["offset"] + each["length"]).lower()
        for each in entities
        if each["type"] in ("mention", "bot_command")
    )
    by_id = any(each.get("user", {}).get("id") == me.id for each in entities)
    return by_id or any(each.endswith(me.name.lower()) for each in named)


def _attachments(sent: Json) -> Iterator[Attachment]:
    for field, (kind, name, media_type) in _FILES.items():
        if file := sent.get(field):
            file = max(file, key=lambda size: size["width"]) if field == "photo" else file
            name, media_type = file.get("file_name", name), file.get("mime_type", media_type)
            yield Attachment(kind, name, file["file_id"], media_type, file.get("file_size", 0))


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
