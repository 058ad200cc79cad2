"""The contents of Feishu's messages, both ways."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from gillie.channels.contract import Attachment, Part
from gillie.channels.feishu.client import path
from gillie.core.records import Json

_FILES: dict[str, tuple[Literal["picture", "file", "voice"], str, str]] = {
    "image": ("picture", "picture.jpg", ""),
    "img": ("picture", "picture.jpg", ""),
    "audio": ("voice", "voice.ogg", "audio/ogg"),
    "file": ("file", "file", ""),
    "media": ("file", "video.mp4", ""),
}
_WORDED = ("title", "summary", "name", "text", "content", "href")


class Read(NamedTuple):
    text: str = ""
    quoted: str = ""
    attachments: tuple[Attachment, ...] = ()


def of_part(part: Part, chat: str) -> Json:
    """Never of the type `text`, in which Feishu reads tags and links. A card has the buttons."""
    text = re.sub(r"(?i)<(?=at\b)", "<\u200b", part.text) if part.markup else part.text  # so nobody is pinged
    if not part.buttons:
        return body(
            "post", {"zh_cn": {"content": [[{"tag": "md" if part.markup else "text", "text": text}]]}}
        )
    words = {"tag": "markdown", "content": text} if part.markup else {"tag": "div", "text": _plain(text)}
    buttons = [
        {
            "tag": "button",
            "text": _plain(each.label),
            "behaviors": [{"type": "callback", "value": {"press": each.value, "chat": chat}}],
        }
        for each in part.buttons
    ]
    card = {"schema": "2.0", "config": {"enable_forward": False}, "body": {"elements": [words, *buttons]}}
    return body("interactive", card)


def body(kind: str, content: Json) -> Json:
    return {"msg_type": kind, "content": json.dumps(content, ensure_ascii=False)}


def read(message: str, kind: str, written: str, names: dict[str, str]) -> Read:
    """`names` are for the placeholders of mentions. It may raise what a wrong shape does."""
    content = json.loads(written)
    if kind in _FILES:
        return Read(attachments=(_attachment(message, kind, content),))
    if kind == "location":
        return Read(f"geo:{content['latitude']},{content['longitude']}", content.get("name", ""))
    if kind == "text":
        return Read(*_apart(content["text"], names))
    if kind != "post":  # a card, a task or an event, which others worded
        return Read(quoted="\n".join(filter(None, _strings(content))))
    post = content if "content" in content else next(iter(content.values()))  # or by language
    lines = [post.get("title") or "", *("".join(map(_element, line)) for line in post["content"])]
    files = (each for line in post["content"] for each in line if each["tag"] in _FILES)
    return Read(*_apart("\n".join(lines), names), tuple(_attachment(message, e["tag"], e) for e in files))


def _plain(text: str) -> Json:
    return {"tag": "plain_text", "content": text}


def _attachment(message: str, tag: str, content: Json) -> Attachment:
    kind, name, media_type = _FILES[tag]
    sort = "image" if kind == "picture" else "file"
    where = f"{path('messages', message, 'resources', content[f'{sort}_key'])}?type={sort}"
    return Attachment(kind, content.get("file_name") or name, where, media_type)


def _element(element: Json) -> str:
    if element["tag"] == "a":
        return f"{element.get('text', '')} ({element['href']})"
    return str(element["user_id"] if element["tag"] == "at" else element.get("text", ""))


def _apart(text: str, names: dict[str, str]) -> tuple[str, str]:
    lines = re.sub(r"@_user_\d+", lambda found: names.get(found[0], found[0]), text).split("\n")
    own = "\n".join(line for line in lines if not line.startswith(">"))
    return own.strip(), "\n".join(line[1:].strip() for line in lines if line.startswith(">"))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _strings(each)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from [each] if isinstance(each, str) and name in _WORDED else _strings(each)
