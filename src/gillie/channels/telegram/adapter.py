"""Telegram under the contract. It has no key against doubles, so a doubtful send is not repeated."""

import asyncio
import contextlib
import time
from collections.abc import Mapping

from gillie.channels import contract
from gillie.channels.contract import Account, Address, Attachment, Batch, Field, File, Incoming, Part, Refused
from gillie.channels.telegram import updates
from gillie.channels.telegram.client import WEBHOOK, Client
from gillie.channels.telegram.markup import as_html, units
from gillie.core.records import Json

# Updates are kept for a day, and after a quiet week they are numbered anew from anywhere. An offset
# from before that would confirm those with lower numbers unread.
OFFSET_SECONDS = 2 * 86_400
SPINNER_SECONDS = 5

_SHOWN_AS = {"image/jpeg": "photo", "image/png": "photo", "audio/ogg": "voice"}
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


class Telegram(contract.Adapter):
    title = "Telegram"
    form = (
        Field("token", "Bot token", "Send /newbot to @BotFather in Telegram, which gives it.", secret=True),
        Field(
            "server", "Server", "Change it only for a server of your own.", default="https://api.telegram.org"
        ),
    )
    traits = contract.Traits(longest=4096, markup=True, buttons=True, groups=True, files=True, approves=True)

    def __init__(self, values: Mapping[str, str], identity: str = "") -> None:
        super().__init__(values, identity)
        self._client = Client(values["server"], values.get("token", ""))

    async def check(self) -> Account:
        """It takes no update, since signing in again must lose none. Older ones come before the code."""
        me = await self._client.call("getMe")
        if (await self._client.call("getWebhookInfo")).get("url"):
            raise contract.Conflict(WEBHOOK)
        return Account(f"@{me['username']}")

    async def poll(self, cursor: str, seconds: float) -> Batch:
        offset, _, taken = cursor.partition(" ")
        confirming = {"offset": int(offset)} if cursor and time.time() - int(taken) < OFFSET_SECONDS else {}
        found = await self._client.call(
            "getUpdates", timeout=int(seconds), allowed_updates=updates.WANTED, **confirming
        )
        messages: list[Incoming] = []
        for update in found:
            with contextlib.suppress(*_MALFORMED):
                messages += updates.read(update, updates.Bot(self._client.bot, self.identity))
        await self._end_spinners([each["callback_query"] for each in found if "callback_query" in each])
        return Batch(messages, f"{found[-1]['update_id'] + 1} {time.time():.0f}" if found else cursor)

    async def send(self, to: Address, part: Part) -> str:
        if part.file:
            return await self._send_file(to.chat, part.file)
        # No preview, which would fetch a link that a model wrote.
        values: Json = {
            "chat_id": int(to.chat),
            "text": part.text,
            "link_preview_options": {"is_disabled": True},
        }
        if part.markup:
            values |= {"text": as_html(part.text), "parse_mode": "HTML"}
        if part.buttons:
            rows = [[{"text": each.label, "callback_data": each.value}] for each in part.buttons]
            values["reply_markup"] = {"inline_keyboard": rows}
        if not to.person and (answered := to.reply_to.partition(" ")[0]).isdigit():
            values["reply_parameters"] = {"message_id": int(answered), "allow_sending_without_reply": True}
        try:
            return str((await self._client.call("sendMessage", **values))["message_id"])
        except Refused as error:  # it has many words for markup that it dislikes
            raise (contract.MarkupRefused(str(error)) if part.markup else error) from None

    def measure(self, text: str, markup: bool) -> int:
        """With its tags, which Telegram does not count, so that a part has few enough of them too."""
        return units(as_html(text) if markup else text)

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        return await self._client.download(attachment.ref, limit)

    async def leave(self, chat: str) -> None:
        await self._client.call("leaveChat", chat_id=int(chat))

    async def close(self) -> None:
        await self._client.close()

    async def _send_file(self, chat: str, file: File) -> str:
        async def as_a(kind: str) -> str:
            content = {kind: (file.name, file.data, file.media_type)}
            sent = await self._client.upload(f"send{kind.title()}", {"chat_id": chat}, content)
            return str(sent["message_id"])

        if kind := _SHOWN_AS.get(file.media_type):
            with contextlib.suppress(Refused):  # too large or too narrow for a photo
                return await as_a(kind)
        return await as_a("document")

    async def _end_spinners(self, presses: list[Json]) -> None:
        """The app shows one on a button until it is answered. The press counts without that."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(SPINNER_SECONDS):
                for each in presses:
                    with contextlib.suppress(contract.ChannelError):
                        await self._client.call("answerCallbackQuery", callback_query_id=each.get("id"))
