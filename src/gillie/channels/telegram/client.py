"""Calls to the Bot API, with its errors as the contract's. Every address holds the token."""

import re
from typing import Any

from gillie.channels.contract import ChannelError, Conflict, NotSent, Refused, Unauthorized, Unknown, Wait
from gillie.channels.web import Answer, Web, service_address
from gillie.core.errors import GillieError

USUAL_WAIT = 5  # seconds, where a 429 names none
WEBHOOK = (
    "The bot's messages go to another program's webhook: remove it there, or make a bot for Gillie alone."
)

# Only words of our own are shown, since a description may repeat a message.
_CAUSES = {
    "blocked": "You have blocked the bot: unblock it in Telegram.",
    "kicked": "The bot is no longer in that chat: add it again.",
    "chat not found": "Telegram knows no such chat: write to the bot first.",
    "rights": "The bot may not write in that chat: ask its administrator.",
    "too big": "Telegram gives a bot no file over 20 MB: send it in the app.",
}


class Client:
    def __init__(self, server: str, token: str) -> None:
        if not (found := re.fullmatch(r"(\d{1,20}):[\w-]{20,200}", token, re.ASCII)):
            raise GillieError(
                "That is no bot's token: copy all of it from @BotFather, with digits and colon."
            )
        self._web, self._token, self.bot = Web(service_address(server)), token, int(found[1])

    async def call(self, method: str, **values: Any) -> Any:
        return await self._post(method, json=values)

    async def upload(self, method: str, values: dict[str, str], files: dict[str, Any]) -> Any:
        return await self._post(method, data=values, files=files)

    async def download(self, file_id: str, limit: int) -> bytes:
        path = str((await self.call("getFile", file_id=file_id)).get("file_path", ""))
        if not re.fullmatch(r"[\w-][\w.-]*(/[\w-][\w.-]*)*", path):
            raise Refused("Telegram does not hand that file over: send it in the app.")
        answer = await self._web.request("GET", f"/file/bot{self._token}/{path}", limit)
        if answer.status == 404:
            raise Refused("Telegram no longer has that file: send it again.")
        if answer.status != 200:
            raise self._fault(answer)
        return answer.body

    async def close(self) -> None:
        await self._web.close()

    async def _post(self, method: str, **options: Any) -> Any:
        answer = await self._web.request("POST", f"/bot{self._token}/{method}", **options)
        if (said := answer.json() or {}).get("ok") is True and "result" in said:
            return said["result"]
        raise self._fault(answer)

    def _fault(self, answer: Answer) -> ChannelError:
        host, status, said = self._web.host, answer.status, answer.json() or {}
        description = str(said.get("description", "")).lower()
        if status == 429:
            seconds = (said.get("parameters") or {}).get("retry_after")
            return Wait(seconds if isinstance(seconds, int | float) else USUAL_WAIT)
        if status >= 500:
            return Unknown(f"{host} has a fault ({status}), which should pass.")
        if said.get("ok") is not False:
            return NotSent(f"{host} does not answer as Telegram does ({status}): check the network.")
        if status in (401, 404):
            return Unauthorized(f"{host} does not accept the bot's token: get it anew from @BotFather.")
        if status == 409:
            other = "Another program asks for this bot's messages: end it, or make a bot for Gillie alone."
            return Conflict(WEBHOOK if "webhook" in description else other)
        causes = (cause for words, cause in _CAUSES.items() if words in description)
        return Refused(next(causes, f"Telegram refused it ({status})."))
