"""Feishu under the contract. Cards have the buttons, and a uuid makes a second try safe for an hour."""

import contextlib
import hashlib
import json
import re
from collections.abc import Mapping

from gillie.channels import contract
from gillie.channels.contract import Account, Address, Attachment, Batch, Field, File, Part, Refused
from gillie.channels.feishu import contents
from gillie.channels.feishu.client import Client, path
from gillie.channels.feishu.listening import Listener, first_cursor
from gillie.channels.feishu.reading import Reader
from gillie.core.errors import GillieError
from gillie.core.records import Json

_PICTURES = ("image/jpeg", "image/png", "image/gif", "image/webp")


class Feishu(contract.Adapter):
    title = "Feishu"
    form = (
        Field("app", "App ID", "Of a custom app with a bot, from the developer console."),
        Field("secret", "App Secret", "It stands beside the App ID.", secret=True),
        Field("server", "Server", "For Lark, https://open.larksuite.com.", default="https://open.feishu.cn"),
    )
    traits = contract.Traits(
        longest=20_000,  # bytes of the request, which may have 30 KB with its buttons
        markup=True,
        buttons=True,
        groups=True,
        files=True,
        approves=True,
        idempotent=True,
    )

    def __init__(self, values: Mapping[str, str], identity: str = "") -> None:
        super().__init__(values, identity)
        if not re.fullmatch(r"cli_[0-9A-Za-z]{1,60}", values["app"]):
            raise GillieError("That is no App ID: copy the one that begins with cli_ from the console.")
        self._client = Client(values["server"], values["app"], values.get("secret", ""))
        self._reader = Reader(self._client)
        self._listener = Listener(self._client, self._reader)

    async def check(self) -> Account:
        """It does not connect, since a second connection would take some of the daemon's events."""
        now = await self._client.sign_in()
        await self._reader.introduce()
        await self._client.endpoint()
        return Account(self._client.app, first_cursor(now))

    async def poll(self, cursor: str, seconds: float) -> Batch:
        return await self._listener.poll(cursor or first_cursor(0), seconds)

    async def send(self, to: Address, part: Part) -> str:
        body = await self._upload(part.file) if part.file else contents.of_part(part, to.chat)
        body["uuid"] = hashlib.sha256(part.key.encode()).hexdigest()[:40]
        if to.reply_to and not to.person:
            with contextlib.suppress(Refused):  # what it answers was recalled
                return await self._post(path("messages", to.reply_to, "reply"), body)
        try:
            return await self._post(
                f"{path('messages')}?receive_id_type=chat_id", body | {"receive_id": to.chat}
            )
        except Refused as error:
            raise (contract.MarkupRefused(str(error)) if part.markup else error) from None

    def measure(self, text: str, markup: bool) -> int:
        """The content is JSON within JSON, so a quotation mark takes four bytes."""
        return len(json.dumps(contents.of_part(Part("", text, markup), ""), ensure_ascii=False).encode())

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        return await self._client.download(attachment.ref, limit)

    async def leave(self, chat: str) -> None:
        where = f"{path('chats', chat, 'members')}?member_id_type=app_id"
        await self._client.call("DELETE", where, json={"id_list": [self._client.app]})

    async def close(self) -> None:
        await self._listener.close()
        await self._client.close()

    async def _post(self, where: str, body: Json) -> str:
        return str((await self._client.call("POST", where, json=body))["message_id"])

    async def _upload(self, file: File) -> Json:
        """Nobody sees a file before a message names it, so an unknown outcome is as good as none."""

        async def as_a(kind: str, **values: str) -> Json:
            content = {kind: (file.name, file.data, file.media_type)}
            stored = await self._client.call("POST", path(f"{kind}s"), data=values, files=content)
            return contents.body(kind, {f"{kind}_key": stored[f"{kind}_key"]})

        try:
            if file.media_type in _PICTURES:
                with contextlib.suppress(Refused):  # too large for a picture
                    return await as_a("image", image_type="message")
            return await as_a("file", file_type="stream", file_name=file.name)
        except contract.Unknown as error:
            raise contract.NotSent(str(error)) from None
