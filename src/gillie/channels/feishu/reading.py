"""Feishu's events, and a chat's history, as the contract's messages."""

import contextlib
import json
from dataclasses import replace

from gillie.channels.contract import ChannelError, Incoming, Refused
from gillie.channels.feishu import contents
from gillie.channels.feishu.client import Client, path
from gillie.core.records import Json

PAGE = 50
MOST_PAGES = 100  # of one chat's messages that came while nobody listened

_LEFT = ("im.chat.member.bot.deleted_v1", "im.chat.disbanded_v1")
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, RecursionError, StopIteration)


class Reader:
    def __init__(self, client: Client) -> None:
        self._client, self._me = client, ""

    async def introduce(self) -> None:
        """A mention names the bot by another id than the app's."""
        if not self._me:
            bot = (await self._client.call("GET", "/open-apis/bot/v3/info")).get("bot") or {}
            if not bot.get("open_id"):
                raise Refused("The app is no bot: add that feature, and publish a new version.")
            self._me = str(bot["open_id"])

    async def event(self, payload: bytes) -> Incoming | None:
        with contextlib.suppress(*_MALFORMED):
            told = json.loads(payload)
            kind, name, event = told["header"]["event_type"], str(told["header"]["event_id"]), told["event"]
            if kind == "im.message.receive_v1":
                return await self._message(_as_listed(event), event["message"]["chat_type"] == "p2p")
            if kind == "card.action.trigger":
                value, chat = event["action"]["value"], event["context"]["open_chat_id"]
                press = Incoming(name, chat, event["operator"]["open_id"], "press", text=str(value["press"]))
                return press if value["chat"] == chat else None  # a copy of the card is in a chat unknown
            if kind == "im.chat.member.bot.added_v1":
                inviter, title = (event.get("operator_id") or {}).get("open_id", ""), event.get("name", "")
                return Incoming(name, event["chat_id"], inviter, "invitation", False, chat_name=title)
            if kind in _LEFT:
                return Incoming(name, event["chat_id"], "", "left", False)
        return None

    async def missed(self, chat: str, after: float) -> list[Incoming]:
        """In a private chat."""
        query = {
            "container_id_type": "chat",
            "container_id": chat,
            "start_time": int(after),
            "page_size": PAGE,
        }
        found: list[Incoming] = []
        for _ in range(MOST_PAGES):
            page = await self._client.call("GET", path("messages"), params=query)
            for item in page.get("items") or ():
                with contextlib.suppress(*_MALFORMED):
                    if int(item["create_time"]) / 1000 > after and (one := await self._message(item, True)):
                        found.append(one)
            if not page.get("has_more"):
                break
            query["page_token"] = page["page_token"]
        return found

    async def _message(self, item: Json, private: bool) -> Incoming | None:
        if item["sender"]["sender_type"] != "user" or item.get("deleted") or item["msg_type"] == "system":
            return None
        message = Incoming(
            item["message_id"],
            item["chat_id"],
            item["sender"]["id"],
            private=private,
            reply_to=item.get("parent_id") or "",
            addressed=any(each["id"] == self._me for each in item.get("mentions") or ()),
            time=int(item["create_time"]) / 1000,
        )
        if item["msg_type"] == "merge_forward":
            return await self._forwarded(message)
        text, quoted, attachments = _read(item)
        if private and message.reply_to:
            quoted = "\n".join(filter(None, (await self._answered(message.reply_to), quoted)))
        return replace(message, text=text, quoted=quoted, attachments=attachments)

    async def _forwarded(self, message: Incoming) -> Incoming:
        if not message.private:
            return replace(message, quoted="[forwarded messages]", forwarded=True)
        try:
            words = _words([each for each in await self._items(message.id) if each.get("upper_message_id")])
        except ChannelError as error:
            return replace(message, kind="unreadable", text=f"What you forwarded cannot be read. {error}")
        return replace(message, quoted=words, forwarded=True)

    async def _answered(self, parent: str) -> str:
        """Its words, unless they are Gillie's, which the hub knows. The reply counts without them."""
        try:
            return _words(
                [each for each in await self._items(parent) if each["sender"]["id"] != self._client.app]
            )
        except ChannelError:
            return "[a message that could not be read]"

    async def _items(self, message: str) -> list[Json]:
        return list((await self._client.call("GET", path("messages", message))).get("items") or ())


def _as_listed(event: Json) -> Json:
    """An event has a message in another shape than the history."""
    message: Json = event["message"]
    return message | {
        "msg_type": message["message_type"],
        "body": {"content": message["content"]},
        "sender": {
            "id": event["sender"]["sender_id"]["open_id"],
            "sender_type": event["sender"]["sender_type"],
        },
        "mentions": [each | {"id": each["id"].get("open_id")} for each in message.get("mentions") or ()],
    }


def _read(item: Json) -> contents.Read:
    """Nothing, for a shape that is new, so that the owner is told that it was not read."""
    try:
        names = {each["key"]: f"@{each['name']}" for each in item.get("mentions") or ()}
        return contents.read(item["message_id"], item["msg_type"], item["body"]["content"], names)
    except _MALFORMED:
        return contents.Read()


def _words(items: list[Json]) -> str:
    """Feishu hands over no file from within a forwarded bundle, so files are only named."""
    lines: list[str] = []
    for text, quoted, attachments in map(_read, items):
        lines += (quoted, text, *(f"[{each.kind} {each.name}]" for each in attachments))
    return "\n".join(filter(None, lines))
