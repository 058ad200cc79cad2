"""Calls to Twilio's REST API of 2010-04-01, with its errors as the contract's."""

import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gillie.channels.contract import ChannelError, NotSent, Refused, Unauthorized, Unknown, Wait
from gillie.channels.web import Answer, Web, service_address
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.text.mail.headers import moment

USUAL_WAIT = 30  # seconds, where a 429 names none
PAGE, MOST_PAGES = 200, 25

_CAUSES = {
    21211: "that is no valid number",
    21408: "the account may not text that country",
    21608: "a trial account texts only verified numbers",
    21610: "the recipient has opted out with STOP",
    21614: "that is no mobile number",
}


def is_sid(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(r"[A-Za-z0-9-]{1,64}", text) is not None


def time_of(item: Json) -> float:
    return moment(str(item.get("date_created"))) or 0


class Client:
    def __init__(self, server: str, account: str, token: str) -> None:
        if not is_sid(account):
            raise GillieError("That is no account SID: give the one that begins with AC.")
        self._web, self._auth = Web(service_address(server)), (account, token)
        self._root = f"/2010-04-01/Accounts/{account}/"

    async def call(self, method: str, path: str, **options: Any) -> Json:
        answer = await self._web.request(method, f"{self._root}{path}.json", auth=self._auth, **options)
        if answer.status in (200, 201) and (value := answer.json()) is not None:
            return value
        raise self._fault(answer)

    async def listed(self, path: str, name: str, query: dict[str, str], since: float = 0) -> list[Json]:
        """Lists begin with the newest, so paging ends at the first page that reaches back far enough."""
        found: list[Json] = []
        query = query | {"PageSize": str(PAGE)}
        for _ in range(MOST_PAGES):
            page = await self.call("GET", path, params=query)
            if not isinstance(items := page.get(name), list):
                raise NotSent(f"{self._web.host} does not answer as Twilio does: check its address.")
            found += [each for each in items if isinstance(each, dict) and is_sid(each.get("sid"))]
            if not page.get("next_page_uri") or (found and time_of(found[-1]) < since):
                break
            query = dict(parse_qsl(urlsplit(str(page["next_page_uri"])).query))  # the token goes nowhere else
        return [each for each in found if time_of(each) >= since]

    async def recording(self, sid: str, limit: int) -> bytes:
        answer = await self._web.request("GET", f"{self._root}Recordings/{sid}.wav", limit, auth=self._auth)
        if answer.status in (301, 302, 307):
            raise Refused("The recording is kept at another address, which Gillie does not follow.")
        if answer.status != 200:
            raise self._fault(answer)
        return answer.body

    async def close(self) -> None:
        await self._web.close()

    def _fault(self, answer: Answer) -> ChannelError:
        """Only the code of an error is repeated, since its text may quote a message."""
        host, status, code = self._web.host, answer.status, (answer.json() or {}).get("code")
        if status == 429:
            after = answer.headers.get("retry-after", "")
            return Wait(float(after) if after.isascii() and after.isdigit() else USUAL_WAIT)
        if status >= 500 or status < 300:
            return Unknown(f"{host} has a fault ({status}): check that service.")
        if status == 401:
            return Unauthorized(f"{host} does not accept the account SID and its token.")
        if isinstance(code, int):
            return Refused(f"{host} refused it (error {code}): {_CAUSES.get(code, 'look that error up')}.")
        return NotSent(f"{host} does not answer as Twilio does ({status}): check its address.")
