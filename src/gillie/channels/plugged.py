"""A plugin's channel under the contract. It carries private text alone, and never approves."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import ClassVar

from gillie.channels import contract
from gillie.channels.contract import Account, Address, Batch, Field, Incoming, NotSent, Part
from gillie.core.errors import ToolError
from gillie.core.plugins import Channel


class Plugged(contract.Adapter):
    made: ClassVar[type[Channel]]

    def __init__(self, values: Mapping[str, str], identity: str = "") -> None:
        super().__init__(values, identity)
        self._channel = self.made(values)

    async def check(self) -> Account:
        with self._faults(NotSent):
            return Account(str(await self._channel.check()))

    async def poll(self, cursor: str, seconds: float) -> Batch:
        with self._faults(NotSent):
            messages, cursor = await self._channel.poll(cursor, seconds)
            found = [Incoming(e.id, e.sender, e.sender, text=e.text, quoted=e.quoted) for e in messages]
        return Batch(found, str(cursor))

    async def send(self, to: Address, part: Part) -> str:
        with self._faults(contract.Unknown):
            await self._channel.send(to.person, part.text)
        return ""

    async def close(self) -> None:
        with contextlib.suppress(Exception):
            await self._channel.close()

    @contextlib.contextmanager
    def _faults(self, otherwise: type[contract.ChannelError]) -> Iterator[None]:
        try:
            yield
        except ToolError as error:
            raise NotSent(str(error)) from None
        except Exception as error:  # its text may quote a message, so only its type is told
            cause = f"The plugin for {self.title} raised {type(error).__name__}"
            raise otherwise(f"{cause}: check its service, or upgrade it.") from None


@cache
def adapter_of(title: str, made: type[Channel]) -> type[contract.Adapter]:
    form = (
        *(Field(name, label) for name, label in made.fields.items()),
        *(Field(name, label, secret=True) for name, label in made.secrets.items()),
    )
    given = {"title": title, "form": form, "traits": contract.Traits(made.longest), "made": made}
    return type(made.__name__, (Plugged,), given)
