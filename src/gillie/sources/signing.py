"""One sign-in with OAuth, from the address that the owner opens to the source that is saved."""

import asyncio
import re
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from gillie.core.errors import GillieError
from gillie.core.records import new_id
from gillie.sources.contract import Source
from gillie.sources.credentials import Client, Grant
from gillie.sources.vendors import VENDORS, endpoint
from gillie.wire import oauth

if TYPE_CHECKING:
    from gillie.sources.service import Sources

SECONDS = 600
MOST_KEPT = 10

_STEPS = {
    "access_denied": "allow it on the page that asks, and see that your client is published",
    "invalid_client": "check the client's ID and secret, and that it is for desktop apps",
    "unauthorized_client": "check the client's ID, and which accounts it is for",
}


def known_client(sources: "Sources", source: Source) -> Client | None:
    """Its own, or else that of another source at the same vendor."""
    same = [
        (each.name != source.name, key)
        for key, each in sources.by_id().items()
        if each.signs_in == source.signs_in
    ]
    grants = (sources.credentials.grant(key) for _, key in sorted(same))
    return next((grant.client for grant in grants if grant), None)


def client_for(sources: "Sources", source: Source, client_id: str, secret: str, tenant: str) -> Client:
    vendor, known = VENDORS[source.signs_in], known_client(sources, source)
    client_id, secret, tenant = client_id.strip(), secret.strip(), tenant.strip()
    if known and client_id in ("", known.id):
        client_id, secret, tenant = known.id, secret or known.secret, tenant or known.tenant
    if not client_id or (vendor.needs_secret and not secret):
        wanted = "ID and secret" if vendor.needs_secret else "ID"
        raise GillieError(
            f"{vendor.name} needs OAuth with a client of your own: register one, and give its {wanted}."
        )
    if not re.fullmatch(r"[!-~]{1,400}", client_id + secret) or not re.fullmatch(
        r"([A-Za-z0-9][A-Za-z0-9.-]*)?", tenant
    ):
        raise GillieError("The client's ID, secret or tenant has characters that none has: copy it again.")
    return Client(id=client_id, secret=secret, tenant=tenant)


class SignIn:
    task: asyncio.Task[Source]  # ends once the source is tried and saved

    def __init__(self, sources: "Sources", source: Source, client: Client) -> None:
        self._sources, self._source, self._vendor = sources, source, VENDORS[source.signs_in]
        self._asked = Grant(client=client, scopes=self._vendor.scopes(source))
        self._attempt = oauth.Attempt("")
        self.id, self.url = new_id(), ""

    async def begin(self, *, again: bool) -> None:
        """`again` is for a source that is connected already."""
        vendor, client, kept = self._vendor, self._asked.client, self._sources.accounts.sign_ins
        await self._attempt.listen(vendor.back_to)
        query = {name: value for name, value in self._attempt.parameters().items() if name != "nonce"}
        query |= {"client_id": client.id, "scope": " ".join((*self._asked.scopes, *vendor.lasting))}
        query |= {**vendor.asking, **({"login_hint": self._source.user} if self._source.user else {})}
        self.url = (
            f"{endpoint(vendor.authorize, client.tenant, self._sources.environment)}?{urlencode(query)}"
        )
        self.task = asyncio.create_task(self._finish(again))
        self.task.add_done_callback(lambda _: self._attempt.close())
        self.task.add_done_callback(lambda done: done.cancelled() or done.exception())
        kept[self.id] = self
        if len(kept) > MOST_KEPT:
            kept.pop(next(iter(kept))).task.cancel()

    def paste(self, address: str) -> None:
        """Where the browser ended, if that is on another computer and so could not come back."""
        self._attempt.paste(address)

    async def _finish(self, again: bool) -> Source:
        grant, source, name = await self._granted(), self._source, self._vendor.name
        if grant.scopes != self._asked.scopes:
            raise GillieError(f"{name} gave only a part of the access: sign in again, and tick every box.")
        if not grant.refresh:
            raise GillieError(f"{name} gave no lasting access: sign in again, and allow offline access.")
        if again:
            return await self._sources.accounts.sign_in(source.name, grant, writable=source.writable)
        return await self._sources.add(source, grant)

    async def _granted(self) -> Grant:
        try:
            async with asyncio.timeout(SECONDS):
                code = (await self._attempt.answer())["code"]
            form = {"grant_type": "authorization_code", "code": code, "code_verifier": self._attempt.verifier}
            form["redirect_uri"] = self._attempt.redirect_uri
            return await self._sources.credentials.ask(self._source, self._asked, form)
        except TimeoutError:
            raise GillieError(
                f"The sign-in was not finished in {SECONDS // 60} minutes: start it again."
            ) from None
        except oauth.OAuthError as error:
            step = _STEPS.get(error.code, "try again")
            raise GillieError(f"The sign-in at {self._vendor.name} failed ({error}): {step}.") from None
