"""Calls to the Open Platform under a tenant token that renews itself, with its errors as the contract's."""

import time
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

from gillie.channels.contract import ChannelError, Conflict, NotSent, Refused, Unauthorized, Unknown, Wait
from gillie.channels.web import LARGEST_ANSWER, Answer, Web, service_address
from gillie.core.records import Json

USUAL_WAIT = 5  # seconds, where a limit names none
RENEW_SECONDS = 600  # before a token ends. In its last half hour Feishu gives a new one
CROWDED = "The app has too many connections: end the other programs that use it."

_STALE = (99991661, 99991663, 99991664, 99991665, 99991668)
_LIMITED = (99991400, 230020)
_PASSING = (1, 1500, 1503, 230049, 1000040343)  # busy, or still sending that very message
TOO_MANY_CONNECTIONS = 1000040350
_CAUSES = {
    99991672: "The app lacks a permission: grant those that the manual lists, and publish a new version.",
    230002: "The bot is no longer in that chat: add it again.",
    230006: "The app is no bot: add that feature, and publish a new version.",
    230013: "The app is not available to you: add yourself to its availability, and publish a new version.",
    230027: "The app lacks a permission: grant those that the manual lists, and publish a new version.",
    230053: "You have stopped the bot's messages: allow them again in its chat.",
}


def path(*parts: str) -> str:
    return "/open-apis/im/v1/" + "/".join(quote(each, safe="").replace(".", "%2E") for each in parts)


class Client:
    def __init__(self, server: str, app: str, secret: str) -> None:
        self._web, self.app, self._secret = Web(service_address(server)), app, secret
        self.address = self._web.address
        self._token, self._until = "", 0.0

    async def call(self, method: str, where: str, **options: Any) -> Json:
        said = self._read(await self._signed(method, where, LARGEST_ANSWER, **options))
        return said.get("data") or said

    async def download(self, where: str, limit: int) -> bytes:
        if (answer := await self._signed("GET", where, limit)).status != 200:
            raise self._fault(answer)
        return answer.body

    async def sign_in(self) -> float:
        """It gives the time by Feishu's clock, by which messages are dated."""
        values = {"app_id": self.app, "app_secret": self._secret}
        answer = await self._with_secret("/open-apis/auth/v3/tenant_access_token/internal", values)
        said = self._read(answer)
        self._token = str(said["tenant_access_token"])
        self._until = time.time() + float(said["expire"]) - RENEW_SECONDS
        try:
            return parsedate_to_datetime(answer.headers.get("date", "")).timestamp()
        except ValueError:
            return 0

    async def endpoint(self) -> Json:
        """Where to connect. The address holds a ticket, and is as secret as a token."""
        values = {"AppID": self.app, "AppSecret": self._secret}
        found: Json = self._read(await self._with_secret("/callback/ws/endpoint", values))["data"]
        return found

    async def close(self) -> None:
        await self._web.close()

    async def _with_secret(self, where: str, values: Json) -> Answer:
        """No message went with it, so whatever befalls it, none was sent."""
        try:
            answer = await self._web.request("POST", where, json=values)
            self._read(answer)
        except Unknown as error:
            raise NotSent(str(error)) from None
        except Refused:
            raise Unauthorized(
                f"{self._web.host} does not accept the App ID with that App Secret: copy both again, "
                "and check that the server is that of Feishu or of Lark, whichever has the app."
            ) from None
        return answer

    async def _signed(self, method: str, where: str, limit: int, **options: Any) -> Answer:
        """A token can end before its time, and a call that it was refused for has done nothing."""
        for renew in (time.time() >= self._until, True):
            if renew:
                await self.sign_in()
            headers = {"Authorization": f"Bearer {self._token}"}
            answer = await self._web.request(method, where, limit, headers=headers, **options)
            if answer.status == 200 or _code(answer) not in _STALE:
                return answer
        raise NotSent(f"{self._web.host} does not accept a token that it has just given, which should pass.")

    def _read(self, answer: Answer) -> Json:
        if answer.status == 200 and (said := answer.json() or {}).get("code") == 0:
            return said
        raise self._fault(answer)

    def _fault(self, answer: Answer) -> ChannelError:
        """Only the code of an error is repeated, since its text may repeat a message."""
        host, status, code = self._web.host, answer.status, _code(answer)
        if status == 429 or code in _LIMITED:
            reset = answer.headers.get("x-ogw-ratelimit-reset", "")
            return Wait(int(reset) if reset.isascii() and reset.isdigit() else USUAL_WAIT)
        if status >= 500 or code in _PASSING:
            return Unknown(f"{host} has a fault ({code or status}), which should pass.")
        if code == TOO_MANY_CONNECTIONS:
            return Conflict(CROWDED)
        if not code:
            return NotSent(f"{host} does not answer as Feishu does ({status}): check its address.")
        return Refused(_CAUSES.get(code, f"{host} refused it: look up its error {code}."))


def _code(answer: Answer) -> int:
    code = (answer.json() or {}).get("code")
    return code if isinstance(code, int) else 0
