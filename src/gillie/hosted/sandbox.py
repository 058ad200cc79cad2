"""The brain's side of a home's sandbox, which is one more device that only lends its hands."""

import asyncio

import httpx2

from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.devices.members import Member
from gillie.devices.pairing import MOST_MINUTES
from gillie.hosted.brain import SANDBOX, Brain
from gillie.hosted.options import sandbox_token
from gillie.wire.http import new_client

WAKE_SECONDS = 60

_CODE = "hosted:sandbox-code"


class Sandboxes:
    """The client of `gillie host sandboxes`."""

    def __init__(self, url: str) -> None:
        self._url, self._token = url.rstrip("/"), sandbox_token()

    async def start(self, home: str, fields: Json) -> None:
        await self._ask("PUT", home, fields)

    async def erase(self, home: str) -> None:
        await self._ask("DELETE", home, {})

    async def _ask(self, method: str, home: str, fields: Json) -> None:
        headers = {"Authorization": f"Bearer {self._token}"}
        try:
            async with new_client(self._url, headers=headers, timeout=WAKE_SECONDS) as client:
                answer = await client.request(method, f"{self._url}/sandboxes/{home}", json=fields)
        except httpx2.HTTPError as error:
            raise GillieError(
                f"The sandboxes cannot be reached ({type(error).__name__}): tell the operator."
            ) from None
        if not answer.is_success:
            raise GillieError(f"The sandbox did not start (HTTP {answer.status_code}): tell the operator.")


class Sandbox:
    def __init__(self, service: Sandboxes, brain: Brain) -> None:
        self._service, self._brain, self._vault = service, brain, brain.vault

    async def tend(self) -> None:
        await self._furnish()
        unheard = (
            "SELECT 1 FROM sent_calls WHERE state != 'over' AND seat = ? AND state = 'sent' AND NOT closed"
        )
        if self._brain.journal.db.value(unheard, (self._vault.get(SANDBOX),)):
            await self._start()  # it may have gone to sleep while a dead worker's letter was held up

    async def wake(self, member: Member) -> None:
        """Before a call goes to it. One that stays offline is reported like any device."""
        if member.seat != self._vault.get(SANDBOX):
            return
        await self._start()
        for _ in range(WAKE_SECONDS * 10):
            if (await self._brain.devices.post.seats()).get(member.seat, {"online": True})["online"]:
                return
            await asyncio.sleep(0.1)

    async def _furnish(self) -> None:
        """Pair one, once. One that the owner has revoked stays away."""
        devices, seat = self._brain.devices, self._vault.get(SANDBOX) or ""
        if (member := devices.roster.find(seat)) and not self._vault.get(_CODE):
            return
        # The owner's computers also mark an invitation as revoked when it runs out.
        lapsed = devices.roster.link(seat).expires < self._brain.journal.now()
        if member and (member.card or (member.revoked and not lapsed)):
            self._vault.delete(_CODE)
            return
        if lapsed:
            made = await devices.pairing.invite(kind="hands", minutes=MOST_MINUTES)
            with self._brain.journal.db.transaction():
                self._vault.set(SANDBOX, made.seat)
                self._vault.set(_CODE, made.code)
        await devices.exchange.send()  # the others must know of the seat before its first letter
        await self._start(self._vault.get(_CODE) or "")

    async def _start(self, code: str = "") -> None:
        brain = self._brain
        settings = {"mode": brain.config().mode, "zone": brain.zone().key}
        await self._service.start(brain.claim.home, settings | {"code": code, "brain": brain.claim.seat})
